/* What the site says its fleet should be. docs/findings.md describes the file. */
#ifndef RULES_POLICY_H
#define RULES_POLICY_H

#include "base/context.h"
#include "base/hostlist.h"
#include "base/number.h"
#include "base/pattern.h"

/* What is not given is unknown, NULL or empty. */
struct expectation {
    struct reading gpus, pcie_width;
    struct reading ports_up; /* at least so many, or else ... */
    string_vector ports;     /* ... these */
    const char *model;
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

/* What the policy says of one host, or of all. */
struct host_policy {
    struct expectation expectation;
    ignore_vector ignores;
    bool expected;
};

struct site_rule {
    const char *name, *message, *advice;
    enum gpureport_status severity;
    struct pattern *pattern;
};

/* Zero is the empty policy. */
struct policy {
    struct host_policy everyone;
    struct map hosts;         /* of struct host_policy */
    struct map by_short_name; /* the same, for the hosts that have a domain */
    struct map severities;    /* of enum gpureport_status by rule; ok turns the rule off */
    VECTOR(struct site_rule) site_rules;
};

/* A mistake in the file fails the context with -EINVAL and its line. */
int policy_read(struct context *context, const char *path, bool takes_other_rules,
                struct policy *policy);
void policy_free(struct policy *policy);

/* The host's entry, added if it is new. */
struct host_policy *policy_add_host(struct arena *arena, struct policy *policy, const char *name);

/* Copies what `more` gives over `expectation`. */
void expectation_extend(struct expectation *expectation, const struct expectation *more);
struct expectation policy_expectation(const struct policy *policy, const char *node);
/* Whether the node must be in the log. */
bool policy_expects(const struct policy *policy, const char *node);
/* The entry that covers this finding, or NULL. `node` is NULL for the run as a whole. */
const struct ignore *policy_find_ignore(const struct policy *policy, const char *rule,
                                        const char *node, const char *message);

#endif
