/*
 * The console shows each command's output twice, line by line and then whole, with nothing to say
 * where a copy starts. This finds the copies among the lines of one step.
 */
#ifndef FRAME_ENGINE_COPIES_H
#define FRAME_ENGINE_COPIES_H

#include "frame/engine/step.h"

/* What a node's steps have shown of the way it is logged. */
enum copy_habit { HABIT_UNKNOWN, HABIT_TWO_COPIES, HABIT_ONE_COPY };

struct copy_hints {
    enum copy_habit habit;
    bool has_other_action; /* such as `print`, whose lines have no second copy */
    bool is_cut_off;       /* no transition ended the step */
};

/* One command's output: lines [first, end), of which those from `stderr_at` on are stderr. */
struct command {
    size_t first, stderr_at, end;
};

/* Start one as {.arena = arena}, and use it for any number of steps. */
struct copy_finder {
    struct arena *arena;
    VECTOR(struct command) commands; /* the result */
    enum copy_habit shown;           /* what this step alone proves */
    bool is_doubtful; /* halved only on a guess: 8 equal lines may be 8 GPUs, or 4 shown twice */

    VECTOR(uint64_t) sums; /* of the hashes of the lines before each */
};

void engine_find_copies(struct copy_finder *finder, const struct step *step,
                        struct copy_hints hints);

#endif
