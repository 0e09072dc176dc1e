#include "facts/observation.h"

bool origin_is_later(struct origin a, struct origin b)
{
    if (a.time_s && b.time_s && a.time_s != b.time_s)
        return a.time_s > b.time_s;
    return a.source != b.source ? a.source > b.source : a.line > b.line;
}

void observations_release(struct arena *arena, const struct observations *observed)
{
    if (observed->capacity)
        arena_recycle(arena, observed->items, observed->capacity * sizeof *observed->items);
}

NOT_INLINE static bool make_room(struct arena *arena, struct observations *observed, uint32_t count)
{
    const uint32_t capacity = count <= FEW_OBSERVATIONS ? FEW_OBSERVATIONS : (count + 15) / 16 * 16;
    struct observation *items = arena_array(arena, capacity, sizeof *items);

    if (!items)
        return false;
    if (observed->count)
        memcpy(items, observed->items, observed->count * sizeof *items);
    observations_release(arena, observed);
    observed->items = items;
    observed->capacity = capacity;
    return true;
}

void observations_put(struct arena *arena, struct observations *observed,
                      enum attribute_id attribute, uint64_t value_bits, struct origin origin)
{
    const struct observation *known = observed_at(observed, attribute);
    const uint32_t at = known ? (uint32_t)(known - observed->items) : observed->count;
    const uint32_t count = observed->count + !known;

    if ((known && origin_is_later(known->origin, origin)) ||
        (count > observed->capacity && !make_room(arena, observed, count)))
        return;
    observed->items[at].value_bits = value_bits;
    observed->items[at].origin = origin;
    observed->items[at].attribute = attribute;
    observed->count = count;
    observed->maybe_known |= observation_bit(attribute);
}

void observations_forget(struct observations *observed, enum attribute_id attribute)
{
    const struct observation *known = observed->capacity ? observed_at(observed, attribute) : NULL;
    if (known)
        observed->items[known - observed->items] = observed->items[--observed->count];
}

void observation_write(struct buffer *out, const struct facts *facts,
                       const struct observation *observation)
{
    const struct attribute *attribute = facts_attribute(facts, observation->attribute);

    if (attribute->type == TYPE_NUMBER)
        number_write(out, observation->number);
    else if (attribute->type == TYPE_FLAG)
        buffer_add_string(out, observation->number > 0 ? "yes" : "no");
    else
        buffer_add_string(out, observation->text);
    if (attribute->unit)
        buffer_printf(out, " %s", attribute->unit);
}
