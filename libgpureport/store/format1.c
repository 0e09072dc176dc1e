#include "store/format1.h"

#include "base/number.h"
#include "store/runs.h"

#define FIND_SESSIONS                                                                              \
    "SELECT s.id FROM {sessions} s JOIN {runs} r ON r.session_id = s.id WHERE NOT EXISTS (SELECT " \
    "1 FROM {logs} WHERE session_id = s.id AND label = '" PLACES_LABEL "' AND id = (SELECT "       \
    "min(first_id) FROM {inputs} WHERE session_id = s.id)) AND "

struct stored_input {
    char *digest;
    int64_t last_id;
    uint64_t content;
};

struct stored_session {
    struct store *store;
    VECTOR(struct stored_input) inputs;
    size_t at;
};

uint64_t row_content(const struct text *cells)
{
    static const char *const derived[] = {"output-end", "failure", "doubt", "rename", "gap"};
    const struct text label = cells[COLUMN_LABEL], message = cells[COLUMN_MESSAGE];
    const struct text second = text_head(cells[COLUMN_TIMESTAMP], strlen("2026-01-30 10:00:00"));
    for (size_t i = 0; text_is(label, "gpureport:event") && i < COUNT_OF(derived); i++)
        if (text_starts(message, derived[i]))
            return 0;
    if (text_is(label, "log-WARNING") && text_starts(message, "Failed on "))
        return 0;
    return (text_hash(message) + text_hash(second)) * (text_hash(cells[COLUMN_NODE_ID]) | 1);
}

static int take_input(void *user, const struct text *cells)
{
    struct stored_session *session = user;
    struct arena *arena = &session->store->arena;
    struct stored_input input = {.digest = arena_copy(arena, cells[0].data, cells[0].size)};
    if (cells[0].size == DIGEST_HEX_BYTES && number_parse_int(cells[1], &input.last_id))
        VECTOR_PUSH(arena, &session->inputs, input);
    return context_status(session->store->context);
}

static int take_row(void *user, const struct text *cells)
{
    struct stored_session *session = user;
    int64_t id = 0;
    number_parse_int(cells[COLUMN_COUNT], &id);
    while (session->at < session->inputs.count && session->inputs.items[session->at].last_id < id)
        session->at++;
    if (session->at < session->inputs.count)
        session->inputs.items[session->at].content += row_content(cells);
    return 0;
}

static struct text key_of(const uint64_t *content)
{
    return (struct text){(const char *)content, sizeof *content};
}

/* Adds the session's inputs to `digests`, by their content. */
static void read_session(struct store *store, const char *id, struct map *digests)
{
    struct stored_session session = {.store = store};
    sql_run(store, (struct query){"SELECT digest, first_id + row_count - 1 FROM {inputs} "
                                  "WHERE session_id = $1 ORDER BY first_id",
                                  {id},
                                  take_input,
                                  &session});
    sql_run(store,
            (struct query){"SELECT " LOG_COLUMNS ", id FROM {logs} WHERE {in_session} ORDER BY id",
                           {id},
                           take_row,
                           &session});
    for (size_t i = 0; i < session.inputs.count; i++) {
        const struct stored_input *input = &session.inputs.items[i];
        struct map_entry *entry =
            input->content ? map_add(&store->arena, digests, key_of(&input->content)) : NULL;
        if (entry && !entry->value)
            entry->value = input->digest;
    }
}

struct found_sessions {
    struct arena *arena;
    string_vector ids;
};

static int take_session(void *user, const struct text *cells)
{
    struct found_sessions *found = user;
    VECTOR_PUSH(found->arena, &found->ids, arena_copy(found->arena, cells[0].data, cells[0].size));
    return 0;
}

int format1_match_inputs(struct store *store, struct store_batch *batch)
{
    struct found_sessions found = {.arena = &store->arena};
    struct query find = {FIND_SESSIONS "s.id = (SELECT max(id) FROM {sessions})",
                         .row = take_session, .user = &found};
    struct map digests = {0};
    if (batch->run || batch->start_kind != START_UNKNOWN) {
        find.sql = batch->run ? FIND_SESSIONS "r.name = $1" : FIND_SESSIONS "s.ended_at = $1";
        find.values[0] = batch->run ? batch->run : batch->ended_at;
    }
    sql_run(store, find);
    for (size_t i = 0; i < found.ids.count; i++)
        read_session(store, found.ids.items[i], &digests);
    for (size_t i = 0; i < batch->inputs.count; i++) {
        struct spooled_input *input = &batch->inputs.items[i];
        const char *digest = map_get(&digests, key_of(&input->content));
        if (digest)
            memcpy(input->digest, digest, sizeof input->digest);
    }
    return context_status(store->context);
}

static int take_collection_time(void *user, const struct text *cells)
{
    int64_t *latest_us = user;
    struct text before, written;
    struct timestamp time;
    if (text_split(cells[0], "GPUREPORT_TIME: ", &before, &written) &&
        timestamp_parse(text_trim(text_head(written, text_find_byte(written, '\n'))),
                        DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK &&
        time.utc_us > *latest_us)
        *latest_us = time.utc_us;
    return 0;
}

int format1_order_session(struct store *store, struct store_session *session)
{
    const char *id = sql_value(store, session->id);
    int64_t found = 0, collected_us = 0;
    if (sql_number(store, (struct query){.sql = FIND_SESSIONS "s.id = $1", .values = {id}},
                   &found) ||
        !found)
        return context_status(store->context);
    /* Of its first few nodes, so that a stale one is outvoted. */
    sql_run(store,
            (struct query){
                .sql = "SELECT message FROM {logs} WHERE session_id = $1 AND message LIKE "
                       "'%GPUREPORT_TIME: %' "
                       "AND id < (SELECT min(first_id) + 2000 FROM {inputs} WHERE session_id = $1) "
                       "ORDER BY id LIMIT 5",
                .values = {id},
                .row = take_collection_time,
                .user = &collected_us});
    if (collected_us && collected_us < session->order_us - DAY_US)
        session->order_us = collected_us;
    return context_status(store->context);
}
