/* The parts of the inventory section. */
#ifndef SECTIONS_INVENTORY_INVENTORY_H
#define SECTIONS_INVENTORY_INVENTORY_H

#include "facts/telemetry.h"
#include "sections/builtin.h"

/* The GPUs that pass the filters, by cluster, node and index. */
struct inventory {
    struct telemetry *telemetry;
    struct arena *scratch;
    struct buffer text;
    VECTOR(const struct device *) gpus;
    VECTOR(const struct node *) unlisted; /* not ok, and with no GPU that any source lists */
    bool filtered;
    bool has_clusters, has_interconnects, has_pools; /* some row knows one */
};

/* Declares a column that people see only if some row has a value for it. */
gpureport_block *inventory_add_column(gpureport_block *table, const char *key, const char *title,
                                      bool has_values);
/* Declares a column of numbers, which stays on the right even if all of them are unknown. */
gpureport_block *inventory_add_figure(gpureport_block *table, const char *key, const char *title);
/* Sets a cell that people see as a rounded number with `unit` after it. */
void inventory_put_measure(struct inventory *inventory, gpureport_block *row, const char *key,
                           struct reading reading, const char *unit);
/* GPUs that are unhealthy, though no source says which. */
size_t node_hidden_faults(const struct node *node);
/* What Slurm calls the job that `workload` is, or NULL. */
const char *inventory_job_name(const struct inventory *inventory, const struct workload *workload);
/* It fails or is offline, so its unallocated GPUs are not free. */
bool node_is_out(const struct node *node);
bool gpu_is_busy_without_owner(const struct device *gpu);
/* Who holds a GPU: the tenants of a reservation stand in its place. */
void gpu_list_holders(struct arena *arena, const struct device *gpu, holding_vector *holders);

void inventory_emit_totals(struct inventory *inventory, gpureport_block *out);
void inventory_emit_gpus(struct inventory *inventory, gpureport_block *out);
void inventory_emit_workloads(struct inventory *inventory, gpureport_block *out);

#endif
