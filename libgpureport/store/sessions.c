/* Listing, measuring and removing sessions. */
#include "base/number.h"
#include "base/order.h"
#include "store/format1.h"
#include "store/runs.h"

#define SESSION_COLUMNS "s.id, s.started_at, s.ended_at, s.workflow_name, s.status"
#define BY_ID " ORDER BY CAST(s.id AS BIGINT)"

enum {
    CELL_ID,
    CELL_STARTED,
    CELL_ENDED,
    CELL_WORKFLOW,
    CELL_STATUS,
    CELL_RUN,
    CELL_RUN_KEY,
    CELL_COMMAND
};

struct listing {
    struct store *store;
    store_sessions *sessions;
    int64_t latest_start_us; /* among the lower ids */
};

static const char *keep(struct context *context, struct text cell)
{
    return cell.size ? context_intern(context, cell) : NULL;
}

static const char *keep_time(struct context *context, struct text cell, int64_t *clock_us)
{
    struct timestamp time;
    if (timestamp_parse(cell, DATE_ORDER_UNKNOWN, &time) != TIMESTAMP_OK)
        return NULL;
    struct buffer written = {.arena = &context->arena};
    timestamp_write_local(&written, time);
    const char *kept = keep(context, buffer_text(&written));
    buffer_release(&written);
    *clock_us = time.utc_us + time.offset_s * MICROSECONDS_PER_SECOND;
    return kept;
}

static int take_session(void *user, const struct text *cells)
{
    struct listing *listing = user;
    struct context *context = listing->store->context;
    struct store_session session = {.workflow = keep(context, cells[CELL_WORKFLOW]),
                                    .status = keep(context, cells[CELL_STATUS]),
                                    .run = keep(context, cells[CELL_RUN]),
                                    .ingested = cells[CELL_RUN_KEY].data != NULL,
                                    .start_is_unexplained =
                                        cells[CELL_RUN_KEY].data && !cells[CELL_COMMAND].size,
                                    .start_is_given = text_is(cells[CELL_COMMAND], START_WAS_GIVEN),
                                    .node_count = -1};
    if (!number_parse_int(cells[CELL_ID], &session.id))
        return store_fail(listing->store, -EBADMSG, TEXT("a session's id is not a whole number"),
                          "check that this is a log table");
    session.started_at = keep_time(context, cells[CELL_STARTED], &session.started_us);
    session.ended_at = keep_time(context, cells[CELL_ENDED], &session.ended_us);
    if (session.started_us > listing->latest_start_us)
        listing->latest_start_us = session.started_us;
    session.order_us = session.started_at ? session.started_us : listing->latest_start_us;
    VECTOR_PUSH(&context->arena, listing->sessions, session);
    return context_status(context);
}

static int newest_first(const void *left, const void *right)
{
    const struct store_session *a = left, *b = right;
    int order = ORDER(b->order_us, a->order_us);
    if (!order && a->start_is_unexplained && b->start_is_unexplained)
        order = ORDER(b->started_us, a->started_us);
    return order ? order : ORDER(b->id, a->id);
}

/* SQL does not sort them, since in SQLite a time is text in any spelling. */
int store_list(struct store *store, store_sessions *sessions)
{
    const char *sql = "SELECT " SESSION_COLUMNS " FROM {sessions} s" BY_ID;
    enum table_kind kind = TABLE_LOCAL;
    if (store->bridged && store->driver->find_table(store, TABLE_SESSIONS, &kind))
        return context_status(store->context);
    if (kind == TABLE_ABSENT)
        sql = "SELECT s.id FROM (SELECT DISTINCT session_id AS id FROM {logs}) s" BY_ID;
    else if (store->version)
        sql = "SELECT " SESSION_COLUMNS ", r.name, r.run_key, s.command_line FROM {sessions} s "
              "LEFT JOIN {runs} r ON r.session_id = s.id" BY_ID;
    struct listing listing = {.store = store, .sessions = sessions};
    sql_run(store, (struct query){.sql = sql, .row = take_session, .user = &listing});
    for (size_t i = 0; i < sessions->count && !context_status(store->context); i++)
        if (sessions->items[i].start_is_unexplained)
            format1_order_session(store, &sessions->items[i]);
    VECTOR_SORT(sessions, newest_first);
    return context_status(store->context);
}

static int count(struct store *store, const char *sql, const struct store_session *session,
                 int64_t *number)
{
    return sql_number(store, (struct query){.sql = sql, .values = {sql_value(store, session->id)}},
                      number);
}

/* The engine's node_count is always 1, so its nodes have to be counted. */
static int measure_engine_session(struct store *store, struct store_session *session)
{
    enum table_kind results = TABLE_ABSENT;
    if (store->driver->find_table(store, TABLE_RESULTS, &results))
        return context_status(store->context);
    if (results != TABLE_ABSENT && string_equal(session->status, "COMPLETED"))
        count(store, "SELECT count(*) FROM {results} WHERE session_id = $1", session,
              &session->node_count);
    if (session->node_count <= 0)
        count(store,
              "SELECT count(DISTINCT node_id) FROM {logs} "
              "WHERE session_id = $1 AND node_id LIKE 'node-%'",
              session, &session->node_count);
    return context_status(store->context);
}

int store_measure(struct store *store, struct store_session *session)
{
    if (!session->ingested)
        return measure_engine_session(store, session);
    enum table_kind logs = TABLE_ABSENT;
    if (count(store, "SELECT node_count FROM {sessions} WHERE id = $1", session,
              &session->node_count) ||
        store->driver->find_table(store, TABLE_LOGS, &logs) || logs != TABLE_SHARDED)
        return context_status(store->context);

    /* Grouping by the partition key lets each shard count its own rows. */
    int64_t missing = 0;
    sql_run(store, (struct query){.sql = "SET LOCAL enable_partitionwise_aggregate = on"});
    count(store,
          "SELECT (SELECT sum(row_count) FROM {inputs} WHERE session_id = $1) - coalesce(sum(n), 0)"
          " FROM (SELECT count(*) AS n FROM {logs} WHERE session_id = $1 GROUP BY node_id) nodes",
          session, &missing);
    if (missing > 0)
        session->status = "INCOMPLETE";
    return context_status(store->context);
}

bool store_may_share_nodes(struct store *store, const struct store_session *a,
                           const struct store_session *b)
{
    const struct query are_apart = {
        .sql = "SELECT 1 WHERE EXISTS (SELECT 1 FROM {nodes} WHERE session_id = $1) "
               "AND EXISTS (SELECT 1 FROM {nodes} WHERE session_id = $2) "
               "AND NOT EXISTS (SELECT 1 FROM {nodes} a JOIN {nodes} b ON b.name = a.name "
               "WHERE a.session_id = $1 AND b.session_id = $2)",
        .values = {sql_value(store, a->id), sql_value(store, b->id)}};
    int64_t found = 0;
    return !a->ingested || !b->ingested || sql_number(store, are_apart, &found) || !found;
}

int store_remove(struct store *store, const store_sessions *sessions)
{
    /* Inputs go first: a writer that joins meanwhile then makes the last step, and so all, fail. */
    static const struct {
        enum table table;
        const char *sql;
    } steps[] = {
        {TABLE_INPUTS, "DELETE FROM {inputs} WHERE session_id = $1"},
        {TABLE_NODES, "DELETE FROM {nodes} WHERE session_id = $1"},
        {TABLE_RUNS, "DELETE FROM {runs} WHERE session_id = $1"},
        {TABLE_RESULTS, "DELETE FROM {results} WHERE session_id = $1"},
        {TABLE_LOGS, "DELETE FROM {logs} WHERE session_id = $1"},
        {TABLE_SESSIONS, "DELETE FROM {sessions} WHERE id = $1"},
    };
    for (size_t step = 0; step < COUNT_OF(steps); step++) {
        enum table_kind kind = TABLE_LOCAL;
        if (steps[step].table != TABLE_LOGS &&
            store->driver->find_table(store, steps[step].table, &kind))
            return context_status(store->context);
        for (size_t i = 0; i < sessions->count && kind != TABLE_ABSENT; i++)
            sql_run(store, (struct query){.sql = steps[step].sql,
                                          .values = {sql_value(store, sessions->items[i].id)}});
    }
    return sql_run(store, (struct query){.sql = "COMMIT"});
}
