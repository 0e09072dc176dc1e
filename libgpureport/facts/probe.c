#include "facts/probe.h"

#include <errno.h>

#include "base/limits.h"

struct probing *probing_of(struct facts *facts, struct node *node)
{
    if (!node->probing && (node->probing = ARENA_NEW(&facts->probing_arena, struct probing)))
        node->probing->listing = 1;
    return node->probing;
}

void probing_next_listing(struct probing *probing, const void *tool)
{
    probing->tool = tool;
    probing->last_gpu = NULL;
    probing->listing++;
}

const device_vector *probing_listed(const struct probing *probing, enum vendor vendor)
{
    const struct probe *open = probing->open[vendor], *merged = probing->merged[vendor];

    if (open && open->listed.count)
        return &open->listed;
    return merged && merged->listed.count ? &merged->listed : NULL;
}

static struct probe *open_probe(struct facts *facts, struct node *node, enum vendor vendor,
                                struct origin origin)
{
    struct probe **probe = probing_of(facts, node) ? &node->probing->open[vendor] : NULL;

    if (probe && !*probe && (*probe = ARENA_NEW(&facts->probing_arena, struct probe)))
        (*probe)->began = origin;
    if (!probe || !*probe)
        return NULL;
    (*probe)->origin = origin;
    probe_note_time(*probe, origin.time_s);
    return *probe;
}

static bool has_room(struct facts *facts, const struct node *node, size_t gpus)
{
    if (gpus < LIMIT_GPUS_PER_NODE)
        return true;
    context_fail(facts->context, -E2BIG,
                 "%s lists more than %d GPUs; if its query ran in a loop, add the uuid column",
                 node->name, LIMIT_GPUS_PER_NODE);
    return false;
}

/* The card that another input has at this index, under another UUID. */
static struct device *rival_of(const struct probe *probe, const struct identity *identity,
                               struct origin origin)
{
    for (size_t i = 0; identity->uuid && identity->index.known && i < probe->listed.count; i++) {
        struct device *gpu = probe->listed.items[i];
        const struct observation *uuid = observed_at(&gpu->observed, ATTR_UUID);
        if (uuid && uuid->origin.source != origin.source && gpu->index.known &&
            gpu->index.value == identity->index.value)
            return gpu;
    }
    return NULL;
}

/* NULL fails the context, or says that the card has since been replaced. */
static struct device *add_gpu(struct facts *facts, struct node *node, struct probe *probe,
                              const struct identity *identity, struct origin origin)
{
    struct device *gpu = rival_of(probe, identity, origin);

    if (gpu) {
        if (origin_is_later(observed_at(&gpu->observed, ATTR_UUID)->origin, origin))
            return node->probing->last_gpu = NULL;
        gpu->observed.count = 0;
        gpu->index.known = false;
        return gpu;
    }
    if (!has_room(facts, node, probe->listed.count) ||
        !(gpu = node_new_device(facts, node, identity->vendor)))
        return NULL;
    if (!probe->listed.count)
        probe->first_source = origin.source;
    gpu->from_later_input = origin.source != probe->first_source;
    VECTOR_PUSH(&facts->probing_arena, &probe->listed, gpu);
    return gpu;
}

struct device *probe_gpu(struct facts *facts, struct node *node, struct identity *identity,
                         struct origin origin, bool known_only)
{
    struct probe *probe = open_probe(facts, node, identity->vendor, origin);
    if (!probe)
        return NULL;

    const device_vector *listed =
        known_only ? probing_listed(node->probing, identity->vendor) : &probe->listed;
    identity->listing = node->probing->listing;
    struct device *gpu = listed ? device_match(listed, identity) : NULL;
    if (!gpu && !known_only)
        gpu = add_gpu(facts, node, probe, identity, origin);
    if (!gpu || facts->context->arena.failed)
        return NULL;
    probe->remarks[REMARK_BAD_QUERY].text = NULL; /* it was tried again, and worked */
    gpu->maybe_more = false;
    device_identify(&facts->context->arena, gpu, identity, origin);
    return node->probing->last_gpu = gpu;
}

void probe_remark(struct facts *facts, struct node *node, enum vendor vendor, enum remark_kind kind,
                  struct remark remark)
{
    struct probe *probe = open_probe(facts, node, vendor, remark.origin);

    if (probe && (kind == REMARK_DRIVER || !probe->remarks[kind].text))
        probe->remarks[kind] = remark;
}

void probe_attached(struct facts *facts, struct node *node, enum vendor vendor, uint32_t count,
                    struct origin origin)
{
    struct probe *probe = open_probe(facts, node, vendor, origin);

    if (probe)
        probe->attached = count;
}

/* SR-IOV shows one card as many functions, which overflow into the next devices of its bus. */
static bool is_known_card(struct probe *probe, const struct pci_gpu *function,
                          bool is_first_function)
{
    const uint64_t slot = function->slot;
    const bool on_root_bus = (slot & 0xff00) == 0; /* where a hypervisor puts whole cards */

    for (size_t i = 0; i < probe->on_bus.count; i++) {
        struct pci_gpu *card = &probe->on_bus.items[i];
        if (card->slot == slot) {
            card->has_virtual_functions |= !is_first_function;
            return true;
        }
        if ((card->has_virtual_functions ||
             (function->is_virtual_function && !card->is_virtual_function)) &&
            !on_root_bus && card->slot >> 8 == slot >> 8)
            return true;
    }
    return false;
}

void probe_pci_gpu(struct facts *facts, struct node *node, enum vendor vendor, struct pci_gpu card,
                   bool is_first_function)
{
    struct probe *probe = open_probe(facts, node, vendor, card.origin);

    if (probe && !is_known_card(probe, &card, is_first_function) &&
        has_room(facts, node, probe->on_bus.count))
        VECTOR_PUSH(&facts->probing_arena, &probe->on_bus, card);
}
