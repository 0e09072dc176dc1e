/* Makes one row, with a host list, of those that differ only in their node. */
#include "base/hostlist.h"
#include "base/shape.h"
#include "render/plain.h"
#include "render/text/terminal.h"

/* Up to so many wordings of one failure are told apart. More differ only in their figures. */
enum { MOST_WORDINGS = 8 };

typedef VECTOR(const struct row *) row_vector;

struct kept_column {
    size_t index;
    bool has_figures; /* so cells that differ only in those fold too */
};

struct folding {
    struct terminal *terminal;
    struct arena *arena;
    size_t node_column;
    VECTOR(struct kept_column) columns; /* those that the folded table has */
    struct buffer key, common, spare;
    gpureport_block *folded;
};

static const char *node_of(const struct folding *folding, const struct row *row)
{
    const struct cell *cell = row_cell(row, folding->node_column);
    return cell->kind == CELL_TEXT ? cell->text : UNKNOWN_DISPLAY;
}

bool fold_keeps_row(const struct row *row)
{
    const struct part *table = row->table;

    for (size_t i = 0; i < table->columns.count; i++)
        if (part_hint_is(table->columns.items[i], "fold", "keep") &&
            row_cell(row, i)->kind != CELL_UNKNOWN)
            return true;
    return row->block.status > GPUREPORT_OK;
}

static bool is_ever_known(const struct part *table, size_t column)
{
    for (size_t i = 0; i < table->rows.count; i++)
        if (row_cell(table->rows.items[i], column)->kind != CELL_UNKNOWN)
            return true;
    return false;
}

static void add_columns(struct folding *folding, const struct part *table)
{
    for (size_t i = 0; i < table->columns.count; i++) {
        const struct part *column = table->columns.items[i];
        if (i == folding->node_column || !part_is_plain(column) ||
            part_hint_is(column, "fold", "drop") || !is_ever_known(table, i))
            continue;
        VECTOR_PUSH(folding->arena, &folding->columns,
                    ((struct kept_column){i, part_hint_is(column, "fold", "figures")}));
        gpureport_block *added = gpureport_add_column(folding->folded, column->key, column->title);
        if (part_hint_is(column, "fold", "keep"))
            gpureport_hint(added, "fold", "keep");
    }
    gpureport_add_column(folding->folded, " nodes", "Nodes");
    gpureport_add_column(folding->folded, " hosts", "Hosts");
}

static bool have_same_cells(const struct folding *folding, const struct row *a, const struct row *b,
                            bool by_shape)
{
    for (size_t i = 0; i < folding->columns.count; i++) {
        const struct kept_column column = folding->columns.items[i];
        const struct cell *cell = row_cell(a, column.index);
        /* A shape leaves out its row's node. */
        if (cell != row_cell(b, column.index) ||
            (by_shape && column.has_figures && cell->kind != CELL_UNKNOWN))
            return false;
    }
    return a->block.status == b->block.status;
}

static struct text key_of(struct folding *folding, const struct row *row, bool by_shape)
{
    struct buffer *key = &folding->key;

    buffer_clear(key);
    buffer_add_byte(key, (char)row->block.status);
    for (size_t i = 0; i < folding->columns.count; i++) {
        const struct kept_column column = folding->columns.items[i];
        const struct cell *cell = row_cell(row, column.index);
        if (by_shape && column.has_figures)
            shape_write(key, terminal_cell(folding->terminal, cell), node_of(folding, row));
        else
            cell_write_display(key, cell);
        buffer_add_byte(key, '\0');
    }
    return buffer_text(key);
}

/* The rows by their cells or, where figures may differ, by the shapes of those. */
static struct map group_rows(struct folding *folding, const struct row *const *rows, size_t count,
                             bool by_shape)
{
    struct map groups = {0};
    row_vector *recent[RECENT_CELLS] = {0}; /* like rows come in turns, as a node's steps do */

    for (size_t i = 0, turn = 0; i < count; i++) {
        row_vector *group = NULL;
        for (size_t k = 0; k < COUNT_OF(recent) && !group; k++)
            if (recent[k] && recent[k]->count &&
                have_same_cells(folding, recent[k]->items[recent[k]->count - 1], rows[i], by_shape))
                group = recent[k];
        if (!group)
            group = recent[turn++ % COUNT_OF(recent)] = map_ensure(
                folding->arena, &groups, key_of(folding, rows[i], by_shape), sizeof *group);
        if (group)
            VECTOR_PUSH(folding->arena, group, rows[i]);
    }
    return folding->arena->failed ? (struct map){0} : groups;
}

static void put_common_cell(struct folding *folding, gpureport_block *row, const row_vector *group,
                            size_t place)
{
    const size_t index = folding->columns.items[place].index;
    const struct part *column = group->items[0]->table->columns.items[index];
    const struct cell *first = row_cell(group->items[0], index);

    buffer_clear(&folding->common);
    cell_write_display(&folding->common, first);
    for (size_t i = 1; folding->columns.items[place].has_figures && i < group->count; i++) {
        if (row_cell(group->items[i], index) == row_cell(group->items[i - 1], index))
            continue;
        const struct text cell = terminal_cell(folding->terminal, row_cell(group->items[i], index));
        if (!text_equal(cell, buffer_text(&folding->common)))
            shape_keep_common_words(&folding->common, &folding->spare, cell);
    }
    if (first->kind == CELL_NUMBER)
        gpureport_put_number(row, column->key, first->number);
    else if (first->kind != CELL_UNKNOWN)
        gpureport_put_text(row, column->key, buffer_string(&folding->common));
    gpureport_put_display(row, column->key, buffer_string(&folding->common));
}

static void add_row(struct folding *folding, const row_vector *group)
{
    gpureport_block *row = gpureport_add_row(folding->folded);
    string_vector nodes = {0};

    for (size_t i = 0; i < folding->columns.count; i++)
        put_common_cell(folding, row, group, i);
    for (size_t i = 0; i < group->count; i++) {
        const char *node = node_of(folding, group->items[i]);
        if (!nodes.count || !string_equal(node, nodes.items[nodes.count - 1]))
            VECTOR_PUSH(folding->arena, &nodes, node);
    }
    gpureport_put_number(row, " nodes", (double)nodes.count);
    buffer_clear(&folding->common);
    hostlist_fold(&folding->common, nodes.items, nodes.count);
    gpureport_put_text(row, " hosts", buffer_string(&folding->common));
    size_t *count = map_ensure(folding->terminal->output->scratch, &folding->terminal->host_counts,
                               buffer_text(&folding->common), sizeof *count);
    if (count)
        *count = nodes.count;
    gpureport_mark(row, (int)group->items[0]->block.status);
    VECTOR_RELEASE(folding->arena, &nodes);
}

static void add_rows(struct folding *folding, const row_vector *alike)
{
    const struct map wordings = fold_keeps_row(alike->items[0])
                                    ? group_rows(folding, alike->items, alike->count, false)
                                    : (struct map){0};

    if (wordings.entries.count == 0 || wordings.entries.count > MOST_WORDINGS) {
        add_row(folding, alike);
        return;
    }
    for (size_t i = 0; i < wordings.entries.count; i++)
        add_row(folding, wordings.entries.items[i].value);
}

const struct part *fold_table(struct terminal *terminal, const struct part *table)
{
    const ptrdiff_t node_column = part_column(table, part_hint(table, "fold"));
    if (node_column < 0)
        return table;

    struct arena arena = {.parent = terminal->output->scratch};
    struct part *holder = document_new_group(table->context, NULL, NULL);
    struct folding folding = {
        terminal,
        &arena,
        (size_t)node_column,
        .key.arena = &arena,
        .common.arena = &arena,
        .spare.arena = &arena,
        .folded = gpureport_add_table((gpureport_block *)holder, NULL, table->title)};

    add_columns(&folding, table);
    const struct map groups =
        group_rows(&folding, (const struct row *const *)table->rows.items, table->rows.count, true);
    for (size_t i = 0; i < groups.entries.count; i++)
        add_rows(&folding, groups.entries.items[i].value);
    arena_free(&arena);
    return context_status(table->context) ? table : (const struct part *)folding.folded;
}
