/* `kubectl describe node`: sections that start at the margin, with their items indented. */
#include "parse/kubernetes/node.h"

enum section {
    OTHER,
    LABELS,
    UNSCHEDULABLE,
    CONDITIONS,
    CAPACITY,
    ALLOCATABLE,
    REQUESTED,
    SKIPPED
};

struct description {
    struct kube_node node;
    enum section section;
    bool is_of_a_node; /* pods and much else start with "Name:" too */
};

static enum section section_named(struct text name)
{
    static const struct {
        const char *name;
        enum section section;
    } sections[] = {
        {"Labels", LABELS},
        {"Unschedulable", UNSCHEDULABLE},
        {"Conditions", CONDITIONS},
        {"Capacity", CAPACITY},
        {"Allocatable", ALLOCATABLE},
        {"Allocated resources", REQUESTED},
        {"Roles", SKIPPED},
        {"Annotations", SKIPPED},
        {"Addresses", SKIPPED},
        {"System Info", SKIPPED},
        {"Non-terminated Pods", SKIPPED},
    };

    for (size_t i = 0; i < COUNT_OF(sections); i++)
        if (text_is(name, sections[i].name))
            return sections[i].section;
    return OTHER;
}

static void read_item(struct parse *parse, struct kube_node *node, enum section section,
                      struct text item)
{
    struct text key = {0}, value = {0};

    if (section == LABELS && text_split(item, "=", &key, &value)) {
        kube_node_label(parse, node, key, value);
        return;
    }
    text_next_word(&item, &key);
    text_next_word(&item, &value);
    text_chop(&key, ":");
    struct kube_units *units = kube_find_units(&node->units, key);
    if (section == UNSCHEDULABLE)
        node->cordoned = text_is(key, "true");
    else if (section == CONDITIONS && text_is(key, "Ready"))
        node->not_ready = !text_is(value, "True");
    else if (section == CAPACITY)
        kube_node_capacity(parse, node, key, kube_amount(value, MAX_UNITS));
    else if (section == ALLOCATABLE)
        kube_node_allocatable(node, key, kube_amount(value, MAX_UNITS));
    else if (section == REQUESTED && units)
        units->requested = kube_amount(value, MAX_UNITS);
}

static void end_description(struct parse *parse)
{
    const struct description *description = parse_find_state(parse, &kubectl_describe_parser);

    if (description && description->is_of_a_node)
        kube_node_keep(parse, &description->node);
    parse_drop_state(parse, &kubectl_describe_parser);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    const bool is_item = is_blank(line->raw.data[0]);
    struct text name = {0}, item = line->text;
    struct description *description;

    if (!is_item && text_split_key(line->text, &name, &item) && text_is(name, "Name")) {
        end_description(parse);
        if ((description = parse_state(parse, &kubectl_describe_parser, sizeof *description)))
            description->node =
                (struct kube_node){.name = parse_intern(parse, item), .origin = parse->origin};
        return false;
    }
    if (line->is_stderr || !(description = parse_find_state(parse, &kubectl_describe_parser)))
        return false;
    description->is_of_a_node |= text_is(name, "Roles");
    if (!description->is_of_a_node) {
        end_description(parse);
        return false;
    }
    if (!is_item)
        description->section = section_named(name);
    read_item(parse, &description->node, description->section, item);
    return description->section != OTHER;
}

const struct parser kubectl_describe_parser = {
    .openers = OPENERS(STARTS("Name: ", "Name:               gpu01")),
    .line = read_line,
    .end = end_description,
};
