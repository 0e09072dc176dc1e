/* The block builders of section.h. */
#include <math.h>

#include "document/document.h"

static struct part *new_part(struct context *context, enum block_kind kind, const char *key,
                             const char *title)
{
    struct part *part = ARENA_NEW(&context->arena, struct part);
    if (part)
        *part = (struct part){.block.kind = kind,
                              .context = context,
                              .key = arena_string(&context->arena, key),
                              .title = arena_string(&context->arena, title)};
    return context->arena.failed ? NULL : part;
}

struct part *document_new_group(struct context *context, const char *key, const char *title)
{
    return new_part(context, BLOCK_GROUP, key, title);
}

static struct context *context_of(gpureport_block *block)
{
    return (block->kind == BLOCK_ROW ? ((struct row *)block)->table : (struct part *)block)
        ->context;
}

/* Whether a builder may go on. Misuse fails the build, naming what the function needs. */
static bool require(gpureport_block *block, bool met, const char *function, const char *needs)
{
    if (!met)
        context_fail(context_of(block), -EINVAL, "%s() needs %s", function, needs);
    return met;
}

static bool key_is_free(const struct part *part, const char *key)
{
    for (size_t i = 0; key && i < part->children.count; i++)
        if (string_equal(part->children.items[i]->key, key))
            return false;
    return !key || part_column(part, key) < 0;
}

static gpureport_block *add_child(gpureport_block *block, enum block_kind kind, const char *key,
                                  const char *title, const char *function)
{
    struct part *group = (struct part *)block;
    if (!block || !require(block, block->kind == BLOCK_GROUP, function, "a group") ||
        !require(block, key_is_free(group, key), function, "a key that is new in its group"))
        return NULL;
    struct part *child = new_part(group->context, kind, key, title);
    if (child)
        VECTOR_PUSH(&group->context->arena, &group->children, child);
    return (gpureport_block *)child;
}

gpureport_block *gpureport_add_group(gpureport_block *group, const char *key, const char *title)
{
    return add_child(group, BLOCK_GROUP, key, title, __func__);
}

gpureport_block *gpureport_add_table(gpureport_block *group, const char *key, const char *title)
{
    return add_child(group, BLOCK_TABLE, key, title, __func__);
}

gpureport_block *gpureport_add_paragraph(gpureport_block *group, const char *text)
{
    return add_child(group, BLOCK_PARAGRAPH, NULL, text ? text : "", __func__);
}

gpureport_block *gpureport_add_column(gpureport_block *table_or_group, const char *key,
                                      const char *title)
{
    gpureport_block *block = table_or_group;
    struct part *part = (struct part *)block;
    if (!block ||
        !require(block,
                 block->kind == BLOCK_GROUP || (block->kind == BLOCK_TABLE && !part->rows.count),
                 __func__, "a group, or a table with no rows yet") ||
        !require(block, key && key_is_free(part, key), __func__, "a key that is new"))
        return NULL;
    struct part *column = new_part(part->context, BLOCK_COLUMN, key, title);
    if (column)
        VECTOR_PUSH(&part->context->arena, &part->columns, column);
    return (gpureport_block *)column;
}

gpureport_block *gpureport_add_row(gpureport_block *table)
{
    if (!table || !require(table, table->kind == BLOCK_TABLE, __func__, "a table"))
        return NULL;
    struct part *part = (struct part *)table;
    struct arena *arena = &part->context->arena;
    struct row *row = ARENA_NEW(arena, struct row);
    if (!part->cells.count)
        VECTOR_PUSH(arena, &part->cells, (struct cell){0});
    if (!row || !part->cells.count)
        return NULL;
    row->block.kind = BLOCK_ROW;
    row->number = (uint32_t)part->rows.count;
    row->table = part;
    VECTOR_PUSH(arena, &part->rows, row);
    return &row->block;
}

/* A cell that is being changed: `value` starts as it is, and put() stores it. */
struct slot {
    struct cell value;
    struct context *context; /* NULL if there is no such cell */
    struct cell *field;      /* of a group; or else, of a row: */
    struct part *table, *column;
    uint32_t row;
};

static struct part *find_field(gpureport_block *block, const char *key)
{
    const struct part *group = (struct part *)block;
    const ptrdiff_t index = part_column(group, key);

    return index >= 0 ? group->columns.items[index]
                      : (struct part *)gpureport_add_column(block, key, NULL);
}

/* Cells mostly come in the order of their columns. NULL fails the context. */
static inline struct part *find_column(struct part *table, const char *key)
{
    for (size_t tried = 0, at = table->last_column; tried < table->columns.count; tried++) {
        if (string_equal(table->columns.items[at]->key, key))
            return table->columns.items[table->last_column = at];
        at = at + 1 < table->columns.count ? at + 1 : 0;
    }
    context_fail(table->context, -EINVAL,
                 "a row has no column '%s'; declare it with gpureport_add_column()", key);
    return NULL;
}

ALWAYS_INLINE struct slot find_slot(gpureport_block *block, const char *key)
{
    if (!block || !require(block, key && (block->kind == BLOCK_ROW || block->kind == BLOCK_GROUP),
                           "gpureport_put_*", "a row or a group, and a key"))
        return (struct slot){0};
    if (block->kind == BLOCK_GROUP) {
        struct part *field = find_field(block, key);
        return field ? (struct slot){field->value, field->context, .field = &field->value}
                     : (struct slot){0};
    }
    const struct row *row = (struct row *)block;
    struct part *table = row->table, *column = find_column(table, key);
    return column
               ? (struct slot){table->cells.items[column_cell_index(column, row->number)],
                               table->context, .table = table, .column = column, .row = row->number}
               : (struct slot){0};
}

ALWAYS_INLINE void set_index(const struct slot *slot, uint32_t index)
{
    struct arena *arena = &slot->context->arena;
    struct part *column = slot->column;
    while (index && column->cell_indexes.count <= slot->row && !arena->failed)
        VECTOR_PUSH(arena, &column->cell_indexes, 0);
    if (slot->row < column->cell_indexes.count)
        column->cell_indexes.items[slot->row] = index;
}

/* Each list has its own items, and so equals no other. */
static inline bool cells_equal(const struct cell *a, const struct cell *b)
{
    return a->bits == b->bits && a->display == b->display && a->kind == b->kind &&
           a->count == b->count;
}

/* Makes the column's `place`th recent cell its most recent one. */
static uint32_t use_recent(struct part *column, size_t place, uint32_t index)
{
    for (; place; place--)
        column->recent_cells[place] = column->recent_cells[place - 1];
    return column->recent_cells[0] = index;
}

/* The index of the slot's value among the table's cells. */
ALWAYS_INLINE uint32_t share_cell(const struct slot *slot)
{
    struct part *table = slot->table, *column = slot->column;

    if (cells_equal(&slot->value, table->cells.items))
        return 0;
    for (size_t i = 0; i < RECENT_CELLS; i++)
        if (cells_equal(&slot->value, &table->cells.items[column->recent_cells[i]]))
            return use_recent(column, i, column->recent_cells[i]);
    VECTOR_PUSH(&slot->context->arena, &table->cells, slot->value);
    return use_recent(column, RECENT_CELLS - 1, (uint32_t)table->cells.count - 1);
}

ALWAYS_INLINE void put(const struct slot *slot)
{
    if (slot->field)
        *slot->field = slot->value;
    if (slot->table)
        set_index(slot, share_cell(slot));
}

/* Clears all of the slot's cell but its display form. */
static inline struct cell *set_kind(struct slot *slot, enum cell_kind kind)
{
    slot->value = (struct cell){kind, .bits = 0, .display = slot->value.display};
    return &slot->value;
}

/* The copy of the text that a recent cell of the column has, or a new one. */
ALWAYS_INLINE const char *keep_text(const struct slot *slot, const char *text)
{
    for (size_t i = 0; text && slot->table && i < RECENT_CELLS; i++) {
        const struct cell *recent = &slot->table->cells.items[slot->column->recent_cells[i]];
        if (recent->kind == CELL_TEXT && string_equal(recent->text, text))
            return recent->text;
        if (string_equal(recent->display, text))
            return recent->display;
    }
    return slot->context ? arena_string(&slot->context->arena, text) : NULL;
}

void gpureport_put_text(gpureport_block *block, const char *key, const char *text)
{
    struct slot slot = find_slot(block, key);
    const char *kept = keep_text(&slot, text);
    set_kind(&slot, kept ? CELL_TEXT : CELL_UNKNOWN)->text = kept;
    put(&slot);
}

void gpureport_put_number(gpureport_block *block, const char *key, double number)
{
    struct slot slot = find_slot(block, key);
    set_kind(&slot, isfinite(number) ? CELL_NUMBER : CELL_UNKNOWN)->number =
        isfinite(number) ? number : 0;
    put(&slot);
}

void gpureport_put_bool(gpureport_block *block, const char *key, int value)
{
    struct slot slot = find_slot(block, key);
    set_kind(&slot, CELL_BOOL)->flag = value;
    put(&slot);
}

/* Gives the cell room for its items, and returns it. */
static void *make_items(gpureport_block *block, struct slot *slot, enum cell_kind kind,
                        const void *source, size_t count, size_t size)
{
    if (!slot->context || !require(block, (source || !count) && count <= UINT32_MAX,
                                   "gpureport_put_*", "as many items as it is told of"))
        return NULL;
    set_kind(slot, kind)->count = (uint32_t)count;
    return arena_array(&slot->context->arena, count, size);
}

static void put_strings(gpureport_block *block, const char *key, enum cell_kind kind,
                        const char *const *strings, size_t count)
{
    struct slot slot = find_slot(block, key);
    const char **items = make_items(block, &slot, kind, strings, count, sizeof *items);
    if (!items)
        return;
    for (size_t i = 0; i < count; i++) {
        const char *copy = arena_string(&slot.context->arena, strings[i]);
        items[i] = copy ? copy : "";
    }
    slot.value.items = items;
    put(&slot);
}

void gpureport_put_list(gpureport_block *block, const char *key, const char *const *items,
                        size_t count)
{
    put_strings(block, key, CELL_LIST, items, count);
}

void gpureport_put_hosts(gpureport_block *block, const char *key, const char *const *names,
                         size_t count)
{
    put_strings(block, key, CELL_HOSTS, names, count);
}

void gpureport_put_series(gpureport_block *block, const char *key, const double *values,
                          size_t count)
{
    struct slot slot = find_slot(block, key);
    double *series = make_items(block, &slot, CELL_SERIES, values, count, sizeof *series);
    if (!series)
        return;
    for (size_t i = 0; i < count; i++)
        series[i] = isfinite(values[i]) ? values[i] : (double)NAN;
    slot.value.series = series;
    put(&slot);
}

void gpureport_put_display(gpureport_block *block, const char *key, const char *text)
{
    struct slot slot = find_slot(block, key);
    slot.value.display = keep_text(&slot, text);
    put(&slot);
}

void gpureport_add_line(gpureport_block *row, const char *text)
{
    if (!row || !require(row, row->kind == BLOCK_ROW && text, __func__, "a row and a text"))
        return;
    const size_t size = strlen(text) + 1;
    struct row_line *line = arena_alloc(&context_of(row)->arena, sizeof *line + size);
    if (!line)
        return;
    memcpy(line->text, text, size);
    struct row_line **link = &((struct row *)row)->lines;
    while (*link)
        link = &(*link)->next;
    *link = line;
}

void gpureport_mark(gpureport_block *block, int status)
{
    if (block && require(block, status >= 0 && status <= GPUREPORT_FAIL, __func__,
                         "an enum gpureport_status"))
        block->status = (enum gpureport_status)status;
}

void gpureport_hint(gpureport_block *block, const char *name, const char *value)
{
    if (!block || !require(block, block->kind != BLOCK_ROW && name && value, __func__,
                           "a block that is no row, a name and a value"))
        return;
    struct part *part = (struct part *)block;
    struct arena *arena = &part->context->arena;
    const struct hint hint = {arena_string(arena, name), arena_string(arena, value)};
    if (hint.name && hint.value)
        VECTOR_PUSH(arena, &part->hints, hint);
}
