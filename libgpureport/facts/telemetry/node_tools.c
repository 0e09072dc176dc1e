/* What the nodes' own tools say: the collector, plain GPU INFO blocks and nvidia-smi's CSV. */
#include "facts/fetch.h"
#include "facts/slurm.h"
#include "facts/telemetry/join.h"
#include "facts/telemetry/kubernetes.h"

/* Makes the exporter's GPU the one that the node's tools list as `*listed`. */
static void merge_gpu(struct telemetry *telemetry, struct device *gpu, struct device **listed)
{
    struct device *own = *listed;

    for (uint32_t i = 0; i < own->observed.count; i++) {
        const struct observation observation = own->observed.items[i];
        const struct attribute *attribute = &attributes[observation.attribute];
        const struct observation *known = observed_at(&gpu->observed, observation.attribute);
        const bool is_dated = known && known->origin.time_s && observation.origin.time_s;
        /* The tools know best what a GPU is, and an exporter what it is doing. */
        bool wins = !own->from_lspci;
        if (attribute->traits & MOMENTARY)
            wins = observation.origin.time_s > gpu->use->seen_s;
        else if (known && (attribute->type == TYPE_FLAG || attribute->traits & COUNTER))
            wins = is_dated ? origin_is_later(observation.origin, known->origin)
                            : observation.number >= known->number;
        if (wins)
            observations_forget(&gpu->observed, observation.attribute);
        if (wins || !known)
            observe(telemetry->arena, &gpu->observed, observation);
    }
    struct identity identity = device_identity(own);
    identity.pci_slot = own->from_lspci ? 0 : identity.pci_slot;
    device_identify(telemetry->arena, gpu, &identity, (struct origin){0});
    for (size_t i = 0; i < own->use->processes.count; i++) {
        struct gpu_use *use = gpu_use_of(telemetry->facts, gpu);
        VECTOR_PUSH(telemetry->arena, &use->processes, own->use->processes.items[i]);
    }
    gpu->mode = own->mode ? own->mode : gpu->mode;
    gpu->from_lspci = own->from_lspci;
    gpu->maybe_more = own->maybe_more;
    gpu->probed = gpu->listed = true;
    facts_drop_device(telemetry->facts, own);
    *listed = gpu;
}

/* What other sources know as this GPU. A plain listing has no ids, but runs in the order of
 * indexes. */
static struct device *find_gpu(struct telemetry *telemetry, struct node *node,
                               const struct device *own)
{
    const struct identity identity = {
        .vendor = own->vendor, .uuid = own->uuid, .index = own->index};
    struct device *gpu = device_match(&node->all_gpus, &identity);

    if (!(gpu && gpu->uuid) && own->uuid && own->vendor == VENDOR_NVIDIA &&
        map_get(&telemetry->gpus_by_uuid, text_of(own->uuid)))
        gpu = map_get(&telemetry->gpus_by_uuid, text_of(own->uuid));
    for (size_t i = 0; !gpu_is_identified(own) && i < node->all_gpus.count; i++) {
        struct device *other = node->all_gpus.items[i];
        if (!other->probed && other->listed && other->vendor == own->vendor &&
            (!gpu || other->index.value < gpu->index.value))
            gpu = other;
    }
    return gpu && !gpu->probed ? gpu : NULL;
}

static void decide_mode(struct device *gpu)
{
    const struct text partitioning = text_of(device_text(gpu, ATTR_PARTITION_MODE));

    if (text_is_nocase(text_of(device_text(gpu, ATTR_MIG_MODE)), "Enabled"))
        gpu->mode = MODE_MIG;
    else if (text_ends(partitioning, "PX") && !text_is(partitioning, "SPX"))
        gpu->mode = MODE_PARTITIONED;
    else if (!gpu->mode && gpu_is_identified(gpu) && gpu->probed)
        gpu->mode = MODE_EXCLUSIVE;
}

/* Of namesakes in several clusters, the one that has this node's GPU. */
static struct node *machine_of(struct telemetry *telemetry, struct node *node)
{
    const struct device *gpu =
        node->namesake ? map_get(&telemetry->gpus_by_uuid, text_of(node->gpus.items[0]->uuid))
                       : NULL;

    if (gpu && gpu->node->name == node->name)
        return gpu->node;
    return telemetry_node(telemetry, text_of(node->name), TEXT(""));
}

static void join_node(struct telemetry *telemetry, struct node *node)
{
    struct node *machine = machine_of(telemetry, node);
    const bool has_other_source =
        machine && (machine->all_gpus.count || telemetry->gpus_by_uuid.entries.count);

    for (int identified = 1; machine && identified >= 0; identified--) {
        for (size_t i = 0; i < node->gpus.count; i++) {
            struct device **own = &node->gpus.items[i];
            if (gpu_is_identified(*own) != identified)
                continue;
            struct device *gpu = has_other_source ? find_gpu(telemetry, machine, *own) : NULL;
            if (gpu) {
                telemetry_move_gpu(telemetry, gpu, machine);
                merge_gpu(telemetry, gpu, own);
            } else if (!telemetry_attach_gpu(telemetry, *own, machine)) {
                return;
            }
            decide_mode(*own);
            (*own)->owners_known |= node->owners_listed && gpu_is_identified(*own);
        }
    }
    if (machine) {
        machine->counted = true;
        node_find_lost_gpus(telemetry, machine);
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
    if (process->user && !workload->user)
        workload->user = process->user;
    if (process->partition)
        workload->pool = process->partition;
    return workload;
}

static void hold_by_processes(struct telemetry *telemetry, struct device *gpu, bool jobs_and_pods)
{
    for (size_t i = 0; i < gpu->use->processes.count; i++) {
        const struct gpu_process *process = &gpu->use->processes.items[i];
        struct workload *workload;
        if (!jobs_and_pods)
            workload = telemetry_workload(telemetry, WORKLOAD_PROCESS, gpu->node->cluster,
                                          text_of(process->name ? process->name : "(unnamed)"),
                                          text_of(process->user));
        else if (process->job)
            workload = workload_of_job(telemetry, gpu->node, process);
        else
            workload = kubernetes_pod_with_uid(telemetry, gpu->node, process->pod_uid);
        if (workload)
            workload->origin = process->origin;
        gpu_hold(telemetry, gpu, workload, 1);
    }
}

void join_node_tools(struct telemetry *telemetry)
{
    const struct facts *facts = telemetry->facts;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = FETCH_NODE(&facts->nodes, i, FETCH_GPUS);
        if (node->gpus.count)
            join_node(telemetry, node);
    }
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = FETCH_NODE(&telemetry->nodes, i, FETCH_GPUS);
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            struct device *gpu = node->all_gpus.items[j];
            gpu->owners_known |= node->processes_listed && !gpu->stale;
            if (!gpu->allocated) {
                hold_by_processes(telemetry, gpu, true);
                gpu_split_equally(gpu);
            }
        }
    }
}

/* Whether a listing of processes is as new as the GPU's readings. */
static bool is_still_running(const struct device *gpu, const struct tenancy *tenancy)
{
    for (size_t i = 0; i < gpu->use->tracks.count; i++) {
        const uint32_t read_s = gpu->use->tracks.items[i]->newest[METRIC_UTILIZATION].time_s;
        if (read_s < TIME_UNDATED && read_s > (uint64_t)tenancy->until_s + LOOKBACK_S)
            return false;
    }
    return true;
}

/* Without a scheduler's word, a compute process is the owner. */
void join_processes(struct telemetry *telemetry, struct device *gpu)
{
    if (gpu->use->holdings.count || gpu->exporter_owners)
        return;
    hold_by_processes(telemetry, gpu, false);
    const bool named_by_collector = gpu->use->holdings.count > 0;
    for (size_t i = 0; !named_by_collector && i < gpu->use->tenancies.count; i++) {
        const struct tenancy *tenancy = &gpu->use->tenancies.items[i];
        if (tenancy->current && is_still_running(gpu, tenancy))
            gpu_hold(telemetry, gpu, tenancy->workload, 1);
    }
    gpu->listed |= gpu->use->holdings.count > 0;
    gpu_split_equally(gpu);
}
