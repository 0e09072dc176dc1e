/*
 * Joins each node's lines into a few rows, since a row for each line takes more room than the line.
 * A node's lines keep their order, and so do all lines of a log in which nodes do not interleave.
 */
#ifndef FRAME_ENGINE_JOINER_H
#define FRAME_ENGINE_JOINER_H

#include "base/entry.h"

/* Start one as {.arena.parent, .take, .user}. */
struct engine_joiner {
    struct arena arena; /* of the rows that wait */
    log_row_fn take;
    void *user;
    VECTOR(struct joined_row *) rows;
    struct map open_rows; /* by node */
    size_t held_bytes;
};

/* Each returns 0, or what `take` did. */

/* Takes an entry for which engine_can_join() holds. All until a flush are of one source. */
int engine_joiner_add(struct engine_joiner *joiner, const struct entry *line);
/* Hands over the rows, in the order of their first lines. */
int engine_joiner_flush(struct engine_joiner *joiner);

#endif
