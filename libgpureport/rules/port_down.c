/* A network port that is down where most peers have it up, or where the policy wants it. */
#include "facts/coverage.h"
#include "rules/rule.h"

/* The nodes that list ports and have one model of GPU, or none. */
struct port_peers {
    size_t nodes, ports; /* the latter is the sum over the nodes */
    struct map up;       /* how many have it up, as a size_t by the port's name */
    string_vector usual; /* those that are up on most */
};

static bool is_up(const struct device *port)
{
    return string_equal(device_text(port, ATTR_PORT_STATE), PORT_ACTIVE);
}

static bool is_down(const struct device *port)
{
    return device_text(port, ATTR_PORT_STATE) && !is_up(port);
}

static size_t count_ports(const struct node *node, bool (*counts)(const struct device *))
{
    size_t count = 0;

    for (size_t i = 0; i < node->ports.count; i++)
        count += counts(node->ports.items[i]);
    return count;
}

static bool shows_states(const struct node *node)
{
    return count_ports(node, is_up) || count_ports(node, is_down);
}

static struct port_peers *peers_of(struct arena *arena, struct map *models, const struct node *node)
{
    const struct text model = node->gpus.count ? gpu_model(node->gpus.items[0]) : TEXT("");
    return map_ensure(arena, models, model.size ? model : TEXT(""), sizeof(struct port_peers));
}

static void survey(struct arena *arena, const struct facts *facts, struct map *models)
{
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        struct port_peers *peers = shows_states(node) ? peers_of(arena, models, node) : NULL;
        if (!peers)
            continue;
        peers->nodes++;
        peers->ports += node->ports.count;
        for (size_t j = 0; j < node->ports.count; j++) {
            const struct device *port = node->ports.items[j];
            size_t *up =
                is_up(port) ? map_ensure(arena, &peers->up, text_of(port->port), sizeof *up) : NULL;
            if (up)
                ++*up;
        }
    }
    for (size_t i = 0; !arena->failed && i < models->entries.count; i++) {
        struct port_peers *peers = models->entries.items[i].value;
        for (size_t j = 0; j < peers->up.entries.count; j++) {
            const struct map_entry *port = &peers->up.entries.items[j];
            const size_t up = *(const size_t *)port->value;
            /* A node that has it down is not among its own peers. */
            if (up >= 2 && 2 * up > peers->nodes - 1)
                VECTOR_PUSH(arena, &peers->usual, port->key.data);
        }
    }
}

/* An adapter's name stands for all its ports. */
static bool is_called(const struct device *port, const char *name)
{
    struct text rest = text_of(port->port);
    return text_skip(&rest, name) && (!rest.size || rest.data[0] == '/');
}

static bool is_among(const struct device *port, const string_vector *names)
{
    for (size_t i = 0; i < names->count; i++)
        if (is_called(port, names->items[i]))
            return true;
    return false;
}

static bool has_port(const struct node *node, const char *name)
{
    for (size_t i = 0; i < node->ports.count; i++)
        if (is_called(node->ports.items[i], name))
            return true;
    return false;
}

static void cite_port(struct inspection *inspection, const struct device *port)
{
    const struct observation *state = observed_at(&port->observed, ATTR_PORT_STATE);
    const char *physical = device_text(port, ATTR_PORT_PHYSICAL_STATE);

    inspection_cite(inspection, port, state->origin,
                    buffer_format(&inspection->summary, "%s%s%s", state->text, physical ? ", " : "",
                                  physical ? physical : ""));
}

static void raise_down(struct inspection *inspection, const string_vector *usual)
{
    const struct node *node = inspection->node;

    for (size_t i = 0; i < node->ports.count; i++) {
        const struct device *port = node->ports.items[i];
        if (is_down(port) &&
            (is_among(port, usual) || is_among(port, &inspection->expected.ports) ||
             string_equal(device_text(port, ATTR_PORT_STATE), PORT_UNREADABLE)))
            cite_port(inspection, port);
    }
    inspection_raise_cited(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                      .area = AREA_NETWORK,
                                                      .summary = "a network port is down"});
}

static void raise_for_node(struct inspection *inspection, const char *summary)
{
    const struct observations *first =
        inspection->node->ports.count ? &inspection->node->ports.items[0]->observed : NULL;

    inspection_raise(inspection,
                     (struct alert){.severity = GPUREPORT_FAIL,
                                    .area = AREA_NETWORK,
                                    .summary = summary,
                                    .detail = buffer_string(&inspection->detail),
                                    FROM(NULL, first && first->count ? first->items[0].origin
                                                                     : (struct origin){0})});
}

static void raise_missing(struct inspection *inspection, const string_vector *wanted)
{
    struct buffer *names = &inspection->detail;

    buffer_clear(names);
    for (size_t i = 0; i < wanted->count; i++)
        if (!has_port(inspection->node, wanted->items[i]))
            buffer_printf(names, "%s%s", names->size ? ", " : "", wanted->items[i]);
    if (names->size)
        raise_for_node(inspection, "a network port is missing");
}

/* A list that was cut off lacks ports that the node has. */
static bool lists_all_ports(const struct node *node)
{
    return !node_unread(node, AREA_NETWORK) &&
           (!node->problem.severity || node->problem.kind == PROBLEM_PROBE);
}

static void inspect_ports(struct inspection *inspection, const struct port_peers *peers)
{
    const struct node *node = inspection->node;
    const struct expectation *expected = &inspection->expected;
    const double up = (double)count_ports(node, is_up);

    raise_down(inspection, &peers->usual);
    if (!lists_all_ports(node))
        return;
    if (expected->ports.count)
        raise_missing(inspection, &expected->ports);
    /* With as many ports as its peers, it only calls them by other names. */
    else if (node->ports.count < peers->usual.count ||
             node->ports.count * peers->nodes < peers->ports)
        raise_missing(inspection, &peers->usual);
    if (up < expected->ports_up.value) {
        buffer_format(&inspection->detail, "%.0f of %.0f", up, expected->ports_up.value);
        raise_for_node(inspection, "fewer network ports are up than the policy expects");
    }
}

void rule_port_down(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    struct map models = {0};

    survey(inspection->scratch, facts, &models);
    for (size_t i = 0; !inspection->scratch->failed && i < facts->nodes.count; i++) {
        const struct node *node = inspection->node = facts->nodes.items[i];
        inspection->expected = policy_expectation(&inspection->rules->policy, node->name);
        if (shows_states(node))
            inspect_ports(inspection, peers_of(inspection->scratch, &models, node));
        else if (inspection->expected.ports.count || inspection->expected.ports_up.value > 0)
            inspection_doubt(inspection, "state of the network ports");
    }
    inspection->node = NULL;
}
