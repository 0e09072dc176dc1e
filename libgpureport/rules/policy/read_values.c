/* Reads what a policy expects of attributes and measurements, and its patterns for its own. */
#include "rules/policy/range.h"
#include "rules/policy/reader.h"

static void read_expected_value(struct policy_reader *reader, const struct yaml *values,
                                struct expected_value *expected)
{
    const enum attribute_id id =
        facts_find_attribute(reader->facts, expected_key_name(values->key));
    const struct attribute *attribute = id ? facts_attribute(reader->facts, id) : NULL;
    const enum value_type type = id ? attribute->type : TYPE_NUMBER;
    static const char *const forms[] = {
        [TYPE_TEXT] = "a text, or a range of versions such as \">=5.15\"",
        [TYPE_NUMBER] = "a number, or a range such as \">=450, <500\"",
        [TYPE_FLAG] = "yes or no"};
    const struct yaml *value = NULL;

    if (expected->key)
        reader_refuse(reader, values, "'%s' is given twice", values->key);
    if (!*values->key || strlen(values->key) > LONGEST_EXPECTED_KEY)
        reader_refuse(reader, values, "a name must have 1 to %d bytes", LONGEST_EXPECTED_KEY);
    expected->key = values->key;
    for (size_t i = 0;
         !string_equal(yaml_string(values), "any") && (value = yaml_value_at(values, i)); i++) {
        const char *range = reader_text(reader, value, values->key);
        const struct text unit =
            range && type == TYPE_NUMBER ? range_unit(text_of(range)) : TEXT("");
        if (range && !range_is_valid(text_of(range), type))
            reader_refuse(
                reader, value, "'%s' %s %s, not '%s'", values->key,
                id ? "takes"
                   : "is no attribute (see 'gpureport list attributes'), and a measurement takes",
                forms[type], range);
        else if (id && unit.size && !text_equal(unit, text_of(attribute->unit)))
            reader_refuse(reader, value, "'%s' is not counted in %.*s", values->key,
                          TEXT_ARGS(unit));
        VECTOR_PUSH(reader->arena, &expected->ranges, range);
    }
}

void policy_read_expected(struct policy_reader *reader, const struct yaml *mapping,
                          const host_vector *hosts)
{
    struct map *by_key = yaml_is_empty(mapping) ? NULL : ARENA_NEW(reader->arena, struct map);

    if (!by_key)
        return;
    if (mapping->kind != YAML_MAPPING)
        reader_refuse(reader, mapping, "'expect' takes lines such as 'power_limit_w: 700'");
    for (size_t i = 0; i < mapping->children.count && !context_status(reader->context); i++) {
        const struct yaml *member = &mapping->children.items[i];
        struct expected_value *expected =
            map_ensure(reader->arena, by_key, text_of(member->key), sizeof *expected);
        if (expected)
            read_expected_value(reader, member, expected);
    }
    for (size_t i = 0; i < hosts->count; i++) {
        struct expected_values *entry = ARENA_NEW(reader->arena, struct expected_values);
        if (entry)
            *entry = (struct expected_values){by_key, hosts->items[i]->values};
        hosts->items[i]->values = entry;
    }
    reader->policy->expects_values = true;
}

/* Each named group is a field, but for those that say whose it is and in what unit. */
static struct site_pattern *read_site_pattern(struct policy_reader *reader,
                                              const struct yaml *entry, const char *keys)
{
    const char *expression = reader_check_keys(reader, entry, keys)
                                 ? reader_required_text(reader, entry, "pattern")
                                 : NULL;
    struct site_pattern *site =
        expression ? VECTOR_ADD(reader->arena, &reader->policy->site_patterns) : NULL;
    const struct yaml *place = yaml_member(entry, "pattern");
    struct site_field field = {0};

    if (!site ||
        !(site->pattern = pattern_new(reader->context, reader_place(reader, place), expression)))
        return NULL;
    site->entry = entry;
    site->unit = reader_optional_text(reader, entry, "unit");
    for (uint32_t i = 0; (field.name = pattern_named_group(site->pattern, i, &field.group)); i++) {
        if (string_equal(field.name, "gpu"))
            site->gpu_group = field.group;
        else if (string_equal(field.name, "port"))
            site->port_group = field.group;
        else if (string_equal(field.name, "unit"))
            site->unit_group = field.group;
        else
            VECTOR_PUSH(reader->arena, &site->fields, field);
    }
    if (!site->fields.count)
        reader_refuse(reader, place,
                      "the pattern needs a named group for its value, as in 'BIOS (?<bios>\\S+)'");
    if (site->gpu_group && site->port_group)
        reader_refuse(reader, place, "a value is a GPU's or a port's, not both");
    return context_status(reader->context) ? NULL : site;
}

void policy_read_measurement(struct policy_reader *reader, const struct yaml *entry)
{
    struct site_pattern *site = read_site_pattern(reader, entry, "pattern, unit, bad");

    if (!site)
        return;
    site->has_direction = yaml_member(entry, "bad") != NULL;
    site->bad = (enum direction)reader_choice(reader, entry, "bad", "either, low, high, neither",
                                              BAD_EITHER);
}

/* A second pattern may read an attribute of the policy's too, as for another vendor's tool. */
static enum attribute_id declare(struct policy_reader *reader, const struct yaml *entry,
                                 struct attribute attribute)
{
    const enum attribute_id id = facts_find_attribute(reader->facts, text_of(attribute.key));
    const struct attribute *known = facts_attribute(reader->facts, id);
    const char *refusal = facts_refuse_attribute_key(reader->facts, text_of(attribute.key));

    if (id >= ATTR_COUNT && known->subject == attribute.subject && known->type == attribute.type)
        return id;
    if (refusal)
        reader_refuse(reader, yaml_member(entry, "pattern"), "'%s' cannot be an attribute: %s",
                      attribute.key, refusal);
    return refusal ? ATTR_NONE : facts_declare_attribute(reader->facts, attribute);
}

void policy_read_attribute(struct policy_reader *reader, const struct yaml *entry)
{
    struct site_pattern *site = read_site_pattern(reader, entry, "pattern, type, unit, agreed");

    if (!site)
        return;
    struct attribute attribute = {
        .subject = site->gpu_group    ? SUBJECT_GPU
                   : site->port_group ? SUBJECT_PORT
                                      : SUBJECT_NODE,
        .type = (enum value_type)reader_choice(reader, entry, "type", "text, number", TYPE_TEXT),
        .unit = site->unit,
        .area = AREA_CHECKS,
        .traits =
            reader_choice(reader, entry, "agreed", "no, yes, false, true", 1) % 2 ? AGREED : 0,
        .meaning = "Read by a pattern of the policy"};
    if (site->unit_group)
        reader_refuse(reader, yaml_member(entry, "pattern"),
                      "an attribute has one unit; give it as 'unit'");
    for (size_t i = 0; i < site->fields.count; i++) {
        attribute.key = site->fields.items[i].name;
        site->fields.items[i].attribute = declare(reader, entry, attribute);
    }
}
