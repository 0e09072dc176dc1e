/* An attribute's value on a node or a device. One that is absent is unknown, never zero or false.
 */
#ifndef FACTS_OBSERVATION_H
#define FACTS_OBSERVATION_H

#include "base/number.h"
#include "facts/attribute.h"

/* When and where something was said. Zero is unknown. */
struct origin {
    uint32_t time_s; /* since 1970 */
    uint32_t source; /* for facts_source(); inputs are numbered as they are read */
    uint32_t line;
};

struct observation {
    union {
        double number;       /* 0 or 1 for a flag */
        const char *text;    /* interned */
        uint64_t value_bits; /* where these are equal, so is the value */
    };
    struct origin origin;
    enum attribute_id attribute;
};

/* A plain listing gives a GPU so many values, and a full query about thirty. */
enum { FEW_OBSERVATIONS = 4 };

/* Zero is none. With no capacity the items are borrowed, and are copied before a change. */
struct observations {
    struct observation *items;
    uint32_t count, capacity;
    uint64_t maybe_known; /* by observation_bit(), so that asking for what is not costs no search */
};

/* The one order of merging: the later time wins, then the later place. */
bool origin_is_later(struct origin a, struct origin b);

static inline bool origin_is_same_line(struct origin a, struct origin b)
{
    return a.line && a.line == b.line && a.source == b.source;
}

static inline uint64_t observation_bit(enum attribute_id attribute)
{
    return UINT64_C(1) << attribute % 64;
}

/* Keeps a value, unless a later one of its attribute is known. */
void observations_put(struct arena *arena, struct observations *observed,
                      enum attribute_id attribute, uint64_t value_bits, struct origin origin);

static inline void observe(struct arena *arena, struct observations *observed,
                           struct observation observation)
{
    observations_put(arena, observed, observation.attribute, observation.value_bits,
                     observation.origin);
}

/* The same, but quicker for an attribute that is new. For loops over the cells of a table. */
static inline void observe_bits(struct arena *arena, struct observations *observed,
                                enum attribute_id attribute, uint64_t value_bits,
                                struct origin origin)
{
    if (observed->maybe_known & observation_bit(attribute) ||
        observed->count >= observed->capacity) {
        observations_put(arena, observed, attribute, value_bits, origin);
        return;
    }
    struct observation *added = &observed->items[observed->count++];
    added->value_bits = value_bits;
    added->origin = origin;
    added->attribute = attribute;
    observed->maybe_known |= observation_bit(attribute);
}

void observations_forget(struct observations *observed, enum attribute_id attribute);
/* Gives back their room, which must not be used again. */
void observations_release(struct arena *arena, const struct observations *observed);

/* NULL if it is unknown. */
static inline const struct observation *observed_at(const struct observations *observed,
                                                    enum attribute_id attribute)
{
    if (!(observed->maybe_known & observation_bit(attribute)))
        return NULL;
    for (uint32_t i = 0; i < observed->count; i++)
        if (observed->items[i].attribute == attribute)
            return &observed->items[i];
    return NULL;
}

static inline const char *observed_text(const struct observations *observed,
                                        enum attribute_id attribute)
{
    const struct observation *found = observed_at(observed, attribute);
    return found ? found->text : NULL;
}

static inline struct reading observed_number(const struct observations *observed,
                                             enum attribute_id attribute)
{
    const struct observation *found = observed_at(observed, attribute);
    return found ? reading_of(found->number) : (struct reading){0};
}

/* As people read it: "700 W", "yes". */
void observation_write(struct buffer *out, const struct facts *facts,
                       const struct observation *observation);

#endif
