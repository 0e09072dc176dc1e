/* Streaming a session's rows, and checking them against the record of what was ingested. */
#include "base/limits.h"
#include "base/number.h"
#include "base/steps.h"
#include "store/driver.h"

#define MOST_PLACED_ROWS 65536
#define SELECT_NEEDED "SELECT id, timestamp, node_id, label, message"
#define OF_SESSION " FROM {logs} WHERE {in_session} ORDER BY id"

enum {
    CELL_ID,
    CELL_TIMESTAMP,
    CELL_NODE_ID,
    CELL_LABEL,
    CELL_MESSAGE,
    CELL_ACTION_NAME,
    CELL_LEVEL,
    CELL_EXIT_CODE,
    CELL_DURATION_MS
};

/* The ids that one input was given. */
struct id_range {
    int64_t first, last;
};

struct pass {
    struct store *store;
    struct store_reader *reader;
    bool ingested;
    VECTOR(struct id_range) inputs;
    size_t input; /* the first that has not ended */
    int64_t last_id;
    const char *source;         /* of that input, once a row of places has named it */
    struct steps_reader places; /* of the rows after `placed_id` */
    int64_t placed_id;
    struct buffer places_row;
};

static int take_input(void *user, const struct text *cells)
{
    struct pass *pass = user;
    struct store *store = pass->store;
    struct id_range range;
    if (!number_parse_int(cells[0], &range.first) || !number_parse_int(cells[1], &range.last) ||
        range.first < 0 || range.last < range.first)
        return store_fail(store, -EBADMSG, TEXT("the record of ingested inputs is damaged"),
                          "restore the database from a backup");
    VECTOR_PUSH(&store->arena, &pass->inputs, range);
    store->rows_total += (uint64_t)(range.last - range.first) + 1;
    return context_status(store->context);
}

/* Whether the id belongs to a finished ingest. Ends the inputs that lie before it. */
static bool reach_input(struct pass *pass, int64_t id)
{
    const struct store_reader *reader = pass->reader;
    for (; pass->input < pass->inputs.count; pass->input++) {
        const struct id_range range = pass->inputs.items[pass->input];
        if (id <= range.last)
            return id >= range.first;
        pass->source = NULL;
        pass->places = (struct steps_reader){0};
        if (reader->input_end && reader->input_end(reader->user))
            break;
    }
    return false;
}

static int take_places(struct pass *pass, int64_t id, struct text message)
{
    struct text steps, name;
    if (!text_split(message, "\n", &steps, &name))
        return 0;
    buffer_clear(&pass->places_row);
    buffer_add(&pass->places_row, steps);
    pass->places = (struct steps_reader){buffer_text(&pass->places_row), .separator = ' '};
    pass->placed_id = id;
    if (!pass->source)
        pass->source = pass->reader->input_start(pass->reader->user, name);
    return context_status(pass->store->context);
}

/* By its id, since rows before it may have been lost. */
static void place_row(struct pass *pass, int64_t id, struct log_row *row)
{
    while (pass->placed_id < id && id - pass->placed_id <= MOST_PLACED_ROWS &&
           steps_next(&pass->places))
        pass->placed_id++;
    if (pass->placed_id != id || !pass->source)
        return;
    row->place = (struct place){pass->source, pass->places.line};
    row->line_steps = text_from(pass->places.tail, strlen(","));
}

static int take_row(void *user, const struct text *cells)
{
    struct pass *pass = user;
    struct store *store = pass->store;
    int64_t id = 0;
    if (!number_parse_int(cells[CELL_ID], &id) || id <= pass->last_id)
        return store_fail(store, -EBADMSG, TEXT("the rows do not come in the order of their ids"),
                          "the file is damaged, or `id` is not a column of unique integers");
    pass->last_id = id;
    if (pass->ingested && !reach_input(pass, id)) {
        map_add(&store->arena, &pass->reader->stray_nodes, cells[CELL_NODE_ID]);
        return context_status(store->context);
    }
    struct log_row row = {.place = {store->name, (uint64_t)id},
                          .timestamp = cells[CELL_TIMESTAMP],
                          .node_id = cells[CELL_NODE_ID],
                          .label = cells[CELL_LABEL],
                          .action_name = cells[CELL_ACTION_NAME],
                          .level = cells[CELL_LEVEL],
                          .message = cells[CELL_MESSAGE],
                          .exit_code = cells[CELL_EXIT_CODE],
                          .duration_ms = cells[CELL_DURATION_MS]};
    if (row.message.size + row.label.size > LIMIT_RECORD_BYTES)
        return context_fail_at(store->context, -E2BIG, row.place,
                               "the row is over the limit of %zu MiB", LIMIT_RECORD_BYTES / MIB);
    if (store_count_row(store, row.message.size))
        return context_status(store->context);
    if (pass->ingested && text_is(row.label, PLACES_LABEL))
        return take_places(pass, id, row.message);
    place_row(pass, id, &row);
    return pass->reader->row(pass->reader->user, &row);
}

static int take_failure(void *user, const struct text *cells)
{
    const struct store_reader *reader = user;
    return reader->failure(reader->user, cells[0], cells[1]);
}

static void read_failures(struct store *store, const struct store_session *session,
                          struct store_reader *reader)
{
    enum table_kind kind = TABLE_ABSENT;
    if (store->driver->find_table(store, TABLE_RESULTS, &kind) == 0 && kind != TABLE_ABSENT)
        sql_run(store, (struct query){.sql = "SELECT node_id, reason FROM {results} WHERE "
                                             "session_id = $1 AND status = 'FAILED' ORDER BY id",
                                      .values = {sql_value(store, session->id)},
                                      .row = take_failure,
                                      .user = reader});
}

int store_read(struct store *store, const struct store_session *session,
               struct store_reader *reader)
{
    struct pass pass = {.store = store,
                        .reader = reader,
                        .ingested = session->ingested,
                        .last_id = -1,
                        .places_row.arena = &store->arena};
    struct query query = {.values = {sql_value(store, session->id)}, .user = &pass};
    struct context *own = store->context;
    store->context = reader->context ? reader->context : own;
    store->rows_done = store->rows_total = 0;
    if (session->ingested) {
        query.sql = "SELECT first_id, first_id + row_count - 1 FROM {inputs} "
                    "WHERE session_id = $1 ORDER BY first_id";
        query.row = take_input;
        sql_run(store, query);
    }
    if (store->driver->plan_read)
        store->driver->plan_read(store);
    query.sql = reader->all_columns ? SELECT_NEEDED
                    ", action_name, level, exit_code, duration_ms" OF_SESSION
                                    : SELECT_NEEDED OF_SESSION;
    query.row = take_row;
    if (sql_run(store, query) == 0 && session->ingested) {
        reach_input(&pass, INT64_MAX);
        reader->missing_rows = store->rows_total - store->rows_done;
    }
    if (reader->failure && !session->ingested && !context_status(store->context))
        read_failures(store, session, reader);
    VECTOR_RELEASE(&store->arena, &pass.inputs);
    buffer_release(&pass.places_row);
    const int error = context_status(store->context);
    store->context = own;
    return error;
}
