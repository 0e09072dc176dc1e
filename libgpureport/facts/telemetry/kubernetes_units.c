/* From the units that a Kubernetes node offers back to its physical GPUs. */
#include "base/limits.h"
#include "facts/telemetry/kubernetes.h"

/* "NVIDIA-A100-SXM4-80GB-MIG-1g.10gb-SHARED" is an NVIDIA-A100-SXM4-80GB. */
static struct text model_of(struct text product, struct text *mig_profile)
{
    text_chop(&product, "-SHARED");
    text_split(product, "-MIG-", &product, mig_profile);
    return product;
}

/* Seven instances of one slice fit a GPU, but only four of those that have twice the memory. */
static bool has_double_memory(struct text profile, struct text model)
{
    static const char *const profiles[] = {"1g.20gb", "1g.24gb", "1g.45gb", "1g.47gb",
                                           "1g.48gb", "1g.67gb", "1g.70gb"};

    for (size_t i = 0; i < COUNT_OF(profiles); i++)
        if (text_starts(profile, profiles[i]))
            return true;
    if (text_is(profile, "1g.35gb") || text_is(profile, "1g.36gb"))
        return !text_has_nocase(model, "B300");
    return text_is(profile, "1g.10gb") && text_has(model, "40GB");
}

/* With the strategy "single", the labels describe instances, of which a GPU takes all that fit. */
static int instances_per_gpu(struct text profile, int gpu_slices, struct text model)
{
    const int slices = mig_profile_slices(profile);

    if (text_has(profile, ".me") || text_has(profile, "+me")) /* it takes all the media engines */
        return 1;
    if (gpu_slices > 4 && has_double_memory(profile, model))
        return 4;
    return slices < gpu_slices ? gpu_slices / slices : 1;
}

static int64_t whole_gpus(double count)
{
    return (int64_t)ceil(fmin(count, LIMIT_GPUS_PER_NODE + 1) - 1e-9);
}

double kube_unit_share(const struct kube_layout *layout, const char *resource)
{
    const int slices = mig_profile_slices(text_of(resource));
    if (!slices)
        return layout->plain_share;
    return fmin(1, (double)slices / mig_gpu_slices(text_of(layout->model))) / layout->mig_replicas;
}

struct unit_totals {
    double plain, mig_gpus;
    bool is_amd;
};

static struct unit_totals add_up_units(const struct kube_node *node,
                                       const struct kube_layout *layout)
{
    struct unit_totals totals = {0};
    for (size_t i = 0; i < node->units.count; i++) {
        const struct kube_units *units = &node->units.items[i];
        if (mig_profile_slices(text_of(units->resource)))
            totals.mig_gpus += (double)units->count * kube_unit_share(layout, units->resource);
        else
            totals.plain += (double)units->count;
        totals.is_amd |= text_starts(text_of(units->resource), "amd.com/");
    }
    return totals;
}

struct kube_layout kube_layout_of(struct context *context, const struct kube_node *node)
{
    struct kube_layout layout = {.mig_replicas = 1, .plain_share = 1};
    if (!node)
        return layout;
    struct text profile = text_of(node->mig_profile);
    const struct text model = model_of(text_of(node->product), &profile);
    layout.model = model.size ? context_intern(context, model) : NULL;
    const struct unit_totals totals = add_up_units(node, &layout);
    /* The replicas label can be stale, so it counts only where the devices are not counted. */
    const bool is_mixed = totals.mig_gpus > 0;
    double replicas = fmax(1, node->replicas.value);
    if (node->count.value >= 1 && !is_mixed && totals.plain > 0)
        replicas = fmax(1, ceil(totals.plain / node->count.value));
    if (node->partitions > 1)
        replicas = node->partitions;
    const double devices = node->count.value >= 1 && node->partitions <= 1
                               ? node->count.value
                               : ceil(totals.plain / replicas) + ceil(totals.mig_gpus - 1e-9);

    layout.gpus = whole_gpus(devices);
    layout.is_not_offered = !is_mixed && totals.plain < node->count.value;
    layout.plain_share = 1 / replicas;
    layout.vendor = totals.is_amd ? VENDOR_AMD : VENDOR_NVIDIA;
    layout.mode = replicas > 1 ? MODE_SHARED : MODE_EXCLUSIVE;
    if (node->partitions > 1)
        layout.mode = MODE_PARTITIONED;
    if (is_mixed) {
        layout.divided_gpus = whole_gpus(fmax(1, devices - ceil(totals.plain / replicas)));
        layout.mig_replicas = fmax(1, ceil(totals.mig_gpus / (double)layout.divided_gpus - 1e-9));
    }
    if (mig_profile_slices(profile)) {
        const int gpu_slices = mig_gpu_slices(model);
        layout.gpus = whole_gpus(devices / instances_per_gpu(profile, gpu_slices, model));
        layout.plain_share = fmin(1, (double)mig_profile_slices(profile) / gpu_slices) / replicas;
        layout.mode = MODE_MIG;
    } else if (node->memory_mib.value > 0) {
        layout.memory_mib = node->memory_mib;
    }
    return layout;
}
