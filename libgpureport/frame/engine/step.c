#include "frame/engine/step.h"

#include "source/source.h"

_Static_assert(STEP_MAX_BYTES <= UINT32_MAX, "a line's place in its step has 32 bits");

/* A longer line is sent by itself, and perhaps in pieces. */
#define USUAL_LINE_BYTES (SOURCE_PIECE_BYTES / BURST_LINES_MAX)
/* Most steps print little, so the room for one that printed much would lie idle. */
#define LARGEST_REUSED_BYTES ((size_t)16 << 10)

struct step *step_take(struct step_pool *pool, struct text time)
{
    struct step *step = pool->free;
    if (step)
        pool->free = step->next_free;
    else if (!(step = ARENA_NEW(pool->arena, struct step)))
        return NULL;
    step->bytes.arena = pool->arena;
    step->time_size = text_head(time, sizeof step->time).size;
    if (step->time_size)
        memcpy(step->time, time.data, step->time_size);
    return step;
}

void step_give_back(struct step_pool *pool, struct step *step)
{
    step_truncate(step, 0);
    if (step->bytes.capacity > LARGEST_REUSED_BYTES) {
        buffer_release(&step->bytes);
        VECTOR_RELEASE(pool->arena, &step->lines);
    }
    step->next_free = pool->free;
    pool->free = step;
}

void step_extend_last_line(struct step *step, struct text piece)
{
    struct step_line *line = &step->lines.items[step->lines.count - 1];
    buffer_add(&step->bytes, piece);
    line->size = (uint32_t)step->bytes.size - line->start;
}

void step_truncate(struct step *step, size_t count)
{
    if (count < step->lines.count) {
        step->bytes.size = step->lines.items[count].start;
        step->lines.count = count;
    }
}

int step_send_lines(const struct step *step, size_t first, size_t end, bool checks_only,
                    const struct sink *sink, struct entry *entry)
{
    struct source_line lines[BURST_LINES_MAX];
    struct burst burst = {.lines = lines};
    int error = 0;

    for (size_t i = first; i < end && !error; i++) {
        const struct source_line line = {step_text(step, i), step->lines.items[i].number, false};
        const bool is_sent =
            checks_only ? text_starts(line.text, "%") : !text_is(line.text, ENGINE_STDERR_MARK);
        const bool joins = is_sent && line.text.size <= USUAL_LINE_BYTES;
        if (joins)
            lines[burst.count++] = line;
        if (burst.count && (!joins || burst.count == BURST_LINES_MAX || i + 1 == end)) {
            error = sink_send_burst(sink, entry, &burst);
            burst.count = 0;
        }
        if (is_sent && !joins && !error) {
            entry->text = line.text;
            entry->place.line = line.number;
            error = engine_send_line(sink, entry);
        }
    }
    return error;
}
