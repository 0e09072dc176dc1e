#include "facts/coverage.h"

void node_note_checked(struct node *node, enum area area, struct origin origin)
{
    if (!(node->checked_areas & 1U << area) || origin_is_later(origin, node->checked_at[area]))
        node->checked_at[area] = origin;
    node->checked_areas |= (uint16_t)(1U << area);
}

/* The first of an attempt tells the cause, and the rest follow from it. */
void node_note_unread(struct facts *facts, struct node *node, struct unread unread)
{
    for (size_t i = 0; i < node->unread.count; i++) {
        struct unread *known = &node->unread.items[i];
        if (known->area != unread.area)
            continue;
        if (node_tried_again(node, known->origin, unread.origin) ||
            (known->was_denied && !unread.was_denied &&
             !node_tried_again(node, unread.origin, known->origin)))
            *known = unread;
        return;
    }
    VECTOR_PUSH(&facts->context->arena, &node->unread, unread);
}

enum area_state node_area_state(const struct node *node, enum area area)
{
    if (node_unread(node, area))
        return AREA_IS_UNREAD;
    return node->checked_areas & 1U << area ? AREA_IS_CHECKED : AREA_IS_ABSENT;
}

bool facts_tell_of_health(const struct facts *facts)
{
    if (facts->findings.count || facts->doubts.count || facts->ignored.count || facts->checks.count)
        return true;
    for (size_t i = 0; i < facts->nodes.count; i++)
        if (facts->nodes.items[i]->probed)
            return true;
    return false;
}

/* The times in a kernel log are those of its messages. */
uint32_t node_time(const struct node *node)
{
    const uint32_t listed_s = node->checked_at[AREA_GPUS].time_s;
    const uint32_t logged_s = listed_s ? listed_s : node->checked_at[AREA_CHECKS].time_s;

    return node->collected_s ? node->collected_s : logged_s;
}

bool node_shows_declared(const struct facts *facts, const struct node *node)
{
    const struct device *device = NULL;
    size_t cursor = 0;

    if (!facts->declared_attributes.count)
        return false;
    do {
        const struct observations *observed = device ? &device->observed : &node->observed;
        for (uint32_t i = 0; i < observed->count; i++)
            if (observed->items[i].attribute >= ATTR_COUNT)
                return true;
    } while ((device = node_next_device(node, &cursor)));
    return false;
}

uint32_t facts_earliest_time(const struct facts *facts)
{
    uint32_t earliest_s = 0;

    for (size_t i = 0; i < facts->nodes.count; i++) {
        const uint32_t time_s = node_time(facts->nodes.items[i]);
        if (time_s && (!earliest_s || time_s < earliest_s))
            earliest_s = time_s;
    }
    return earliest_s;
}

static void note_observations(const struct facts *facts, struct node *node,
                              const struct observations *observed, bool of_a_gpu)
{
    const unsigned ignored = of_a_gpu ? 0 : 1U << AREA_GPUS; /* a kernel shows no GPU */
    const struct observation *const items = observed->items;
    unsigned areas = 0; /* of the present line */

    for (uint32_t i = 0, count = observed->count; i < count; i++) {
        areas |= 1U << facts_attribute(facts, items[i].attribute)->area;
        if (i + 1 < count && !memcmp(&items[i].origin, &items[i + 1].origin, sizeof items->origin))
            continue;
        for (areas &= ~ignored; areas; areas &= areas - 1)
            node_note_checked(node, (enum area)__builtin_ctz(areas), items[i].origin);
    }
}

/* A scheduler's word that a node has GPUs is no check of them. */
static void note_machine(const struct facts *facts, struct node *node, const struct node *machine)
{
    note_observations(facts, node, &machine->observed, false);
    for (size_t i = 0; i < machine->all_gpus.count; i++) {
        const struct device *gpu = machine->all_gpus.items[i];
        if (gpu->listed && (gpu->probed || gpu->use->seen_s))
            note_observations(facts, node, &gpu->observed, true);
    }
    for (size_t i = 0; i < machine->ports.count; i++)
        note_observations(facts, node, &machine->ports.items[i]->observed, false);
}

static bool was_read_since(const struct node *node, const struct unread *unread)
{
    return node->checked_areas & 1U << unread->area &&
           (node_tried_again(node, unread->origin, node->checked_at[unread->area]) ||
            (unread->was_denied &&
             !node_tried_again(node, node->checked_at[unread->area], unread->origin)));
}

void coverage_merge_node(const struct facts *facts, struct node *node)
{
    note_machine(facts, node, node);
    for (const struct node *machine = node->namesake; machine; machine = machine->namesake)
        note_machine(facts, node, machine);
    if (node->gpus.count || node->bus_scanned)
        node->checked_areas |= 1U << AREA_GPUS;
    VECTOR_KEEP(&node->unread, at, !was_read_since(node, &node->unread.items[at]));
}

void coverage_merge_checks(struct facts *facts)
{
    for (size_t i = 0; i < facts->checks.count; i++) {
        const struct check *check = &facts->checks.items[i];
        if (check->status != CHECK_INFO)
            node_note_checked(facts->nodes.items[check->node->rank], AREA_CHECKS, check->origin);
    }
}
