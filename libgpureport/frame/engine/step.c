#include "frame/engine/step.h"

_Static_assert(STEP_MAX_BYTES <= UINT32_MAX, "a line's place in its step has 32 bits");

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
                    const struct sink *sink, struct entry entry)
{
    int error = 0;
    for (size_t i = first; i < end && !error; i++) {
        entry.text = step_text(step, i);
        entry.place.line = step->lines.items[i].number;
        if (checks_only ? text_starts(entry.text, "%") : !text_is(entry.text, ENGINE_STDERR_MARK))
            error = engine_send_line(sink, &entry);
    }
    return error;
}
