/* Reads a policy file. It is strict, because a mistyped key would silently check nothing. */
#include <time.h>

#include "base/hostlist.h"
#include "base/limits.h"
#include "base/options.h"
#include "base/timestamp.h"
#include "base/yaml.h"
#include "rules/policy/reader.h"
#include "rules/policy/version.h"
#include "rules/rule.h"
#include "source/source.h"

#define DATE_SIZE (sizeof "2026-01-30" - 1)

static string_vector read_ranges(struct policy_reader *reader, const struct yaml *entry,
                                 const char *key)
{
    const struct yaml *values = yaml_member(entry, key), *value = NULL;
    string_vector ranges = {0};

    for (size_t i = 0; (value = yaml_value_at(values, i)); i++) {
        const char *range = reader_text(reader, value, key);
        if (range && !version_range_is_valid(text_of(range)))
            reader_refuse(reader, value,
                          "'%s' is not a version or a range such as \">=550.54, <560\"", range);
        VECTOR_PUSH(reader->arena, &ranges, range);
    }
    return ranges;
}

/* A count, or names such as mlx5_[0-7] and mlx5_0/1. */
static void read_ports(struct policy_reader *reader, const struct yaml *entry,
                       struct expectation *expectation)
{
    const struct yaml *values = yaml_member(entry, "ports"), *value = NULL;

    if (values && values->kind == YAML_TEXT && !is_letter(*values->text)) {
        expectation->ports_up = reader_count(reader, entry, "ports", 0, LIMIT_PORTS_PER_NODE);
        return;
    }
    for (size_t i = 0; (value = yaml_value_at(values, i)) && !context_status(reader->context);
         i++) {
        const char *mistake = hostlist_expand(
            reader->arena, text_of(reader_text(reader, value, "ports")), &expectation->ports);
        if (mistake || expectation->ports.count > LIMIT_PORTS_PER_NODE)
            reader_refuse(reader, value, "bad list of ports: %s",
                          mistake ? mistake : "it is too long");
    }
}

/* The hosts that the entry names, or the one that stands for all. */
static host_vector read_hosts(struct policy_reader *reader, const struct yaml *entry)
{
    const struct yaml *lists = yaml_member(entry, "hosts"), *list = NULL;
    string_vector names = {0};
    host_vector hosts = {0};

    if (!lists)
        VECTOR_PUSH(reader->arena, &hosts, &reader->policy->everyone);
    for (size_t i = 0; (list = yaml_value_at(lists, i)) && !context_status(reader->context); i++) {
        const char *text = reader_text(reader, list, "hosts");
        const size_t before = names.count;
        const char *mistake = hostlist_expand(reader->arena, text_of(text), &names);
        reader->hosts_named += names.count - before;
        if (mistake || names.count == before)
            reader_refuse(reader, list, "bad host list: %s", mistake ? mistake : "it is empty");
        if (reader->hosts_named > LIMIT_NODES)
            reader_refuse(reader, list, "the policy names more than %d hosts", LIMIT_NODES);
    }
    for (size_t i = 0; i < names.count && !context_status(reader->context); i++) {
        struct host_policy *host = policy_add_host(reader->arena, reader->policy, names.items[i]);
        if (host)
            VECTOR_PUSH(reader->arena, &hosts, host);
    }
    VECTOR_RELEASE(reader->arena, &names);
    return hosts;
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

static void refuse_if_near(struct policy_reader *reader, const struct yaml *value, const char *name,
                           const struct rule *rule)
{
    const char *known = rule->description.name;
    if (text_is_nocase(text_of(name), known) || (strlen(known) > 4 && is_near(name, known, 2)))
        reader_refuse(reader, value, "unknown rule '%s'; did you mean '%s'?", name, known);
}

/* An undeclared rule may have any name, but one that is nearly a known rule's is a slip. */
static void check_rule_name(struct policy_reader *reader, const struct yaml *value,
                            const char *name)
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
        reader_refuse(reader, value,
                      "unknown rule '%s'; see 'gpureport list rules', or load its plugin", name);
}

static enum gpureport_status read_severity(struct policy_reader *reader, const struct yaml *value,
                                           bool may_be_off)
{
    const struct text word = text_of(yaml_string(value));

    if (text_is_nocase(word, "fail"))
        return GPUREPORT_FAIL;
    if (text_is_nocase(word, "warn"))
        return GPUREPORT_WARN;
    if (!may_be_off || !text_is_nocase(word, "off"))
        reader_refuse(reader, value, "the severity must be %s, not '%.*s'",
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

static void read_severities(struct policy_reader *reader, const struct yaml *mapping,
                            struct host_policy *const *hosts, size_t count)
{
    struct map *severities = yaml_is_empty(mapping) ? NULL : ARENA_NEW(reader->arena, struct map);

    if (!severities)
        return;
    for (size_t i = 0; i < count; i++)
        VECTOR_PUSH(reader->arena, &hosts[i]->severities, severities);
    if (mapping->kind != YAML_MAPPING)
        reader_refuse(reader, mapping, "'severity' takes lines such as 'driver-drift: fail'");
    for (size_t i = 0; i < mapping->children.count && !context_status(reader->context); i++) {
        const struct yaml *member = &mapping->children.items[i];
        enum gpureport_status *severity =
            map_ensure(reader->arena, severities, text_of(member->key), sizeof *severity);
        if (!severity)
            return;
        if (*severity)
            reader_refuse(reader, member, "'%s' is given twice", member->key);
        if (!names_a_code(text_of(member->key)))
            check_rule_name(reader, member, member->key);
        *severity = read_severity(reader, member, true);
    }
}

static area_set read_areas(struct policy_reader *reader, const struct yaml *entry, const char *key)
{
    const struct yaml *values = yaml_member(entry, key), *value = NULL;
    area_set areas = 0;

    for (size_t i = 0; (value = yaml_value_at(values, i)); i++)
        areas_read(reader->context, reader_place(reader, value), key,
                   reader_text(reader, value, key), &areas);
    return areas;
}

static void read_coverage(struct policy_reader *reader, const struct yaml *entry,
                          struct expectation *expectation)
{
    expectation->required = read_areas(reader, entry, "require");
    expectation->optional = read_areas(reader, entry, "optional");
    if (expectation->required & expectation->optional)
        reader_refuse(reader, entry, "an area cannot be in both 'require' and 'optional'");
}

static void read_nodes(struct policy_reader *reader, const struct yaml *entry)
{
    struct expectation expectation = {0};

    if (!reader_check_keys(
            reader, entry,
            "hosts, gpus, model, driver, toolkit, pcie_width, ports, expect, severity, "
            "require, optional"))
        return;
    const host_vector hosts = read_hosts(reader, entry);
    policy_read_expected(reader, yaml_member(entry, "expect"), &hosts);
    expectation.gpus = reader_count(reader, entry, "gpus", 0, LIMIT_GPUS_PER_NODE);
    read_coverage(reader, entry, &expectation);
    expectation.model = reader_optional_text(reader, entry, "model");
    expectation.drivers = read_ranges(reader, entry, "driver");
    expectation.toolkits = read_ranges(reader, entry, "toolkit");
    expectation.pcie_width = reader_count(reader, entry, "pcie_width", 1, 32);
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

static void read_ignore(struct policy_reader *reader, const struct yaml *entry)
{
    struct ignore *ignore = ARENA_NEW(reader->arena, struct ignore);

    if (!ignore || !reader_check_keys(reader, entry, "rule, hosts, contains, reason, expires"))
        return;
    const host_vector hosts = read_hosts(reader, entry);
    ignore->rule = reader_optional_text(reader, entry, "rule");
    check_rule_name(reader, yaml_member(entry, "rule"), ignore->rule);
    ignore->contains = reader_optional_text(reader, entry, "contains");
    ignore->reason = reader_required_text(reader, entry, "reason");
    ignore->expires = reader_required_text(reader, entry, "expires");
    if (!ignore->rule && !ignore->contains && !yaml_member(entry, "hosts"))
        reader_refuse(reader, entry,
                      "this would ignore everything; give 'rule', 'hosts' or 'contains'");
    if (!ignore->reason || !ignore->expires)
        return;

    const struct yaml *expires = yaml_member(entry, "expires");
    if (!is_date(ignore->expires))
        reader_refuse(reader, expires, "'%s' is not a date such as 2026-01-30", ignore->expires);
    else if (strcmp(ignore->expires, reader->today) < 0)
        context_warn(reader->context, reader_place(reader, expires),
                     "the ignore \"%s\" expired on %s; remove it or set a later date",
                     ignore->reason, ignore->expires);
    else
        for (size_t i = 0; i < hosts.count; i++)
            VECTOR_PUSH(reader->arena, &hosts.items[i]->ignores, ignore);
}

static void read_site_rule(struct policy_reader *reader, const struct yaml *entry)
{
    if (!reader_check_keys(reader, entry, "name, pattern, severity, message, advice"))
        return;
    struct site_rule *rule = VECTOR_ADD(reader->arena, &reader->policy->site_rules);
    if (!rule)
        return;
    rule->name = reader_required_text(reader, entry, "name");
    const char *pattern = reader_required_text(reader, entry, "pattern");
    if (reader_required_text(reader, entry, "severity"))
        rule->severity = read_severity(reader, yaml_member(entry, "severity"), false);
    rule->message = reader_required_text(reader, entry, "message");
    rule->advice = reader_optional_text(reader, entry, "advice");
    if (rule->name && rule_at(rule_rank(rule->name)))
        reader_refuse(reader, yaml_member(entry, "name"),
                      "'%s' is a built-in rule; choose another name", rule->name);
    if (!context_status(reader->context))
        rule->pattern = pattern_new(reader->context,
                                    reader_place(reader, yaml_member(entry, "pattern")), pattern);
}

static void read_entries(struct policy_reader *reader, const struct yaml *root, const char *key,
                         void (*read_entry)(struct policy_reader *, const struct yaml *))
{
    const struct yaml *list = yaml_member(root, key);

    if (!yaml_is_empty(list) && list->kind != YAML_LIST)
        reader_refuse(reader, list, "'%s' is a list: start each entry with '- '", key);
    for (size_t i = 0; i < yaml_length(list) && !context_status(reader->context); i++)
        read_entry(reader, &list->children.items[i]);
}

static void read_root(struct policy_reader *reader, const struct yaml *root)
{
    const char *version = reader_optional_text(reader, root, "version");

    if (version && strcmp(version, "1") != 0)
        reader_refuse(reader, yaml_member(root, "version"),
                      "this gpureport reads version 1 of the policy, not '%s'", version);
    if (!reader_check_keys(reader, root,
                           "version, nodes, severity, ignore, rules, attributes, measurements, "
                           "require, optional"))
        return;
    read_entries(reader, root, "attributes", policy_read_attribute);
    read_entries(reader, root, "measurements", policy_read_measurement);
    read_entries(reader, root, "rules", read_site_rule);
    read_severities(reader, yaml_member(root, "severity"),
                    &(struct host_policy *){&reader->policy->everyone}, 1);
    read_coverage(reader, root, &reader->policy->everyone.expectation);
    read_entries(reader, root, "nodes", read_nodes);
    read_entries(reader, root, "ignore", read_ignore);
}

/* The YAML reader stops after the first document, so the rest would silently not apply. */
static void refuse_second_document(struct policy_reader *reader, struct text rest)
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
            reader_refuse(reader, &marker, "a policy is one document; remove this line");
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
    struct policy_reader reader = {
        context, &context->arena, policy, path, find_today(context), plugins, 0, facts};
    struct buffer content = {.arena = &context->arena};
    struct yaml_error error = {0};

    if (source_load_file(context, path, &content))
        return context_status(context);
    refuse_second_document(&reader, buffer_text(&content));
    const struct yaml *root = yaml_parse(&context->arena, buffer_text(&content), &error);
    if (root)
        read_root(&reader, root);
    else
        reader_refuse(&reader, &(struct yaml){.line = error.line}, "%s",
                      error.message ? error.message : "not YAML");
    return context_status(context);
}
