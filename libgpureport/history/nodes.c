/* The history's nodes, and the messages that it keeps of them. */
#include "history/history.h"

struct node_history *history_node(struct history *history, const char *name)
{
    struct map *nodes = &history->nodes;
    struct node_history *node =
        map_ensure(&history->context->arena, nodes, text_of(name), sizeof *node);
    if (node && !node->name)
        node->name = nodes->entries.items[nodes->entries.count - 1].key.data;
    return node;
}

const struct node_history *history_find_node(const struct history *history, const char *name)
{
    return map_get(&history->nodes, text_of(name));
}

void history_reword(struct history *history, char **words, const char *latest)
{
    const size_t size = strlen(latest) + 1;
    char *room = arena_resize(&history->context->arena, *words, size);
    if (room)
        *words = memcpy(room, latest, size);
}
