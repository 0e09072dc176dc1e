/* Lines travel several at a time, from the source to the parsers. */
#ifndef BASE_BURST_H
#define BASE_BURST_H

#include <stdint.h>

#include "base/text.h"

struct source_line {
    struct text text; /* without its line end; valid during the call */
    uint64_t number;
    bool continues; /* a piece of a very long line: the next one is more of it */
};

enum { BURST_LINES_MAX = 128 };

/* Consecutive lines of one node, at least one, whose texts lie in order in one piece of memory. */
struct burst {
    const struct source_line *lines;
    size_t count;
    size_t margin; /* the bytes that start each line and that the node did not print */
};

static inline struct text burst_text(const struct burst *burst, size_t index)
{
    const struct text text = burst->lines[index].text;
    return burst->margin ? (struct text){text.data + burst->margin, text.size - burst->margin}
                         : text;
}

#endif
