#include "facts/walk.h"

#include "facts/telemetry.h"

const struct node *facts_next_node(const struct facts *facts, size_t *cursor)
{
    if (*cursor < facts->nodes.count)
        return facts->nodes.items[(*cursor)++];
    while (facts->telemetry && *cursor - facts->nodes.count < facts->telemetry->nodes.count) {
        const struct node *node = facts->telemetry->nodes.items[(*cursor)++ - facts->nodes.count];
        if (!node->in_fleet)
            return node;
    }
    return NULL;
}

static void each_of(const struct facts *facts, const struct node *node, const struct device *device,
                    observation_visitor *visit, void *user)
{
    for (enum attribute_id id = ATTR_NONE; id < facts_attribute_count(facts); id++) {
        const struct observation *observation =
            observed_at(device ? &device->observed : &node->observed, id);
        if (observation)
            visit(user, node, device, observation);
    }
}

void facts_each_observation(const struct facts *facts, observation_visitor *visit, void *user)
{
    const struct node *node;
    const struct device *device;

    for (size_t nodes = 0; (node = facts_next_node(facts, &nodes));) {
        each_of(facts, node, NULL, visit, user);
        for (size_t devices = 0; (device = node_next_device(node, &devices));)
            each_of(facts, node, device, visit, user);
    }
}
