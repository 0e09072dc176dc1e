/* How few base blocks Slurm could place a job's segments in. */
#include "base/order.h"
#include "sections/topology/topology.h"

/* A base block, within the two planned sizes that lie on either side of a segment's. */
struct member {
    size_t outer, inner; /* a segment stays in one outer block, and fills the fewest inner ones */
    size_t ready, ready_in_inner;
};

int topology_compare_descending(const void *a, const void *b)
{
    return ORDER(*(const size_t *)b, *(const size_t *)a);
}

size_t topology_fewest_blocks(const size_t *idle, size_t block_count, size_t nodes, size_t segment)
{
    size_t placed = 0, blocks = 0;
    while (blocks < block_count && placed < nodes)
        placed += idle[blocks++] / segment * segment;
    return placed >= nodes ? blocks : 0;
}

static int compare_members(const void *left, const void *right)
{
    const struct member *a = left, *b = right;

    if (a->outer != b->outer)
        return ORDER(a->outer, b->outer);
    return a->ready_in_inner != b->ready_in_inner ? ORDER(b->ready_in_inner, a->ready_in_inner)
                                                  : ORDER(a->inner, b->inner);
}

/* Each outer block's members come together, those of its emptiest inner block first. */
static void sort_members(struct member *members, size_t count)
{
    vector_sort(members, count, sizeof *members, compare_members);
    for (size_t first = 0, end; first < count; first = end) {
        size_t ready = 0;
        for (end = first; end < count && members[end].inner == members[first].inner; end++)
            ready += members[end].ready;
        for (size_t i = first; i < end; i++)
            members[i].ready_in_inner = ready;
    }
    vector_sort(members, count, sizeof *members, compare_members);
}

/* Finds the planned levels below and above the segment; past the last, the cluster is one block. */
static void find_levels(const struct slurm *slurm, size_t segment, unsigned *inner, unsigned *outer)
{
    *inner = 0;
    for (*outer = 1; *outer < 32; ++*outer) {
        if (!(slurm->block_levels >> *outer & 1))
            continue;
        if (ldexp((double)slurm->block_size, (int)*outer) >= (double)segment)
            return;
        *inner = *outer;
    }
}

/* No two segments share an inner block here, so what it finds does fit, though more might. */
size_t topology_fewest_spanned_blocks(const struct topology *topology, size_t nodes, size_t segment)
{
    const size_t count = topology->blocks.count;
    struct member *members = arena_array(topology->scratch, count, sizeof *members);
    size_t *ready = arena_array(topology->scratch, count, sizeof *ready);
    size_t placed = 0, blocks = 0;
    unsigned inner, outer;

    if (!members || !ready)
        return 0;
    find_levels(topology->slurm, segment, &inner, &outer);
    for (size_t i = 0; i < count; i++) {
        const struct block_use *use = &topology->blocks.items[i];
        const uint64_t position = use->block->position;
        members[i] = (struct member){position >> outer, position >> inner, .ready = use->ready};
    }
    sort_members(members, count);

    const size_t inner_size = (size_t)topology->slurm->block_size << inner;
    for (size_t first = 0, end; first < count && placed < nodes; first = end) {
        size_t inners_left = (segment + inner_size - 1) / inner_size;
        for (end = first; end < count && members[end].outer == members[first].outer; end++) {
            if (end > first && members[end].inner != members[end - 1].inner && --inners_left == 0)
                break;
            ready[end - first] = members[end].ready;
        }
        vector_sort(ready, end - first, sizeof *ready, topology_compare_descending);
        const size_t used = topology_fewest_blocks(ready, end - first, segment, 1);
        placed += used ? segment : 0;
        blocks += used;
    }
    return placed >= nodes ? blocks : 0;
}
