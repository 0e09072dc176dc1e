#include "facts/node.h"

#include <errno.h>

#include "base/limits.h"
#include "facts/coverage.h"
#include "facts/gpu_use.h"

static struct node *new_node(struct facts *facts, struct text name, const char *cluster)
{
    struct context *context = facts->context;

    if (name.size > LIMIT_NODE_NAME_BYTES + sizeof "node-")
        context_fail(context, -E2BIG, "the name '%.40s...' is longer than the limit of %d bytes",
                     name.data, LIMIT_NODE_NAME_BYTES);
    else if (facts->machine_count++ > LIMIT_NODES)
        context_fail(context, -E2BIG, "the input names more than the limit of %d nodes",
                     LIMIT_NODES);

    struct node *node = context->error ? NULL : ARENA_NEW(&context->arena, struct node);
    struct map_entry *entry = node ? map_add(&context->arena, &facts->nodes_by_name, name) : NULL;
    if (!entry)
        return NULL;
    node->name = entry->key.data;
    node->cluster = cluster;
    struct node *first = entry->value;
    if (first) {
        node->namesake = first->namesake;
        return first->namesake = node;
    }
    return entry->value = node;
}

struct node *facts_machine(struct facts *facts, struct text name, struct text cluster)
{
    const char *wanted = cluster.size ? context_intern(facts->context, cluster) : NULL;

    for (struct node *node = map_get(&facts->nodes_by_name, name); node; node = node->namesake) {
        if (!node->cluster)
            node->cluster = wanted;
        if (!wanted || node->cluster == wanted)
            return node;
    }
    return new_node(facts, name, wanted);
}

struct node *facts_node(struct facts *facts, struct text name)
{
    struct node *node = facts_machine(facts, name, (struct text){0});

    if (node && !node->in_fleet) {
        node->in_fleet = true;
        VECTOR_PUSH(&facts->context->arena, &facts->nodes, node);
    }
    return node;
}

struct node *facts_find_node(const struct facts *facts, struct text name)
{
    struct node *node = map_get(&facts->nodes_by_name, name);
    return node && node->in_fleet ? node : NULL;
}

struct device *node_new_device(struct facts *facts, struct node *node, enum vendor vendor)
{
    struct device *device = ARENA_NEW(&facts->context->arena, struct device);

    if (device) {
        device->node = node;
        device->use = &gpu_unused;
        device->vendor = vendor;
    }
    return device;
}

void facts_drop_device(struct facts *facts, struct device *device)
{
    observations_release(&facts->context->arena, &device->observed);
    arena_recycle(&facts->context->arena, device, sizeof *device);
}

struct device *node_port(struct facts *facts, struct node *node, struct text name)
{
    for (size_t i = 0; i < node->ports.count; i++)
        if (text_equal(text_of(node->ports.items[i]->port), name))
            return node->ports.items[i];

    const char *kept = context_intern(facts->context, name);
    struct device *port = kept ? node_new_device(facts, node, VENDOR_OTHER) : NULL;
    if (port) {
        port->port = kept;
        VECTOR_PUSH(&facts->context->arena, &node->ports, port);
    }
    return port;
}

struct device *node_named_gpu(struct facts *facts, struct node *node, uint32_t index)
{
    for (size_t i = 0; i < node->named_gpus.count; i++)
        if (node->named_gpus.items[i]->index.value == index)
            return node->named_gpus.items[i];

    if (index >= LIMIT_GPUS_PER_NODE)
        context_fail(facts->context, -E2BIG, "%s: GPU %u is past the limit of %d GPUs", node->name,
                     index, LIMIT_GPUS_PER_NODE);
    struct device *gpu = facts->context->error ? NULL : node_new_device(facts, node, VENDOR_OTHER);
    if (gpu) {
        gpu->index = reading_of(index);
        VECTOR_PUSH(&facts->context->arena, &node->named_gpus, gpu);
    }
    return gpu;
}

struct device *node_gpu_at(const struct node *node, uint32_t index)
{
    struct device *found = NULL;

    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (!gpu->listed || !gpu->index.known || gpu->index.value != index)
            continue;
        if (found) /* each vendor counts from 0 */
            return NULL;
        found = gpu;
    }
    if (!found && index < node->gpus.count && !node->gpus.items[index]->index.known)
        return node->gpus.items[index];
    return found;
}

void node_merge_named_gpus(struct facts *facts, struct node *node)
{
    size_t left = 0;

    for (size_t i = 0; i < node->named_gpus.count; i++) {
        struct device *named = node->named_gpus.items[i];
        struct device *gpu = node_gpu_at(node, (uint32_t)named->index.value);
        for (uint32_t j = 0; gpu && j < named->observed.count; j++)
            observe(&facts->context->arena, &gpu->observed, named->observed.items[j]);
        if (!gpu)
            node->named_gpus.items[left++] = named;
    }
    node->named_gpus.count = left;
}

struct device *node_next_device(const struct node *node, size_t *cursor)
{
    const device_vector *const lists[] = {&node->all_gpus, &node->named_gpus, &node->ports};

    while (*cursor < node->all_gpus.count && !node->all_gpus.items[*cursor]->listed)
        ++*cursor;
    size_t at = (*cursor)++;
    for (size_t i = 0; i < COUNT_OF(lists); at -= lists[i++]->count)
        if (at < lists[i]->count)
            return lists[i]->items[at];
    return NULL;
}

const struct unread *node_unread(const struct node *node, enum area area)
{
    for (size_t i = 0; i < node->unread.count; i++)
        if (node->unread.items[i].area == area)
            return &node->unread.items[i];
    return NULL;
}

bool node_tried_again(const struct node *node, struct origin first, struct origin second)
{
    if (!origin_is_later(second, first))
        return false;
    return first.source != second.source ||
           (first.time_s != second.time_s && second.time_s == node->collected_s) ||
           (origin_is_later(node->last_marker, first) &&
            origin_is_later(second, node->last_marker));
}

void node_add_problem(struct node *node, struct problem problem)
{
    const struct problem *known = &node->problem;

    if (problem.severity > known->severity ||
        (problem.severity == known->severity && known->kind == PROBLEM_PROBE &&
         problem.kind != PROBLEM_PROBE))
        node->problem = problem;
}

size_t node_count_gpus(const struct node *node, enum vendor vendor)
{
    size_t count = 0;

    for (size_t i = 0; i < node->gpus.count; i++)
        count += vendor == VENDOR_COUNT || node->gpus.items[i]->vendor == vendor;
    return count;
}

bool node_count_is_whole(const struct node *node, enum vendor vendor)
{
    for (size_t i = 0; node->gpus.count && i < node->summary.kinds.count; i++) {
        const struct device *gpu = node->summary.kinds.items[i].gpu;
        if (gpu->maybe_more && (vendor == VENDOR_COUNT || gpu->vendor == vendor))
            return false;
    }
    if (node_unread(node, AREA_GPUS))
        return false;
    if (node->problem.severity)
        return node->gpus.count && node->problem.kind == PROBLEM_PROBE;
    return node->probed;
}

const char *problem_kind_name(enum problem_kind kind)
{
    static const char *const names[] = {[PROBLEM_PROBE] = "probe",
                                        [PROBLEM_UNREACHABLE] = "unreachable",
                                        [PROBLEM_TIMEOUT] = "timeout"};
    return names[kind];
}
