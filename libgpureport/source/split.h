/* Cuts clean bytes into numbered lines, and hands them on in batches. */
#ifndef SOURCE_SPLIT_H
#define SOURCE_SPLIT_H

#include "source/source.h"

/* Start one as {.take = take, .user = user}. */
struct splitter {
    source_lines_fn take;
    void *user;
    uint64_t number;
    bool mid_line; /* the last one was a piece */
};

/* Delivers what it can of `*rest` and leaves the remainder there. Returns what `take` does. */
int split_lines(struct splitter *splitter, struct text *rest, bool is_last);

#endif
