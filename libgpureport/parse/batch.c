#include "parse/batch.h"

#include "base/scan.h"

enum { USUAL_BYTES = 128 << 10, MOST_LINES = 4096, MOST_BURSTS = 512 };

static struct text keep(struct batch *batch, struct text text)
{
    char *copy = batch->bytes.data + batch->bytes.size;

    batch->bytes.size += text.size;
    return text.data ? (struct text){memcpy(copy, text.data, text.size), text.size} : text;
}

static bool has_room(const struct batch *batch, size_t size)
{
    return batch->bytes.size + size + SCAN_BYTES <= batch->bytes.capacity &&
           batch->lines.count < MOST_LINES;
}

static bool continues_burst(const struct entry *last, const struct entry *entry)
{
    return entry->kind == ENTRY_LINE && last->kind == ENTRY_LINE &&
           last->place.source == entry->place.source && last->node_implied == entry->node_implied &&
           last->is_stderr == entry->is_stderr && last->continues == entry->continues &&
           text_same_name(last->node, entry->node) && text_same_name(last->time, entry->time);
}

/* Leaves room for the entry's text. NULL if the batch is full. */
static struct burst *start_burst(struct batch *batch, const struct entry *entry)
{
    const size_t size = entry->text.size + entry->node.size + entry->time.size + entry->actor.size +
                        entry->label.size + entry->note.size;

    if (!batch->bursts.count)
        buffer_reserve(&batch->bytes,
                       size + SCAN_BYTES > USUAL_BYTES ? size + SCAN_BYTES : USUAL_BYTES - 1);
    if (!has_room(batch, size) || batch->bursts.count == MOST_BURSTS ||
        !VECTOR_HAS_ROOM(batch->bytes.arena, &batch->bursts))
        return NULL;
    struct burst *burst = &batch->bursts.items[batch->bursts.count++];
    *burst = (struct burst){*entry, 0};
    burst->entry.node = keep(batch, entry->node);
    burst->entry.time = keep(batch, entry->time);
    if (entry->kind != ENTRY_LINE) {
        burst->entry.text = keep(batch, entry->text);
        burst->entry.actor = keep(batch, entry->actor);
        burst->entry.label = keep(batch, entry->label);
        burst->entry.note = keep(batch, entry->note);
    }
    return burst;
}

bool batch_add(struct batch *batch, const struct entry *entry)
{
    struct burst *burst =
        batch->bursts.count ? &batch->bursts.items[batch->bursts.count - 1] : NULL;

    if (!burst || !continues_burst(&burst->entry, entry) || !has_room(batch, entry->text.size))
        burst = start_burst(batch, entry);
    if (!burst || entry->kind != ENTRY_LINE)
        return burst;
    if (!VECTOR_HAS_ROOM(batch->bytes.arena, &batch->lines))
        return false;
    burst->line_count++;
    batch->lines.items[batch->lines.count++] =
        (struct batched_line){keep(batch, entry->text).data, entry->place.line,
                              (uint32_t)entry->text.size, .is_padded = true};
    return true;
}

int batch_dispatch(const struct batch *batch, struct dispatch *dispatch)
{
    int error = 0;

    for (size_t i = 0, first = 0; i < batch->bursts.count && !error; i++) {
        const struct burst *burst = &batch->bursts.items[i];
        if (burst->entry.kind != ENTRY_LINE)
            error = dispatch_entry(dispatch, &burst->entry);
        else if (burst->line_count)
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
}
