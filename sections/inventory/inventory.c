/* The inventory: every physical GPU with its state and owners, under the chosen filters. */
#include "sections/inventory/inventory.h"

#include "base/options.h"

struct filter {
    const char *cluster, *model, *search;
    int state, mode; /* indexes of their names; -1 for any */
};

static struct filter read_filter(struct context *context)
{
    return (struct filter){
        .cluster = option_text(context, "inventory.cluster"),
        .model = option_text(context, "inventory.model"),
        .search = option_text(context, "inventory.search"),
        .state = option_choice(context, "inventory.state", gpu_state_names, -1),
        .mode = option_choice(context, "inventory.mode", gpu_mode_names, -1),
    };
}

static int start(gpureport *report, void *user, void **state)
{
    (void)user;
    (void)state;
    read_filter(section_context(report));
    return context_status(section_context(report));
}

static bool is_found(const struct inventory *inventory, const struct device *gpu,
                     const char *search, holding_vector *holders)
{
    gpu_list_holders(inventory->scratch, gpu, holders);
    for (size_t i = 0; i < holders->count; i++) {
        const struct workload *workload = holders->items[i].workload;
        if (text_has_nocase(text_of(workload->name), search) ||
            text_has_nocase(text_of(workload->project), search) ||
            text_has_nocase(text_of(inventory_job_name(inventory, workload)), search))
            return true;
    }
    return text_has_nocase(text_of(gpu->node->name), search) ||
           text_has_nocase(text_of(gpu->uuid), search);
}

static bool passes(const struct filter *filter, const struct device *gpu)
{
    return (!filter->cluster || string_equal(filter->cluster, gpu->node->cluster)) &&
           (!filter->model ||
            text_has_nocase(text_of(device_text(gpu, ATTR_NAME)), filter->model)) &&
           (filter->state < 0 || filter->state == (int)gpu_state(gpu)) &&
           (filter->mode < 0 || filter->mode == (int)gpu->mode - MODE_EXCLUSIVE);
}

/* Returns how many GPUs there are before the filters. */
static size_t select_gpus(struct inventory *inventory, const struct filter *filter)
{
    const struct telemetry *telemetry = inventory->telemetry;
    holding_vector holders = {0};
    size_t listed = 0;
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            const struct device *gpu = node->all_gpus.items[j];
            listed += gpu->listed;
            if (!gpu->listed || !passes(filter, gpu) ||
                (filter->search && !is_found(inventory, gpu, filter->search, &holders)))
                continue;
            VECTOR_PUSH(inventory->scratch, &inventory->gpus, gpu);
            inventory->has_clusters |= node->cluster != NULL;
            inventory->has_interconnects |= device_text(gpu, ATTR_INTERCONNECT) != NULL;
            inventory->has_pools |= gpu_pool(gpu) != NULL;
        }
    }
    inventory->filtered =
        inventory->gpus.count < listed || telemetry->facts->nodelist.names.entries.count;
    return listed;
}

static void select_unlisted_nodes(struct inventory *inventory)
{
    const struct facts *facts = inventory->telemetry->facts;
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        bool has_gpus = false;
        for (size_t j = 0; j < node->all_gpus.count; j++)
            has_gpus |= node->all_gpus.items[j]->listed;
        if (!has_gpus && (node->problem.severity || node->status > GPUREPORT_OK))
            VECTOR_PUSH(inventory->scratch, &inventory->unlisted, node);
    }
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state;
    (void)argument;
    struct context *context = section_context(report);
    struct arena scratch = {.parent = &context->arena};
    struct inventory inventory = {.telemetry = section_facts(report)->telemetry,
                                  .scratch = &scratch,
                                  .text = {.arena = &scratch}};
    const struct filter filter = read_filter(context);
    const size_t listed = select_gpus(&inventory, &filter);
    if (inventory.gpus.count == listed)
        select_unlisted_nodes(&inventory);
    else
        gpureport_add_paragraph(out,
                                buffer_format(&inventory.text, "%zu of %zu GPUs pass the filters.",
                                              inventory.gpus.count, listed));
    inventory_emit_totals(&inventory, out);
    inventory_emit_gpus(&inventory, out);
    inventory_emit_workloads(&inventory, out);
    arena_free(&scratch);
    return listed ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section inventory_section = {
    .size = sizeof inventory_section,
    .name = "inventory",
    .title = "GPU Inventory",
    .summary = "Every physical GPU: its state, readings and workloads",
    .options = (const char *const[]){"cluster", "model", "state", "mode", "search", NULL},
    .order = 810,
    .flags = GPUREPORT_SECTION_LONG,
    .start = start,
    .emit = emit,
};
