/* What the sound nodes of a known-good run have, kind by kind. */
#ifndef RULES_POLICY_BASELINE_H
#define RULES_POLICY_BASELINE_H

#include "base/statistics.h"
#include "facts/facts.h"

/* All that a kind's nodes show under one key of a policy. */
struct norm {
    size_t nodes;
    const struct node *last_node;
    struct map values;     /* a setting's, as keys */
    number_vector figures; /* a measurement's */
    const char *unit, *setup;
    enum direction bad; /* neither, if its units or setups differ */
};

/* The nodes with one number and model of GPU. */
struct node_kind {
    string_vector hosts; /* sound or not */
    size_t sound;
    const char *model; /* NULL unless all GPUs have the one */
    struct reading gpus;
    size_t ports_up;     /* the least */
    struct map keys;     /* of struct norm, for the entry's own keys, */
    struct map expected; /* and for those under "expect" */
};

struct baseline {
    struct map kinds;       /* of struct node_kind */
    string_vector left_out; /* the nodes that failed, differ from their peers or did not answer */
    struct map unranged;    /* as keys, the measurements that one range cannot hold a node to */
};

struct baseline baseline_survey(struct arena *arena, const struct facts *facts);

#endif
