/* Joins Kubernetes' nodes and pods to the GPUs: projects, pools, fractions and unhealthy units. */
#include "facts/telemetry/kubernetes.h"

#include "base/limits.h"
#include "facts/faults.h"
#include "facts/telemetry/join.h"

#define TOLERANCE 1e-9

static const char unnamed_device[] = "Kubernetes does not say which GPU a pod has";

struct kube_join {
    struct telemetry *telemetry;
    struct kubernetes *kubernetes;
    struct arena scratch;
    struct map reservations; /* a group's workload */
    struct map projects;     /* a namespace's struct namespace_project */
};

struct namespace_project {
    const char *project;
    bool disputed;
};

static struct workload *workload_of(struct telemetry *telemetry, const struct node *node,
                                    const struct kube_pod *pod)
{
    struct workload *workload =
        telemetry_pod(telemetry, node->cluster, text_of(pod->namespace), text_of(pod->name));
    if (workload)
        workload->origin = pod->origin;
    return workload;
}

struct workload *kubernetes_pod_with_uid(struct telemetry *telemetry, const struct node *node,
                                         const char *uid)
{
    const struct kube_pod *pod = uid && telemetry->kubernetes
                                     ? map_get(&telemetry->kubernetes->pods_by_uid, text_of(uid))
                                     : NULL;
    return pod ? workload_of(telemetry, node, pod) : NULL;
}

/* An exporter may call its node by its own pod's name, or by a longer one than Kubernetes does. */
static const char *node_by_pods(const struct kubernetes *kubernetes, const struct node *node)
{
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        const struct device *gpu = node->all_gpus.items[i];
        for (size_t j = 0; j < gpu->use->holdings.count; j++) {
            const struct kube_pod *pod =
                map_get(&kubernetes->pods, text_of(gpu->use->holdings.items[j].workload->name));
            if (pod && (text_has(text_of(node->name), "exporter") ||
                        (text_starts(text_of(node->name), pod->node) &&
                         node->name[strlen(pod->node)] == '.')))
                return pod->node;
        }
    }
    return NULL;
}

static void rename_nodes(struct kube_join *join)
{
    for (size_t i = 0, count = join->telemetry->nodes.count; i < count; i++) {
        struct node *node = join->telemetry->nodes.items[i];
        const char *name = node_by_pods(join->kubernetes, node);
        struct node *real =
            name ? telemetry_node(join->telemetry, text_of(name), text_of(node->cluster)) : NULL;
        for (size_t left = node->all_gpus.count; real && real != node && left > 0; left--)
            telemetry_move_gpu(join->telemetry, node->all_gpus.items[0], real);
    }
}

static void mark_unhealthy(struct telemetry *telemetry, struct node *node,
                           const struct kube_node *record, const struct kube_units *units,
                           double share)
{
    const char *fault =
        arena_printf(telemetry->arena, "%lld of %lld %s units are unhealthy",
                     (long long)units->unhealthy, (long long)units->count, units->resource);
    struct node *of_fleet = facts_node(telemetry->facts, text_of(node->name));
    if (!of_fleet)
        return;
    of_fleet->answered = true;
    node_add_event(telemetry->facts, of_fleet,
                   &(struct event){.kind = EVENT_UNHEALTHY,
                                   .diagnosis = {GPUREPORT_FAIL, ACTION_INSPECT, fault},
                                   .origin = record->origin});

    int64_t left =
        (int64_t)fmin(ceil((double)units->unhealthy * share - TOLERANCE), LIMIT_GPUS_PER_NODE);
    if (left > node->unhealthy_gpus)
        node->unhealthy_gpus = (uint32_t)left;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        left -= node->all_gpus.items[i]->listed &&
                (node->all_gpus.items[i]->use->fault || gpu_failure(node->all_gpus.items[i]));
    for (size_t i = node->all_gpus.count; i-- > 0 && left > 0;) {
        struct device *gpu = node->all_gpus.items[i];
        if (gpu->listed && !gpu->use->fault && !gpu_is_identified(gpu)) {
            gpu_use_of(telemetry->facts, gpu)->fault = fault;
            left--;
        }
    }
}

/* Adds GPUs of the layout's kind until the node has `count`. */
static void fill_node(struct telemetry *telemetry, struct node *node,
                      const struct kube_layout *layout, int64_t count)
{
    node_fill(telemetry, node, count,
              &(struct device){.vendor = layout->vendor, .mode = layout->mode});
}

/* `kubectl describe` names no owners, but says how many units they have. */
static void count_requested(struct telemetry *telemetry, struct node *node,
                            const struct kube_node *record, const struct kube_layout *layout)
{
    double requested = 0;

    for (size_t i = 0; i < record->units.count; i++) {
        const struct kube_units *units = &record->units.items[i];
        if (!units->requested.known)
            return;
        requested += units->requested.value * kube_unit_share(layout, units->resource);
    }
    const bool is_all = requested >= (double)node_count_listed(node) - TOLERANCE;
    const bool is_some = requested > 0 && !is_all;
    bool is_certain = !is_some || layout->mode == MODE_EXCLUSIVE;
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (gpu->owners_known || (is_some && gpu_is_identified(gpu))) {
            is_certain = false;
            continue;
        }
        gpu->owners_known = !gpu->stale;
        gpu->allocated |= requested-- > TOLERANCE;
    }
    if (is_some && (!is_certain || layout->divided_gpus))
        node_doubt_free_gpus(telemetry, node, unnamed_device);
}

/* Whatever an exporter says of their owners, the GPUs that have none are not free. */
static void withhold_gpus(struct telemetry *telemetry, struct node *node, const char *why)
{
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (!gpu->allocated) {
            gpu->owners_known = false;
            gpu_note(telemetry, gpu, why);
        }
    }
}

static void join_node(struct telemetry *telemetry, const struct kube_node *record)
{
    const struct kube_layout layout = kube_layout_of(telemetry->facts->context, record);
    struct node *node =
        layout.gpus ? telemetry_node(telemetry, text_of(record->name), TEXT("")) : NULL;
    if (!node)
        return;
    node->pool = record->pool;
    node->counted = node->in_kubernetes = true;
    fill_node(telemetry, node, &layout, layout.gpus);
    int64_t divided = layout.divided_gpus;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        divided -= node->all_gpus.items[i]->mode == MODE_MIG;
    for (size_t i = node->all_gpus.count; i-- > 0;) {
        struct device *gpu = node->all_gpus.items[i];
        if (!gpu_is_identified(gpu) && gpu->mode != MODE_MIG && divided-- > 0)
            gpu->mode = MODE_MIG;
        else if (gpu->mode <= MODE_EXCLUSIVE)
            gpu->mode = layout.mode;
        gpu_set_model(telemetry, gpu, layout.model, record->origin);
        if (layout.memory_mib.known && !device_number(gpu, ATTR_VRAM).known && !gpu->use->seen_s)
            observe(
                telemetry->arena, &gpu->observed,
                (struct observation){.number = layout.memory_mib.value, record->origin, ATTR_VRAM});
        gpu->owners_known |= telemetry->kubernetes->pods_listed && !gpu->stale;
        gpu_note(telemetry, gpu, record->cordoned ? "its node is cordoned" : NULL);
    }
    if (!telemetry->kubernetes->pods_listed)
        count_requested(telemetry, node, record, &layout);
    if (record->not_ready)
        withhold_gpus(telemetry, node, "its node is not Ready");
    else if (layout.is_not_offered)
        withhold_gpus(telemetry, node, "no device plugin offers all of its node's GPUs");
    for (size_t i = 0; i < record->units.count; i++) {
        const struct kube_units *units = &record->units.items[i];
        if (units->unhealthy)
            mark_unhealthy(telemetry, node, record, units,
                           kube_unit_share(&layout, units->resource));
    }
}

static double room_on(const struct device *gpu)
{
    double room = 1;
    for (size_t i = 0; i < gpu->use->holdings.count; i++)
        room -= gpu->use->holdings.items[i].share;
    return room;
}

/* Packs the units onto as few GPUs as they fit, so that the allocated are never overcounted. */
static bool place_units(struct telemetry *telemetry, struct node *node, struct workload *workload,
                        const struct kube_units *units, double share)
{
    const bool is_instance = mig_profile_slices(text_of(units->resource)) > 0;
    const size_t listed = node_count_listed(node);
    const bool takes_all = listed == 1 || (double)units->count * share >= (double)listed;
    double left = (double)units->count * share;
    for (size_t i = 0; i < node->all_gpus.count && left > TOLERANCE; i++) {
        struct device *gpu = node->all_gpus.items[i];
        const bool fits_kind = is_instance ? gpu->mode == MODE_MIG || gpu->mode == MODE_UNKNOWN
                                           : gpu->mode != MODE_MIG || share < 1;
        if (!gpu->listed || gpu->exporter_owners || !fits_kind ||
            (!takes_all && (gpu_is_identified(gpu) || gpu->use->fault)))
            continue;
        const double taken = fmin(left, floor(room_on(gpu) / share + TOLERANCE) * share);
        if (taken > TOLERANCE) {
            gpu_hold(telemetry, gpu, workload, taken);
            left -= taken;
        }
    }
    return left <= TOLERANCE && (share >= 1 || takes_all);
}

static struct device *gpu_reserved_by(const struct telemetry *telemetry, const struct node *node,
                                      const struct kube_pod *pod)
{
    double index = 0;
    const bool by_index = number_parse(text_of(pod->reserved_gpu), &index);
    const struct identity identity = {.uuid = by_index ? NULL : pod->reserved_gpu,
                                      .index = {index, by_index}};
    struct device *gpu = device_match(&node->all_gpus, &identity);
    return gpu && gpu->listed ? gpu : map_get(&telemetry->gpus_by_uuid, text_of(pod->reserved_gpu));
}

/* An exporter that names nobody on a node where pods are running has lost its mapping. */
static void distrust_blind_exporter(struct node *node)
{
    for (size_t i = 0; i < node->all_gpus.count; i++)
        if (node->all_gpus.items[i]->exporter_owners && node->all_gpus.items[i]->allocated)
            return;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        node->all_gpus.items[i]->exporter_owners = false;
}

/* By default an exporter names only one of a time-sliced GPU's pods. The others are on it too. */
static void share_only_gpu(struct telemetry *telemetry, struct node *node,
                           struct workload *workload)
{
    struct device *gpu = node->all_gpus.count == 1 ? node->all_gpus.items[0] : NULL;
    if (gpu && gpu->exporter_owners && gpu->mode == MODE_SHARED) {
        gpu_hold(telemetry, gpu, workload, 1);
        gpu_split_equally(gpu);
    }
}

static void place_pod(struct telemetry *telemetry, struct node *node, struct workload *workload,
                      const struct kube_pod *pod, const struct kube_layout *layout)
{
    struct device *reserved = pod->reserved_gpu ? gpu_reserved_by(telemetry, node, pod) : NULL;
    if (reserved)
        gpu_hold(telemetry, reserved, workload, 1);
    if (!workload->placed && string_equal(pod->phase, "Running")) {
        distrust_blind_exporter(node);
        share_only_gpu(telemetry, node, workload);
    }
    if (workload->placed)
        return;
    if (!node->counted && workload->gpus.value <= LIMIT_GPUS_PER_NODE)
        fill_node(telemetry, node, layout,
                  (int64_t)node_count_listed(node) + (int64_t)ceil(workload->gpus.value));
    for (size_t i = 0; i < pod->units.count; i++) {
        const struct kube_units *units = &pod->units.items[i];
        if (!place_units(telemetry, node, workload, units,
                         kube_unit_share(layout, units->resource)))
            node_doubt_free_gpus(telemetry, node, unnamed_device);
    }
}

static struct reading fraction_of(const struct kube_pod *pod, const struct node *node,
                                  const struct kube_layout *layout)
{
    struct reading memory = layout->memory_mib;
    for (size_t i = 0; !memory.known && i < node->all_gpus.count; i++)
        memory = device_number(node->all_gpus.items[i], ATTR_VRAM);
    if (pod->fraction.known || !(memory.known && memory.value >= pod->memory_mib.value))
        return pod->fraction;
    return reading_of(pod->memory_mib.value / memory.value);
}

static void join_tenant(struct kube_join *join, struct node *node, struct workload *workload,
                        const struct kube_pod *pod, const struct kube_layout *layout)
{
    const struct reading fraction = fraction_of(pod, node, layout);
    workload->gpus = fraction;
    workload->gpus.value *= pod->devices.known ? pod->devices.value : 1;
    for (size_t i = 0; i < pod->groups.count; i++) {
        struct workload *reservation = map_get(&join->reservations, text_of(pod->groups.items[i]));
        if (reservation) {
            const struct holding tenant = {.workload = workload, .share = fraction.value};
            VECTOR_PUSH(join->telemetry->arena, &reservation->tenants, tenant);
            workload->placed = true;
        }
    }
    if (!workload->placed)
        node_doubt_free_gpus(join->telemetry, node, unnamed_device);
}

static bool is_tenant(const struct kube_pod *pod)
{
    return !pod->units.count && (pod->fraction.value > 0 || pod->memory_mib.value > 0);
}

/* A claim can be on any kind of device, so it counts only on a node that has GPUs. */
static bool is_about_gpus(const struct telemetry *telemetry, const struct kube_pod *pod)
{
    const struct node *node = map_get(&telemetry->facts->nodes_by_name, text_of(pod->node));
    return pod->units.count || is_tenant(pod) || (node && node->all_gpus.count);
}

static void join_pod(struct kube_join *join, const struct kube_pod *pod)
{
    struct telemetry *telemetry = join->telemetry;
    struct node *node = telemetry_node(telemetry, text_of(pod->node), TEXT(""));
    struct workload *workload = node ? workload_of(telemetry, node, pod) : NULL;
    if (!workload)
        return;
    const struct kube_layout layout = kube_layout_of(
        telemetry->facts->context, map_get(&join->kubernetes->nodes, text_of(pod->node)));
    workload->node = node;
    workload->state = pod->phase;
    workload->pool = pod->pool;
    workload->start_s = pod->start_s;
    workload->end_s = TIME_OPEN;
    if (pod->project)
        workload->project = pod->project;
    if (is_tenant(pod)) {
        join_tenant(join, node, workload, pod, &layout);
        return;
    }
    if (!pod->units.count && !workload->placed)
        withhold_gpus(telemetry, node, "a pod has claimed devices of its node through DRA");
    if (!pod->units.count)
        return;
    workload->gpus = reading_of(0);
    for (size_t i = 0; i < pod->units.count; i++)
        workload->gpus.value += (double)pod->units.items[i].count *
                                kube_unit_share(&layout, pod->units.items[i].resource);
    place_pod(telemetry, node, workload, pod, &layout);
    for (size_t i = 0; workload->is_reservation && i < pod->groups.count; i++) {
        struct map_entry *entry =
            map_add(&join->scratch, &join->reservations, text_of(pod->groups.items[i]));
        if (entry)
            entry->value = workload;
    }
}

/* Pods that have ended are not listed. They belong where all their namespace's live pods do. */
static void name_past_projects(struct kube_join *join)
{
    const struct map *pods = &join->kubernetes->pods;
    for (size_t i = 0; i < pods->entries.count; i++) {
        const struct kube_pod *pod = pods->entries.items[i].value;
        struct namespace_project *known =
            map_ensure(&join->scratch, &join->projects, text_of(pod->namespace), sizeof *known);
        if (!known)
            return;
        known->disputed |= !pod->project || (known->project && known->project != pod->project);
        known->project = pod->project;
    }
    for (size_t i = 0; i < join->telemetry->workloads.count; i++) {
        struct workload *workload = join->telemetry->workloads.items[i];
        const struct namespace_project *known =
            workload->namespace ? map_get(&join->projects, text_of(workload->namespace)) : NULL;
        if (known && !known->disputed && !workload->node)
            workload->project = known->project;
    }
}

void join_kubernetes(struct telemetry *telemetry)
{
    struct kubernetes *kubernetes = telemetry->kubernetes;
    if (!kubernetes || telemetry->arena->failed)
        return;
    struct kube_join join = {
        .telemetry = telemetry, .kubernetes = kubernetes, .scratch = {.parent = telemetry->arena}};
    rename_nodes(&join);
    for (size_t i = 0; i < kubernetes->nodes.entries.count; i++)
        join_node(telemetry, kubernetes->nodes.entries.items[i].value);
    /* Tenants come last, when their reservations are known. */
    for (int tenants = 0; tenants <= 1; tenants++) {
        for (size_t i = 0; i < kubernetes->pods.entries.count; i++) {
            const struct kube_pod *pod = kubernetes->pods.entries.items[i].value;
            if (is_tenant(pod) == tenants && is_about_gpus(telemetry, pod))
                join_pod(&join, pod);
        }
    }
    name_past_projects(&join);
    arena_free(&join.scratch);
}
