#include "facts/facts.h"

#include "base/limits.h"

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

const char *check_status_name(enum check_status status)
{
    static const char *const names[] = {[CHECK_INFO] = "info",
                                        [CHECK_OK] = "ok",
                                        [CHECK_SKIP] = "skip",
                                        [CHECK_WARN] = "warn",
                                        [CHECK_FAIL] = "fail"};
    return names[status];
}
