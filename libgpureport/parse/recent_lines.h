/* Nodes print much the same but for the digits, so what the filter said of a line is kept. */
#ifndef PARSE_RECENT_LINES_H
#define PARSE_RECENT_LINES_H

#include "parse/dispatch.h"

enum { RECENT_LINE_BYTES = 128, RECENT_LINE_BITS = 9 };

/* Zero is empty. Each thread needs its own. */
struct recent_lines {
    struct recent_line {
        uint64_t wanting;
        uint32_t size;
        bool may_be_read;
        char shape[RECENT_LINE_BYTES]; /* with 0 for each digit */
    } by_hash[1 << RECENT_LINE_BITS];
};

/* Has the effect of dispatch_filter() on each. */
void recent_lines_filter(struct recent_lines *recent, const struct dispatch *dispatch,
                         struct batched_line *lines, size_t count);

#endif
