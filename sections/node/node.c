/* One node's dossier: the ticket, and the evidence for a replacement. */
#include "base/hostlist.h"
#include "base/nearest.h"
#include "base/options.h"
#include "facts/slurm.h"
#include "sections/history/history.h"
#include "sections/node/dossier.h"

/* The node of this name, or else the only one that has it with a domain more or less. */
static const struct assessment *find_assessment(const struct facts *facts, const char *name)
{
    const struct assessment *found = facts_assessment(facts, name);
    size_t matches = 0;

    if (found)
        return found;
    for (size_t i = 0; i < facts->assessments.count; i++) {
        const char *other = facts->assessments.items[i].name;
        if (text_is(host_short_name(other), name) || text_is(host_short_name(name), other)) {
            found = &facts->assessments.items[i];
            matches++;
        }
    }
    return matches == 1 ? found : NULL;
}

bool dossier_find_bystander(const struct facts *facts, const char *name, struct assessment *found)
{
    *found =
        (struct assessment){name, map_get(&facts->nodes_by_name, text_of(name)), GPUREPORT_UNKNOWN,
                            ACTION_RERUN, .reason = "the input holds none of its own output"};
    for (enum scheduler scheduler = SCHEDULER_SLURM; scheduler < SCHEDULER_COUNT; scheduler++)
        found->scheduling[scheduler] = facts_scheduling(facts, scheduler, text_of(name));
    return found->node || assessment_scheduling(found);
}

static bool find_node(const struct facts *facts, const char *name, struct assessment *found)
{
    const struct assessment *assessed = find_assessment(facts, name);

    if (assessed)
        *found = *assessed;
    return assessed || dossier_find_bystander(facts, name, found);
}

static int refuse_name(struct context *context, const struct facts *facts, const char *name)
{
    struct nearest nearest = {.wanted = text_of(name)};
    struct buffer names = {.arena = &context->arena};

    for (size_t i = 0; i < facts->nodes_by_name.entries.count; i++)
        nearest_consider(&nearest, facts->nodes_by_name.entries.items[i].key.data);
    for (size_t i = 0; facts->slurm && i < facts->slurm->nodes.count; i++)
        if (!map_get(&facts->nodes_by_name, text_of(facts->slurm->nodes.items[i]->name)))
            nearest_consider(&nearest, facts->slurm->nodes.items[i]->name);
    nearest_write(&names, &nearest);
    return context_fail(context, -EINVAL, "the input has no node %s%s%s%s", name,
                        nearest.count ? "; did you mean " : "", buffer_string(&names),
                        nearest.count ? "?" : "");
}

/* A log table's newest run may be of another rack. */
static bool find_past_node(gpureport *report, const char *name, struct assessment *found)
{
    const struct history *history = section_history(report);
    const struct node_history *past = history ? history_find_node(history, name) : NULL;
    if (!past || !past->runs)
        return false;
    *found = (struct assessment){
        name, NULL, GPUREPORT_UNKNOWN, ACTION_RERUN,
        .reason = arena_printf(&section_context(report)->arena,
                               "this run does not have it; --session %.0f is its latest",
                               history->runs.items[past->last_run].session.value)};
    return true;
}

static int start(gpureport *report, void *user, void **state)
{
    (void)user, (void)state;
    if (section_is_named(report, node_section.name))
        section_keep_history(report);
    return 0;
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state, (void)argument;
    const struct facts *facts = section_facts(report);
    struct context *context = section_context(report);
    const char *name = option_text(context, "node.name");
    struct assessment assessment = {0};

    if (!name && facts->assessments.count == 1)
        name = facts->assessments.items[0].name;
    if (!name)
        gpureport_add_paragraph(out, "Name a node: gpureport node NAME, or --set node.name=NAME.");
    else if (!find_node(facts, name, &assessment) && !find_past_node(report, name, &assessment))
        return refuse_name(context, facts, name);
    if (assessment.name)
        gpureport_hint(out, "heading", arena_printf(&context->arena, "Node %s", assessment.name));
    struct arena scratch = {.parent = &context->arena};
    struct dossiers dossiers = dossiers_open(facts, &scratch);
    dossier_add(&dossiers, &assessment, out);
    history_add_group(report, out, assessment.name);
    arena_free(&scratch);
    return 0;
}

const struct gpureport_section node_section = {
    .size = sizeof(struct gpureport_section),
    .name = "node",
    .title = "Node",
    .summary = "Everything that is known about one node; only on request",
    .options = (const char *const[]){"name", NULL},
    .order = 860,
    .flags = GPUREPORT_SECTION_ON_REQUEST,
    .start = start,
    .emit = emit,
};
