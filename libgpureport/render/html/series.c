/* A series in a table's cell, as a sparkline, a histogram or a strip of runs.
 */
#include <math.h>

#include "base/number.h"
#include "render/html/html.h"

enum { WIDTH = 120, HEIGHT = 30, MARGIN = 2, LEAST_BIN_HEIGHT = 3, DATE_BYTES = 10 };
enum { STRIP_HEIGHT = 18, MOST_SPACED_RUNS = 90 };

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

/* Leaves the attribute open that script/tips.js reads out: each point in words, joined by "|". */
static void open_picture(struct page *page, const char *kind, const struct part *column)
{
    html_put(page,
             "<svg class=\"%s\" width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" "
             "preserveAspectRatio=\"none\" role=\"img\" tabindex=\"0\" aria-label=\"%s\" "
             "data-points=\"",
             kind, WIDTH, HEIGHT, WIDTH, HEIGHT, column->title);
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
        write_figure(page, counts->series[i], NULL);
        if (!isfinite(width) || width <= 0)
            continue;
        html_put(page, " %s from ", counts->series[i] == 1 ? "value" : "values");
        write_figure(page, from + width * (double)i, " to ");
        write_figure(page, from + width * (double)(i + 1), NULL);
    }
}

/* One straggler among thousands is what the reader looks for, so no bin is too low to see. */
static void write_histogram(struct page *page, const struct part *column, const struct row *row,
                            const struct cell *counts)
{
    const double step = (WIDTH - 2.0 * MARGIN) / counts->count, largest = largest_of(counts);
    const enum tone tone = part_hint(row->table, "tones")
                               ? html_state_tone(row->table, html_cell_text(page, row_cell(row, 0)))
                               : TONE_BUSY;

    open_picture(page, part_hint(column, "times") ? "histogram long" : "histogram", column);
    write_bin_names(page, column, row, counts);
    html_put(page, "\"><path class=\"%s\" fill=\"%s\" d=\"", html_tone_class(tone),
             html_tone_fill(tone));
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

static const struct {
    char sign;
    enum gpureport_status status;
} strip_signs[] = {
    {'.', GPUREPORT_OK}, {'?', GPUREPORT_UNKNOWN}, {'w', GPUREPORT_WARN}, {'x', GPUREPORT_FAIL}};

/* A few runs are cells with a gap between them; many are joined into stretches. */
static void write_stretches(struct page *page, struct text signs, char sign)
{
    const bool is_spaced = signs.size <= MOST_SPACED_RUNS;

    for (size_t first = 0, end; first < signs.size; first = end) {
        end = first + 1;
        while (!is_spaced && end < signs.size && signs.data[end] == signs.data[first])
            end++;
        if (signs.data[first] == sign)
            html_put(page, "M%zu 0h%.2fv1H%zuz", first, is_spaced ? 0.86 : (double)(end - first),
                     first);
    }
}

void html_strip(struct page *page, const struct part *column, const struct cell *signs)
{
    const struct text text = text_of(signs->kind == CELL_TEXT ? signs->text : NULL);

    if (!text.size)
        return;
    html_put(page,
             "<svg class=\"long\" width=\"360\" height=\"%d\" viewBox=\"0 0 %zu 1\" "
             "preserveAspectRatio=\"none\" role=\"img\" tabindex=\"0\" aria-label=\"%s\" "
             "data-signs=\"%s\">",
             STRIP_HEIGHT, text.size, column->title, signs->text);
    for (size_t i = 0; i < COUNT_OF(strip_signs); i++) {
        const enum tone tone = html_status_tone(strip_signs[i].status);
        if (!strchr(signs->text, strip_signs[i].sign))
            continue;
        html_put(page, "<path class=\"%s\" fill=\"%s\" d=\"", html_tone_class(tone),
                 html_tone_fill(tone));
        write_stretches(page, text, strip_signs[i].sign);
        html_put(page, "\"/>");
    }
    html_put(page, "</svg>");
}

void html_strip_legend(struct page *page)
{
    html_put(page, "<p class=\"legend cut\">");
    for (size_t i = 0; i < COUNT_OF(strip_signs); i++)
        html_put(page, "<span class=\"%s\">%s</span> ",
                 html_tone_class(html_status_tone(strip_signs[i].status)),
                 html_status_word(strip_signs[i].status));
    html_put(page, "A gap is a run that did not cover the node.</p>\n");
}

void html_series_axis(struct page *page, const struct part *column)
{
    const struct text times = text_of(part_hint(column, "times"));
    const size_t comma = text_find_last(times, ',');

    if (!times.size)
        return;
    const struct text last = comma < times.size ? text_from(times, comma + 1) : times;
    struct text ends[] = {text_head(times, text_find_byte(times, ',')), last};
    const bool is_dated = last.size > DATE_BYTES && last.data[DATE_BYTES] == 'T';
    const bool one_day = text_equal(text_head(times, DATE_BYTES), text_head(last, DATE_BYTES));

    html_put(page, "<span class=\"axis%s\" data-times=\"%s\">",
             part_hint_is(column, "view", "sparkline") ? "" : " long", times.data);
    for (size_t i = 0; i < COUNT_OF(ends); i++) {
        if (is_dated && ends[i].size == last.size) /* "10-08", or within a day "12:00" */
            ends[i] = text_head(text_from(ends[i], one_day ? DATE_BYTES + 1 : 5), 5);
        html_put(page, " <span>%s</span>", arena_printf(page->arena, "%.*s", TEXT_ARGS(ends[i])));
    }
    html_put(page, "</span>");
}
