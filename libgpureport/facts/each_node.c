#include "facts/each_node.h"

#include "base/thread.h"
#include "facts/fetch.h"

enum { NODES_PER_TURN = 256 };

struct worker {
    struct facts *facts;
    void (*step)(struct facts *facts, struct node *node);
    atomic_size_t *taken;
};

static void *take_turns(void *user)
{
    const struct worker *worker = user;
    struct node *const *const nodes = worker->facts->nodes.items;
    const size_t count = worker->facts->nodes.count;

    for (size_t first; (first = atomic_fetch_add(worker->taken, NODES_PER_TURN)) < count;) {
        /* Fetching ahead reads nodes, so it must stay within the turn. */
        const size_t end = count - first < NODES_PER_TURN ? count : first + NODES_PER_TURN;
        for (size_t i = first; i < end; i++)
            worker->step(worker->facts, fetch_node(nodes, end, i, FETCH_GPUS));
    }
    return NULL;
}

void facts_each_node(struct facts *facts, void (*step)(struct facts *facts, struct node *node))
{
    struct context context = {.arena.is_stand_in = true};
    struct facts copy = *facts;
    atomic_size_t taken = 0;
    struct worker own = {facts, step, &taken}, other = {&copy, step, &taken};
    pthread_t thread;

    copy.context = &context;
    copy.probing_arena = (struct arena){.is_stand_in = true};
    const bool is_shared =
        facts->nodes.count >= THREAD_FROM_NODES && thread_start(&thread, take_turns, &other);
    take_turns(&own);
    if (is_shared)
        pthread_join(thread, NULL);
    arena_adopt(&facts->context->arena, &context.arena);
    arena_adopt(&facts->probing_arena, &copy.probing_arena);
}
