#include "parse/network/port.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/limits.h"

/* The kernel allows 63. */
#define ADAPTER_BYTES_MAX 64

const struct field port_fields[] = {
    FIELD("state", PORT_STATE),
    FIELD("Physical state", PORT_PHYSICAL_STATE),
    FIELD("phys state", PORT_PHYSICAL_STATE),
    FIELD("phys_state", PORT_PHYSICAL_STATE),
    FIELD("rate", PORT_RATE),
    FIELD("Link layer", PORT_LINK_LAYER),
    FIELD("link_layer", PORT_LINK_LAYER),
    FIELD("Firmware version", PORT_FIRMWARE),
    FIELD("fw_ver", PORT_FIRMWARE),
    {0},
};

struct device *port_named(struct parse *parse, struct text adapter, int64_t number)
{
    char name[ADAPTER_BYTES_MAX + sizeof "/-9223372036854775808"];
    struct node *node = parse_node(parse);

    (void)snprintf(name, sizeof name, "%.*s/%" PRId64,
                   TEXT_ARGS(text_head(adapter, ADAPTER_BYTES_MAX)), number);
    struct device *port = node ? node_port(parse->facts, node, text_of(name)) : NULL;
    if (port && node->ports.count > LIMIT_PORTS_PER_NODE) {
        context_fail_at(parse->context, -E2BIG, parse->place,
                        "%s lists more than the limit of %d ports", node->name,
                        LIMIT_PORTS_PER_NODE);
        return NULL;
    }
    return port;
}

/* sysfs has "4: ACTIVE" for ibstat's "Active". */
static struct text state_of(struct text value)
{
    static const char *const spellings[][2] = {
        {"ACTIVE", PORT_ACTIVE}, {"DOWN", "Down"}, {"INIT", "Initializing"}, {"ARMED", "Armed"}};
    struct text number;

    if (value.size && is_digit(value.data[0]))
        text_split_key(value, &number, &value);
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        if (text_is(value, spellings[i][0]))
            return text_of(spellings[i][1]);
    return value;
}

void port_observe(struct parse *parse, struct device *port, struct column column, struct text value)
{
    if (column.attribute == ATTR_PORT_STATE || column.attribute == ATTR_PORT_PHYSICAL_STATE)
        value = state_of(value);
    observe_cell(parse, port, column, value);
    /* A port with no link shows its driver's default, which is no speed that it has. */
    if (string_equal(device_text(port, ATTR_PORT_STATE), "Down"))
        observations_forget(&port->observed, ATTR_PORT_RATE);
}
