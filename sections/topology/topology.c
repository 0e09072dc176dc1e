/* The topology section: counts each block's nodes, and says what the input lacks. */
#include "sections/topology/topology.h"

#include "base/limits.h"
#include "base/options.h"

static int start(gpureport *report, void *user, void **state)
{
    (void)user;
    struct context *context = section_context(report);
    struct topology_options *options = ARENA_NEW(&context->arena, struct topology_options);
    if (options) {
        options->segment = (size_t)option_int(context, "topology.segment", 1, LIMIT_NODES, 1);
        options->job_nodes = (size_t)option_int(context, "topology.job-nodes", 1, LIMIT_NODES, 0);
        options->partition = option_text(context, "topology.partition");
    }
    *state = options;
    return context_status(context);
}

static struct block_use count_block(const struct topology *topology,
                                    const struct slurm_block *block)
{
    struct block_use use = {.block = block};
    for (size_t i = 0; i < block->nodes.count; i++) {
        const struct slurm_node *node =
            slurm_find_node(topology->slurm, text_of(block->nodes.items[i]));
        if (!topology_includes(topology, node))
            continue;
        use.nodes++;
        use.unlisted += !node;
        use.idle += node && node->status == SLURM_IDLE;
        use.ready += node && node->status == SLURM_IDLE && !slurm_state_defers_jobs(node->state);
        use.allocated += node && slurm_state_is_allocated(node->state);
    }
    use.known = !block->unreadable && (use.nodes == 0 || use.unlisted < use.nodes);
    return use;
}

static void count_blocks(struct topology *topology)
{
    for (size_t i = 0; i < topology->slurm->blocks.count; i++) {
        const struct block_use use = count_block(topology, topology->slurm->blocks.items[i]);
        VECTOR_PUSH(topology->scratch, &topology->blocks, use);
        topology->known |= use.unlisted < use.nodes;
        if (use.nodes > topology->largest_block)
            topology->largest_block = use.nodes;
    }
}

/* What keeps the figures from being the whole truth, or NULL. */
static const char *caveat_of(const struct topology *topology)
{
    size_t unlisted = 0, unreadable = 0;
    for (size_t i = 0; i < topology->blocks.count; i++) {
        unlisted += topology->blocks.items[i].unlisted;
        unreadable += topology->blocks.items[i].block->unreadable;
    }
    if (topology->blocks.count == 0 && topology->slurm->has_tree)
        return "This cluster has a tree topology: it has switches but no blocks, so segment sizes "
               "do not apply. 'gpureport cluster' shows what is free.";
    if (topology->blocks.count == 0)
        return "The input has no block topology. On a cluster that has one, add the output of "
               "'scontrol show topology', topology.conf or topology.yaml.";
    if (unreadable)
        return "The nodes of some blocks could not be read, so more may be idle than is shown.";
    if (!topology->known && unlisted)
        return "The input gives no state for the nodes of these blocks. "
               "Add the output of 'scontrol -d show node'.";
    if (!topology->known && topology->nodelist->names.entries.count)
        return "No node of these blocks is among those asked for.";
    if (!topology->known)
        return topology->options->partition ? "No node of these blocks is in that partition."
                                            : "These blocks have no nodes.";
    if (unlisted)
        return arena_printf(topology->scratch,
                            "The input gives no state for %zu of the blocks' nodes, so more may be "
                            "idle than is shown.",
                            unlisted);
    return NULL;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)argument;
    static const struct slurm no_slurm;
    const struct slurm *slurm = section_facts(report)->slurm;
    struct context *context = section_context(report);
    if (!slurm)
        slurm = &no_slurm;
    if (!slurm->nodes.count && slurm->refusal && section_is_named(report, "topology"))
        return context_fail_at(context, -EBADMSG, slurm->refusal_place, "%s", slurm->refusal);

    struct arena scratch = {.parent = &context->arena};
    struct topology topology = {.scratch = &scratch,
                                .slurm = slurm,
                                .options = state,
                                .nodelist = &section_facts(report)->nodelist};
    count_blocks(&topology);
    const char *caveat = caveat_of(&topology);
    if (caveat)
        gpureport_add_paragraph(out, caveat);
    /* Data formats have no paragraphs, and must not take a lower bound for the figure. */
    if (caveat && topology.known && section_is_named(report, "topology"))
        gpureport_warn(report, caveat);
    gpureport_put_text(out, "kind",
                       slurm->blocks.count ? "block"
                       : slurm->has_tree   ? "tree"
                                           : NULL);
    if (!scratch.failed) {
        topology_add_advice(out, &topology);
        topology_add_rack_view(out, &topology);
        topology_add_segments(out, &topology);
        topology_add_blocks(out, &topology);
        topology_add_states(out, &topology);
        topology_add_jobs(out, &topology);
    }
    arena_free(&scratch);
    return slurm->blocks.count ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section topology_section = {
    .size = sizeof(struct gpureport_section),
    .name = "topology",
    .title = "Topology",
    .summary = "Idle nodes in each Slurm block, and the segment sizes that can start now",
    .options = (const char *const[]){"segment", "job-nodes", "partition", NULL},
    .order = 710,
    .start = start,
    .emit = emit,
};
