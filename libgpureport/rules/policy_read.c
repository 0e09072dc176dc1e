/* Reads a policy file. It is strict, because a mistyped key would silently check nothing. */
#include <time.h>

#include "base/hostlist.h"
#include "base/limits.h"
#include "base/options.h"
#include "base/timestamp.h"
#include "base/yaml.h"
#include "rules/range.h"
#include "rules/rule.h"
#include "rules/version.h"
#include "source/source.h"

#define DATE_SIZE (sizeof "2026-01-30" - 1)

/* After the first mistake the context has failed, and what is read from then on is not used. */
struct reader {
    struct context *context;
    struct arena *arena;
    struct policy *policy;
    const char *path, *today;
    const struct plugin_rules *plugins;
    size_t hosts_named;
    struct facts *facts;
};

static struct place place_of(const struct reader *reader, const struct yaml *value)
{
    return (struct place){reader->path, value->line ? value->line : 1};
}

static void PRINTF_LIKE(3, 4)
    refuse(struct reader *reader, const struct yaml *value, const char *format, ...)
{
    struct buffer message = {.arena = reader->arena};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!context_status(reader->context))
        context_fail_at(reader->context, -EINVAL, place_of(reader, value), "%s",
                        buffer_string(&message));
    buffer_release(&message);
}

static bool is_empty(const struct yaml *value)
{
    return !value || (value->kind == YAML_TEXT && !*value->text);
}

static bool is_listed(const char *keys, const char *key)
{
    struct text rest = text_of(keys), listed;

    while (text_next(&rest, ',', &listed))
        if (text_equal(text_trim(listed), text_of(key)))
            return true;
    return false;
}

/* Whether the value is a mapping with no key but those in the comma-separated list, each once. */
static bool check_keys(struct reader *reader, const struct yaml *mapping, const char *keys)
{
    if (mapping->kind != YAML_MAPPING)
        refuse(reader, mapping, "expected 'key: value' lines with the keys %s", keys);
    for (size_t i = 0; i < mapping->children.count && !context_status(reader->context); i++) {
        const struct yaml *member = &mapping->children.items[i];
        if (!is_listed(keys, member->key))
            refuse(reader, member, "unknown key '%s'; the keys here are %s", member->key, keys);
        for (size_t j = 0; j < i; j++)
            if (string_equal(mapping->children.items[j].key, member->key))
                refuse(reader, member, "'%s' is given twice", member->key);
    }
    return !context_status(reader->context);
}

static const char *text_in(struct reader *reader, const struct yaml *value, const char *key)
{
    if (value->kind == YAML_TEXT && *value->text)
        return value->text;
    refuse(reader, value, "'%s' needs one value; quote it if it starts with '[' or '{'", key);
    return NULL;
}

static const char *optional_text(struct reader *reader, const struct yaml *entry, const char *key)
{
    const struct yaml *value = yaml_member(entry, key);
    return value ? text_in(reader, value, key) : NULL;
}

static const char *required_text(struct reader *reader, const struct yaml *entry, const char *key)
{
    if (!yaml_member(entry, key))
        refuse(reader, entry, "this entry needs '%s'", key);
    return optional_text(reader, entry, key);
}

static struct reading read_count(struct reader *reader, const struct yaml *entry, const char *key,
                                 int64_t min, int64_t max)
{
    const char *text = optional_text(reader, entry, key);
    int64_t count = 0;

    if (!text)
        return (struct reading){0};
    if (!number_parse_int(text_of(text), &count) || count < min || count > max)
        refuse(reader, yaml_member(entry, key),
               "'%s' must be a whole number from %d to %d, not '%s'", key, (int)min, (int)max,
               text);
    return reading_of((double)count);
}

/* A key that takes a list also takes a single value. */
static const struct yaml *value_at(const struct yaml *values, size_t index)
{
    if (yaml_length(values))
        return index < values->children.count ? &values->children.items[index] : NULL;
    return index == 0 ? values : NULL;
}

static string_vector read_ranges(struct reader *reader, const struct yaml *entry, const char *key)
{
    const struct yaml *values = yaml_member(entry, key), *value = NULL;
    string_vector ranges = {0};

    for (size_t i = 0; (value = value_at(values, i)); i++) {
        const char *range = text_in(reader, value, key);
        if (range && !version_range_is_valid(text_of(range)))
            refuse(reader, value, "'%s' is not a version or a range such as \">=550.54, <560\"",
                   range);
        VECTOR_PUSH(reader->arena, &ranges, range);
    }
    return ranges;
}

/* A count, or names such as mlx5_[0-7] and mlx5_0/1. */
static void read_ports(struct reader *reader, const struct yaml *entry,
                       struct expectation *expectation)
{
    const struct yaml *values = yaml_member(entry, "ports"), *value = NULL;

    if (values && values->kind == YAML_TEXT && !is_letter(*values->text)) {
        expectation->ports_up = read_count(reader, entry, "ports", 0, LIMIT_PORTS_PER_NODE);
        return;
    }
    for (size_t i = 0; (value = value_at(values, i)) && !context_status(reader->context); i++) {
        const char *mistake = hostlist_expand(
            reader->arena, text_of(text_in(reader, value, "ports")), &expectation->ports);
        if (mistake || expectation->ports.count > LIMIT_PORTS_PER_NODE)
            refuse(reader, value, "bad list of ports: %s", mistake ? mistake : "it is too long");
    }
}

typedef VECTOR(struct host_policy *) host_vector;

/* The hosts that the entry names, or the one that stands for all. */
static host_vector read_hosts(struct reader *reader, const struct yaml *entry)
{
    const struct yaml *lists = yaml_member(entry, "hosts"), *list = NULL;
    string_vector names = {0};
    host_vector hosts = {0};

    if (!lists)
        VECTOR_PUSH(reader->arena, &hosts, &reader->policy->everyone);
    for (size_t i = 0; (list = value_at(lists, i)) && !context_status(reader->context); i++) {
        const char *text = text_in(reader, list, "hosts");
        const size_t before = names.count;
        const char *mistake = hostlist_expand(reader->arena, text_of(text), &names);
        reader->hosts_named += names.count - before;
        if (mistake || names.count == before)
            refuse(reader, list, "bad host list: %s", mistake ? mistake : "it is empty");
        if (reader->hosts_named > LIMIT_NODES)
            refuse(reader, list, "the policy names more than %d hosts", LIMIT_NODES);
    }
    for (size_t i = 0; i < names.count && !context_status(reader->context); i++) {
        struct host_policy *host = policy_add_host(reader->arena, reader->policy, names.items[i]);
        if (host)
            VECTOR_PUSH(reader->arena, &hosts, host);
    }
    VECTOR_RELEASE(reader->arena, &names);
    return hosts;
}

static void read_expected_value(struct reader *reader, const struct yaml *values,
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
        refuse(reader, values, "'%s' is given twice", values->key);
    if (!*values->key || strlen(values->key) > LONGEST_EXPECTED_KEY)
        refuse(reader, values, "a name must have 1 to %d bytes", LONGEST_EXPECTED_KEY);
    expected->key = values->key;
    for (size_t i = 0; !string_equal(yaml_string(values), "any") && (value = value_at(values, i));
         i++) {
        const char *range = text_in(reader, value, values->key);
        const struct text unit =
            range && type == TYPE_NUMBER ? range_unit(text_of(range)) : TEXT("");
        if (range && !range_is_valid(text_of(range), type))
            refuse(
                reader, value, "'%s' %s %s, not '%s'", values->key,
                id ? "takes"
                   : "is no attribute (see 'gpureport list attributes'), and a measurement takes",
                forms[type], range);
        else if (id && unit.size && !text_equal(unit, text_of(attribute->unit)))
            refuse(reader, value, "'%s' is not counted in %.*s", values->key, TEXT_ARGS(unit));
        VECTOR_PUSH(reader->arena, &expected->ranges, range);
    }
}

static void read_expected_values(struct reader *reader, const struct yaml *mapping,
                                 const host_vector *hosts)
{
    struct map *by_key = is_empty(mapping) ? NULL : ARENA_NEW(reader->arena, struct map);

    if (!by_key)
        return;
    if (mapping->kind != YAML_MAPPING)
        refuse(reader, mapping, "'expect' takes lines such as 'power_limit_w: 700'");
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

/* Whether at most `slips` wrong, missing or extra letters lie between the two. */
/* NOLINTNEXTLINE(misc-no-recursion): `slips` bounds the depth. */
static bool is_near(const char *a, const char *b, unsigned slips)
{
    while (*a && *a == *b) {
        a++;
        b++;
    }
    if (!*a && !*b)
        return true;
    return slips > 0 &&
           ((*a && is_near(a + 1, b, slips - 1)) || (*b && is_near(a, b + 1, slips - 1)) ||
            (*a && *b && is_near(a + 1, b + 1, slips - 1)));
}

static bool is_site_rule(const struct policy *policy, const char *name)
{
    for (size_t i = 0; i < policy->site_rules.count; i++)
        if (string_equal(policy->site_rules.items[i].name, name))
            return true;
    return false;
}

static void refuse_if_near(struct reader *reader, const struct yaml *value, const char *name,
                           const struct rule *rule)
{
    const char *known = rule->description.name;
    if (text_is_nocase(text_of(name), known) || (strlen(known) > 4 && is_near(name, known, 2)))
        refuse(reader, value, "unknown rule '%s'; did you mean '%s'?", name, known);
}

/* An undeclared rule may have any name, but one that is nearly a known rule's is a slip. */
static void check_rule_name(struct reader *reader, const struct yaml *value, const char *name)
{
    const struct plugin_rules *plugins = reader->plugins;

    if (!name || rule_at(rule_rank(name)) || is_site_rule(reader->policy, name) ||
        plugin_rule_named(plugins, name))
        return;
    for (size_t i = 0; rule_at(i); i++)
        refuse_if_near(reader, value, name, rule_at(i));
    for (size_t i = 0; i < plugins->declared.count; i++)
        refuse_if_near(reader, value, name, &plugins->declared.items[i]);
    if (!plugins->has_undeclared)
        refuse(reader, value, "unknown rule '%s'; see 'gpureport list rules', or load its plugin",
               name);
}

static enum gpureport_status read_severity(struct reader *reader, const struct yaml *value,
                                           bool may_be_off)
{
    const struct text word = text_of(yaml_string(value));

    if (text_is_nocase(word, "fail"))
        return GPUREPORT_FAIL;
    if (text_is_nocase(word, "warn"))
        return GPUREPORT_WARN;
    if (!may_be_off || !text_is_nocase(word, "off"))
        refuse(reader, value, "the severity must be %s, not '%.*s'",
               may_be_off ? "fail, warn or off" : "fail or warn", TEXT_ARGS(word));
    return GPUREPORT_OK;
}

/* "xid-63" or "sxid-12028" */
static bool names_a_code(struct text key)
{
    int64_t code;

    return (text_skip(&key, "xid-") || text_skip(&key, "sxid-")) && number_parse_int(key, &code) &&
           is_digit(key.data[0]) && key.data[0] != '0';
}

static void read_severities(struct reader *reader, const struct yaml *mapping,
                            struct host_policy *const *hosts, size_t count)
{
    struct map *severities = is_empty(mapping) ? NULL : ARENA_NEW(reader->arena, struct map);

    if (!severities)
        return;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(reader->arena, &hosts[i]->severities, severities);
    if (mapping->kind != YAML_MAPPING)
        refuse(reader, mapping, "'severity' takes lines such as 'driver-drift: fail'");
    for (size_t i = 0; i < mapping->children.count && !context_status(reader->context); i++) {
        const struct yaml *member = &mapping->children.items[i];
        enum gpureport_status *severity =
            map_ensure(reader->arena, severities, text_of(member->key), sizeof *severity);
        if (!severity)
            return;
        if (*severity)
            refuse(reader, member, "'%s' is given twice", member->key);
        if (!names_a_code(text_of(member->key)))
            check_rule_name(reader, member, member->key);
        *severity = read_severity(reader, member, true);
    }
}

static area_set read_areas(struct reader *reader, const struct yaml *entry, const char *key)
{
    const struct yaml *values = yaml_member(entry, key), *value = NULL;
    area_set areas = 0;

    for (size_t i = 0; (value = value_at(values, i)); i++)
        areas_read(reader->context, place_of(reader, value), key, text_in(reader, value, key),
                   &areas);
    return areas;
}

static void read_coverage(struct reader *reader, const struct yaml *entry,
                          struct expectation *expectation)
{
    expectation->required = read_areas(reader, entry, "require");
    expectation->optional = read_areas(reader, entry, "optional");
    if (expectation->required & expectation->optional)
        refuse(reader, entry, "an area cannot be in both 'require' and 'optional'");
}

static void read_nodes(struct reader *reader, const struct yaml *entry)
{
    struct expectation expectation = {0};

    if (!check_keys(reader, entry,
                    "hosts, gpus, model, driver, toolkit, pcie_width, ports, expect, severity, "
                    "require, optional"))
        return;
    const host_vector hosts = read_hosts(reader, entry);
    read_expected_values(reader, yaml_member(entry, "expect"), &hosts);
    expectation.gpus = read_count(reader, entry, "gpus", 0, LIMIT_GPUS_PER_NODE);
    read_coverage(reader, entry, &expectation);
    expectation.model = optional_text(reader, entry, "model");
    expectation.drivers = read_ranges(reader, entry, "driver");
    expectation.toolkits = read_ranges(reader, entry, "toolkit");
    expectation.pcie_width = read_count(reader, entry, "pcie_width", 1, 32);
    read_ports(reader, entry, &expectation);
    read_severities(reader, yaml_member(entry, "severity"), hosts.items, hosts.count);
    for (size_t i = 0; i < hosts.count; i++) {
        expectation_extend(&hosts.items[i]->expectation, &expectation);
        hosts.items[i]->expected = true;
    }
}

/* Only YYYY-MM-DD, which compares as text. */
static bool is_date(const char *text)
{
    struct timestamp time;

    return strlen(text) == DATE_SIZE && text[4] == '-' && text[7] == '-' &&
           timestamp_parse(text_of(text), DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK;
}

static void read_ignore(struct reader *reader, const struct yaml *entry)
{
    struct ignore *ignore = ARENA_NEW(reader->arena, struct ignore);

    if (!ignore || !check_keys(reader, entry, "rule, hosts, contains, reason, expires"))
        return;
    const host_vector hosts = read_hosts(reader, entry);
    ignore->rule = optional_text(reader, entry, "rule");
    check_rule_name(reader, yaml_member(entry, "rule"), ignore->rule);
    ignore->contains = optional_text(reader, entry, "contains");
    ignore->reason = required_text(reader, entry, "reason");
    ignore->expires = required_text(reader, entry, "expires");
    if (!ignore->rule && !ignore->contains && !yaml_member(entry, "hosts"))
        refuse(reader, entry, "this would ignore everything; give 'rule', 'hosts' or 'contains'");
    if (!ignore->reason || !ignore->expires)
        return;

    const struct yaml *expires = yaml_member(entry, "expires");
    if (!is_date(ignore->expires))
        refuse(reader, expires, "'%s' is not a date such as 2026-01-30", ignore->expires);
    else if (strcmp(ignore->expires, reader->today) < 0)
        context_warn(reader->context, place_of(reader, expires),
                     "the ignore \"%s\" expired on %s; remove it or set a later date",
                     ignore->reason, ignore->expires);
    else
        for (size_t i = 0; i < hosts.count; i++)
            VECTOR_PUSH(reader->arena, &hosts.items[i]->ignores, ignore);
}

static void read_site_rule(struct reader *reader, const struct yaml *entry)
{
    if (!check_keys(reader, entry, "name, pattern, severity, message, advice"))
        return;
    struct site_rule *rule = VECTOR_ADD(reader->arena, &reader->policy->site_rules);
    if (!rule)
        return;
    rule->name = required_text(reader, entry, "name");
    const char *pattern = required_text(reader, entry, "pattern");
    if (required_text(reader, entry, "severity"))
        rule->severity = read_severity(reader, yaml_member(entry, "severity"), false);
    rule->message = required_text(reader, entry, "message");
    rule->advice = optional_text(reader, entry, "advice");
    if (rule->name && rule_at(rule_rank(rule->name)))
        refuse(reader, yaml_member(entry, "name"), "'%s' is a built-in rule; choose another name",
               rule->name);
    if (!context_status(reader->context))
        rule->pattern =
            pattern_new(reader->context, place_of(reader, yaml_member(entry, "pattern")), pattern);
}

/* The place of the key's value among the comma-separated words; `fallback` if it is not given. */
static int read_choice(struct reader *reader, const struct yaml *entry, const char *key,
                       const char *words, int fallback)
{
    const char *given = optional_text(reader, entry, key);
    struct text rest = text_of(words), word;

    for (int place = 0; given && text_next(&rest, ',', &word); place++)
        if (text_is_nocase(text_trim(word), given))
            return place;
    if (given)
        refuse(reader, yaml_member(entry, key), "'%s' is one of %s, not '%s'", key, words, given);
    return fallback;
}

/* Each named group is a field, but for those that say whose it is and in what unit. */
static struct site_pattern *read_site_pattern(struct reader *reader, const struct yaml *entry,
                                              const char *keys)
{
    const char *expression =
        check_keys(reader, entry, keys) ? required_text(reader, entry, "pattern") : NULL;
    struct site_pattern *site =
        expression ? VECTOR_ADD(reader->arena, &reader->policy->site_patterns) : NULL;
    const struct yaml *place = yaml_member(entry, "pattern");
    struct site_field field = {0};

    if (!site ||
        !(site->pattern = pattern_new(reader->context, place_of(reader, place), expression)))
        return NULL;
    site->entry = entry;
    site->unit = optional_text(reader, entry, "unit");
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
        refuse(reader, place,
               "the pattern needs a named group for its value, as in 'BIOS (?<bios>\\S+)'");
    if (site->gpu_group && site->port_group)
        refuse(reader, place, "a value is a GPU's or a port's, not both");
    return context_status(reader->context) ? NULL : site;
}

static void read_site_measurement(struct reader *reader, const struct yaml *entry)
{
    struct site_pattern *site = read_site_pattern(reader, entry, "pattern, unit, bad");

    if (!site)
        return;
    site->has_direction = yaml_member(entry, "bad") != NULL;
    site->bad =
        (enum direction)read_choice(reader, entry, "bad", "either, low, high, neither", BAD_EITHER);
}

/* A second pattern may read an attribute of the policy's too, as for another vendor's tool. */
static enum attribute_id declare(struct reader *reader, const struct yaml *entry,
                                 struct attribute attribute)
{
    const enum attribute_id id = facts_find_attribute(reader->facts, text_of(attribute.key));
    const struct attribute *known = facts_attribute(reader->facts, id);
    const char *refusal = facts_refuse_attribute_key(reader->facts, text_of(attribute.key));

    if (id >= ATTR_COUNT && known->subject == attribute.subject && known->type == attribute.type)
        return id;
    if (refusal)
        refuse(reader, yaml_member(entry, "pattern"), "'%s' cannot be an attribute: %s",
               attribute.key, refusal);
    return refusal ? ATTR_NONE : facts_declare_attribute(reader->facts, attribute);
}

static void read_site_attribute(struct reader *reader, const struct yaml *entry)
{
    struct site_pattern *site = read_site_pattern(reader, entry, "pattern, type, unit, agreed");

    if (!site)
        return;
    struct attribute attribute = {
        .subject = site->gpu_group    ? SUBJECT_GPU
                   : site->port_group ? SUBJECT_PORT
                                      : SUBJECT_NODE,
        .type = (enum value_type)read_choice(reader, entry, "type", "text, number", TYPE_TEXT),
        .unit = site->unit,
        .area = AREA_CHECKS,
        .traits = read_choice(reader, entry, "agreed", "no, yes, false, true", 1) % 2 ? AGREED : 0,
        .meaning = "Read by a pattern of the policy"};
    if (site->unit_group)
        refuse(reader, yaml_member(entry, "pattern"),
               "an attribute has one unit; give it as 'unit'");
    for (size_t i = 0; i < site->fields.count; i++) {
        attribute.key = site->fields.items[i].name;
        site->fields.items[i].attribute = declare(reader, entry, attribute);
    }
}

static void read_entries(struct reader *reader, const struct yaml *root, const char *key,
                         void (*read_entry)(struct reader *, const struct yaml *))
{
    const struct yaml *list = yaml_member(root, key);

    if (!is_empty(list) && list->kind != YAML_LIST)
        refuse(reader, list, "'%s' is a list: start each entry with '- '", key);
    for (size_t i = 0; i < yaml_length(list) && !context_status(reader->context); i++)
        read_entry(reader, &list->children.items[i]);
}

static void read_root(struct reader *reader, const struct yaml *root)
{
    const char *version = optional_text(reader, root, "version");

    if (version && strcmp(version, "1") != 0)
        refuse(reader, yaml_member(root, "version"),
               "this gpureport reads version 1 of the policy, not '%s'", version);
    if (!check_keys(reader, root,
                    "version, nodes, severity, ignore, rules, attributes, measurements, "
                    "require, optional"))
        return;
    read_entries(reader, root, "attributes", read_site_attribute);
    read_entries(reader, root, "measurements", read_site_measurement);
    read_entries(reader, root, "rules", read_site_rule);
    read_severities(reader, yaml_member(root, "severity"),
                    &(struct host_policy *){&reader->policy->everyone}, 1);
    read_coverage(reader, root, &reader->policy->everyone.expectation);
    read_entries(reader, root, "nodes", read_nodes);
    read_entries(reader, root, "ignore", read_ignore);
}

/* The YAML reader stops after the first document, so the rest would silently not apply. */
static void refuse_second_document(struct reader *reader, struct text rest)
{
    struct yaml marker = {0};
    struct text line;
    bool has_content = false;

    for (uint32_t number = 1; text_next(&rest, '\n', &line); number++) {
        if (text_skip(&line, "---") || text_skip(&line, "..."))
            marker.line = has_content ? number : 0;
        line = text_trim(line);
        if (line.size == 0 || line.data[0] == '#' || (!has_content && line.data[0] == '%'))
            continue;
        if (marker.line) {
            refuse(reader, &marker, "a policy is one document; remove this line");
            return;
        }
        has_content = true;
    }
}

static const char *find_today(struct context *context)
{
    const char *today = option_text(context, "today");
    struct buffer now = {.arena = &context->arena};

    if (today && !is_date(today))
        context_fail(context, -EINVAL, "today: '%s' is not a date such as 2026-01-30", today);
    if (today)
        return today;
    timestamp_write_utc(&now, (int64_t)time(NULL) * MICROSECONDS_PER_SECOND);
    now.size = text_head(buffer_text(&now), DATE_SIZE).size;
    return buffer_string(&now);
}

int policy_read(struct facts *facts, const char *path, const struct plugin_rules *plugins,
                struct policy *policy)
{
    struct context *context = facts->context;
    struct reader reader = {context, &context->arena, policy, path, find_today(context), plugins, 0,
                            facts};
    struct buffer content = {.arena = &context->arena};
    struct yaml_error error = {0};

    if (source_load_file(context, path, &content))
        return context_status(context);
    refuse_second_document(&reader, buffer_text(&content));
    const struct yaml *root = yaml_parse(&context->arena, buffer_text(&content), &error);
    if (root)
        read_root(&reader, root);
    else
        refuse(&reader, &(struct yaml){.line = error.line}, "%s",
               error.message ? error.message : "not YAML");
    return context_status(context);
}
