/* The names that a misspelt one may have meant. */
#ifndef BASE_NEAREST_H
#define BASE_NEAREST_H

#include "base/buffer.h"

enum { NEAREST_NAMES = 3 };

/* Start one as {.wanted = name}. It keeps the first few names at the least distance. */
struct nearest {
    struct text wanted;
    size_t distance, count;
    const char *names[NEAREST_NAMES];
};

/* The name must outlive `nearest`. */
void nearest_consider(struct nearest *nearest, const char *name);
/* "a, b or c" */
void nearest_write(struct buffer *out, const struct nearest *nearest);

#endif
