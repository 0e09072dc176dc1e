/* The parts of the cluster section: what is free on a Slurm cluster now. */
#ifndef SECTIONS_CLUSTER_CLUSTER_H
#define SECTIONS_CLUSTER_CLUSTER_H

#include "facts/slurm.h"
#include "sections/builtin.h"
#include "sections/slurm_display.h"

typedef VECTOR(const struct slurm_node *) node_vector;

/* Which nodes to show. Zero lets all of them through. */
struct cluster_filter {
    const char *partitions, *gpu_types; /* lists joined by commas */
    uint32_t statuses;                  /* a bit per enum slurm_status */
    struct nodelist names, report_names;

    /* What a job needs on one node. */
    const char *job_gpu_type;
    int64_t job_gpus, job_cpus, job_mb;
    struct map
        failing; /* by Slurm's names: the same input shows a fault, so no job should go there */
};

enum cluster_match { MATCH_NO, MATCH_UNKNOWN, MATCH_YES };

/* Reads the section's options. Returns the context's status. */
int cluster_filter_read(struct context *context, struct cluster_filter *filter);
enum cluster_match cluster_filter_match(const struct cluster_filter *filter,
                                        const struct slurm_node *node);
/* Writes what the job needs, such as "2 A100 GPUs, 16 CPUs and 128 GB"; nothing without one. */
void cluster_filter_write_job(struct buffer *out, const struct cluster_filter *filter);

/* "GPU" for an untyped one. */
static inline const char *cluster_type_name(const struct slurm_gpus *gpus)
{
    return gpus->type ? gpus->type : "GPU";
}

/* Each adds its blocks to `out`, and may use `scratch` for as long as it runs. */
void cluster_add_nodes(gpureport_block *out, struct arena *scratch, const node_vector *nodes,
                       const struct cluster_filter *filter);
void cluster_add_stranded(gpureport_block *out, struct arena *scratch, const node_vector *nodes);

/* The totals by resource: as data and a chart, and as the boxes of the text report. */
struct map cluster_tally(struct arena *scratch, const node_vector *nodes);
void cluster_add_summary(gpureport_block *out, const struct map *tallies);
void cluster_add_boxes(gpureport_block *out, struct arena *scratch, const struct map *tallies);

#endif
