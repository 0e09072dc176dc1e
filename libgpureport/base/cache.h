#ifndef BASE_CACHE_H
#define BASE_CACHE_H

#include <stddef.h>

/* Has the processor start to load them. They need not exist. */
static inline void fetch_bytes(const void *start, size_t size)
{
    enum { CACHE_LINE_BYTES = 64 };

    for (size_t at = 0; at < size; at += CACHE_LINE_BYTES)
        __builtin_prefetch((const char *)start + at);
}

#endif
