/* A plugin that uses every view, with markup in each place that takes text and awkward numbers. */
#include <gpureport/section.h>
#include <math.h>
#include <stdio.h>

#define MARKUP "</script><img src=x onerror=alert(1)>\"'&amp;<!--<script>"

enum { LONG_ROWS = 700, FAILING_ROW = 650 };

static gpureport_block *add_table(gpureport_block *group, const char *key, const char *view)
{
    gpureport_block *table = gpureport_add_table(group, key, MARKUP);

    gpureport_add_column(table, "name", MARKUP);
    gpureport_add_column(table, "kind", "Kind");
    gpureport_add_column(table, "amount", "Amount");
    gpureport_hint(table, "view", view);
    gpureport_hint(table, "label", "name");
    gpureport_hint(table, "value", "amount");
    return table;
}

static gpureport_block *add_row(gpureport_block *table, const char *name, double amount)
{
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "name", name);
    gpureport_put_text(row, "kind", MARKUP);
    gpureport_put_number(row, "amount", amount);
    return row;
}

static void add_explorer(gpureport_block *out)
{
    static const char *const keys[] = {"cluster", "node", "uuid",      "model", "mode",
                                       "state",   "pool", "namespace", "note",  "workloads"};
    gpureport_block *gpus = gpureport_add_table(out, "gpus", NULL);
    gpureport_block *details = gpureport_add_table(out, "details", NULL);

    gpureport_hint(gpus, "view", "explorer");
    gpureport_hint(gpus, "details", "details");
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        gpureport_add_column(gpus, keys[i], keys[i]);
    gpureport_block *row = gpureport_add_row(gpus);
    for (size_t i = 0; i < sizeof keys / sizeof *keys; i++)
        gpureport_put_text(row, keys[i], MARKUP);

    gpureport_hint(details, "only", "page");
    gpureport_add_column(details, "row", NULL);
    gpureport_add_column(details, "name", "Name");
    row = gpureport_add_row(details);
    gpureport_put_number(row, "row", 0);
    gpureport_put_text(row, "name", MARKUP);
}

static int emit_markup(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)report;
    (void)state;
    (void)argument;
    gpureport_hint(out, "selector", MARKUP);
    gpureport_hint(out, "selected", MARKUP);
    gpureport_add_column(out, "field", MARKUP);
    gpureport_put_text(out, "field", MARKUP);
    gpureport_mark(gpureport_add_paragraph(out, MARKUP), GPUREPORT_WARN);
    gpureport_hint(gpureport_add_paragraph(out, "broken \xff\x1b \xe2\x80\xae."), "view", "pre");

    gpureport_block *bars = add_table(out, "bars", "bars");
    gpureport_hint(bars, "series", "kind");
    gpureport_hint(bars, "select", "kind");
    add_row(bars, MARKUP, 1);

    gpureport_block *tiles = add_table(out, "tiles", "tiles");
    gpureport_hint(tiles, "series", "kind");
    gpureport_hint(tiles, "state", "kind");
    add_row(tiles, MARKUP, 1);

    gpureport_block *filtered = add_table(out, MARKUP, "lines");
    gpureport_hint(filtered, "filter", "failures");
    gpureport_hint(gpureport_add_column(filtered, MARKUP, MARKUP), "align", MARKUP);
    gpureport_put_display(add_row(filtered, MARKUP, 1), "amount", MARKUP);
    add_explorer(out);
    return 0;
}

static void add_trends(gpureport_block *out)
{
    const double samples[] = {0, 100, NAN, 50, NAN, NAN, 50, 50};
    gpureport_block *table = add_table(out, "trends", "no-such-view");
    gpureport_block *trend = gpureport_add_column(table, "trend", "Trend");

    gpureport_hint(trend, "view", "sparkline");
    gpureport_hint(trend, "max", "100");
    gpureport_hint(gpureport_add_column(table, "rest", NULL), "legend", "Rest");
    gpureport_hint(table, "chart", "stacked");
    gpureport_hint(table, "parts", "amount,rest,no-such-column");

    gpureport_block *row = add_row(table, "measured", 1);
    gpureport_put_number(row, "rest", 3);
    gpureport_put_series(row, "trend", samples, sizeof samples / sizeof *samples);
    add_row(table, "half known", 1);
}

static int emit_edges(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    gpureport_block *bars = add_table(out, "bars", "bars");
    gpureport_block *rows = add_table(out, "long", "lines");

    (void)report;
    (void)state;
    (void)argument;
    add_row(bars, "unknown", NAN);
    add_row(bars, "zero", 0);
    add_row(bars, "half", LONG_ROWS / 2.0);
    for (int i = 1; i <= LONG_ROWS; i++) {
        char name[32];
        snprintf(name, sizeof name, "n%d", i);
        add_row(bars, name, i);
        gpureport_mark(add_row(rows, name, i == 1 ? (double)NAN : i),
                       i == FAILING_ROW ? GPUREPORT_FAIL : GPUREPORT_OK);
    }
    add_trends(out);
    gpureport_hint(gpureport_add_paragraph(out, "only in text"), "only", "plain");
    gpureport_hint(
        gpureport_add_paragraph(out, "only on the page: GPU 4711 failed, 1200 fail on 2400 nodes"),
        "only", "page");
    return 0;
}

int gpureport_plugin_v1(gpureport *report)
{
    static const struct gpureport_section markup = {
        .size = sizeof markup, .name = "markup", .title = MARKUP, .emit = emit_markup};
    static const struct gpureport_section edges = {
        .size = sizeof edges, .name = "edges", .title = "Edges", .emit = emit_edges};
    const int error = gpureport_add_section(report, &markup, NULL);

    return error ? error : gpureport_add_section(report, &edges, NULL);
}
