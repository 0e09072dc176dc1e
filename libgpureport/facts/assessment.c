#include "facts/assessment.h"

#include <stdlib.h>

#include "facts/slurm.h"
#include "facts/telemetry/kubernetes.h"

static int compare_to_name(const void *name, const void *assessment)
{
    return string_compare_natural(name, ((const struct assessment *)assessment)->name);
}

const struct assessment *facts_assessment(const struct facts *facts, const char *name)
{
    if (!name || !facts->assessments.count)
        return NULL;
    return bsearch(name, facts->assessments.items, facts->assessments.count,
                   sizeof *facts->assessments.items, compare_to_name);
}

static struct scheduling ask_slurm(const struct facts *facts, struct text name)
{
    const struct slurm_node *node = slurm_find_node(facts->slurm, name);
    struct buffer state = {.arena = &facts->context->arena};

    if (!node)
        return (struct scheduling){0};
    slurm_state_write(&state, node->state);
    const char *kept = context_intern(facts->context, buffer_text(&state));
    buffer_release(&state);
    return (struct scheduling){node->name, kept, node->reason, slurm_state_is_drained(node->state),
                               node->status != SLURM_OFFLINE};
}

static struct scheduling ask_kubernetes(const struct facts *facts, struct text name)
{
    const struct kubernetes *kubernetes = facts->telemetry ? facts->telemetry->kubernetes : NULL;
    const struct kube_node *node = kubernetes ? map_get(&kubernetes->nodes, name) : NULL;

    if (!node)
        return (struct scheduling){0};
    return (struct scheduling){node->name, node->cordoned ? "cordoned" : "schedulable", NULL,
                               node->cordoned, !node->cordoned};
}

const struct scheduling *facts_scheduling(const struct facts *facts, enum scheduler scheduler,
                                          struct text name)
{
    const struct scheduling said =
        (scheduler == SCHEDULER_SLURM ? ask_slurm : ask_kubernetes)(facts, name);
    struct scheduling *kept =
        said.name ? ARENA_NEW(&facts->context->arena, struct scheduling) : NULL;

    if (kept)
        *kept = said;
    return kept;
}

const struct scheduling *assessment_scheduling(const struct assessment *assessment)
{
    const struct scheduling *chosen = NULL;

    for (size_t i = 0; i < SCHEDULER_COUNT; i++) {
        const struct scheduling *said = assessment->scheduling[i];
        if (said && (!chosen || said->takes_jobs > chosen->takes_jobs))
            chosen = said;
    }
    return chosen;
}

bool assessment_fails_in_service(const struct assessment *assessment)
{
    const struct scheduling *scheduling = assessment_scheduling(assessment);
    return assessment->status == GPUREPORT_FAIL && scheduling && scheduling->takes_jobs;
}

bool assessment_is_drained_but_healthy(const struct assessment *assessment)
{
    const struct scheduling *scheduling = assessment_scheduling(assessment);
    return assessment->status == GPUREPORT_OK && scheduling && scheduling->is_drained;
}

const char *action_name(enum action action)
{
    static const char *const names[ACTION_COUNT] = {"none",      "rerun",  "reconfigure", "inspect",
                                                    "reset-gpu", "reboot", "replace"};
    return names[action];
}
