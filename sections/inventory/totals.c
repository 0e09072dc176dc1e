/* The inventory's counts: for the whole, for each cluster and for each node. */
#include "sections/inventory/inventory.h"

struct totals {
    size_t nodes, gpus, allocated, states[GPU_STATE_COUNT];
    size_t errors, busy_without_owner, owners_unknown, measured, unavailable, unread_count;
    double utilization_sum;
    bool uncounted; /* some node's GPUs are known only as far as jobs hold them */
};

static struct totals add_up(const struct device *const *gpus, size_t count)
{
    struct totals totals = {.gpus = count};
    for (size_t i = 0; i < count; i++) {
        const struct device *gpu = gpus[i];
        if (i == 0 || gpu->node != gpus[i - 1]->node) {
            totals.nodes++;
            totals.uncounted |= !gpu->node->counted;
            totals.errors += node_hidden_faults(gpu->node);
        }
        totals.states[gpu_state(gpu)]++;
        totals.errors += gpu_state(gpu) == GPU_FAULT;
        totals.unavailable += gpu_state(gpu) == GPU_UNALLOCATED && node_is_out(gpu->node);
        totals.unread_count += gpu->node->problem.severity != 0;
        totals.allocated += gpu->allocated;
        totals.owners_unknown += !gpu->allocated && !gpu->owners_known;
        totals.busy_without_owner += gpu_is_busy_without_owner(gpu);
        totals.measured += device_number(gpu, ATTR_UTILIZATION).known;
        totals.utilization_sum += device_number(gpu, ATTR_UTILIZATION).known
                                      ? device_number(gpu, ATTR_UTILIZATION).value
                                      : 0;
    }
    return totals;
}

static void add_count_columns(gpureport_block *block, const struct totals *all, bool is_summary)
{
    const bool idle_are_allocated = all->owners_unknown == 0 && is_summary;
    inventory_add_figure(block, "gpus", is_summary ? "Total GPUs" : "GPUs");
    gpureport_block *allocated = inventory_add_figure(block, "allocated", "Allocated");
    if (all->allocated)
        gpureport_hint(allocated, "note", "In any state, idle and faulty too");
    gpureport_add_column(block, "running", is_summary ? NULL : "Running");
    gpureport_block *idle =
        gpureport_add_column(block, "idle", idle_are_allocated ? "Allocated but idle" : "Idle");
    if (all->allocated)
        gpureport_hint(idle, "note",
                       idle_are_allocated ? "Part of Allocated" : "Overlaps Allocated");
    gpureport_block *unallocated = gpureport_add_column(block, "unallocated", "Unallocated");
    if (all->unavailable)
        gpureport_hint(unallocated, "note", "Includes unavailable ones");
    inventory_add_column(block, "fault", "Fault", is_summary && all->states[GPU_FAULT]);
    inventory_add_column(block, "unknown", "Unknown", all->states[GPU_UNKNOWN]);
    gpureport_block *rate = inventory_add_figure(block, "operating_rate", "Operating rate");
    if (is_summary)
        gpureport_hint(rate, "view", "meter");
    inventory_add_figure(block, "average_utilization", is_summary ? NULL : "Util avg");
    gpureport_add_column(block, "errors", is_summary ? NULL : "Errors");
}

static void put_counts(struct inventory *inventory, gpureport_block *block,
                       const struct totals *totals)
{
    const double gpus = (double)totals->gpus;
    const bool no_owners = totals->gpus && totals->owners_unknown == totals->gpus;
    gpureport_put_number(block, "gpus", totals->uncounted ? (double)NAN : gpus);
    if (totals->uncounted)
        gpureport_put_display(block, "gpus",
                              buffer_format(&inventory->text, "at least %zu", totals->gpus));
    gpureport_put_number(block, "allocated", no_owners ? (double)NAN : (double)totals->allocated);
    for (size_t state = 0; state < GPU_STATE_COUNT; state++)
        gpureport_put_number(block, gpu_state_names[state], (double)totals->states[state]);
    /* No GPU is in these states because none can be seen to be, which is not the same as none. */
    if (no_owners || (totals->uncounted && !totals->states[GPU_UNALLOCATED]))
        gpureport_put_display(block, "unallocated", "—");
    if (!totals->measured && totals->states[GPU_UNKNOWN]) {
        gpureport_put_display(block, "running", "—");
        gpureport_put_display(block, "idle", "—");
    }
    const struct reading none = {0};
    inventory_put_measure(inventory, block, "operating_rate",
                          totals->measured && !totals->uncounted
                              ? reading_of(100 * (double)totals->states[GPU_RUNNING] / gpus)
                              : none,
                          "%");
    inventory_put_measure(
        inventory, block, "average_utilization",
        totals->measured ? reading_of(totals->utilization_sum / (double)totals->measured) : none,
        "%");
    gpureport_put_number(block, "errors", (double)totals->errors);
    if (!totals->errors && totals->gpus && totals->unread_count == totals->gpus)
        gpureport_put_display(block, "errors", "—");
}

/* A row for each run of GPUs with one cluster, or one node. */
static void emit_table(struct inventory *inventory, gpureport_block *out, const struct totals *all,
                       bool by_node)
{
    gpureport_block *table = by_node ? gpureport_add_table(out, "nodes", "Nodes")
                                     : gpureport_add_table(out, "clusters", "Clusters");
    /* The page's explorer shows the same counts. */
    gpureport_hint(table, "only", "plain");
    if (!by_node && !inventory->has_clusters)
        gpureport_hint(table, "view", "none");
    gpureport_hint(inventory_add_column(table, "cluster", "Cluster", inventory->has_clusters),
                   "role", "label");
    if (by_node)
        gpureport_hint(gpureport_add_column(table, "node", "Node"), "role", "node");
    else
        gpureport_add_column(table, "nodes", "Nodes");
    add_count_columns(table, all, false);

    const struct device *const *gpus = inventory->gpus.items;
    for (size_t first = 0, next; first < inventory->gpus.count; first = next) {
        const struct node *node = gpus[first]->node;
        next = first + 1;
        while (next < inventory->gpus.count &&
               (by_node ? gpus[next]->node == node : gpus[next]->node->cluster == node->cluster))
            next++;
        const struct totals totals = add_up(gpus + first, next - first);
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "cluster", node->cluster);
        if (by_node)
            gpureport_put_text(row, "node", node->name);
        else
            gpureport_put_number(row, "nodes", (double)totals.nodes);
        put_counts(inventory, row, &totals);
        if (totals.errors)
            gpureport_mark(row, GPUREPORT_FAIL);
    }
}

static size_t count_unlisted_nodes(const struct facts *facts)
{
    size_t count = 0;
    for (size_t i = 0; i < facts->nodes.count; i++)
        count += facts->nodes.items[i]->problem.severity && !facts->nodes.items[i]->gpus.count;
    return count;
}

static void emit_notes(struct inventory *inventory, gpureport_block *out, const struct totals *all)
{
    struct buffer *text = &inventory->text;
    const uint64_t garbage = inventory->telemetry->garbage_count;
    const size_t unplaced = all->errors - all->states[GPU_FAULT];
    const size_t unlisted = count_unlisted_nodes(inventory->telemetry->facts);
    buffer_clear(text);
    if (unlisted)
        buffer_printf(text, "Nodes that failed to list their GPUs: %zu. ", unlisted);
    if (all->busy_without_owner)
        buffer_printf(text, "Busy with no owner: %zu. ", all->busy_without_owner);
    if (unplaced)
        buffer_printf(text, "Faults that name no GPU: %zu. ", unplaced);
    if (all->owners_unknown)
        buffer_printf(text, "The input does not say who holds %zu of %zu GPUs. ",
                      all->owners_unknown, all->gpus);
    if (all->uncounted)
        buffer_add_string(text, "On some nodes only the GPUs that workloads hold are known. ");
    if (garbage)
        buffer_printf(text, "Readings dropped as garbage: %llu. ", (unsigned long long)garbage);
    if (text->size) {
        text->size--;
        gpureport_add_paragraph(out, buffer_string(text));
    }
}

void inventory_emit_totals(struct inventory *inventory, gpureport_block *out)
{
    const struct totals all = add_up(inventory->gpus.items, inventory->gpus.count);
    gpureport_block *summary = gpureport_add_group(out, "summary", NULL);
    gpureport_hint(summary, "view", "cards");
    gpureport_add_column(summary, "nodes", "Nodes");
    add_count_columns(summary, &all, true);
    gpureport_put_number(summary, "nodes", (double)all.nodes);
    put_counts(inventory, summary, &all);
    gpureport_put_number(summary, "busy_without_owner", (double)all.busy_without_owner);
    gpureport_put_number(summary, "dropped_readings", (double)inventory->telemetry->garbage_count);
    emit_notes(inventory, out, &all);
    emit_table(inventory, out, &all, false);
    emit_table(inventory, out, &all, true);
}
