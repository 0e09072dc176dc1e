#include "facts/facts.h"

#include "base/limits.h"
#include "base/order.h"

static struct map_entry *add_name(struct facts *facts, struct map *names, struct text name)
{
    if (name.size > LIMIT_NODE_NAME_BYTES + sizeof "node-")
        context_fail(facts->context, -E2BIG,
                     "the name '%.40s...' is longer than the limit of %d bytes", name.data,
                     LIMIT_NODE_NAME_BYTES);
    else if (names->entries.count > LIMIT_NODES)
        context_fail(facts->context, -E2BIG, "the input names more than the limit of %d nodes",
                     LIMIT_NODES);
    else
        return map_add(&facts->context->arena, names, name);
    return NULL;
}

struct node *facts_find_node(const struct facts *facts, struct text name)
{
    return map_get(&facts->nodes_by_name, name);
}

struct node *facts_node(struct facts *facts, struct text name)
{
    struct node *node = facts_find_node(facts, name);
    if (node)
        return node;
    node = arena_alloc_near(&facts->context->arena, &facts->node_slab, sizeof *node);
    struct map_entry *entry = node ? add_name(facts, &facts->nodes_by_name, name) : NULL;
    if (!entry)
        return NULL;
    node->name = entry->key.data;
    VECTOR_PUSH(&facts->context->arena, &facts->nodes, node);
    return entry->value = node;
}

struct actor *facts_actor(struct facts *facts, struct text name, const struct node *node)
{
    struct actor *actor = map_get(&facts->actors_by_name, name);
    if (actor)
        return actor;
    actor = arena_alloc_near(&facts->context->arena, &facts->actor_slab, sizeof *actor);
    struct map_entry *entry = actor ? add_name(facts, &facts->actors_by_name, name) : NULL;
    if (!entry)
        return NULL;
    *actor = (struct actor){.name = entry->key.data, .node = node};
    VECTOR_PUSH(&facts->context->arena, &facts->actors, actor);
    return entry->value = actor;
}

const struct transition *actor_last_failure(const struct actor *actor)
{
    for (size_t i = actor->transitions.count; i-- > 0;) {
        const struct transition *transition = &actor->transitions.items[i];
        if (!transition->ignored)
            return transition->ok ? NULL : transition;
    }
    return NULL;
}

/* A failure that has a failed step of its own needs no second telling. */
static void drop_repeated_failures(struct facts *facts)
{
    for (size_t i = 0; i < facts->actors.count; i++) {
        const struct actor *actor = facts->actors.items[i];
        struct node *node = actor->node ? facts_find_node(facts, text_of(actor->node->name)) : NULL;
        if (actor_last_failure(actor))
            *(node ? &node->failure : &facts->run.failure) = NULL;
    }
}

void facts_add_check(struct facts *facts, const struct check *check)
{
    struct arena *arena = &facts->context->arena;
    const void *const identity[] = {check->node, check->name, check->tag, check->message};
    struct map_entry *seen =
        map_add(arena, &facts->checks_seen, (struct text){(const char *)identity, sizeof identity});
    struct check *added = seen && !seen->value ? VECTOR_ADD(arena, &facts->checks) : NULL;
    if (!added)
        return;
    seen->value = facts;
    *added = *check;
    added->sequence = facts->checks.count;
}

void facts_add_problem(struct facts *facts, struct node *node, enum problem_kind kind,
                       enum gpureport_status severity, struct text message)
{
    const struct problem *known = &node->problem;
    if (severity > known->severity ||
        (severity == known->severity && known->kind == PROBLEM_PROBE && kind != PROBLEM_PROBE))
        node->problem = (struct problem){kind, severity, context_intern(facts->context, message)};
}

void facts_add_xid(struct facts *facts, struct node *node, int32_t code, struct text gpu)
{
    const struct xid xid = {code, gpu.size ? context_intern(facts->context, gpu) : NULL};
    const uintptr_t identity[] = {(uintptr_t)node, (uintptr_t)xid.gpu, (uintptr_t)code};
    struct map_entry *seen = map_add(&facts->context->arena, &facts->xids_seen,
                                     (struct text){(const char *)identity, sizeof identity});
    if (!seen || seen->value)
        return;
    seen->value = facts;
    VECTOR_PUSH(&facts->context->arena, &node->xids, xid);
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

/* Nodes are only ever added, so `*sorted` of them being in order says whether all are. */
static void sort_nodes(struct facts *facts, size_t *sorted)
{
    if (*sorted != facts->nodes.count)
        VECTOR_SORT(&facts->nodes, compare_nodes);
    *sorted = facts->nodes.count;
}

void facts_settle(struct facts *facts)
{
    static void (*const parts[])(struct facts *) = {gpus_settle, slurm_settle, telemetry_settle};
    size_t sorted = 0;

    drop_repeated_failures(facts);
    for (size_t i = 0; i < COUNT_OF(parts) && !context_status(facts->context); i++) {
        sort_nodes(facts, &sorted);
        parts[i](facts);
    }
    sort_nodes(facts, &sorted);
    for (size_t i = 0; i < facts->nodes.count; i++)
        facts->nodes.items[i]->rank = i;
    VECTOR_SORT(&facts->actors, compare_actors);
    VECTOR_SORT(&facts->checks, compare_checks);
}

const char *problem_kind_name(enum problem_kind kind)
{
    static const char *const names[] = {[PROBLEM_PROBE] = "probe",
                                        [PROBLEM_UNREACHABLE] = "unreachable",
                                        [PROBLEM_TIMEOUT] = "timeout"};
    return names[kind];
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
