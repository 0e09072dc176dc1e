/* Facts and policy into findings and the verdict. Failures are left in the context. */
#ifndef RULES_RULES_H
#define RULES_RULES_H

#include "facts/facts.h"

struct rules;

struct rule_description {
    const char *name, *severity, *summary, *advice;
};

/* The built-in rules; NULL past the last. */
const struct rule_description *rules_describe(size_t index);

/* The keys that rules_new() reads, NULL-terminated. */
extern const char *const rules_options[];

/* The rules of plugins, and of the program itself. */
struct plugin_rules {
    VECTOR(struct rule) declared;
    bool has_undeclared; /* some section may raise others, so a policy may name any */
};

/* NULL if it was not declared. */
const struct rule *plugin_rule_named(const struct plugin_rules *plugins, const char *name);

/* Reads the policy and the expected nodes from the options. NULL fails the context. */
struct rules *rules_new(struct facts *facts, const struct plugin_rules *plugins);
/* Accepts NULL. */
void rules_free(struct rules *rules);

/* Whether the policy has patterns, and so needs rules_watch_line() on every line of output. */
bool rules_watch_lines(const struct rules *rules);
void rules_watch_line(struct rules *rules, struct origin origin, struct text node,
                      struct text line);

/* Whether a rule is built in or the policy's, or could be a section's. */
bool rules_may_raise(const struct rules *rules, const char *name);

/* The node is another run's, so this one is not expected to have it. */
void rules_excuse_absence(struct rules *rules, const char *node);

/*
 * Applies the built-in rules to the merged facts, then sets findings, statuses and the verdict.
 * With a concluded `older` run, the verdict is that of what is new.
 */
void rules_conclude(struct rules *rules, const struct facts *older);
/* After that: a policy that expects what the sound nodes have. NULL if there is no such node. */
const char *rules_write_baseline(struct rules *rules);
/* Last of all: gives each node its assessment. */
void rules_assess(struct rules *rules);

#endif
