/* After the last input: decides each GPU's present state and owners from all the sources. */
#include "base/order.h"
#include "facts/fetch.h"
#include "facts/telemetry/join.h"

static int compare_rows(const void *left, const void *right)
{
    const struct ledger_row *a = left, *b = right;
    if (a->time_s != b->time_s)
        return ORDER(a->time_s, b->time_s);
    if (a->runs_ago != b->runs_ago)
        return ORDER(a->runs_ago, b->runs_ago);
    const int by_source = string_compare_natural(a->place.source, b->place.source);
    return by_source ? by_source : ORDER(a->place.line, b->place.line);
}

static void sort_ledger(struct context *context, struct ledger *ledger)
{
    VECTOR_SORT(&ledger->rows, compare_rows);
    size_t kept = 0;
    for (size_t i = 0; i < ledger->rows.count; i++) {
        const struct ledger_row *row = &ledger->rows.items[i];
        if (!kept || row->time_s != ledger->rows.items[kept - 1].time_s)
            ledger->rows.items[kept++] = *row;
        else if (!row->runs_ago) /* stored exports may well overlap, and the later one counts */
            context_warn(context, row->place,
                         "%s already has a row for this time and pool; skipped", ledger->project);
    }
    ledger->rows.count = kept;
}

/* GPUs with no index keep the order in which they came. */
static void sort_gpus(struct node *node)
{
    struct device **gpus = node->all_gpus.items;
    for (size_t i = 1; i < node->all_gpus.count; i++) {
        struct device *gpu = gpus[i];
        size_t at = i;
        for (; at > 0 && gpu->index.known &&
               (!gpus[at - 1]->index.known || gpus[at - 1]->index.value > gpu->index.value);
             at--)
            gpus[at] = gpus[at - 1];
        gpus[at] = gpu;
    }
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *a = *(const struct node *const *)left;
    const struct node *b = *(const struct node *const *)right;
    const int by_cluster = string_compare_natural(a->cluster, b->cluster);
    return by_cluster ? by_cluster : string_compare_natural(a->name, b->name);
}

static void conclude_node(struct telemetry *telemetry, struct node *node)
{
    const struct node_mapping *mapping = map_get(&telemetry->node_mappings, text_of(node->name));

    if (mapping && mapping->pool)
        node->pool = mapping->pool;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        join_processes(telemetry, node->all_gpus.items[i]);
    sort_gpus(node);
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        for (size_t j = 0; j < gpu->use->holdings.count; j++)
            if (gpu->use->holdings.items[j].workload->is_reservation)
                gpu->mode = MODE_FRACTIONAL;
        if (gpu->use->holdings.count > 1)
            holdings_sort(&gpu_use_of(telemetry->facts, gpu)->holdings);
        if (mapping && mapping->interconnect) {
            observations_forget(&gpu->observed, ATTR_INTERCONNECT);
            observe(telemetry->arena, &gpu->observed,
                    (struct observation){.text = mapping->interconnect,
                                         .attribute = ATTR_INTERCONNECT});
        }
    }
}

void telemetry_merge(struct facts *facts)
{
    struct telemetry *telemetry = telemetry_of(facts);
    if (!telemetry)
        return;
    for (size_t i = 0; i < telemetry->ledgers.entries.count; i++)
        if (telemetry->ledgers.entries.items[i].value)
            sort_ledger(facts->context, telemetry->ledgers.entries.items[i].value);
    if (telemetry->empty_reply && !telemetry->nodes.count && !telemetry->ledgers.entries.count &&
        !facts->nodes.count && !facts->slurm && !telemetry->kubernetes)
        context_fail(facts->context, -ENODATA,
                     "%s: Prometheus found no series of a GPU, so the data covers no time at all; "
                     "check the query and its times",
                     telemetry->empty_reply);
    join_exporters(telemetry);
    join_node_tools(telemetry);
    join_kubernetes(telemetry);
    join_slurm(telemetry);
    for (size_t i = 0; i < telemetry->nodes.count; i++)
        conclude_node(telemetry, FETCH_NODE(&telemetry->nodes, i, FETCH_GPUS));
    VECTOR_SORT(&telemetry->nodes, compare_nodes);
    join_exporters_to_fleet(telemetry);
}
