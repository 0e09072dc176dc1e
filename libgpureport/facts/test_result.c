#include "facts/test_result.h"

#include "base/hostlist.h"
#include "facts/facts.h"

void facts_add_test_result(struct facts *facts, struct test_result result, struct text detail)
{
    const void *const key[] = {result.node, result.host, result.summary};
    struct test_result *known =
        map_ensure(&facts->context->arena, &facts->test_results,
                   (struct text){(const char *)key, sizeof key}, sizeof *known);

    if (!known)
        return;
    if (!known->summary)
        *known = result;
    known->gpus |= result.gpus;
    if (!known->detail && detail.size)
        known->detail = context_intern(facts->context, detail);
}

/* NCCL cuts a host's name at its first dot, and a fan-out tool may not. */
static struct node *find_host(struct facts *facts, struct arena *scratch, struct map *short_names,
                              const char *host)
{
    struct node *node = facts_find_node(facts, text_of(host));

    if (!node)
        node = facts_find_node(facts, host_short_name(host));
    for (size_t i = 0, known = short_names->entries.count;
         !node && !known && i < facts->nodes.count; i++) {
        struct map_entry *entry =
            map_add(scratch, short_names, host_short_name(facts->nodes.items[i]->name));
        if (entry)
            entry->value = facts->nodes.items[i];
    }
    if (!node)
        node = map_get(short_names, text_of(host));
    return node ? node : facts_node(facts, text_of(host));
}

void test_results_merge(struct facts *facts)
{
    struct arena scratch = {.parent = &facts->context->arena};
    struct map short_names = {0};

    for (size_t i = 0; i < facts->test_results.entries.count; i++) {
        struct test_result *result = facts->test_results.entries.items[i].value;
        if (result->host)
            result->node = find_host(facts, &scratch, &short_names, result->host);
        if (!result->node)
            continue;
        result->node->answered = true;
        if (result->outcome != TEST_UNFINISHED)
            node_note_checked(result->node, AREA_CHECKS, result->origin);
    }
    arena_free(&scratch);
}

const char *test_tool_of(const char *summary)
{
    static const char *const tools[] = {"gpu-burn", "nccl-tests", "dcgmi diag", "dcgmi health"};

    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_starts(text_of(summary), tools[i]))
            return tools[i];
    return NULL;
}

bool facts_ran_test(const struct facts *facts, const struct node *node, const char *tool)
{
    for (size_t i = 0; i < facts->test_results.entries.count; i++) {
        const struct test_result *result = facts->test_results.entries.items[i].value;
        if (result->node == node && result->outcome != TEST_UNFINISHED &&
            string_equal(test_tool_of(result->summary), tool))
            return true;
    }
    return false;
}
