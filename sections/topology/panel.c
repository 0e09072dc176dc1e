/* What the topology's panels have in common: their nodes and their look. */
#include "sections/topology/topology.h"

bool topology_includes(const struct topology *topology, const struct slurm_node *node)
{
    const char *wanted = topology->options->partition;
    return nodelist_has(topology->nodelist, node ? node->name : "") &&
           (!wanted || !node || slurm_node_is_in(node, wanted));
}

gpureport_block *topology_add_panel(gpureport_block *out, const struct panel *panel)
{
    gpureport_block *table = gpureport_add_table(out, panel->key, panel->title);
    gpureport_hint(table, "view", "bars");
    gpureport_hint(table, "label", panel->label);
    gpureport_hint(table, "value", panel->value);
    if (panel->series) {
        gpureport_hint(table, "series", panel->series);
        gpureport_hint(gpureport_add_column(table, panel->series, panel->series_title), "role",
                       "label");
    }
    gpureport_hint(gpureport_add_column(table, panel->label, panel->label_title), "role", "label");
    gpureport_add_column(table, panel->value, panel->value_title);
    return table;
}
