/* What a built-in rule is, and what it may use. */
#ifndef RULES_RULE_H
#define RULES_RULE_H

#include "rules/peers.h"
#include "rules/rules.h"

struct rules {
    struct facts *facts;
    const struct facts *older; /* the run that it is compared with, or NULL */
    struct context *context;
    struct policy policy;
    struct expectation asked; /* by "require" and "optional", which win over the policy */
    struct map rows;          /* of struct finding, by what its symptoms have in common */
    struct map noted;         /* for rows_first_mention() */
    struct buffer key, message;
    const char *baseline; /* once it is written; "" if there is none */
    const struct plugin_rules *plugins;
};

/* Something wrong on one node, as a rule states it. Everything is borrowed. */
struct alert {
    const char *rule;
    enum gpureport_status severity; /* unknown for what the input cannot show */
    const char *node, *summary, *detail;
    bool severity_is_final; /* the policy has set it, for something narrower than the rule */
    const char *advice;     /* by default the built-in rule's, as is the action */
    enum action action;
    bool quoted;       /* the summary is from the log: it shares a row with those of its shape */
    const char *kind;  /* keeps rows apart whose summaries are alike */
    const char *topic; /* for struct symptom; by default the summary, or its shape */
    double extent;
    enum area area;
    bool spares_verdict;
    const struct evidence *evidence;
    size_t evidence_count; /* 0 is taken for 1 */
};

#define FROM(device, origin)                                                                       \
    .evidence = &(struct evidence)                                                                 \
    {                                                                                              \
        device, origin                                                                             \
    }

/* Applies the policy, and adds the alert to its row. */
void rows_add(struct rules *rules, const struct alert *alert);
/* True once for each sequence of addresses, such as those of interned strings. */
bool rows_first_mention(struct rules *rules, const void *const *identity, size_t count);
/* Moves the rows to the facts' findings, doubts and ignored findings. */
void rows_conclude(struct rules *rules);

/* For rules_watch_line(): the site's own attributes and measurements. */
void site_patterns_read(struct rules *rules, struct origin origin, struct text node,
                        struct text line);

/* The rules at work. The node's three members are set for `on_node` only. */
struct inspection {
    struct rules *rules;
    const char *rule;
    struct arena *scratch;
    struct buffer summary, detail;
    VECTOR(struct evidence) evidence; /* for inspection_cite() */
    const struct node *node;
    node_models models;
    struct expectation expected;
};

/* Adds the alert, by default for the rule at work and the inspected node. */
void inspection_raise(struct inspection *inspection, struct alert alert);
/* Adds a device to the next alert's detail and evidence, with what it read unless that is empty. */
void inspection_cite(struct inspection *inspection, const struct device *device,
                     struct origin origin, const char *reading);
/* Raises the alert for the devices that were cited, if any were. */
void inspection_raise_cited(struct inspection *inspection, struct alert alert);
/* The same for this node, naming no GPU if all were cited. Evidence for the node has no device. */
void inspection_raise_setting(struct inspection *inspection, const struct node *node,
                              struct alert alert);
/* Whether the policy gives this attribute's value, and so takes the peers' place. */
bool inspection_is_expected(struct inspection *inspection, const struct node *node,
                            const struct device *device, const char *name);
/* Says that the log does not show `what`, which the policy expects something of. */
void inspection_doubt(struct inspection *inspection, const char *what);
/* False where the log or the policy says that the node has none. */
bool inspection_may_have_gpus(const struct inspection *inspection);

/* One with neither function is raised from the table of faults, of events or of drift. */
struct rule {
    struct rule_description description;
    enum action action;
    void (*on_node)(struct inspection *inspection);
    void (*on_run)(struct inspection *inspection);
};

/* In the order that findings of one severity are shown: causes before their effects. */
const struct rule *rule_at(size_t index);
/* The index of a built-in rule, or one past the last. */
size_t rule_rank(const char *name);

void inspect_faults(struct inspection *inspection);
void inspect_events(struct inspection *inspection);
/* Of the run: doubts about the nodes that the input shows too little of. */
void inspect_coverage(struct inspection *inspection);
void inspect_drift(struct inspection *inspection);

void rule_probe_failed(struct inspection *inspection);
void rule_unreachable(struct inspection *inspection);
void rule_no_data(struct inspection *inspection);
void rule_unusual_output(struct inspection *inspection);
void rule_check_failed(struct inspection *inspection);
/* How far from this median a value must lie, at least, to be an outlier. */
double outlier_tolerance(double median, const char *unit);
/* A node is unknown if it lacks a figure by which its peers are compared. */
void doubt_missing_figures(struct inspection *inspection, struct arena *scratch);

void rule_config_drift(struct inspection *inspection);
void rule_outlier(struct inspection *inspection);
void rule_expected_values(struct inspection *inspection);
void rule_test_failed(struct inspection *inspection);
void rule_step_failed(struct inspection *inspection);
void rule_gpu_missing(struct inspection *inspection);
void rule_wrong_model(struct inspection *inspection);
void rule_pcie_width(struct inspection *inspection);
void rule_nvlink(struct inspection *inspection);
void rule_fabric(struct inspection *inspection);
void rule_port_down(struct inspection *inspection);

#endif
