/* The lines that a node has printed in its present step, held until the step ends. */
#ifndef FRAME_ENGINE_STEP_H
#define FRAME_ENGINE_STEP_H

#include "base/limits.h"
#include "frame/engine/message.h"

#define STEP_MAX_BYTES (2 * LIMIT_RECORD_BYTES) /* both copies of the largest row */

struct step_line {
    uint32_t start, size; /* in the step's `bytes` */
    uint64_t number;
};

/* Its lines lie end to end, and none is blank. */
struct step {
    struct buffer bytes;
    VECTOR(struct step_line) lines;
    char time[ENGINE_TIME_SIZE];
    size_t time_size;
    struct step *next_free;
};

/* Steps are reused, so that memory follows the nodes in flight. Start one as {.arena = arena}. */
struct step_pool {
    struct arena *arena;
    struct step *free;
};

/* An empty step, or NULL when memory runs out. */
struct step *step_take(struct step_pool *pool, struct text time);
void step_give_back(struct step_pool *pool, struct step *step);
static inline struct text step_text(const struct step *step, size_t index)
{
    const struct step_line *line = &step->lines.items[index];
    return (struct text){step->bytes.data + line->start, line->size};
}

static inline bool step_has_room(const struct step *step, size_t size)
{
    return step->bytes.size + size + step->lines.count * sizeof(struct step_line) <= STEP_MAX_BYTES;
}

/* These two need room for the text. */
static inline void step_add_line(struct step *step, struct text text, uint64_t number)
{
    const uint32_t start = (uint32_t)step->bytes.size;
    buffer_add(&step->bytes, text);
    const struct step_line line = {start, (uint32_t)step->bytes.size - start, number};
    if (step->lines.count < step->lines.capacity)
        step->lines.items[step->lines.count++] = line;
    else
        VECTOR_PUSH(step->bytes.arena, &step->lines, line);
}
void step_extend_last_line(struct step *step, struct text piece);

/* Keeps the first `count` lines at most. */
void step_truncate(struct step *step, size_t count);

/* Sends `entry` for each line in [first, end) but the mark before stderr, or only for checks. */
int step_send_lines(const struct step *step, size_t first, size_t end, bool checks_only,
                    const struct sink *sink, struct entry *entry);

#endif
