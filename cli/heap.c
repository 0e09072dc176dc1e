#include "heap.h"

#include <malloc.h>

void heap_tune(bool for_history)
{
#ifdef __GLIBC__
    mallopt(M_ARENA_MAX, for_history ? 2 : 1);
    mallopt(M_TRIM_THRESHOLD, 64 << 20);
#else
    (void)for_history;
#endif
}

void heap_trim(void)
{
#ifdef __GLIBC__
    malloc_trim(0);
#endif
}
