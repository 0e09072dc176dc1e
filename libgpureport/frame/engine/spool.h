/*
 * Holds what a sink is sent, until it is known to be wanted. An export may come down a pipe, and
 * only its end shows which session is the newest. Past a few MiB the spool moves to a nameless
 * temporary file; where there can be none, it stays in memory.
 */
#ifndef FRAME_ENGINE_SPOOL_H
#define FRAME_ENGINE_SPOOL_H

#include "base/entry.h"
#include "base/spill.h"
#include "frame/engine/packer.h"

struct engine_spool {
    struct sink sink; /* stands in for `target` */

    const struct sink *target;
    struct context *context;
    const char *source;
    struct packer packer;
    struct spill file;
    VECTOR(uint64_t) block_ends; /* in `file` */
    bool cannot_spill;
};

/* `spool` is zeroed. Every place that it is sent is in `source`. */
void engine_spool_start(struct engine_spool *spool, struct context *context, struct arena *arena,
                        const char *source, const struct sink *target);
/* Forgets what it holds and closes its file. Accepts a spool that was never started. */
void engine_spool_clear(struct engine_spool *spool);
/* The present end, as a place where a replay can start or stop. The start is 0. */
uint64_t engine_spool_mark(struct engine_spool *spool);
/* Sends the target what lies between two marks. Returns 0 or the context's error. */
int engine_spool_replay(struct engine_spool *spool, uint64_t from, uint64_t to);

#endif
