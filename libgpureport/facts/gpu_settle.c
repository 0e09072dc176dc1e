/* Judges each node's evidence: which GPUs it has, and whether its probe can be trusted. */
#include "facts/gpu_evidence.h"

#define LARGEST_USUAL_GIB 96

/* One node's GPUs while they are being gathered, and the lists that earlier nodes have. */
struct roll {
    struct arena scratch;
    VECTOR(struct gpu) gpus;
    struct map lists; /* by write_likeness() */
    struct buffer key;
};

static void add_probe_problem(struct facts *facts, struct node *node,
                              enum gpureport_status severity, const char *message)
{
    if (message)
        facts_add_problem(facts, node, PROBLEM_PROBE, severity, text_of(message));
}

/* An AMD card is listed once per partition, and an Intel card once per virtual function. */
static bool fold_partition(struct facts *facts, const struct roll *roll, const struct gpu *gpu)
{
    if (gpu->vendor == VENDOR_NVIDIA || !gpu->detail)
        return false;
    for (size_t i = 0; gpu->detail->pci_slot && i < roll->gpus.count; i++) {
        struct gpu_detail *card = roll->gpus.items[i].detail;
        if (card && card->pci_slot == gpu->detail->pci_slot) {
            card->partitioned = true;
            for (size_t j = 0; j < gpu->detail->processes.count; j++)
                VECTOR_PUSH(&facts->context->arena, &card->processes,
                            gpu->detail->processes.items[j]);
            return true;
        }
    }
    return gpu->detail->is_slice;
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

static struct reading believed_size(const struct vendor_evidence *vendor,
                                    const struct listed_gpu *listed)
{
    const double mib = listed->guessed_mib;
    if (!is_size_of_a_card(mib))
        return (struct reading){0};
    for (size_t i = 0; i < vendor->listed.count; i++) {
        const double other = vendor->listed.items[i].guessed_mib;
        if (other > 0 && vendor->listed.items[i].gpu.name == listed->gpu.name &&
            !(is_size_of_a_card(other) && (is_most_of(mib, other) || is_most_of(other, mib))))
            return (struct reading){0};
    }
    return reading_of(mib);
}

static void adopt_listed(struct facts *facts, struct roll *roll,
                         const struct vendor_evidence *vendor)
{
    const char *toolkit = vendor->remarks[REMARK_TOOLKIT].text;
    const char *banner = vendor->remarks[REMARK_BANNER_TOOLKIT].text;
    for (size_t i = 0; i < vendor->listed.count; i++) {
        struct gpu gpu = vendor->listed.items[i].gpu;
        if (fold_partition(facts, roll, &gpu))
            continue;
        if (gpu.maybe_more)
            gpu.detail = NULL; /* it holds only an index, which the probe did not print */
        gpu.maybe_more &= vendor->on_bus.count != 1;
        if (!gpu.vram_mib.known)
            gpu.vram_mib = believed_size(vendor, &vendor->listed.items[i]);
        if (!gpu.driver)
            gpu.driver = vendor->remarks[REMARK_DRIVER].text;
        gpu.toolkit = toolkit ? toolkit : banner;
        gpu.toolkit_from_banner = !toolkit && banner;
        VECTOR_PUSH(&roll->scratch, &roll->gpus, gpu);
    }
}

static void adopt_from_bus(struct roll *roll, const struct vendor_evidence *evidence,
                           enum vendor vendor)
{
    for (size_t i = 0; i < evidence->on_bus.count; i++) {
        const struct gpu gpu = {
            .name = evidence->on_bus.items[i].name, .vendor = vendor, .from_lspci = true};
        VECTOR_PUSH(&roll->scratch, &roll->gpus, gpu);
    }
}

static void adopt_gpus(struct facts *facts, struct roll *roll, struct node *node,
                       enum vendor vendor)
{
    const struct vendor_evidence *evidence = node->evidence->vendors[vendor];
    if (evidence && evidence->listed.count)
        adopt_listed(facts, roll, evidence);
    else if (evidence)
        adopt_from_bus(roll, evidence, vendor);
    if (node->evidence->bus_scanned)
        node->lspci_gpus[vendor] = reading_of(evidence ? (double)evidence->on_bus.count : 0);
}

/* Writes all that the GPUs say. False if one has details, which are no other node's. */
static bool write_likeness(struct roll *roll)
{
    buffer_clear(&roll->key);
    for (size_t i = 0; i < roll->gpus.count; i++) {
        const struct gpu *gpu = &roll->gpus.items[i];
        if (gpu->detail)
            return false;
        const char *const strings[] = {gpu->name, gpu->driver, gpu->arch, gpu->toolkit};
        const double mib = gpu->vram_mib.known ? gpu->vram_mib.value : -1;
        const uint8_t flags[] = {(uint8_t)gpu->vendor, gpu->toolkit_from_banner, gpu->from_lspci,
                                 gpu->maybe_more};
        buffer_add(&roll->key, (struct text){(const char *)strings, sizeof strings});
        buffer_add(&roll->key, (struct text){(const char *)&mib, sizeof mib});
        buffer_add(&roll->key, (struct text){(const char *)flags, sizeof flags});
    }
    return true;
}

/* A fleet has few kinds of node, and every rule and section walks every node's GPUs. */
static struct gpu_list keep_gpus(struct facts *facts, struct roll *roll)
{
    const size_t size = roll->gpus.count * sizeof *roll->gpus.items;
    if (size == 0)
        return (struct gpu_list){0};
    struct map_entry *shared = write_likeness(roll)
                                   ? map_add(&roll->scratch, &roll->lists, buffer_text(&roll->key))
                                   : NULL;
    struct gpu *items = shared ? shared->value : NULL;
    if (!items && (items = arena_alloc(&facts->context->arena, size)))
        memcpy(items, roll->gpus.items, size);
    if (shared)
        shared->value = items;
    return (struct gpu_list){items, items && !roll->scratch.failed ? roll->gpus.count : 0};
}

/* Every vendor's probe runs on every node of a mixed fleet, and most of them find nothing. */
static bool absence_matters(const struct node *node, enum vendor vendor)
{
    const struct vendor_evidence *evidence = node->evidence->vendors[vendor];
    /* The others have several tools, so that one being missing says nothing about the GPUs. */
    if (evidence->listed.count)
        return vendor == VENDOR_NVIDIA &&
               evidence->remarks[REMARK_ABSENCE].block > evidence->listed_block;
    return evidence->on_bus.count || (!node->gpus.count && !node->evidence->bus_scanned);
}

static void judge_complaints(struct facts *facts, struct node *node, enum vendor vendor)
{
    const struct vendor_evidence *evidence = node->evidence->vendors[vendor];
    const struct remark *remarks = evidence->remarks;
    add_probe_problem(facts, node, GPUREPORT_FAIL, remarks[REMARK_FAILURE].text);
    add_probe_problem(facts, node, evidence->listed.count ? GPUREPORT_WARN : GPUREPORT_FAIL,
                      remarks[REMARK_BAD_QUERY].text);
    add_probe_problem(facts, node, GPUREPORT_WARN, remarks[REMARK_WARNING].text);
    if (absence_matters(node, vendor))
        add_probe_problem(facts, node, GPUREPORT_WARN, remarks[REMARK_ABSENCE].text);
    else if (remarks[REMARK_ABSENCE].text && node->gpus.count &&
             text_ends(text_of(node->exit_message), "127"))
        node->exit_message = NULL; /* the shell's code for that missing tool */
}

static void judge_faults(struct facts *facts, struct node *node)
{
    struct buffer message = {.arena = &facts->context->arena};
    for (size_t i = 0; i < node->gpus.count; i++) {
        const struct gpu_detail *detail = node->gpus.items[i].detail;
        if (!detail || !detail->fault)
            continue;
        const double index = detail->index.known ? detail->index.value : (double)i;
        add_probe_problem(facts, node, GPUREPORT_FAIL,
                          buffer_format(&message, "GPU %.0f reads %s", index, detail->fault));
    }
    buffer_release(&message);
}

static void judge_evidence(struct facts *facts, struct roll *roll, struct node *node)
{
    struct gpu_evidence *evidence = node->evidence;
    roll->gpus.count = 0;
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++)
        adopt_gpus(facts, roll, node, vendor);
    node->gpus = keep_gpus(facts, roll);
    for (enum vendor vendor = 0; vendor < VENDOR_COUNT; vendor++) {
        if (!evidence->vendors[vendor])
            continue;
        judge_complaints(facts, node, vendor);
        VECTOR_RELEASE(&facts->context->arena, &evidence->vendors[vendor]->listed);
        VECTOR_RELEASE(&facts->context->arena, &evidence->vendors[vendor]->on_bus);
    }
    judge_faults(facts, node);
    if (evidence->collector_open)
        facts_add_problem(facts, node, PROBLEM_TIMEOUT, GPUREPORT_FAIL,
                          TEXT("the collector's output was cut off before its end marker"));
    node->probed = evidence->probe_ran || evidence->bus_scanned || node->gpus.count ||
                   (node->problem.severity && node->problem.kind == PROBLEM_PROBE);
}

/* Silence is not "no GPU": only lspci can say that. */
static void judge_silence(struct facts *facts, struct node *node)
{
    if (node->gpus.count || node->problem.severity ||
        (node->evidence && node->evidence->bus_scanned))
        return;
    const char *cause = node->failure        ? node->failure
                        : node->exit_message ? node->exit_message
                                             : node->silence;
    if (cause)
        add_probe_problem(facts, node, GPUREPORT_FAIL, cause);
    else if (node->probed)
        add_probe_problem(facts, node, GPUREPORT_WARN,
                          "the GPU probe printed no GPU, no error and no lspci line");
}

void gpus_settle(struct facts *facts)
{
    struct roll roll = {.scratch.parent = &facts->context->arena, .key.arena = &roll.scratch};
    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = facts->nodes.items[i];
        if (node->evidence)
            judge_evidence(facts, &roll, node);
        judge_silence(facts, node);
        node->evidence = NULL;
    }
    arena_free(&roll.scratch);
}
