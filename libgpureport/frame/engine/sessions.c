/* A session with a known id is streamed; the newest ones are spooled until the export ends. */
#include "frame/engine/sessions.h"

#include <inttypes.h>

#include "base/options.h"
#include "base/order.h"
#include "base/timestamp.h"
#include "frame/engine/rows.h"

struct span {
    uint64_t from, to;
};

struct exported_session {
    int64_t id;
    int64_t start_us; /* its first row's time; without one the latest so far, so that ids decide */

    struct engine_spool *spool; /* that holds its rows, if all sessions are kept, */
    VECTOR(struct span) spans;  /* and where: sessions that ran together interleave */
};

/* Positive if `a` is the newer. */
static int compare(const struct exported_session *a, const struct exported_session *b)
{
    const int order = ORDER(a->start_us, b->start_us);
    return order ? order : ORDER(a->id, b->id);
}

bool engine_sessions_start(struct engine_sessions *sessions, const struct frame_input *input,
                           bool rows_name_sessions)
{
    const char *option = option_text(input->context, "session");
    const bool wants_latest = !option || string_equal(option, "latest");
    sessions->input = input;
    if (wants_latest)
        sessions->rank = rows_name_sessions ? 1 : 0;
    else if (string_equal(option, "previous"))
        sessions->rank = 2;
    else
        sessions->wanted = option_int(input->context, "session", 0, INT64_MAX, 0);
    for (size_t i = 0; i < COUNT_OF(sessions->candidates); i++)
        engine_spool_start(&sessions->candidates[i].spool, input->context, input->scratch,
                           input->source, input->sink);
    sessions->keeps_all = rows_name_sessions && !option && input->sink->session;
    engine_spool_start(&sessions->all, input->context, input->scratch, input->source, input->sink);
    return rows_name_sessions || wants_latest;
}

/* A free place, or else the older candidate, which is the one wanted so far. */
static struct candidate *oldest(struct engine_sessions *sessions)
{
    struct candidate *first = &sessions->candidates[0];
    struct candidate *second = &sessions->candidates[1];
    if (sessions->rank < 2 || !first->rows)
        return first;
    return !second->rows || compare(second->session, first->session) < 0 ? second : first;
}

static void drop(struct candidate *candidate)
{
    engine_rows_free(candidate->rows);
    candidate->rows = NULL;
    engine_spool_clear(&candidate->spool);
}

static void consider(struct engine_sessions *sessions, const struct exported_session *session)
{
    const struct frame_input *input = sessions->input;
    struct candidate *candidate = oldest(sessions);
    if (sessions->rank ? candidate->rows && compare(session, candidate->session) < 0
                       : session->id != sessions->wanted)
        return;
    drop(candidate);
    candidate->session = session;
    candidate->rows =
        engine_rows_new(input->context, sessions->rank ? &candidate->spool.sink : input->sink);
}

static void end_span(struct engine_sessions *sessions)
{
    const struct exported_session *session = sessions->current;
    if (session && session->spans.count)
        session->spans.items[session->spans.count - 1].to = engine_spool_mark(&sessions->all);
}

/* Makes the row's session the current one. */
static int enter(struct engine_sessions *sessions, const struct numbered_row *row)
{
    struct arena *arena = sessions->input->scratch;
    const size_t known = sessions->by_id.entries.count;
    const struct text key = {(const char *)&row->session, sizeof row->session};
    struct exported_session *session = map_ensure(arena, &sessions->by_id, key, sizeof *session);
    if (!session)
        return context_out_of_memory(sessions->input->context);
    if (sessions->by_id.entries.count > known) {
        struct timestamp start = {.utc_us = sessions->latest_start_us};
        session->id = row->session;
        timestamp_parse(row->row.timestamp, DATE_ORDER_UNKNOWN, &start);
        session->start_us = start.utc_us;
        if (start.utc_us > sessions->latest_start_us)
            sessions->latest_start_us = start.utc_us;
        if (!sessions->keeps_all)
            consider(sessions, session);
    }
    if (sessions->keeps_all) {
        end_span(sessions);
        const struct span span = {.from = engine_spool_mark(&sessions->all)};
        session->spool = &sessions->all;
        VECTOR_PUSH(arena, &session->spans, span);
    }
    sessions->current = session;
    return context_status(sessions->input->context);
}

int engine_sessions_take(void *user, const struct numbered_row *row)
{
    struct engine_sessions *sessions = user;
    if ((!sessions->current || sessions->current->id != row->session) && enter(sessions, row))
        return context_status(sessions->input->context);
    if (sessions->keeps_all)
        return sessions->all.sink.row(sessions->all.sink.user, &row->row);
    for (size_t i = 0; i < COUNT_OF(sessions->candidates); i++)
        if (sessions->candidates[i].rows && sessions->candidates[i].session == sessions->current)
            return engine_rows_read(sessions->candidates[i].rows, &row->row);
    return 0;
}

static int send_rows(void *user)
{
    const struct exported_session *session = user;
    int error = 0;
    for (size_t i = 0; i < session->spans.count && !error; i++)
        error = engine_spool_replay(session->spool, session->spans.items[i].from,
                                    session->spans.items[i].to);
    return error;
}

static int oldest_first(const void *a, const void *b)
{
    return compare(((const struct map_entry *)a)->value, ((const struct map_entry *)b)->value);
}

static int send_all(struct engine_sessions *sessions)
{
    const struct sink *sink = sessions->input->sink;
    const size_t count = sessions->by_id.entries.count;
    int error = 0;
    end_span(sessions);
    VECTOR_SORT(&sessions->by_id.entries, oldest_first); /* the map is not asked again */
    for (size_t i = 0; i < count && !error; i++) {
        struct exported_session *session = sessions->by_id.entries.items[i].value;
        error = sink->session(
            sink->user, &(struct exported_rows){session->id, i + 1 == count, send_rows, session});
    }
    return error;
}

int engine_sessions_end(struct engine_sessions *sessions)
{
    const struct frame_input *input = sessions->input;
    if (sessions->keeps_all)
        return send_all(sessions);
    struct candidate *chosen = oldest(sessions);
    if (chosen->rows) {
        const int error = engine_rows_end(chosen->rows);
        return error ? error
                     : engine_spool_replay(&chosen->spool, 0, engine_spool_mark(&chosen->spool));
    }
    if (sessions->rank == 2)
        return context_fail(input->context, -ENOENT,
                            "%s has no previous session; export two sessions or more",
                            input->source);
    const char *option = option_text(input->context, "session");
    if (!option || string_equal(option, "latest"))
        return 0;
    return context_fail(input->context, -ENOENT,
                        "%s has no session %" PRId64 "; leave --session out for the newest",
                        input->source, sessions->wanted);
}

void engine_sessions_release(struct engine_sessions *sessions)
{
    for (size_t i = 0; i < COUNT_OF(sessions->candidates); i++)
        drop(&sessions->candidates[i]);
    engine_spool_clear(&sessions->all);
}
