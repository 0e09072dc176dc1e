/*
 * Adding one writer's rows to runs, in one transaction. Unique keys settle every race: of two
 * writers with the same run or input, the second waits for the first and then finds it there.
 */
#include <inttypes.h>
#include <stdlib.h>

#include "base/number.h"
#include "base/order.h"
#include "store/format1.h"
#include "store/runs.h"
#include "store/spool.h"

/* An input, and the unbroken range of ids that keeps it apart from other writers' rows. */
struct share {
    const struct spooled_input *input;
    int64_t first_id;
    bool is_new;
};

struct append {
    struct store *store;
    struct spool *rows;
    struct store_batch *batch;
    struct share *shares;
    size_t share_count;
    const char *session_id;
    int64_t next_id;
};

/* Sets *id to the first of enough ids for all of the rows. */
static int reserve_ids(struct store *store, const struct store_batch *batches, size_t count,
                       int64_t *id)
{
    uint64_t row_count = 0;
    for (const struct store_batch *batch = batches; batch < batches + count; batch++)
        for (size_t i = 0; i < batch->inputs.count; i++)
            row_count += batch->inputs.items[i].row_count;

    struct query query = {.sql = "SELECT coalesce(max(id), 0) + 1 FROM {logs}"};
    if (store->ids_sequenced)
        query = (struct query){
            .sql = "SELECT setval(s, nextval(s) + $2 - 1) - $2 + 1 "
                   "FROM pg_get_serial_sequence($1, 'id') s",
            .values = {store->quoted_tables[TABLE_LOGS], sql_value(store, (int64_t)row_count)}};
    if (sql_number(store, query, id))
        return context_status(store->context);
    if (*id < 1 || *id > INT64_MAX - (int64_t)row_count)
        return store_fail(store, -ERANGE, TEXT("no row ids are left"), "use a new database");
    return 0;
}

static int by_id(const void *a, const void *b)
{
    const struct share *first = a;
    const struct share *second = b;
    return ORDER(first->first_id, second->first_id);
}

static int by_digest(const void *a, const void *b)
{
    const int order =
        strcmp(((const struct share *)a)->input->digest, ((const struct share *)b)->input->digest);
    return order ? order : by_id(a, b);
}

/* Every writer claims in the same order, so that no two can wait for each other. */
static int claim_inputs(struct append *append)
{
    struct store *store = append->store;
    vector_sort(append->shares, append->share_count, sizeof *append->shares, by_digest);
    for (size_t i = 0; i < append->share_count; i++) {
        struct share *share = &append->shares[i];
        const struct query claim = {
            .sql = "INSERT INTO {inputs} (session_id, digest, first_id, row_count) "
                   "VALUES ($1, $2, $3, $4) ON CONFLICT DO NOTHING RETURNING 1",
            .values = {append->session_id, share->input->digest, sql_value(store, share->first_id),
                       sql_value(store, (int64_t)share->input->row_count)}};
        int64_t claimed = 0;
        if (sql_number(store, claim, &claimed))
            return context_status(store->context);
        share->is_new = claimed;
        append->batch->rows_added += claimed ? share->input->given_count : 0;
        store->rows_total += claimed ? share->input->row_count : 0;
    }
    vector_sort(append->shares, append->share_count, sizeof *append->shares, by_id);
    return 0;
}

static int load_row(void *user, const struct text *cells)
{
    struct append *append = user;
    struct store *store = append->store;
    if (store_count_row(store, cells[COLUMN_MESSAGE].size))
        return context_status(store->context);
    return store->driver->load_row(store, append->next_id++, append->batch->session_id, cells);
}

static int load_rows(struct append *append)
{
    struct store *store = append->store;
    if (store->driver->load_begin(store))
        return context_status(store->context);
    for (size_t i = 0; i < append->share_count; i++) {
        const struct share *share = &append->shares[i];
        append->next_id = share->first_id;
        if (share->is_new && spool_replay(append->rows, share->input, load_row, append))
            return context_status(store->context);
    }
    return store->driver->load_end(store);
}

static const char *json_of_names(struct arena *arena, const string_vector *names)
{
    struct buffer json = {.arena = arena};
    struct buffer name = {.arena = arena};
    buffer_add_byte(&json, '[');
    for (size_t i = 0; i < names->count; i++) {
        buffer_clear(&name);
        storable_write(&name, text_of(names->items[i]));
        buffer_add_string(&json, i ? ",\"" : "\"");
        for (const char *c = buffer_string(&name); *c; c++)
            if ((unsigned char)*c < ' ' || *c == '"' || *c == '\\')
                buffer_printf(&json, "\\u%04x", (unsigned)*c);
            else
                buffer_add_byte(&json, *c);
        buffer_add_byte(&json, '"');
    }
    buffer_add_byte(&json, ']');
    return buffer_string(&json);
}

static int count_row(void *count, const struct text *cells)
{
    (void)cells;
    ++*(int64_t *)count;
    return 0;
}

/* Comes last because it locks the session's row, on which the run's other writers then wait. */
static int update_session(struct append *append)
{
    struct store *store = append->store;
    const struct store_batch *batch = append->batch;
    int64_t new_nodes = 0;
    run_update(store, batch);
    sql_run(store, (struct query){
                       .sql = "INSERT INTO {nodes} (session_id, name) "
                              "SELECT CAST($1 AS BIGINT), value FROM {json_rows} WHERE true "
                              "ON CONFLICT DO NOTHING RETURNING 1",
                       .values = {append->session_id, json_of_names(&store->arena, &batch->nodes)},
                       .row = count_row,
                       .user = &new_nodes});
    return sql_run(
        store,
        (struct query){.sql = "UPDATE {sessions} SET node_count = node_count + $2 WHERE id = $1",
                       .values = {append->session_id, sql_value(store, new_nodes)}});
}

static int commit(struct store *store)
{
    return store_progress(store) ? context_status(store->context)
                                 : sql_run(store, (struct query){.sql = "COMMIT"});
}

/* Takes its ids from *next_id. */
static int append_batch(struct store *store, struct spool *rows, struct store_batch *batch,
                        int64_t *next_id)
{
    struct append append = {
        .store = store, .rows = rows, .batch = batch, .share_count = batch->inputs.count};
    append.shares = arena_array(&store->arena, append.share_count, sizeof *append.shares);
    if (!append.shares || format1_match_inputs(store, batch) || run_join(store, batch))
        return context_status(store->context);
    append.session_id = sql_value(store, batch->session_id);
    for (size_t i = 0; i < append.share_count; i++) {
        append.shares[i] = (struct share){.input = &batch->inputs.items[i], .first_id = *next_id};
        *next_id += (int64_t)batch->inputs.items[i].row_count;
    }
    if (claim_inputs(&append) || batch->rows_added == 0 || load_rows(&append))
        return context_status(store->context);
    return update_session(&append);
}

int store_append(struct store *store, struct spool *rows, struct store_batch *batches, size_t count)
{
    const struct driver *driver = store->driver;
    int64_t next_id = 0;
    if (schema_create(store) || (driver->find_sequences && driver->find_sequences(store)) ||
        reserve_ids(store, batches, count, &next_id))
        return context_status(store->context);
    /* With its ids in hand, a writer can give up its turn and load alongside the others. */
    if (store->ids_sequenced && (commit(store) || driver->begin(store)))
        return context_status(store->context);
    for (size_t i = 0; i < count; i++)
        if (append_batch(store, rows, &batches[i], &next_id))
            return context_status(store->context);
    return store->rows_total ? commit(store) : 0;
}
