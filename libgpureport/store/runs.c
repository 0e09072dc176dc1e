#include "store/runs.h"

#define GIVEN "'" START_WAS_GIVEN "'"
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

int run_update_start(struct store *store, const struct store_batch *batch)
{
    static const char *const updates[] = {
        [START_LOGGED] = "UPDATE {sessions} SET started_at = $2 WHERE id = $1 AND started_at > $2 "
                         "AND coalesce(command_line, '') <> " GIVEN,
        [START_GIVEN] = "UPDATE {sessions} SET started_at = $2, command_line = " GIVEN
                        " WHERE id = $1 AND (started_at > $2 "
                        "OR coalesce(command_line, '') <> " GIVEN ")",
    };
    if (batch->start_kind == START_UNKNOWN)
        return 0;
    return sql_run(
        store, (struct query){.sql = updates[batch->start_kind],
                              .values = {sql_value(store, batch->session_id), batch->started_at}});
}
