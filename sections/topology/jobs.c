/* The panels of how many nodes each running job has in each block. */
#include "base/order.h"
#include "sections/topology/topology.h"

/* Indexes into the facts' jobs and blocks, which are in natural order. */
struct placement {
    size_t job, block, nodes;
};

typedef VECTOR(struct placement) placement_vector;

static int compare_by_job(const void *a, const void *b)
{
    const struct placement *left = a, *right = b;
    return left->job != right->job ? ORDER(left->job, right->job)
                                   : ORDER(left->block, right->block);
}

static int compare_by_block(const void *a, const void *b)
{
    const struct placement *left = a, *right = b;
    return left->block != right->block ? ORDER(left->block, right->block)
                                       : ORDER(left->job, right->job);
}

/* `latest` has, for each block, one more than the index of its newest placement. */
static void place_job(const struct topology *topology, size_t job, size_t *latest,
                      placement_vector *placements)
{
    const string_vector *nodes = &topology->slurm->jobs.items[job]->nodes;
    const size_t first = placements->count;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct slurm_block *block = slurm_block_of(topology->slurm, nodes->items[i]);
        if (!block || !topology_includes(
                          topology, slurm_find_node(topology->slurm, text_of(nodes->items[i]))))
            continue;
        if (latest[block->index] <= first) {
            struct placement *placement = VECTOR_ADD(topology->scratch, placements);
            if (!placement)
                return;
            *placement = (struct placement){.job = job, .block = block->index};
            latest[block->index] = placements->count;
        }
        placements->items[latest[block->index] - 1].nodes++;
    }
}

static void add_panel(gpureport_block *out, const struct topology *topology,
                      const struct panel *panel, const placement_vector *placements)
{
    gpureport_block *table = topology_add_panel(out, panel);
    for (size_t i = 0; i < placements->count; i++) {
        const struct placement *placement = &placements->items[i];
        const struct slurm_job *job = topology->slurm->jobs.items[placement->job];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "job", job->id);
        if (job->name && job->user)
            gpureport_put_display(
                row, "job",
                arena_printf(topology->scratch, "%s %s (%s)", job->id, job->name, job->user));
        gpureport_put_text(row, "block", topology->slurm->blocks.items[placement->block]->name);
        gpureport_put_number(row, "nodes", (double)placement->nodes);
    }
}

void topology_add_jobs(gpureport_block *out, const struct topology *topology)
{
    static const struct panel by_job = {
        "jobs", "Each job's nodes per block", "job", "Job", "block", "Block", "nodes", "Nodes"};
    static const struct panel by_block = {
        NULL, "Each block's nodes per job", "block", "Block", "job", "Job", "nodes", "Nodes"};
    placement_vector placements = {0};
    size_t *latest = arena_array(topology->scratch, topology->blocks.count + 1, sizeof *latest);
    size_t allocated = 0;
    for (size_t i = 0; latest && i < topology->slurm->jobs.count; i++)
        place_job(topology, i, latest, &placements);
    VECTOR_SORT(&placements, compare_by_job);
    add_panel(out, topology, &by_job, &placements);
    VECTOR_SORT(&placements, compare_by_block);
    add_panel(out, topology, &by_block, &placements);

    for (size_t i = 0; i < topology->blocks.count; i++)
        allocated += topology->blocks.items[i].allocated;
    if (allocated && placements.count == 0)
        gpureport_add_paragraph(out, "The input does not show which jobs hold the allocated nodes. "
                                     "Add the output of squeue or 'scontrol -d show job'.");
}
