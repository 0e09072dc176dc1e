#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Under AddressSanitizer each allocation is its own block, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__)
#define SHARES_CHUNKS false
#elif defined(__has_feature)
#define SHARES_CHUNKS (!__has_feature(address_sanitizer))
#else
#define SHARES_CHUNKS true
#endif

enum { CHUNK_BYTES = 8 * 1024, LARGEST_SHARED_BYTES = CHUNK_BYTES / 8, ALIGNMENT = 8 };

/* Heads every piece of heap memory that an arena owns. */
struct arena_block {
    struct arena_block *previous, *next;
};

struct arena_spare {
    struct arena_spare *next;
    size_t size;
};

void arena_fail(struct arena *arena)
{
    for (; arena; arena = arena->parent)
        arena->failed = true;
}

static void link_block(struct arena *arena, struct arena_block *block)
{
    *block = (struct arena_block){.next = arena->blocks};
    if (block->next)
        block->next->previous = block;
    arena->blocks = block;
}

static struct arena_block *unlink_block(struct arena *arena, void *memory)
{
    struct arena_block *block = (struct arena_block *)memory - 1;
    if (block->next)
        block->next->previous = block->previous;
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    return block;
}

void *arena_resize(struct arena *arena, void *memory, size_t size)
{
    struct arena_block *old = memory ? unlink_block(arena, memory) : NULL;
    struct arena_block *block = size < SIZE_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (!block) {
        if (old)
            link_block(arena, old);
        arena_fail(arena);
        return NULL;
    }
    link_block(arena, block);
    return block + 1;
}

void arena_release(struct arena *arena, void *memory)
{
    if (memory)
        free(unlink_block(arena, memory));
}

void arena_recycle(struct arena *arena, void *memory, size_t size)
{
    struct arena_spare *spare = memory;
    if (!SHARES_CHUNKS || size > LARGEST_SHARED_BYTES) {
        arena_release(arena, memory);
    } else if (size >= sizeof *spare) {
        *spare = (struct arena_spare){arena->spares, size};
        arena->spares = spare;
    }
}

static char *take(struct arena *arena, size_t size, size_t alignment)
{
    if (!SHARES_CHUNKS || size > LARGEST_SHARED_BYTES)
        return arena_resize(arena, NULL, size);
    struct arena_spare *spare = arena->spares;
    if (spare && size <= spare->size && size * 2 >= spare->size) {
        arena->spares = spare->next;
        return (char *)spare;
    }
    if (arena->left < size + alignment) {
        arena->next = arena_resize(arena, NULL, CHUNK_BYTES);
        arena->left = arena->next ? CHUNK_BYTES : 0;
        if (!arena->next)
            return NULL;
    }
    const size_t padding = (alignment - (uintptr_t)arena->next) & (alignment - 1);
    char *memory = arena->next + padding;
    arena->next = memory + size;
    arena->left -= padding + size;
    return memory;
}

void *arena_alloc(struct arena *arena, size_t size)
{
    void *memory = take(arena, size, ALIGNMENT);
    return memory ? memset(memory, 0, size) : NULL;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    return arena_alloc(arena, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

char *arena_copy(struct arena *arena, const char *bytes, size_t size)
{
    char *copy = take(arena, size + 1, 1);
    if (!copy)
        return NULL;
    if (size)
        memcpy(copy, bytes, size);
    copy[size] = '\0';
    return copy;
}

char *arena_string(struct arena *arena, const char *string)
{
    return string ? arena_copy(arena, string, strlen(string)) : NULL;
}

void arena_free(struct arena *arena)
{
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *arena = (struct arena){.parent = arena->parent};
}
