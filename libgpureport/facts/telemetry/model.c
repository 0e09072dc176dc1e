/* Finds or adds the model's nodes, GPUs and workloads, so that sources about one thing merge. */
#include "base/limits.h"
#include "facts/telemetry.h"

const char *const gpu_state_names[] = {"running", "idle", "unallocated", "fault", "unknown", NULL};
const char *const gpu_mode_names[] = {"exclusive",  "shared",      "mig",
                                      "fractional", "partitioned", NULL};

struct telemetry *telemetry_of(struct facts *facts)
{
    if (!facts->telemetry) {
        struct arena *arena = &facts->context->arena;
        facts->telemetry = ARENA_NEW(arena, struct telemetry);
        if (facts->telemetry)
            *facts->telemetry =
                (struct telemetry){.facts = facts, .arena = arena, .key.arena = arena};
    }
    return facts->telemetry;
}

struct node *telemetry_add_node(struct telemetry *telemetry, struct node *node)
{
    if (node && !node->in_inventory) {
        node->in_inventory = true;
        VECTOR_PUSH(telemetry->arena, &telemetry->nodes, node);
    }
    return node;
}

struct node *telemetry_node(struct telemetry *telemetry, struct text name, struct text cluster)
{
    const struct node_mapping *mapping = map_get(&telemetry->node_mappings, name);
    if (!cluster.size && mapping)
        cluster = text_of(mapping->cluster);
    return telemetry_add_node(telemetry, facts_machine(telemetry->facts, name, cluster));
}

bool telemetry_attach_gpu(struct telemetry *telemetry, struct device *gpu, struct node *node)
{
    if (node->all_gpus.count >= LIMIT_GPUS_PER_NODE)
        return !context_fail(telemetry->facts->context, -E2BIG,
                             "%s is past the limit of %d GPUs a node", node->name,
                             LIMIT_GPUS_PER_NODE);
    gpu->node = node;
    VECTOR_PUSH(telemetry->arena, &node->all_gpus, gpu);
    return !telemetry->arena->failed;
}

struct device *telemetry_new_gpu(struct telemetry *telemetry, struct node *node, enum vendor vendor)
{
    if (++telemetry->gpu_count > LIMIT_GPUS) {
        context_fail(telemetry->facts->context, -E2BIG,
                     "the inventory is past the limit of %d GPUs", LIMIT_GPUS);
        return NULL;
    }
    struct device *gpu = node_new_device(telemetry->facts, node, vendor);
    return gpu && telemetry_attach_gpu(telemetry, gpu, node) ? gpu : NULL;
}

void telemetry_move_gpu(struct telemetry *telemetry, struct device *gpu, struct node *node)
{
    struct node *old = gpu->node;
    if (old == node || !telemetry_attach_gpu(telemetry, gpu, node))
        return;
    size_t kept = 0;
    for (size_t i = 0; i < old->all_gpus.count; i++)
        if (old->all_gpus.items[i] != gpu)
            old->all_gpus.items[kept++] = old->all_gpus.items[i];
    old->all_gpus.count = kept;
    node->counted |= old->counted;
    node->owner_labels |= old->owner_labels;
    node->processes_listed |= old->processes_listed;
    if (!node->cluster)
        node->cluster = old->cluster;
}

struct device *telemetry_own_gpu(struct telemetry *telemetry, struct node *node,
                                 const struct identity *identity, struct origin origin)
{
    struct device *gpu = device_match(&node->all_gpus, identity);
    if (!gpu && !(gpu = telemetry_new_gpu(telemetry, node, identity->vendor)))
        return NULL;

    struct identity news = *identity;
    news.index.known &= !gpu->index.known;
    news.uuid = gpu->uuid ? NULL : identity->uuid;
    device_identify(telemetry->arena, gpu, &news, origin);
    struct map_entry *entry =
        news.uuid ? map_add(telemetry->arena, &telemetry->gpus_by_uuid, text_of(news.uuid)) : NULL;
    if (entry && !entry->value)
        entry->value = gpu;
    return gpu;
}

struct device *telemetry_gpu(struct telemetry *telemetry, struct node *node,
                             const struct identity *identity, struct origin origin)
{
    const bool uuid_is_identity =
        identity->uuid && (identity->vendor == VENDOR_NVIDIA || !identity->index.known);
    const struct device *own = device_match(&node->all_gpus, identity);
    struct device *gpu = uuid_is_identity && !(own && own->uuid)
                             ? map_get(&telemetry->gpus_by_uuid, text_of(identity->uuid))
                             : NULL;

    return gpu && gpu->node != node ? gpu : telemetry_own_gpu(telemetry, node, identity, origin);
}

enum gpu_state gpu_state(const struct device *gpu)
{
    const struct reading utilization = device_number(gpu, ATTR_UTILIZATION);

    if (gpu->use->fault)
        return GPU_FAULT;
    if (gpu->owners_known && !gpu->allocated)
        return GPU_UNALLOCATED;
    if (!utilization.known)
        return GPU_UNKNOWN;
    return utilization.value < IDLE_PERCENT ? GPU_IDLE : GPU_RUNNING;
}

struct workload *telemetry_workload(struct telemetry *telemetry, enum workload_kind kind,
                                    const char *cluster, struct text name, struct text user)
{
    struct context *context = telemetry->facts->context;
    const char *kept_name = context_intern(context, name);
    const char *kept_user = user.size ? context_intern(context, user) : NULL;
    const uintptr_t key[] = {kind, (uintptr_t)cluster, (uintptr_t)kept_name, (uintptr_t)kept_user};
    struct workload *workload =
        map_ensure(telemetry->arena, &telemetry->workloads_by_key,
                   (struct text){(const char *)key, sizeof key}, sizeof *workload);
    if (!workload || telemetry->arena->failed)
        return NULL;
    if (!workload->id) {
        VECTOR_PUSH(telemetry->arena, &telemetry->workloads, workload);
        *workload = (struct workload){.id = telemetry->workloads.count,
                                      .kind = kind,
                                      .cluster = cluster,
                                      .name = kept_name,
                                      .project = kept_user,
                                      .user = kept_user};
    }
    return workload;
}

struct workload *telemetry_pod(struct telemetry *telemetry, const char *cluster,
                               struct text namespace, struct text pod)
{
    struct buffer *name = &telemetry->key;
    buffer_clear(name);
    buffer_add(name, namespace);
    if (namespace.size && pod.size)
        buffer_add_byte(name, '/');
    buffer_add(name, pod);
    struct workload *workload =
        telemetry_workload(telemetry, WORKLOAD_POD, cluster, buffer_text(name), TEXT(""));
    if (workload && !workload->namespace && namespace.size) {
        workload->project = workload->namespace =
            context_intern(telemetry->facts->context, namespace);
        workload->is_reservation = text_is(namespace, "kai-resource-reservation") ||
                                   text_is(namespace, "runai-reservation") ||
                                   text_starts(pod, "gpu-reservation-");
    }
    return workload;
}

struct ledger *telemetry_ledger(struct telemetry *telemetry, const struct ledger *names)
{
    const char *const key[] = {names->cluster, names->project, names->department,
                               names->user,    names->pool,    names->workload};
    struct ledger *ledger =
        map_ensure(telemetry->arena, &telemetry->ledgers,
                   (struct text){(const char *)key, sizeof key}, sizeof *ledger);
    if (ledger && !ledger->project)
        *ledger = *names;
    return telemetry->arena->failed ? NULL : ledger;
}

const char *telemetry_pool(const struct node *node, const struct workload *workload)
{
    if (node && node->pool)
        return node->pool;
    if (workload && workload->pool)
        return workload->pool;
    return node && node->in_kubernetes ? "default" : NULL;
}

const char *gpu_pool(const struct device *gpu)
{
    return telemetry_pool(gpu->node,
                          gpu->use->holdings.count ? gpu->use->holdings.items->workload : NULL);
}

int mig_profile_slices(struct text profile)
{
    /* A compute instance, "1c.3g.40gb", counts as its GPU instance. */
    const size_t at = text_find(profile, "g.");
    if (at == TEXT_NOT_FOUND || at == 0 || !text_has(text_from(profile, at + 2), "gb"))
        return 0;
    const char digit = profile.data[at - 1];
    return digit >= '1' && digit <= '7' ? digit - '0' : 0;
}

int mig_gpu_slices(struct text model)
{
    if (text_has_nocase(model, "RTX")) /* the PRO 6000, and the smaller ones */
        return text_has(model, "6000") ? 4 : 2;
    return text_has_nocase(model, "A30") ? 4 : 7;
}
