#include "frame/relay.h"

#include "base/limits.h"
#include "base/options.h"

/* A shorter log is read before a thread would have paid for itself. */
#define THREAD_AFTER_BYTES MIB

#define CACHE_LINE_BYTES 64
#define PREFETCH_BYTES 2048

/* Small, since every byte of a block has to cross from one processor's cache to the other's. */
struct packed_line {
    uint32_t offset, size; /* in the event's text */
    uint64_t number;
};

/* An event in a block. After it come its lines, if any, and then the bytes of all its texts. */
struct parcel {
    size_t size, line_count;
    struct event event;
    struct packed_line lines[];
};

static int deliver(const struct sink *target, struct event *event, const struct source_line *lines,
                   size_t count)
{
    return count ? sink_lines(target, event, lines, count) : target->event(target->user, event);
}

static int unpack(const struct sink *target, struct parcel *parcel)
{
    struct source_line lines[SOURCE_BATCH_LINES];
    for (size_t i = 0; i < parcel->line_count; i++) {
        const struct packed_line *line = &parcel->lines[i];
        lines[i] =
            (struct source_line){text_head(text_from(parcel->event.text, line->offset), line->size),
                                 line->number, false};
    }
    return deliver(target, &parcel->event, lines, parcel->line_count);
}

static bool deliver_block(void *target, char *block, size_t size)
{
    int error = 0;
    for (size_t at = 0, fetched = 0; at < size && !error;) {
        struct parcel *parcel = (struct parcel *)(block + at);
        at += parcel->size;
        for (; fetched < at + PREFETCH_BYTES && fetched < size; fetched += CACHE_LINE_BYTES)
            __builtin_prefetch(block + fetched);
        error = unpack(target, parcel);
    }
    return !error;
}

/* Stops the source and the frame. The target's own message is the one that is kept. */
static int fail_with_target(struct relay *relay)
{
    return context_fail(&relay->context, -ECANCELED, "the parsers failed");
}

static void send_block(struct relay *relay)
{
    if (!conveyor_send(relay->conveyor, relay->block_size))
        fail_with_target(relay);
    relay->block = conveyor_block(relay->conveyor);
    relay->block_size = 0;
}

void relay_catch_up(struct relay *relay)
{
    if (relay->block_size)
        send_block(relay);
    if (relay->conveyor)
        conveyor_drain(relay->conveyor);
    if (context_status(relay->target_context)) {
        fail_with_target(relay);
        relay->passed_warnings = relay->context.warnings.count;
    }
    while (relay->passed_warnings < relay->context.warnings.count) {
        const struct warning *warning = &relay->context.warnings.items[relay->passed_warnings++];
        context_warn(relay->target_context, warning->place, "%s", warning->message);
    }
}

static struct text copy_text(char **out, struct text text)
{
    if (text.data) {
        text.data = memcpy(*out, text.data, text.size);
        *out += text.size;
    }
    return text;
}

/* The memory from the start of the first line to the end of the last. */
static struct text span_of(const struct source_line *lines, size_t count)
{
    const struct text first = lines[0].text, last = lines[count - 1].text;
    return (struct text){first.data, (size_t)(last.data - first.data) + last.size};
}

static size_t parcel_size(const struct event *event, struct text text, size_t line_count)
{
    const size_t size = sizeof(struct parcel) + line_count * sizeof(struct packed_line) +
                        text.size + event->node.size + event->time.size + event->actor.size +
                        event->label.size + event->note.size;
    return size + -size % _Alignof(struct parcel);
}

static void pack(struct parcel *parcel, const struct event *event, struct text text,
                 const struct source_line *lines)
{
    char *out = (char *)&parcel->lines[parcel->line_count];
    for (size_t i = 0; i < parcel->line_count; i++)
        parcel->lines[i] = (struct packed_line){(uint32_t)(lines[i].text.data - text.data),
                                                (uint32_t)lines[i].text.size, lines[i].number};
    parcel->event = *event;
    parcel->event.text = copy_text(&out, text);
    parcel->event.node = copy_text(&out, event->node);
    parcel->event.time = copy_text(&out, event->time);
    parcel->event.actor = copy_text(&out, event->actor);
    parcel->event.label = copy_text(&out, event->label);
    parcel->event.note = copy_text(&out, event->note);
}

static int pass_straight(struct relay *relay, struct event event, const struct source_line *lines,
                         size_t count, size_t size)
{
    relay_catch_up(relay);
    if (context_status(&relay->context))
        return context_status(&relay->context);
    if (deliver(relay->target, &event, lines, count))
        return fail_with_target(relay);
    if (relay->passed_bytes < THREAD_AFTER_BYTES &&
        (relay->passed_bytes += size) >= THREAD_AFTER_BYTES) {
        relay->conveyor =
            conveyor_start(&relay->context.arena, deliver_block, (void *)relay->target);
        relay->block = relay->conveyor ? conveyor_block(relay->conveyor) : NULL;
    }
    return context_status(&relay->context);
}

static int pass(struct relay *relay, const struct event *event, const struct source_line *lines,
                size_t count)
{
    const struct text text = count ? span_of(lines, count) : event->text;
    const size_t size = parcel_size(event, text, count);
    if (!relay->conveyor || size > CONVEYOR_BLOCK_BYTES ||
        relay->passed_warnings < relay->context.warnings.count)
        return pass_straight(relay, *event, lines, count, size);
    if (relay->block_size + size > CONVEYOR_BLOCK_BYTES)
        send_block(relay);
    if (context_status(&relay->context))
        return context_status(&relay->context);
    struct parcel *parcel = (struct parcel *)(relay->block + relay->block_size);
    parcel->size = size;
    parcel->line_count = count;
    pack(parcel, event, text, lines);
    relay->block_size += size;
    return 0;
}

static int pass_event(void *relay, const struct event *event)
{
    return pass(relay, event, NULL, 0);
}

static int pass_lines(void *relay, struct event *event, const struct source_line *lines,
                      size_t count)
{
    return pass(relay, event, lines, count);
}

/* The callback may replace itself, so it is looked up each time. */
static int pass_progress(void *user, const char *unit, uint64_t done, uint64_t total)
{
    const struct context *context = user;
    return context->progress ? context->progress(context->progress_user, unit, done, total) : 0;
}

void relay_start(struct relay *relay, struct context *target_context, const struct sink *target)
{
    *relay = (struct relay){.context = {.progress = pass_progress, .progress_user = target_context},
                            .sink = {.event = pass_event, .lines = pass_lines, .user = relay},
                            .target_context = target_context,
                            .target = target};
    for (size_t i = 0; i < target_context->options.entries.count; i++) {
        const struct map_entry *option = &target_context->options.entries.items[i];
        option_set(&relay->context, option->key.data, option->value);
    }
}

void relay_end(struct relay *relay)
{
    struct context *own = &relay->context, *target = relay->target_context;
    relay_catch_up(relay);
    if (relay->conveyor)
        conveyor_stop(relay->conveyor);
    target->warnings_dropped += own->warnings_dropped;
    if (own->arena.failed && !target->error)
        arena_fail(&target->arena);
    if (context_status(own))
        context_fail(target, own->error, "%s", own->message);
    arena_free(&own->arena);
}
