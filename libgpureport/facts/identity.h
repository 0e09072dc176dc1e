/* The one place that decides which names are one node, and which nodes share a name. */
#ifndef FACTS_IDENTITY_H
#define FACTS_IDENTITY_H

#include "facts/facts.h"

/* "gpu01#2" may be a second machine called gpu01. It is merged with the first unless it proves so.
 */
#define HOMONYM_MARK "#"

/* What was read under a file's name is the output of the node `name`. */
void identity_rename(struct facts *facts, struct text file_name, struct text name);

/*
 * The node that a collector run of this time speaks of: `node`, or a homonym where its UUIDs may
 * yet show another machine. NULL fails the context.
 */
struct node *identity_of_run(struct facts *facts, struct node *node, uint32_t time_s);

/* For facts_merge(), first of all. Every name of a node still finds it afterwards. */
void identity_merge(struct facts *facts);

#endif
