/* The kernel's messages about GPUs, behind whatever prefix dmesg or syslog gave them. */
#include "parse/parsers.h"

#define BUS_ID "((?:[[:xdigit:]]{4,8}:)?[[:xdigit:]]{2}:[[:xdigit:]]{2})"

/* The first group is the device, and the second the code, unless the row has that. */
static const struct opener messages[] = {
    HOLDS("NVRM: ", "NVRM: Xid (PCI:0000:17:00): 79, pid=1, GPU has fallen off the bus.",
          .pattern = "NVRM: +Xid \\((?:PCI:)?([^ )]*)[^)]*\\): *([1-9]\\d{0,8})\\b",
          .meaning = {EVENT_XID}),
    HOLDS("NVRM: ", "NVRM: GPU 0000:17:00.0: GPU has fallen off the bus.",
          .pattern = "NVRM: (?:.*?\\b" BUS_ID ")?.*fallen off the bus", .meaning = {EVENT_XID, 79}),
    {0},
};

static bool read_line(struct parse *parse, const struct line *line)
{
    struct match match;
    struct node *node = parse_match(parse, messages, line->text, &match) ? parse_node(parse) : NULL;
    if (!node)
        return false;

    int64_t code = match.opener->meaning[1];
    number_parse_int(match.groups[2], &code);
    node_add_event(parse->facts, node,
                   &(struct event){.kind = (enum event_kind)match.opener->meaning[0],
                                   .code = (int32_t)code,
                                   .device_id = parse_intern(parse, match.groups[1]),
                                   .origin = parse->origin});
    return true;
}

const struct parser kernel_parser = {.openers = messages, .sees_all = true, .line = read_line};
