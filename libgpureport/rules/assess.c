/* Gives each node the one action that its findings call for, and what its scheduler says of it. */
#include "base/hostlist.h"
#include "base/status.h"
#include "facts/slurm.h"
#include "facts/telemetry/kubernetes.h"
#include "rules/rule.h"

static int compare_assessments(const void *left, const void *right)
{
    const struct assessment *a = left, *b = right;
    return string_compare_natural(a->name, b->name);
}

/* The fleet's nodes come first. `places` maps each other name to its index, plus one. */
static struct assessment *assessment_for(struct facts *facts, struct arena *scratch,
                                         struct map *places, const char *name)
{
    const struct node *node = facts_find_node(facts, text_of(name));
    if (node && node->rank < facts->assessments.count)
        return &facts->assessments.items[node->rank];
    size_t *place = map_ensure(scratch, places, text_of(name), sizeof *place);
    if (place && !*place) {
        VECTOR_PUSH(&facts->context->arena, &facts->assessments, (struct assessment){.name = name});
        *place = facts->assessments.count;
    }
    return context_status(facts->context) || !place ? NULL : &facts->assessments.items[*place - 1];
}

static void add_complaints(struct facts *facts, struct arena *scratch, struct map *places,
                           const finding_vector *findings)
{
    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        for (size_t j = 0; j < finding->symptoms.count; j++) {
            const struct complaint complaint = {finding, &finding->symptoms.items[j], false};
            const char *name = complaint.symptom->node;
            struct assessment *assessment =
                name ? assessment_for(facts, scratch, places, name) : NULL;
            if (!assessment)
                continue;
            VECTOR_PUSH(&facts->context->arena, &assessment->complaints, complaint);
            if (!assessment->node)
                assessment->status = status_worst(assessment->status, finding->severity);
        }
    }
}

/* A step cannot succeed where the node did not answer or its probe failed. */
static bool is_consequence(const struct complaint *complaint, bool run_failed_there)
{
    return run_failed_there && (string_equal(complaint->finding->rule, "step-failed") ||
                                complaint->finding->severity == GPUREPORT_UNKNOWN);
}

static bool is_failed_run(const struct finding *finding)
{
    return finding->severity == GPUREPORT_FAIL && (string_equal(finding->rule, "unreachable") ||
                                                   string_equal(finding->rule, "probe-failed"));
}

/* Findings come worst first and causes before effects, so the first of the strongest is it. */
static void choose_cause(struct context *context, struct buffer *spare,
                         struct assessment *assessment)
{
    struct complaint *complaints = assessment->complaints.items;
    bool run_failed_there = false;
    size_t cause = 0;

    for (size_t i = 0; i < assessment->complaints.count; i++) {
        complaints[i].is_consequence = is_consequence(&complaints[i], run_failed_there);
        run_failed_there |= is_failed_run(complaints[i].finding);
        if (!complaints[i].is_consequence &&
            complaints[i].symptom->action > complaints[cause].symptom->action)
            cause = i;
    }
    const struct complaint chosen = complaints[cause];
    memmove(complaints + 1, complaints, cause * sizeof *complaints);
    complaints[0] = chosen;
    assessment->action = chosen.symptom->action;
    assessment->reason = context_intern(
        context,
        text_of(buffer_format(spare, "%s: %s", chosen.finding->rule, chosen.symptom->message)));
}

/* No finding says why: the policy ignores its problem, or it printed nothing. */
static void explain_unknown(struct assessment *assessment)
{
    const bool is_ignored = assessment->node && assessment->node->problem.severity;

    assessment->action = is_ignored ? ACTION_NONE : ACTION_RERUN;
    assessment->reason =
        is_ignored ? "the policy ignores its problem" : "the log does not show its state";
}

/* Maps the scheduler's names that have a domain to them by their first part, if that is enough. */
static struct map index_short_names(struct arena *scratch, const struct map *nodes)
{
    struct map full_names = {0};

    for (size_t i = 0; i < nodes->entries.count; i++) {
        struct text *name = &nodes->entries.items[i].key;
        const struct text first = host_short_name(name->data);
        const size_t before = full_names.entries.count;
        struct map_entry *entry =
            first.size < name->size ? map_add(scratch, &full_names, first) : NULL;
        if (entry)
            entry->value = full_names.entries.count > before ? name : NULL;
    }
    return full_names;
}

static void add_scheduling(struct facts *facts, struct arena *scratch, enum scheduler scheduler,
                           const struct map *nodes)
{
    const struct map full_names = index_short_names(scratch, nodes);

    for (size_t i = 0; i < facts->assessments.count; i++) {
        struct assessment *assessment = &facts->assessments.items[i];
        struct text name = text_of(assessment->name);
        const struct text *full_name = map_get(&full_names, name);
        if (!map_get(nodes, name))
            name = full_name ? *full_name : host_short_name(assessment->name);
        assessment->scheduling[scheduler] = facts_scheduling(facts, scheduler, name);
    }
}

void rules_assess(struct rules *rules)
{
    struct facts *facts = rules->facts;
    struct arena scratch = {.parent = &rules->context->arena};
    struct map places = {0};

    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        VECTOR_PUSH(&rules->context->arena, &facts->assessments,
                    ((struct assessment){node->name, node, .status = node->status}));
    }
    add_complaints(facts, &scratch, &places, &facts->findings);
    add_complaints(facts, &scratch, &places, &facts->doubts);
    if (places.entries.count)
        VECTOR_SORT(&facts->assessments, compare_assessments);
    for (size_t i = 0; i < facts->assessments.count; i++) {
        struct assessment *assessment = &facts->assessments.items[i];
        if (assessment->complaints.count)
            choose_cause(rules->context, &rules->message, assessment);
        else if (assessment->status != GPUREPORT_OK)
            explain_unknown(assessment);
    }
    if (facts->slurm)
        add_scheduling(facts, &scratch, SCHEDULER_SLURM, &facts->slurm->nodes_by_name);
    if (facts->telemetry && facts->telemetry->kubernetes)
        add_scheduling(facts, &scratch, SCHEDULER_KUBERNETES, &facts->telemetry->kubernetes->nodes);
    arena_free(&scratch);
}
