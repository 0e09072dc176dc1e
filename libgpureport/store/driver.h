/* What the store's files share, and the little that differs from one database to the other. */
#ifndef STORE_DRIVER_H
#define STORE_DRIVER_H

#include "store/store.h"

#define STORE_VERSION 2
#define SQL_MAX_VALUES 5
#define SQL_MAX_COLUMNS 9
#define PROGRESS_EVERY_ROWS 4096

/* The engine's three, then what gpureport adds to them. */
enum table {
    TABLE_SESSIONS,
    TABLE_LOGS,
    TABLE_RESULTS,
    TABLE_VERSION,
    TABLE_RUNS,
    TABLE_INPUTS,
    TABLE_NODES,
    TABLE_COUNT
};

enum table_kind { TABLE_ABSENT, TABLE_LOCAL, TABLE_SHARDED };

/* Gets SQL_MAX_COLUMNS cells. Returns 0 or, to stop, the context's error. */
typedef int (*sql_row_fn)(void *user, const struct text *cells);

/* `sql` names tables as {logs} and values as $1; sql_run() fills in the tables. */
struct query {
    const char *sql;
    const char *values[SQL_MAX_VALUES];
    sql_row_fn row; /* optional */
    void *user;
};

struct store {
    struct context *context;
    struct arena arena;
    const struct driver *driver;
    void *connection;
    const char *name;
    enum store_mode mode;

    const char *schema;
    const char *tables[TABLE_COUNT], *quoted_tables[TABLE_COUNT];
    int64_t connect_limit_s;   /* negative: the driver's default */
    int64_t statement_limit_s; /* 0: none */

    int64_t version;    /* 0: gpureport has never written here */
    bool bridged;       /* H2 speaking PostgreSQL's protocol, which may serve `logs` alone */
    bool ids_sequenced; /* sequences hand out the ids, so writers need not take turns */
    uint64_t rows_done, rows_total;
    struct buffer sql;
};

struct driver {
    bool has_schemas;
    const char *id_type;    /* of a generated id */
    const char *logs_key;   /* what ends the definition of `logs`, */
    const char *logs_index; /* and the statement that follows it, if any */
    const char *in_session; /* the quickest test for a row of `logs` being of session $1 */
    const char *json_rows;  /* a table with the strings of the JSON array $2 as `value` */

    /* Sets `name` and `connection`. */
    int (*connect)(struct store *store, const char *location);
    /* Starts a transaction: a snapshot for a reader, or else one that may write. */
    int (*begin)(struct store *store);
    /* Starts the first transaction of a writer, which has its turn until that ends. */
    int (*begin_turn)(struct store *store);
    int (*run)(struct store *store, const struct query *query);
    int (*find_table)(struct store *store, enum table table, enum table_kind *kind);
    /* Optional: comes before a session's rows are asked for. */
    int (*plan_read)(struct store *store);
    /* Optional: sets `ids_sequenced`. */
    int (*find_sequences)(struct store *store);

    /* Bulk loading. A row's cells are those of LOG_COLUMNS, as valid UTF-8. */
    int (*load_begin)(struct store *store);
    int (*load_row)(struct store *store, int64_t id, int64_t session_id, const struct text *cells);
    int (*load_end)(struct store *store);

    void (*close)(struct store *store);
};

#define LOG_COLUMNS "timestamp, node_id, label, action_name, level, message, exit_code, duration_ms"
enum log_column {
    COLUMN_TIMESTAMP,
    COLUMN_NODE_ID,
    COLUMN_LABEL,
    COLUMN_ACTION_NAME,
    COLUMN_LEVEL,
    COLUMN_MESSAGE,
    COLUMN_EXIT_CODE,
    COLUMN_DURATION_MS,
    COLUMN_COUNT
};

extern const struct driver postgres_driver, sqlite_driver;

/* Fails the context with "NAME: CAUSE; REMEDY". The remedy is optional. */
int store_fail(struct store *store, int error, struct text cause, const char *remedy);
/* Reports progress, and so learns of a cancellation. */
int store_progress(struct store *store);
/* Counts a row of this size, and reports progress now and then. */
static inline int store_count_row(struct store *store, size_t size)
{
    const bool is_due = ++store->rows_done % PROGRESS_EVERY_ROWS == 0 || size > PROGRESS_EVERY_ROWS;
    return is_due ? store_progress(store) : 0;
}
/* Milliseconds on a clock that only moves forward. */
int64_t store_clock_ms(void);

/* Sets `version`, and refuses one that is newer than ours. */
int schema_read_version(struct store *store);
/* Makes whichever tables are missing. The caller has the writers' turn. */
int schema_create(struct store *store);

/* A quoted identifier. */
void sql_write_name(struct buffer *out, const char *name);
/* The statement with its tables filled in, valid until the next call. */
const char *sql_expand(struct store *store, const char *sql);
int sql_run(struct store *store, struct query query);
/* Sets *number from the first cell of the answer, and leaves it alone if there is none. */
int sql_number(struct store *store, struct query query, int64_t *number);
/* A number as a query's value. It lasts until the store is closed. */
const char *sql_value(struct store *store, int64_t number);

#endif
