/*
 * A large fleet is far larger than the processor's cache, and each pointer from a node to a value
 * is another wait for memory. So a walk over the nodes asks for the next ones ahead, a step each.
 */
#ifndef FACTS_FETCH_H
#define FACTS_FETCH_H

#include "base/cache.h"
#include "facts/probe.h"

/* What the walk reads, beside the first part of each node. */
enum fetch_reach {
    FETCH_FIRST_GPU, /* with its first values */
    FETCH_GPUS,      /* that, its other GPUs and the rest of the node */
};

/* The node at `index` of a vector that is walked in order. */
#define FETCH_NODE(nodes, index, reach) fetch_node((nodes)->items, (nodes)->count, (index), (reach))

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

    /* How many nodes ahead: each step reads what the one before has had time to fetch. */
    enum { VALUES = 2, DEVICES = 4, LIST = 6, PROBE = 8, PARTS = 10, NODE = 12 };

    if (index + NODE >= count)
        return *next;
    fetch_bytes(next[NODE],
                reach == FETCH_GPUS ? sizeof **next : offsetof(struct node, checked_at));
    __builtin_prefetch(next[PARTS]->name);
    __builtin_prefetch(next[PARTS]->observed.items);
    __builtin_prefetch(next[PARTS]->probing);
    __builtin_prefetch(fetch_probe(next[PROBE]));
    __builtin_prefetch(fetch_gpus(next[LIST])->items);
    const device_vector *gpus = fetch_gpus(next[DEVICES]);
    for (size_t i = 0; i < gpus->count && i < most; i++)
        fetch_bytes(gpus->items[i], sizeof **gpus->items);
    gpus = fetch_gpus(next[VALUES]);
    if (gpus->count && gpus->items[0]->observed.count)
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
