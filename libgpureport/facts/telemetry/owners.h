/* What the sources of owners share: counting a node's GPUs, and giving them out. */
#ifndef FACTS_TELEMETRY_OWNERS_H
#define FACTS_TELEMETRY_OWNERS_H

#include "facts/telemetry.h"

size_t node_count_listed(const struct node *node);
/* Adds GPUs like `pattern`, whose observations they borrow, until the node has `count`. */
void node_fill(struct telemetry *telemetry, struct node *node, int64_t count,
               const struct device *pattern);
/* Some of the node's GPUs are held, and no source says which: none is known to be free. */
void node_doubt_free_gpus(struct telemetry *telemetry, struct node *node, const char *why);

/* Each keeps what the GPU has, and accepts NULL. */
void gpu_note(struct telemetry *telemetry, struct device *gpu, const char *note);
void gpu_set_model(struct telemetry *telemetry, struct device *gpu, const char *model,
                   struct origin origin);

/* Whether the GPU has an index or UUID, and is not just one of a count. */
bool gpu_is_identified(const struct device *gpu);
bool gpu_has_holder(const struct device *gpu, const struct workload *workload);
/* Adds an owner with a share of the GPU, once. */
void gpu_hold(struct telemetry *telemetry, struct device *gpu, struct workload *workload,
              double share);
/* Gives the GPU's holders equal shares, where no source says more. */
void gpu_split_equally(struct device *gpu);

#endif
