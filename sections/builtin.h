/* The built-in sections, and the little that they see beyond what a plugin does. */
#ifndef SECTIONS_BUILTIN_H
#define SECTIONS_BUILTIN_H

#include <gpureport/section.h>

#include "facts/facts.h"

/* Adds them all through gpureport_add_section(). */
int sections_add_builtin(gpureport *report);
/*
 * The slowest first, up to NULL. They read only tables that merging fills, and have no state,
 * option or warning, so another thread can emit them.
 */
extern const struct gpureport_section *const sections_that_need_no_rules[];

/* The facts, merged by the time of `inspect`. Their context has the arena and the options. */
const struct facts *section_facts(const gpureport *report);
/* The facts given to gpureport_compare(), or NULL. */
const struct facts *section_older_facts(const gpureport *report);
struct context *section_context(gpureport *report);
/* Whether the section was asked for by name, so that having nothing to show is worth an error. */
bool section_is_named(const gpureport *report, const char *name);
/* Whether a rule is built in or the policy's, or could be a plugin's. */
bool section_knows_rule(const gpureport *report, const char *rule);

/* From `start`: has the runs up to the report's own walked, for section_history() in `emit`. */
void section_keep_history(gpureport *report);
const struct history *section_history(const gpureport *report);

extern const struct gpureport_section history_section;
extern const struct gpureport_section workflow_name_section, workflow_file_section,
    description_section, findings_section, coverage_section, fleet_section, measurements_section,
    json_state_section, check_results_section, transitions_section, gpu_summary_section,
    cluster_section, topology_section, utilization_section, inventory_section, facts_section,
    nodes_section, node_section, changes_section;

#endif
