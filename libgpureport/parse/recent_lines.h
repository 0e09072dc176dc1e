/* Nodes print much the same but for the digits, so what the filter said of a line is kept. */
#ifndef PARSE_RECENT_LINES_H
#define PARSE_RECENT_LINES_H

#include "parse/dispatch.h"

enum { RECENT_LINE_BYTES = 128, RECENT_LINE_BITS = 9 };

/* Zero is empty. Each thread needs its own. */
struct recent_lines {
    struct recent_line {
        struct filter_answer answer;
        uint32_t size;
        char shape[RECENT_LINE_BYTES]; /* from lane_without_digits() */
    } by_hash[1 << RECENT_LINE_BITS];
};

/* Gives each the answer of dispatch_filter(), and says whether it is like the last. */
void recent_lines_filter(struct recent_lines *recent, const struct dispatch *dispatch,
                         struct batched_line *lines, size_t count);

#endif
