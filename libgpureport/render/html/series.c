/* A series in a table's cell, as a sparkline or a histogram. script/tips.js reads out its points.
 */
#include <math.h>

#include "base/number.h"
#include "render/html/html.h"

enum { WIDTH = 120, HEIGHT = 30, MARGIN = 2, LEAST_BIN_HEIGHT = 3, DATE_BYTES = 10 };

static double largest_of(const struct cell *series)
{
    double largest = (double)NAN;

    for (size_t i = 0; series->kind == CELL_SERIES && i < series->count; i++)
        largest = fmax(largest, series->series[i]);
    return largest;
}

static void write_figure(struct page *page, double value, const char *unit)
{
    html_write_number(&page->output->buffer, value);
    html_put(page, "%s", unit ? unit : "");
}

static void open_picture(struct page *page, const char *kind, const struct part *column)
{
    html_put(page,
             "<svg class=\"%s\" width=\"%d\" height=\"%d\" role=\"img\" tabindex=\"0\" "
             "aria-label=\"%s\" data-points=\"",
             kind, WIDTH, HEIGHT, column->title);
}

/* Each run of samples is a line of its own; "h0" makes a lone sample a dot. */
static void write_path(struct page *page, const struct cell *series, double max)
{
    const double step = (WIDTH - 2.0 * MARGIN) / series->count;
    bool joined = false;

    for (size_t i = 0; i < series->count; i++) {
        const double value = series->series[i];
        if (isfinite(value)) {
            const double rise = html_clamp_share(value / max) * (HEIGHT - 2 * MARGIN);
            html_put(page, "%s%.2f %.2f%s", joined ? "L" : "M", MARGIN + step * ((double)i + 0.5),
                     HEIGHT - MARGIN - rise, joined ? "" : "h0");
        }
        joined = isfinite(value);
    }
}

static void write_sparkline(struct page *page, const struct part *column, const struct cell *series)
{
    const char *unit = part_hint(column, "unit");
    double max = 0;

    if (!number_parse(text_of(part_hint(column, "max")), &max) || max <= 0)
        max = largest_of(series) > 0 ? largest_of(series) : 1;
    html_put(page, "<span class=\"scaled\">");
    open_picture(page, "sparkline", column);
    for (size_t i = 0; i < series->count; i++) {
        const double value = series->series[i];
        html_put(page, "%s%s", i ? "|" : "", isfinite(value) ? "" : "no sample");
        if (isfinite(value))
            write_figure(page, number_round(value, max >= 100 ? 0 : 2), unit);
    }
    html_put(page,
             "\"><path fill=\"none\" stroke=\"%s\" stroke-width=\"1.75\" "
             "stroke-linecap=\"round\" stroke-linejoin=\"round\" d=\"",
             html_tone_fill(TONE_BUSY));
    write_path(page, series, max);
    html_put(page, "\"/></svg><span class=\"scale\"><span>");
    write_figure(page, max, unit);
    html_put(page, "</span> <span>0</span></span></span>");
}

/* The number in the column that the histogram's hint names, or NaN. */
static double edge_of(const struct row *row, const struct part *column, const char *hint)
{
    const ptrdiff_t index = part_column(row->table, part_hint(column, hint));
    const struct cell *cell = index < 0 ? NULL : row_cell(row, (size_t)index);
    return cell && cell->kind == CELL_NUMBER ? cell->number : (double)NAN;
}

static void write_bin_names(struct page *page, const struct part *column, const struct row *row,
                            const struct cell *counts)
{
    const double from = edge_of(row, column, "from");
    const double width = (edge_of(row, column, "to") - from) / counts->count;

    for (size_t i = 0; i < counts->count; i++) {
        html_put(page, "%s", i ? "|" : "");
        write_figure(page, counts->series[i], counts->series[i] == 1 ? " value" : " values");
        if (!isfinite(width) || width <= 0)
            continue;
        html_put(page, " from ");
        write_figure(page, from + width * (double)i, " to ");
        write_figure(page, from + width * (double)(i + 1), NULL);
    }
}

/* One straggler among thousands is what the reader looks for, so no bin is too low to see. */
static void write_histogram(struct page *page, const struct part *column, const struct row *row,
                            const struct cell *counts)
{
    const double step = (WIDTH - 2.0 * MARGIN) / counts->count, largest = largest_of(counts);

    open_picture(page, "histogram", column);
    write_bin_names(page, column, row, counts);
    html_put(page, "\"><path fill=\"%s\" d=\"", html_tone_fill(TONE_BUSY));
    for (size_t i = 0; i < counts->count; i++) {
        const double height = html_clamp_share(counts->series[i] / largest) * (HEIGHT - MARGIN);
        if (counts->series[i] > 0)
            html_put(page, "M%.2f %dv-%.2fh%.2fV%dz", MARGIN + step * ((double)i + 0.06), HEIGHT,
                     fmax(height, LEAST_BIN_HEIGHT), step * 0.88, HEIGHT);
    }
    html_put(page, "\"/></svg>");
}

void html_series(struct page *page, const struct column *column, const struct row *row)
{
    const struct cell *series = row_cell(row, column->index);

    if (!isfinite(largest_of(series)))
        html_cell(page, NULL, &(struct cell){.kind = CELL_UNKNOWN});
    else if (part_hint_is(column->part, "view", "histogram"))
        write_histogram(page, column->part, row, series);
    else
        write_sparkline(page, column->part, series);
}

void html_series_axis(struct page *page, const struct column *column)
{
    const struct text times = text_of(part_hint(column->part, "times"));
    const size_t comma = text_find_last(times, ',');

    if (column->style != COLUMN_SERIES || !times.size)
        return;
    const struct text last = comma < times.size ? text_from(times, comma + 1) : times;
    struct text ends[] = {text_head(times, text_find_byte(times, ',')), last};
    const bool is_dated = last.size > DATE_BYTES && last.data[DATE_BYTES] == 'T';
    const bool one_day = text_equal(text_head(times, DATE_BYTES), text_head(last, DATE_BYTES));

    html_put(page, "<span class=\"axis\" data-times=\"%s\">", times.data);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (is_dated) /* "10-08", or within a day "12:00" */
            ends[i] = text_head(text_from(ends[i], one_day ? DATE_BYTES + 1 : 5), 5);
        html_put(page, " <span>%s</span>", arena_printf(page->arena, "%.*s", TEXT_ARGS(ends[i])));
    }
    html_put(page, "</span>");
}
