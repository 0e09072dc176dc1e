/* Every observation, with when and where it was made. */
#include "facts/telemetry.h"
#include "sections/cells.h"

static void add_rows(gpureport_block *table, struct buffer *spare, const struct facts *facts,
                     const struct node *node, const struct device *device)
{
    const struct observations *observed = device ? &device->observed : &node->observed;
    for (enum attribute_id id = ATTR_NONE; id < facts_attribute_count(facts); id++) {
        const struct observation *observation = observed_at(observed, id);
        if (!observation)
            continue;
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", node->name);
        put_subject(row, spare, device);
        gpureport_put_text(row, "attribute", facts_attribute(facts, id)->key);
        put_observation(row, "value", facts, observation);
        put_origin(row, spare, facts, observation->origin);
    }
}

static void add_node(gpureport_block *table, struct buffer *spare, const struct facts *facts, const struct node *node)
{
    const struct device *device = NULL;

    add_rows(table, spare, facts, node, NULL);
    for (size_t cursor = 0; (device = node_next_device(node, &cursor));)
        add_rows(table, spare, facts, node, device);
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    const struct facts *facts = section_facts(report);
    struct buffer spare = {.arena = &section_context(report)->arena};
    gpureport_block *table = add_table(
        out, "facts", NULL,
        HEADINGS({"node", "Node", "node"}, {"subject", "Subject", "label"},
                 {"attribute", "Attribute", "label"}, {"value", "Value", NULL}, ORIGIN_HEADINGS));
        for (size_t i = 0; i < facts->nodes.count; i++)
        add_node(table, &spare, facts, facts->nodes.items[i]);
    for (size_t i = 0; i < facts->telemetry->nodes.count; i++)
        if (!facts->telemetry->nodes.items[i]->in_fleet)
            add_node(table, &spare, facts, facts->telemetry->nodes.items[i]);
return 0;
}

const struct gpureport_section facts_section = {
    .size = sizeof(struct gpureport_section),
    .name = "facts",
    .title = "Facts",
    .summary = "Every value that was read, with its time, input and line; only on request",
    .order = 850,
    .flags = GPUREPORT_SECTION_ON_REQUEST,
    .emit = emit,
};
