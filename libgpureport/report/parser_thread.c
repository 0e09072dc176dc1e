#include "report/parser_thread.h"

#include "base/limits.h"
#include "base/options.h"

/* A shorter log is read before a thread would have paid for itself. */
#define THREAD_AFTER_BYTES MIB

static int parse_batch(struct parser_thread *parsers, struct batch *batch)
{
    batch_filter(batch, parsers->target, &parsers->recent[1]);
    return batch_dispatch(batch, parsers->target);
}

static void *take_batches(void *user)
{
    struct parser_thread *parsers = user;
    pthread_mutex_lock(&parsers->lock);
    while (parsers->taken < parsers->sent || !parsers->stopping) {
        if (parsers->taken == parsers->sent) {
            pthread_cond_wait(&parsers->changed, &parsers->lock);
            continue;
        }
        pthread_mutex_unlock(&parsers->lock);
        const bool failed = parsers->failed ||
                            parse_batch(parsers, &parsers->queue[parsers->taken % QUEUED_BATCHES]);
        pthread_mutex_lock(&parsers->lock);
        parsers->failed = failed;
        /* Waking a thread is slow, so one that waits for room is left until there is plenty. */
        if (parsers->sent - ++parsers->taken <= QUEUED_BATCHES / 2)
            pthread_cond_signal(&parsers->changed);
    }
    pthread_mutex_unlock(&parsers->lock);
    return NULL;
}

/* Stops the source and the frame. The target's own message is the one that is kept. */
static int fail_with_target(struct parser_thread *parsers)
{
    return context_fail(&parsers->context, -ECANCELED, "the parsers failed");
}

/* Queues the open batch, and waits until at most `backlog` have not been taken. */
static void queue_batch(struct parser_thread *parsers, size_t backlog)
{
    struct batch *place = &parsers->queue[parsers->sent % QUEUED_BATCHES];
    const struct batch spare = *place;

    /* What needs no state goes to whichever thread has time for it. */
    if (parsers->is_behind) {
        batch_filter(&parsers->open, parsers->target, &parsers->recent[0]);
        arena_prepare(&parsers->target_context->arena);
    }
    *place = parsers->open;
    parsers->open = spare;
    parsers->open.bytes.arena = &parsers->context.arena;

    pthread_mutex_lock(&parsers->lock);
    parsers->sent++;
    pthread_cond_signal(&parsers->changed);
    while (parsers->sent - parsers->taken > backlog)
        pthread_cond_wait(&parsers->changed, &parsers->lock);
    parsers->is_behind = parsers->sent - parsers->taken > QUEUED_BATCHES / 4;
    if (parsers->failed)
        fail_with_target(parsers);
    pthread_mutex_unlock(&parsers->lock);
}

NOT_INLINE static void send_batch(struct parser_thread *parsers, size_t backlog)
{
    if (parsers->is_running)
        queue_batch(parsers, backlog);
    else if (context_status(parsers->target_context) ||
             (parsers->recent && parse_batch(parsers, &parsers->open)))
        fail_with_target(parsers);
    batch_clear(&parsers->open);
}

void parser_thread_catch_up(struct parser_thread *parsers)
{
    send_batch(parsers, 0);
    if (context_status(parsers->target_context)) {
        fail_with_target(parsers);
        parsers->passed_warnings = parsers->context.warnings.count;
    }
    while (parsers->passed_warnings < parsers->context.warnings.count) {
        const struct warning *warning =
            &parsers->context.warnings.items[parsers->passed_warnings++];
        context_warn(parsers->target_context, warning->place, "%s", warning->message);
    }
}

static void start_batching(struct parser_thread *parsers)
{
    parsers->recent = arena_array(&parsers->context.arena, 2, sizeof *parsers->recent);
    parsers->is_running = parsers->recent && parsers->may_run &&
                          thread_start(&parsers->thread, take_batches, parsers);
}

NOT_INLINE static int pass_straight(void *user, const struct entry *entry)
{
    struct parser_thread *parsers = user;
    parser_thread_catch_up(parsers);
    if (!context_status(&parsers->context) && dispatch_entry(parsers->target, entry))
        fail_with_target(parsers);
    parsers->passed_bytes += sizeof *entry + entry->text.size;
    if (!parsers->recent && parsers->passed_bytes >= THREAD_AFTER_BYTES)
        start_batching(parsers);
    return context_status(&parsers->context);
}

static inline bool is_batching(const struct parser_thread *parsers)
{
    return parsers->recent && parsers->passed_warnings == parsers->context.warnings.count;
}

static inline int add_to_batch(struct parser_thread *parsers, const struct entry *entry,
                               const struct burst *burst)
{
    while (!batch_add(&parsers->open, entry, burst) && !context_status(&parsers->context))
        send_batch(parsers, QUEUED_BATCHES - 1);
    return context_status(&parsers->context);
}

static int pass_burst(void *user, struct entry *entry, const struct burst *burst)
{
    return is_batching(user)
               ? add_to_batch(user, entry, burst)
               : sink_send_burst(&(struct sink){pass_straight, .user = user}, entry, burst);
}

static int pass_entry(void *user, const struct entry *entry)
{
    const struct source_line line = {entry->text, entry->place.line, entry->continues};

    if (!is_batching(user))
        return pass_straight(user, entry);
    return add_to_batch(user, entry,
                        entry->kind == ENTRY_LINE ? &(struct burst){&line, 1, 0} : NULL);
}

/* The callback may replace itself, so it is looked up each time. */
static int pass_progress(void *user, const char *unit, uint64_t done, uint64_t total)
{
    const struct context *context = user;
    return context->progress ? context->progress(context->progress_user, unit, done, total) : 0;
}

void parser_thread_start(struct parser_thread *parsers, struct context *target_context,
                         struct dispatch *target, bool may_run)
{
    *parsers = (struct parser_thread){
        .context = {.progress = pass_progress, .progress_user = target_context},
        .sink = {.entry = pass_entry, .burst = pass_burst, .user = parsers},
        .target_context = target_context,
        .target = target,
        .may_run = may_run,
        .open.bytes.arena = &parsers->context.arena,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .changed = PTHREAD_COND_INITIALIZER};
    for (size_t i = 0; i < target_context->options.entries.count; i++) {
        const struct map_entry *option = &target_context->options.entries.items[i];
        option_set(&parsers->context, option->key.data, option->value);
    }
}

void parser_thread_end(struct parser_thread *parsers)
{
    struct context *own = &parsers->context, *target = parsers->target_context;
    parser_thread_catch_up(parsers);
    if (parsers->is_running) {
        pthread_mutex_lock(&parsers->lock);
        parsers->stopping = true;
        pthread_cond_signal(&parsers->changed);
        pthread_mutex_unlock(&parsers->lock);
        pthread_join(parsers->thread, NULL);
    }
    target->warnings_dropped += own->warnings_dropped;
    if (own->arena.failed && !target->error)
        arena_fail(&target->arena);
    if (context_status(own))
        context_fail(target, own->error, "%s", own->message);
    arena_free(&own->arena);
}
