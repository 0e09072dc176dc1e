/* The parts of the topology section: where a job fits on a cluster of NVLink blocks. */
#ifndef SECTIONS_TOPOLOGY_TOPOLOGY_H
#define SECTIONS_TOPOLOGY_TOPOLOGY_H

#include "facts/slurm.h"
#include "sections/builtin.h"
#include "sections/slurm_display.h"

struct topology_options {
    size_t segment;
    size_t job_nodes;      /* 0 when no advice is wanted */
    const char *partition; /* NULL for all nodes */
};

struct block_use {
    const struct slurm_block *block;
    size_t nodes, idle, allocated;
    size_t ready;    /* of the idle ones, those that can start a job now */
    size_t unlisted; /* nodes of which the input gives no state */
    bool known;      /* otherwise `idle` and `allocated` are not zero but unknown */
};

/* The blocks, counted. */
struct topology {
    struct arena *scratch;
    const struct slurm *slurm;
    const struct topology_options *options;
    const struct nodelist *nodelist;
    VECTOR(struct block_use) blocks; /* in the order of the facts' blocks */
    size_t largest_block;
    bool known; /* some node of some block has a state */
};

/* Whether the options let the node count. One with no state (NULL) is in any partition. */
bool topology_includes(const struct topology *topology, const struct slurm_node *node);

/* A table drawn as a bar per row, which has the columns `label` and `value` declared. */
struct panel {
    const char *key, *title;
    const char *series, *series_title; /* optional: the column that groups the bars */
    const char *label, *label_title;
    const char *value, *value_title;
};

gpureport_block *topology_add_panel(gpureport_block *out, const struct panel *panel);

/* `idle` is in descending order. How many of them hold so many nodes in segments; 0 if all do not.
 */
size_t topology_fewest_blocks(const size_t *idle, size_t block_count, size_t nodes, size_t segment);
/* The same for a segment above the base block size, which spans neighbouring blocks. */
size_t topology_fewest_spanned_blocks(const struct topology *topology, size_t nodes,
                                      size_t segment);
int topology_compare_descending(const void *a, const void *b);

/* Each adds its panels to `out`. */
void topology_add_advice(gpureport_block *out, const struct topology *topology);
void topology_add_rack_view(gpureport_block *out, const struct topology *topology);
void topology_add_segments(gpureport_block *out, const struct topology *topology);
void topology_add_blocks(gpureport_block *out, const struct topology *topology);
void topology_add_states(gpureport_block *out, const struct topology *topology);
void topology_add_jobs(gpureport_block *out, const struct topology *topology);

static inline double topology_count(size_t count, bool known)
{
    return known ? (double)count : (double)NAN;
}

#endif
