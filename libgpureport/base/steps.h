/* Line numbers as the steps between them, where "1*197" is 197 steps of 1. This form is stored. */
#ifndef BASE_STEPS_H
#define BASE_STEPS_H

#include <stdint.h>

#include "base/buffer.h"

/* Start one with its buffer's arena and its separator. */
struct steps_writer {
    struct buffer text;
    char separator;
    uint64_t line; /* the last that was added */
    int64_t step, repeats;
};

void steps_add(struct steps_writer *steps, uint64_t line);
/* Writes out the steps so far, so that the next stands alone. */
struct text steps_end(struct steps_writer *steps);

struct steps_reader {
    struct text rest;
    char separator;
    uint64_t line;
    int64_t step, repeats;
    struct text tail; /* what follows the last step's digits, before the separator */
};

/* Reads the next step and its repeats. False at the end, or where they are garbled. */
bool steps_read(struct steps_reader *steps);

/* Moves `line` on; without a further step it stays. */
static inline bool steps_next(struct steps_reader *steps)
{
    if (steps->repeats <= 0 && (!steps->rest.size || !steps_read(steps)))
        return false;
    steps->repeats--;
    steps->line += (uint64_t)steps->step;
    return true;
}

#endif
