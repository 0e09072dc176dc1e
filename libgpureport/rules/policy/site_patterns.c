/* Reads a site's own attributes and measurements from the lines that its patterns match. */
#include "base/limits.h"
#include "rules/rule.h"

struct matched_line {
    struct facts *facts;
    const struct site_pattern *site;
    struct node *node;
    struct text line;
    struct origin origin;
    uint32_t gpu;
};

static struct text group_of(const struct matched_line *match, uint32_t group)
{
    return group ? text_trim(pattern_group(match->site->pattern, match->line, group)) : TEXT("");
}

static void warn(const struct matched_line *match, const char *name, struct text value,
                 const char *wanted)
{
    context_warn(match->facts->context,
                 (struct place){facts_source(match->facts, match->origin), match->origin.line},
                 "the policy's pattern gives %s '%.*s', which is no %s", name,
                 TEXT_ARGS(text_head(value, 40)), wanted);
}

static void add_measurement(const struct matched_line *match, const struct site_field *field,
                            double value)
{
    const struct site_pattern *site = match->site;
    struct context *context = match->facts->context;
    const struct text name = text_of(field->name), port = group_of(match, site->port_group);
    const struct text named = group_of(match, site->unit_group),
                      unit = named.size ? named : text_of(site->unit);
    struct measurement measurement = {.name = context_intern(context, name),
                                      .unit = unit.size ? context_intern(context, unit) : NULL,
                                      .value = value,
                                      .bad = site->has_direction ? site->bad
                                                                 : direction_of(name, unit),
                                      .origin = match->origin};

    if (site->gpu_group)
        measurement.subject = measurement_gpu_subject(match->facts, match->gpu);
    else if (port.size)
        measurement.subject = context_intern(context, port);
    facts_add_measurement(match->facts, match->node, measurement);
}

static void add_observation(const struct matched_line *match, struct observation observation)
{
    const struct site_pattern *site = match->site;
    struct observations *observed = &match->node->observed;

    if (site->gpu_group || site->port_group) {
        struct device *device =
            site->gpu_group
                ? node_named_gpu(match->facts, match->node, match->gpu)
                : node_port(match->facts, match->node, group_of(match, site->port_group));
        observed = device ? &device->observed : NULL;
    }
    if (observed)
        observe(&match->facts->context->arena, observed, observation);
}

static void read_field(const struct matched_line *match, const struct site_field *field)
{
    const struct text value = group_of(match, field->group);
    struct observation observation = {.origin = match->origin, .attribute = field->attribute};
    const bool is_text =
        field->attribute && facts_attribute(match->facts, field->attribute)->type == TYPE_TEXT;

    if (!value.size)
        return;
    if (is_text)
        observation.text = context_intern(match->facts->context, value);
    if (!is_text && !number_parse(value, &observation.number))
        warn(match, field->name, value, "number");
    else if (field->attribute)
        add_observation(match, observation);
    else
        add_measurement(match, field, observation.number);
}

static void read_match(struct matched_line *match)
{
    const struct site_pattern *site = match->site;
    int64_t index = 0;

    if (site->gpu_group && (!number_parse_int(group_of(match, site->gpu_group), &index) ||
                            index < 0 || index >= LIMIT_GPUS_PER_NODE)) {
        warn(match, "gpu", group_of(match, site->gpu_group), "GPU's index");
        return;
    }
    if (site->port_group && !group_of(match, site->port_group).size)
        return;
    match->gpu = (uint32_t)index;
    for (size_t i = 0; i < site->fields.count; i++)
        read_field(match, &site->fields.items[i]);
}

void site_patterns_read(struct rules *rules, struct origin origin, struct text node,
                        struct text line)
{
    struct matched_line match = {rules->facts, .line = text_trim_end(line), .origin = origin};

    for (size_t i = 0; i < rules->policy.site_patterns.count; i++) {
        match.site = &rules->policy.site_patterns.items[i];
        const enum pattern_result result = pattern_search(match.site->pattern, match.line);
        if (result == PATTERN_MISS || !(match.node = facts_node(rules->facts, node)))
            continue;
        match.node->answered = rules->facts->recognised = true;
        suspect_clear(rules->facts, origin);
        if (result == PATTERN_MATCH)
            read_match(&match);
        else
            rows_add(rules, &(struct alert){
                                match.site->fields.items->attribute ? "config-drift" : "outlier",
                                GPUREPORT_UNKNOWN, match.node->name,
                                "the pattern gave up on a line", match.site->fields.items->name,
                                .advice = "Make the pattern backtrack less.", FROM(NULL, origin)});
    }
}
