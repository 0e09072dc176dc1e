/* The histories of many nodes in turn, each at the cost of what is known of that node. */
#include "sections/history/history.h"

static struct history *part_of(struct node_histories *all, const struct node_history *node)
{
    return map_ensure(all->arena, &all->parts, text_of(node->name), sizeof(struct history));
}

struct node_histories node_histories_open(const struct history *history, struct arena *arena)
{
    struct node_histories all = {history, arena,
                                 .times = history ? history_strip_times(history, arena) : NULL};
    struct history *part = NULL;

    for (size_t i = 0; history && i < history->counters.count; i++)
        if ((part = part_of(&all, history->counters.items[i]->node)))
            VECTOR_PUSH(arena, &part->counters, history->counters.items[i]);
    for (size_t i = 0; history && i < history->trends.count; i++)
        if ((part = part_of(&all, history->trends.items[i]->node)))
            VECTOR_PUSH(arena, &part->trends, history->trends.items[i]);
    for (size_t i = 0; history && i < history->gpus.count; i++) {
        struct gpu_history *gpu = history->gpus.items[i];
        for (size_t k = 0; k < gpu->stays.count && (part = part_of(&all, gpu->stays.items[k].node));
             k++)
            if (!part->gpus.count || part->gpus.items[part->gpus.count - 1] != gpu)
                VECTOR_PUSH(arena, &part->gpus, gpu);
    }
    return all;
}

gpureport_block *node_histories_add(const struct node_histories *all, const char *name,
                                    gpureport_block *out)
{
    struct node_history *node = all->whole ? map_get(&all->whole->nodes, text_of(name)) : NULL;
    if (!node)
        return NULL;
    const struct history *part = map_get(&all->parts, text_of(name));
    struct history own = part ? *part : (struct history){0};
    struct arena scratch = {.parent = all->arena};
    struct history_view view = {&own, &scratch, .text.arena = &scratch, .node = node,
                                .times = all->times};

    own.runs = all->whole->runs;
    own.offenders.items = &node;
    own.offenders.count = 1;
    gpureport_block *group = history_add_node(&view, out);
    arena_free(&scratch);
    return group;
}
