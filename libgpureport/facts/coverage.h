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

/* A set of areas, by their bits. */
typedef uint16_t area_set;

/* Adds the areas of "ecc,kernel-log". False fails the context with -EINVAL, which names `key`. */
bool areas_read(struct context *context, struct place place, const char *key, const char *list,
                area_set *areas);
/* As people read them: "ECC, kernel log". */
void areas_write(struct buffer *out, area_set areas);
/* "Checked: GPUs, ECC. Not in the log: kernel log.", or NULL for an input with no nodes. */
const char *coverage_summary(struct arena *arena, const struct facts *facts);

/* After the rules. An exporter's or Slurm's output says too little to head a report with "OK". */
bool facts_tell_of_health(const struct facts *facts);

/* When its newest output was collected, by the collector's clock or else the log's; or 0. */
uint32_t node_time(const struct node *node);
/* Whether it or a device has a value of a plugin's or the policy's own attribute. */
bool node_shows_declared(const struct facts *facts, const struct node *node);
uint32_t facts_earliest_time(const struct facts *facts);

/* For facts_merge(): derive what was checked from the checks, and then from the observations. */
void coverage_merge_checks(struct facts *facts);
void coverage_merge_node(const struct facts *facts, struct node *node);

#endif
