/* The inventory's rows: one for each GPU, and one for each workload. */
#include "base/order.h"
#include "facts/slurm.h"
#include "sections/inventory/inventory.h"

static const char *note_of(struct buffer *out, const struct device *gpu)
{
    buffer_clear(out);
    const char *const notes[] = {gpu->use->fault,
                                 gpu_is_busy_without_owner(gpu) ? "busy with no owner" : NULL,
                                 gpu->use->note};
    for (size_t i = 0; i < COUNT_OF(notes); i++)
        if (notes[i])
            buffer_printf(out, "%s%s", out->size ? "; " : "", notes[i]);
    const struct event *xid = gpu_gravest_xid(gpu);
    if (xid && !text_starts(text_of(gpu->use->fault), "Xid"))
        buffer_printf(out, "%slast Xid %d", out->size ? "; " : "", xid->code);
    return out->size ? buffer_string(out) : NULL;
}

static enum gpureport_status status_of(const struct device *gpu)
{
    const struct event *xid = gpu_gravest_xid(gpu);
    if (gpu_state(gpu) == GPU_FAULT)
        return GPUREPORT_FAIL;
    if (gpu->stale || gpu->node->is_down || gpu_is_busy_without_owner(gpu) ||
        (xid && xid->diagnosis.severity == GPUREPORT_WARN))
        return GPUREPORT_WARN;
    return 0;
}

/* The one namespace of all the holders, or each of several. */
static const char *namespaces_of(struct buffer *out, const holding_vector *holders)
{
    const char *last = NULL;
    buffer_clear(out);
    for (size_t i = 0; i < holders->count; i++) {
        const char *namespace = holders->items[i].workload->namespace;
        if (namespace && namespace != last)
            buffer_printf(out, "%s%s", last ? "," : "", namespace);
        last = namespace ? namespace : last;
    }
    return last ? buffer_string(out) : NULL;
}

static gpureport_block *add_gpu_table(struct inventory *inventory, gpureport_block *out)
{
    bool identified = false, measured = false, held = false, noted = false;
    for (size_t i = 0; i < inventory->gpus.count; i++) {
        const struct device *gpu = inventory->gpus.items[i];
        identified |= gpu->uuid != NULL;
        measured |= device_number(gpu, ATTR_UTILIZATION).known ||
                    device_number(gpu, ATTR_MEMORY_USED).known ||
                    device_number(gpu, ATTR_TEMPERATURE).known ||
                    device_number(gpu, ATTR_POWER).known;
        held |= gpu->allocated;
        noted |= note_of(&inventory->text, gpu) != NULL;
    }
    gpureport_block *table = gpureport_add_table(out, "gpus", "GPUs");
    gpureport_hint(table, "view", "explorer");
    gpureport_hint(table, "details", "gpu_workloads");
    gpureport_hint(table, "unlisted", "unlisted_nodes");
    gpureport_hint(table, "primary", "yes");
    gpureport_hint(inventory_add_column(table, "cluster", "Cluster", inventory->has_clusters),
                   "role", "label");
    gpureport_hint(gpureport_add_column(table, "node", "Node"), "role", "node");
    gpureport_hint(inventory_add_figure(table, "index", "GPU"), "role", "label");
    gpureport_hint(inventory_add_column(table, "uuid", "UUID", identified), "role", "label");
    gpureport_add_column(table, "model", "Model");
    inventory_add_column(table, "interconnect", "Interconnect", inventory->has_interconnects);
    gpureport_add_column(table, "mode", "Mode");
    gpureport_add_column(table, "state", "State");
    inventory_add_column(table, "utilization", "Util", measured);
    inventory_add_column(table, "memory_used_mib", "Used MiB", measured);
    inventory_add_figure(table, "memory_total_mib", "Total MiB");
    inventory_add_column(table, "temperature_c", "Temp", measured);
    inventory_add_column(table, "power_w", "Power", measured);
    inventory_add_column(table, "pool", "Pool", inventory->has_pools);
    gpureport_add_column(table, "namespace", NULL);
    inventory_add_column(table, "workloads", "Workloads", held);
    gpureport_add_column(table, "last_xid", NULL);
    static const char *const for_the_explorer[] = {"node_faults", "allocated", "unread",
                                                   "node_out"};
    for (size_t i = 0; i < COUNT_OF(for_the_explorer); i++)
        gpureport_hint(gpureport_add_column(table, for_the_explorer[i], NULL), "data", "no");
    inventory_add_column(table, "note", "Note", noted);
    return table;
}

static void put_gpu(struct inventory *inventory, gpureport_block *row, const struct device *gpu)
{
    gpureport_put_text(row, "cluster", gpu->node->cluster);
    gpureport_put_text(row, "node", gpu->node->name);
    gpureport_put_number(row, "index", reading_or_nan(gpu->index));
    gpureport_put_text(row, "uuid", gpu->uuid);
    gpureport_put_text(row, "model", device_text(gpu, ATTR_NAME));
    gpureport_put_text(row, "interconnect", device_text(gpu, ATTR_INTERCONNECT));
    gpureport_put_text(row, "mode", gpu->mode ? gpu_mode_names[gpu->mode - MODE_EXCLUSIVE] : NULL);
    gpureport_put_text(row, "state", gpu_state_names[gpu_state(gpu)]);
    inventory_put_measure(inventory, row, "utilization", device_number(gpu, ATTR_UTILIZATION), "%");
    inventory_put_measure(inventory, row, "memory_used_mib", device_number(gpu, ATTR_MEMORY_USED),
                          "");
    inventory_put_measure(inventory, row, "memory_total_mib", device_number(gpu, ATTR_VRAM), "");
    inventory_put_measure(inventory, row, "temperature_c", device_number(gpu, ATTR_TEMPERATURE),
                          "°C");
    inventory_put_measure(inventory, row, "power_w", device_number(gpu, ATTR_POWER), " W");
    gpureport_put_text(row, "pool", gpu_pool(gpu));
    const struct event *xid = gpu_gravest_xid(gpu);
    gpureport_put_number(row, "last_xid", xid ? xid->code : (double)NAN);
    gpureport_put_number(row, "node_faults", (double)node_hidden_faults(gpu->node));
    gpureport_put_bool(row, "allocated", gpu->allocated);
    gpureport_put_bool(row, "unread", gpu->node->problem.severity != 0);
    gpureport_put_bool(row, "node_out", node_is_out(gpu->node));
    const char *note = note_of(&inventory->text, gpu);
    gpureport_put_text(row, "note", note);
    if (!note)
        gpureport_put_display(row, "note", "");
    if (status_of(gpu))
        gpureport_mark(row, (int)status_of(gpu));
}

static void add_workload_columns(const struct inventory *inventory, gpureport_block *table)
{
    const struct slurm *slurm = inventory->telemetry->facts->slurm;
    gpureport_add_column(table, "name", "Workload");
    gpureport_block *job =
        inventory_add_column(table, "job", "Job name", slurm && slurm->jobs.count);
    gpureport_hint(job, "only", "page");
    gpureport_hint(job, "data", "no");
    gpureport_add_column(table, "project", "Project");
    gpureport_add_column(table, "pool", "Pool");
    gpureport_add_column(table, "state", "State");
}

/* The scheduler's word for it; one that an exporter or a GPU's process list names is running. */
static void put_workload(const struct inventory *inventory, gpureport_block *row,
                         const struct workload *workload, const struct node *node)
{
    gpureport_put_text(row, "name", workload->name);
    gpureport_put_text(row, "job", inventory_job_name(inventory, workload));
    gpureport_put_text(row, "project", workload->project);
    gpureport_put_text(row, "pool", telemetry_pool(node, workload));
    gpureport_put_text(row, "state", workload->state ? workload->state : "Running");
}

static gpureport_block *add_explorer_table(gpureport_block *out, const char *key)
{
    gpureport_block *table = gpureport_add_table(out, key, NULL);
    gpureport_hint(table, "only", "page");
    gpureport_hint(table, "data", "no");
    return table;
}

static void add_unlisted_nodes(const struct inventory *inventory, gpureport_block *out)
{
    gpureport_block *table = add_explorer_table(out, "unlisted_nodes");
    gpureport_add_column(table, "cluster", NULL);
    gpureport_add_column(table, "node", NULL);
    for (size_t i = 0; i < inventory->unlisted.count; i++) {
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "cluster", inventory->unlisted.items[i]->cluster);
        gpureport_put_text(row, "node", inventory->unlisted.items[i]->name);
        gpureport_mark(row, (int)inventory->unlisted.items[i]->status);
    }
}

void inventory_emit_gpus(struct inventory *inventory, gpureport_block *out)
{
    gpureport_block *table = add_gpu_table(inventory, out);
    gpureport_block *details = add_explorer_table(out, "gpu_workloads");
    gpureport_add_column(details, "row", NULL);
    add_workload_columns(inventory, details);
    add_unlisted_nodes(inventory, out);

    holding_vector holders = {0};
    string_vector names = {0};
    for (size_t i = 0; i < inventory->gpus.count; i++) {
        const struct device *gpu = inventory->gpus.items[i];
        gpureport_block *row = gpureport_add_row(table);
        put_gpu(inventory, row, gpu);
        gpu_list_holders(inventory->scratch, gpu, &holders);
        names.count = 0;
        for (size_t j = 0; j < holders.count; j++) {
            VECTOR_PUSH(inventory->scratch, &names, holders.items[j].workload->name);
            gpureport_block *detail = gpureport_add_row(details);
            gpureport_put_number(detail, "row", (double)i);
            put_workload(inventory, detail, holders.items[j].workload, gpu->node);
        }
        gpureport_put_text(row, "namespace", namespaces_of(&inventory->text, &holders));
        gpureport_put_list(row, "workloads", names.items, names.count);
    }
}

/* A workload's GPUs among those shown. */
struct workload_total {
    const struct workload *workload;
    const struct node *node;
    struct reading gpus;
};

static int compare_totals(const void *left, const void *right)
{
    const struct workload *a = ((const struct workload_total *)left)->workload;
    const struct workload *b = ((const struct workload_total *)right)->workload;
    if (!a || !b)
        return ORDER(!a, !b);
    const int by_name = string_compare_natural(a->name, b->name);
    return by_name ? by_name : ORDER(a->id, b->id);
}

/* By id. Its scheduler's count is the exact one, and covers workloads whose GPUs nothing names. */
static struct workload_total *total_workloads(struct inventory *inventory)
{
    const struct telemetry *telemetry = inventory->telemetry;
    struct workload_total *totals =
        arena_array(inventory->scratch, telemetry->workloads.count + 1, sizeof *totals);
    holding_vector holders = {0};
    for (size_t i = 0; totals && i < inventory->gpus.count; i++) {
        const struct device *gpu = inventory->gpus.items[i];
        gpu_list_holders(inventory->scratch, gpu, &holders);
        for (size_t j = 0; j < holders.count; j++) {
            const struct holding *holder = &holders.items[j];
            struct workload_total *total = &totals[holder->workload->id - 1];
            *total =
                (struct workload_total){holder->workload,
                                        gpu->node,
                                        {total->gpus.value + holder->share, holder->share > 0}};
        }
    }
    for (size_t i = 0; totals && !inventory->filtered && i < telemetry->workloads.count; i++) {
        const struct workload *workload = telemetry->workloads.items[i];
        if (workload->end_s == TIME_OPEN && !workload->is_reservation && !totals[i].workload)
            totals[i] = (struct workload_total){workload, workload->node, workload->gpus};
        else if (totals[i].workload && workload->gpus.value > totals[i].gpus.value)
            totals[i].gpus = workload->gpus;
    }
    return totals;
}

void inventory_emit_workloads(struct inventory *inventory, gpureport_block *out)
{
    const size_t count = inventory->telemetry->workloads.count;
    gpureport_block *table = gpureport_add_table(out, "workloads", "Workloads");
    inventory_add_column(table, "cluster", "Cluster", inventory->has_clusters);
    add_workload_columns(inventory, table);
    gpureport_add_column(table, "gpus", "GPUs");
    struct workload_total *totals = total_workloads(inventory);
    if (!totals)
        return;
    vector_sort(totals, count, sizeof *totals, compare_totals);
    for (size_t i = 0; i < count && totals[i].workload; i++) {
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "cluster", totals[i].node->cluster);
        put_workload(inventory, row, totals[i].workload, totals[i].node);
        gpureport_put_number(row, "gpus", reading_or_nan(totals[i].gpus));
        buffer_clear(&inventory->text);
        number_write(&inventory->text, number_round(totals[i].gpus.value, 2));
        if (totals[i].gpus.known)
            gpureport_put_display(row, "gpus", buffer_string(&inventory->text));
    }
}
