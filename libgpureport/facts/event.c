#include "facts/event.h"

#include <stdlib.h>

#include "facts/facts.h"
#include "facts/xid.h"

static uint64_t hash_line(const struct event *event, uint64_t time)
{
    const uint64_t parts[] = {time, (uint64_t)event->code, text_hash(text_of(event->text))};
    return time ? text_hash((struct text){(const char *)parts, sizeof parts}) | 1 : 0;
}

static uint32_t clock_of(struct stamp stamp)
{
    return stamp.time_s ? stamp.time_s : stamp.in_year_s;
}

uint64_t event_fingerprint(const struct event *event)
{
    return hash_line(event,
                     event->stamp.uptime_us ? event->stamp.uptime_us : clock_of(event->stamp));
}

/* Notes the line under one of its times, and returns whether it was known so. */
static bool note_line(struct facts *facts, const struct node *node, uint64_t hash)
{
    const uint64_t key[] = {(uintptr_t)node, hash};
    const size_t known = facts->events_by_key.entries.count;

    return hash &&
           map_add(&facts->context->arena, &facts->events_by_key,
                   (struct text){(const char *)key, sizeof key}) &&
           facts->events_by_key.entries.count == known;
}

/* The ring buffer and the journal hold the same lines. The uptime is the finer stamp. */
static bool was_seen(struct facts *facts, const struct node *node, const struct event *event)
{
    const bool by_clock = note_line(facts, node, hash_line(event, clock_of(event->stamp)));
    return event->stamp.uptime_us ? note_line(facts, node, event_fingerprint(event)) : by_clock;
}

static struct event *find_event(struct facts *facts, const struct node *node,
                                const struct event *event)
{
    const uint64_t slot = pci_slot_of(text_of(event->device_id));
    const uint64_t key[] = {(uintptr_t)node, event->kind,
                            event->code ? (uint64_t)event->code
                                        : (uintptr_t)event->diagnosis.meaning,
                            slot ? slot : (uintptr_t)event->device_id};

    return map_ensure(&facts->context->arena, &facts->events_by_key,
                      (struct text){(const char *)key, sizeof key}, sizeof *event);
}

/* A log may have its newest line first. Times with no year are taken to be close together. */
static bool is_later(const struct event *event, const struct event *known)
{
    const int64_t half_year_s = INT64_C(183) * 24 * 3600;
    const int64_t lead_s = (int64_t)clock_of(event->stamp) - clock_of(known->stamp);

    if (!lead_s || !clock_of(event->stamp) || !clock_of(known->stamp) ||
        !event->stamp.time_s != !known->stamp.time_s)
        return origin_is_later(event->origin, known->origin);
    return (lead_s > 0) == (event->stamp.time_s || llabs(lead_s) < half_year_s);
}

static bool says_more(const struct event *event, const struct event *known)
{
    const bool is_state = event->kind == EVENT_XID && event->code == XID_RECOVERY_ACTION;

    if (event->inferred != known->inferred)
        return known->inferred;
    if (event->diagnosis.severity != known->diagnosis.severity && !is_state)
        return event->diagnosis.severity > known->diagnosis.severity;
    return is_later(event, known);
}

bool event_is_in_range(struct facts *facts, struct origin origin)
{
    *(origin.time_s ? &facts->has_timed_events : &facts->has_untimed_events) = true;
    return !origin.time_s || time_range_has(&facts->range, origin.time_s);
}

void node_add_event(struct facts *facts, struct node *node, const struct event *event)
{
    if (!event_is_in_range(facts, event->origin) || was_seen(facts, node, event))
        return;
    struct event *known = find_event(facts, node, event);
    if (!known)
        return;
    const struct event before = *known;
    if (!before.count)
        VECTOR_PUSH(&facts->context->arena, &node->events, known);
    if (!before.count || says_more(event, known)) {
        *known = *event;
        known->text = event->text ? context_intern(facts->context, text_of(event->text)) : NULL;
    }
    const uint64_t times = event->count ? event->count : 1;
    known->count =
        !before.count || before.inferred ? times : before.count + (event->inferred ? 0 : times);
    known->needs_gpu = event->needs_gpu && (!before.count || before.needs_gpu);
}

void node_absorb_event(struct facts *facts, struct node *node, const struct event *event)
{
    node_add_event(facts, node, event);
    struct event *known = find_event(facts, node, event);
    if (known && known->count < event->count)
        known->count = event->count;
}

void node_link_events(struct node *node)
{
    size_t kept = 0;

    for (size_t i = 0; i < node->events.count; i++) {
        struct event *event = node->events.items[i];
        const uint64_t slot = pci_slot_of(text_of(event->device_id));
        for (size_t j = 0; slot && j < node->all_gpus.count; j++)
            if (node->all_gpus.items[j]->listed && node->all_gpus.items[j]->pci_slot == slot)
                event->device = node->all_gpus.items[j];
        if (event->device || !event->needs_gpu)
            node->events.items[kept++] = event;
    }
    node->events.count = kept;
}

const char *event_kind_name(enum event_kind kind)
{
    static const char *const names[] = {[EVENT_XID] = "xid",
                                        [EVENT_SXID] = "sxid",
                                        [EVENT_KERNEL_ERROR] = "kernel-error",
                                        [EVENT_UNHEALTHY] = "unhealthy"};
    return names[kind];
}

const struct event *gpu_gravest_xid(const struct device *gpu)
{
    const struct event *gravest = NULL;

    for (size_t i = 0; i < gpu->node->events.count; i++) {
        const struct event *event = gpu->node->events.items[i];
        if (event->device == gpu && event->kind == EVENT_XID &&
            (!gravest || event->diagnosis.severity >= gravest->diagnosis.severity))
            gravest = event;
    }
    return gravest;
}
