/* The values that make a GPU faulty, whichever source gave them. */
#ifndef FACTS_FAULTS_H
#define FACTS_FAULTS_H

#include "facts/facts.h"

/* A flag that is set, a count above zero, or a text other than `healthy`. */
struct fault {
    const char *rule;
    enum gpureport_status severity;
    enum action action;
    const char
        *summary;      /* faults with the same one share a finding, where `word` tells them apart */
    const char *brief; /* what the inventory says of a GPU that fails so */
    const char *advice; /* if it is not the rule's */
    const char *word, *healthy;
};

/* NULL if the value is no fault. */
const struct fault *fault_of(const struct observation *observation);
/* The observation_bit() of each attribute that can be one. */
uint64_t fault_bits(void);
/* The gravest fault that makes the GPU unusable, or NULL. */
const struct fault *gpu_failure(const struct device *gpu);
/* How many of its NVLinks are down while others are up. */
double gpu_links_down(const struct device *gpu);
/* False only where none of these GPUs of the node can have a link down or unlisted. */
bool node_may_have_links_down(const struct node *node, const device_vector *gpus);
/* Notes on each of the node's GPUs why it cannot be used. */
void node_mark_faults(struct facts *facts, struct node *node);

#endif
