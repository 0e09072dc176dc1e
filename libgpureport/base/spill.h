/* A nameless temporary file, for what has to wait and is too large for memory. */
#ifndef BASE_SPILL_H
#define BASE_SPILL_H

#include <stdint.h>

#include "base/text.h"

/* Zero is closed. The functions return 0 or a positive errno. */
struct spill {
    int descriptor;
    bool is_open;
    uint64_t size;
};

int spill_open(struct spill *spill, const char *folder);
/* After a failure, `size` counts none of the bytes. */
int spill_append(struct spill *spill, struct text bytes);
/* Reads exactly `size` bytes. */
int spill_read(const struct spill *spill, uint64_t offset, void *out, size_t size);
/* Accepts one that is closed. */
void spill_close(struct spill *spill);

#endif
