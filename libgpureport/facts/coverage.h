/* How much of a node the input shows, and how old that is. All of it is for merged facts. */
#ifndef FACTS_COVERAGE_H
#define FACTS_COVERAGE_H

#include "facts/facts.h"

/* What is further apart than this belongs to two runs. */
enum { SECONDS_PER_RUN = 24 * 3600 };

enum area_state {
    AREA_IS_ABSENT, /* not in the log */
    AREA_IS_UNREAD, /* attempted, but some of the answer is missing, so it could hide a fault */
    AREA_IS_CHECKED
};

enum area_state node_area_state(const struct node *node, enum area area);
/* Why the area is unread, or NULL. */
const struct unread *node_unread(const struct node *node, enum area area);

/* When its newest output was collected, by the collector's clock or else the log's; or 0. */
uint32_t node_time(const struct node *node);
uint32_t facts_earliest_time(const struct facts *facts);

/* For facts_merge(): derives what was checked from the observations, events and checks. */
void coverage_merge(struct facts *facts);

#endif
