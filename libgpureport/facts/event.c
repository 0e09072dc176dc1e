#include "facts/event.h"

#include "facts/facts.h"
#include "facts/xid.h"

void node_add_event(struct facts *facts, struct node *node, const struct event *event)
{
    struct arena *arena = &facts->context->arena;
    const uintptr_t key[] = {(uintptr_t)node, event->kind, (uintptr_t)event->code,
                             (uintptr_t)(event->code ? event->device_id : event->text)};
    struct event *known = map_ensure(arena, &facts->events_by_key,
                                     (struct text){(const char *)key, sizeof key}, sizeof *known);

    if (!known)
        return;
    const uint64_t count = known->count;
    if (!count)
        VECTOR_PUSH(arena, &node->events, known);
    if (!count || origin_is_later(event->origin, known->origin))
        *known = *event;
    known->count = count + 1;
}

void node_link_events(struct node *node)
{
    for (size_t i = 0; i < node->events.count; i++) {
        struct event *event = node->events.items[i];
        const uint64_t slot = pci_slot_of(text_of(event->device_id));
        for (size_t j = 0; slot && j < node->all_gpus.count; j++)
            if (node->all_gpus.items[j]->listed && node->all_gpus.items[j]->pci_slot == slot)
                event->device = node->all_gpus.items[j];
    }
}

int32_t gpu_last_xid(const struct device *gpu)
{
    int32_t code = 0;

    for (size_t i = 0; i < gpu->node->events.count; i++) {
        const struct event *event = gpu->node->events.items[i];
        if (event->device == gpu && event->kind == EVENT_XID &&
            xid_severity(event->code) >= xid_severity(code))
            code = event->code;
    }
    return code;
}
