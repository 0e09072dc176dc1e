#include "parse/batch.h"

#include "base/scan.h"

enum { USUAL_BYTES = 64 << 10, MOST_LINES = 1024, MOST_BURSTS = 128 };

static struct text keep(struct batch *batch, struct text text)
{
    char *copy = batch->bytes.data + batch->bytes.size;

    batch->bytes.size += text.size;
    return text.data ? (struct text){memcpy(copy, text.data, text.size), text.size} : text;
}

static bool has_room(const struct batch *batch, size_t size)
{
    return batch->bytes.size + size + SCAN_BYTES <= batch->bytes.capacity &&
           batch->lines.count < batch->lines.capacity;
}

static inline bool continues_burst(const struct entry *last, const struct entry *entry)
{
    return entry->kind == ENTRY_LINE && last->place.source == entry->place.source &&
           last->node_implied == entry->node_implied && last->is_stderr == entry->is_stderr &&
           last->continues == entry->continues && text_same_name(last->node, entry->node) &&
           (last->time.size | entry->time.size ? text_same_name(last->time, entry->time) : true);
}

/* Leaves room for the entry's line, if it is one. False if the batch is full. */
NOT_INLINE static bool start_burst(struct batch *batch, const struct entry *entry)
{
    struct arena *arena = batch->bytes.arena;
    const size_t size = entry->text.size + entry->node.size + entry->time.size + entry->actor.size +
                        entry->label.size + entry->note.size;

    if (!batch->bursts.count)
        buffer_reserve(&batch->bytes,
                       size + SCAN_BYTES > USUAL_BYTES ? size + SCAN_BYTES : USUAL_BYTES);
    if (batch->lines.count == MOST_LINES || batch->bursts.count == MOST_BURSTS ||
        !VECTOR_HAS_ROOM(arena, &batch->lines) || !has_room(batch, size) ||
        !VECTOR_HAS_ROOM(arena, &batch->bursts))
        return false;
    struct burst *burst = &batch->bursts.items[batch->bursts.count++];
    burst->entry = *entry;
    burst->line_count = 0;
    burst->entry.node = keep(batch, entry->node);
    burst->entry.time = keep(batch, entry->time);
    batch->open = entry->kind == ENTRY_LINE ? burst : NULL;
    if (!batch->open) {
        burst->entry.text = keep(batch, entry->text);
        burst->entry.actor = keep(batch, entry->actor);
        burst->entry.label = keep(batch, entry->label);
        burst->entry.note = keep(batch, entry->note);
    }
    return true;
}

bool batch_add(struct batch *batch, const struct entry *entry)
{
    if (!(batch->open && continues_burst(&batch->open->entry, entry) &&
          has_room(batch, entry->text.size)) &&
        !start_burst(batch, entry))
        return false;
    if (batch->open) {
        struct batched_line *line = &batch->lines.items[batch->lines.count++];
        batch->open->line_count++;
        line->number = entry->place.line;
        line->size = (uint32_t)entry->text.size;
        line->data = batch->bytes.data + batch->bytes.size;
        keep(batch, entry->text);
    }
    return true;
}

/* By its two ends and its middle, which tell most lines apart. It has at least eight bytes. */
static struct recent_line *place_of(struct recent_lines *recent, const struct batched_line *line)
{
    const size_t last = line->size - sizeof(uint64_t);
    uint64_t hash = last;

    for (size_t i = 0; i <= 2; i++) {
        uint64_t word;
        memcpy(&word, line->data + last * i / 2, sizeof word);
        hash = (hash ^ word) * UINT64_C(0x9E3779B97F4A7C15);
    }
    return &recent->by_hash[(hash >> 40) % COUNT_OF(recent->by_hash)];
}

void batch_filter(struct batch *batch, const struct dispatch *dispatch, struct recent_lines *recent)
{
    const size_t count = batch->is_filtered ? 0 : batch->lines.count;

    for (size_t i = 0; i < count; i++) {
        struct batched_line *line = &batch->lines.items[i];
        struct recent_line *known =
            line->size >= sizeof(uint64_t) && line->size <= sizeof known->text
                ? place_of(recent, line)
                : NULL;
        if (known && known->size == line->size &&
            memcmp(known->text, line->data, line->size) == 0) {
            line->is_filtered = true;
            line->is_noise = known->is_noise;
            line->wanting = known->wanting;
            continue;
        }
        dispatch_filter(dispatch, line);
        if (known) {
            known->wanting = line->wanting;
            known->is_noise = line->is_noise;
            known->size = (uint8_t)line->size;
            memcpy(known->text, line->data, line->size);
        }
    }
    batch->is_filtered = true;
}

int batch_dispatch(const struct batch *batch, struct dispatch *dispatch)
{
    int error = 0;

    for (size_t i = 0, first = 0; i < batch->bursts.count && !error; i++) {
        const struct burst *burst = &batch->bursts.items[i];
        if (burst->entry.kind != ENTRY_LINE)
            error = dispatch_entry(dispatch, &burst->entry);
        else
            error = dispatch_lines(dispatch, &burst->entry, &batch->lines.items[first],
                                   burst->line_count);
        first += burst->line_count;
    }
    return error;
}

void batch_clear(struct batch *batch)
{
    buffer_clear(&batch->bytes);
    batch->bursts.count = batch->lines.count = 0;
    batch->open = NULL;
    batch->is_filtered = false;
}
