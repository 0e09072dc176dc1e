#include "parse/batch.h"

#include "base/scan.h"

enum { USUAL_BYTES = 64 << 10, MOST_LINES = 1024, MOST_ENTRIES = 128 };
_Static_assert((int)BURST_LINES_MAX <= (int)MOST_LINES, "an empty batch takes any burst");

static struct text keep(struct batch *batch, struct text text)
{
    char *copy = batch->bytes.data + batch->bytes.size;

    batch->bytes.size += text.size;
    return text.data ? (struct text){memcpy(copy, text.data, text.size), text.size} : text;
}

static bool has_room(const struct batch *batch, size_t size, size_t lines)
{
    return batch->bytes.size + size + SCAN_BYTES <= batch->bytes.capacity &&
           batch->lines.count + lines <= MOST_LINES;
}

static inline bool is_same_printer(const struct entry *last, const struct entry *entry)
{
    return text_same_name(last->node, entry->node) && last->place.source == entry->place.source &&
           last->node_implied == entry->node_implied && last->is_stderr == entry->is_stderr &&
           last->continues == entry->continues &&
           (last->time.size | entry->time.size ? text_same_name(last->time, entry->time) : true);
}

/* Leaves room for its text or lines. NULL if the batch is full. */
NOT_INLINE static struct batched_entry *add_entry(struct batch *batch, const struct entry *entry,
                                                  size_t text_size, size_t lines)
{
    struct arena *arena = batch->bytes.arena;
    const size_t size = text_size + entry->node.size + entry->time.size + entry->actor.size +
                        entry->label.size + entry->note.size;

    if (!batch->entries.count)
        buffer_reserve(&batch->bytes,
                       size + SCAN_BYTES > USUAL_BYTES ? size + SCAN_BYTES : USUAL_BYTES);
    if (!batch->lines.items)
        batch->lines.items = arena_resize(arena, NULL, MOST_LINES * sizeof *batch->lines.items);
    if (batch->entries.count == MOST_ENTRIES || !batch->lines.items ||
        !has_room(batch, size, lines) || !VECTOR_HAS_ROOM(arena, &batch->entries))
        return NULL;
    struct batched_entry *kept = &batch->entries.items[batch->entries.count++];
    kept->entry = *entry;
    kept->line_count = 0;
    kept->entry.node = keep(batch, entry->node);
    kept->entry.time = keep(batch, entry->time);
    return kept;
}

static bool add_without_lines(struct batch *batch, const struct entry *entry)
{
    struct batched_entry *kept = add_entry(batch, entry, entry->text.size, 0);

    if (!kept)
        return false;
    kept->entry.text = keep(batch, entry->text);
    kept->entry.actor = keep(batch, entry->actor);
    kept->entry.label = keep(batch, entry->label);
    kept->entry.note = keep(batch, entry->note);
    batch->open = NULL;
    return true;
}

bool batch_add(struct batch *batch, const struct entry *entry, const struct burst *given)
{
    if (!given)
        return add_without_lines(batch, entry);
    const struct burst burst = *given;
    const struct text first = burst.lines[0].text, last = burst.lines[burst.count - 1].text;
    const struct text all = {first.data, (uintptr_t)last.data - (uintptr_t)first.data + last.size};
    if (!batch->open || !is_same_printer(&batch->open->entry, entry) ||
        !has_room(batch, all.size, burst.count))
        batch->open = add_entry(batch, entry, all.size, burst.count);
    if (!batch->open)
        return false;

    const char *const copy = batch->bytes.data + batch->bytes.size;
    struct batched_line *kept = &batch->lines.items[batch->lines.count];
    for (size_t i = 0; i < burst.count; i++) {
        const struct text text = burst_text(&burst, i);
        kept[i].data = copy + ((uintptr_t)text.data - (uintptr_t)all.data);
        kept[i].size = (uint32_t)text.size;
        kept[i].number = burst.lines[i].number;
    }
    batch->lines.count += burst.count;
    batch->open->line_count += burst.count;
    keep(batch, all);
    return true;
}

void batch_filter(struct batch *batch, const struct dispatch *dispatch, struct recent_lines *recent)
{
    if (!batch->is_filtered)
        recent_lines_filter(recent, dispatch, batch->lines.items, batch->lines.count);
    batch->is_filtered = true;
}

int batch_dispatch(const struct batch *batch, struct dispatch *dispatch)
{
    int error = 0;

    for (size_t i = 0, first = 0; i < batch->entries.count && !error; i++) {
        const struct batched_entry *kept = &batch->entries.items[i];
        error = kept->line_count ? dispatch_lines(dispatch, &kept->entry,
                                                  &batch->lines.items[first], kept->line_count)
                                 : dispatch_entry(dispatch, &kept->entry);
        first += kept->line_count;
    }
    return error;
}

void batch_clear(struct batch *batch)
{
    buffer_clear(&batch->bytes);
    batch->entries.count = batch->lines.count = 0;
    batch->open = NULL;
    batch->is_filtered = false;
}
