/* The one step that merges the sources, in the order that each part needs. */
#include "base/order.h"
#include "facts/counts.h"
#include "facts/coverage.h"
#include "facts/each_node.h"
#include "facts/faults.h"
#include "facts/identity.h"
#include "facts/probe.h"
#include "facts/retries.h"
#include "facts/telemetry.h"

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

static void count_gpus(struct facts *facts, struct node *node)
{
    probing_conclude(facts, node);
    node_judge_count(facts, node);
}

/* Together, so that each node's devices are fetched from memory once. */
static void conclude_node(struct facts *facts, struct node *node)
{
    node_summarise(facts, node);
    if (node->in_inventory)
        node_mark_faults(facts, node);
    if (node->in_fleet)
        coverage_merge_node(facts, node);
}

static void conclude_bystanders(struct facts *facts)
{
    for (size_t i = 0; facts->telemetry && i < facts->telemetry->nodes.count; i++)
        if (!facts->telemetry->nodes.items[i]->in_fleet)
            conclude_node(facts, facts->telemetry->nodes.items[i]);
}

void facts_merge(struct facts *facts)
{
    facts->gpus_are_deferred &= facts->slurm && !facts->nodes.count && !facts->telemetry;
    drop_repeated_failures(facts);
    VECTOR_SORT(&facts->nodes, compare_nodes);
    identity_merge(facts);
    test_results_merge(facts);
    VECTOR_SORT(&facts->nodes, compare_nodes);
    facts_each_node(facts, count_gpus);
    arena_free(&facts->probing_arena);
    if (!context_status(facts->context))
        slurm_merge(facts);
    telemetry_of(facts); /* there is one from here on, even if it stays empty */
    if (!context_status(facts->context) && !facts->gpus_are_deferred)
        telemetry_merge(facts);

    VECTOR_SORT(&facts->nodes, compare_nodes);
    for (size_t i = 0; i < facts->nodes.count; i++) {
        facts->nodes.items[i]->rank = i;
        node_merge_named_gpus(facts, facts->nodes.items[i]);
        node_link_measurements(facts->nodes.items[i]);
        node_link_events(facts->nodes.items[i]);
    }
    VECTOR_SORT(&facts->actors, compare_actors);
    VECTOR_SORT(&facts->checks, compare_checks);
    retries_drop_outdated(facts);
    coverage_merge_checks(facts);
    facts_each_node(facts, conclude_node);
    conclude_bystanders(facts);
}

void facts_merge_deferred(struct facts *facts)
{
    if (!facts->gpus_are_deferred)
        return;
    facts->gpus_are_deferred = false;
    telemetry_merge(facts);
    conclude_bystanders(facts);
}
