#include "facts/summary.h"

#include "facts/counts.h"
#include "facts/faults.h"

#define KIND_BITS                                                                                  \
    (observation_bit(ATTR_NAME) | observation_bit(ATTR_ARCH) | observation_bit(ATTR_VRAM) |        \
     observation_bit(ATTR_DRIVER))

/* One tool gives its GPUs the same attributes in the same order, so they compare in one pass. */
static uint64_t differences(const struct device *a, const struct device *b)
{
    uint64_t bits = 0;

    if (a->vendor != b->vendor || a->observed.count != b->observed.count)
        return UINT64_MAX;
    for (uint32_t i = 0; i < a->observed.count; i++) {
        const struct observation *own = &a->observed.items[i], *other = &b->observed.items[i];
        if (own->attribute != other->attribute)
            return UINT64_MAX;
        bits |= own->value_bits != other->value_bits ? observation_bit(own->attribute) : 0;
    }
    return bits;
}

static bool is_of_kind(const struct summary *summary, const struct device *a,
                       const struct device *b)
{
    return a->from_lspci == b->from_lspci && a->maybe_more == b->maybe_more &&
           (!(summary->uneven & KIND_BITS) ||
            (gpu_same_kind(a, b) && device_text(a, ATTR_DRIVER) == device_text(b, ATTR_DRIVER)));
}

static void count_kind(struct arena *arena, struct summary *summary, const struct device *gpu)
{
    for (size_t i = 0; i < summary->kinds.count; i++) {
        if (is_of_kind(summary, summary->kinds.items[i].gpu, gpu)) {
            summary->kinds.items[i].count++;
            return;
        }
    }
    VECTOR_PUSH(arena, &summary->kinds, ((struct gpu_kind){gpu, 1}));
}

static bool has_fault(const struct device *gpu, uint64_t attributes_asked)
{
    attributes_asked &= gpu->observed.maybe_known & fault_bits();
    for (uint32_t i = 0; attributes_asked && i < gpu->observed.count; i++)
        if (attributes_asked & observation_bit(gpu->observed.items[i].attribute) &&
            fault_of(&gpu->observed.items[i]))
            return true;
    return false;
}

void node_summarise(struct facts *facts, struct node *node)
{
    struct summary *summary = &node->summary;
    const device_vector *counted = node_counted_gpus(node);

    /* The first GPU stands for the others, except where they differ. */
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        const struct device *gpu = node->all_gpus.items[i];
        const uint64_t own = i ? differences(node->all_gpus.items[0], gpu) : 0;
        summary->shown |= gpu->observed.maybe_known;
        summary->uneven |= own;
        summary->has_faults |= has_fault(gpu, i ? own : UINT64_MAX);
    }
    for (size_t i = 0; i < node->gpus.count; i++)
        if (node->gpus.items[i]->node != node) /* but its namesake's, in another cluster */
            summary->shown = summary->uneven = UINT64_MAX;
    for (size_t i = 0; i < counted->count; i++)
        if (gpu_is_counted(counted->items[i]))
            count_kind(&facts->context->arena, summary, counted->items[i]);
}
