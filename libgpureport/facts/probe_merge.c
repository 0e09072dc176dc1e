/* Merges a node's probes, and judges them: which GPUs it has, and whether they can be trusted. */
#include "facts/coverage.h"
#include "facts/probe.h"
#include "facts/retries.h"

#define LARGEST_USUAL_GIB 96

/* An AMD card is listed once per partition, and an Intel card once per virtual function. */
static bool fold_partition(struct facts *facts, const device_vector *cards,
                           const struct device *gpu)
{
    for (size_t i = 0; gpu->vendor != VENDOR_NVIDIA && gpu->pci_slot && i < cards->count; i++) {
        struct device *card = cards->items[i];
        if (card->pci_slot != gpu->pci_slot)
            continue;
        card->mode = MODE_PARTITIONED;
        for (size_t j = 0; j < gpu->use->processes.count; j++) {
            struct gpu_use *use = gpu_use_of(facts, card);
            VECTOR_PUSH(&facts->context->arena, &use->processes, gpu->use->processes.items[j]);
        }
        return true;
    }
    return device_number(gpu, ATTR_PARTITION_ID).value > 0;
}

/* ECC and firmware hold back some of the memory on the box. */
static bool is_most_of(double mib, double whole_mib)
{
    return mib <= whole_mib && mib >= whole_mib * 0.91;
}

static bool is_size_of_a_card(double mib)
{
    static const uint8_t sizes_gib[] = {
        1, 2, 3, 4, 5, 6, 8, 10, 11, 12, 16, 20, 24, 32, 40, 48, 64, 72, 80, 84, LARGEST_USUAL_GIB};
    for (size_t i = 0; i < COUNT_OF(sizes_gib); i++)
        if (is_most_of(mib, sizes_gib[i] * 1024.0))
            return true;
    /* Larger cards follow no pattern, and a vGPU can have any number of GiB. */
    return mib > LARGEST_USUAL_GIB * 1024.0 || (mib > 0 && (int)mib % 1024 == 0);
}

/* A guess holds only if cards come in that size, and the node's like cards agree. */
static bool is_guess_believed(const device_vector *gpus, const struct device *gpu)
{
    const double mib = gpu->guessed_mib;

    for (size_t i = 0; mib > 0 && i < gpus->count; i++) {
        const double other = gpus->items[i]->guessed_mib;
        if (other > 0 && device_text(gpus->items[i], ATTR_NAME) == device_text(gpu, ATTR_NAME) &&
            !(is_size_of_a_card(other) && (is_most_of(mib, other) || is_most_of(other, mib))))
            return false;
    }
    return mib > 0;
}

/* Folds partitions into their cards, and gives each card what was said of them all. */
static void complete_gpus(struct facts *facts, struct probe *probe)
{
    struct arena *arena = &facts->context->arena;
    const struct remark *driver = &probe->remarks[REMARK_DRIVER];
    device_vector cards = {.items = probe->listed.items};

    for (size_t i = 0; i < probe->listed.count; i++) {
        struct device *gpu = probe->listed.items[i];
        if (fold_partition(facts, &cards, gpu))
            facts_drop_device(facts, gpu);
        else
            cards.items[cards.count++] = gpu;
    }
    probe->listed.count = cards.count;
    for (size_t i = 0; i < cards.count; i++) {
        struct device *gpu = cards.items[i];
        if (is_guess_believed(&cards, gpu) && !device_number(gpu, ATTR_VRAM).known)
            observe(arena, &gpu->observed,
                    (struct observation){.number = gpu->guessed_mib,
                                         gpu->observed.count ? gpu->observed.items->origin
                                                             : probe->origin,
                                         ATTR_VRAM});
        if (driver->text && !device_text(gpu, ATTR_DRIVER))
            observe(arena, &gpu->observed,
                    (struct observation){.text = driver->text, driver->origin, ATTR_DRIVER});
    }
}

static bool is_a_run_later(struct origin later, struct origin earlier)
{
    return earlier.time_s && later.time_s > (uint64_t)earlier.time_s + SECONDS_PER_RUN;
}

static bool are_other_models(const struct device *a, const struct device *b)
{
    const char *name = device_text(a, ATTR_NAME), *other = device_text(b, ATTR_NAME);
    return name && other && name != other && !text_equal(gpu_model(a), gpu_model(b));
}

/* A probe that lacks a value does not erase it, where it is plain which GPU it was about. */
static void carry_over(struct facts *facts, const struct probe *older, struct probe *newer,
                       uint32_t listing)
{
    if (is_a_run_later(newer->listing_ended, older->listing_ended))
        return;
    for (size_t i = 0; i < older->listed.count; i++) {
        const struct device *old = older->listed.items[i];
        struct identity identity = device_identity(old);
        identity.listing = older->listed.count == newer->listed.count ? listing : 0;
        struct device *gpu = device_match(&newer->listed, &identity);
        if (!gpu || (gpu->uuid ? old->uuid && gpu->uuid != old->uuid : !identity.listing) ||
            are_other_models(old, gpu))
            continue;
        if (gpu->index.known)
            identity.index = gpu->index;
        device_identify(&facts->context->arena, gpu, &identity,
                        old->observed.count ? old->observed.items->origin : older->origin);
        for (size_t j = 0; j < old->observed.count; j++) {
            const struct observation *observation = &old->observed.items[j];
            const struct observation *known = observed_at(&gpu->observed, observation->attribute);
            /* What it has may have been carried over too, from a still older probe. */
            if (!(attributes[observation->attribute].traits & MOMENTARY) &&
                (!known || origin_is_later(newer->listing_began, known->origin)))
                observe(&facts->context->arena, &gpu->observed, *observation);
        }
    }
}

static void release_probe(struct facts *facts, struct probe *probe)
{
    VECTOR_RELEASE(&facts->probing_arena, &probe->listed);
    VECTOR_RELEASE(&facts->probing_arena, &probe->on_bus);
    arena_recycle(&facts->probing_arena, probe, sizeof *probe);
}

static void swap_listings(struct probe *a, struct probe *b)
{
    const struct probe was = *a;

    a->listed = b->listed;
    a->attached = b->attached;
    a->listing_began = b->listing_began;
    a->listing_ended = b->listing_ended;
    b->listed = was.listed;
    b->attached = was.attached;
    b->listing_began = was.listing_began;
    b->listing_ended = was.listing_ended;
}

/* A new listing ends the complaints. A driver that was printed ahead of the first is its own. */
static void merge_remarks(const struct probe *older, struct probe *newer, bool listed_twice)
{
    for (size_t kind = 0; kind < REMARK_COUNT; kind++) {
        struct remark *remark = &newer->remarks[kind];
        if (older->remarks[kind].text &&
            (!remark->text || origin_is_later(older->remarks[kind].origin, remark->origin)))
            *remark = older->remarks[kind];
        if (newer->listed.count && origin_is_later(newer->listing_began, remark->origin) &&
            (kind != REMARK_DRIVER || listed_twice))
            remark->text = NULL;
    }
}

static bool has_later_scan(const struct probe *a, const struct probe *b)
{
    return a->on_bus.count &&
           (!b->on_bus.count || origin_is_later(a->on_bus.items->origin, b->on_bus.items->origin));
}

/*
 * Returns the one that holds both, and frees the other. Either may be the merger of others, so each
 * part goes by its own time.
 */
static struct probe *merge_probes(struct facts *facts, struct probing *probing, struct probe *older,
                                  struct probe *newer)
{
    const bool listed_twice = older->listed.count && newer->listed.count;

    probing_next_listing(probing, NULL);
    if (!newer->listed.count ||
        (listed_twice && origin_is_later(older->listing_ended, newer->listing_ended)))
        swap_listings(older, newer);
    carry_over(facts, older, newer, probing->listing);
    for (size_t i = 0; i < older->listed.count; i++)
        facts_drop_device(facts, older->listed.items[i]);
    if (has_later_scan(older, newer)) {
        newer->on_bus.count = 0;
        for (size_t i = 0; i < older->on_bus.count; i++)
            VECTOR_PUSH(&facts->probing_arena, &newer->on_bus, older->on_bus.items[i]);
    }
    merge_remarks(older, newer, listed_twice);
    probe_note_time(newer, older->oldest_s);
    release_probe(facts, older);
    return newer;
}

/* What an earlier run said of the vendor's GPUs and the latest did not is no longer known. */
static void drop_earlier_runs(struct facts *facts, const struct node *node, struct probe *probe)
{
    const struct origin latest = {.time_s = node->collected_s};
    const bool spans_runs =
        is_a_run_later(probe->listing_began, (struct origin){.time_s = probe->oldest_s});

    for (size_t i = 0; spans_runs && i < probe->listed.count; i++) {
        struct observations *observed = &probe->listed.items[i]->observed;
        for (uint32_t j = observed->count; j-- > 0;)
            if (is_a_run_later(probe->listing_began, observed->items[j].origin))
                observations_forget(observed, observed->items[j].attribute);
    }
    if (is_a_run_later(latest, probe->listing_ended))
        while (probe->listed.count)
            facts_drop_device(facts, probe->listed.items[--probe->listed.count]);
    VECTOR_KEEP(&probe->on_bus, at, !is_a_run_later(latest, probe->on_bus.items[at].origin));
    for (size_t kind = 0; kind < REMARK_COUNT; kind++)
        if (is_a_run_later(latest, probe->remarks[kind].origin))
            probe->remarks[kind].text = NULL;
}

static void add_probe(struct facts *facts, struct probing *probing, enum vendor vendor,
                      struct probe *probe)
{
    struct probe *merged = probing->merged[vendor];

    if (merged && origin_is_later(merged->origin, probe->origin))
        probe = merge_probes(facts, probing, probe, merged);
    else if (merged)
        probe = merge_probes(facts, probing, merged, probe);
    if (merged)
        complete_gpus(facts, probe);
    probing->merged[vendor] = probe;
}

void probing_next_probe(struct facts *facts, struct node *node)
{
    struct probing *probing = node->probing;

    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        struct probe *open = probing->open[vendor];
        if (!open)
            continue;
        complete_gpus(facts, open);
        open->listing_began = open->began;
        open->listing_ended = open->origin;
        add_probe(facts, probing, vendor, open);
        probing->open[vendor] = NULL;
    }
    probing->probe_count++;
    probing_next_listing(probing, NULL);
}

void probing_absorb(struct facts *facts, struct node *node, struct node *other)
{
    probing_next_probe(facts, node);
    probing_next_probe(facts, other);
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        struct probe *probe = other->probing->merged[vendor];
        for (size_t i = 0; probe && i < probe->listed.count; i++) {
            probe->listed.items[i]->node = node;
            probe->listed.items[i]->listing = 0;
        }
        if (probe)
            add_probe(facts, node->probing, vendor, probe);
    }
}

/* `nvidia-smi -q` prints no index, but lists all that are attached in that order. */
static void count_attached(struct facts *facts, struct node *node, const struct probe *probe)
{
    if (probe->listed.count < probe->attached)
        node_note_unread(
            facts, node,
            (struct unread){.area = AREA_GPUS,
                            .reason = "nvidia-smi lists fewer GPUs than it says are attached",
                            .remedy = "Run it again without -i, and keep its whole output.",
                            .origin = probe->origin});
    for (size_t i = 0; i < probe->listed.count; i++)
        if (probe->listed.count != probe->attached || probe->listed.items[i]->index.known)
            return;
    for (size_t i = 0; i < probe->listed.count; i++)
        device_identify(&facts->context->arena, probe->listed.items[i],
                        &(struct identity){.index = reading_of((double)i)}, probe->listing_began);
}

static void adopt_gpus(struct facts *facts, struct node *node, const struct probe *probe,
                       enum vendor vendor)
{
    struct arena *arena = &facts->context->arena;

    node->on_bus[vendor] = (uint16_t)probe->on_bus.count;
    count_attached(facts, node, probe);
    for (size_t i = 0; i < probe->listed.count; i++) {
        struct device *gpu = probe->listed.items[i];
        if (gpu->maybe_more) { /* the probe printed no index */
            gpu->index.known = false;
            observations_forget(&gpu->observed, ATTR_INDEX);
        }
        gpu->maybe_more = gpu->maybe_more && probe->on_bus.count != 1;
        VECTOR_PUSH(arena, &node->gpus, gpu);
    }
    for (size_t i = 0; !probe->listed.count && i < probe->on_bus.count; i++) {
        const struct pci_gpu *card = &probe->on_bus.items[i];
        struct device *gpu = node_new_device(facts, node, vendor);
        if (!gpu)
            return;
        gpu->from_lspci = true;
        gpu->pci_slot = card->slot;
        if (card->name)
            observe(arena, &gpu->observed,
                    (struct observation){.text = card->name, card->origin, ATTR_NAME});
        VECTOR_PUSH(arena, &node->gpus, gpu);
    }
}

static void add_problem(struct node *node, enum gpureport_status severity, struct remark remark)
{
    if (remark.text)
        node_add_problem(node,
                         (struct problem){PROBLEM_PROBE, severity, remark.text, remark.origin});
}

/* Every vendor's probe runs on every node of a mixed fleet, and most of them find nothing. */
static bool absence_matters(const struct node *node, const struct probe *probe, enum vendor vendor)
{
    /* The others have several tools, so that one being missing says nothing about the GPUs. */
    if (probe->listed.count)
        return vendor == VENDOR_NVIDIA &&
               origin_is_later(probe->remarks[REMARK_ABSENCE].origin, probe->listing_ended);
    return probe->on_bus.count || (!node->gpus.count && !node->bus_scanned);
}

static void judge_complaints(struct node *node, const struct probe *probe, enum vendor vendor)
{
    const struct remark *remarks = probe->remarks;

    add_problem(node, GPUREPORT_FAIL, remarks[REMARK_FAILURE]);
    add_problem(node, probe->listed.count ? GPUREPORT_WARN : GPUREPORT_FAIL,
                remarks[REMARK_BAD_QUERY]);
    add_problem(node, GPUREPORT_WARN, remarks[REMARK_WARNING]);
    if (absence_matters(node, probe, vendor))
        add_problem(node, GPUREPORT_WARN, remarks[REMARK_ABSENCE]);
    else if (remarks[REMARK_ABSENCE].text && node->gpus.count &&
             text_ends(text_of(node->bad_exit.text), "127"))
        node->bad_exit.text = NULL; /* the shell's code for that missing tool */
}

static void judge_probes(struct facts *facts, struct node *node)
{
    struct probing *probing = node->probing;
    struct arena *arena = &facts->context->arena;

    probing_next_probe(facts, node);
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        if (probing->merged[vendor]) {
            drop_earlier_runs(facts, node, probing->merged[vendor]);
            adopt_gpus(facts, node, probing->merged[vendor], vendor);
        }
    }
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        if (probing->merged[vendor]) {
            judge_complaints(node, probing->merged[vendor], vendor);
            release_probe(facts, probing->merged[vendor]);
        }
    }
    for (size_t i = 0; i < node->gpus.count; i++) {
        struct device *gpu = node->gpus.items[i];
        const struct observation *error = observed_at(&gpu->observed, ATTR_READ_ERROR);
        gpu->probed = gpu->listed = true;
        if (!error)
            continue;
        struct buffer message = {.arena = arena};
        device_write_name(&message, gpu);
        buffer_printf(&message, " reads %s", error->text);
        add_problem(node, GPUREPORT_FAIL, (struct remark){buffer_string(&message), error->origin});
    }
    node->probed |= node->bus_scanned || node->gpus.count ||
                    (node->problem.severity && node->problem.kind == PROBLEM_PROBE);
    node->probing = NULL;
}

void probing_conclude(struct facts *facts, struct node *node)
{
    if (node->probing)
        judge_probes(facts, node);
    node_conclude_outages(facts, node);

    /* Silence is not "no GPU": only lspci can say that. */
    if (node->gpus.count || node->problem.severity || node->bus_scanned)
        return;
    add_problem(node, GPUREPORT_FAIL, node->failure);
    add_problem(node, GPUREPORT_FAIL, node->bad_exit);
    add_problem(node, GPUREPORT_FAIL, node->silence);
    if (node->probed)
        add_problem(
            node, GPUREPORT_WARN,
            (struct remark){.text = "the GPU probe printed no GPU, no error and no lspci line"});
}
