/* What the inventory's tables and totals both say of a GPU or a node. */
#include "facts/slurm.h"
#include "sections/inventory/inventory.h"

void gpu_list_holders(struct arena *arena, const struct device *gpu, holding_vector *holders)
{
    holders->count = 0;
    for (size_t i = 0; i < gpu->use->holdings.count; i++) {
        const struct holding *holding = &gpu->use->holdings.items[i];
        const holding_vector *tenants = &holding->workload->tenants;
        if (!holding->workload->is_reservation)
            VECTOR_PUSH(arena, holders, *holding);
        for (size_t j = 0; j < tenants->count; j++)
            VECTOR_PUSH(arena, holders, tenants->items[j]);
    }
    holdings_sort(holders);
}

bool gpu_is_busy_without_owner(const struct device *gpu)
{
    return gpu_state(gpu) == GPU_UNALLOCATED &&
           device_number(gpu, ATTR_UTILIZATION).value >= IDLE_PERCENT;
}

bool node_is_out(const struct node *node)
{
    return node->is_down || node->status == GPUREPORT_FAIL;
}

size_t node_hidden_faults(const struct node *node)
{
    size_t known = 0, all = node->unhealthy_gpus;

    for (size_t i = 0; i < node->all_gpus.count; i++)
        known += node->all_gpus.items[i]->listed && node->all_gpus.items[i]->use->fault;
    return all > known ? all - known : 0;
}

const char *inventory_job_name(const struct inventory *inventory, const struct workload *workload)
{
    const struct slurm_job *job =
        workload->kind == WORKLOAD_JOB
            ? slurm_find_job(inventory->telemetry->facts->slurm, text_of(workload->name))
            : NULL;
    return job ? job->name : NULL;
}

gpureport_block *inventory_add_column(gpureport_block *table, const char *key, const char *title,
                                      bool has_values)
{
    return gpureport_add_column(table, key, has_values ? title : NULL);
}

gpureport_block *inventory_add_figure(gpureport_block *table, const char *key, const char *title)
{
    gpureport_block *column = gpureport_add_column(table, key, title);
    gpureport_hint(column, "align", "right");
    return column;
}

void inventory_put_measure(struct inventory *inventory, gpureport_block *row, const char *key,
                           struct reading reading, const char *unit)
{
    gpureport_put_number(row, key, reading_or_nan(reading));
    if (!reading.known)
        return;
    buffer_clear(&inventory->text);
    number_write_grouped(&inventory->text, reading.value, 0);
    buffer_add_string(&inventory->text, unit);
    gpureport_put_display(row, key, buffer_string(&inventory->text));
}
