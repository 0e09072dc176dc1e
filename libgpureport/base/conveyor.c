#include "base/conveyor.h"

#include "base/thread.h"

enum { BLOCK_COUNT = 4 };

struct conveyor {
    conveyor_take_fn take;
    void *user;
    pthread_t thread;

    pthread_mutex_t lock;
    pthread_cond_t changed; /* never waited for by both threads at once */
    size_t sent, taken;     /* blocks so far; each is written by one thread alone */
    bool failed, stopping;

    size_t sizes[BLOCK_COUNT];
    char blocks[BLOCK_COUNT][CONVEYOR_BLOCK_BYTES];
};

static void *take_blocks(void *user)
{
    struct conveyor *conveyor = user;
    pthread_mutex_lock(&conveyor->lock);
    while (conveyor->taken < conveyor->sent || !conveyor->stopping) {
        if (conveyor->taken == conveyor->sent) {
            pthread_cond_wait(&conveyor->changed, &conveyor->lock);
            continue;
        }
        pthread_mutex_unlock(&conveyor->lock);
        const size_t at = conveyor->taken % BLOCK_COUNT;
        const bool failed =
            conveyor->failed ||
            !conveyor->take(conveyor->user, conveyor->blocks[at], conveyor->sizes[at]);
        pthread_mutex_lock(&conveyor->lock);
        conveyor->failed = failed;
        conveyor->taken++;
        pthread_cond_signal(&conveyor->changed);
    }
    pthread_mutex_unlock(&conveyor->lock);
    return NULL;
}

struct conveyor *conveyor_start(struct arena *arena, conveyor_take_fn take, void *user)
{
    struct conveyor *conveyor = arena_resize(arena, NULL, sizeof *conveyor);
    if (!conveyor)
        return NULL;
    conveyor->take = take;
    conveyor->user = user;
    conveyor->lock = (pthread_mutex_t)PTHREAD_MUTEX_INITIALIZER;
    conveyor->changed = (pthread_cond_t)PTHREAD_COND_INITIALIZER;
    conveyor->sent = conveyor->taken = 0;
    conveyor->failed = conveyor->stopping = false;
    if (thread_start(&conveyor->thread, take_blocks, conveyor))
        return conveyor;
    arena_release(arena, conveyor);
    return NULL;
}

char *conveyor_block(struct conveyor *conveyor)
{
    return conveyor->blocks[conveyor->sent % BLOCK_COUNT];
}

/* With the lock held. */
static void wait_for_backlog(struct conveyor *conveyor, size_t most)
{
    while (conveyor->sent - conveyor->taken > most)
        pthread_cond_wait(&conveyor->changed, &conveyor->lock);
}

bool conveyor_send(struct conveyor *conveyor, size_t size)
{
    pthread_mutex_lock(&conveyor->lock);
    conveyor->sizes[conveyor->sent++ % BLOCK_COUNT] = size;
    pthread_cond_signal(&conveyor->changed);
    wait_for_backlog(conveyor, BLOCK_COUNT - 1);
    const bool failed = conveyor->failed;
    pthread_mutex_unlock(&conveyor->lock);
    return !failed;
}

void conveyor_drain(struct conveyor *conveyor)
{
    pthread_mutex_lock(&conveyor->lock);
    wait_for_backlog(conveyor, 0);
    pthread_mutex_unlock(&conveyor->lock);
}

void conveyor_stop(struct conveyor *conveyor)
{
    pthread_mutex_lock(&conveyor->lock);
    conveyor->stopping = true;
    pthread_cond_signal(&conveyor->changed);
    pthread_mutex_unlock(&conveyor->lock);
    pthread_join(conveyor->thread, NULL);
    pthread_cond_destroy(&conveyor->changed);
    pthread_mutex_destroy(&conveyor->lock);
}
