/* Events or rows packed into blocks, each of which can be unpacked on its own. */
#include "frame/engine/spool.h"

#include "base/limits.h"

#define MEMORY_BYTES (2 * MIB) /* a smaller log never touches the disk */
#define BLOCK_BYTES (MIB / 8)  /* once it has, blocks stay in the processor's cache */
#define NULL_TEXT UINT32_MAX

/* After it come the size and bytes of each text whose bit is set in `changed`. */
struct record {
    uint64_t line;
    uint8_t changed, kind;
    bool node_implied, is_stderr, continues, ok, ignored;
    uint8_t padding;
};

static void forget_texts(struct engine_spool *spool)
{
    for (size_t i = 0; i < SPOOL_TEXTS; i++)
        spool->last_size[i] = NULL_TEXT;
}

static void start_block(struct engine_spool *spool)
{
    buffer_clear(&spool->block);
    forget_texts(spool);
}

static void spill(struct engine_spool *spool)
{
    /* /var/tmp comes first because /tmp is often memory. */
    static const char *const folders[] = {"/var/tmp", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(folders) && !spool->file.is_open; i++)
        spill_open(&spool->file, folders[i]);
    spool->cannot_spill =
        !spool->file.is_open || spill_append(&spool->file, buffer_text(&spool->block));
    if (spool->cannot_spill)
        return;
    VECTOR_PUSH(spool->block.arena, &spool->block_ends, spool->file.size);
    start_block(spool);
}

static int pack(struct engine_spool *spool, struct record record, const struct text *texts,
                size_t count)
{
    struct buffer *block = &spool->block;
    size_t most = sizeof record;
    for (size_t i = 0; i < count; i++)
        most += sizeof(uint32_t) + texts[i].size;
    if (block->capacity - block->size <= most && !buffer_reserve(block, most))
        return context_out_of_memory(spool->context);

    size_t at = block->size + sizeof record;
    for (size_t i = 0; i < count; i++) {
        const uint32_t size = texts[i].data ? (uint32_t)texts[i].size : NULL_TEXT;
        if (size == spool->last_size[i] &&
            (!texts[i].data || memcmp(texts[i].data, block->data + spool->last_at[i], size) == 0))
            continue;
        record.changed |= (uint8_t)(1U << i);
        memcpy(block->data + at, &size, sizeof size);
        spool->last_at[i] = at += sizeof size;
        spool->last_size[i] = size;
        if (texts[i].data)
            memcpy(block->data + at, texts[i].data, size);
        at += texts[i].size;
    }
    memcpy(block->data + block->size, &record, sizeof record);
    block->size = at;
    if (at >= (spool->file.is_open ? BLOCK_BYTES : MEMORY_BYTES) && !spool->cannot_spill)
        spill(spool);
    return 0;
}

static int pack_event(void *spool, const struct event *event)
{
    const struct text texts[] = {event->node,  event->text,  event->time,
                                 event->actor, event->label, event->note};
    const struct record record = {.line = event->place.line,
                                  .kind = (uint8_t)event->kind,
                                  .node_implied = event->node_implied,
                                  .is_stderr = event->is_stderr,
                                  .continues = event->continues,
                                  .ok = event->ok,
                                  .ignored = event->ignored};
    return pack(spool, record, texts, COUNT_OF(texts));
}

static int pack_row(void *spool, const struct log_row *row)
{
    const struct text texts[] = {row->timestamp, row->node_id, row->label,     row->action_name,
                                 row->level,     row->message, row->exit_code, row->duration_ms};
    return pack(spool, (struct record){.line = row->place.line}, texts, COUNT_OF(texts));
}

static int send_record(const struct engine_spool *spool, const struct record *record,
                       const struct text *texts)
{
    const struct sink *target = spool->target;
    const struct place place = {spool->source, record->line};
    if (target->row)
        return target->row(target->user,
                           &(struct log_row){place, texts[0], texts[1], texts[2], texts[3],
                                             texts[4], texts[5], texts[6], texts[7]});
    return target->event(target->user, &(struct event){.kind = (enum event_kind)record->kind,
                                                       .place = place,
                                                       .node = texts[0],
                                                       .text = texts[1],
                                                       .time = texts[2],
                                                       .actor = texts[3],
                                                       .label = texts[4],
                                                       .note = texts[5],
                                                       .node_implied = record->node_implied,
                                                       .is_stderr = record->is_stderr,
                                                       .continues = record->continues,
                                                       .ok = record->ok,
                                                       .ignored = record->ignored});
}

static int unpack(const struct engine_spool *spool, struct text block)
{
    struct text texts[SPOOL_TEXTS] = {{0}};
    int error = 0;
    for (size_t at = 0; !error && at < block.size;) {
        struct record record;
        memcpy(&record, block.data + at, sizeof record);
        at += sizeof record;
        for (size_t i = 0; record.changed >> i; i++) {
            if (!(record.changed >> i & 1))
                continue;
            uint32_t size;
            memcpy(&size, block.data + at, sizeof size);
            at += sizeof size;
            texts[i] = size == NULL_TEXT ? (struct text){0} : (struct text){block.data + at, size};
            at += texts[i].size;
        }
        error = send_record(spool, &record, texts);
    }
    return error;
}

/* Where the spilled block that holds `offset` ends. */
static uint64_t block_end(const struct engine_spool *spool, uint64_t offset)
{
    size_t low = 0, high = spool->block_ends.count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (spool->block_ends.items[middle] > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return spool->block_ends.items[low];
}

uint64_t engine_spool_mark(struct engine_spool *spool)
{
    forget_texts(spool);
    return spool->file.size + spool->block.size;
}

int engine_spool_replay(struct engine_spool *spool, uint64_t from, uint64_t to)
{
    struct buffer block = {.arena = spool->block.arena};
    int error = context_status(spool->context);
    while (!error && from < to && from < spool->file.size) {
        const uint64_t end = block_end(spool, from);
        const size_t size = (end < to ? end : to) - from;
        const int number = buffer_reserve(&block, size)
                               ? spill_read(&spool->file, from, block.data, size)
                               : ENOMEM;
        error = number ? context_fail_errno(spool->context, number,
                                            "cannot read the temporary copy of", spool->source)
                       : unpack(spool, (struct text){block.data, size});
        from += size;
    }
    buffer_release(&block);
    if (error || from == to)
        return error;
    return unpack(spool, (struct text){spool->block.data + (from - spool->file.size), to - from});
}

void engine_spool_start(struct engine_spool *spool, struct context *context, struct arena *arena,
                        const char *source, const struct sink *target)
{
    spool->sink =
        (struct sink){.event = pack_event, .row = target->row ? pack_row : NULL, .user = spool};
    spool->target = target;
    spool->context = context;
    spool->source = source;
    spool->block.arena = arena;
    start_block(spool);
}

void engine_spool_clear(struct engine_spool *spool)
{
    spill_close(&spool->file);
    spool->cannot_spill = false;
    spool->block_ends.count = 0;
    start_block(spool);
}
