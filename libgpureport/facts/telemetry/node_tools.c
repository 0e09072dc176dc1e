/* What the nodes' own tools say: the collector, plain GPU INFO blocks and nvidia-smi's CSV. */
#include "facts/slurm.h"
#include "facts/telemetry/join.h"
#include "facts/telemetry/kubernetes.h"

/* Makes the exporter's GPU the one that the node's tools list as `*listed`. */
static void merge_gpu(struct telemetry *telemetry, struct device *card, struct device **listed)
{
    struct device *gpu = *listed;

    for (uint32_t i = 0; i < gpu->observed.count; i++) {
        const struct observation observation = gpu->observed.items[i];
        const struct attribute *attribute = &attributes[observation.attribute];
        const struct observation *known = observed_at(&card->observed, observation.attribute);
        const bool is_dated = known && known->origin.time_s && observation.origin.time_s;
        /* The tools know best what a GPU is, and an exporter what it is doing. */
        bool wins = !gpu->from_lspci;
        if (attribute->traits & MOMENTARY)
            wins = observation.origin.time_s > card->use->seen_s;
        else if (known && (attribute->type == TYPE_FLAG || attribute->traits & COUNTER))
            wins = is_dated ? origin_is_later(observation.origin, known->origin)
                            : observation.number >= known->number;
        if (wins)
            observations_forget(&card->observed, observation.attribute);
        if (wins || !known)
            observe(telemetry->arena, &card->observed, observation);
    }
    struct identity identity = device_identity(gpu);
    identity.pci_slot = gpu->from_lspci ? 0 : identity.pci_slot;
    device_identify(telemetry->arena, card, &identity, (struct origin){0});
    for (size_t i = 0; i < gpu->use->processes.count; i++) {
        struct gpu_use *use = gpu_use_of(telemetry->facts, card);
        VECTOR_PUSH(telemetry->arena, &use->processes, gpu->use->processes.items[i]);
    }
    card->mode = gpu->mode ? gpu->mode : card->mode;
    card->from_lspci = gpu->from_lspci;
    card->maybe_more = gpu->maybe_more;
    card->probed = card->listed = true;
    facts_drop_device(telemetry->facts, gpu);
    *listed = card;
}

/* What other sources know as this GPU. A plain listing has no ids, but runs in the order of
 * indexes. */
static struct device *find_card(struct telemetry *telemetry, struct node *node,
                                const struct device *gpu)
{
    const struct identity identity = {
        .vendor = gpu->vendor, .uuid = gpu->uuid, .index = gpu->index};
    struct device *card = device_match(&node->all_gpus, &identity);

    if (!(card && card->uuid) && gpu->uuid && gpu->vendor == VENDOR_NVIDIA &&
        map_get(&telemetry->cards_by_uuid, text_of(gpu->uuid)))
        card = map_get(&telemetry->cards_by_uuid, text_of(gpu->uuid));
    for (size_t i = 0; !card_is_identified(gpu) && i < node->all_gpus.count; i++) {
        struct device *other = node->all_gpus.items[i];
        if (!other->probed && other->listed && other->vendor == gpu->vendor &&
            (!card || other->index.value < card->index.value))
            card = other;
    }
    return card && !card->probed ? card : NULL;
}

static void decide_mode(struct device *gpu)
{
    const struct text partitioning = text_of(device_text(gpu, ATTR_PARTITION_MODE));

    if (text_is_nocase(text_of(device_text(gpu, ATTR_MIG_MODE)), "Enabled"))
        gpu->mode = MODE_MIG;
    else if (text_ends(partitioning, "PX") && !text_is(partitioning, "SPX"))
        gpu->mode = MODE_PARTITIONED;
    else if (!gpu->mode && card_is_identified(gpu) && gpu->probed)
        gpu->mode = MODE_EXCLUSIVE;
}

/* Of namesakes in several clusters, the one that has this node's GPU. */
static struct node *machine_of(struct telemetry *telemetry, struct node *node)
{
    const struct device *card =
        node->namesake ? map_get(&telemetry->cards_by_uuid, text_of(node->gpus.items[0]->uuid))
                       : NULL;

    if (card && card->node->name == node->name)
        return card->node;
    return telemetry_node(telemetry, text_of(node->name), TEXT(""));
}

static void join_node(struct telemetry *telemetry, struct node *node)
{
    struct node *machine = machine_of(telemetry, node);
    const bool has_other_source =
        machine && (machine->all_gpus.count || telemetry->cards_by_uuid.entries.count);

    for (int identified = 1; machine && identified >= 0; identified--) {
        for (size_t i = 0; i < node->gpus.count; i++) {
            struct device **gpu = &node->gpus.items[i];
            if (card_is_identified(*gpu) != identified)
                continue;
            struct device *card = has_other_source ? find_card(telemetry, machine, *gpu) : NULL;
            if (card) {
                telemetry_move_card(telemetry, card, machine);
                merge_gpu(telemetry, card, gpu);
            } else if (!telemetry_attach_card(telemetry, *gpu, machine)) {
                return;
            }
            decide_mode(*gpu);
            (*gpu)->owners_known |= node->owners_listed && card_is_identified(*gpu);
        }
    }
    if (machine) {
        machine->counted = true;
        node_find_lost_cards(telemetry, machine);
    }
}

static struct workload *workload_of_job(struct telemetry *telemetry, const struct node *node,
                                        const struct gpu_process *process)
{
    const struct slurm_job *job = slurm_find_job(telemetry->facts->slurm, text_of(process->job));
    struct workload *workload =
        telemetry_workload(telemetry, WORKLOAD_JOB, node->cluster,
                           text_of(job && job->number ? job->number : process->job), TEXT(""));
    if (!workload)
        return NULL;
    if (process->account || !workload->project)
        workload->project = process->account ? process->account : process->user;
    if (process->partition)
        workload->pool = process->partition;
    return workload;
}

static void hold_by_processes(struct telemetry *telemetry, struct device *card, bool jobs_and_pods)
{
    for (size_t i = 0; i < card->use->processes.count; i++) {
        const struct gpu_process *process = &card->use->processes.items[i];
        struct workload *workload;
        if (!jobs_and_pods)
            workload = telemetry_workload(telemetry, WORKLOAD_PROCESS, card->node->cluster,
                                          text_of(process->name ? process->name : "(unnamed)"),
                                          text_of(process->user));
        else if (process->job)
            workload = workload_of_job(telemetry, card->node, process);
        else
            workload = kubernetes_pod_with_uid(telemetry, card->node, process->pod_uid);
        if (workload)
            workload->origin = process->origin;
        card_hold(telemetry, card, workload, 1);
    }
}

void join_node_tools(struct telemetry *telemetry)
{
    const struct facts *facts = telemetry->facts;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = facts->nodes.items[i];
        if (node->gpus.count)
            join_node(telemetry, node);
    }
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            struct device *card = node->all_gpus.items[j];
            card->owners_known |= node->processes_listed && !card->stale;
            if (!card->allocated) {
                hold_by_processes(telemetry, card, true);
                card_split_equally(card);
            }
        }
    }
}

/* Whether a listing of processes is as new as the card's readings. */
static bool is_still_running(const struct device *card, const struct tenancy *tenancy)
{
    for (size_t i = 0; i < card->use->tracks.count; i++) {
        const uint32_t read_s = card->use->tracks.items[i]->newest[METRIC_UTILIZATION].time_s;
        if (read_s < TIME_UNDATED && read_s > (uint64_t)tenancy->until_s + LOOKBACK_S)
            return false;
    }
    return true;
}

/* Without a scheduler's word, a compute process is the owner. */
void join_processes(struct telemetry *telemetry)
{
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            struct device *card = node->all_gpus.items[j];
            if (card->use->holdings.count || card->exporter_owners)
                continue;
            hold_by_processes(telemetry, card, false);
            const bool named_by_collector = card->use->holdings.count > 0;
            for (size_t k = 0; !named_by_collector && k < card->use->tenancies.count; k++) {
                const struct tenancy *tenancy = &card->use->tenancies.items[k];
                if (tenancy->current && is_still_running(card, tenancy))
                    card_hold(telemetry, card, tenancy->workload, 1);
            }
            card->listed |= card->use->holdings.count > 0;
            card_split_equally(card);
        }
    }
}
