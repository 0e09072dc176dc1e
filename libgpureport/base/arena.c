#include "base/arena.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#include "base/cache.h"
#include "base/text.h"

/* Under AddressSanitizer each allocation is its own block, so that overruns are seen. */
#if defined(__SANITIZE_ADDRESS__)
#define SHARES_CHUNKS false
#elif defined(__has_feature)
#define SHARES_CHUNKS (!__has_feature(address_sanitizer))
#else
#define SHARES_CHUNKS true
#endif

enum { LARGEST_SHARED_BYTES = 1024, ALIGNMENT = 8 };
enum { SHARED_SIZES = LARGEST_SHARED_BYTES / ALIGNMENT + 1 };
/* Few chunks leave few holes between them. The later ones stay below what malloc would map. */
enum { FIRST_CHUNK_BYTES = 16 << 10, CHUNK_BYTES = 120 << 10 };
/* A fleet's model would cost a page fault for every node, so a large arena takes huge pages. */
enum { HUGE_PAGE_BYTES = 2 << 20, CHUNKS_BEFORE_HUGE_PAGES = 12 };
/* It also keeps objects of one size together, so that a walk over nodes meets only nodes. */
enum { SLAB_BYTES = 16 << 10, FETCHED_AHEAD_BYTES = 256 };

/* Heads every piece of heap memory that an arena owns. */
struct arena_block {
    struct arena_block *previous, *next;
};

/* Room for objects of one size. */
struct slab {
    char *next;
    size_t left;
};

/* What was given back, in a list for each size. */
struct arena_spares {
    struct spare {
        struct spare *next;
    } * by_size[SHARED_SIZES];
    struct slab *slabs; /* by size too, once the arena is large */
};

void arena_fail(struct arena *arena)
{
    for (; arena; arena = arena->parent)
        arena->failed = true;
}

static void *link_block(struct arena *arena, struct arena_block *block)
{
    *block = (struct arena_block){.next = arena->blocks};
    if (block->next)
        block->next->previous = block;
    arena->blocks = block;
    return block + 1;
}

static struct arena_block *unlink_block(struct arena *arena, void *memory)
{
    struct arena_block *block = (struct arena_block *)memory - 1;
    if (block->next)
        block->next->previous = block->previous;
    *(block->previous ? &block->previous->next : &arena->blocks) = block->next;
    return block;
}

static void *resize_block(struct arena *arena, void *memory, size_t size)
{
    struct arena_block *old = memory ? unlink_block(arena, memory) : NULL;
    struct arena_block *block = size < SIZE_MAX / 2 ? realloc(old, sizeof *block + size) : NULL;
    if (block)
        return link_block(arena, block);
    if (old)
        link_block(arena, old);
    arena_fail(arena);
    return NULL;
}

/* Recent kernels start a mapping of this size at a huge page's boundary. */
static struct arena_block *map_huge_chunk(void)
{
    void *chunk =
        mmap(NULL, HUGE_PAGE_BYTES, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);

    if (chunk == MAP_FAILED)
        return NULL;
    madvise(chunk, HUGE_PAGE_BYTES, MADV_HUGEPAGE);
    return memset(chunk, 0, sizeof(struct arena_block));
}

void arena_prepare(struct arena *arena)
{
    if (arena->huge_chunks && !arena->prepared_chunk)
        arena->prepared_chunk = map_huge_chunk();
}

static void *take_huge_chunk(struct arena *arena)
{
    struct arena_block *chunk = atomic_exchange(&arena->prepared_chunk, NULL);

    if (!chunk && !(chunk = map_huge_chunk())) {
        arena_fail(arena);
        return NULL;
    }
    chunk->next = arena->huge_chunks;
    arena->huge_chunks = chunk;
    return chunk + 1;
}

static void *take_cleared_end(struct arena *arena, size_t size)
{
    arena->left -= size;
    return memset(arena->next + arena->left, 0, size);
}

static bool add_chunk(struct arena *arena)
{
    const bool is_huge = arena->chunk_count >= CHUNKS_BEFORE_HUGE_PAGES;
    const size_t size = arena->chunk_count ? CHUNK_BYTES : FIRST_CHUNK_BYTES;
    char *chunk = is_huge ? take_huge_chunk(arena) : resize_block(arena, NULL, size);

    if (!chunk)
        return false;
    arena->next = chunk;
    arena->left = is_huge ? HUGE_PAGE_BYTES - sizeof(struct arena_block) : size;
    if (arena->chunk_count == 0)
        arena->spares = take_cleared_end(arena, sizeof *arena->spares);
    if (arena->chunk_count++ == CHUNKS_BEFORE_HUGE_PAGES)
        arena->spares->slabs = take_cleared_end(arena, SHARED_SIZES * sizeof(struct slab));
    return true;
}

static bool is_shared(size_t size)
{
    return SHARES_CHUNKS && size <= LARGEST_SHARED_BYTES;
}

static size_t in_words(size_t size)
{
    return size ? (size + ALIGNMENT - 1) / ALIGNMENT : 1;
}

/* Objects come from the front of a chunk and strings from its back, so neither needs padding. */
static char *take_from_chunk(struct arena *arena, size_t size)
{
    if (arena->left < size && !add_chunk(arena))
        return NULL;
    arena->left -= size;
    arena->next += size;
    return arena->next - size;
}

static char *take_from_slab(struct arena *arena, struct slab *slab, size_t size)
{
    if (slab->left < size) {
        slab->left = SLAB_BYTES - SLAB_BYTES % size;
        if (!(slab->next = take_from_chunk(arena, slab->left))) {
            slab->left = 0;
            return NULL;
        }
    }
    slab->left -= size;
    slab->next += size;
    fetch_bytes(slab->next + FETCHED_AHEAD_BYTES, size);
    return slab->next - size;
}

static void *take(struct arena *arena, size_t size)
{
    if (!is_shared(size))
        return resize_block(arena, NULL, size);
    const size_t words = in_words(size);
    struct arena_spares *spares = arena->spares;
    struct spare *spare = spares ? spares->by_size[words] : NULL;
    if (spare) {
        spares->by_size[words] = spare->next;
        __builtin_prefetch(spare->next, 1);
        return spare;
    }
    return spares && spares->slabs ? take_from_slab(arena, &spares->slabs[words], words * ALIGNMENT)
                                   : take_from_chunk(arena, words * ALIGNMENT);
}

static char *take_bytes(struct arena *arena, size_t size)
{
    if (!is_shared(size))
        return resize_block(arena, NULL, size);
    if (arena->left < size && !add_chunk(arena))
        return NULL;
    arena->left -= size;
    return arena->next + arena->left;
}

void arena_recycle(struct arena *arena, void *memory, size_t size)
{
    if (!is_shared(size) && !arena->is_stand_in) {
        free(unlink_block(arena, memory));
    } else if (is_shared(size) && arena->spares) {
        struct spare **list = &arena->spares->by_size[in_words(size)];
        *(struct spare *)memory = (struct spare){*list};
        *list = memory;
    }
}

/* What can be resized has its size before it, with that word counted. */
void *arena_resize(struct arena *arena, void *memory, size_t size)
{
    uint64_t *old = memory ? (uint64_t *)memory - 1 : NULL;
    const size_t whole = size < SIZE_MAX / 2 ? sizeof *old + size : SIZE_MAX;
    const bool stays_a_block = old && !is_shared(*old) && !is_shared(whole) && !arena->is_stand_in;
    uint64_t *resized = stays_a_block ? resize_block(arena, old, whole) : take(arena, whole);

    if (!resized)
        return NULL;
    if (old && !stays_a_block) {
        memcpy(resized, old, *old < whole ? *old : whole);
        arena_recycle(arena, old, *old);
    }
    *resized = whole;
    return resized + 1;
}

void arena_release(struct arena *arena, void *memory)
{
    uint64_t *sized = memory ? (uint64_t *)memory - 1 : NULL;
    if (sized)
        arena_recycle(arena, sized, *sized);
}

/* For a size that it knows, gcc would clear memory with an instruction that is slow to start. */
NOT_INLINE void *arena_alloc(struct arena *arena, size_t size)
{
    void *memory = take(arena, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void *arena_array(struct arena *arena, size_t count, size_t size)
{
    return arena_alloc(arena, size && count > SIZE_MAX / size ? SIZE_MAX : count * size);
}

char *arena_copy(struct arena *arena, const char *bytes, size_t size)
{
    char *copy = take_bytes(arena, size + 1);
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

void arena_adopt(struct arena *arena, struct arena *other)
{
    while (other->blocks)
        link_block(arena, unlink_block(other, other->blocks + 1));
    while (other->huge_chunks) {
        struct arena_block *chunk = other->huge_chunks;
        other->huge_chunks = chunk->next;
        chunk->next = arena->huge_chunks;
        arena->huge_chunks = chunk;
    }
    if (other->failed)
        arena_fail(arena);
    arena_free(other);
}

void arena_free(struct arena *arena)
{
    if (arena->prepared_chunk)
        munmap(arena->prepared_chunk, HUGE_PAGE_BYTES);
    for (struct arena_block *block = arena->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    for (struct arena_block *chunk = arena->huge_chunks, *next; chunk; chunk = next) {
        next = chunk->next;
        munmap(chunk, HUGE_PAGE_BYTES);
    }
    *arena = (struct arena){.parent = arena->parent};
}
