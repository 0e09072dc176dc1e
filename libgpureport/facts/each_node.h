/* The steps of merging that take one node at a time, which two threads share in a large fleet. */
#ifndef FACTS_EACH_NODE_H
#define FACTS_EACH_NODE_H

#include "facts/facts.h"

/*
 * In any order. A step changes only what has its node's name, which no other node of the fleet has.
 * It may get a copy of the facts, with which it can allocate but not intern, warn or fail.
 */
void facts_each_node(struct facts *facts, void (*step)(struct facts *facts, struct node *node));

#endif
