/* Rules on what the run itself reported: problems, silence, checks and steps. */
#include "base/shape.h"
#include "facts/telemetry.h"
#include "rules/rule.h"

static void raise_problem(struct inspection *inspection, const char *topic, enum action action)
{
    const struct problem *problem = &inspection->node->problem;
    const char *message = problem->message;

    inspection_raise(inspection,
                     (struct alert){.severity = problem->severity,
                                    .summary = message && *message ? message : "no cause given",
                                    .quoted = true,
                                    .topic = topic,
                                    .action = action,
                                    FROM(NULL, problem->origin)});
}

/* A reboot mends a driver that has failed, but not a warning or a tool that is not installed. */
static enum action action_for_probe(const struct problem *problem)
{
    const struct text message = text_of(problem->message);
    const bool is_missing = text_ends(message, "not found") || text_has(message, "No such file") ||
                            text_has(message, "couldn't find");

    return problem->severity == GPUREPORT_FAIL && !is_missing ? ACTION_REBOOT : ACTION_INSPECT;
}

void rule_probe_failed(struct inspection *inspection)
{
    const struct problem *problem = &inspection->node->problem;

    if (problem->severity && problem->kind == PROBLEM_PROBE)
        raise_problem(inspection, NULL, action_for_probe(problem));
    /* A grep that finds nothing exits badly too, so this is no fault, but the rest may be missing.
     */
    if (inspection->node->bad_exit.text && problem->severity != GPUREPORT_FAIL)
        inspection_raise(
            inspection,
            (struct alert){
                .severity = GPUREPORT_UNKNOWN,
                .summary = "its command ended badly, so its output may not be whole",
                .detail = inspection->node->bad_exit.text,
                FROM(NULL, inspection->node->bad_exit.origin),
                .advice =
                    "Run the command on the node; if that exit is normal, end it with '|| true'."});
}

void rule_unreachable(struct inspection *inspection)
{
    const struct problem *problem = &inspection->node->problem;

    if (problem->severity && problem->kind != PROBLEM_PROBE)
        /* A node that stays down for another reason is no news. */
        raise_problem(inspection, "", ACTION_INSPECT);
}

static void find_absent_nodes(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    const struct map *hosts = &inspection->rules->policy.hosts;
    struct map short_names = {0};

    for (size_t i = 0; hosts->entries.count && i < facts->nodes.count; i++) {
        struct node *node = facts->nodes.items[i];
        struct map_entry *entry =
            map_add(inspection->scratch, &short_names, host_short_name(node->name));
        if (entry)
            entry->value = node;
    }
    for (size_t i = 0; i < hosts->entries.count; i++) {
        const struct text name = hosts->entries.items[i].key;
        const struct host_policy *host = hosts->entries.items[i].value;
        if (host->expected && !facts_find_node(facts, name) && !map_get(&short_names, name) &&
            !facts_find_node(facts, host_short_name(name.data)))
            inspection_raise(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                        .node = name.data,
                                                        .summary = "expected, but left no trace"});
    }
}

void rule_no_data(struct inspection *inspection)
{
    find_absent_nodes(inspection);
    inspect_coverage(inspection);
}

static void raise_check(struct inspection *inspection, const struct check *check)
{
    const char *node = check->node ? check->node->name : NULL;
    const bool named = check->name && !string_equal(check->name, node);
    struct buffer kind = {.arena = inspection->scratch};
    struct buffer *topic = &inspection->summary;

    /* Many checks are named after their host, which must not give each a row of its own. */
    shape_write(&kind, text_of(named ? check->name : node), node);
    buffer_format(topic, "%s: ", named ? check->name : "");
    shape_write(topic, text_of(check->message), node);
    inspection_raise(
        inspection,
        (struct alert){
            .severity = check->status == CHECK_FAIL ? GPUREPORT_FAIL : GPUREPORT_WARN,
            .node = node,
            .summary = check->message && *check->message ? check->message : "no message given",
            .detail = named ? buffer_format(&inspection->detail, "check %s", check->name) : NULL,
            .quoted = true,
            .kind = buffer_string(&kind),
            .topic = buffer_string(topic),
            .area = AREA_CHECKS,
            FROM(NULL, check->origin)});
    buffer_release(&kind);
}

void rule_check_failed(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;

    for (size_t i = 0; i < facts->checks.count; i++) {
        const struct check *check = &facts->checks.items[i];
        if (check->status == CHECK_WARN || check->status == CHECK_FAIL)
            raise_check(inspection, check);
    }
}

/* A command that failed gives its output as the cause, and that may open with a heading. */
static const char *cause_of(const struct transition *step)
{
    const struct text cause = text_of(step->error);

    return cause.size && !text_starts(cause, "==") && !text_ends(cause, ":") ? step->error : NULL;
}

void rule_step_failed(struct inspection *inspection)
{
    const struct facts *facts = inspection->rules->facts;
    struct buffer *summary = &inspection->summary;

    for (size_t i = 0; i < facts->actors.count; i++) {
        const struct actor *actor = facts->actors.items[i];
        const struct transition *step = actor_last_failure(actor);
        if (!step)
            continue;
        buffer_format(summary, "step %s", step->label ? step->label : "?");
        if (step->note && *step->note)
            buffer_printf(summary, " [%s]", step->note);
        if (!actor->node)
            buffer_printf(summary, " of %s", actor->name);
        buffer_add_string(summary, " failed");
        inspection_raise(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                    .node = actor->node ? actor->node->name : NULL,
                                                    .summary = buffer_string(summary),
                                                    .detail = cause_of(step),
                                                    FROM(NULL, step->origin)});
    }
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        if (node->failure.text && node->problem.severity != GPUREPORT_FAIL)
            inspection_raise(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                        .node = node->name,
                                                        .summary = "the workflow's command failed",
                                                        .detail = node->failure.text,
                                                        FROM(NULL, node->failure.origin)});
    }
    if (facts->run.failure.text)
        inspection_raise(inspection, (struct alert){.severity = GPUREPORT_FAIL,
                                                    .summary = "the workflow failed",
                                                    .detail = facts->run.failure.text,
                                                    FROM(NULL, facts->run.failure.origin)});
}
