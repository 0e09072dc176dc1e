/* Error counters that keep rising, and measurements that decline. */
#include "base/order.h"
#include "sections/history/history.h"

struct decline {
    const struct trend *trend;
    double from, to, percent;
};

static gpureport_block *make_counters(struct history_view *view, gpureport_block *out,
                                      const char *key, const void *rows, size_t count)
{
    const struct counter *const *counters = rows;
    gpureport_block *table =
        add_table(out, key, "Error counters that keep rising",
                  HEADINGS({"node", "Node", "node"}, {"subject", "Of", "label"},
                           {"attribute", "Counter", "label"}, {"value", "Latest", NULL},
                           {"increase", "Added", NULL}, {"rises", "Rises", NULL},
                           {"first", "First rise", "label"}, {"last", "Last rise", NULL}));
    for (size_t i = 0; i < count; i++) {
        const struct counter *counter = counters[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", counter->node->name);
        gpureport_put_text(row, "subject", counter->subject);
        gpureport_put_text(row, "attribute", counter->attribute);
        gpureport_put_number(row, "value", counter->value);
        gpureport_put_number(row, "increase", counter->increase);
        gpureport_put_number(row, "rises", counter->rises);
        history_put_run(view, row, "first", counter->first_rise);
        history_put_run(view, row, "last", counter->last_rise);
    }
    return table;
}

static int compare_counters(const void *left, const void *right)
{
    const struct counter *a = *(struct counter *const *)left, *b = *(struct counter *const *)right;
    int order = ORDER(b->last_rise, a->last_rise);
    order = order ? order : ORDER(b->rises, a->rises);
    order = order ? order : string_compare_natural(a->node->name, b->node->name);
    order = order ? order : string_compare_natural(a->subject, b->subject);
    return order ? order : strcmp(a->attribute, b->attribute);
}

static void put_level(struct history_view *view, gpureport_block *row, const char *key,
                      double value, const char *unit)
{
    gpureport_put_number(row, key, value);
    buffer_clear(&view->text);
    figure_write(&view->text, value, unit);
    gpureport_put_display(row, key, buffer_string(&view->text));
}

static gpureport_block *make_declines(struct history_view *view, gpureport_block *out,
                                      const char *key, const void *rows, size_t count)
{
    const struct decline *declines = rows;
    gpureport_block *table =
        add_table(out, key, "Measurements that decline",
                  HEADINGS({"node", "Node", "node"}, {"subject", "Of", "label"},
                           {"name", "Measurement", "label"}, {"unit", NULL, "label"},
                           {"from", "From", NULL}, {"to", "To", NULL}, {"change", "Change", NULL},
                           {"first", "First", "label"}, {"last", "Last", NULL}));
    for (size_t i = 0; i < count; i++) {
        const struct trend *trend = declines[i].trend;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", trend->node->name);
        gpureport_put_text(row, "subject", trend->subject);
        gpureport_put_text(row, "name", trend->name);
        gpureport_put_text(row, "unit", trend->unit);
        put_level(view, row, "from", declines[i].from, trend->unit);
        put_level(view, row, "to", declines[i].to, trend->unit);
        if (isfinite(declines[i].percent)) {
            gpureport_put_number(row, "change", declines[i].percent);
            gpureport_put_display(row, "change",
                                  buffer_format(&view->text, "%+.0f%%", declines[i].percent));
        }
        history_put_run(view, row, "first", trend->first);
        history_put_run(view, row, "last", trend->last);
    }
    return table;
}

static int compare_declines(const void *left, const void *right)
{
    const struct decline *a = left, *b = right;
    int order = ORDER(fabs(b->percent), fabs(a->percent));
    order = order ? order : string_compare_natural(a->trend->node->name, b->trend->node->name);
    order = order ? order : strcmp(a->trend->name, b->trend->name);
    return order ? order : string_compare_natural(a->trend->subject, b->trend->subject);
}

void history_add_figure_tables(struct history_view *view, gpureport_block *out)
{
    const struct history *history = view->history;
    VECTOR(const struct counter *) counters = {0};
    for (size_t i = 0; i < history->counters.count; i++)
        if (history_shows(view, history->counters.items[i]->node))
            VECTOR_PUSH(view->arena, &counters, history->counters.items[i]);
    VECTOR_SORT(&counters, compare_counters);
    history_add_table(view, out, "counters", make_counters, counters.items, counters.count);

    VECTOR(struct decline) declines = {0};
    for (size_t i = 0; i < history->trends.count; i++) {
        struct decline decline = {.trend = history->trends.items[i]};
        if (!history_shows(view, decline.trend->node) ||
            !trend_declines(decline.trend, &decline.from, &decline.to))
            continue;
        decline.percent = 100 * (decline.to - decline.from) / fabs(decline.from);
        VECTOR_PUSH(view->arena, &declines, decline);
    }
    VECTOR_SORT(&declines, compare_declines);
    history_add_table(view, out, "declines", make_declines, declines.items, declines.count);
}
