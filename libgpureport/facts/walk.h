/* Walks over the merged model, for those that list all of it. */
#ifndef FACTS_WALK_H
#define FACTS_WALK_H

#include "facts/facts.h"

/* The fleet's nodes, then those that only a scheduler knows. Start `cursor` at 0. */
const struct node *facts_next_node(const struct facts *facts, size_t *cursor);

/* `device` is NULL for a node's own. */
typedef void observation_visitor(void *user, const struct node *node, const struct device *device,
                                 const struct observation *observation);
/* Node by node: its own and then each device's, in the order of the attributes. */
void facts_each_observation(const struct facts *facts, observation_visitor *visit, void *user);

#endif
