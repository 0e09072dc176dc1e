/*
 * Memory that is freed all at once. A failed allocation returns NULL and is also remembered in
 * `failed`, so a lost string can never turn into a wrong report: the next status check fails.
 */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>

/* Zero is an empty arena. A scratch arena sets `parent`, which then learns of its failures. */
struct arena {
    struct arena *parent;
    struct arena_block *blocks;
    struct arena_block *_Atomic huge_chunks, *_Atomic prepared_chunk;
    char *next;
    size_t left;
    struct arena_spares *spares;
    unsigned chunk_count;
    bool failed;
    /* It may be handed another arena's memory, on a second thread, and so frees nothing early. */
    bool is_stand_in;
};

/* Zeroed and aligned for pointers and doubles. */
void *arena_alloc(struct arena *arena, size_t size);
void *arena_array(struct arena *arena, size_t count, size_t size);
/* A copy of the bytes with a NUL after them. */
char *arena_copy(struct arena *arena, const char *bytes, size_t size);
/* NULL gives NULL. */
char *arena_string(struct arena *arena, const char *string);
/* Takes back what arena_alloc() gave, for the next allocation of that size. */
void arena_recycle(struct arena *arena, void *memory, size_t size);

/* Like realloc and free, for memory that grows or dies early. The arena frees what is left. */
void *arena_resize(struct arena *arena, void *memory, size_t size);
void arena_release(struct arena *arena, void *memory);
/* Records that memory ran out elsewhere, such as in another library. */
void arena_fail(struct arena *arena);
/* Has the kernel clear a large arena's next chunk. One other thread may call it, to spare its user.
 */
void arena_prepare(struct arena *arena);
/* Takes over what the other has given out, and its failure, and leaves it empty. */
void arena_adopt(struct arena *arena, struct arena *other);
/* Leaves the arena empty and usable. */
void arena_free(struct arena *arena);

#define ARENA_NEW(arena, type) ((type *)arena_alloc((arena), sizeof(type)))

#endif
