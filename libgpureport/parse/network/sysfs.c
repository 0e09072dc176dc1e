/* The files of /sys/class/infiniband, each with its name: from `grep -H .`, `head` or `$ cat`. */
#include "parse/network/port.h"
#include "parse/parsers.h"

#define CLASS "/sys/class/infiniband/"

static void observe_firmware(struct parse *parse, struct text adapter, struct text value)
{
    const struct device *first = port_named(parse, adapter, 1);

    for (size_t i = 0; first && i < first->node->ports.count; i++) {
        struct device *port = first->node->ports.items[i];
        const struct text name = text_of(port->port);
        if (text_equal(text_head(name, text_find_byte(name, '/')), adapter))
            port_observe(parse, port, COLUMN(PORT_FIRMWARE), value);
    }
}

/* "mlx5_0/ports/1/state" or "mlx5_0/fw_ver", after the class. */
static bool read_file(struct parse *parse, struct text path, struct text value)
{
    struct text adapter;
    int64_t number;

    if (!text_skip(&path, CLASS) || !text_split(path, "/", &adapter, &path) ||
        text_has(adapter, "*") || text_has(value, "Permission denied") ||
        text_has(value, "No such file") || text_has(value, "Invalid argument"))
        return false;
    if (text_is(path, "fw_ver")) {
        observe_firmware(parse, adapter, value);
        return true;
    }
    if (!text_skip(&path, "ports/") || !number_take_int(&path, &number) || !text_skip(&path, "/"))
        return false;
    const struct column column = field_named(port_fields, path);
    struct device *port = column_is_kept(column) ? port_named(parse, adapter, number) : NULL;
    if (port)
        port_observe(parse, port, column, value);
    return port != NULL;
}

static void end_file(struct parse *parse)
{
    parse_release(parse, &ib_sysfs_parser);
    parse_drop_state(parse, &ib_sysfs_parser);
}

/* The state is the name that `head` printed on the line before. */
static bool read_line(struct parse *parse, const struct line *line)
{
    const char **named = parse_find_state(parse, &ib_sysfs_parser);
    struct text path = named ? text_of(*named) : parse_command(parse), value = line->text;

    if (named)
        end_file(parse);
    if (text_starts(value, "==> " CLASS) && text_skip(&value, "==> ") &&
        text_chop(&value, " <==")) {
        if ((named = parse_state(parse, &ib_sysfs_parser, sizeof *named))) {
            *named = parse_intern(parse, value);
            parse_hold(parse, &ib_sysfs_parser);
        }
        return true;
    }
    if (text_starts(value, CLASS))
        return text_split_key(value, &path, &value) && read_file(parse, path, value);
    return (named || text_skip(&path, "cat ")) && read_file(parse, path, value);
}

const struct parser ib_sysfs_parser = {
    .openers = OPENERS(STARTS(CLASS, CLASS "mlx5_0/ports/1/state:4: ACTIVE", .telling = true),
                       STARTS("==> " CLASS, "==> " CLASS "mlx5_0/ports/1/state <==")),
    .line = read_line,
    .end = end_file,
};
