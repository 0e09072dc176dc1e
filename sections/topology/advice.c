/* Which segment sizes would start a job of a given node count now. */
#include "sections/topology/topology.h"

/* A larger segment waits for a nearly whole NVL72 rack, and one failed node keeps it waiting. */
#define MAX_RECOMMENDED_SEGMENT 16
/* Earlier releases refuse a segment above the base block size. */
#define FIRST_RELEASE_TO_SPAN_BLOCKS 2511

struct choice {
    size_t segment, blocks;
};

static int compare_choices(const void *a, const void *b)
{
    const struct choice *left = a, *right = b;
    return left->blocks != right->blocks
               ? topology_compare_descending(&right->blocks, &left->blocks)
               : topology_compare_descending(&left->segment, &right->segment);
}

static gpureport_block *add_table(gpureport_block *out, const struct topology *topology)
{
    const size_t nodes = topology->options->job_nodes;
    gpureport_block *table = gpureport_add_table(
        out, "advice",
        arena_printf(topology->scratch, "Segment sizes that can start %zu node%s now", nodes,
                     nodes == 1 ? "" : "s"));
    gpureport_put_number(out, "job_nodes", topology_count(nodes, nodes > 0));
    gpureport_hint(gpureport_add_column(table, "segment", "Segment"), "role", "label");
    gpureport_add_column(table, "blocks", "Blocks");
    gpureport_add_column(table, "sbatch", "sbatch flags");
    gpureport_add_column(table, "recommended", "Note");
    return table;
}

static void add_choice(gpureport_block *table, const struct topology *topology,
                       struct choice choice)
{
    const struct topology_options *options = topology->options;
    const bool recommended = choice.segment <= MAX_RECOMMENDED_SEGMENT;
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_number(row, "segment", (double)choice.segment);
    gpureport_put_number(row, "blocks", (double)choice.blocks);
    gpureport_put_text(row, "sbatch",
                       arena_printf(topology->scratch, "--nodes=%zu --segment=%zu%s%s",
                                    options->job_nodes, choice.segment,
                                    options->partition ? " --partition=" : "",
                                    options->partition ? options->partition : ""));
    gpureport_put_bool(row, "recommended", recommended);
    gpureport_put_display(row, "recommended", recommended ? "" : "not recommended: above 16");
}

void topology_add_advice(gpureport_block *out, const struct topology *topology)
{
    gpureport_block *table = add_table(out, topology);
    const size_t nodes = topology->options->job_nodes, block_count = topology->blocks.count;
    size_t *idle =
        nodes && topology->known ? arena_array(topology->scratch, block_count, sizeof *idle) : NULL;
    if (!idle)
        return;
    size_t all_idle = 0;
    for (size_t i = 0; i < block_count; i++) {
        idle[i] = topology->blocks.items[i].ready;
        all_idle += idle[i];
    }
    vector_sort(idle, block_count, sizeof *idle, topology_compare_descending);

    const size_t base = (size_t)topology->slurm->block_size;
    const bool may_span = base && topology->slurm->release >= FIRST_RELEASE_TO_SPAN_BLOCKS;
    VECTOR(struct choice) choices = {0};
    for (size_t segment = 1; segment <= nodes && nodes <= all_idle; segment++) {
        if (nodes % segment) /* Slurm wants whole segments */
            continue;
        const size_t blocks = !base || segment <= base
                                  ? topology_fewest_blocks(idle, block_count, nodes, segment)
                              : may_span ? topology_fewest_spanned_blocks(topology, nodes, segment)
                                         : 0;
        if (blocks)
            VECTOR_PUSH(topology->scratch, &choices, ((struct choice){segment, blocks}));
    }
    VECTOR_SORT(&choices, compare_choices);
    for (size_t i = 0; i < choices.count; i++)
        add_choice(table, topology, choices.items[i]);
    if (choices.count == 0)
        gpureport_add_paragraph(
            out,
            arena_printf(topology->scratch,
                         "A job of %zu node%s cannot start now: the blocks have %zu idle node%s.",
                         nodes, nodes == 1 ? "" : "s", all_idle, all_idle == 1 ? "" : "s"));
}
