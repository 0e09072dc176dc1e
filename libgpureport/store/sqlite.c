/* The log table in an SQLite file. */
#include "base/limits.h"
#include "store/driver.h"
#include "store/sqlite_wal.h"

#define DEFAULT_LOCK_WAIT_S 120
#define STEPS_BETWEEN_CHECKS 200000
#define SETUP_TRIES 250          /* five seconds */
#define CHECKPOINT_PAGES "65536" /* 256 MiB */
#define NOT_WRITABLE "check the permissions of the file and its folder"

struct connection {
    sqlite3 *db;
    sqlite3 *holder;   /* for wal_hold(), where this user must not make the files of WAL mode */
    bool is_immutable; /* `db` takes no locks, so `file` has to stay as it was */
    struct stat file;
    sqlite3_stmt *insert;
    int64_t statement_start_ms, wait_start_ms;
};

static const struct {
    int code, error;
    const char *remedy;
} failures[] = {
    {SQLITE_ERROR, -EBADMSG, "check that this is a log table, and the --*-table names"},
    {SQLITE_CORRUPT, -EBADMSG, "the file is damaged or cut short: copy it again, or restore it"},
    {SQLITE_NOTADB, -EBADMSG, "name an SQLite file that holds a log table"},
    {SQLITE_BUSY, -EBUSY, "try again when the other writer is done, or raise --statement-timeout"},
    {SQLITE_INTERRUPT, -ETIMEDOUT, "the time limit passed: raise --statement-timeout"},
    {SQLITE_FULL, -ENOSPC, "free some space and try again"},
    {SQLITE_IOERR, -EIO, "check the disk and its free space, and try again"},
    {SQLITE_READONLY, -EACCES, NOT_WRITABLE},
    {SQLITE_CANTOPEN, -EACCES, "check that its folder exists, and the permissions of both"},
    {SQLITE_TOOBIG, -E2BIG, "a row is over the limit on records"},
};

static int fail(struct store *store, int code)
{
    const struct connection *connection = store->connection;
    const struct text cause = text_of(sqlite3_errmsg(connection->db));
    if (code == SQLITE_NOMEM)
        return context_out_of_memory(store->context);
    const char *foreign = code == SQLITE_READONLY && store->mode != STORE_READ
                              ? wal_foreign_file(store, connection->db)
                              : NULL;
    if (foreign)
        return store_fail(
            store, -EACCES, text_of(arena_printf(&store->arena, "cannot write to %s", foreign)),
            "another user left it: give the -wal and -shm files the database's owner and mode");
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (failures[i].code == code)
            return store_fail(store, failures[i].error, cause, failures[i].remedy);
    return store_fail(store, -EIO, cause, NULL);
}

/* Returns whether to try again. */
static int wait_for_lock(void *user, int tries)
{
    struct store *store = user;
    struct connection *connection = store->connection;
    const int64_t limit_s =
        store->statement_limit_s ? store->statement_limit_s : DEFAULT_LOCK_WAIT_S;
    if (tries == 0)
        connection->wait_start_ms = store_clock_ms();
    if (store_progress(store) || store_clock_ms() - connection->wait_start_ms > limit_s * 1000)
        return false;
    sqlite3_sleep(tries < 20 ? tries + 1 : 20);
    return true;
}

static int should_stop(void *user)
{
    struct store *store = user;
    const struct connection *connection = store->connection;
    return store_progress(store) ||
           (store->statement_limit_s &&
            store_clock_ms() - connection->statement_start_ms > store->statement_limit_s * 1000);
}

static int bind_values(sqlite3_stmt *statement, const struct query *query)
{
    int code = SQLITE_OK;
    for (int i = 1; code == SQLITE_OK && i <= sqlite3_bind_parameter_count(statement); i++) {
        const char *name = sqlite3_bind_parameter_name(statement, i);
        code = sqlite3_bind_text(statement, i, query->values[name[1] - '1'], -1, SQLITE_STATIC);
    }
    return code;
}

/* Returns SQLite's last code, which is SQLITE_ROW if the callback stopped it. */
static int take_rows(struct store *store, sqlite3_stmt *statement, const struct query *query)
{
    const int count = sqlite3_column_count(statement);
    struct text cells[SQL_MAX_COLUMNS] = {{0}};
    int code;
    while ((code = sqlite3_step(statement)) == SQLITE_ROW) {
        for (int i = 0; i < count && i < SQL_MAX_COLUMNS; i++) {
            sqlite3_value *value = sqlite3_column_value(statement, i);
            const bool is_null = sqlite3_value_type(value) == SQLITE_NULL;
            /*
             * Asking for the size makes it UTF-8. Asking for text would also resize each long row
             * for a NUL, which leaves the heap full of holes.
             */
            cells[i].size = (size_t)sqlite3_value_bytes(value);
            cells[i].data =
                cells[i].size ? sqlite3_value_blob(value) : (const void *)sqlite3_value_text(value);
            if (!cells[i].data && !is_null)
                return SQLITE_NOMEM;
        }
        if ((query->row && query->row(query->user, cells)) || context_status(store->context))
            break;
    }
    return code;
}

/* Returns SQLite's code. A callback's failure is left in the context. */
static int try_run(struct store *store, const struct query *query)
{
    struct connection *connection = store->connection;
    sqlite3_stmt *statement = NULL;
    connection->statement_start_ms = store_clock_ms();
    int code = sqlite3_prepare_v2(connection->db, query->sql, -1, &statement, NULL);
    if (code == SQLITE_OK)
        code = bind_values(statement, query);
    if (code == SQLITE_OK)
        code = take_rows(store, statement, query);
    sqlite3_finalize(statement);
    return code == SQLITE_DONE || code == SQLITE_ROW ? SQLITE_OK : code;
}

static bool has_changed(const struct connection *connection)
{
    const struct timespec before = connection->file.st_mtim;
    struct stat now;
    return stat(sqlite3_db_filename(connection->db, "main"), &now) == 0 &&
           (now.st_mtim.tv_sec != before.tv_sec || now.st_mtim.tv_nsec != before.tv_nsec);
}

static int run(struct store *store, const struct query *query)
{
    const struct connection *connection = store->connection;
    const int code = try_run(store, query);
    if (connection->is_immutable && has_changed(connection))
        return store_fail(store, -EAGAIN, TEXT("the file was written to while it was read"),
                          "try again");
    return code == SQLITE_OK ? context_status(store->context) : fail(store, code);
}

/* As a URI, no path can be mistaken for ":memory:" or for a URI with settings of its own. */
static const char *uri_of(struct store *store, const char *path, const char *settings)
{
    struct buffer uri = {.arena = &store->arena};
    buffer_add_string(&uri, path[0] == '/' ? "file://" : "file:./");
    for (; *path; path++)
        if (*path == '%' || *path == '?' || *path == '#')
            buffer_printf(&uri, "%%%02X", (unsigned)*path);
        else
            buffer_add_byte(&uri, *path);
    buffer_add_string(&uri, settings);
    return buffer_string(&uri);
}

/* Returns SQLite's code. Nothing is read yet, so none of the files of WAL mode is made. */
static int try_open(struct store *store, const char *path, const char *settings)
{
    static const int flags[] = {[STORE_READ] = SQLITE_OPEN_READONLY,
                                [STORE_PRUNE] = SQLITE_OPEN_READWRITE,
                                [STORE_APPEND] = SQLITE_OPEN_READWRITE | SQLITE_OPEN_CREATE};
    struct connection *connection = store->connection;
    const char *uri = uri_of(store, path, settings);
    if (context_status(store->context))
        return SQLITE_NOMEM;
    const int code = sqlite3_open_v2(
        uri, &connection->db, flags[store->mode] | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
    if (code != SQLITE_OK)
        return code;
    sqlite3_busy_handler(connection->db, wait_for_lock, store);
    sqlite3_progress_handler(connection->db, STEPS_BETWEEN_CHECKS, should_stop, store);
    sqlite3_limit(connection->db, SQLITE_LIMIT_LENGTH, (int)(LIMIT_RECORD_BYTES + MIB));
    sqlite3_db_config(connection->db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    return SQLITE_OK;
}

/*
 * Opens it again, for a reader that must make no file. Read as immutable, the database is one
 * snapshot as long as writers leave their commits in the -wal file, and run() sees if one does not.
 */
static int open_without_creating(struct store *store, const char *path)
{
    struct connection *connection = store->connection;
    connection->holder = connection->db;
    int code = wal_hold(connection->holder);
    for (int tries = 0; code == SQLITE_BUSY && wait_for_lock(store, tries); tries++)
        code = wal_hold(connection->holder);
    if (code != SQLITE_OK)
        return store_fail(store, -EBUSY, text_of(sqlite3_errstr(code)), "try again");
    if (stat(path, &connection->file) != 0)
        return context_fail_errno(store->context, errno, "cannot open", path);

    const enum wal_state state = wal_state_of(store, connection->holder);
    if (state == WAL_UNINDEXED)
        return store_fail(store, -EACCES, TEXT("its -wal file has no -shm file"),
                          "have its owner open it once, or report on a copy of both");
    connection->is_immutable = state == WAL_ABSENT;
    code = try_open(store, path, connection->is_immutable ? "?immutable=1" : "");
    return code == SQLITE_OK ? 0 : fail(store, code);
}

/* SQLite would read the missing end of the last page as zeros. */
static int check_size(struct store *store, off_t size)
{
    int64_t page_size = 1;
    if (sql_number(store, (struct query){.sql = "PRAGMA page_size"}, &page_size) ||
        size % page_size == 0)
        return context_status(store->context);
    return store_fail(store, -EBADMSG, TEXT("the file is cut short"),
                      "copy it again, or restore it");
}

/* Where -shm is read-only, SQLite fails rather than wait for a writer that is setting it up. */
static int read_header(struct store *store)
{
    const struct connection *connection = store->connection;
    const struct query query = {.sql = "SELECT count(*) FROM sqlite_master"};
    int code = try_run(store, &query);
    for (int tries = 0; code == SQLITE_READONLY && connection->holder && tries < SETUP_TRIES &&
                        wait_for_lock(store, tries);
         tries++)
        code = try_run(store, &query);
    if (code != SQLITE_OK)
        return fail(store, code);
    wal_share_with_group(store, connection->db);
    return check_size(store, connection->file.st_size);
}

static int open_file(struct store *store, const char *path)
{
    store->name = context_intern(store->context, text_of(path));
    struct connection *connection = ARENA_NEW(&store->arena, struct connection);
    if (!store->name || !connection)
        return context_out_of_memory(store->context);
    if (stat(path, &connection->file) != 0 && store->mode != STORE_APPEND)
        return context_fail_errno(store->context, errno, "cannot open", path);
    store->connection = connection;

    const int code = try_open(store, path, "");
    if (code != SQLITE_OK)
        return fail(store, code);
    if (store->mode != STORE_READ && sqlite3_db_readonly(connection->db, "main"))
        return store_fail(store, -EACCES, TEXT("this user cannot write to it"), NOT_WRITABLE);
    if (store->mode == STORE_READ &&
        !wal_reader_may_create(store, connection->db, &connection->file))
        return open_without_creating(store, path);
    return 0;
}

/* A reader's snapshot starts with its first read. */
static int begin(struct store *store)
{
    return sql_run(store, (struct query){.sql = "BEGIN"}) ? context_status(store->context)
                                                          : read_header(store);
}

/* Lets reports run during an ingest. SQLite does not wait for the lock that this change needs. */
static int use_wal(struct store *store)
{
    int code = SQLITE_OK;
    do
        code = try_run(store, &(struct query){.sql = "PRAGMA journal_mode = WAL"});
    while (code == SQLITE_BUSY && wait_for_lock(store, 1));
    return code == SQLITE_OK ? 0 : fail(store, code);
}

static int begin_turn(struct store *store)
{
    struct connection *connection = store->connection;
    connection->wait_start_ms = store_clock_ms();
    if (read_header(store))
        return context_status(store->context);
    /* A newer schema must be refused before even the journal mode changes. */
    if (store->mode == STORE_APPEND && (schema_read_version(store) || use_wal(store)))
        return context_status(store->context);
    /* The checkpoint is left to the last connection that closes, which no reader is then under. */
    sql_run(store, (struct query){.sql = "PRAGMA wal_autocheckpoint = " CHECKPOINT_PAGES});
    return sql_run(store, (struct query){.sql = "BEGIN IMMEDIATE"});
}

static int find_table(struct store *store, enum table table, enum table_kind *kind)
{
    int64_t found = 0;
    sql_number(store,
               (struct query){.sql = "SELECT 1 FROM sqlite_master WHERE name = $1 COLLATE NOCASE "
                                     "AND type IN ('table', 'view')",
                              .values = {store->tables[table]}},
               &found);
    *kind = found ? TABLE_LOCAL : TABLE_ABSENT;
    return context_status(store->context);
}

static int load_begin(struct store *store)
{
    struct connection *connection = store->connection;
    const char *sql = sql_expand(store, "INSERT INTO {logs} (" LOG_COLUMNS ", id, session_id) "
                                        "VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?)");
    if (context_status(store->context))
        return context_status(store->context);
    connection->statement_start_ms = store_clock_ms();
    const int code = sqlite3_prepare_v2(connection->db, sql, -1, &connection->insert, NULL);
    return code == SQLITE_OK ? 0 : fail(store, code);
}

static int load_row(struct store *store, int64_t id, int64_t session_id, const struct text *cells)
{
    sqlite3_stmt *insert = ((struct connection *)store->connection)->insert;
    for (int i = 0; i < COLUMN_COUNT; i++)
        sqlite3_bind_text(insert, i + 1, cells[i].data, (int)cells[i].size, SQLITE_STATIC);
    sqlite3_bind_int64(insert, COLUMN_COUNT + 1, id);
    sqlite3_bind_int64(insert, COLUMN_COUNT + 2, session_id);
    sqlite3_step(insert);
    const int code = sqlite3_reset(insert);
    return code == SQLITE_OK ? 0 : fail(store, code);
}

static int load_end(struct store *store)
{
    struct connection *connection = store->connection;
    sqlite3_finalize(connection->insert);
    connection->insert = NULL;
    return 0;
}

static void disconnect(struct store *store)
{
    const struct connection *connection = store->connection;
    sqlite3_finalize(connection->insert);
    if (connection->db)
        sqlite3_progress_handler(connection->db, 0, NULL, NULL);
    sqlite3_close(connection->db);
    if (connection->holder != connection->db)
        sqlite3_close(connection->holder);
}

const struct driver sqlite_driver = {
    .id_type = "INTEGER",
    .logs_key = "id",
    .logs_index = "CREATE INDEX {logs_index} ON {logs} (session_id)",
    /* Walking a range of the table is quicker than looking up each entry of the index. */
    .in_session = "id BETWEEN (SELECT min(id) FROM {logs} WHERE session_id = $1) "
                  "AND (SELECT max(id) FROM {logs} WHERE session_id = $1) "
                  "AND CAST(session_id AS INTEGER) = CAST($1 AS INTEGER)",
    .json_rows = "json_each($2)",
    .connect = open_file,
    .begin = begin,
    .begin_turn = begin_turn,
    .run = run,
    .find_table = find_table,
    .load_begin = load_begin,
    .load_row = load_row,
    .load_end = load_end,
    .close = disconnect,
};
