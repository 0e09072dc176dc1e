#include "base/vector.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

bool vector_grow(struct arena *arena, void *items_address, size_t *capacity, size_t item_size)
{
    /* memcpy reads and writes the typed pointer without breaking the aliasing rules. */
    char *items;
    memcpy(&items, items_address, sizeof items);
    const size_t larger = *capacity ? *capacity * 2 : item_size > sizeof items ? 2 : 8;
    items =
        arena_resize(arena, items, larger > SIZE_MAX / item_size ? SIZE_MAX : larger * item_size);
    if (!items)
        return false;
    memcpy(items_address, &items, sizeof items);
    *capacity = larger;
    return true;
}

void vector_sort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *))
{
    /* Most lists arrive in order, and one pass shows it. */
    for (size_t i = 1; i < count; i++) {
        const char *item = (const char *)items + i * item_size;
        if (compare(item - item_size, item) > 0) {
            qsort(items, count, item_size, compare);
            return;
        }
    }
}
