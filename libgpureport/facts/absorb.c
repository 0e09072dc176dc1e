#include "facts/absorb.h"

#include "facts/probe.h"
#include "facts/retries.h"
#include "facts/telemetry.h"

struct node *node_survivor(struct node *node)
{
    while (node && node->moved_to)
        node = node->moved_to;
    return node;
}

static void observe_all(struct facts *facts, struct observations *into,
                        const struct observations *from)
{
    for (uint32_t i = 0; i < from->count; i++)
        observe(&facts->context->arena, into, from->items[i]);
}

static void absorb_devices(struct facts *facts, struct node *into, struct node *from)
{
    for (size_t i = 0; i < from->ports.count; i++) {
        struct device *port = node_port(facts, into, text_of(from->ports.items[i]->port));
        if (port)
            observe_all(facts, &port->observed, &from->ports.items[i]->observed);
    }
    for (size_t i = 0; i < from->named_gpus.count; i++) {
        const struct device *named = from->named_gpus.items[i];
        struct device *gpu = node_named_gpu(facts, into, (uint32_t)named->index.value);
        if (gpu)
            observe_all(facts, &gpu->observed, &named->observed);
    }
    for (size_t left = from->all_gpus.count; left > 0; left--)
        telemetry_move_gpu(facts->telemetry, from->all_gpus.items[0], into);
    if (from->probing && probing_of(facts, into))
        probing_absorb(facts, into, from);
}

static void keep_later(struct origin *kept, struct origin other)
{
    if (other.line && (!kept->line || origin_is_later(other, *kept)))
        *kept = other;
}

static void absorb_endings(struct facts *facts, struct node *into, struct node *from)
{
    node_note_cut_collection(facts, into);
    node_note_cut_collection(facts, from);
    for (size_t i = 0; i < from->outages.count; i++)
        node_add_outage(facts, into, from->outages.items[i]);
    keep_later(&into->collection, from->collection);
    keep_later(&into->whole_collection, from->whole_collection);
    keep_later(&into->last_marker, from->last_marker);
    retries_keep_later(facts, &into->bad_exit, from->bad_exit);
    retries_keep_later(facts, &into->silence, from->silence);
    retries_keep_later(facts, &into->failure, from->failure);
    node_add_problem(into, from->problem);
}

static void absorb_coverage(struct facts *facts, struct node *into, const struct node *from)
{
    if (from->collected_s > into->collected_s) {
        into->collected_s = from->collected_s;
        into->owners_listed = from->owners_listed;
    }
    for (enum area area = 0; area < AREA_COUNT; area++)
        if (from->checked_areas & 1U << area)
            node_note_checked(into, area, from->checked_at[area]);
    for (size_t i = 0; i < from->unread.count; i++)
        node_note_unread(facts, into, from->unread.items[i]);
    into->asked_areas |= from->asked_areas;
    into->answered |= from->answered;
    into->probed |= from->probed;
    into->bus_scanned |= from->bus_scanned;
    into->processes_listed |= from->processes_listed;
}

void node_absorb(struct facts *facts, struct node *into, struct node *from)
{
    observe_all(facts, &into->observed, &from->observed);
    absorb_devices(facts, into, from);
    absorb_endings(facts, into, from);
    absorb_coverage(facts, into, from);
    for (size_t i = 0; i < from->events.count; i++)
        node_absorb_event(facts, into, from->events.items[i]);
    for (size_t i = 0; i < from->measurements.count; i++)
        facts_add_measurement(facts, into, *from->measurements.items[i]);

    into->hostname = into->hostname ? into->hostname : from->hostname;
    into->is_labelled |= from->is_labelled;
    if (from->in_fleet && !into->in_fleet) {
        into->in_fleet = true;
        VECTOR_PUSH(&facts->context->arena, &facts->nodes, into);
    }
    if (from->in_inventory)
        telemetry_add_node(facts->telemetry, into);
    *from = (struct node){.name = from->name, .moved_to = into};
}

void facts_follow_moves(struct facts *facts)
{
    const size_t check_count = facts->checks.count;

    for (size_t i = 0; i < facts->nodes_by_name.entries.count; i++) {
        struct map_entry *entry = &facts->nodes_by_name.entries.items[i];
        if (!((struct node *)entry->value)->is_unseen)
            entry->value = node_survivor(entry->value);
    }
    VECTOR_KEEP(&facts->nodes, at, facts->nodes.items[at]->in_fleet);
    if (facts->telemetry)
        VECTOR_KEEP(&facts->telemetry->nodes, at, !facts->telemetry->nodes.items[at]->moved_to);
    for (size_t i = 0; i < facts->actors.count; i++) {
        struct actor *actor = facts->actors.items[i];
        if (actor->node && actor->node->moved_to)
            actor->node = node_survivor(actor->node->moved_to);
    }
    for (size_t i = 0; i < facts->test_results.entries.count; i++) {
        struct test_result *result = facts->test_results.entries.items[i].value;
        result->node = node_survivor(result->node);
    }
    for (size_t i = 0; i < check_count; i++) {
        struct check check = facts->checks.items[i];
        if (check.node->moved_to) {
            check.node = node_survivor(check.node->moved_to);
            facts_add_check(facts, &check);
        }
    }
    VECTOR_KEEP(&facts->checks, at, !facts->checks.items[at].node->moved_to);
}
