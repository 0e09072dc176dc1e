/* What the site says its fleet should be. docs/findings.md describes the file. */
#ifndef RULES_POLICY_POLICY_H
#define RULES_POLICY_POLICY_H

#include "base/context.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/pattern.h"
#include "base/yaml.h"
#include "facts/attribute.h"
#include "facts/coverage.h"

/* What is not given is unknown, NULL or empty. */
struct expectation {
    struct reading gpus, pcie_width;
    struct reading ports_up; /* at least so many, or else ... */
    string_vector ports;     /* ... these */
    const char *model;
    area_set required, optional;
    string_vector drivers, toolkits; /* ranges, of which one must hold */
};

static inline bool expectation_is_no_gpus(const struct expectation *expectation)
{
    return expectation->gpus.known && expectation->gpus.value == 0;
}

struct ignore {
    const char *rule, *contains; /* NULL for any */
    const char *reason, *expires;
};

typedef VECTOR(const struct ignore *) ignore_vector;

enum { LONGEST_EXPECTED_KEY = 255 };

/* What an attribute or a measurement should be. */
struct expected_value {
    const char *key;      /* its name, or "SUBJECT NAME" */
    string_vector ranges; /* of which one must hold; none for "any" */
};

/* The key without a GPU or a port in front of it, as in "gpu0 mig_mode" or "mlx5_0/1 rate_gbps". */
struct text expected_key_name(const char *key);

/* Those of one entry of the file. */
struct expected_values {
    const struct map *by_key;
    const struct expected_values *earlier;
};

/* What the policy says of one host, or of all. */
struct host_policy {
    struct expectation expectation;
    const struct expected_values *values; /* of its last entry */
    ignore_vector ignores;
    /* Each entry's, of enum gpureport_status by rule; ok turns the rule off. */
    VECTOR(const struct map *) severities;
    bool expected;
};

struct site_rule {
    const char *name, *message, *advice;
    enum gpureport_status severity;
    struct pattern *pattern;
};

/* A named group of a site's pattern. */
struct site_field {
    const char *name;
    uint32_t group;
    enum attribute_id attribute; /* ATTR_NONE for a measurement */
};

/* Reads a site's own attributes or measurements from a line. */
struct site_pattern {
    const struct yaml *entry;
    struct pattern *pattern;
    VECTOR(struct site_field) fields;
    uint32_t gpu_group, port_group, unit_group; /* 0 where it has none */
    const char *unit;
    bool has_direction;
    enum direction bad;
};

/* Zero is the empty policy. */
struct policy {
    struct host_policy everyone;
    struct map hosts;         /* of struct host_policy */
    struct map by_short_name; /* the same, for the hosts that have a domain */
    VECTOR(struct site_rule) site_rules;
    VECTOR(struct site_pattern) site_patterns;
    bool expects_values;
};

struct plugin_rules;

/* A mistake in the file fails the context with -EINVAL and its line. */
int policy_read(struct facts *facts, const char *path, const struct plugin_rules *plugins,
                struct policy *policy);
/* Makes what it says of a host hold for the node that has since taken another name. */
void policy_follow_renames(struct policy *policy, const struct facts *facts);
void policy_free(struct policy *policy);

/* The host's entry, added if it is new. */
struct host_policy *policy_add_host(struct arena *arena, struct policy *policy, const char *name);

/* Copies what `more` gives over `expectation`. */
void expectation_extend(struct expectation *expectation, const struct expectation *more);
struct expectation policy_expectation(const struct policy *policy, const char *node);
/* The node's own entries, then those for all; either may be NULL. */
void policy_expected_values(const struct policy *policy, const char *node,
                            const struct expected_values *lists[2]);
/* What applies to this name on the node or its subject, or NULL. */
const struct expected_value *policy_expected_value(const struct policy *policy, const char *node,
                                                   const char *subject, const char *name);
/* The same, even if that is "any". */
const struct expected_value *policy_mention(const struct policy *policy, const char *node,
                                            const char *subject, const char *name);
/* What it sets for a rule, or a code such as "xid-63", on the node; or 0. */
enum gpureport_status policy_severity(const struct policy *policy, const char *node,
                                      const char *key);
/* Whether the node must be in the log. */
bool policy_expects(const struct policy *policy, const char *node);
/* The entry that covers this finding, or NULL. `node` is NULL for the run as a whole. */
const struct ignore *policy_find_ignore(const struct policy *policy, const char *rule,
                                        const char *node, const char *message);

#endif
