/* Where each GPU has been, and what was found on it there. */
#include "history/history.h"

/* Boards without one say "0" or the like. */
static const char *serial_of(const struct device *gpu)
{
    const char *serial = device_text(gpu, ATTR_SERIAL);
    return serial && serial[strspn(serial, "0x")] ? serial : NULL;
}

/* A board's two GPUs share its serial number, which therefore stands in only for a missing UUID. */
static struct gpu_history *find_gpu(const struct history *history, const struct device *gpu)
{
    struct gpu_history *known =
        gpu->uuid ? map_get(&history->gpus_by_id, text_of(gpu->uuid)) : NULL;
    if (known || !serial_of(gpu))
        return known;
    known = map_get(&history->gpus_by_id, text_of(serial_of(gpu)));
    return known && !(known->uuid && gpu->uuid) ? known : NULL;
}

static void learn_id(struct history *history, struct gpu_history *gpu, const char **id,
                     const char *given)
{
    struct map_entry *entry =
        given && !*id ? map_add(&history->context->arena, &history->gpus_by_id, text_of(given))
                      : NULL;
    if (!entry)
        return;
    *id = entry->key.data;
    if (!entry->value)
        entry->value = gpu;
}

static struct stay *last_stay(const struct gpu_history *gpu)
{
    return gpu && gpu->stays.count ? &gpu->stays.items[gpu->stays.count - 1] : NULL;
}

bool stay_has_ended(const struct stay *stay)
{
    return stay->node->last_listing > stay->last + 1;
}

/* When a GPU falls off the bus the others are numbered anew, so the address decides. */
static bool is_same_slot(const struct stay *stay, const struct device *gpu)
{
    if (stay->pci_slot && gpu->pci_slot)
        return stay->pci_slot == gpu->pci_slot;
    return !stay->index.known || !gpu->index.known || stay->index.value == gpu->index.value;
}

static void add_gpu(struct history *history, const struct device *gpu, struct node_history *node)
{
    struct arena *arena = &history->context->arena;
    const uint32_t run = history_newest(history);
    struct gpu_history *past = find_gpu(history, gpu);
    if (!past) {
        if (!(past = ARENA_NEW(arena, struct gpu_history)))
            return;
        VECTOR_PUSH(arena, &history->gpus, past);
    }
    learn_id(history, past, &past->uuid, gpu->uuid);
    if (!past->serial)
        learn_id(history, past, &past->serial, serial_of(gpu));

    struct stay *stay = last_stay(past);
    if (stay && stay->last == run) {
        past->is_ambiguous |= stay->node != node;
        return;
    }
    if (!stay || (!past->is_ambiguous &&
                  (stay->node != node || stay_has_ended(stay) || !is_same_slot(stay, gpu)))) {
        if (!(stay = VECTOR_ADD(arena, &past->stays)))
            return;
        *stay = (struct stay){node, .first = run, .came = node->last_listing != 0};
    }
    stay->last = run;
    stay->index = stay->index.known ? stay->index : gpu->index;
    stay->pci_slot = stay->pci_slot ? stay->pci_slot : gpu->pci_slot;
}

void history_add_gpus(struct history *history, const struct node *node, struct node_history *past)
{
    size_t count = 0, with_uuid = 0;
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        const struct device *gpu = node->all_gpus.items[i];
        if (!gpu->listed || gpu->from_lspci)
            continue;
        count++;
        with_uuid += gpu->uuid != NULL;
        if (gpu->uuid || serial_of(gpu))
            add_gpu(history, gpu, past);
    }
    if (count && with_uuid == count && node->counted)
        past->last_listing = history_newest(history) + 1;
}

static void blame(struct history *history, struct stay *stay, const struct finding *finding,
                  const struct symptom *symptom)
{
    const uint32_t run = history_newest(history);
    struct gpu_finding *known = NULL;
    for (size_t i = 0; i < stay->findings.count; i++)
        if (string_equal(stay->findings.items[i].rule, finding->rule))
            known = &stay->findings.items[i];
    if (known && known->last == run)
        return;
    if (!known && (known = VECTOR_ADD(&history->context->arena, &stay->findings)))
        *known = (struct gpu_finding){history_keep(history, finding->rule), .first = run};
    if (!known)
        return;
    known->last = run;
    known->runs++;
    if (finding->severity >= known->severity) {
        known->severity = finding->severity;
        history_reword(history, &known->message, symptom->message);
    }
}

/* A log that outlives a reboot also holds what the slot's earlier card did. */
static bool was_before(const struct history *history, const struct stay *stay, struct origin origin)
{
    return stay->came && origin.time_s &&
           origin.time_s <= history->runs.items[stay->first - 1].time_s;
}

void history_blame_gpus(struct history *history, const struct finding *finding,
                        const struct symptom *symptom)
{
    for (size_t i = 0; i < symptom->evidence_count; i++) {
        const struct device *gpu = symptom->evidence[i].device;
        struct stay *stay = gpu && !gpu->port ? last_stay(find_gpu(history, gpu)) : NULL;
        /* One that has fallen off the bus may be named by a run that does not list it. */
        if (stay && string_equal(stay->node->name, symptom->node) &&
            !was_before(history, stay, symptom->evidence[i].origin))
            blame(history, stay, finding, symptom);
    }
}

bool gpu_history_is(const struct gpu_history *gpu, struct text id)
{
    struct text uuid = text_of(gpu->uuid);
    if (text_starts_nocase(id, "GPU-"))
        id = text_from(id, strlen("GPU-"));
    text_skip(&uuid, "GPU-");
    return (gpu->uuid && text_is_nocase(id, uuid.data)) ||
           (gpu->serial && text_is_nocase(id, gpu->serial));
}

bool gpu_history_has_changed(const struct gpu_history *gpu)
{
    const struct stay *stay = last_stay(gpu);
    return stay && !gpu->is_ambiguous &&
           (gpu->stays.count > 1 || stay->came || stay_has_ended(stay));
}

const struct gpu_finding *stay_worst_finding(const struct stay *stay)
{
    const struct gpu_finding *worst = NULL;
    for (size_t i = 0; i < stay->findings.count; i++)
        if (!worst || stay->findings.items[i].severity > worst->severity)
            worst = &stay->findings.items[i];
    return worst;
}
