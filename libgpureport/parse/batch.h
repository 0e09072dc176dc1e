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
    struct burst *open; /* the last, if it is of lines */
    bool is_filtered;
};

/* Nodes print much the same, so each thread keeps what the filter said of recent lines. */
struct recent_lines {
    struct recent_line {
        uint64_t wanting;
        bool is_noise;
        uint8_t size;
        char text[118];
    } by_hash[1024];
};

/* False if it is full. An empty one takes any entry, unless memory runs out. */
bool batch_add(struct batch *batch, const struct entry *entry);
/* Does nothing the second time. */
void batch_filter(struct batch *batch, const struct dispatch *dispatch,
                  struct recent_lines *recent);
/* Once it is filtered. Returns 0 or the error of the dispatch's context. */
int batch_dispatch(const struct batch *batch, struct dispatch *dispatch);
void batch_clear(struct batch *batch);

#endif
