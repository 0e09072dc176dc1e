/* What most nodes with the same model of GPU have. */
#ifndef RULES_PEERS_H
#define RULES_PEERS_H

#include "facts/facts.h"
#include "rules/policy/policy.h"

/* The nodes that have one model. Zero and NULL stand where there is no clear majority. */
struct peers {
    size_t gpus;        /* of this model */
    size_t vendor_gpus; /* that such a node has at least, with the vendor's other models */
    const char *usual[ATTR_COUNT]; /* as setting_of() spells it */

    struct map counts, votes[ATTR_COUNT];
    const struct node *last_node;
    size_t last_model;
};

/* One node's GPUs of one model. */
struct node_model {
    const struct device *gpu; /* the first */
    size_t gpus, vendor_gpus; /* 0 if the log may not list them all */
    struct peers *peers;
};

typedef VECTOR(struct node_model) node_models;

/* How many nodes have so many GPUs of the model. */
size_t peers_with_count(const struct peers *peers, size_t gpus);

/* One vector for each of the facts' nodes; NULL when memory runs out. */
const node_models *peers_survey(struct arena *arena, const struct facts *facts,
                                const struct policy *policy);

/* Whether so many of `all` are a group in their own right, as in a rolling upgrade or a pool. */
bool peers_is_large_group(size_t count, size_t all);

/* A setting that peers are compared in, and the rule that a difference raises. */
struct drift {
    enum attribute_id attribute;
    const char *rule, *prefix;
    const char *noun; /* if the policy can give a range for it */
};

/* NULL past the last. */
const struct drift *drift_at(size_t index);
/* The policy's ranges, which take the peers' place unless there are none. */
const string_vector *drift_ranges(const struct drift *drift, const struct expectation *expected);
/* The setting's value on this GPU or its node, or NULL; and that value as all sources give it. */
const struct observation *drift_observed(const struct drift *drift, const struct device *gpu);
struct text setting_of(const struct observation *observation);

#endif
