/* Looks up what a policy says of a node. */
#include "rules/policy/policy.h"

#include <stdio.h>

void policy_free(struct policy *policy)
{
    for (size_t i = 0; i < policy->site_rules.count; i++)
        pattern_free(policy->site_rules.items[i].pattern);
    for (size_t i = 0; i < policy->site_patterns.count; i++)
        pattern_free(policy->site_patterns.items[i].pattern);
    policy->site_rules.count = policy->site_patterns.count = 0;
}

struct host_policy *policy_add_host(struct arena *arena, struct policy *policy, const char *name)
{
    struct host_policy *host = map_ensure(arena, &policy->hosts, text_of(name), sizeof *host);
    const struct text short_name = host_short_name(name);

    if (host && !text_is(short_name, name)) {
        struct map_entry *alias = map_add(arena, &policy->by_short_name, short_name);
        if (alias)
            alias->value = host;
    }
    return host;
}

/* A name with a domain and the same name without one are one host; two domains are two. */
static const struct host_policy *find_host(const struct policy *policy, const char *node)
{
    if (!node || policy->hosts.entries.count == 0)
        return NULL;
    const struct host_policy *host = map_get(&policy->hosts, text_of(node));
    if (!host)
        host = map_get(&policy->hosts, host_short_name(node));
    return host ? host : map_get(&policy->by_short_name, text_of(node));
}

void policy_follow_renames(struct policy *policy, const struct facts *facts)
{
    for (size_t i = 0, count = policy->hosts.entries.count; i < count; i++) {
        const struct map_entry host = policy->hosts.entries.items[i];
        const struct node *node = facts_find_node(facts, host.key);
        struct map_entry *alias =
            node && !find_host(policy, node->name)
                ? map_add(&facts->context->arena, &policy->by_short_name, text_of(node->name))
                : NULL;
        if (alias)
            alias->value = host.value;
    }
}

void expectation_extend(struct expectation *expectation, const struct expectation *more)
{
    expectation->required = (area_set)((expectation->required & ~more->optional) | more->required);
    expectation->optional = (area_set)((expectation->optional & ~more->required) | more->optional);
    if (more->gpus.known)
        expectation->gpus = more->gpus;
    if (more->pcie_width.known)
        expectation->pcie_width = more->pcie_width;
    if (more->ports_up.known || more->ports.count) {
        expectation->ports_up = more->ports_up;
        expectation->ports = more->ports;
    }
    if (more->model)
        expectation->model = more->model;
    if (more->drivers.count)
        expectation->drivers = more->drivers;
    if (more->toolkits.count)
        expectation->toolkits = more->toolkits;
}

struct expectation policy_expectation(const struct policy *policy, const char *node)
{
    struct expectation expectation = policy->everyone.expectation;
    const struct host_policy *host = find_host(policy, node);

    if (host)
        expectation_extend(&expectation, &host->expectation);
    return expectation;
}

struct text expected_key_name(const char *key)
{
    struct text subject, name;

    if (!text_split(text_of(key), " ", &subject, &name))
        return text_of(key);
    return subject.size && is_digit(subject.data[subject.size - 1]) ? name : text_of(key);
}

void policy_expected_values(const struct policy *policy, const char *node,
                            const struct expected_values *lists[2])
{
    const struct host_policy *host = policy->expects_values ? find_host(policy, node) : NULL;

    lists[0] = host ? host->values : NULL;
    lists[1] = policy->everyone.values;
}

const struct expected_value *policy_mention(const struct policy *policy, const char *node,
                                            const char *subject, const char *name)
{
    const struct expected_values *lists[2];
    const struct expected_value *found = NULL;
    char scoped[LONGEST_EXPECTED_KEY + 2] = "";

    policy_expected_values(policy, node, lists);
    if (subject && policy->expects_values)
        snprintf(scoped, sizeof scoped, "%s %s", subject, name);
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        for (const struct expected_values *entry = lists[i]; entry && !found;
             entry = entry->earlier)
            if (!(found = map_get(entry->by_key, text_of(scoped))))
                found = map_get(entry->by_key, text_of(name));
    return found;
}

const struct expected_value *policy_expected_value(const struct policy *policy, const char *node,
                                                   const char *subject, const char *name)
{
    const struct expected_value *found = policy_mention(policy, node, subject, name);
    return found && found->ranges.count ? found : NULL;
}

enum gpureport_status policy_severity(const struct policy *policy, const char *node,
                                      const char *key)
{
    const struct host_policy *const hosts[] = {find_host(policy, node), &policy->everyone};

    for (size_t i = 0; i < COUNT_OF(hosts); i++)
        for (size_t k = hosts[i] ? hosts[i]->severities.count : 0; k-- > 0;) {
            const enum gpureport_status *set = map_get(hosts[i]->severities.items[k], text_of(key));
            if (set)
                return *set;
        }
    return 0;
}

bool policy_expects(const struct policy *policy, const char *node)
{
    const struct host_policy *host = find_host(policy, node);
    return host && host->expected;
}

static const struct ignore *find_ignore(const ignore_vector *ignores, const char *rule,
                                        const char *message)
{
    for (size_t i = 0; i < ignores->count; i++) {
        const struct ignore *ignore = ignores->items[i];
        if ((!ignore->rule || string_equal(ignore->rule, rule)) &&
            (!ignore->contains || strstr(message, ignore->contains)))
            return ignore;
    }
    return NULL;
}

const struct ignore *policy_find_ignore(const struct policy *policy, const char *rule,
                                        const char *node, const char *message)
{
    const struct host_policy *host = find_host(policy, node);
    const struct ignore *ignore = host ? find_ignore(&host->ignores, rule, message) : NULL;

    return ignore ? ignore : find_ignore(&policy->everyone.ignores, rule, message);
}
