/* The earlier runs of a log table as samples, so that cron and ingest alone give a history. */
#include <inttypes.h>

#include "facts/telemetry/usage.h"
#include "report/log_table/earlier_run.h"
#include "report/report.h"
#include "sections/builtin.h"
#include "store/store.h"

/* A session's start is on its writer's clock, in any time zone. */
#define CLOCK_SLACK_S (24 * 3600)

struct history {
    gpureport *report;
    struct telemetry *telemetry;
    struct store *store;
    struct window window; /* not closed */
    int64_t newest_s;
    bool past_window; /* the run read last lay before it */
    size_t warning_count;
};

/* As far as it is known yet: without a given end, it follows the newest sample. */
static int64_t window_start_s(const struct history *history)
{
    struct window window = history->window;
    window_close(&window, history->newest_s);
    return window.start_s;
}

static void keep_samples(struct history *history, struct earlier_run *run)
{
    coverage_vector clusters = {0};
    int64_t last_s = 0;
    telemetry_record_snapshots(run->facts.telemetry);
    telemetry_coverage(run->facts.telemetry, &run->context.arena, &clusters);
    if (context_status(&run->context) || !clusters.count)
        return;
    for (size_t i = 0; i < clusters.count; i++)
        last_s = clusters.items[i].last_s > last_s ? clusters.items[i].last_s : last_s;
    history->newest_s = last_s > history->newest_s ? last_s : history->newest_s;
    history->past_window = last_s <= window_start_s(history);
    telemetry_absorb(history->telemetry, run->facts.telemetry);
    history->report->facts.recognised = true;
}

/* A sick node spoils every run in the same way, so one warning stands for them all. */
static void pass_on_trouble(struct history *history, struct earlier_run *run, int64_t id)
{
    struct context *context = &history->report->context;
    const struct place table = {store_name(history->store), 0};
    if (context_status(&run->context) == -ENOMEM)
        context_out_of_memory(context);
    else if (run->context.error)
        context_warn(context, table, "session %" PRId64 " is left out of the history: %s", id,
                     run->context.message);
    else if (run->context.warnings.count && !history->warning_count)
        context_warn(context, (struct place){table.source, run->context.warnings.items->place.line},
                     "session %" PRId64 ": %s", id, run->context.warnings.items->message);
    history->warning_count += run->context.warnings.count + run->context.warnings_dropped;
}

static uint32_t start_of(const struct store_session *session)
{
    return telemetry_time((double)session->started_us / MICROSECONDS_PER_SECOND);
}

/* A run that cannot be read is a gap, and no reason to stop. */
static void read_run(struct history *history, const struct store_session *session)
{
    struct earlier_run run;
    struct store_reader reader = {
        .row = earlier_run_row, .input_end = earlier_run_end_input, .user = &run};
    const bool error = earlier_run_start(&run) || store_read(history->store, session, &reader);
    earlier_run_end_input(&run);
    if (run.facts.telemetry)
        telemetry_date_scrapes(run.facts.telemetry, store_name(history->store), start_of(session));
    if (!error && !context_status(&run.context))
        facts_merge(&run.facts);
    if (!error && !context_status(&run.context))
        keep_samples(history, &run);
    if (reader.missing_rows)
        context_warn(&run.context, (struct place){0}, "%" PRIu64 " of its rows are missing",
                     reader.missing_rows);
    pass_on_trouble(history, &run, session->id);
    earlier_run_free(&run);
}

/* A session ends when its last node was collected, or else no sooner than that. */
static bool is_too_old(const struct history *history, const struct store_session *session)
{
    const int64_t slack_s = history->past_window ? 0 : CLOCK_SLACK_S;
    const int64_t last_us =
        session->ended_us > session->started_us ? session->ended_us : session->started_us;
    return session->started_at &&
           last_us / MICROSECONDS_PER_SECOND + slack_s < window_start_s(history);
}

static void read_runs(struct history *history, const store_sessions *sessions)
{
    const struct facts *facts = &history->report->facts;
    uint32_t *unread_since_s = &history->telemetry->unread_since_s;
    for (size_t i = 0; i < facts->nodes.count; i++)
        if (facts->nodes.items[i]->collected_s > history->newest_s)
            history->newest_s = facts->nodes.items[i]->collected_s;
    bool is_earlier = false; /* than the session that the report is of */
    for (size_t i = 0; i < sessions->count && !context_status(facts->context); i++) {
        const struct store_session *session = &sessions->items[i];
        const uint32_t started_s = start_of(session);
        if ((double)session->id == facts->run.session_id.value) {
            is_earlier = true;
            if (telemetry_date_scrapes(history->telemetry, store_name(history->store), started_s) &&
                started_s > history->newest_s)
                history->newest_s = started_s;
            continue;
        }
        if (!is_earlier)
            continue;
        if (!is_too_old(history, session))
            read_run(history, session);
        else if (started_s && (!*unread_since_s || started_s < *unread_since_s))
            *unread_since_s = started_s;
    }
    if (history->warning_count > 1)
        context_warn(facts->context, (struct place){store_name(history->store), 0},
                     "earlier runs have %zu more warnings; --session shows one run's",
                     history->warning_count - 1);
}

int report_read_history(gpureport *report, const char *source)
{
    struct context *context = &report->context;
    if (!section_is_named(report, "utilization"))
        return 0;
    struct history history = {.report = report, .window = window_read(context)};
    store_sessions sessions = {0};
    history.telemetry = telemetry_of(&report->facts);
    history.store = history.telemetry ? store_open(context, source, STORE_READ) : NULL;
    if (history.store && store_list(history.store, &sessions) == 0)
        read_runs(&history, &sessions);
    store_close(history.store);
    VECTOR_RELEASE(&context->arena, &sessions);
    return context_status(context);
}
