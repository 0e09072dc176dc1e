/* The tables, and their version. Every later release must open what this one writes. */
#include <inttypes.h>

#include "store/driver.h"

/*
 * `logs` has no foreign key and a single index: each costs more than loading the row does.
 * The record of inputs is what shows a session to be whole.
 */
static const char *const definitions[TABLE_COUNT] = {
    [TABLE_SESSIONS] =
        "CREATE TABLE {sessions} (id {id} PRIMARY KEY, "
        "started_at TIMESTAMP DEFAULT CURRENT_TIMESTAMP, ended_at TIMESTAMP, workflow_name TEXT, "
        "overlay_name TEXT, inventory_name TEXT, node_count INT, status TEXT DEFAULT 'RUNNING', "
        "cwd TEXT, git_commit TEXT, git_branch TEXT, command_line TEXT, plugin_version TEXT, "
        "plugin_commit TEXT)",
    [TABLE_LOGS] = "CREATE TABLE {logs} (id {id}, session_id BIGINT NOT NULL, "
                   "timestamp TIMESTAMP DEFAULT CURRENT_TIMESTAMP, node_id TEXT NOT NULL, "
                   "label TEXT, action_name TEXT, level TEXT NOT NULL, message TEXT, "
                   "exit_code INT, duration_ms BIGINT, PRIMARY KEY ({logs_key}))",
    [TABLE_RESULTS] = "CREATE TABLE {results} (id {id} PRIMARY KEY, "
                      "session_id BIGINT REFERENCES {sessions} (id), node_id TEXT NOT NULL, "
                      "status TEXT NOT NULL, reason TEXT, UNIQUE (session_id, node_id))",
    [TABLE_VERSION] = "CREATE TABLE {version} (version INT NOT NULL)",
    [TABLE_RUNS] = "CREATE TABLE {runs} (run_key TEXT PRIMARY KEY, name TEXT, "
                   "session_id BIGINT UNIQUE REFERENCES {sessions} (id))",
    [TABLE_INPUTS] = "CREATE TABLE {inputs} (session_id BIGINT REFERENCES {sessions} (id), "
                     "digest TEXT, first_id BIGINT NOT NULL, row_count BIGINT NOT NULL, "
                     "PRIMARY KEY (session_id, digest))",
    [TABLE_NODES] = "CREATE TABLE {nodes} (session_id BIGINT REFERENCES {sessions} (id), "
                    "name TEXT, PRIMARY KEY (session_id, name))",
};

int schema_read_version(struct store *store)
{
    enum table_kind kind = TABLE_ABSENT;
    if (store->driver->find_table(store, TABLE_VERSION, &kind) || kind == TABLE_ABSENT ||
        sql_number(store, (struct query){.sql = "SELECT max(version) FROM {version}"},
                   &store->version))
        return context_status(store->context);
    if (store->version > STORE_VERSION)
        return context_fail(store->context, -ENOTSUP,
                            "%s: its schema is version %" PRId64
                            ", newer than the %d that this gpureport knows; upgrade gpureport",
                            store->name, store->version, STORE_VERSION);
    return 0;
}

/* IF NOT EXISTS would ask for the right to create one even where it exists. */
static int create_namespace(struct store *store)
{
    int64_t found = 0;
    const struct query find = {.sql = "SELECT 1 FROM pg_namespace WHERE nspname = $1",
                               .values = {store->schema}};
    if (sql_number(store, find, &found) || found)
        return context_status(store->context);
    return sql_run(store, (struct query){.sql = "CREATE SCHEMA {schema}"});
}

static int create_table(struct store *store, enum table table)
{
    enum table_kind kind = TABLE_ABSENT;
    if (store->driver->find_table(store, table, &kind) || kind != TABLE_ABSENT ||
        sql_run(store, (struct query){.sql = definitions[table]}))
        return context_status(store->context);
    if (table == TABLE_LOGS && store->driver->logs_index)
        return sql_run(store, (struct query){.sql = store->driver->logs_index});
    return 0;
}

/* Version 2 only adds kinds of row, so taking on an older table needs no right beyond an ingest's.
 */
int schema_create(struct store *store)
{
    const bool is_new = !store->version;
    if (store->version == STORE_VERSION || (is_new && store->schema && create_namespace(store)))
        return context_status(store->context);
    for (enum table table = 0; is_new && table < TABLE_COUNT; table++)
        if (create_table(store, table))
            return context_status(store->context);
    store->version = STORE_VERSION;
    return sql_run(store, (struct query){.sql = is_new ? "INSERT INTO {version} VALUES ($1)"
                                                       : "UPDATE {version} SET version = $1",
                                         .values = {sql_value(store, STORE_VERSION)}});
}
