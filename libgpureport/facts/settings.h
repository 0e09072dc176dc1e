/* The attributes that like nodes should agree on, and who has which value. For merged facts. */
#ifndef FACTS_SETTINGS_H
#define FACTS_SETTINGS_H

#include "facts/facts.h"

struct setting_value {
    struct observation observation;    /* the first that has it */
    VECTOR(const struct node *) nodes; /* a node whose GPUs differ is under each of its values */
    size_t position;                   /* among the values, as they were met */
};

/* One attribute on the nodes or GPUs of one model. Ports are compared by their names. */
struct setting {
    enum attribute_id attribute;
    const char *model, *port;
    VECTOR(struct setting_value *) values; /* the most common first */
};

typedef VECTOR(struct setting *) setting_vector;

/* Those that have more than one value, in the order of the attributes. */
setting_vector settings_that_vary(struct arena *arena, const struct facts *facts);

/* Interned names, which like GPUs and like nodes share. A node with no known GPU has "". */
const char *gpu_peer_model(const struct facts *facts, const struct device *gpu);
const char *node_peer_model(const struct facts *facts, const struct node *node);

/* Whether the node or one of its devices has an attribute or a measurement of this name. */
bool node_shows_value(const struct facts *facts, const struct node *node, const char *name);
/* False for the rate of a port that is not up, which is whatever its driver starts with. */
bool observation_is_in_effect(const struct device *device, const struct observation *observation);
bool observations_agree(const struct facts *facts, const struct observation *a,
                        const struct observation *b);

#endif
