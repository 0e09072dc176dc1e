/* The tables of nodes and their devices, from every source. */
#include "facts/fetch.h"
#include "facts/telemetry.h"
#include "facts/walk.h"
#include "report/tables/table.h"

static void each_node(struct fact_view *view,
                      void (*visit)(struct fact_view *view, const struct node *node))
{
    const struct node *node;
    for (size_t cursor = 0; (node = facts_next_node(view->facts, &cursor));)
        visit(view, node);
}

static void list_nodes(struct fact_view *view)
{
    for (size_t i = 0; i < view->facts->nodes.count; i++)
        fact_add(view, view->facts->nodes.items[i], NULL);
}

static void read_node(struct fact_view *view, struct fact_item item)
{
    const struct node *node = item.it;
    fetch_ahead_of(view->facts, node);
    fact_text(view, "node", node->name);
    fact_text(view, "status",
              view->report->step > STEP_INSPECTING ? status_name(node->status) : NULL);
    if (node->gpus.count || (node->probed && !node->problem.severity))
        fact_number(view, "gpus", (double)node->gpus.count);
    fact_number(view, "probed", node->probed);
    if (node->problem.severity) {
        fact_text(view, "problem", node->problem.message);
        fact_text(view, "problem_kind", problem_kind_name(node->problem.kind));
        fact_text(view, "problem_severity", status_name(node->problem.severity));
    }
    fact_attributes(view, &node->observed);
}

/* Those that its own tools list come first, in their order. */
static void each_gpu(struct fact_view *view, const struct node *node,
                     void (*visit)(struct fact_view *view, const struct device *gpu))
{
    for (size_t i = 0; i < node->gpus.count; i++)
        visit(view, node->gpus.items[i]);
    for (size_t i = 0; i < node->all_gpus.count; i++)
        if (node->all_gpus.items[i]->listed && !node->all_gpus.items[i]->probed)
            visit(view, node->all_gpus.items[i]);
}

static void add_device(struct fact_view *view, const struct device *device)
{
    fact_add(view, device, NULL);
}

static void add_gpus(struct fact_view *view, const struct node *node)
{
    each_gpu(view, node, add_device);
}

static void list_gpus(struct fact_view *view)
{
    each_node(view, add_gpus);
}

/* A device's place is that of its latest value. */
static void read_device(struct fact_view *view, struct fact_item item)
{
    const struct device *device = item.it;
    struct origin latest = {0};
    for (uint32_t i = 0; i < device->observed.count; i++)
        if (origin_is_later(device->observed.items[i].origin, latest))
            latest = device->observed.items[i].origin;
    fact_text(view, "node", device->node->name);
    fact_subject(view, device);
    fact_attributes(view, &device->observed);
    fact_origin(view, latest);
    if (device->port)
        return;
    fact_text(view, "vendor", vendor_name(device->vendor));
    fact_text(view, "toolkit", gpu_toolkit_name(device));
}

static void add_ports(struct fact_view *view, const struct node *node)
{
    for (size_t i = 0; i < node->ports.count; i++)
        add_device(view, node->ports.items[i]);
}

static void list_ports(struct fact_view *view)
{
    each_node(view, add_ports);
}

static void list_kinds(struct fact_view *view)
{
    for (size_t n = 0; n < view->facts->nodes.count; n++) {
        const struct node *node = view->facts->nodes.items[n];
        for (size_t i = 0; node->gpus.count && i < node->summary.kinds.count; i++)
            fact_add(view, &node->summary.kinds.items[i], NULL);
    }
}

static void read_kind(struct fact_view *view, struct fact_item item)
{
    const struct gpu_kind *kind = item.it;
    const struct device *gpu = kind->gpu;
    fetch_ahead_of(view->facts, gpu->node);
    fact_text(view, "node", gpu->node->name);
    fact_text(view, "vendor", vendor_name(gpu->vendor));
    fact_text(view, "name", device_text(gpu, ATTR_NAME));
    fact_text(view, "arch", device_text(gpu, ATTR_ARCH));
    fact_text(view, "driver", device_text(gpu, ATTR_DRIVER));
    fact_text(view, "toolkit", gpu_toolkit_name(gpu));
    fact_number(view, "vram_mib", reading_or_nan(device_number(gpu, ATTR_VRAM)));
    fact_number(view, "count", (double)kind->count);
    fact_number(view, "whole", node_count_is_whole(gpu->node, gpu->vendor));
    fact_number(view, "first_only", gpu->maybe_more);
}

/* The owner is the node or a device, as the attribute says. */
static void add_fact(void *view, const struct node *node, const struct device *device,
                     const struct observation *observation)
{
    fact_add(view, observation, device ? (const void *)device : node);
}

static void list_facts(struct fact_view *view)
{
    facts_each_observation(view->facts, add_fact, view);
}

static void read_fact(struct fact_view *view, struct fact_item item)
{
    const struct observation *observation = item.it;
    const struct attribute *attribute = facts_attribute(view->facts, observation->attribute);
    const bool is_nodes = attribute->subject == SUBJECT_NODE;
    const struct device *device = is_nodes ? NULL : item.owner;
    const struct node *node = is_nodes ? item.owner : device->node;
    fact_text(view, "node", node->name);
    fact_subject(view, device);
    fact_text(view, "attribute", attribute->key);
    fact_text(view, "type", value_type_names[attribute->type]);
    fact_observation(view, "value", observation);
    fact_origin(view, observation->origin);
}

static void add_events(struct fact_view *view, const struct node *node)
{
    for (size_t i = 0; i < node->events.count; i++)
        fact_add(view, node->events.items[i], node);
}

static void list_events(struct fact_view *view)
{
    each_node(view, add_events);
}

static void read_event(struct fact_view *view, struct fact_item item)
{
    const struct event *event = item.it;
    const struct node *node = item.owner;
    fact_text(view, "node", node->name);
    fact_subject(view, event->device);
    fact_text(view, "kind", event_kind_name(event->kind));
    fact_number(view, "code", event->code ? event->code : (double)NAN);
    fact_number(view, "count", (double)event->count);
    fact_text(view, "text", event->text);
    fact_text(view, "meaning", event->diagnosis.meaning);
    fact_origin(view, event->origin);
}

static void add_measurements(struct fact_view *view, const struct node *node)
{
    for (size_t i = 0; i < node->measurements.count; i++)
        fact_add(view, node->measurements.items[i], node);
}

static void list_measurements(struct fact_view *view)
{
    each_node(view, add_measurements);
    for (size_t i = 0; i < view->facts->joint_measurements.count; i++)
        fact_add(view, view->facts->joint_measurements.items[i], NULL);
}

static void read_measurement(struct fact_view *view, struct fact_item item)
{
    const struct measurement *measurement = item.it;
    const struct node *node = item.owner;
    fact_text(view, "node", node ? node->name : NULL);
    fact_text(view, "subject", measurement->subject);
    fact_text(view, "name", measurement->name);
    fact_number(view, "value", measurement->value);
    fact_text(view, "unit", measurement->unit);
    fact_text(view, "setup", measurement->setup);
    fact_origin(view, measurement->origin);
}

static void add_holdings(struct fact_view *view, const struct device *gpu)
{
    for (size_t i = 0; i < gpu->use->holdings.count; i++)
        fact_add(view, &gpu->use->holdings.items[i], gpu);
}

static void add_owners(struct fact_view *view, const struct node *node)
{
    each_gpu(view, node, add_holdings);
}

static void list_owners(struct fact_view *view)
{
    each_node(view, add_owners);
}

static void read_owner(struct fact_view *view, struct fact_item item)
{
    static const char *const kinds[] = {
        [WORKLOAD_POD] = "pod", [WORKLOAD_JOB] = "job", [WORKLOAD_PROCESS] = "process"};
    const struct holding *holding = item.it;
    const struct device *gpu = item.owner;
    fact_text(view, "node", gpu->node->name);
    fact_subject(view, gpu);
    fact_text(view, "workload", holding->workload->name);
    fact_text(view, "kind", kinds[holding->workload->kind]);
    fact_text(view, "project", holding->workload->project);
    fact_text(view, "namespace", holding->workload->namespace);
    fact_text(view, "pool", telemetry_pool(gpu->node, holding->workload));
    fact_number(view, "share", holding->share);
    fact_number(view, "utilization", reading_or_nan(holding->utilization));
    fact_origin(view, holding->workload->origin);
}

const struct fact_table hardware_tables[] = {
    {"nodes", STEP_INSPECTING,
     COLUMNS("node", "status", "gpus", "probed", "problem", "problem_kind", "problem_severity"),
     list_nodes, read_node, true, SUBJECT_NODE},
    {"gpus", STEP_INSPECTING, COLUMNS("node", "subject", "vendor", "toolkit", ORIGIN_COLUMNS),
     list_gpus, read_device, true, SUBJECT_GPU},
    {"ports", STEP_INSPECTING, COLUMNS("node", "subject", ORIGIN_COLUMNS), list_ports, read_device,
     true, SUBJECT_PORT},
    {"gpu-kinds", STEP_INSPECTING,
     COLUMNS("node", "vendor", "name", "arch", "driver", "toolkit", "vram_mib", "count", "whole",
             "first_only"),
     list_kinds, .read = read_kind},
    {"facts", STEP_INSPECTING,
     COLUMNS("node", "subject", "attribute", "type", "value", ORIGIN_COLUMNS), list_facts,
     .read = read_fact},
    {"events", STEP_INSPECTING,
     COLUMNS("node", "subject", "kind", "code", "count", "text", "meaning", ORIGIN_COLUMNS),
     list_events, .read = read_event},
    {"measurements", STEP_INSPECTING,
     COLUMNS("node", "subject", "name", "value", "unit", "setup", ORIGIN_COLUMNS),
     list_measurements, .read = read_measurement},
    {"owners", STEP_INSPECTING,
     COLUMNS("node", "subject", "workload", "kind", "project", "namespace", "pool", "share",
             "utilization", ORIGIN_COLUMNS),
     list_owners, .read = read_owner},
    {0},
};
