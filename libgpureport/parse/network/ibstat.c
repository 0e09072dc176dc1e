/* `ibstat` and `ibstatus`, whole or filtered by grep. No key of theirs depends on its indent. */
#include "parse/network/port.h"
#include "parse/parsers.h"

enum { ADAPTER, PANIC };

static const struct opener openers[] = {
    STARTS("CA '", "CA 'mlx5_0'", .pattern = "'([^' ]+)'$", .telling = true),
    STARTS("CA: '", "CA: 'mlx5_0'", .pattern = "'([^' ]+)'$"),
    STARTS("Infiniband device '", "Infiniband device 'mlx5_0' port 1 status:",
           .pattern = "'([^' ]+)' port (\\d{1,3}) ", .telling = true),
    STARTS("ibpanic: ",
           "ibpanic: [7] main: stat of IB device 'mlx5_8' failed: No such file or directory",
           .pattern = "stat of IB device '([^' ]+)' failed", .meaning = {PANIC}),
    {0},
};

static const char *const other_keys[] = {
    "CA type", "Number of ports", "Hardware version", "Node GUID", "System image GUID", "Base lid",
    "LMC",     "SM lid",          "Capability mask",  "Port GUID", "default gid"};

struct adapter {
    const char *name;
    struct observation firmware;
    int64_t port_number;
    struct device *port; /* NULL until something is said of it */
    bool has_state;
};

static void end_adapter(struct parse *parse)
{
    parse_release(parse, &ibstat_parser);
    parse_drop_state(parse, &ibstat_parser);
}

static void begin_port(struct adapter *adapter, int64_t number)
{
    adapter->port_number = number;
    adapter->port = NULL;
    adapter->has_state = false;
}

static void read_value(struct parse *parse, struct adapter *adapter, struct column column,
                       struct text value)
{
    if (column.attribute == ATTR_PORT_FIRMWARE) {
        adapter->firmware = (struct observation){
            .text = parse_intern(parse, value), parse->origin, ATTR_PORT_FIRMWARE};
        return;
    }
    /* grep may have dropped the line "Port 2:". */
    if (column.attribute == ATTR_PORT_STATE && adapter->has_state)
        begin_port(adapter, adapter->port_number + 1);
    adapter->has_state |= column.attribute == ATTR_PORT_STATE;
    if (!adapter->port) {
        if (!(adapter->port = port_named(parse, text_of(adapter->name), adapter->port_number)))
            return;
        if (adapter->firmware.text)
            observe(&parse->context->arena, &adapter->port->observed, adapter->firmware);
    }
    port_observe(parse, adapter->port, column, value);
}

static bool read_key(struct parse *parse, struct adapter *adapter, struct text line)
{
    struct text key, value;

    if (!text_split_key(line, &key, &value))
        return false;
    const struct column column = field_named(port_fields, key);
    if (column_is_kept(column)) {
        read_value(parse, adapter, column, value);
        return true;
    }
    for (size_t i = 0; i < COUNT_OF(other_keys); i++)
        if (text_is_nocase(key, other_keys[i]))
            return true;
    const struct reading number =
        text_skip(&key, "Port ") ? gpu_index_of(key) : (struct reading){0};
    if (number.known)
        begin_port(adapter, (int64_t)number.value);
    return number.known;
}

/* ibstat stops there, so the adapters after it are not shown. */
static void read_panic(struct parse *parse, struct text adapter)
{
    /* With no adapter at all, old releases try this name. */
    struct device *port = text_is(adapter, "mthca0") ? NULL : port_named(parse, adapter, 1);

    if (!port)
        return;
    port_observe(parse, port, COLUMN(PORT_STATE), TEXT(PORT_UNREADABLE));
    node_note_unread(
        parse->facts, port->node,
        (struct unread){.area = AREA_NETWORK,
                        .reason = "ibstat stopped at an adapter that it could not read",
                        .remedy = "Run ibstatus, which goes on.",
                        .origin = parse->origin});
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct adapter *adapter = parse_find_state(parse, &ibstat_parser);
    struct match match;

    if (adapter && (!line->text.size || read_key(parse, adapter, line->text)))
        return true;
    if (!parse_match(parse, openers, line->text, &match)) {
        /* Its own warnings may come between an adapter's lines. */
        if (adapter && !line->is_stderr && !text_starts(line->text, "ibwarn: "))
            end_adapter(parse);
        return false;
    }
    if (match.opener->meaning[0] == PANIC) {
        read_panic(parse, match.groups[1]);
    } else if ((adapter = parse_state(parse, &ibstat_parser, sizeof *adapter))) {
        *adapter = (struct adapter){.name = parse_intern(parse, match.groups[1]), .port_number = 1};
        number_parse_int(match.groups[2], &adapter->port_number);
        parse_hold(parse, &ibstat_parser);
    }
    return true;
}

const struct parser ibstat_parser = {
    .openers = openers, .exclusive = true, .line = read_line, .end = end_adapter};
