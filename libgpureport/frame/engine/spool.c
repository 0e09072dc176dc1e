#include "frame/engine/spool.h"

#include "base/limits.h"

#define MEMORY_BYTES (2 * MIB) /* a smaller log never touches the disk */
#define BLOCK_BYTES (MIB / 8)  /* once it has, blocks stay in the processor's cache */

static void start_block(struct engine_spool *spool)
{
    buffer_clear(&spool->packer.block);
    packer_cut(&spool->packer);
}

static void spill(struct engine_spool *spool)
{
    /* /var/tmp comes first because /tmp is often memory. */
    static const char *const folders[] = {"/var/tmp", "/tmp"};
    for (size_t i = 0; i < COUNT_OF(folders) && !spool->file.is_open; i++)
        spill_open(&spool->file, folders[i]);
    spool->cannot_spill =
        !spool->file.is_open || spill_append(&spool->file, buffer_text(&spool->packer.block));
    if (spool->cannot_spill)
        return;
    VECTOR_PUSH(spool->packer.block.arena, &spool->block_ends, spool->file.size);
    start_block(spool);
}

static int packed(struct engine_spool *spool, bool fits)
{
    if (spool->packer.block.size >= (spool->file.is_open ? BLOCK_BYTES : MEMORY_BYTES) &&
        !spool->cannot_spill)
        spill(spool);
    return fits ? 0 : context_out_of_memory(spool->context);
}

static int pack_entry(void *user, const struct entry *entry)
{
    struct engine_spool *spool = user;
    return packed(spool, packer_add_entry(&spool->packer, entry));
}

static int pack_row(void *user, const struct log_row *row)
{
    struct engine_spool *spool = user;
    return packed(spool, packer_add_row(&spool->packer, row));
}

/* Where the spilled block that holds `offset` ends. */
static uint64_t block_end(const struct engine_spool *spool, uint64_t offset)
{
    size_t low = 0, high = spool->block_ends.count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (spool->block_ends.items[middle] > offset)
            high = middle;
        else
            low = middle + 1;
    }
    return spool->block_ends.items[low];
}

uint64_t engine_spool_mark(struct engine_spool *spool)
{
    packer_cut(&spool->packer);
    return spool->file.size + spool->packer.block.size;
}

int engine_spool_replay(struct engine_spool *spool, uint64_t from, uint64_t to)
{
    struct buffer block = {.arena = spool->packer.block.arena};
    int error = context_status(spool->context);
    while (!error && from < to && from < spool->file.size) {
        const uint64_t end = block_end(spool, from);
        const size_t size = (end < to ? end : to) - from;
        const int number = buffer_reserve(&block, size)
                               ? spill_read(&spool->file, from, block.data, size)
                               : ENOMEM;
        error = number ? context_fail_errno(spool->context, number,
                                            "cannot read the temporary copy of", spool->source)
                       : packed_send((struct text){block.data, size}, spool->source, spool->target);
        from += size;
    }
    buffer_release(&block);
    if (error || from == to)
        return error;
    return packed_send(
        (struct text){spool->packer.block.data + (from - spool->file.size), to - from},
        spool->source, spool->target);
}

void engine_spool_start(struct engine_spool *spool, struct context *context, struct arena *arena,
                        const char *source, const struct sink *target)
{
    spool->sink =
        (struct sink){.entry = pack_entry, .row = target->row ? pack_row : NULL, .user = spool};
    spool->target = target;
    spool->context = context;
    spool->source = source;
    spool->packer.block.arena = arena;
    start_block(spool);
}

void engine_spool_clear(struct engine_spool *spool)
{
    spill_close(&spool->file);
    spool->cannot_spill = false;
    spool->block_ends.count = 0;
    start_block(spool);
}
