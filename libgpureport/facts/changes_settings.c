/* The settings of a node and its devices that differ between two runs, and the errors that rose. */
#include "facts/changes.h"
#include "facts/settings.h"

/* A change, and the devices that have it. */
struct alike_change {
    const struct observation *old, *new;
    struct buffer subjects;
    size_t gpus;
};

struct settings_comparison {
    struct arena *arena;
    const struct facts *older, *newer;
    VECTOR(struct alike_change) changes;
};

const struct device *changes_counterpart(const struct node *old, const struct device *device)
{
    const struct device *other = NULL, *in_place = NULL;

    for (size_t cursor = 0; (other = node_next_device(old, &cursor));) {
        if (device->port ? string_equal(other->port, device->port)
                         : device->uuid && string_equal(other->uuid, device->uuid))
            return other;
        if (device->index.known && other->index.known &&
            other->index.value == device->index.value && other->vendor == device->vendor)
            in_place = other;
    }
    for (size_t i = 0;
         !in_place && old->gpus.count == device->node->gpus.count && i < old->gpus.count; i++)
        if (device->node->gpus.items[i] == device)
            in_place = old->gpus.items[i];
    return in_place;
}

static struct alike_change *find_alike(struct settings_comparison *comparison,
                                       const struct observation *old, const struct observation *new)
{
    for (size_t i = 0; i < comparison->changes.count; i++) {
        struct alike_change *change = &comparison->changes.items[i];
        if (change->new->attribute == new->attribute &&
            observations_agree(comparison->newer, change->new, new) &&
            observations_agree(comparison->older, change->old, old))
            return change;
    }
    struct alike_change *added = VECTOR_ADD(comparison->arena, &comparison->changes);
    if (added)
        *added = (struct alike_change){old, new, .subjects.arena = comparison->arena};
    return added;
}

/* A declared attribute can have another id in the older run, or be missing from it. */
static enum attribute_id older_id(const struct settings_comparison *comparison,
                                  enum attribute_id id)
{
    const struct attribute *attribute = facts_attribute(comparison->newer, id);
    const enum attribute_id found =
        id < ATTR_COUNT ? id : facts_find_attribute(comparison->older, text_of(attribute->key));

    return facts_attribute(comparison->older, found)->type == attribute->type ? found : ATTR_NONE;
}

static bool is_replacement(const struct device *old, const struct device *new)
{
    return old && old->uuid && new->uuid && !string_equal(old->uuid, new->uuid);
}

static void compare_subject(struct settings_comparison *comparison,
                            const struct observations *before, const struct device *predecessor,
                            const struct observations *after, const struct device *device)
{
    for (uint32_t i = 0; i < after->count; i++) {
        const struct observation *new = &after->items[i];
        const unsigned traits = facts_attribute(comparison->newer, new->attribute)->traits;
        const struct observation *old =
            traits & (AGREED | COUNTER) ? observed_at(before, older_id(comparison, new->attribute))
                                        : NULL;
        /* A reset clears a count, and another card has its own. */
        if (old && traits & COUNTER &&
            (new->number <= old->number || is_replacement(predecessor, device)))
            continue;
        if (!old || !observation_is_in_effect(predecessor, old) ||
            !observation_is_in_effect(device, new) ||
            observations_agree(comparison->newer, new, old))
            continue;
        struct alike_change *change = find_alike(comparison, old, new);
        if (change && device) {
            buffer_add_string(&change->subjects, change->subjects.size ? ", " : NULL);
            device_write_subject(&change->subjects, device);
            change->gpus += !device->port;
        }
    }
}

static const char *spell(struct arena *arena, const struct facts *facts,
                         const struct observation *observation)
{
    struct buffer value = {.arena = arena};

    observation_write(&value, facts, observation);
    return buffer_string(&value);
}

void changes_add_settings(struct arena *arena, change_vector *changes, const struct facts *older,
                          const struct facts *newer, const struct node *old, const struct node *new)
{
    struct settings_comparison comparison = {arena, older, .newer = newer};
    const struct device *device = NULL;

    compare_subject(&comparison, &old->observed, NULL, &new->observed, NULL);
    for (size_t cursor = 0; (device = node_next_device(new, &cursor));) {
        const struct device *predecessor = changes_counterpart(old, device);
        if (predecessor)
            compare_subject(&comparison, &predecessor->observed, predecessor, &device->observed,
                            device);
    }
    for (size_t i = 0; i < comparison.changes.count; i++) {
        struct alike_change *alike = &comparison.changes.items[i];
        const bool is_of_all =
            !alike->subjects.size || (alike->gpus && alike->gpus == new->gpus.count);
        const struct change change = {new->name, facts_attribute(newer, alike->new->attribute)->key,
                                      spell(arena, older, alike->old),
                                      spell(arena, newer, alike->new),
                                      is_of_all ? NULL : buffer_string(&alike->subjects)};
        VECTOR_PUSH(arena, changes, change);
    }
    VECTOR_RELEASE(arena, &comparison.changes);
}
