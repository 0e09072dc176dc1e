/* Copies of entries, which the parsers take together and perhaps on another thread. */
#ifndef PARSE_BATCH_H
#define PARSE_BATCH_H

#include "parse/recent_lines.h"

/* An entry, and how many of the batch's lines share it. */
struct batched_entry {
    struct entry entry;
    size_t line_count;
};

/* Start one as {.bytes.arena = arena}. */
struct batch {
    struct buffer bytes; /* never moves, unless the batch is empty */
    VECTOR(struct batched_entry) entries;
    struct {
        struct batched_line *items;
        size_t count;
    } lines;
    struct batched_entry *open; /* the last, if it is of lines */
    bool is_filtered;
};

/*
 * Adds an entry: with a burst if it is of lines, or else with NULL. False if the batch is full. An
 * empty one takes any, unless memory runs out.
 */
bool batch_add(struct batch *batch, const struct entry *entry, const struct burst *burst);
/* Does nothing the second time. */
void batch_filter(struct batch *batch, const struct dispatch *dispatch,
                  struct recent_lines *recent);
/* Once it is filtered. Returns 0 or the error of the dispatch's context. */
int batch_dispatch(const struct batch *batch, struct dispatch *dispatch);
void batch_clear(struct batch *batch);

#endif
