#include "report/retries.h"

struct held_record {
    struct gpureport_record record;
    const uint64_t *last_attempt; /* of its command on its node; NULL if it names none */
};

struct held_records {
    struct arena arena;
    struct map last_attempts;
    struct buffer key;
    VECTOR(struct held_record) records;
};

static uint64_t *last_attempt_of(struct held_records *held, const struct gpureport_record *record)
{
    buffer_clear(&held->key);
    buffer_add_string(&held->key, record->node);
    buffer_add_byte(&held->key, '\0');
    buffer_add_string(&held->key, record->command);
    return map_ensure(&held->arena, &held->last_attempts, buffer_text(&held->key),
                      sizeof(uint64_t));
}

int retries_hold(struct context *context, struct held_records **held,
                 const struct gpureport_record *record)
{
    if (!*held && (*held = ARENA_NEW(&context->arena, struct held_records))) {
        (*held)->arena.parent = &context->arena;
        (*held)->key.arena = &(*held)->arena;
    }
    if (!*held)
        return context_status(context);

    struct arena *arena = &(*held)->arena;
    struct held_record kept = {*record, NULL};
    uint64_t *last = record->command ? last_attempt_of(*held, record) : NULL;
    if (last && *last < record->attempt)
        *last = record->attempt;
    kept.last_attempt = last;
    kept.record.node = arena_string(arena, record->node);
    kept.record.label = arena_string(arena, record->label);
    kept.record.time = arena_string(arena, record->time);
    kept.record.message = record->message_size
                              ? arena_copy(arena, record->message, record->message_size)
                              : arena_string(arena, record->message);
    kept.record.command = kept.record.source = NULL;
    VECTOR_PUSH(arena, &(*held)->records, kept);
    return context_status(context);
}

int retries_replay(const struct held_records *held,
                   int (*take)(void *user, const struct gpureport_record *record), void *user)
{
    int error = 0;
    for (size_t i = 0; held && i < held->records.count && !error; i++) {
        const struct held_record *kept = &held->records.items[i];
        if (!kept->last_attempt || *kept->last_attempt == kept->record.attempt)
            error = take(user, &kept->record);
    }
    return error;
}

void retries_free(struct held_records *held)
{
    if (held)
        arena_free(&held->arena);
}
