/* Tables drawn as bar charts and as racks of tiles. */
#include <math.h>

#include "render/html/html.h"

enum { MOST_BARS = 100, MOST_TILES = 20000, MOST_UNSCROLLED_BARS = 20, MOST_UNSCROLLED_RACKS = 24 };

static size_t smaller(size_t a, size_t b)
{
    return a < b ? a : b;
}

static enum tone bar_tone(const struct row *row)
{
    const struct part *column = html_hinted_column(row->table, "value");
    const char *tone = column ? part_hint(column, "tone") : NULL;

    if (row->block.status)
        return html_status_tone(row->block.status);
    return tone ? html_tone(text_of(tone)) : TONE_BUSY;
}

static void write_bar_row(struct page *page, const struct row *row, double scale)
{
    const struct cell *value = html_hinted_cell(row, "value");
    const double amount = html_cell_amount(value);

    html_put(page, "<tr><th scope=\"row\"><span>");
    html_cell(page, html_hinted_column(row->table, "label"), html_hinted_cell(row, "label"));
    html_put(page, "</span></th><td>");
    if (!isnan(amount))
        html_bar(page, scale > 0 ? amount / scale : 0, bar_tone(row));
    html_put(page, "</td><td class=\"number\">");
    html_cell(page, NULL, value);
    html_put(page, "</td></tr>\n");
    output_drain(page->output);
}

/* The title of the column that the table's hint names, or "". */
static const char *hinted_title(const struct part *table, const char *hint)
{
    const struct part *column = html_hinted_column(table, hint);
    return column && column->title ? column->title : "";
}

double html_bar_scale(const struct part *table)
{
    double largest = 0;

    for (size_t i = 0; i < table->rows.count; i++)
        largest = fmax(largest, html_cell_amount(html_hinted_cell(table->rows.items[i], "value")));
    return largest;
}

void html_bars(struct page *page, const struct part *table, const row_vector *rows, double scale)
{
    const struct map series = html_group_rows(page, rows, "series");
    size_t drawn = 0;

    html_put(page, "<div class=\"plot%s\"><table class=\"bars\">",
             rows->count > MOST_UNSCROLLED_BARS ? " many" : "");
    html_put(page,
             "<thead><tr><th scope=\"col\">%s</th><th scope=\"col\" colspan=\"2\" "
             "class=\"number\">%s</th></tr></thead>\n",
             hinted_title(table, "label"), hinted_title(table, "value"));
    for (size_t i = 0; i < series.entries.count && drawn < MOST_BARS; i++) {
        const row_vector *group = series.entries.items[i].value;
        html_put(page, "<tbody>");
        if (part_hint(table, "series"))
            html_put(page, "<tr class=\"series\"><th scope=\"rowgroup\" colspan=\"3\">%s</th></tr>",
                     series.entries.items[i].key.data);
        for (size_t j = 0; j < group->count && drawn < MOST_BARS; j++, drawn++)
            write_bar_row(page, group->items[j], scale);
        html_put(page, "</tbody>");
    }
    html_put(page, "</table></div>\n");
    html_cut_picture(page, table, rows, drawn);
}

/* What a card's labels all start with, short of their last number: "gpu-r1-" of gpu-r1-07. */
static size_t shared_prefix_size(const row_vector *rows)
{
    const struct cell *first = html_hinted_cell(rows->items[0], "label");
    size_t size = SIZE_MAX;

    for (size_t i = 0; i < rows->count; i++) {
        const struct cell *label = html_hinted_cell(rows->items[i], "label");
        size_t same = 0;
        if (label->kind != CELL_TEXT || label->display)
            return 0;
        while (same < size && label->text[same] && label->text[same] == first->text[same])
            same++;
        size = smaller(same, strlen(label->text));
        while (size > 0 && (is_digit(label->text[size - 1]) || !is_digit(label->text[size])))
            size--;
    }
    return size;
}

static void write_tile_counts(struct page *page, const row_vector *rows)
{
    const struct map states = html_group_rows(page, rows, "state");

    html_put(page, "<p>");
    for (size_t i = 0; i < states.entries.count; i++) {
        const row_vector *group = states.entries.items[i].value;
        html_put(page, "%s%zu %s", i ? " · " : "", group->count, states.entries.items[i].key.data);
    }
    html_put(page, "</p>");
}

static void write_rack(struct page *page, const char *name, const row_vector *rows, size_t count)
{
    const size_t prefix_size = rows->count > 1 ? shared_prefix_size(rows) : 0;

    html_put(page, "<div class=\"rack\"><header><strong>%s</strong>", name);
    write_tile_counts(page, rows);
    html_put(page, "</header><ul>\n");
    for (size_t i = 0; i < count; i++) {
        const struct row *row = rows->items[i];
        const struct cell *state = html_hinted_cell(row, "state");
        const enum tone tone = html_state_tone(row->table, html_cell_text(page, state));
        const char *label = html_cell_text(page, html_hinted_cell(row, "label"));

        html_put(page, "<li class=\"%s\" title=\"%s\"><b>%s</b> ", html_tone_class(tone), label,
                 label + smaller(prefix_size, strlen(label)));
        html_put(page, "%s</li>\n", html_cell_text(page, state));
        output_drain(page->output);
    }
    html_put(page, "</ul></div>\n");
}

void html_tiles(struct page *page, const struct part *table, const row_vector *rows)
{
    const struct map racks = html_group_rows(page, rows, "series");
    size_t drawn = 0;

    html_put(page, "<div class=\"racks%s\">\n",
             racks.entries.count > MOST_UNSCROLLED_RACKS ? " many" : "");
    for (size_t i = 0; i < racks.entries.count && drawn < MOST_TILES; i++) {
        const row_vector *rack = racks.entries.items[i].value;
        const size_t count = smaller(rack->count, MOST_TILES - drawn);
        if (count > 0)
            write_rack(page, racks.entries.items[i].key.data, rack, count);
        drawn += count;
    }
    html_put(page, "</div>\n");
    html_cut_picture(page, table, rows, drawn);
}
