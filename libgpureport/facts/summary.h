/* What each rule would otherwise walk a node's GPUs to learn. */
#ifndef FACTS_SUMMARY_H
#define FACTS_SUMMARY_H

#include "facts/device.h"

/* GPUs that are of one kind, have one driver, and are known in the same way. */
struct gpu_kind {
    const struct device *gpu; /* the first */
    size_t count;
};

struct summary {
    VECTOR(struct gpu_kind) kinds; /* of its counted GPUs */
    /* By observation_bit(): what any of its GPUs may show, and what may differ among them. */
    uint64_t shown, uneven;
    bool has_faults;
};

/* The last step of merging. Only attributes that plugins declare are observed after it. */
void node_summarise(struct facts *facts, struct node *node);

/* How many of these GPUs of the node, from the first, show all its values of some attributes. */
static inline size_t summary_sample_size(const struct summary *summary, const device_vector *gpus,
                                         uint64_t attributes_asked)
{
    if (!(summary->shown & attributes_asked))
        return 0;
    return summary->uneven & attributes_asked ? gpus->count : gpus->count > 0;
}

#endif
