/* Reads the engine's lines where they have no labels, as on the console, a step at a time. */
#ifndef FRAME_ENGINE_STEPS_H
#define FRAME_ENGINE_STEPS_H

#include "frame/frame.h"

struct engine_steps;

struct console_line {
    struct text source, text; /* `text` is without the "[source] " */
    struct text time;         /* only log-search gives one */
    uint64_t number;
};

/* Lives in the input's scratch arena. NULL when memory runs out. */
struct engine_steps *engine_steps_new(struct frame_input *input);

/* Each returns 0 or the context's error. */
int engine_steps_add(struct engine_steps *steps, struct text source, struct text time,
                     const struct burst *burst);
/* Adds the next piece of a very long line. */
int engine_steps_extend(struct engine_steps *steps, struct text piece);
int engine_steps_end(struct engine_steps *steps);

/* Sends the failures that a row with no prefix tells of. */
int engine_steps_send_failures(struct engine_steps *steps, uint64_t line, struct text message);

/* A source's turn lasts until another prints. These end the present one, and take it back. */
void engine_steps_end_turn(struct engine_steps *steps);
void engine_steps_drop_turn(struct engine_steps *steps);
/* Whether any node has had a transition. */
bool engine_steps_any_ended(const struct engine_steps *steps);

#endif
