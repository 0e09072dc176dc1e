#include "parse/kubernetes/node.h"

#define RESOURCES_MAX 64

struct kubernetes *kubernetes_of(struct facts *facts)
{
    struct telemetry *telemetry = telemetry_of(facts);

    if (telemetry && !telemetry->kubernetes)
        telemetry->kubernetes = ARENA_NEW(telemetry->arena, struct kubernetes);
    return telemetry ? telemetry->kubernetes : NULL;
}

struct reading kube_amount(struct text text, double max)
{
    const double unit = text_chop(&text, "k") ? 1000 : 1;
    double number;

    return number_parse(text, &number) && number >= 0 && number * unit <= max
               ? reading_of(number * unit)
               : (struct reading){0};
}

static bool is_gpu_resource(struct text name)
{
    if (text_skip(&name, "nvidia.com/"))
        return text_is(name, "gpu") || text_is(name, "gpu.shared") || mig_profile_slices(name);
    return text_skip(&name, "amd.com/") && (text_is(name, "gpu") || text_has(name, "px_nps"));
}

struct kube_units *kube_find_units(const kube_units_vector *all, struct text resource)
{
    for (size_t i = 0; i < all->count; i++)
        if (text_is(resource, all->items[i].resource))
            return &all->items[i];
    return NULL;
}

struct kube_units *kube_add_units(struct parse *parse, kube_units_vector *all, struct text resource)
{
    struct kube_units *units = kube_find_units(all, resource);
    if (units || all->count >= RESOURCES_MAX || !is_gpu_resource(resource))
        return units;

    const char *kept = parse_intern(parse, resource);
    if (kept && (units = VECTOR_ADD(&parse->context->arena, all)))
        units->resource = kept;
    return units;
}

static int amd_partitions(struct text type)
{
    static const char *const types[] = {[2] = "dpx", [3] = "tpx", [4] = "qpx", [8] = "cpx"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (types[i] && text_has(type, types[i]))
            return (int)i;
    return 0;
}

void kube_node_label(struct parse *parse, struct kube_node *node, struct text key,
                     struct text value)
{
    const struct {
        const char *key;
        const char **text;
        struct reading *number;
        bool is_fallback;
    } labels[] = {
        {"kai.scheduler/node-pool", .text = &node->pool},
        {"runai/node-pool", .text = &node->pool, .is_fallback = true},
        {"nvidia.com/gpu.product", .text = &node->product},
        {"amd.com/gpu.product-name", .text = &node->product, .is_fallback = true},
        {"cloud.google.com/gke-accelerator", .text = &node->product, .is_fallback = true},
        {"cloud.google.com/gke-gpu-partition-size", .text = &node->mig_profile},
        {"nvidia.com/gpu.count", .number = &node->count},
        {"nvidia.com/gpu.memory", .number = &node->memory_mib},
        {"nvidia.com/gpu.replicas", .number = &node->replicas},
        {"cloud.google.com/gke-max-shared-clients-per-gpu", .number = &node->replicas},
    };

    for (size_t i = 0; value.size && i < COUNT_OF(labels); i++) {
        if (!text_is(key, labels[i].key))
            continue;
        if (labels[i].text && !(labels[i].is_fallback && *labels[i].text))
            *labels[i].text = parse_intern(parse, value);
        else if (labels[i].number && kube_amount(value, MAX_UNITS).value >= labels[i].number->value)
            *labels[i].number = kube_amount(value, MAX_UNITS);
    }
    /* AMD's guide leaves out the "gpu." that its labeller writes. */
    if (text_is(key, "amd.com/gpu.compute-memory-partition") ||
        text_is(key, "amd.com/compute-memory-partition"))
        node->partitions = amd_partitions(value);
}

void kube_node_capacity(struct parse *parse, struct kube_node *node, struct text resource,
                        struct reading count)
{
    struct kube_units *units =
        count.value >= 1 ? kube_add_units(parse, &node->units, resource) : NULL;

    if (!units)
        return;
    units->count = (int64_t)count.value;
    if (!node->partitions)
        node->partitions = amd_partitions(resource);
}

void kube_node_allocatable(struct kube_node *node, struct text resource, struct reading count)
{
    struct kube_units *units = kube_find_units(&node->units, resource);

    if (units && count.known && count.value <= (double)units->count)
        units->unhealthy = units->count - (int64_t)count.value;
}

void kube_node_keep(struct parse *parse, const struct kube_node *node)
{
    struct arena *arena = &parse->context->arena;
    struct kubernetes *kubernetes = kubernetes_of(parse->facts);

    if (!kubernetes || !node->name)
        return;
    if (text_ends(text_of(node->product), "-MIG-INVALID"))
        context_warn(parse->context, parse->place,
                     "%s has an invalid MIG configuration, so its labels do not count its GPUs",
                     node->name);
    struct kube_node *kept =
        node->units.count || node->count.value >= 1
            ? map_ensure(arena, &kubernetes->nodes, text_of(node->name), sizeof *kept)
            : NULL;
    if (kept)
        *kept = *node;
}
