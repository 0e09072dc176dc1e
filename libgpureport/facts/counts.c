#include "facts/counts.h"

#include "facts/slurm.h"
#include "facts/telemetry.h"

static struct origin last_origin(const struct device *gpu)
{
    struct origin last = {0};
    for (uint32_t i = 0; i < gpu->observed.count; i++)
        if (!i || origin_is_later(gpu->observed.items[i].origin, last))
            last = gpu->observed.items[i].origin;
    return last;
}

static void doubt_count(struct facts *facts, struct node *node, const struct device *gpu,
                        const char *reason, const char *remedy)
{
    node->count_is_guess = true;
    node_note_unread(
        facts, node,
        (struct unread){
            .area = AREA_GPUS, .reason = reason, .remedy = remedy, .origin = last_origin(gpu)});
}

/* How many devices its card is listed as, if nothing says which of them this one is; else 0. */
static size_t unnumbered_partitions(const struct device *gpu)
{
    static const struct {
        const char *mode;
        size_t count;
    } modes[] = {{"DPX", 2}, {"TPX", 3}, {"QPX", 4}, {"CPX", 8}};

    if (gpu->vendor != VENDOR_AMD || gpu->pci_slot || gpu->mode == MODE_PARTITIONED ||
        device_number(gpu, ATTR_PARTITION_ID).known)
        return 0;
    for (size_t i = 0; i < COUNT_OF(modes); i++)
        if (text_is_nocase(text_of(device_text(gpu, ATTR_PARTITION_MODE)), modes[i].mode))
            return modes[i].count == 8 && gpu_is_of_model(gpu, "MI300A") ? 6 : modes[i].count;
    return 0;
}

/* Some releases list each partition and others each card, so a short list can be either. */
static void fold_partitions(struct facts *facts, struct node *node)
{
    const size_t listed = node_count_gpus(node, VENDOR_AMD);
    size_t kept = 0, to_skip = 0;
    const struct device *folded = NULL;

    if (listed == node->on_bus[VENDOR_AMD])
        return;
    for (size_t i = 0; i < node->gpus.count; i++) {
        struct device *gpu = node->gpus.items[i];
        const size_t partitions = unnumbered_partitions(gpu);
        if (partitions && to_skip) {
            to_skip--;
            folded = node->gpus.items[kept - 1];
            facts_drop_device(facts, gpu);
        } else {
            to_skip = partitions ? partitions - 1 : 0;
            node->gpus.items[kept++] = gpu;
        }
    }
    node->gpus.count = kept;
    if (folded && node_count_gpus(node, VENDOR_AMD) != node->on_bus[VENDOR_AMD] &&
        (listed <= USUAL_GPUS_MAX || to_skip))
        doubt_count(facts, node, folded, "its devices may be partitions or whole cards",
                    "Add --showbus to rocm-smi, or probe with 'gpureport collect'.");
}

void node_judge_count(struct facts *facts, struct node *node)
{
    fold_partitions(facts, node);

    const struct device *first = NULL, *last = NULL;
    for (size_t i = 0; i < node->gpus.count; i++) {
        if (node->gpus.items[i]->vendor == VENDOR_NVIDIA)
            last = node->gpus.items[i];
        first = first ? first : last;
    }
    if (!first || !last || last->uuid || last->pci_slot || last->index.known)
        return;
    if (last->from_later_input || last_origin(last).source < last_origin(first).source)
        doubt_count(facts, node, first, "two of its files list different numbers of GPUs",
                    "Report on the newer file alone, or compare them with 'gpureport diff'.");
    if (!last->maybe_repeat)
        return;
    const size_t count = node_count_gpus(node, VENDOR_NVIDIA);
    if (count <= USUAL_GPUS_MAX || count != node->on_bus[VENDOR_NVIDIA])
        doubt_count(facts, node, last, "its rows may be those of several runs of the query",
                    "Add index or uuid to the query, or print 'GPU INFO:' before it.");
}

bool gpu_is_counted(const struct device *gpu)
{
    return gpu->probed || (gpu->listed && gpu->use->seen_s && !gpu->stale);
}

const device_vector *node_counted_gpus(const struct node *node)
{
    return node->probed || node->gpus.count ? &node->gpus : &node->all_gpus;
}

struct reading node_gpu_count(const struct node *node, enum vendor vendor)
{
    const device_vector *gpus = node_counted_gpus(node);
    size_t count = 0;

    for (size_t i = 0; i < node->summary.kinds.count; i++) {
        const struct gpu_kind *kind = &node->summary.kinds.items[i];
        count += vendor == VENDOR_COUNT || kind->gpu->vendor == vendor ? kind->count : 0;
    }
    const bool is_whole = gpus == &node->gpus ? node_count_is_whole(node, vendor) : count > 0;
    return is_whole && !node->count_is_guess ? reading_of((double)count) : (struct reading){0};
}

struct reading node_slurm_gpus(const struct facts *facts, const struct node *node)
{
    const struct slurm_node *record = slurm_find_node(facts->slurm, text_of(node->name));
    struct reading total = {.known = record && record->gpus.count};

    for (size_t i = 0; total.known && i < record->gpus.count; i++) {
        total.value += (double)record->gpus.items[i].count;
        total.known = !mig_profile_slices(text_of(record->gpus.items[i].type));
    }
    for (size_t i = 0; total.known && i < node->all_gpus.count; i++)
        total.known = node->all_gpus.items[i]->mode != MODE_MIG &&
                      node->all_gpus.items[i]->mode != MODE_PARTITIONED;
    return total;
}
