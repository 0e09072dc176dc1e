/*
 * A large fleet is far larger than the processor's cache, and each pointer from a node to a value
 * is another wait for memory. So a walk over the nodes asks for the next ones ahead, a step each.
 */
#ifndef FACTS_FETCH_H
#define FACTS_FETCH_H

#include "facts/probe.h"

/* What the walk reads, beside the first part of each node. */
enum fetch_reach {
    FETCH_FIRST_GPU, /* with its first values */
    FETCH_GPUS,      /* that, its other GPUs and the rest of the node */
};

/* The node at `index` of a vector that is walked in order. */
#define FETCH_NODE(nodes, index, reach) fetch_node((nodes)->items, (nodes)->count, (index), (reach))

static inline void fetch_bytes(const void *start, size_t size)
{
    enum { CACHE_LINE = 64 };
#pragma GCC unroll 16
    for (size_t at = 0; at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)start + at);
}

static inline const struct probe *fetch_probe(const struct node *node)
{
    const struct probing *probing = node->probing;
    if (!probing)
        return NULL;
    return probing->open[VENDOR_NVIDIA] ? probing->open[VENDOR_NVIDIA]
                                        : probing->merged[VENDOR_NVIDIA];
}

static inline const device_vector *fetch_gpus(const struct node *node)
{
    const struct probe *probe = fetch_probe(node);
    return probe ? &probe->listed : node->all_gpus.count ? &node->all_gpus : &node->gpus;
}

ALWAYS_INLINE struct node *fetch_node(struct node *const *nodes, size_t count, size_t index,
                                      enum fetch_reach reach)
{
    struct node *const *const next = nodes + index;
    const size_t most = reach == FETCH_GPUS ? 8 : 1;

    if (index + 12 >= count)
        return *next;
    fetch_bytes(next[12], reach == FETCH_GPUS ? sizeof **next : offsetof(struct node, checked_at));
    __builtin_prefetch(next[10]->name);
    __builtin_prefetch(next[10]->observed.items);
    __builtin_prefetch(next[10]->probing);
    __builtin_prefetch(fetch_probe(next[8]));
    __builtin_prefetch(fetch_gpus(next[6])->items);
    const device_vector *gpus = fetch_gpus(next[4]);
    for (size_t i = 0; i < gpus->count && i < most; i++)
        fetch_bytes(gpus->items[i], sizeof **gpus->items);
    gpus = fetch_gpus(next[2]);
    if (gpus->count)
        fetch_bytes(gpus->items[0]->observed.items, FEW_OBSERVATIONS * sizeof(struct observation));
    return *next;
}

/* The same after merging, for a walk that has only the node. */
static inline void fetch_ahead_of(const struct facts *facts, const struct node *node)
{
    if (node->rank < facts->nodes.count)
        FETCH_NODE(&facts->nodes, node->rank, FETCH_FIRST_GPU);
}

#endif
