/* `kubectl get nodes -o json` and `kubectl get pods -o json`: lists, or a single object. */
#include "parse/kubernetes/node.h"

enum object_kind { OBJECT_OTHER, OBJECT_NODE, OBJECT_POD };

/* The members of a Node or Pod. */
struct object {
    struct json_object *metadata, *spec, *status;
};

/* The root may say what it is: a single object, or the API's own list. */
struct document {
    enum object_kind kind;
    struct buffer metadata, spec, status;
    bool is_list, has_items;
};

static const char *const project_labels[] = {"kai.scheduler/queue", "runai/queue", "project", NULL};
static const char *const pool_labels[] = {"kai.scheduler/node-pool", "runai/node-pool", NULL};

static const char *keep(struct parse *parse, struct json_object *value)
{
    const struct text text = json_text(value);
    return text.size ? context_intern(parse->context, text) : NULL;
}

static const char *first_label(struct parse *parse, struct json_object *labels,
                               const char *const *keys)
{
    while (*keys && !json_text(json_member(labels, *keys)).size)
        keys++;
    return *keys ? keep(parse, json_member(labels, *keys)) : NULL;
}

static struct reading amount(struct json_object *value, double max)
{
    const struct reading number = json_reading(value);
    return json_text(value).size                      ? kube_amount(json_text(value), max)
           : number.value >= 0 && number.value <= max ? number
                                                      : (struct reading){0};
}

static void store(struct parse *parse, struct map *map, struct text key, void *value)
{
    struct map_entry *entry = map_add(&parse->context->arena, map, key);
    if (entry)
        entry->value = value;
}

static void read_node(struct parse *parse, struct object object)
{
    struct json_object *conditions = json_member(object.status, "conditions");
    struct kube_node node = {
        .origin = parse->origin,
        .name = keep(parse, json_member(object.metadata, "name")),
        .cordoned = json_object_get_boolean(json_member(object.spec, "unschedulable")),
    };

    for (struct json_cursor at = {0};
         json_next_member(json_member(object.metadata, "labels"), &at);)
        kube_node_label(parse, &node, text_of(at.key), json_text(at.value));
    for (struct json_cursor at = {0};
         json_next_member(json_member(object.status, "capacity"), &at);)
        kube_node_capacity(parse, &node, text_of(at.key), amount(at.value, MAX_UNITS));
    for (struct json_cursor at = {0};
         json_next_member(json_member(object.status, "allocatable"), &at);)
        kube_node_allocatable(&node, text_of(at.key), amount(at.value, MAX_UNITS));
    for (size_t i = 0; i < json_length(conditions); i++) {
        struct json_object *condition = json_element(conditions, i);
        if (text_is(json_text(json_member(condition, "type")), "Ready"))
            node.not_ready = !text_is(json_text(json_member(condition, "status")), "True");
    }
    kube_node_keep(parse, &node);
}

/* Containers and sidecars add up; an init container runs alone, so only the largest counts. */
static void add_containers(struct parse *parse, kube_units_vector *all, struct json_object *list,
                           bool is_init, bool run_alone)
{
    for (size_t i = 0; i < json_length(list); i++) {
        struct json_object *container = json_element(list, i);
        const bool is_sidecar =
            text_is(json_text(json_member(container, "restartPolicy")), "Always");
        struct json_cursor limit = {0};
        while ((is_init && !is_sidecar) == run_alone &&
               json_next_member(json_at(container, "resources.limits"), &limit)) {
            const int64_t count = (int64_t)amount(limit.value, MAX_UNITS).value;
            struct kube_units *units =
                count ? kube_add_units(parse, all, text_of(limit.key)) : NULL;
            if (units && !run_alone)
                units->count += count;
            else if (units && count > units->count)
                units->count = count;
        }
    }
}

static void read_groups(struct parse *parse, struct kube_pod *pod, struct json_object *labels)
{
    struct json_cursor label = {0};
    while (json_next_member(labels, &label)) {
        struct text group = text_of(label.key);
        if (text_is(group, "runai-gpu-group"))
            group = json_text(label.value);
        else if (!text_skip(&group, "runai-gpu-group/"))
            continue;
        VECTOR_PUSH(&parse->context->arena, &pod->groups, context_intern(parse->context, group));
    }
}

static void keep_pod(struct parse *parse, struct kubernetes *kubernetes, struct kube_pod *pod,
                     struct object object)
{
    struct json_object *labels = json_member(object.metadata, "labels");
    pod->namespace = keep(parse, json_member(object.metadata, "namespace"));
    pod->name = keep(parse, json_member(object.metadata, "name"));
    pod->uid = keep(parse, json_member(object.metadata, "uid"));
    pod->node = keep(parse, json_member(object.spec, "nodeName"));
    pod->phase = keep(parse, json_member(object.status, "phase"));
    pod->project = first_label(parse, labels, project_labels);
    pod->pool = first_label(parse, labels, pool_labels);
    pod->start_s = telemetry_parse_time(json_text(json_member(object.status, "startTime")));
    read_groups(parse, pod, labels);
    if (!pod->name || !pod->node)
        return;
    if (!pod->namespace)
        pod->namespace = "default";
    store(parse, &kubernetes->pods,
          text_of(buffer_format(&parse->facts->telemetry->key, "%s/%s", pod->namespace, pod->name)),
          pod);
    if (pod->uid)
        store(parse, &kubernetes->pods_by_uid, text_of(pod->uid), pod);
}

/* NVIDIA's DRA driver also hands out channels of an NVLink domain, which are no GPUs. */
static bool may_claim_gpus(struct json_object *claims)
{
    for (size_t i = 0; i < json_length(claims); i++) {
        const struct text name = json_text(json_member(json_element(claims, i), "name"));
        if (!text_has(name, "compute-domain") && !text_has(name, "imex"))
            return true;
    }
    return false;
}

static void read_pod(struct parse *parse, struct kubernetes *kubernetes, struct object object)
{
    const struct text phase = json_text(json_member(object.status, "phase"));
    if (!json_text(json_member(object.spec, "nodeName")).size || text_is(phase, "Succeeded") ||
        text_is(phase, "Failed"))
        return;
    struct json_object *annotations = json_member(object.metadata, "annotations");
    struct kube_pod pod = {
        .origin = parse->origin,
        .fraction = amount(json_member(annotations, "gpu-fraction"), 1),
        .memory_mib = amount(json_member(annotations, "gpu-memory"), 1e9),
        .devices = amount(json_member(annotations, "gpu-fraction-num-devices"), MAX_UNITS),
        .reserved_gpu = keep(parse, json_member(annotations, "run.ai/reserve_for_gpu_index")),
    };
    struct json_object *init = json_member(object.spec, "initContainers");
    add_containers(parse, &pod.units, json_member(object.spec, "containers"), false, false);
    add_containers(parse, &pod.units, init, true, false);
    add_containers(parse, &pod.units, init, true, true);
    struct kube_pod *kept = pod.units.count || pod.fraction.value > 0 || pod.memory_mib.value > 0 ||
                                    may_claim_gpus(json_member(object.spec, "resourceClaims"))
                                ? ARENA_NEW(&parse->context->arena, struct kube_pod)
                                : NULL;
    if (kept) {
        *kept = pod;
        keep_pod(parse, kubernetes, kept, object);
    }
}

static bool read_object(struct parse *parse, enum object_kind kind, struct object object,
                        bool is_listed)
{
    struct kubernetes *kubernetes = kind && object.metadata ? kubernetes_of(parse->facts) : NULL;
    if (!kubernetes)
        return false;
    if (kind == OBJECT_NODE)
        read_node(parse, object);
    else
        read_pod(parse, kubernetes, object);
    kubernetes->pods_listed |= kind == OBJECT_POD && is_listed;
    return true;
}

static enum object_kind kind_of(struct text name)
{
    text_chop(&name, "List");
    if (text_is(name, "Node"))
        return OBJECT_NODE;
    return text_is(name, "Pod") ? OBJECT_POD : OBJECT_OTHER;
}

static bool read_listed(struct parse *parse, const struct document *document,
                        struct json_item *item)
{
    if (!text_has(item->raw, "\"metadata\""))
        return false;
    struct json_object *tree = json_item_tree(item);
    const struct text kind = json_text(json_member(tree, "kind"));
    if (item->invalid)
        context_warn(parse->context, parse->place, "an item of the list is not JSON; skipped");
    const struct object object = {json_member(tree, "metadata"), json_member(tree, "spec"),
                                  json_member(tree, "status")};
    return read_object(parse, kind.size ? kind_of(kind) : document->kind, object, true);
}

static struct document *open_document(struct parse *parse)
{
    struct document *document = parse_state(parse, &kubectl_parser, sizeof *document);
    if (document)
        document->metadata.arena = document->spec.arena = document->status.arena =
            &parse->context->arena;
    return document;
}

static bool read_kind(struct parse *parse, struct text name)
{
    const enum object_kind kind = kind_of(name);
    struct document *document = kind || text_is(name, "List") ? open_document(parse) : NULL;
    if (!document)
        return false;
    document->kind = kind;
    document->is_list = text_ends(name, "List");
    return kind || !document->has_items;
}

static bool read_item(struct parse *parse, struct json_item *item)
{
    if (text_is(item->path, "kind"))
        return read_kind(parse, json_text(json_item_tree(item)));
    const bool is_listed = text_is(item->path, "items[]");
    struct document *document =
        is_listed ? open_document(parse) : parse_find_state(parse, &kubectl_parser);
    if (document && is_listed) {
        document->has_items = true;
        return read_listed(parse, document, item);
    }
    if (!document || !document->kind)
        return false;
    if (text_is(item->path, "metadata"))
        buffer_add(&document->metadata, item->raw);
    else if (text_is(item->path, "spec"))
        buffer_add(&document->spec, item->raw);
    else if (text_is(item->path, "status"))
        buffer_add(&document->status, item->raw);
    return true;
}

static void end_output(struct parse *parse)
{
    struct document *document = parse_find_state(parse, &kubectl_parser);
    buffer_release(&document->metadata);
    buffer_release(&document->spec);
    buffer_release(&document->status);
    parse_drop_state(parse, &kubectl_parser);
}

static void end_document(struct parse *parse)
{
    const struct document *document = parse_find_state(parse, &kubectl_parser);
    if (!document)
        return;
    struct arena *arena = &parse->context->arena;
    const struct object object = {json_parse(arena, buffer_text(&document->metadata)),
                                  json_parse(arena, buffer_text(&document->spec)),
                                  json_parse(arena, buffer_text(&document->status))};
    if (document->is_list && !document->has_items)
        context_warn(parse->context, parse->place,
                     "the Kubernetes list is empty; list the pods of every namespace, with -A");
    if (object.status)
        read_object(parse, document->kind, object, false);
    json_object_put(object.metadata);
    json_object_put(object.spec);
    json_object_put(object.status);
    end_output(parse);
}

const struct parser kubectl_parser = {
    .json_item = read_item, .json_end = end_document, .end = end_output};
