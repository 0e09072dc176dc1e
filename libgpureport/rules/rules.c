/* Runs the rules over the facts and draws the verdict. */
#include "base/hostlist.h"
#include "base/options.h"
#include "base/status.h"
#include "facts/changes.h"
#include "facts/coverage.h"
#include "facts/fetch.h"
#include "rules/rule.h"

const char *const rules_options[] = {"policy",   "expect-nodes", "require",
                                     "optional", "today",        NULL};

static void expect_nodes(struct rules *rules, const char *list)
{
    struct arena *arena = &rules->context->arena;
    string_vector names = {0};
    const char *mistake = hostlist_expand(arena, text_of(list), &names);

    if (context_status(rules->context))
        return;
    /* An empty list is usually a shell variable that was not set, and would check nothing. */
    if (mistake || names.count == 0)
        context_fail(rules->context, -EINVAL,
                     "expect-nodes: %s; write a host list such as 'gpu[01-16]'",
                     mistake ? mistake : "the list is empty");
    for (size_t i = 0; i < names.count; i++) {
        struct host_policy *host = policy_add_host(arena, &rules->policy, names.items[i]);
        if (host)
            host->expected = true;
    }
}

struct rules *rules_new(struct facts *facts, const struct plugin_rules *plugins)
{
    struct context *context = facts->context;
    struct rules *rules = ARENA_NEW(&context->arena, struct rules);
    const char *policy = option_text(context, "policy");
    const char *expected = option_text(context, "expect-nodes");

    if (!rules)
        return NULL;
    rules->facts = facts;
    rules->context = context;
    rules->plugins = plugins;
    rules->key.arena = rules->message.arena = &context->arena;
    if (policy)
        policy_read(facts, policy, plugins, &rules->policy);
    if (expected)
        expect_nodes(rules, expected);
    areas_read(context, (struct place){0}, "require", option_text(context, "require"),
               &rules->asked.required);
    areas_read(context, (struct place){0}, "optional", option_text(context, "optional"),
               &rules->asked.optional);
    if (rules->asked.required & rules->asked.optional)
        context_fail(context, -EINVAL, "an area cannot be in both require and optional");
    if (context_status(context)) {
        rules_free(rules);
        return NULL;
    }
    return rules;
}

void rules_free(struct rules *rules)
{
    if (rules)
        policy_free(&rules->policy);
}

bool rules_may_raise(const struct rules *rules, const char *name)
{
    for (size_t i = 0; i < rules->policy.site_rules.count; i++)
        if (string_equal(rules->policy.site_rules.items[i].name, name))
            return true;
    return rules->plugins->has_undeclared || plugin_rule_named(rules->plugins, name) ||
           rule_at(rule_rank(name));
}

void rules_excuse_absence(struct rules *rules, const char *node)
{
    const struct text names[] = {text_of(node), host_short_name(node)};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        struct host_policy *host = map_get(&rules->policy.hosts, names[i]);
        if (host)
            host->expected = false;
    }
}

static void apply_rules(struct rules *rules, struct arena *scratch)
{
    const struct facts *facts = rules->facts;
    const node_models *models = peers_survey(scratch, facts, &rules->policy);
    struct inspection inspection = {.rules = rules,
                                    .scratch = scratch,
                                    .summary = {.arena = scratch},
                                    .detail = {.arena = scratch}};
    const struct rule *rule = NULL;

    for (size_t r = 0; (rule = rule_at(r)); r++) {
        inspection.rule = rule->description.name;
        if (rule->on_run)
            rule->on_run(&inspection);
    }
    for (size_t i = 0; models && i < facts->nodes.count; i++) {
        inspection.node = FETCH_NODE(&facts->nodes, i, FETCH_FIRST_GPU);
        inspection.models = models[i];
        inspection.expected = policy_expectation(&rules->policy, inspection.node->name);
        inspect_faults(&inspection);
        inspect_events(&inspection);
        inspect_drift(&inspection);
        for (size_t r = 0; (rule = rule_at(r)); r++) {
            inspection.rule = rule->description.name;
            if (rule->on_node)
                rule->on_node(&inspection);
        }
    }
}

/* A node that took a step has answered, even if the step printed nothing. */
static void note_quiet_answers(const struct facts *facts)
{
    for (size_t i = 0; i < facts->actors.count; i++) {
        const struct actor *actor = facts->actors.items[i];
        struct node *node = actor->node ? facts->nodes.items[actor->node->rank] : NULL;
        for (size_t j = 0; node && !node->answered && j < actor->transitions.count; j++)
            node->answered = actor->transitions.items[j].ok;
    }
}

/* Marks the findings' nodes, and returns the worst severity that counts. */
static enum gpureport_status mark_nodes(const struct facts *facts, const finding_vector *findings)
{
    enum gpureport_status worst = GPUREPORT_OK;

    for (size_t i = 0; i < findings->count; i++) {
        const struct finding *finding = &findings->items[i];
        if (!finding->spares_verdict)
            worst = status_worst(worst, finding->severity);
        for (size_t j = 0; j < finding->nodes.count; j++) {
            struct node *node = facts_find_node(facts, text_of(finding->nodes.items[j]));
            if (node)
                node->status = status_worst(node->status, finding->severity);
        }
    }
    return worst;
}

/*
 * Every check, problem and failed step is a finding by now. A node whose problem the policy
 * ignores is not known to be healthy, but no longer holds the verdict back.
 */
static void draw_verdict(struct facts *facts, const finding_vector *findings,
                         const finding_vector *doubts)
{
    bool any_answered = false;

    for (size_t i = 0; i < facts->nodes.count; i++) {
        struct node *node = facts->nodes.items[i];
        node->status = node->answered && !node->problem.severity ? GPUREPORT_OK : GPUREPORT_UNKNOWN;
        any_answered = any_answered || node->answered;
    }
    facts->complete =
        mark_nodes(facts, doubts) == GPUREPORT_OK && any_answered && facts->run.gaps.count == 0;
    facts->verdict = status_worst(mark_nodes(facts, findings),
                                  facts->complete ? GPUREPORT_OK : GPUREPORT_UNKNOWN);
}

static bool has_warning(const struct context *context, const struct warning *wanted)
{
    for (size_t i = 0; i < context->warnings.count; i++) {
        const struct warning *warning = &context->warnings.items[i];
        if (warning->place.line == wanted->place.line &&
            string_equal(warning->place.source, wanted->place.source) &&
            string_equal(warning->message, wanted->message))
            return true;
    }
    return false;
}

/* What was wrong with the older input bears on the comparison too. */
static void inherit_warnings(struct context *context, const struct facts *older)
{
    for (size_t i = 0; i < older->context->warnings.count; i++) {
        const struct warning *warning = &older->context->warnings.items[i];
        if (!has_warning(context, warning))
            context_warn(context, warning->place, "%s", warning->message);
    }
    for (size_t i = 0; i < older->run.gaps.count; i++)
        context_warn(context, (struct place){.source = "the older run"}, "%s",
                     older->run.gaps.items[i]);
}

static void judge_news(struct rules *rules, const struct facts *older)
{
    struct facts *facts = rules->facts;
    struct arena *arena = &rules->context->arena;

    const finding_vector findings =
        changes_new_findings(arena, &older->findings, &facts->recent, &facts->findings);
    /* Here every doubt counts: the older run showed what this one does not. */
    const finding_vector doubts =
        changes_new_findings(arena, &older->doubts, &facts->recent, &facts->doubts);
    draw_verdict(facts, &findings, &doubts);
    inherit_warnings(rules->context, older);
    if (facts->run.collected_s && facts->run.collected_s < older->run.collected_s)
        context_warn(rules->context, (struct place){0},
                     "the run given as the newer one was collected before the older one");
}

void rules_conclude(struct rules *rules, const struct facts *older)
{
    struct facts *facts = rules->facts;
    struct arena scratch = {.parent = &rules->context->arena};

    rules->older = older;
    policy_follow_renames(&rules->policy, facts);
    note_quiet_answers(facts);
    apply_rules(rules, &scratch);
    arena_free(&scratch);
    rows_conclude(rules);
    facts_narrow(facts);
    facts->run.collected_s = facts_earliest_time(facts);
    if (older && !context_status(rules->context))
        judge_news(rules, older);
    else
        draw_verdict(facts, &facts->findings, &facts->doubts);
}
