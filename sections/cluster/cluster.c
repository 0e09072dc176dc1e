/* The cluster section: what is free on each Slurm node, and on all of them together. */
#include "sections/cluster/cluster.h"

#include "base/hostlist.h"

struct selection {
    node_vector nodes;
    string_vector undecided; /* the input does not show whether these match */
    string_vector failing;   /* Slurm would give them the job, but the same input shows a fault */
};

static int start(gpureport *report, void *user, void **state)
{
    (void)user;
    struct context *context = section_context(report);
    *state = ARENA_NEW(&context->arena, struct cluster_filter);
    return *state ? cluster_filter_read(context, *state) : context_status(context);
}

static struct map find_failing(struct arena *arena, const struct facts *facts)
{
    struct map names = {0};
    for (size_t i = 0; i < facts->assessments.count; i++) {
        const struct assessment *node = &facts->assessments.items[i];
        if (node->status == GPUREPORT_FAIL && node->scheduling[SCHEDULER_SLURM])
            map_ensure(arena, &names, text_of(node->scheduling[SCHEDULER_SLURM]->name), 1);
    }
    return names;
}

static struct selection select_nodes(struct arena *scratch, const struct slurm *slurm,
                                     const struct cluster_filter *filter)
{
    struct cluster_filter by_slurm_alone = *filter;
    struct selection selection = {0};
    by_slurm_alone.failing = (struct map){0};
    for (size_t i = 0; slurm && i < slurm->nodes.count; i++) {
        const struct slurm_node *node = slurm->nodes.items[i];
        const enum cluster_match match = cluster_filter_match(filter, node);
        if (match == MATCH_NO && cluster_filter_match(&by_slurm_alone, node) != MATCH_NO)
            VECTOR_PUSH(scratch, &selection.failing, node->name);
        else if (match == MATCH_YES)
            VECTOR_PUSH(scratch, &selection.nodes, node);
        else if (match == MATCH_UNKNOWN)
            VECTOR_PUSH(scratch, &selection.undecided, node->name);
    }
    return selection;
}

static void write_names(struct buffer *out, const char *title, const struct map *names)
{
    for (size_t i = 0; i < names->entries.count; i++)
        buffer_printf(out, "%s%s%s", i ? ", " : title, names->entries.items[i].key.data,
                      i + 1 == names->entries.count ? "." : "");
}

/* No match is often a name spelled otherwise than at this site. */
static void write_choices(struct buffer *out, const struct slurm *slurm,
                          const struct cluster_filter *filter)
{
    struct map partitions = {0}, types = {0};
    for (size_t i = 0; i < slurm->nodes.count; i++) {
        const struct slurm_node *node = slurm->nodes.items[i];
        for (size_t k = 0; filter->partitions && k < node->partitions.count; k++)
            map_add(out->arena, &partitions, text_of(node->partitions.items[k]));
        for (size_t k = 0; (filter->gpu_types || filter->job_gpu_type) && k < node->gpus.count; k++)
            map_add(out->arena, &types, text_of(cluster_type_name(&node->gpus.items[k])));
    }
    write_names(out, " Partitions: ", &partitions);
    write_names(out, " GPU types: ", &types);
}

static void explain_selection(gpureport_block *out, struct arena *scratch,
                              const struct slurm *slurm, const struct cluster_filter *filter,
                              const struct selection *selection)
{
    const size_t count = selection->nodes.count;
    struct buffer job = {.arena = scratch}, text = {.arena = scratch};
    cluster_filter_write_job(&job, filter);
    if (job.size == 0 && count == slurm->nodes.count)
        return;
    buffer_printf(&text, "%zu of %zu node%s ", count, slurm->nodes.count,
                  slurm->nodes.count == 1 ? "" : "s");
    if (job.size)
        buffer_printf(&text, "can take a job of %s now.", buffer_string(&job));
    else
        buffer_add_string(&text, count == 1 ? "matches." : "match.");
    if (selection->failing.count) {
        buffer_add_string(&text, " Left out, as they fail in this input: ");
        hostlist_fold(&text, selection->failing.items, selection->failing.count);
        buffer_add_byte(&text, '.');
    } else if (count == 0) {
        write_choices(&text, slurm, filter);
    }
    if (selection->undecided.count) {
        buffer_add_string(&text, " The input does not show whether these would do: ");
        hostlist_fold(&text, selection->undecided.items, selection->undecided.count);
        buffer_add_string(&text, ". Use 'scontrol -d show node', with -d.");
    }
    gpureport_add_paragraph(out, buffer_string(&text));
}

static void explain_unknowns(gpureport_block *out, struct arena *scratch, const node_vector *nodes)
{
    size_t unknown = 0;
    for (size_t i = 0; i < nodes->count; i++) {
        const struct slurm_node *node = nodes->items[i];
        bool known = node->free_gpus.known;
        for (size_t k = 0; k < node->gpus.count; k++)
            known &= node->gpus.items[k].used.known;
        unknown += !known;
    }
    if (unknown)
        gpureport_add_paragraph(out,
                                arena_printf(scratch,
                                             "GPU use is unknown on %zu node%s. To see it, add -d: "
                                             "scontrol -d show node",
                                             unknown, unknown == 1 ? "" : "s"));
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)argument;
    const struct slurm *slurm = section_facts(report)->slurm;
    struct context *context = section_context(report);
    const bool has_nodes = slurm && slurm->nodes.count;
    if (slurm && !has_nodes && slurm->refusal && section_is_named(report, "cluster"))
        return context_fail_at(context, -EBADMSG, slurm->refusal_place, "%s", slurm->refusal);

    struct arena scratch = {.parent = &context->arena};
    struct cluster_filter *filter = state;
    filter->failing = find_failing(&context->arena, section_facts(report));
    const struct selection selection = select_nodes(&scratch, slurm, filter);
    if (has_nodes)
        explain_selection(out, &scratch, slurm, filter, &selection);
    else
        gpureport_add_paragraph(out, "The input has no Slurm nodes. "
                                     "Add the output of 'scontrol -d show node'.");
    const struct map tallies = cluster_tally(&scratch, &selection.nodes);
    cluster_add_summary(out, &tallies);
    cluster_add_nodes(out, &scratch, &selection.nodes, filter);
    cluster_add_boxes(out, &scratch, &tallies);
    cluster_add_stranded(out, &scratch, &selection.nodes);
    explain_unknowns(out, &scratch, &selection.nodes);
    arena_free(&scratch);
    return has_nodes ? 0 : GPUREPORT_NO_DATA;
}

const struct gpureport_section cluster_section = {
    .size = sizeof(struct gpureport_section),
    .name = "cluster",
    .title = "Cluster",
    .summary = "Free CPUs, memory and GPUs on each Slurm node, with totals",
    .options = (const char *const[]){"partition", "gpu-type", "status", "nodelist", "gpus", "cpus",
                                     "mem", NULL},
    .order = 700,
    .start = start,
    .emit = emit,
};
