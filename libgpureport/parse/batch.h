/* Copies of entries, which the parsers take together and perhaps on another thread. */
#ifndef PARSE_BATCH_H
#define PARSE_BATCH_H

#include "parse/dispatch.h"

/* An entry, and how many of the batch's lines share it. */
struct burst {
    struct entry entry;
    size_t line_count;
};

/* Start one as {.bytes.arena = arena}. */
struct batch {
    struct buffer bytes; /* never moves, unless the batch is empty */
    VECTOR(struct burst) bursts;
    VECTOR(struct batched_line) lines;
};

/* False if it is full. An empty one takes any entry, unless memory runs out. */
bool batch_add(struct batch *batch, const struct entry *entry);
/* Returns 0 or the error of the dispatch's context. */
int batch_dispatch(const struct batch *batch, struct dispatch *dispatch);
void batch_clear(struct batch *batch);

#endif
