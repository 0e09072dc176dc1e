/* Makes one node of two that facts/identity.h has found to be one machine. */
#ifndef FACTS_ABSORB_H
#define FACTS_ABSORB_H

#include "facts/facts.h"

/* Moves all that was said of `from` to `into`, but for what the next function moves. */
void node_absorb(struct facts *facts, struct node *into, struct node *from);
/* Points the names, checks, steps and tests of every absorbed node at the one that took it in. */
void facts_follow_moves(struct facts *facts);
/* The node itself, unless it has been absorbed. Accepts NULL. */
struct node *node_survivor(struct node *node);

#endif
