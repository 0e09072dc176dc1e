/* What renderers ask of blocks. */
#include "document/document.h"

#include "base/hostlist.h"
#include "base/number.h"

void part_move(struct part *part, struct context *context)
{
    part->context = context;
    for (size_t i = 0; i < part->columns.count; i++)
        part_move(part->columns.items[i], context);
    for (size_t i = 0; i < part->children.count; i++)
        part_move(part->children.items[i], context);
}

const char *part_hint(const struct part *part, const char *name)
{
    for (size_t i = part->hints.count; i--;)
        if (strcmp(part->hints.items[i].name, name) == 0)
            return part->hints.items[i].value;
    return NULL;
}

bool part_hint_is(const struct part *part, const char *name, const char *value)
{
    return string_equal(part_hint(part, name), value);
}

bool part_is_shown(const struct part *part)
{
    return !part_hint_is(part, "view", "none") && !part_hint_is(part, "view", "footer") &&
           (part->block.kind != BLOCK_COLUMN || part->title);
}

bool part_is_data(const struct part *part)
{
    return part->key && !part_hint_is(part, "data", "no");
}

ptrdiff_t part_column(const struct part *part, const char *key)
{
    for (size_t i = 0; key && i < part->columns.count; i++) {
        const char *candidate = part->columns.items[i]->key;
        if (candidate[0] == key[0] && strcmp(candidate, key) == 0)
            return (ptrdiff_t)i;
    }
    return -1;
}

static void write_number(struct buffer *out, double number)
{
    if (isnan(number))
        buffer_add(out, TEXT(UNKNOWN_DISPLAY));
    else
        number_write(out, fabs(number) < 0.01 ? number : number_round(number, 2));
}

void cell_write_display(struct buffer *out, const struct cell *cell)
{
    if (cell->display) {
        buffer_add_string(out, cell->display);
        return;
    }
    switch (cell->kind) {
    case CELL_UNKNOWN:
        buffer_add(out, TEXT(UNKNOWN_DISPLAY));
        break;
    case CELL_TEXT:
        buffer_add_string(out, cell->text);
        break;
    case CELL_NUMBER:
        write_number(out, cell->number);
        break;
    case CELL_BOOL:
        buffer_add_string(out, cell->flag ? "yes" : "no");
        break;
    case CELL_HOSTS:
        hostlist_fold(out, cell->items, cell->count);
        break;
    case CELL_LIST:
    case CELL_SERIES:
        for (uint32_t i = 0; i < cell->count; i++) {
            buffer_add_string(out, i ? ", " : NULL);
            if (cell->kind == CELL_LIST)
                buffer_add_string(out, cell->items[i]);
            else
                write_number(out, cell->series[i]);
        }
        break;
    }
}
