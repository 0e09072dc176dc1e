/* Reads one listed run after another, each into a handle of its own. */
#include <inttypes.h>

#include "base/options.h"
#include "base/order.h"
#include "facts/coverage.h"
#include "frame/engine/rows.h"
#include "frame/engine/spool.h"
#include "parse/dispatch.h"
#include "report/runs/ahead.h"

struct walk {
    gpureport *report;
    const struct walker *walker;
    size_t done, total;
    struct store *store; /* stays open while the runs are its sessions */
    const char *database;
    size_t warning_count;
};

/* The rest say which run the report is of, or name files that only its sections need. */
static bool is_passed_on(struct text key)
{
    static const char *const choices[] = {"sections", "workflow", "history", "nodelist", "since",
                                          "until",    "session",  "run",     "at"};
    for (size_t i = 0; i < COUNT_OF(choices); i++)
        if (text_is(key, choices[i]))
            return false;
    return !text_is(key, "utilization.pools") && !text_is(key, "utilization.departments");
}

static int pass_progress(void *user, const char *unit, uint64_t done, uint64_t total)
{
    return context_progress(user, unit, done, total);
}

/*
 * One that keeps its lines, but not in state from `start`, would add the other runs' to the
 * report's. One whose plugin declares attributes keeps them in the run.
 */
static void add_plugins(gpureport *run, const gpureport *report)
{
    for (size_t i = 0; i < report->sections.count; i++) {
        const struct section *section = report->sections.items[i];
        const struct gpureport_section *definition = &section->definition;
        const bool keeps_lines = definition->feed && !section->author->declares_attributes;
        if ((definition->start || (!keeps_lines && !section->user)) &&
            !report_find_section(run, text_of(definition->name)))
            run->has_plugins |= gpureport_add_section(run, definition, section->user) == 0;
    }
}

gpureport *run_new(gpureport *report, bool with_plugins)
{
    struct context *context = &report->context;
    gpureport *run = gpureport_new();
    if (!run) {
        context_out_of_memory(context);
        return NULL;
    }
    run->depth = 1; /* as inside a public call, so that a failure stays on its context */
    run->parent = report;
    run->context.parent = context;
    run->context.progress = pass_progress;
    run->context.progress_user = context;
    for (size_t i = 0; i < context->options.entries.count; i++) {
        const struct map_entry *option = &context->options.entries.items[i];
        if (is_passed_on(option->key))
            option_set(&run->context, option->key.data, option->value);
    }
    /* The policy may name these, whether or not the plugins see the run. */
    run->plugin_rules = report->plugin_rules;
    for (size_t i = 0; i < report->plugin_attributes; i++)
        facts_declare_attribute(&run->facts, *report->facts.declared_attributes.items[i]);
    if (with_plugins)
        add_plugins(run, report);
    if (!context_status(&run->context) && report_start(run) == 0)
        return run;
    context_fail(context, run->context.error, "%s", run->context.message);
    gpureport_free(run);
    return NULL;
}

static void read_spool(gpureport *run, const struct listed_run *listed)
{
    struct engine_rows *rows = engine_rows_new(&run->context, &run->sink);
    struct engine_spool spool = *listed->spool;
    spool.target = &(struct sink){.row = engine_rows_read, .user = rows};
    spool.context = &run->context;
    VECTOR_PUSH(&run->context.arena, &run->inputs, listed->source);
    if (rows && engine_spool_replay(&spool, listed->from, listed->to) == 0 &&
        engine_rows_end(rows) == 0)
        dispatch_end_input(run->dispatch);
    engine_rows_free(rows);
}

/* A run is of when it was collected, unless a writer has said when its session started. */
void run_set_start(gpureport *run, const struct listed_run *listed)
{
    const struct store_session *session = &listed->session;
    const uint32_t collected_s = run_collection_start(&run->context.arena, &run->facts);
    run->facts.run.start_s =
        collected_s && !session->start_is_given ? collected_s : listed->start_s;
    run->facts.run.start_is_logged =
        listed->start_s && (session->start_is_given || !session->ingested);
}

static int read_run(gpureport *run, struct store *store, const struct listed_run *listed)
{
    struct context *context = &run->context;
    if (listed->trouble)
        context_fail(context, -EBADMSG, "%s", listed->trouble);
    else if (listed->database)
        report_read_session(run, store, listed->database, &listed->session);
    else if (listed->spool)
        read_spool(run, listed);
    else
        report_read_input(run, listed->source);
    run->facts.run.session_id = listed->session_id;
    run_set_start(run, listed);
    return context_status(context);
}

int runs_adopt(gpureport *report, const struct listed_run *listed)
{
    struct context *context = &report->context;
    struct store *store =
        listed->database ? store_open(context, listed->database, STORE_READ) : NULL;
    if (!context_status(context))
        read_run(report, store, listed);
    store_close(store);
    return context_status(context);
}

static const char *name_of(struct arena *arena, const struct listed_run *listed)
{
    return listed->session_id.known ? arena_printf(arena, "session %.0f", listed->session_id.value)
                                    : "the run";
}

static void add_gap(const struct walk *walk, gpureport *run, const struct listed_run *listed)
{
    struct arena *scratch = &run->context.arena;
    if (walk->walker->needs_every_run)
        facts_add_gap(
            &walk->report->facts,
            text_of(arena_printf(scratch, "the history has a gap: %s of %s cannot be read whole",
                                 name_of(scratch, listed), listed->source)));
}

static void leave_out(struct walk *walk, gpureport *run, const struct listed_run *listed)
{
    context_warn(&walk->report->context, (struct place){listed->source, 0},
                 "%s is left out of the history: %s", name_of(&run->context.arena, listed),
                 run->context.message);
    add_gap(walk, run, listed);
    /* A query that was given up spoils its transaction. */
    store_close(walk->store);
    walk->store = NULL;
}

/* A sick node spoils every run in the same way, so one warning stands for them all. */
static void pass_on_warnings(struct walk *walk, gpureport *run, const struct listed_run *listed)
{
    struct context *context = &walk->report->context, *own = &run->context;
    for (size_t i = 0; i < run->facts.run.gaps.count; i++)
        context_warn(own, (struct place){0}, "%s", run->facts.run.gaps.items[i]);
    if (run->facts.run.lost_rows)
        add_gap(walk, run, listed);
    if (own->warnings.count && !walk->warning_count) {
        const struct warning *first = own->warnings.items;
        const char *source = first->place.source ? first->place.source : listed->source;
        context_warn(context,
                     (struct place){context_intern(context, text_of(source)), first->place.line},
                     "%s%s%s", listed->session_id.known ? name_of(&own->arena, listed) : "",
                     listed->session_id.known ? ": " : "", first->message);
    }
    walk->warning_count += own->warnings.count + own->warnings_dropped;
}

static int show_progress(void *user, const char *unit, uint64_t done, uint64_t total)
{
    (void)unit, (void)done, (void)total;
    const struct walk *walk = user;
    return context_progress(&walk->report->context, "runs", walk->done, walk->total);
}

static int open_database(struct walk *walk, const char *database)
{
    if (database && (!walk->store || database != walk->database)) {
        store_close(walk->store);
        walk->store = store_open(&walk->report->context, walk->database = database, STORE_READ);
    }
    return show_progress(walk, NULL, 0, 0);
}

/* NULL fails the report. */
static gpureport *read_in_turn(struct walk *walk, const struct listed_run *listed, bool has_company)
{
    gpureport *run = open_database(walk, listed->database)
                         ? NULL
                         : run_new(walk->report, walk->walker->with_plugins);
    if (!run)
        return NULL;
    run->context.progress = show_progress;
    run->context.progress_user = walk;
    run->shares_processors = has_company;
    read_run(run, walk->store, listed);
    return run;
}

static void visit_run(struct walk *walk, gpureport *run, const struct listed_run *listed)
{
    struct context *context = &walk->report->context;
    if (!run)
        return;
    if (!context_status(&run->context))
        walk->walker->visit(walk->walker->user, run, listed);

    /* The caller's mistake, or a lack of memory, is no fault of this run. */
    const int error = context_status(&run->context);
    if (error == -EINVAL || error == -ENOMEM)
        context_fail(context, error, "%s", run->context.message);
    else if (error && !context_status(context))
        leave_out(walk, run, listed);
    else if (!error)
        pass_on_warnings(walk, run, listed);
    gpureport_free(run);
}

/* The first at or after `at` that the walker wants, or the list's count. */
static size_t next_wanted(const struct walker *walker, const run_list *list, size_t at)
{
    while (at < list->count && walker->wants && !walker->wants(walker->user, &list->items[at]))
        at++;
    return at < list->count ? at : list->count;
}

/* Takes the run at `done` and the one after it, and moves on past both. */
static void take_two_steps(struct walk *walk, const run_list *list)
{
    struct context *context = &walk->report->context;
    const struct listed_run *listed = &list->items[walk->done];
    const size_t next = next_wanted(walk->walker, list, walk->done + 1);
    struct read_ahead ahead = {0};

    if (next < list->count)
        read_ahead_start(&ahead, walk->report, &list->items[next], walk->walker);
    visit_run(walk, read_in_turn(walk, listed, ahead.run), listed);
    gpureport *run = read_ahead_end(&ahead, !context_status(context));
    walk->done = next;
    if (next == list->count || context_status(context))
        return;
    listed = &list->items[next];
    visit_run(walk, run ? run : read_in_turn(walk, listed, false), listed);
    walk->done = next_wanted(walk->walker, list, next + 1);
}

int runs_walk(gpureport *report, const run_list *list, const struct walker *walker)
{
    struct context *context = &report->context;
    struct walk walk = {.report = report, .walker = walker, .total = list->count};
    walk.done = next_wanted(walker, list, 0);
    while (walk.done < walk.total && !context_status(context))
        take_two_steps(&walk, list);
    store_close(walk.store);
    if (walk.warning_count > 1)
        context_warn(context, (struct place){0},
                     "earlier runs have %zu more warnings; a report on one run shows its own",
                     walk.warning_count - 1);
    return context_status(context);
}

static int compare_times(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

uint32_t run_collection_start(struct arena *scratch, const struct facts *facts)
{
    VECTOR(uint32_t) times = {0};
    for (size_t i = 0; i < facts->nodes.count; i++)
        if (facts->nodes.items[i]->collected_s)
            VECTOR_PUSH(scratch, &times, facts->nodes.items[i]->collected_s);
    VECTOR_SORT(&times, compare_times);
    size_t first = times.count / 2;
    while (first && times.items[times.count / 2] - times.items[first - 1] <= SECONDS_PER_RUN)
        first--;
    const uint32_t start_s = times.count ? times.items[first] : 0;
    VECTOR_RELEASE(scratch, &times);
    return start_s;
}
