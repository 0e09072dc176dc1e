/*
 * The log table in PostgreSQL. Nothing outlasts a transaction, neither a setting nor a lock nor a
 * prepared statement, so PgBouncer's transaction mode works.
 */
#include "store/postgres.h"

#include <poll.h>

#define COPY_CHUNK_BYTES ((size_t)64 << 10)
#define GRACE_MS 2000                      /* for the server to report its own time limit */
#define WRITERS_LOCK "7453586517486759794" /* "gpurepor" */
#define RAISE_LIMIT "raise --statement-timeout, or see what the server is waiting for"
#define TRY_AGAIN "check the server and try again: an ingest is never stored twice"

/* By SQLSTATE or its class; the first match wins. */
static const struct {
    const char *state;
    int error;
    const char *remedy;
} failures[] = {
    {"42P01", -ENOENT, "check the database, --schema and the --*-table names, or ingest a run"},
    {"42703", -EBADMSG, "check that this is a log table, and the --*-table names"},
    {"42501", -EACCES, "grant the role SELECT on the schema's tables for reports, or write access"},
    {"25006", -EROFS, "connect to a server that takes writes"},
    {"57014", -ETIMEDOUT, RAISE_LIMIT},
    {"53100", -ENOSPC, "free some space on the server and try again"},
    {"08001", -EHOSTDOWN, "a shard is down: bring it back and try again"},
    {"23514", -EIO, "check that every shard is attached"},
    {"", -EIO, TRY_AGAIN},
};

static int fail(struct store *store, const PGresult *result)
{
    const struct postgres *postgres = store->connection;
    const struct text state = text_of(PQresultErrorField(result, PG_DIAG_SQLSTATE));
    const char *cause = PQresultErrorField(result, PG_DIAG_MESSAGE_PRIMARY);
    size_t i = 0;
    while (!text_starts(state, failures[i].state))
        i++;
    return store_fail(store, failures[i].error,
                      postgres_first_line(cause ? cause : PQerrorMessage(postgres->server)),
                      failures[i].remedy);
}

/* Takes in what the server has sent. If it has hung up, its last words are the better cause. */
static int receive(struct store *store)
{
    const struct postgres *postgres = store->connection;
    if (PQconsumeInput(postgres->server))
        return 0;
    PGresult *result = PQisBusy(postgres->server) ? NULL : PQgetResult(postgres->server);
    const int error = fail(store, result);
    PQclear(result);
    return error;
}

static int flush(struct store *store)
{
    const struct postgres *postgres = store->connection;
    int unsent = 0;
    while ((unsent = PQflush(postgres->server)) > 0)
        if (postgres_wait(store, POLLIN | POLLOUT, RAISE_LIMIT) || receive(store))
            return context_status(store->context);
    return unsent ? fail(store, NULL) : 0;
}

static int take_rows(const PGresult *result, const struct query *query)
{
    const int count = PQnfields(result);
    int error = 0;
    for (int row = 0; !error && row < PQntuples(result); row++) {
        struct text cells[SQL_MAX_COLUMNS] = {0};
        for (int i = 0; i < count && i < SQL_MAX_COLUMNS; i++) {
            cells[i].size = (size_t)PQgetlength(result, row, i);
            if (cells[i].size || !PQgetisnull(result, row, i))
                cells[i].data = PQgetvalue(result, row, i);
        }
        error = query->row(query->user, cells);
    }
    return error;
}

/* Reads the answer to its end, or up to where the server asks for COPY's rows. */
static int take_results(struct store *store, const struct query *query)
{
    const struct postgres *postgres = store->connection;
    int error = flush(store);
    while (!error) {
        if (PQisBusy(postgres->server)) {
            if (postgres_wait(store, POLLIN, RAISE_LIMIT) || receive(store))
                break;
            continue;
        }
        PGresult *result = PQgetResult(postgres->server);
        if (!result)
            break;
        const ExecStatusType status = PQresultStatus(result);
        if (status == PGRES_SINGLE_TUPLE || status == PGRES_TUPLES_OK)
            error = query->row ? take_rows(result, query) : 0;
        else if (status != PGRES_COMMAND_OK && status != PGRES_COPY_IN)
            error = fail(store, result);
        PQclear(result);
        if (status == PGRES_COPY_IN)
            break;
    }
    return context_status(store->context);
}

/* Our own statements number their values without gaps, and a quoted name may hold a '$'. */
static int value_count(const char *sql)
{
    int count = 0;
    bool quoted = false;
    for (; *sql; sql++)
        if (*sql == '"')
            quoted = !quoted;
        else if (!quoted && *sql == '$' && sql[1] - '0' > count)
            count = sql[1] - '0';
    return count;
}

static int run(struct store *store, const struct query *query)
{
    struct postgres *postgres = store->connection;
    postgres->deadline_ms = store->statement_limit_s
                                ? store_clock_ms() + store->statement_limit_s * 1000 + GRACE_MS
                                : NO_DEADLINE;
    if (!PQsendQueryParams(postgres->server, query->sql, value_count(query->sql), NULL,
                           query->values, NULL, NULL, 0))
        return fail(store, NULL);
    PQsetSingleRowMode(postgres->server);
    return take_results(store, query);
}

static int set_local(struct store *store, const char *name, const char *value)
{
    return sql_run(
        store, (struct query){.sql = "SELECT set_config($1, $2, true)", .values = {name, value}});
}

static int begin(struct store *store)
{
    const struct postgres *postgres = store->connection;
    if (store->bridged && store->mode != STORE_READ)
        return store_fail(store, -ENOTSUP, TEXT("this server can only be read"),
                          "write to PostgreSQL or to an SQLite file");
    if (store->bridged)
        return sql_run(store, (struct query){.sql = "BEGIN"});
    sql_run(store, (struct query){.sql = store->mode == STORE_READ
                                             ? "BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY"
                                             : "BEGIN ISOLATION LEVEL READ COMMITTED"});
    if (store->statement_limit_s)
        set_local(store, "statement_timeout", sql_value(store, store->statement_limit_s * 1000));
    if (!text_starts(text_of(PQparameterStatus(postgres->server, "DateStyle")), "ISO"))
        set_local(store, "DateStyle", "ISO");
    /* Such a server holds any bytes, and would refuse to send those that are not UTF-8. */
    if (string_equal(PQparameterStatus(postgres->server, "server_encoding"), "SQL_ASCII"))
        set_local(store, "client_encoding", "SQL_ASCII");
    return context_status(store->context);
}

static int begin_turn(struct store *store)
{
    if (begin(store) || store->mode == STORE_PRUNE)
        return context_status(store->context);
    return sql_run(store, (struct query){.sql = "SELECT pg_advisory_xact_lock(" WRITERS_LOCK ")"});
}

static int find_table(struct store *store, enum table table, enum table_kind *kind)
{
    /* Reading pg_class also makes the server notice tables that another writer has just made. */
    struct query query = {.sql = "SELECT CASE WHEN relkind IN ('p', 'f') THEN 2 ELSE 1 END "
                                 "FROM pg_class WHERE oid = to_regclass($1)",
                          .values = {store->quoted_tables[table]}};
    if (store->bridged)
        query = (struct query){.sql = "SELECT 1 FROM information_schema.tables WHERE "
                                      "table_name = $1 AND table_schema = coalesce($2, 'public')",
                               .values = {store->tables[table], store->schema}};
    int64_t found = 0;
    sql_number(store, query, &found);
    *kind = found == 2 ? TABLE_SHARDED : found ? TABLE_LOCAL : TABLE_ABSENT;
    return context_status(store->context);
}

/* A new session has no statistics yet. Thinking it small, the planner would sort it on disk. */
static int plan_read(struct store *store)
{
    if (store->bridged)
        return 0;
    return sql_run(
        store, (struct query){.sql = "SELECT set_config('enable_sort', 'off', true) FROM pg_index "
                                     "WHERE indrelid = to_regclass($1) "
                                     "AND pg_get_indexdef(indexrelid) LIKE '%(session_id, id)'",
                              .values = {store->quoted_tables[TABLE_LOGS]}});
}

static int find_sequences(struct store *store)
{
    int64_t found = 0;
    sql_number(store,
               (struct query){.sql = "SELECT 1 WHERE pg_get_serial_sequence($1, 'id') IS NOT NULL "
                                     "AND pg_get_serial_sequence($2, 'id') IS NOT NULL",
                              .values = {store->quoted_tables[TABLE_SESSIONS],
                                         store->quoted_tables[TABLE_LOGS]}},
               &found);
    store->ids_sequenced = found;
    return context_status(store->context);
}

static int load_begin(struct store *store)
{
    return sql_run(
        store, (struct query){.sql = "COPY {logs} (id, session_id, " LOG_COLUMNS ") FROM STDIN"});
}

static int send_rows(struct store *store)
{
    struct postgres *postgres = store->connection;
    if (context_status(store->context))
        return context_status(store->context);
    if (PQputCopyData(postgres->server, postgres->copy.data, (int)postgres->copy.size) != 1)
        return fail(store, NULL);
    buffer_clear(&postgres->copy);
    return flush(store);
}

static char *write_id(char *out, int64_t id)
{
    char digits[20];
    size_t at = sizeof digits;
    uint64_t rest = (uint64_t)id;
    do
        digits[--at] = (char)('0' + rest % 10);
    while (rest /= 10);
    return mempcpy(out, digits + at, sizeof digits - at);
}

/* Writes a cell in COPY's text format, which takes at most two bytes for each, or for none. */
static char *write_cell(char *out, struct text cell)
{
    static const char escapes[256] = {['\\'] = '\\', ['\n'] = 'n', ['\r'] = 'r', ['\t'] = 't'};
    if (!cell.data)
        return mempcpy(out, "\\N", 2);
    for (size_t i = 0; i < cell.size; i++) {
        const char escape = escapes[(unsigned char)cell.data[i]];
        if (escape) {
            *out++ = '\\';
            *out++ = escape;
        } else {
            *out++ = cell.data[i];
        }
    }
    return out;
}

static int load_row(struct store *store, int64_t id, int64_t session_id, const struct text *cells)
{
    struct buffer *copy = &((struct postgres *)store->connection)->copy;
    size_t room = 2 * sizeof "18446744073709551615";
    for (size_t i = 0; i < COLUMN_COUNT; i++)
        room += 2 * cells[i].size + 3;
    if (!buffer_reserve(copy, room))
        return context_status(store->context);
    char *out = write_id(copy->data + copy->size, id);
    *out++ = '\t';
    out = write_id(out, session_id);
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        *out++ = '\t';
        out = write_cell(out, cells[i]);
    }
    *out++ = '\n';
    copy->size = (size_t)(out - copy->data);
    return copy->size < COPY_CHUNK_BYTES ? 0 : send_rows(store);
}

static int load_end(struct store *store)
{
    const struct postgres *postgres = store->connection;
    if (send_rows(store))
        return context_status(store->context);
    if (PQputCopyEnd(postgres->server, NULL) != 1)
        return fail(store, NULL);
    return take_results(store, &(struct query){0});
}

static void disconnect(struct store *store)
{
    const struct postgres *postgres = store->connection;
    const PGTransactionStatusType state = PQtransactionStatus(postgres->server);
    /* A server that is waiting on a lock would not notice that we have gone. */
    if (state == PQTRANS_ACTIVE && !postgres->unresponsive) {
        char ignored[256];
        PGcancel *cancel = PQgetCancel(postgres->server);
        if (cancel)
            PQcancel(cancel, ignored, sizeof ignored);
        PQfreeCancel(cancel);
    }
    /* A pooler would drop its connection to the server if we left in mid-transaction. */
    if (state == PQTRANS_INTRANS)
        sql_run(store, (struct query){.sql = "ROLLBACK"});
    PQfinish(postgres->server);
}

const struct driver postgres_driver = {
    .has_schemas = true,
    .id_type = "BIGINT GENERATED BY DEFAULT AS IDENTITY",
    .logs_key = "session_id, id",
    .in_session = "session_id = $1",
    .json_rows = "json_array_elements_text(CAST($2 AS json))",
    .connect = postgres_connect,
    .begin = begin,
    .begin_turn = begin_turn,
    .run = run,
    .find_table = find_table,
    .plan_read = plan_read,
    .find_sequences = find_sequences,
    .load_begin = load_begin,
    .load_row = load_row,
    .load_end = load_end,
    .close = disconnect,
};
