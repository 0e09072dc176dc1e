/* The history's runs, and each node's status in them. */
#include "history/history.h"

#include "base/order.h"
#include "base/status.h"
#include "base/timestamp.h"
#include "facts/coverage.h"
#include "rules/rule.h"

#define ABSENCE_RULE "no-data"
enum { FLAPPING_EPISODES = 3 };

struct history *history_new(struct context *context, const struct nodelist *nodelist)
{
    struct history *history = ARENA_NEW(&context->arena, struct history);
    if (history)
        *history = (struct history){context, nodelist, .key.arena = &context->arena};
    return history;
}

static void count_shared(const struct node_history *node)
{
    for (size_t i = 0; node && i < node->attendances.count; i++)
        node->attendances.items[i].sweep->shared += node->attendances.items[i].was_present;
}

/* Forgets the counts, and returns the better of `best` and the node's sweeps. */
static struct sweep *choose_sweep(const struct node_history *node, const struct sweep *fresh,
                                  struct sweep *best, size_t *most)
{
    for (size_t i = 0; node && i < node->attendances.count; i++) {
        struct sweep *sweep = node->attendances.items[i].sweep;
        if (sweep->workflow == fresh->workflow && sweep->shared > *most &&
            2 * sweep->shared > sweep->node_count && 2 * sweep->shared > fresh->node_count) {
            best = sweep;
            *most = sweep->shared;
        }
        sweep->shared = 0;
    }
    return best;
}

/* It goes by all of the run's machines, which a nodelist does not narrow. */
static struct sweep *sweep_of(struct history *history, const struct facts *run)
{
    const struct map_entry *machines = run->nodes_by_name.entries.items;
    const size_t count = run->nodes_by_name.entries.count;
    struct sweep fresh = {.workflow = history_keep(history, run_workflow(&run->run))};
    struct sweep *sweep = NULL;
    size_t most = 0;
    for (size_t i = 0; i < count; i++) {
        const struct node *node = machines[i].value;
        if (!node || !(node->in_fleet || node->answered || node->problem.severity))
            continue;
        count_shared(history_find_node(history, node->name));
        fresh.node_count++;
    }
    for (size_t i = 0; i < count; i++) {
        const struct node *node = machines[i].value;
        if (node)
            sweep = choose_sweep(history_find_node(history, node->name), &fresh, sweep, &most);
    }
    if (!sweep && (sweep = ARENA_NEW(&history->context->arena, struct sweep)))
        *sweep = fresh;
    if (sweep)
        sweep->node_count = fresh.node_count;
    return sweep;
}

static void attend(struct history *history, struct node_history *node, struct stretch now)
{
    struct arena *arena = &history->context->arena;
    struct sweep *sweep = history->runs.items[history_newest(history)].sweep;
    struct attendance *attendance = NULL;
    for (size_t i = 0; i < node->attendances.count; i++)
        if (node->attendances.items[i].sweep == sweep)
            attendance = &node->attendances.items[i];
    if (!attendance && !(attendance = VECTOR_ADD(arena, &node->attendances)))
        return;
    attendance->sweep = sweep;
    attendance->was_present |= !now.is_absent;

    now.first = (uint32_t)sweep->runs.count - 1;
    now.count = 1;
    const size_t count = attendance->stretches.count;
    struct stretch *last = count ? &attendance->stretches.items[count - 1] : NULL;
    if (last && last->first + last->count > now.first)
        return; /* by a graver finding */
    if (last && last->first + last->count == now.first && last->status == now.status &&
        last->is_absent == now.is_absent)
        last->count++;
    else
        VECTOR_PUSH(arena, &attendance->stretches, now);
}

static void add_finding(struct history *history, const struct facts *run,
                        const struct finding *finding)
{
    for (size_t i = 0; i < finding->symptoms.count; i++) {
        const struct symptom *symptom = &finding->symptoms.items[i];
        struct node_history *node = symptom->node ? history_node(history, symptom->node) : NULL;
        if (!node)
            continue;
        const bool is_known = facts_find_node(run, text_of(symptom->node));
        const bool is_absent = !is_known && string_equal(finding->rule, ABSENCE_RULE);
        if (!is_known)
            attend(history, node,
                   (struct stretch){.status = finding->severity, .is_absent = is_absent});
        if (is_absent)
            continue;
        history_add_symptom(history, run, finding, symptom);
        history_blame_gpus(history, finding, symptom);
    }
}

static bool concerns_nodelist(const struct history *history, const struct facts *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        if (nodelist_has(history->nodelist, run->nodes.items[i]->name))
            return true;
    for (size_t i = 0; i < run->findings.count; i++)
        for (size_t k = 0; k < run->findings.items[i].nodes.count; k++)
            if (nodelist_has(history->nodelist, run->findings.items[i].nodes.items[k]))
                return true;
    return !history->nodelist->names.entries.count;
}

bool history_add_run(struct history *history, const struct facts *run, const char *source)
{
    struct arena *arena = &history->context->arena;
    if (!concerns_nodelist(history, run))
        return false;
    const struct past_run past = {.time_s = run->run.start_s,
                                  .session = run->run.session_id,
                                  .source = history_keep(history, source),
                                  .sweep = sweep_of(history, run),
                                  .is_complete = run->complete,
                                  .is_timed = run->run.start_is_logged || facts_earliest_time(run)};
    if (past.sweep)
        VECTOR_PUSH(arena, &past.sweep->runs, (uint32_t)history->runs.count);
    VECTOR_PUSH(arena, &history->runs, past);
    for (size_t i = 0; i < run->nodes.count && !arena->failed; i++) {
        const struct node *node = run->nodes.items[i];
        struct node_history *known = history_node(history, node->name);
        if (!known)
            break;
        known->last_run = history_newest(history);
        attend(history, known, (struct stretch){.status = node->status});
        history_take_proofs(history, run, node, known);
        history_add_figures(history, run, node, known);
    }
    /* A GPU may have moved to a node that the nodelist has taken out of the report's own run. */
    for (size_t i = 0; i < run->nodes_by_name.entries.count && !arena->failed; i++) {
        const struct node *node = run->nodes_by_name.entries.items[i].value;
        struct node_history *known =
            node && node->answered ? history_node(history, node->name) : NULL;
        if (known)
            history_add_gpus(history, node, known);
    }
    for (size_t i = 0; i < run->findings.count && !arena->failed; i++)
        add_finding(history, run, &run->findings.items[i]);
    if (!arena->failed)
        history_close_episodes(history, run);
    return true;
}

/* A node is missed only by the sweeps that it has been in, or by all if it has been in none. */
static void excuse_absences(struct node_history *node)
{
    bool was_present = false;
    for (size_t i = 0; i < node->attendances.count; i++)
        was_present |= node->attendances.items[i].was_present;
    VECTOR_KEEP(&node->attendances, at, !was_present || node->attendances.items[at].was_present);
}

/* One run's word on a node. */
struct appearance {
    uint32_t run;
    const struct stretch *stretch;
};

static int by_run(const void *left, const void *right)
{
    return ORDER(((const struct appearance *)left)->run, ((const struct appearance *)right)->run);
}

static void add_absence_episodes(struct history *history, struct node_history *node)
{
    struct arena *arena = &history->context->arena;
    VECTOR(struct appearance) appearances = {0};
    for (size_t i = 0; i < node->attendances.count; i++) {
        const struct attendance *attendance = &node->attendances.items[i];
        for (size_t k = 0; k < attendance->stretches.count; k++) {
            const struct stretch *stretch = &attendance->stretches.items[k];
            for (uint32_t at = stretch->first; at < stretch->first + stretch->count; at++)
                VECTOR_PUSH(arena, &appearances,
                            ((struct appearance){attendance->sweep->runs.items[at], stretch}));
        }
    }
    VECTOR_SORT(&appearances, by_run);
    struct episode *episode = NULL;
    for (size_t i = 0; i < appearances.count; i++) {
        const struct appearance appearance = appearances.items[i];
        if (episode && !appearance.stretch->is_absent) {
            episode->is_open = false;
            episode->cleared = appearance.run;
            episode = NULL;
        }
        if (!appearance.stretch->is_absent ||
            !(episode = history_open_episode(history, node, ABSENCE_RULE, appearance.run)))
            continue;
        episode->severity = episode->last_severity = appearance.stretch->status;
        history_reword(history, &episode->message, "expected, but left no trace");
    }
    VECTOR_RELEASE(arena, &appearances);
}

/* Returns whether it was ever absent. */
static bool count_runs(struct history *history, struct node_history *node)
{
    bool was_absent = false;
    for (size_t i = 0; i < node->attendances.count; i++) {
        const struct attendance *attendance = &node->attendances.items[i];
        for (size_t k = 0; k < attendance->stretches.count; k++) {
            const struct stretch stretch = attendance->stretches.items[k];
            node->runs += stretch.count;
            node->failed_runs += stretch.status == GPUREPORT_FAIL ? stretch.count : 0;
            node->warned_runs += stretch.status == GPUREPORT_WARN ? stretch.count : 0;
            was_absent |= stretch.is_absent;
            for (uint32_t at = stretch.first; at < stretch.first + stretch.count; at++)
                history->runs.items[attendance->sweep->runs.items[at]].nodes_with[stretch.status]++;
        }
    }
    return was_absent;
}

static int by_rule_and_start(const void *left, const void *right)
{
    const struct episode *a = *(struct episode *const *)left, *b = *(struct episode *const *)right;
    const int order = strcmp(a->rule, b->rule);
    return order ? order : ORDER(a->first, b->first);
}

static int worst_first(const void *left, const void *right)
{
    const struct node_history *a = *(struct node_history *const *)left;
    const struct node_history *b = *(struct node_history *const *)right;
    const int orders[] = {
        ORDER(b->is_flapping, a->is_flapping), ORDER(b->failed_runs, a->failed_runs),
        ORDER(b->episodes.count, a->episodes.count), ORDER(b->warned_runs, a->warned_runs)};
    for (size_t i = 0; i < COUNT_OF(orders); i++)
        if (orders[i])
            return orders[i];
    return string_compare_natural(a->name, b->name);
}

void history_conclude(struct history *history)
{
    struct arena *arena = &history->context->arena;
    for (size_t i = 0; i < history->nodes.entries.count && !arena->failed; i++) {
        struct node_history *node = history->nodes.entries.items[i].value;
        excuse_absences(node);
        if (!nodelist_has(history->nodelist, node->name))
            continue;
        history->node_count++;
        if (count_runs(history, node))
            add_absence_episodes(history, node);
        VECTOR_SORT(&node->episodes, by_rule_and_start);
        for (size_t k = FLAPPING_EPISODES - 1; k < node->episodes.count; k++)
            node->is_flapping |=
                string_equal(node->episodes.items[k]->rule,
                             node->episodes.items[k + 1 - FLAPPING_EPISODES]->rule);
        if (node->episodes.count)
            VECTOR_PUSH(arena, &history->offenders, node);
    }
    VECTOR_SORT(&history->offenders, worst_first);
}

void history_statuses(const struct history *history, const struct node_history *node, size_t first,
                      enum gpureport_status *statuses)
{
    memset(statuses, 0, (history->runs.count - first) * sizeof *statuses);
    for (size_t i = 0; i < node->attendances.count; i++) {
        const struct attendance *attendance = &node->attendances.items[i];
        const uint32_t *runs = attendance->sweep->runs.items;
        for (size_t k = 0; k < attendance->stretches.count; k++) {
            const struct stretch stretch = attendance->stretches.items[k];
            for (uint32_t at = stretch.first; at < stretch.first + stretch.count; at++)
                if (runs[at] >= first)
                    statuses[runs[at] - first] = stretch.status;
        }
    }
}

static bool attends(const struct node_history *node, const struct sweep *sweep)
{
    for (size_t i = 0; i < node->attendances.count; i++)
        if (node->attendances.items[i].sweep == sweep)
            return true;
    return false;
}

static void carry_over(const struct history *history, const struct episode *episode,
                       struct rules *rules)
{
    const struct past_run *run = &history->runs.items[episode->last];
    if (!episode->is_open || episode->last == history_newest(history) ||
        episode->last != run->sweep->runs.items[run->sweep->runs.count - 1])
        return;
    struct buffer message = {.arena = &history->context->arena};
    buffer_printf(&message, "%s, as of %s", episode->message, run->time_s ? "" : run->source);
    if (run->time_s)
        timestamp_write_utc(&message, run->time_s * MICROSECONDS_PER_SECOND);
    rows_add(rules, &(struct alert){.rule = episode->rule,
                                    .severity = episode->last_severity,
                                    .node = episode->node->name,
                                    .summary = buffer_string(&message),
                                    .advice = "The newest run does not show it; check it again."});
    buffer_release(&message);
}

void history_carry_over(const struct history *history, struct rules *rules)
{
    const struct sweep *newest = history->runs.items[history_newest(history)].sweep;
    for (size_t i = 0; i < history->nodes.entries.count; i++) {
        const struct node_history *node = history->nodes.entries.items[i].value;
        if (!attends(node, newest))
            rules_excuse_absence(rules, node->name);
        for (size_t k = 0; k < node->episodes.count; k++)
            carry_over(history, node->episodes.items[k], rules);
    }
}
