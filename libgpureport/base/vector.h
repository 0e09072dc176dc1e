/* Growing arrays in an arena. Zero is an empty vector; adding an item may move the others. */
#ifndef BASE_VECTOR_H
#define BASE_VECTOR_H

#include <string.h>

#include "base/arena.h"

#define VECTOR(type)                                                                               \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
    }

#define VECTOR_GROW(arena, vector)                                                                 \
    vector_grow((arena), &(vector)->items, &(vector)->capacity, sizeof *(vector)->items)

#define VECTOR_HAS_ROOM(arena, vector)                                                             \
    (((vector)->items && (vector)->count < (vector)->capacity) || VECTOR_GROW(arena, vector))

/* A pointer to a new, zeroed last item, or NULL. Evaluates `vector` more than once. */
#define VECTOR_ADD(arena, vector)                                                                  \
    (VECTOR_HAS_ROOM(arena, vector)                                                                \
         ? (memset(&(vector)->items[(vector)->count], 0, sizeof *(vector)->items),                 \
            &(vector)->items[(vector)->count++])                                                   \
         : NULL)

/* Appends `value`; a failure is left to the arena to report. */
#define VECTOR_PUSH(arena, vector, value)                                                          \
    (VECTOR_HAS_ROOM(arena, vector) ? (void)((vector)->items[(vector)->count++] = (value))         \
                                    : (void)0)

/* Not stable: `compare` must break ties, or the output would depend on the C library. */
#define VECTOR_SORT(vector, compare)                                                               \
    vector_sort((vector)->items, (vector)->count, sizeof *(vector)->items, (compare))

/* Removes the items for which `condition`, an expression of the index `at`, is false. */
#define VECTOR_KEEP(vector, at, condition)                                                         \
    do {                                                                                           \
        size_t kept_ = 0;                                                                          \
        for (size_t at = 0; (at) < (vector)->count; (at)++)                                        \
            if (condition)                                                                         \
                (vector)->items[kept_++] = (vector)->items[at];                                    \
        (vector)->count = kept_;                                                                   \
    } while (0)

#define VECTOR_RELEASE(arena, vector)                                                              \
    (arena_release((arena), (vector)->items), (vector)->items = NULL,                              \
     (void)((vector)->count = (vector)->capacity = 0))

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))

typedef VECTOR(const char *) string_vector;

bool vector_grow(struct arena *arena, void *items_address, size_t *capacity, size_t item_size);
void vector_sort(void *items, size_t count, size_t item_size,
                 int (*compare)(const void *, const void *));

#endif
