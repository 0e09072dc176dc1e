/* One node in several runs or attempts: what a later one puts an end to, in any order of inputs. */
#ifndef FACTS_RETRIES_H
#define FACTS_RETRIES_H

#include "facts/facts.h"

/* After an input: those of its files that have no time get the others' latest. */
void retries_date_sources(struct facts *facts, size_t first_source);

/* Of two things said of a node, by the times of their inputs if they have none of their own. */
void retries_keep_later(const struct facts *facts, struct remark *kept, struct remark remark);

/* A problem that a later, full answer ends: the node did not answer, or broke off. */
void node_add_outage(struct facts *facts, struct node *node, struct problem outage);
/* The collector's first line and its last. */
void node_begin_collection(struct facts *facts, struct node *node, struct origin origin);
void node_end_collection(struct node *node);
/* A collection that is still open will not end. */
void node_note_cut_collection(struct facts *facts, struct node *node);

/* Once the node has its GPUs: makes a problem of each outage that no full answer followed. */
void node_conclude_outages(struct facts *facts, struct node *node);
/* Drops the checks that ran again later, and what only an earlier run said of a node. */
void retries_drop_outdated(struct facts *facts);

#endif
