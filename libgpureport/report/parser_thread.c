#include "report/parser_thread.h"

#include "base/limits.h"
#include "base/options.h"

/* A shorter log is read before a thread would have paid for itself. */
#define THREAD_AFTER_BYTES MIB
#define BLOCK_BYTES (MIB / 8)

static void *take_blocks(void *user)
{
    struct parser_thread *parsers = user;
    pthread_mutex_lock(&parsers->lock);
    while (parsers->taken < parsers->sent || !parsers->stopping) {
        if (parsers->taken == parsers->sent) {
            pthread_cond_wait(&parsers->changed, &parsers->lock);
            continue;
        }
        pthread_mutex_unlock(&parsers->lock);
        const struct text block = buffer_text(&parsers->queue[parsers->taken % QUEUED_BLOCKS]);
        const bool failed = parsers->failed || packed_send(block, parsers->source, parsers->target);
        pthread_mutex_lock(&parsers->lock);
        parsers->failed = failed;
        parsers->taken++;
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

/* Sends what is packed, and waits until at most `backlog` blocks have not been taken. */
static void send_block(struct parser_thread *parsers, size_t backlog)
{
    struct buffer *place = &parsers->queue[parsers->sent % QUEUED_BLOCKS];
    const struct buffer spare = {
        .arena = &parsers->context.arena, .data = place->data, .capacity = place->capacity};
    *place = parsers->packer.block;
    parsers->packer.block = spare;
    packer_cut(&parsers->packer);

    pthread_mutex_lock(&parsers->lock);
    parsers->sent++;
    pthread_cond_signal(&parsers->changed);
    while (parsers->sent - parsers->taken > backlog)
        pthread_cond_wait(&parsers->changed, &parsers->lock);
    if (parsers->failed)
        fail_with_target(parsers);
    pthread_mutex_unlock(&parsers->lock);
}

void parser_thread_catch_up(struct parser_thread *parsers)
{
    if (parsers->is_running)
        send_block(parsers, 0);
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

static int pass_straight(struct parser_thread *parsers, const struct entry *entry)
{
    parser_thread_catch_up(parsers);
    if (!context_status(&parsers->context) && parsers->target->entry(parsers->target->user, entry))
        fail_with_target(parsers);
    if (parsers->passed_bytes < THREAD_AFTER_BYTES &&
        (parsers->passed_bytes += sizeof *entry + entry->text.size) >= THREAD_AFTER_BYTES)
        parsers->is_running = thread_start(&parsers->thread, take_blocks, parsers);
    return context_status(&parsers->context);
}

static int pass(void *user, const struct entry *entry)
{
    struct parser_thread *parsers = user;
    if (!parsers->is_running || parsers->passed_warnings < parsers->context.warnings.count)
        return pass_straight(parsers, entry);
    if (packer_add_entry(&parsers->packer, entry) && parsers->packer.block.size >= BLOCK_BYTES)
        send_block(parsers, QUEUED_BLOCKS - 1);
    return context_status(&parsers->context);
}

/* The callback may replace itself, so it is looked up each time. */
static int pass_progress(void *user, const char *unit, uint64_t done, uint64_t total)
{
    const struct context *context = user;
    return context->progress ? context->progress(context->progress_user, unit, done, total) : 0;
}

void parser_thread_start(struct parser_thread *parsers, struct context *target_context,
                         const struct sink *target, const char *source)
{
    *parsers = (struct parser_thread){
        .context = {.progress = pass_progress, .progress_user = target_context},
        .sink = {.entry = pass, .user = parsers},
        .target_context = target_context,
        .target = target,
        .source = source,
        .packer.block.arena = &parsers->context.arena,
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
