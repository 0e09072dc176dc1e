/* What the sources of owners share: counting a node's GPUs, and giving them out. */
#include "facts/telemetry/owners.h"

#include "base/order.h"

size_t node_count_listed(const struct node *node)
{
    size_t count = 0;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        count += node->all_gpus.items[i]->listed;
    return count;
}

void node_fill(struct telemetry *telemetry, struct node *node, int64_t count,
               const struct device *pattern)
{
    for (int64_t i = (int64_t)node_count_listed(node); i < count; i++) {
        struct device *gpu = telemetry_new_gpu(telemetry, node, pattern->vendor);
        if (!gpu)
            return;
        gpu->observed = pattern->observed;
        gpu->observed.capacity = 0;
        gpu->mode = pattern->mode;
        gpu->listed = true;
    }
}

void gpu_note(struct telemetry *telemetry, struct device *gpu, const char *note)
{
    if (note && !gpu->use->note)
        gpu_use_of(telemetry->facts, gpu)->note = note;
}

void gpu_set_model(struct telemetry *telemetry, struct device *gpu, const char *model,
                   struct origin origin)
{
    if (model && !device_text(gpu, ATTR_NAME))
        observe(telemetry->arena, &gpu->observed,
                (struct observation){.text = model, origin, ATTR_NAME});
}

void node_doubt_free_gpus(struct telemetry *telemetry, struct node *node, const char *why)
{
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (!gpu->allocated && !gpu->exporter_owners) {
            gpu->owners_known = false;
            gpu_note(telemetry, gpu, why);
        }
    }
}

bool gpu_is_identified(const struct device *gpu)
{
    return gpu->uuid || gpu->index.known;
}

bool gpu_has_holder(const struct device *gpu, const struct workload *workload)
{
    for (size_t i = 0; i < gpu->use->holdings.count; i++)
        if (gpu->use->holdings.items[i].workload == workload)
            return true;
    return false;
}

void gpu_hold(struct telemetry *telemetry, struct device *gpu, struct workload *workload,
              double share)
{
    if (!workload || gpu_has_holder(gpu, workload))
        return;
    const struct holding holding = {
        .workload = workload, .share = share, .utilization = device_number(gpu, ATTR_UTILIZATION)};
    struct gpu_use *use = gpu_use_of(telemetry->facts, gpu);
    VECTOR_PUSH(telemetry->arena, &use->holdings, holding);
    gpu->allocated = workload->placed = true;
}

void gpu_split_equally(struct device *gpu)
{
    for (size_t i = 0; i < gpu->use->holdings.count; i++)
        gpu->use->holdings.items[i].share = 1 / (double)gpu->use->holdings.count;
    if (gpu->use->holdings.count > 1 && gpu->mode <= MODE_EXCLUSIVE)
        gpu->mode = MODE_SHARED;
}

static int compare_holdings(const void *left, const void *right)
{
    const struct holding *a = left, *b = right;
    const int by_name = string_compare_natural(a->workload->name, b->workload->name);
    if (by_name)
        return by_name;
    return a->workload != b->workload ? ORDER(a->workload->id, b->workload->id)
                                      : ORDER(a->share, b->share);
}

void holdings_sort(holding_vector *holdings)
{
    VECTOR_SORT(holdings, compare_holdings);
}
