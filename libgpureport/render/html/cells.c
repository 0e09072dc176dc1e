/* Reads parts, rows and cells, and writes a cell. */
#include <math.h>

#include "base/timestamp.h"
#include "render/html/html.h"

enum { LONG_LIST_BYTES = 240 };

bool html_is_shown(const struct part *part)
{
    return part_is_shown(part) && !part_hint_is(part, "only", "plain") &&
           !part_hint_is(part, "only", "text") &&
           (part->block.kind != BLOCK_TABLE || part->rows.count > 0);
}

const char *html_cell_text(struct page *page, const struct cell *cell)
{
    buffer_clear(&page->cell_text);
    cell_write_display(&page->cell_text, cell);
    return buffer_string(&page->cell_text);
}

bool html_names_a_state(const struct part *column)
{
    static const char *const keys[] = {"status", "severity", "state", "class"};

    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        if (string_equal(column->key, keys[i]))
            return true;
    }
    return false;
}

static bool is_utc_time(struct text text)
{
    return text.size == strlen("2026-01-30T10:00:00Z") && text.data[strlen("2026-01-30")] == 'T' &&
           text.data[text.size - 1] == 'Z' && timestamp_seconds(text);
}

/* A figure in words, such as "81559 MiB" or "9 of 1200". In a list, commas are taken. */
static bool holds_counts(const struct part *column, struct text text)
{
    return (part_hint_is(column, "view", "counts") || part_hint_is(column, "view", "meter")) &&
           !text_has(text, ",");
}

static bool holds_keys(const struct part *column)
{
    return html_names_a_state(column) || part_hint_is(column, "view", "key") ||
           string_equal(column->key, "action");
}

const char *html_column_text(struct page *page, const struct part *column, const struct cell *cell)
{
    struct buffer *out = &page->cell_text;
    const struct text text =
        text_of(cell->display || cell->kind != CELL_TEXT ? cell->display : cell->text);

    buffer_clear(out);
    if (cell->kind == CELL_NUMBER && !cell->display && !(column && html_is_identifier(column)))
        html_write_number(out, cell->number);
    else if (text.size && column && holds_keys(column))
        html_write_key(out, text);
    else if (text.size && column && holds_counts(column, text))
        html_write_sentence(out, text);
    else if (is_utc_time(text))
        buffer_printf(out, "%.10s %.8s UTC", text.data, text.data + strlen("2026-01-30T"));
    else
        cell_write_display(out, cell);
    return buffer_string(out);
}

const char *html_paragraph_text(struct page *page, const struct part *paragraph)
{
    if (part_hint_is(paragraph, "view", "pre"))
        return paragraph->title;
    buffer_clear(&page->cell_text);
    html_write_sentence(&page->cell_text, text_of(paragraph->title));
    return buffer_string(&page->cell_text);
}

void html_cell(struct page *page, const struct part *column, const struct cell *cell)
{
    const char *text = html_column_text(page, column, cell);
    const bool is_list = cell->kind == CELL_HOSTS || cell->kind == CELL_LIST;

    if (cell->kind == CELL_UNKNOWN)
        html_put(page, "<span class=\"absent\">%s</span>", text);
    else if (is_list && strlen(text) > LONG_LIST_BYTES)
        html_put(page, "<details class=\"%s\"><summary>%s %s</summary>%s</details>",
                 cell->kind == CELL_HOSTS ? "hosts" : "items", html_count(page, cell->count),
                 cell->kind == CELL_HOSTS ? "nodes" : "items", text);
    else
        html_put(page, "%s", text);
}

const struct part *html_hinted_column(const struct part *table, const char *hint)
{
    const ptrdiff_t column = part_column(table, part_hint(table, hint));
    return column < 0 ? NULL : table->columns.items[column];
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
