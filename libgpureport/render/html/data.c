/*
 * Whole tables as JSON inside the page. A fleet repeats itself, so a column lists its distinct
 * values once and then an index for each row.
 */
#include "base/unicode.h"
#include "render/html/html.h"
#include "render/json.h"

struct encoder {
    struct page *page;
    struct buffer json, printable;
    bool displays;
};

static void write_printable(struct encoder *encoder, struct buffer *out, const char *text)
{
    buffer_clear(&encoder->printable);
    unicode_write_printable(&encoder->printable, text_of(text));
    json_write_string(out, buffer_string(&encoder->printable));
}

/* null, a number, a string, or [number or null, how it is shown]. */
static struct text encode_cell(struct encoder *encoder, struct cell cell)
{
    struct buffer *json = &encoder->json;
    const bool is_figure = cell.kind == CELL_NUMBER || cell.kind == CELL_UNKNOWN;

    if (!encoder->displays)
        cell.display = NULL;
    buffer_clear(json);
    if (!is_figure) {
        write_printable(encoder, json, html_cell_text(encoder->page, &cell));
    } else if (!cell.display && (!encoder->displays || cell.kind == CELL_UNKNOWN)) {
        json_write_cell(json, &cell);
    } else {
        buffer_add_byte(json, '[');
        json_write_cell(json, &cell);
        buffer_add_byte(json, ',');
        write_printable(encoder, json, html_cell_text(encoder->page, &cell));
        buffer_add_byte(json, ']');
    }
    return buffer_text(json);
}

static void write_column(struct encoder *encoder, const struct column *column,
                         const row_vector *rows)
{
    struct page *page = encoder->page;
    struct buffer *out = &page->output->buffer;
    struct arena arena = {.parent = page->arena};
    struct map values = {0};

    html_put(page, "{\"style\":\"%s\",\"key\":", html_column_class(column->style));
    write_printable(encoder, out, column->part->key);
    html_put(page, ",\"title\":");
    write_printable(encoder, out, column->part->title);
    html_put(page, ",\"rows\":[");
    for (size_t i = 0; i < rows->count; i++) {
        const struct text json = encode_cell(encoder, *row_cell(rows->items[i], column->index));
        const struct map_entry *entry = map_add(&arena, &values, json);
        if (!entry)
            break;
        html_put(page, "%s%zu", i ? "," : "", (size_t)(entry - values.entries.items));
        output_drain(page->output);
    }
    html_put(page, "],\"values\":[");
    for (size_t i = 0; i < values.entries.count; i++) {
        buffer_add_string(out, i ? "," : "");
        buffer_add(out, values.entries.items[i].key);
        output_drain(page->output);
    }
    html_put(page, "]}");
    arena_free(&arena);
}

static void write_table(struct page *page, const struct layout *layout, const row_vector *rows,
                        bool displays)
{
    struct encoder encoder = {.page = page, .displays = displays};

    encoder.json.arena = encoder.printable.arena = page->arena;
    html_put(page, "<script type=\"application/json\">{\"marks\":\"");
    for (size_t i = 0; i < rows->count; i++)
        buffer_add_byte(&page->output->buffer, (char)('0' + rows->items[i]->block.status));
    html_put(page, "\",\"tones\":");
    write_printable(&encoder, &page->output->buffer,
                    rows->count ? part_hint(rows->items[0]->table, "tones") : NULL);
    html_put(page, ",\"columns\":[");
    for (size_t i = 0; i < layout->columns.count; i++) {
        html_put(page, "%s\n", i ? "," : "");
        write_column(&encoder, &layout->columns.items[i], rows);
    }
    html_put(page, "]}</script>\n");
    buffer_release(&encoder.json);
    buffer_release(&encoder.printable);
}

void html_table_data(struct page *page, const struct layout *layout, const row_vector *rows)
{
    write_table(page, layout, rows, true);
}

void html_table_values(struct page *page, const struct part *table)
{
    struct layout layout = {0};
    row_vector rows = html_all_rows(page, table);

    for (size_t i = 0; i < table->columns.count; i++) {
        const struct column column = {.part = table->columns.items[i], .index = i};
        VECTOR_PUSH(page->arena, &layout.columns, column);
    }
    write_table(page, &layout, &rows, false);
}
