#include "facts/facts.h"

#include "base/limits.h"
#include "base/order.h"
#include "facts/counts.h"
#include "facts/coverage.h"
#include "facts/faults.h"
#include "facts/identity.h"
#include "facts/probe.h"
#include "facts/retries.h"
#include "facts/telemetry.h"

uint32_t facts_source_number(struct facts *facts, const char *source)
{
    struct arena *arena = &facts->context->arena;
    struct map_entry *entry = source ? map_add(arena, &facts->sources, text_of(source)) : NULL;

    if (entry && !entry->value)
        entry->value = ARENA_NEW(arena, struct input);
    return entry ? (uint32_t)(entry - facts->sources.entries.items) + 1 : 0;
}

struct input *facts_input(const struct facts *facts, uint32_t source)
{
    return source ? facts->sources.entries.items[source - 1].value : NULL;
}

const char *facts_source(const struct facts *facts, struct origin origin)
{
    return origin.source ? facts->sources.entries.items[origin.source - 1].key.data : NULL;
}

struct origin facts_origin(struct facts *facts, struct place place, uint32_t time_s)
{
    return (struct origin){time_s, facts_source_number(facts, place.source),
                           place.line <= UINT32_MAX ? (uint32_t)place.line : 0};
}

struct actor *facts_actor(struct facts *facts, struct text name, const struct node *node)
{
    struct actor *actor = map_get(&facts->actors_by_name, name);
    if (actor)
        return actor;
    actor = ARENA_NEW(&facts->context->arena, struct actor);
    struct map_entry *entry =
        actor ? map_add(&facts->context->arena, &facts->actors_by_name, name) : NULL;
    if (!entry)
        return NULL;
    *actor = (struct actor){.name = entry->key.data, .node = node};
    VECTOR_PUSH(&facts->context->arena, &facts->actors, actor);
    return entry->value = actor;
}

const struct transition *actor_last_failure(const struct actor *actor)
{
    const struct transition *last = NULL;

    for (size_t i = 0; i < actor->transitions.count; i++) {
        const struct transition *step = &actor->transitions.items[i];
        if (!step->ignored && (!last || step->origin.source == last->origin.source ||
                               !origin_is_later(last->origin, step->origin)))
            last = step;
    }
    return last && !last->ok ? last : NULL;
}

/* A failure that has a failed step of its own needs no second telling. */
static void drop_repeated_failures(struct facts *facts)
{
    for (size_t i = 0; i < facts->actors.count; i++) {
        const struct actor *actor = facts->actors.items[i];
        struct node *node = actor->node ? facts_find_node(facts, text_of(actor->node->name)) : NULL;
        if (actor_last_failure(actor))
            (node ? &node->failure : &facts->run.failure)->text = NULL;
    }
}

void facts_add_check(struct facts *facts, const struct check *check)
{
    struct arena *arena = &facts->context->arena;
    const void *const identity[] = {check->node, check->name, check->tag, check->message};
    size_t *sequence =
        map_ensure(arena, &facts->checks_seen,
                   (struct text){(const char *)identity, sizeof identity}, sizeof *sequence);
    if (sequence && *sequence) {
        struct origin *known = &facts->checks.items[*sequence - 1].origin;
        if (node_tried_again(check->node, *known, check->origin))
            *known = check->origin;
        return;
    }
    struct check *added = sequence ? VECTOR_ADD(arena, &facts->checks) : NULL;
    if (!added)
        return;
    *added = *check;
    added->sequence = *sequence = facts->checks.count;
}

size_t facts_first_check(const struct facts *facts, const struct node *node)
{
    size_t low = 0, high = facts->checks.count;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (facts->checks.items[middle].node->rank < node->rank)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

bool facts_ran_check(const struct facts *facts, const struct node *node, const char *name)
{
    for (size_t i = facts_first_check(facts, node);
         i < facts->checks.count && facts->checks.items[i].node == node; i++)
        if (string_equal(facts->checks.items[i].name, name) &&
            facts->checks.items[i].status != CHECK_SKIP)
            return true;
    return false;
}

void facts_add_gap(struct facts *facts, struct text reason)
{
    const char *gap = context_intern(facts->context, reason);
    string_vector *gaps = &facts->run.gaps;
    for (size_t i = 0; i < gaps->count; i++)
        if (gaps->items[i] == gap)
            return;
    if (gap && gaps->count < LIMIT_WARNINGS)
        VECTOR_PUSH(&facts->context->arena, gaps, gap);
}

static int compare_nodes(const void *left, const void *right)
{
    const struct node *const *a = left, *const *b = right;
    return string_compare_natural((*a)->name, (*b)->name);
}

static int compare_actors(const void *left, const void *right)
{
    const struct actor *a = *(struct actor *const *)left, *b = *(struct actor *const *)right;
    const int order = ORDER(a->node ? a->node->rank + 1 : 0, b->node ? b->node->rank + 1 : 0);
    return order ? order : string_compare_natural(a->name, b->name);
}

static int compare_checks(const void *left, const void *right)
{
    const struct check *a = left, *b = right;
    const int order = ORDER(a->node->rank, b->node->rank);
    return order ? order : ORDER(a->sequence, b->sequence);
}

void facts_merge(struct facts *facts)
{
    drop_repeated_failures(facts);
    VECTOR_SORT(&facts->nodes, compare_nodes);
    identity_merge(facts);
    test_results_merge(facts);
    VECTOR_SORT(&facts->nodes, compare_nodes);
    for (size_t i = 0; i < facts->nodes.count; i++) {
        probing_conclude(facts, facts->nodes.items[i]);
        node_judge_count(facts, facts->nodes.items[i]);
    }
    if (!context_status(facts->context))
        slurm_merge(facts);
    if (!context_status(facts->context))
        telemetry_merge(facts);

    VECTOR_SORT(&facts->nodes, compare_nodes);
    for (size_t i = 0; i < facts->nodes.count; i++) {
        facts->nodes.items[i]->rank = i;
        node_merge_named_gpus(facts, facts->nodes.items[i]);
        node_link_measurements(facts->nodes.items[i]);
        node_link_events(facts->nodes.items[i]);
    }
    for (size_t i = 0; facts->telemetry && i < facts->telemetry->nodes.count; i++)
        node_mark_faults(facts, facts->telemetry->nodes.items[i]);
    VECTOR_SORT(&facts->actors, compare_actors);
    VECTOR_SORT(&facts->checks, compare_checks);
    retries_drop_outdated(facts);
    coverage_merge(facts);
}

const char *check_status_name(enum check_status status)
{
    static const char *const names[] = {[CHECK_INFO] = "info",
                                        [CHECK_OK] = "ok",
                                        [CHECK_SKIP] = "skip",
                                        [CHECK_WARN] = "warn",
                                        [CHECK_FAIL] = "fail"};
    return names[status];
}
