/* How many GPUs a node has, where the log leaves room for doubt or another source has a say. */
#ifndef FACTS_COUNTS_H
#define FACTS_COUNTS_H

#include "facts/facts.h"

/* Few machines have more, so a longer list with no ids in it is likelier to repeat itself. */
#define USUAL_GPUS_MAX 8

/* Once a node has its GPUs: folds what may be partitions, and notes a count that is a guess. */
void node_judge_count(struct facts *facts, struct node *node);

/* Whether the node's own tools or, with none, its exporter list the GPU now. */
bool gpu_is_counted(const struct device *gpu);
/* The list that holds those GPUs. */
const device_vector *node_counted_gpus(const struct node *node);
/* How many they are; unknown if the node may have more, or fewer. VENDOR_COUNT is all. */
struct reading node_gpu_count(const struct node *node, enum vendor vendor);
/* The whole GPUs of its GRES; unknown without a record, or where Slurm may count parts of them. */
struct reading node_slurm_gpus(const struct facts *facts, const struct node *node);

#endif
