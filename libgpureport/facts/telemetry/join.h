/* The steps of telemetry_merge(), from the most exact source to the least. */
#ifndef FACTS_TELEMETRY_JOIN_H
#define FACTS_TELEMETRY_JOIN_H

#include "facts/telemetry/owners.h"

void join_exporters(struct telemetry *telemetry);
void join_node_tools(struct telemetry *telemetry);
void join_kubernetes(struct telemetry *telemetry);
void join_slurm(struct telemetry *telemetry);
void join_processes(struct telemetry *telemetry, struct device *gpu);

/* Makes the exporters' nodes part of the fleet, once they have their final names. */
void join_exporters_to_fleet(struct telemetry *telemetry);
/* Part of join_node_tools(). */
void node_find_lost_gpus(struct telemetry *telemetry, struct node *node);

#endif
