/*
 * Finding rows costs SQLite as much as understanding them costs us, so in a long answer a second
 * thread fetches one batch while the caller's takes the other. It touches nothing but the
 * statement and its batch, and never outlives the call.
 */
#include "store/sqlite_rows.h"

#include "base/limits.h"
#include "base/thread.h"

#define SHORT_ANSWER_ROWS 4096
#define BATCH_ROWS 4096
#define BATCH_BYTES MIB

struct batch {
    sqlite3_stmt *statement; /* on a row that no batch has yet, while `code` is SQLITE_ROW */
    int code;
    size_t row_count; /* 0 if that row is too large for a batch */
    struct text rows[BATCH_ROWS][SQL_MAX_COLUMNS];
    char bytes[BATCH_BYTES];
};

/* The cells borrow from the statement. Returns false when memory runs out. */
static bool read_cells(sqlite3_stmt *statement, struct text *cells, size_t *total_size)
{
    const int count = sqlite3_column_count(statement);
    memset(cells, 0, SQL_MAX_COLUMNS * sizeof *cells);
    *total_size = 0;
    for (int i = 0; i < count && i < SQL_MAX_COLUMNS; i++) {
        sqlite3_value *value = sqlite3_column_value(statement, i);
        cells[i].data = (const char *)sqlite3_value_text(value);
        if (cells[i].data)
            cells[i].size = (size_t)sqlite3_value_bytes(value);
        else if (sqlite3_value_type(value) != SQLITE_NULL)
            return false;
        *total_size += cells[i].size;
    }
    return true;
}

/* Hands over the present row and steps to the next. */
static int take_one(struct store *store, sqlite3_stmt *statement, const struct query *query)
{
    struct text cells[SQL_MAX_COLUMNS];
    size_t size = 0;
    if (!read_cells(statement, cells, &size))
        return SQLITE_NOMEM;
    if (query->row)
        query->row(query->user, cells);
    return context_status(store->context) ? SQLITE_ROW : sqlite3_step(statement);
}

static void *fill_batch(void *user)
{
    struct batch *batch = user;
    char *out = batch->bytes;
    for (batch->row_count = 0; batch->code == SQLITE_ROW && batch->row_count < BATCH_ROWS;) {
        struct text *cells = batch->rows[batch->row_count];
        size_t size = 0;
        if (!read_cells(batch->statement, cells, &size))
            batch->code = SQLITE_NOMEM;
        if (batch->code != SQLITE_ROW || size > (size_t)(batch->bytes + BATCH_BYTES - out))
            break;
        for (size_t i = 0; i < SQL_MAX_COLUMNS; i++) {
            if (cells[i].data)
                cells[i].data = memcpy(out, cells[i].data, cells[i].size);
            out += cells[i].size;
        }
        batch->row_count++;
        batch->code = sqlite3_step(batch->statement);
    }
    return NULL;
}

static int take_batches(struct store *store, struct batch *batches, const struct query *query,
                        int (*should_stop)(void *store))
{
    for (size_t turn = 0;; turn ^= 1) {
        const struct batch *ready = &batches[turn];
        struct batch *next = &batches[turn ^ 1];
        pthread_t thread;
        next->code = ready->row_count ? ready->code : take_one(store, ready->statement, query);
        const bool in_parallel = sqlite3_threadsafe() && thread_start(&thread, fill_batch, next);
        for (size_t i = 0; i < ready->row_count && !context_status(store->context); i++)
            query->row(query->user, ready->rows[i]);
        if (in_parallel)
            pthread_join(thread, NULL);
        else
            fill_batch(next);
        if (should_stop(store))
            return SQLITE_INTERRUPT;
        if (next->row_count == 0 && next->code != SQLITE_ROW)
            return next->code;
    }
}

int sqlite_take_rows(struct store *store, sqlite3_stmt *statement, const struct query *query,
                     int (*should_stop)(void *store))
{
    int code = sqlite3_step(statement);
    for (size_t i = 0; code == SQLITE_ROW && (i < SHORT_ANSWER_ROWS || !query->row); i++) {
        code = take_one(store, statement, query);
        if (context_status(store->context))
            return SQLITE_ROW;
    }
    if (code != SQLITE_ROW)
        return code;

    struct batch *batches = arena_resize(&store->arena, NULL, 2 * sizeof *batches);
    if (!batches)
        return SQLITE_NOMEM;
    batches[0].statement = batches[1].statement = statement;
    batches[0].row_count = 0;
    sqlite3 *db = sqlite3_db_handle(statement);
    sqlite3_progress_handler(db, 0, NULL, NULL);
    code = take_batches(store, batches, query, should_stop);
    sqlite3_progress_handler(db, STEPS_BETWEEN_CHECKS, should_stop, store);
    arena_release(&store->arena, batches);
    return code;
}
