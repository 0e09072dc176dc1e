#include "sections/builtin.h"

int sections_add_builtin(gpureport *report)
{
    static const struct gpureport_section *const sections[] = {
        &workflow_name_section, &workflow_file_section, &description_section,  &findings_section,
        &coverage_section,      &fleet_section,         &measurements_section, &json_state_section,
        &check_results_section, &transitions_section,   &gpu_summary_section,  &cluster_section,
        &topology_section,      &utilization_section,   &inventory_section,    &facts_section,
        &nodes_section,         &node_section,          &history_section,      &changes_section,
    };
    int error = 0;
    for (size_t i = 0; i < COUNT_OF(sections) && !error; i++)
        error = gpureport_add_section(report, sections[i], NULL);
    return error;
}

const struct gpureport_section *const sections_that_need_no_rules[] = {
    &transitions_section, &fleet_section, &gpu_summary_section, &check_results_section, NULL};
