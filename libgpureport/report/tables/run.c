/* The tables of what a run did and showed: checks, steps, findings and the scheduler's word. */
#include "facts/slurm.h"
#include "report/tables/table.h"

static void list_checks(struct fact_view *view)
{
    for (size_t i = 0; i < view->facts->checks.count; i++)
        fact_add(view, &view->facts->checks.items[i], NULL);
}

static void read_check(struct fact_view *view, struct fact_item item)
{
    const struct check *check = item.it;
    fact_text(view, "node", check->node->name);
    fact_text(view, "name", check->name);
    fact_text(view, "status", check_status_name(check->status));
    fact_text(view, "message", check->message);
    fact_text(view, "tag", check->tag);
    fact_origin(view, check->origin);
}

static void list_transitions(struct fact_view *view)
{
    for (size_t i = 0; i < view->facts->actors.count; i++) {
        const struct actor *actor = view->facts->actors.items[i];
        for (size_t k = 0; k < actor->transitions.count; k++)
            fact_add(view, &actor->transitions.items[k], actor);
    }
}

static void read_transition(struct fact_view *view, struct fact_item item)
{
    const struct transition *transition = item.it;
    const struct actor *actor = item.owner;
    fact_text(view, "actor", actor->name);
    fact_text(view, "node", actor->node ? actor->node->name : NULL);
    fact_text(view, "time", transition->time); /* as logged */
    fact_text(view, "label", transition->label);
    fact_text(view, "note", transition->note);
    fact_number(view, "ok", transition->ok);
    fact_text(view, "error", transition->error);
    fact_number(view, "ignored", transition->ignored);
    fact_origin(view, (struct origin){0, transition->origin.source, transition->origin.line});
}

static void list_slurm_nodes(struct fact_view *view)
{
    for (size_t i = 0; view->facts->slurm && i < view->facts->slurm->nodes.count; i++)
        fact_add(view, view->facts->slurm->nodes.items[i], NULL);
}

static void read_slurm_node(struct fact_view *view, struct fact_item item)
{
    const struct slurm_node *node = item.it;
    struct context *context = &view->report->context;
    struct buffer state = {.arena = &context->arena};
    double gpus = node->gres ? 0 : (double)NAN;

    slurm_state_write(&state, node->state);
    for (size_t i = 0; i < node->gpus.count; i++)
        gpus += (double)node->gpus.items[i].count;
    const struct slurm_block *block = slurm_block_of(view->facts->slurm, node->name);
    fact_text(view, "node", node->name);
    fact_text(view, "state", context_intern(context, buffer_text(&state)));
    fact_text(view, "status", slurm_status_name(node->status));
    fact_text(view, "reason", node->reason);
    fact_list(view, "partitions", &node->partitions, false);
    fact_text(view, "block", block ? block->name : NULL);
    fact_text(view, "gres", node->gres);
    fact_number(view, "gpus", gpus);
    fact_number(view, "free_gpus", reading_or_nan(node->free_gpus));
    fact_number(view, "cpus", reading_or_nan(node->cpus));
    fact_number(view, "free_cpus", reading_or_nan(node->free_cpus));
    fact_number(view, "memory_mb", reading_or_nan(node->memory_mb));
    fact_number(view, "free_mb", reading_or_nan(node->free_mb));
    fact_origin(view, facts_origin(&view->report->facts, node->place, 0));
    buffer_release(&state);
}

static void list_run(struct fact_view *view)
{
    fact_add(view, &view->facts->run, NULL);
}

static void read_run(struct fact_view *view, struct fact_item item)
{
    const struct run *run = item.it;
    const string_vector *inputs = &view->report->inputs;
    fact_time(view, "time", run->start_s ? run->start_s : run->collected_s);
    fact_number(view, "session", reading_or_nan(run->session_id));
    fact_text(view, "source", inputs->count ? inputs->items[0] : NULL);
    fact_text(view, "workflow", run_workflow(run));
}

static void list_notices(struct fact_view *view)
{
    for (size_t i = 0; i < view->facts->run.gaps.count; i++)
        fact_add(view, view->facts->run.gaps.items[i], NULL);
}

static void read_notice(struct fact_view *view, struct fact_item item)
{
    fact_text(view, "message", item.it);
}

static void list_findings(struct fact_view *view)
{
    for (size_t i = 0; i < view->facts->findings.count; i++) {
        const struct finding *finding = &view->facts->findings.items[i];
        for (size_t k = 0; k < finding->symptoms.count; k++)
            fact_add(view, &finding->symptoms.items[k], finding);
    }
}

static void read_finding(struct fact_view *view, struct fact_item item)
{
    const struct symptom *symptom = item.it;
    const struct finding *finding = item.owner;
    fact_text(view, "rule", finding->rule);
    fact_text(view, "severity", status_name(finding->severity));
    fact_text(view, "node", symptom->node);
    fact_text(view, "message", symptom->message);
    fact_text(view, "advice", finding->advice);
    fact_subject(view, symptom->evidence->device);
    fact_origin(view, symptom->evidence->origin);
}

const struct fact_table run_tables[] = {
    {"checks", STEP_INSPECTING, COLUMNS("node", "name", "status", "message", "tag", ORIGIN_COLUMNS),
     list_checks, .read = read_check},
    {"transitions", STEP_INSPECTING,
     COLUMNS("actor", "node", "label", "note", "ok", "error", "ignored", ORIGIN_COLUMNS),
     list_transitions, .read = read_transition},
    {"slurm-nodes", STEP_INSPECTING,
     COLUMNS("node", "state", "status", "reason", "partitions", "block", "gres", "gpus",
             "free_gpus", "cpus", "free_cpus", "memory_mb", "free_mb", ORIGIN_COLUMNS),
     list_slurm_nodes, .read = read_slurm_node},
    {"run", STEP_EMITTING, COLUMNS("time", "session", "source", "workflow"), list_run,
     .read = read_run},
    {"notices", STEP_EMITTING, COLUMNS("message"), list_notices, .read = read_notice},
    {"findings", STEP_EMITTING,
     COLUMNS("rule", "severity", "node", "message", "advice", "subject", ORIGIN_COLUMNS),
     list_findings, .read = read_finding},
    {0},
};
