/*
 * Whole tables as JSON inside the page. A fleet repeats itself, so a column lists its distinct
 * values once and then an index for each row.
 */
#include "base/unicode.h"
#include "render/html/html.h"
#include "render/json.h"

void html_json_string(struct page *page, struct buffer *out, const char *text)
{
    buffer_clear(&page->printable);
    unicode_write_printable(&page->printable, text_of(text));
    json_write_string(out, buffer_string(&page->printable));
}

void html_json_cell(struct page *page, struct buffer *out, const struct part *column,
                    const struct cell *cell)
{
    if (cell->kind == CELL_TEXT && part_hint_is(column, "view", "strip")) {
        html_json_string(page, out, cell->text);
        return;
    }
    const bool is_state = cell->kind == CELL_TEXT && html_names_a_state(column);
    const bool is_pair = is_state || cell->kind == CELL_NUMBER || cell->kind == CELL_UNKNOWN;

    if (cell->kind == CELL_UNKNOWN && !cell->display) {
        json_write_cell(out, cell);
        return;
    }
    if (is_pair) {
        buffer_add_byte(out, '[');
        json_write_cell(out, cell);
        buffer_add_byte(out, ',');
    }
    html_json_string(page, out, html_column_text(page, column, cell));
    buffer_add_string(out, is_pair ? "]" : "");
}

static void write_digits(struct buffer *out, size_t number)
{
    if (number >= 10)
        write_digits(out, number / 10);
    buffer_add_byte(out, (char)('0' + number % 10));
}

void html_json_indexes(struct buffer *out, const size_t *indexes, size_t count)
{
    for (size_t i = 0; i < count;) {
        size_t repeats = 0;
        while (i >= 2 && i + repeats < count &&
               indexes[i + repeats] - indexes[i + repeats - 1] == indexes[i - 1] - indexes[i - 2])
            repeats++;
        buffer_add_string(out, !i ? "" : repeats ? ",-" : ",");
        write_digits(out, repeats ? repeats : indexes[i]);
        i += repeats ? repeats : 1;
    }
}

void html_json_keys(struct page *page, const struct map *values)
{
    struct buffer *out = &page->output->buffer;

    buffer_add_byte(out, '[');
    for (size_t i = 0; i < values->entries.count; i++) {
        buffer_add_string(out, i ? "," : "");
        buffer_add(out, values->entries.items[i].key);
        output_drain(page->output);
    }
    buffer_add_byte(out, ']');
}

static void write_value(struct page *page, struct buffer *out, struct cell cell)
{
    cell.display = NULL;
    if (cell.kind == CELL_NUMBER || cell.kind == CELL_UNKNOWN)
        json_write_cell(out, &cell);
    else if (cell.kind == CELL_BOOL)
        buffer_add_byte(out, cell.flag ? '1' : '0');
    else
        html_json_string(page, out, html_cell_text(page, &cell));
}

static void write_column(struct page *page, const struct column *column, const row_vector *rows,
                         bool displays)
{
    struct buffer *out = &page->output->buffer;
    struct arena arena = {.parent = page->arena};
    struct buffer json = {.arena = &arena};
    struct map values = {0};
    VECTOR(size_t) indexes = {0};

    html_put(page, "{\"style\":\"%s\",\"key\":", html_column_class(column->style));
    html_json_string(page, out, column->part->key);
    html_put(page, ",\"title\":");
    html_json_string(page, out, column->part->title);
    html_put(page, ",\"rows\":[");
    for (size_t i = 0; i < rows->count; i++) {
        const struct cell *cell = row_cell(rows->items[i], column->index);
        buffer_clear(&json);
        if (displays)
            html_json_cell(page, &json, column->part, cell);
        else
            write_value(page, &json, *cell);
        const struct map_entry *entry = map_add(&arena, &values, buffer_text(&json));
        if (!entry)
            break;
        VECTOR_PUSH(&arena, &indexes, (size_t)(entry - values.entries.items));
    }
    html_json_indexes(out, indexes.items, indexes.count);
    html_put(page, "],\"values\":");
    html_json_keys(page, &values);
    html_put(page, "}");
    arena_free(&arena);
}

static void write_offer(struct page *page, const row_vector *rows)
{
    struct buffer *out = &page->output->buffer;

    html_put(page, ",\"fits\":");
    html_json_string(page, out, part_hint(rows->items[0]->table, "fits"));
    html_put(page, ",\"usable\":\"");
    for (size_t i = 0; i < rows->count; i++) {
        const struct cell *usable = html_hinted_cell(rows->items[i], "usable");
        buffer_add_byte(out, usable->kind == CELL_BOOL && !usable->flag ? '0' : '1');
    }
    html_put(page, "\"");
}

static void write_table(struct page *page, const struct layout *layout, const row_vector *rows,
                        bool displays)
{
    const struct part *table = rows->count ? rows->items[0]->table : NULL;

    html_put(page, "<script type=\"application/json\">{\"marks\":\"");
    for (size_t i = 0; i < rows->count; i++)
        buffer_add_byte(&page->output->buffer, (char)('0' + rows->items[i]->block.status));
    html_put(page, "\",\"tones\":");
    html_json_string(page, &page->output->buffer, table ? part_hint(table, "tones") : NULL);
    if (table && part_hint(table, "fits"))
        write_offer(page, rows);
    html_put(page, ",\"columns\":[");
    for (size_t i = 0; i < layout->columns.count; i++) {
        html_put(page, "%s\n", i ? "," : "");
        write_column(page, &layout->columns.items[i], rows, displays);
    }
    html_put(page, "]}</script>\n");
}

void html_table_data(struct page *page, const struct layout *layout, const row_vector *rows)
{
    write_table(page, layout, rows, true);
}

void html_table_values(struct page *page, const struct part *table)
{
    struct layout layout = {0};
    const row_vector rows = table ? html_all_rows(page, table) : (row_vector){0};

    for (size_t i = 0; table && i < table->columns.count; i++) {
        const struct column column = {.part = table->columns.items[i], .index = i};
        VECTOR_PUSH(page->arena, &layout.columns, column);
    }
    write_table(page, &layout, &rows, false);
}
