/* Reads parts, rows and cells, and writes a cell. */
#include <math.h>

#include "render/html/html.h"

enum { LONG_LIST_BYTES = 240 };

bool html_is_shown(const struct part *part)
{
    return part_is_shown(part) && !part_hint_is(part, "only", "plain") &&
           (part->block.kind != BLOCK_TABLE || part->rows.count > 0);
}

const char *html_cell_text(struct page *page, const struct cell *cell)
{
    buffer_clear(&page->cell_text);
    cell_write_display(&page->cell_text, cell);
    return buffer_string(&page->cell_text);
}

void html_cell(struct page *page, const struct cell *cell)
{
    const char *text = html_cell_text(page, cell);
    const bool is_list = cell->kind == CELL_HOSTS || cell->kind == CELL_LIST;

    if (cell->kind == CELL_UNKNOWN)
        html_put(page, "<span class=\"absent\">%s</span>", text);
    else if (is_list && strlen(text) > LONG_LIST_BYTES)
        html_put(page, "<details><summary>%s %s</summary>%s</details>",
                 html_count(page, cell->count), cell->kind == CELL_HOSTS ? "nodes" : "items", text);
    else
        html_put(page, "%s", text);
}

const struct cell *html_hinted_cell(const struct row *row, const char *hint)
{
    static const struct cell unknown = {.kind = CELL_UNKNOWN};
    const char *key = part_hint(row->table, hint);
    const ptrdiff_t column = key ? part_column(row->table, key) : -1;
    return column < 0 ? &unknown : row_cell(row, (size_t)column);
}

double html_cell_amount(const struct cell *cell)
{
    const bool drawable = cell->kind == CELL_NUMBER && isfinite(cell->number) && cell->number >= 0;
    return drawable ? cell->number : (double)NAN;
}

struct map html_group_rows(struct page *page, const row_vector *rows, const char *hint)
{
    struct map groups = {0};

    for (size_t i = 0; i < rows->count; i++) {
        const char *name = html_cell_text(page, html_hinted_cell(rows->items[i], hint));
        row_vector *group = map_ensure(page->arena, &groups, text_of(name), sizeof *group);
        if (!group)
            return (struct map){0};
        VECTOR_PUSH(page->arena, group, rows->items[i]);
    }
    return groups;
}

row_vector html_all_rows(struct page *page, const struct part *table)
{
    row_vector rows = {0};

    for (size_t i = 0; i < table->rows.count; i++)
        VECTOR_PUSH(page->arena, &rows, table->rows.items[i]);
    return rows;
}
