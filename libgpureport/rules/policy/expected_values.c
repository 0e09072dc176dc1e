/* Attributes and measurements that are not what the policy expects. */
#include "facts/settings.h"
#include "rules/policy/range.h"
#include "rules/rule.h"

static const struct expected_value *expected_of(struct inspection *inspection,
                                                const struct node *node,
                                                const struct device *device, const char *name)
{
    const struct policy *policy = &inspection->rules->policy;
    struct buffer *subject = &inspection->rules->key;

    if (!policy->expects_values)
        return NULL;
    buffer_clear(subject);
    if (device)
        device_write_subject(subject, device);
    return policy_expected_value(policy, node->name, device ? buffer_string(subject) : NULL, name);
}

bool inspection_is_expected(struct inspection *inspection, const struct node *node,
                            const struct device *device, const char *name)
{
    return expected_of(inspection, node, device, name) != NULL;
}

static bool holds(const struct expected_value *expected, const char *text, double number)
{
    for (size_t i = 0; i < expected->ranges.count; i++) {
        const struct text range = text_of(expected->ranges.items[i]);
        if (text ? range_holds_text(range, text_of(text)) : range_holds_number(range, number))
            return true;
    }
    return false;
}

/* Ends a summary that has the name and the value. */
static const char *add_ranges(struct buffer *summary, const struct expected_value *expected)
{
    buffer_add_string(summary, ", where the policy expects ");
    for (size_t i = 0; i < expected->ranges.count; i++)
        buffer_printf(summary, "%s%s", i ? " or " : "", expected->ranges.items[i]);
    return buffer_string(summary);
}

static const struct observation *covered(struct inspection *inspection,
                                         const struct expected_value *expected,
                                         enum attribute_id id, const struct device *device)
{
    const struct node *node = inspection->node;
    const struct observation *observation =
        observed_at(device ? &device->observed : &node->observed, id);
    const char *key = facts_attribute(inspection->rules->facts, id)->key;

    if (!observation || !observation_is_in_effect(device, observation) ||
        expected_of(inspection, node, device, key) != expected)
        return NULL;
    return device && device_text(device, ATTR_NAME) &&
                   !gpu_is_of_model(device, inspection->expected.model)
               ? NULL
               : observation;
}

/* Raises the subjects that have this wrong value, unless an earlier one had it and so did. */
static void raise_value(struct inspection *inspection, const struct expected_value *expected,
                        const struct observation *wrong)
{
    const struct facts *facts = inspection->rules->facts;
    const struct attribute *attribute = facts_attribute(facts, wrong->attribute);
    const struct device *device = NULL;

    if (attribute->subject == SUBJECT_NODE)
        VECTOR_PUSH(inspection->scratch, &inspection->evidence,
                    ((struct evidence){NULL, wrong->origin}));
    for (size_t cursor = 0; (device = node_next_device(inspection->node, &cursor));) {
        const struct observation *other = covered(inspection, expected, wrong->attribute, device);
        if (!other || !observations_agree(facts, other, wrong))
            continue;
        if (!inspection->evidence.count && other != wrong)
            return;
        inspection_cite(inspection, device, other->origin, "");
    }
    buffer_format(&inspection->summary, "%s ", attribute->key);
    observation_write(&inspection->summary, facts, wrong);
    inspection_raise_setting(inspection, inspection->node,
                             (struct alert){.severity = GPUREPORT_WARN,
                                            .summary = add_ranges(&inspection->summary, expected),
                                            .topic = attribute->key,
                                            .area = attribute->area});
}

/* Each returns whether the log shows a value that the expectation applies to. */
static bool check_attribute(struct inspection *inspection, const struct expected_value *expected,
                            enum attribute_id id)
{
    const bool is_text = facts_attribute(inspection->rules->facts, id)->type == TYPE_TEXT;
    const struct device *device = NULL;
    size_t cursor = 0;
    bool is_shown = false;

    do {
        const struct observation *observation = covered(inspection, expected, id, device);
        is_shown |= observation != NULL;
        if (observation &&
            !holds(expected, is_text ? observation->text : NULL, is_text ? 0 : observation->number))
            raise_value(inspection, expected, observation);
    } while ((device = node_next_device(inspection->node, &cursor)));
    return is_shown;
}

static bool check_measurement(struct inspection *inspection, const struct expected_value *expected,
                              const struct measurement *measurement)
{
    const struct text unit = range_unit(text_of(expected->ranges.items[0]));

    if (!text_ends(text_of(expected->key), measurement->name) ||
        policy_expected_value(&inspection->rules->policy, inspection->node->name,
                              measurement->subject, measurement->name) != expected ||
        (unit.size && !text_equal(unit, text_of(measurement->unit))))
        return false;
    if (holds(expected, NULL, measurement->value))
        return true;
    buffer_format(&inspection->summary, "%s ", measurement->name);
    number_write(&inspection->summary, number_round(measurement->value, 6));
    if (measurement->unit)
        buffer_printf(&inspection->summary, " %s", measurement->unit);
    buffer_clear(&inspection->detail);
    measurement_write_subject(&inspection->detail, measurement);
    inspection_raise(
        inspection,
        (struct alert){"outlier", GPUREPORT_WARN,
                       .summary = add_ranges(&inspection->summary, expected),
                       .detail = measurement->subject ? buffer_string(&inspection->detail) : NULL,
                       .topic = measurement->name, FROM(measurement->device, measurement->origin)});
    return true;
}

/* Whether no later entry takes its place. */
static bool applies(const struct inspection *inspection, const struct expected_value *expected,
                    struct text name)
{
    const struct policy *policy = &inspection->rules->policy;
    const struct expected_values *lists[2];

    policy_expected_values(policy, inspection->node->name, lists);
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const struct expected_values *entry = lists[i]; entry; entry = entry->earlier) {
            const struct expected_value *found = map_get(entry->by_key, text_of(expected->key));
            if (found || map_get(entry->by_key, name))
                return found == expected && expected->ranges.count;
        }
    }
    return false;
}

static void check_expected(struct inspection *inspection, const struct expected_value *expected)
{
    const struct facts *facts = inspection->rules->facts;
    const struct node *node = inspection->node;
    const struct text name = expected_key_name(expected->key);
    const enum attribute_id id = facts_find_attribute(facts, name);

    if (!applies(inspection, expected, name))
        return;
    bool is_shown = id && check_attribute(inspection, expected, id);
    for (size_t i = 0; i < node->measurements.count; i++)
        is_shown |= check_measurement(inspection, expected, node->measurements.items[i]);
    if (is_shown || (id && facts_attribute(facts, id)->subject == SUBJECT_GPU &&
                     !inspection_may_have_gpus(inspection)))
        return;
    const struct text unit = id ? TEXT("") : range_unit(text_of(expected->ranges.items[0]));
    inspection->rule = id ? "config-drift" : "outlier";
    inspection_doubt(inspection, buffer_format(&inspection->detail, "%s%s%.*s", expected->key,
                                               unit.size ? " in " : "", TEXT_ARGS(unit)));
    inspection->rule = "config-drift";
}

void rule_expected_values(struct inspection *inspection)
{
    const struct expected_values *lists[2];

    policy_expected_values(&inspection->rules->policy, inspection->node->name, lists);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct expected_values *entry = lists[i]; entry; entry = entry->earlier)
            for (size_t j = 0; j < entry->by_key->entries.count; j++)
                check_expected(inspection, entry->by_key->entries.items[j].value);
}
