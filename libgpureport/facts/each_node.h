/* The steps of merging that take one node at a time, which two threads share in a large fleet. */
#ifndef FACTS_EACH_NODE_H
#define FACTS_EACH_NODE_H

#include "facts/facts.h"

/* With fewer, a walk or a section is done before a thread would have paid for itself. */
enum { THREAD_FROM_NODES = 1000 };

/*
 * In any order. A step changes only its own node. It may get a copy of the facts, whose arenas it
 * can use but not the rest of its context: it must not intern, warn or fail.
 */
void facts_each_node(struct facts *facts, void (*step)(struct facts *facts, struct node *node));

#endif
