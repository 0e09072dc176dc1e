/* The latest runs of a log table, for the nodes' views in a page. */
#include "base/options.h"
#include "history/history.h"
#include "report/runs/runs.h"

/* So that a page takes seconds, however much is stored. */
enum { MOST_RUNS = 30, MOST_LINES = 10000000 };

static size_t affordable_runs(const struct facts *facts)
{
    uint64_t lines = 1;
    for (uint32_t source = 1; source <= facts->sources.entries.count; source++)
        lines += facts_input(facts, source)->lines_read;
    return lines < MOST_LINES / MOST_RUNS ? MOST_RUNS : (size_t)(MOST_LINES / lines);
}

static void remember(struct runs *runs, const gpureport *run)
{
    history_add_run(runs->history, &run->facts, run->inputs.count ? run->inputs.items[0] : NULL);
}

static void judge(void *user, gpureport *run, const struct listed_run *listed)
{
    (void)listed;
    struct runs *runs = user;
    if (!run->facts.recognised || report_conclude(run))
        return;
    remember(runs, run);
    runs->unrecalled--;
}

static void walk(gpureport *report, run_list *earlier)
{
    struct context *context = &report->context;
    struct runs *runs = report->runs;
    const struct walker walker = {
        .visit = judge, .user = runs, .concludes = true, .with_plugins = true};
    const size_t warnings = context->warnings.count, dropped = context->warnings_dropped;
    const size_t affordable = affordable_runs(&report->facts);

    runs->unrecalled = earlier->count;
    earlier->count = earlier->count < affordable ? earlier->count : affordable;
    runs_sort(earlier);
    if (!(runs->history = history_new(context, &report->facts.nodelist)) ||
        runs_walk(report, earlier, &walker))
        return;
    run_set_start(report, &runs->own);
    remember(runs, report);
    history_conclude(runs->history);
    context->warnings.count = warnings;
    context->warnings_dropped = dropped;
}

void runs_recall(gpureport *report)
{
    struct runs *runs = report->runs;
    if (!runs->own.database || runs->history || report->older ||
        !option_bool(&report->context, "history", true))
        return;

    /* The database may be gone by now, which costs the page only its history. */
    struct context aside = {.arena.parent = &report->context.arena,
                            .options = report->context.options};
    struct store *store = store_open(&aside, runs->own.database, STORE_READ);
    run_list earlier = {0};
    if (store)
        runs_list_earlier(&aside, store, runs->own.database, &runs->own.session, &earlier);
    store_close(store);
    if (!context_status(&aside) && earlier.count)
        walk(report, &earlier);
    arena_free(&aside.arena);
}
