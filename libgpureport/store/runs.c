#include "store/runs.h"

#include <stdlib.h>

#include "base/number.h"

#define SESSION_COLUMNS "started_at, node_count, status"
#define SESSION_VALUES "$1, 0, 'COMPLETED'"

/* A run with no name is known by what is in it. */
static const char *run_key(struct store *store, const struct store_batch *batch)
{
    if (batch->run)
        return arena_printf(&store->arena, "name:%s", batch->run);
    struct digest digest = digest_start();
    char hex[DIGEST_HEX_BYTES + 1];
    for (size_t i = 0; i < batch->inputs.count; i++)
        digest_add(&digest, text_of(batch->inputs.items[i].digest));
    digest_add(&digest, text_of(batch->tag));
    digest_finish(digest, hex);
    return arena_printf(&store->arena, "digest:%s", hex);
}

/* Once another run has been stored, the same rows are a new run, which needs the key. */
static int retire_key(struct store *store, const char *key)
{
    return sql_run(store,
                   (struct query){.sql = "UPDATE {runs} SET run_key = run_key || ':' || session_id "
                                         "WHERE run_key = $1 "
                                         "AND session_id < (SELECT max(id) FROM {sessions})",
                                  .values = {key}});
}

static int create_session(struct store *store, struct store_batch *batch, const char *key)
{
    const struct query insert = {
        .sql = store->ids_sequenced
                   ? "INSERT INTO {sessions} (" SESSION_COLUMNS ") VALUES (" SESSION_VALUES
                     ") RETURNING id"
                   : "INSERT INTO {sessions} (id, " SESSION_COLUMNS ") VALUES ((SELECT "
                     "coalesce(max(id), 0) + 1 FROM {sessions}), " SESSION_VALUES ") RETURNING id",
        .values = {batch->started_at}};
    sql_number(store, insert, &batch->session_id);
    return sql_run(store,
                   (struct query){.sql = "UPDATE {runs} SET session_id = $1 WHERE run_key = $2",
                                  .values = {sql_value(store, batch->session_id), key}});
}

int run_join(struct store *store, struct store_batch *batch)
{
    const char *key = run_key(store, batch);
    const struct query find_input = {.sql =
                                         "SELECT min(session_id) FROM {inputs} WHERE digest = $1",
                                     .values = {batch->inputs.items[0].digest}};
    const struct query claim = {.sql = "INSERT INTO {runs} (run_key, name) VALUES ($1, $2) "
                                       "ON CONFLICT DO NOTHING RETURNING 1",
                                .values = {key, batch->run}};
    const struct query find = {.sql = "SELECT s.id FROM {runs} r JOIN {sessions} s "
                                      "ON s.id = r.session_id WHERE r.run_key = $1",
                               .values = {key}};
    if (batch->may_have_name &&
        (sql_number(store, find_input, &batch->session_id) || batch->session_id))
        return context_status(store->context);
    if (!batch->run && !batch->is_dated)
        retire_key(store, key);
    int64_t is_first = 0;
    if (sql_number(store, claim, &is_first) ||
        (is_first ? create_session(store, batch, key)
                  : sql_number(store, find, &batch->session_id)))
        return context_status(store->context);
    if (batch->session_id == 0)
        return store_fail(store, -ENOENT, TEXT("the run's session has been removed"),
                          "ingest again, under another run name if this goes on");
    return 0;
}

/* A session's start, or a writer's. */
struct start {
    enum start_kind kind;
    int64_t time_us, node_count;
};

static int64_t time_of(struct text written)
{
    struct timestamp time = {.utc_us = INT64_MAX / 2};
    timestamp_parse(written, DATE_ORDER_UNKNOWN, &time);
    return time.utc_us;
}

static int take_start(void *user, const struct text *cells)
{
    struct start *start = user;
    start->time_us = time_of(cells[0]);
    start->kind = text_is(cells[1], START_WAS_GIVEN)    ? START_GIVEN
                  : text_is(cells[1], START_WAS_LOGGED) ? START_LOGGED
                                                        : START_UNKNOWN;
    number_parse_int(cells[2], &start->node_count);
    return 0;
}

/* Of two logs that are over a day apart, one is stale or has a wrong clock. */
static bool are_far_apart(struct start a, struct start b)
{
    return a.kind == START_LOGGED && b.kind == START_LOGGED &&
           llabs(a.time_us - b.time_us) > DAY_US;
}

static bool is_better(struct start own, struct start known)
{
    if (own.kind == START_UNKNOWN || (own.kind == START_GIVEN) != (known.kind == START_GIVEN))
        return own.kind == START_GIVEN;
    if (!are_far_apart(own, known))
        return own.time_us <= known.time_us;
    return own.node_count == known.node_count ? own.time_us > known.time_us
                                              : own.node_count > known.node_count;
}

int run_update(struct store *store, const struct store_batch *batch)
{
    const char *id = sql_value(store, batch->session_id);
    const struct start own = {batch->start_kind, time_of(text_of(batch->started_at)),
                              (int64_t)batch->nodes.count};
    struct start known = {0};
    sql_run(store, (struct query){.sql = "UPDATE {sessions} SET workflow_name = "
                                         "coalesce(workflow_name, $2) WHERE id = $1 "
                                         "RETURNING started_at, command_line, node_count",
                                  .values = {id, batch->workflow},
                                  .row = take_start,
                                  .user = &known});
    const bool wins = is_better(own, known), is_apart = are_far_apart(own, known);
    if (wins)
        sql_run(store,
                (struct query){
                    .sql = "UPDATE {sessions} SET started_at = $2, command_line = $3 WHERE id = $1",
                    .values = {id, batch->started_at,
                               own.kind == START_GIVEN ? START_WAS_GIVEN : START_WAS_LOGGED}});
    if (is_apart && !wins)
        return context_status(store->context);
    return sql_run(
        store, (struct query){.sql = is_apart ? "UPDATE {sessions} SET ended_at = $2 WHERE id = $1"
                                              : "UPDATE {sessions} SET ended_at = $2 WHERE id = $1 "
                                                "AND (ended_at IS NULL OR ended_at < $2)",
                              .values = {id, batch->ended_at}});
}
