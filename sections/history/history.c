/* The history section: which nodes keep failing, since when, and where a GPU has been. */
#include "sections/history/history.h"

#include "base/options.h"
#include "base/status.h"

enum { DEFAULT_LIMIT = 20, TREND_RUNS = 60 };

static size_t read_limit(struct context *context)
{
    return (size_t)option_int(context, "history.limit", 0, INT32_MAX, DEFAULT_LIMIT);
}

static int start(gpureport *report, void *user, void **state)
{
    (void)user, (void)state;
    read_limit(section_context(report));
    if (section_is_named(report, history_section.name))
        section_keep_history(report);
    return context_status(section_context(report));
}

static const char *plural(size_t count)
{
    return count == 1 ? "" : "s";
}

static void add_headline(struct history_view *view, gpureport_block *out)
{
    const struct history *history = view->history;
    const size_t runs = history->runs.count, offenders = history->offenders.count;
    size_t open = 0, flapping = 0;
    for (size_t i = 0; i < offenders; i++) {
        const struct node_history *node = history->offenders.items[i];
        bool is_open = false;
        for (size_t k = 0; k < node->episodes.count; k++)
            is_open |= node->episodes.items[k]->is_open;
        open += is_open;
        flapping += node->is_flapping;
    }
    struct buffer *text = &view->text;
    buffer_format(text, "%zu run%s of %zu node%s, ", runs, plural(runs), history->node_count,
                  plural(history->node_count));
    history_write_run(text, history, 0);
    if (runs > 1) {
        buffer_add_string(text, " to ");
        history_write_run(text, history, history_newest(history));
    }
    if (offenders)
        buffer_printf(text, ". %zu node%s had faults: %zu not cleared, %zu flapping.", offenders,
                      plural(offenders), open, flapping);
    else
        buffer_add_string(text, ". No node had a finding.");
    gpureport_add_paragraph(out, buffer_string(text));
}

static void add_trend_row(gpureport_block *table, const struct history *history,
                          enum gpureport_status status)
{
    const size_t count = history->runs.count < TREND_RUNS ? history->runs.count : TREND_RUNS;
    const struct past_run *runs = history->runs.items + (history->runs.count - count);
    double nodes[TREND_RUNS] = {0}, least = INFINITY, most = 0;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = (double)runs[i].nodes_with[status];
        least = fmin(least, nodes[i]);
        most = fmax(most, nodes[i]);
    }
    if (status == GPUREPORT_UNKNOWN && most < 1)
        return;
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_text(row, "status", status_name(status));
    gpureport_put_series(row, "trend", nodes, count);
    gpureport_put_number(row, "least", least);
    gpureport_put_number(row, "most", most);
    gpureport_put_number(row, "latest", nodes[count - 1]);
}

static void add_trend(struct history_view *view, gpureport_block *out)
{
    const char *title = view->history->runs.count > TREND_RUNS
                            ? buffer_format(&view->text, "Last %d runs", TREND_RUNS)
                            : "By run";
    gpureport_block *table = add_table(out, NULL, NULL, HEADINGS({"status", "Nodes", "label"}));
    gpureport_block *trend = gpureport_add_column(table, "trend", title);
    gpureport_hint(trend, "view", "histogram");
    gpureport_hint(trend, "times", history_times(view->history, view->arena, TREND_RUNS));
    add_columns(table, HEADINGS({"least", "Least", NULL}, {"most", "Most", NULL},
                                {"latest", "Latest", NULL}));
    gpureport_hint(table, "tones", "fail=bad,warn=warn,ok=good");
    for (enum gpureport_status status = GPUREPORT_FAIL; status >= GPUREPORT_OK; status--)
        add_trend_row(table, view->history, status);
}

static void add_run(struct history_view *view, gpureport_block *table, uint32_t index)
{
    const struct past_run *run = &view->history->runs.items[index];
    gpureport_block *row = gpureport_add_row(table);
    size_t nodes = 0;
    history_put_run(view, row, "time", index);
    gpureport_put_number(row, "session", reading_or_nan(run->session));
    gpureport_put_text(row, "source", run->source);
    gpureport_put_text(row, "workflow", run->sweep->workflow);
    gpureport_put_bool(row, "complete", run->is_complete);
    for (enum gpureport_status status = GPUREPORT_OK; status <= GPUREPORT_FAIL; status++) {
        gpureport_put_number(row, status_name(status), (double)run->nodes_with[status]);
        nodes += run->nodes_with[status];
    }
    gpureport_put_number(row, "nodes", (double)nodes);
}

static gpureport_block *add_runs(struct history_view *view, gpureport_block *out)
{
    static const char *const tones[] = {[GPUREPORT_OK] = "good",
                                        [GPUREPORT_UNKNOWN] = "muted",
                                        [GPUREPORT_WARN] = "warn",
                                        [GPUREPORT_FAIL] = "bad"};
    gpureport_block *table =
        add_table(out, "runs", "Runs",
                  HEADINGS({"time", "Time", "label"}, {"session", "Session", "label"},
                           {"source", "Input", "label"}, {.key = "workflow"}, {.key = "complete"},
                           {"nodes", "Nodes", NULL}));
    for (enum gpureport_status status = GPUREPORT_OK; status <= GPUREPORT_FAIL; status++)
        gpureport_hint(gpureport_add_column(table, status_name(status), status_name(status)),
                       "tone", tones[status]);
    gpureport_hint(table, "only", "page");
    for (uint32_t i = 0; i < view->history->runs.count; i++)
        add_run(view, table, i);
    return table;
}

static void tell_of_order(gpureport *report, struct history_view *view, gpureport_block *out)
{
    const size_t runs = view->history->runs.count;
    size_t untimed = 0;
    for (size_t i = 0; i < runs; i++)
        untimed += !view->history->runs.items[i].is_timed;
    gpureport_put_number(out, "untimed_runs", (double)untimed);
    if (!untimed || runs == 1)
        return;
    buffer_format(&view->text,
                  "%zu of the %zu runs ha%s no time, and %s ordered as stored or given", untimed,
                  runs, untimed == 1 ? "s" : "ve", untimed == 1 ? "is" : "are");
    gpureport_warn(report, buffer_string(&view->text));
    buffer_add_byte(&view->text, '.');
    gpureport_add_paragraph(out, buffer_string(&view->text));
}

static void add_node_tables(struct history_view *view, gpureport_block *out)
{
    history_add_nodes(view, out);
    history_add_episodes(view, out);
    history_add_figure_tables(view, out);
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    struct context *context = section_context(report);
    struct arena scratch = {.parent = &context->arena};
    const char *gpu = option_text(context, "history.gpu");
    struct history_view view = {section_history(report), &scratch, .text.arena = &scratch,
                                .limit = read_limit(context), .is_hidden = gpu != NULL};
    if (!view.history)
        return GPUREPORT_NO_DATA;
    view.times = history_strip_times(view.history, &scratch);
    if (view.history->runs.count && !gpu)
        add_headline(&view, out);
    tell_of_order(report, &view, out);
    if (view.history->runs.count > 1 && !gpu)
        add_trend(&view, out);
    add_node_tables(&view, out);
    view.is_hidden = false;
    if (!history_add_stays(&view, out, gpu) && gpu)
        context_fail(context, -ENODATA, "no run has a GPU with the serial number or UUID '%s'",
                     gpu);
    gpureport_block *runs = add_runs(&view, out);
    if (gpu)
        gpureport_hint(runs, "view", "none");
    arena_free(&scratch);
    return context_status(context);
}

gpureport_block *history_add_node(struct history_view *view, gpureport_block *out)
{
    if (!view->node || !view->node->runs || view->history->runs.count < 2)
        return NULL;
    gpureport_block *group = gpureport_add_group(out, "history", "History");
    add_node_tables(view, group);
    history_add_stays(view, group, NULL);
    return group;
}

void history_add_group(gpureport *report, gpureport_block *out, const char *node)
{
    struct arena scratch = {.parent = &section_context(report)->arena};
    struct history_view view = {section_history(report), &scratch, .text.arena = &scratch,
                                .limit = DEFAULT_LIMIT};
    if (!view.history)
        return;
    view.node = history_find_node(view.history, node);
    view.times = history_strip_times(view.history, &scratch);
    gpureport_block *group = history_add_node(&view, out);
    if (group)
        gpureport_hint(add_runs(&view, group), "view", "none");
    arena_free(&scratch);
}

const struct gpureport_section history_section = {
    .size = sizeof history_section,
    .name = "history",
    .title = "History",
    .summary =
        "Repeat offenders, when faults began and ended, and GPUs that moved; only on request",
    .options = (const char *const[]){"gpu", "limit", NULL},
    .order = 890,
    .flags = GPUREPORT_SECTION_ON_REQUEST,
    .start = start,
    .emit = emit,
};
