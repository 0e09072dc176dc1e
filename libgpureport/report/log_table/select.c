/* The log table's options, and the sessions that they pick. */
#include <inttypes.h>
#include <time.h>

#include "base/number.h"
#include "base/options.h"
#include "report/log_table/select.h"
#include "report/report.h"

const char *const log_table_options[] = {
    "session",
    "run",
    "workflow-name",
    "at",
    "since",
    "until",
    "allow-running",
    "schema",
    "sessions-table",
    "logs-table",
    "results-table",
    "connect-timeout",
    "statement-timeout",
    "ingest.run",
    "ingest.started",
    "ingest.temp-dir",
    "ingest.workflow-name",
    "prune.older-than",
    "prune.keep",
    "prune.dry-run",
    NULL,
};

enum pick { PICK_ALL, PICK_ID, PICK_LATEST, PICK_PREVIOUS };

struct selection {
    enum pick pick;
    int64_t id;
    const char *run, *workflow;
    bool wants_counterpart; /* as the previous one */
    bool by_time;
    int64_t before_us;
};

int64_t log_table_now_us(void)
{
    return (int64_t)time(NULL) * MICROSECONDS_PER_SECOND;
}

static bool is_age(struct text text)
{
    int64_t seconds = 0;
    return duration_parse(text, &seconds);
}

bool log_table_time_option(struct context *context, const char *key, int64_t *clock_us)
{
    const char *value = option_text(context, key);
    struct timestamp time;
    int64_t age_s = 0;
    if (!value)
        return false;
    if (duration_parse(text_of(value), &age_s)) {
        *clock_us = log_table_now_us() - age_s * MICROSECONDS_PER_SECOND;
        return true;
    }
    if (timestamp_parse(text_of(value), DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK) {
        *clock_us = time.utc_us + time.offset_s * MICROSECONDS_PER_SECOND;
        return true;
    }
    context_fail(context, -EINVAL,
                 "%s takes a time such as '2026-01-30 10:00' or an age such as 7d, not '%s'", key,
                 value);
    return false;
}

static int read_selection(struct context *context, struct selection *selection)
{
    const char *session = option_text(context, "session");
    *selection = (struct selection){.run = option_text(context, "run"),
                                    .workflow = option_text(context, "workflow-name"),
                                    .wants_counterpart = string_equal(session, "counterpart")};
    if (string_equal(session, "latest"))
        selection->pick = PICK_LATEST;
    else if (string_equal(session, "previous") || selection->wants_counterpart)
        selection->pick = PICK_PREVIOUS;
    else if (number_parse_int(text_of(session), &selection->id))
        selection->pick = PICK_ID;
    else if (session)
        context_fail(context, -EINVAL,
                     "session takes an id, latest or previous, not '%s'; --run takes a name",
                     session);

    /* A time stands for all of its second, and a date for all of its day. */
    const struct text at = text_of(option_text(context, "at"));
    selection->by_time = log_table_time_option(context, "at", &selection->before_us);
    selection->before_us += (text_has(at, ":") || is_age(at) ? 1 : 86400) * MICROSECONDS_PER_SECOND;
    return context_status(context);
}

/* The engine stores the path that it was given, so "health" finds "flows/health.yaml". */
bool log_table_is_workflow(const char *stored, const char *wanted)
{
    struct text name = text_of(stored);
    if (string_equal(stored, wanted))
        return true;
    name = text_from(name, text_find_last(name, '/') + 1);
    return stored &&
           (text_is(name, wanted) || text_is(text_head(name, text_find_last(name, '.')), wanted));
}

static bool matches(const struct selection *selection, const struct store_session *session)
{
    return (selection->pick != PICK_ID || session->id == selection->id) &&
           (!selection->run || string_equal(session->run, selection->run)) &&
           (!selection->workflow ||
            log_table_is_workflow(session->workflow, selection->workflow)) &&
           (!selection->by_time ||
            (session->started_at && session->started_us < selection->before_us));
}

static bool has_filter(const struct selection *selection)
{
    return selection->pick == PICK_ID || selection->run || selection->workflow ||
           selection->by_time;
}

/* The newest earlier session that is not of another rack, or else the one before the latest. */
static size_t find_counterpart(struct store *store, const store_sessions *sessions)
{
    for (size_t i = 1; i < sessions->count; i++)
        if (store_may_share_nodes(store, sessions->items, &sessions->items[i]))
            return i;
    return 1;
}

static int apply(struct store *store, const struct selection *selection, store_sessions *sessions)
{
    const int error = store_list(store, sessions);
    VECTOR_KEEP(sessions, at, matches(selection, &sessions->items[at]));
    if (error || (selection->pick != PICK_LATEST && selection->pick != PICK_PREVIOUS))
        return error;
    const size_t picked = selection->wants_counterpart ? find_counterpart(store, sessions)
                                                       : selection->pick == PICK_PREVIOUS;
    VECTOR_KEEP(sessions, at, at == picked);
    return 0;
}

static int fail_for_none(struct context *context, const struct store *store,
                         const struct selection *selection)
{
    const char *name = store_name(store);
    const char *remedy = "'gpureport sessions --db DB' lists those that it has";
    if (selection->pick == PICK_ID)
        return context_fail(
            context, -ENOENT, "%s has no %ssession %" PRId64 "; %s", name,
            selection->run || selection->workflow || selection->by_time ? "matching " : "",
            selection->id, remedy);
    if (selection->pick == PICK_PREVIOUS)
        return context_fail(context, -ENOENT, "%s has no session before the latest%s; %s", name,
                            has_filter(selection) ? " that matches" : "", remedy);
    if (has_filter(selection))
        return context_fail(context, -ENOENT,
                            "%s has no session that matches --run, --workflow-name or --at; %s",
                            name, remedy);
    return context_fail(context, -ENODATA,
                        "%s has no sessions yet; run a workflow, or 'gpureport ingest'", name);
}

int log_table_select(struct context *context, struct store *store, store_sessions *sessions)
{
    struct selection selection;
    if (read_selection(context, &selection) || apply(store, &selection, sessions))
        return context_status(context);
    return sessions->count || selection.pick != PICK_ID ? 0
                                                        : fail_for_none(context, store, &selection);
}

int log_table_choose(struct context *context, struct store *store, struct store_session *session)
{
    struct selection selection;
    store_sessions sessions = {0};
    if (read_selection(context, &selection))
        return context_status(context);
    if (selection.pick == PICK_ALL)
        selection.pick = PICK_LATEST;
    apply(store, &selection, &sessions);
    if (sessions.count)
        *session = sessions.items[0];
    else
        fail_for_none(context, store, &selection);
    VECTOR_RELEASE(&context->arena, &sessions);
    return context_status(context);
}
