/* A hash map from bytes to pointers that iterates in the order of insertion. */
#ifndef BASE_MAP_H
#define BASE_MAP_H

#include <stdint.h>

#include "base/text.h"
#include "base/vector.h"

struct map_entry {
    struct text key; /* the map's own copy, with a NUL after it */
    void *value;
};

/* Zero is an empty map. Iterate over `entries`. */
struct map {
    VECTOR(struct map_entry) entries;
    struct map_slot *slots;
    size_t slot_count;
};

/* The value, or NULL. */
void *map_get(const struct map *map, struct text key);
/* The key's entry, added with a NULL value if it is new. Valid until the next addition. */
struct map_entry *map_add(struct arena *arena, struct map *map, struct text key);
/* The key's value, which is `size` zeroed bytes if the key is new. */
void *map_ensure(struct arena *arena, struct map *map, struct text key, size_t size);
/* Starts fetching what a search for the key will wait for, in a map too large for the cache. */
void map_expect(const struct map *map, struct text key);

uint64_t text_hash(struct text text);

#endif
