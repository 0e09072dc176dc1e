/*
 * Lets a long log be parsed on a second thread while this one reads and frames it. The source and
 * the frame get a context of their own, whose events, warnings and failure reach the target in the
 * order in which they happened. A report is therefore the same with one thread or two.
 */
#ifndef FRAME_RELAY_H
#define FRAME_RELAY_H

#include "base/conveyor.h"
#include "frame/event.h"

struct relay {
    struct context context; /* for the source and the frame */
    struct sink sink;       /* stands in for `target` */

    struct context *target_context;
    const struct sink *target;
    size_t passed_bytes, passed_warnings;
    struct conveyor *conveyor; /* NULL while events go straight through */
    char *block;
    size_t block_size;
};

/* The target must not want rows, nor call any code of the host's. */
void relay_start(struct relay *relay, struct context *target_context, const struct sink *target);
/* Waits until the target has had everything, and so may be touched until the next event. */
void relay_catch_up(struct relay *relay);
/* Catches up, and leaves the first failure on the target's context. */
void relay_end(struct relay *relay);

#endif
