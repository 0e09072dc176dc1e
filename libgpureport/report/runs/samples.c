/* The earlier runs of a log table as samples, so that cron and ingest alone give a history. */
#include "facts/telemetry/usage.h"
#include "report/runs/runs.h"

/* A session's start is on its writer's clock, in any time zone. */
#define CLOCK_SLACK_S (24 * 3600)

struct gathering {
    struct telemetry *telemetry;
    struct window window; /* not closed */
    int64_t newest_s;
    bool past_window; /* the run read last lay before it */
};

/* As far as it is known yet: without a given end, it follows the newest sample. */
static int64_t reach_s(const struct gathering *gathering)
{
    struct window window = gathering->window;
    window_close(&window, gathering->newest_s);
    return (window.is_compared ? window_previous(window) : window).start_s;
}

static uint32_t start_of(const struct store_session *session)
{
    return telemetry_time((double)session->started_us / MICROSECONDS_PER_SECOND);
}

static void keep_samples(void *user, gpureport *run, const struct listed_run *listed)
{
    struct gathering *gathering = user;
    struct facts *facts = &run->facts;
    coverage_vector clusters = {0};
    int64_t last_s = 0;
    if (facts->telemetry)
        telemetry_date_scrapes(facts->telemetry, 0, start_of(&listed->session));
    facts_merge(facts);
    if (context_status(&run->context))
        return;
    telemetry_record_snapshots(facts->telemetry);
    telemetry_coverage(facts->telemetry, &run->context.arena, &clusters);
    if (context_status(&run->context) || !clusters.count)
        return;
    for (size_t i = 0; i < clusters.count; i++)
        last_s = clusters.items[i].last_s > last_s ? clusters.items[i].last_s : last_s;
    gathering->newest_s = last_s > gathering->newest_s ? last_s : gathering->newest_s;
    gathering->past_window = last_s <= reach_s(gathering);
    telemetry_absorb(gathering->telemetry, facts->telemetry);
    gathering->telemetry->facts->recognised = true;
}

/* A session ends when its last node was collected, or else no sooner than that. */
static bool is_recent(void *user, const struct listed_run *listed)
{
    struct gathering *gathering = user;
    const struct store_session *session = &listed->session;
    const int64_t slack_s = gathering->past_window ? 0 : CLOCK_SLACK_S;
    const int64_t last_us =
        session->ended_us > session->started_us ? session->ended_us : session->started_us;
    if (!session->started_at || last_us / MICROSECONDS_PER_SECOND + slack_s >= reach_s(gathering))
        return true;
    uint32_t *unread_since_s = &gathering->telemetry->unread_since_s;
    if (start_of(session) && (!*unread_since_s || start_of(session) < *unread_since_s))
        *unread_since_s = start_of(session);
    return false;
}

int runs_gather_samples(gpureport *report, const run_list *earlier, const struct store_session *own,
                        uint32_t first_source)
{
    const struct facts *facts = &report->facts;
    struct gathering gathering = {telemetry_of(&report->facts),
                                  .window = window_read(&report->context)};
    if (context_status(&report->context))
        return context_status(&report->context);
    if (telemetry_date_scrapes(gathering.telemetry, first_source, start_of(own)))
        gathering.newest_s = start_of(own);
    for (size_t i = 0; i < facts->nodes.count; i++)
        if (facts->nodes.items[i]->collected_s > gathering.newest_s)
            gathering.newest_s = facts->nodes.items[i]->collected_s;
    return runs_walk(report, earlier,
                     &(struct walker){is_recent, keep_samples, .user = &gathering});
}
