/* Error counters that keep rising, and measurements that decline. */
#include "history/history.h"

enum { RISES_THAT_MATTER = 2, FEWEST_VALUES = 4 };
#define LEAST_DECLINE 0.05
/* So many times its usual step back up, a decline is more than scatter. */
#define SCATTER_FACTOR 3

/* A node's counters come in the same order in every run, so the search starts after the last one.
 */
static struct counter *find_counter(const struct node_history *node, uint64_t identity,
                                    size_t *next)
{
    for (size_t i = 0; i < node->counters.count; i++) {
        const size_t at = (*next + i) % node->counters.count;
        if (node->counters.items[at]->identity == identity) {
            *next = at + 1;
            return node->counters.items[at];
        }
    }
    return NULL;
}

static void count(struct history *history, struct counter *counter, double value)
{
    if (value > counter->value) {
        counter->increase += value - counter->value;
        counter->last_rise = history_newest(history);
        if (!counter->rises++)
            counter->first_rise = counter->last_rise;
        if (counter->rises == RISES_THAT_MATTER)
            VECTOR_PUSH(&history->context->arena, &history->counters, counter);
    }
    counter->value = value;
}

static const char *subject_of(struct history *history, const struct device *device)
{
    if (!device)
        return NULL;
    buffer_clear(&history->key);
    device_write_subject(&history->key, device);
    return history_keep(history, buffer_string(&history->key));
}

static void add_counter(struct history *history, struct node_history *node,
                        const struct device *device, struct counter fresh)
{
    struct counter *counter = ARENA_NEW(&history->context->arena, struct counter);
    if (!counter)
        return;
    *counter = fresh;
    counter->subject = subject_of(history, device);
    counter->attribute = history_keep(history, fresh.attribute);
    VECTOR_PUSH(&history->context->arena, &node->counters, counter);
}

static uint64_t identity_of(const struct device *device, size_t position)
{
    const char *name = !device ? NULL : device->port ? device->port : device->uuid;
    return name ? text_hash(text_of(name)) : position;
}

/* How much worse `to` is. Where either direction may be bad, only a fall is a decline. */
static double worsening(const struct trend *trend, double from, double to)
{
    return trend->bad == BAD_HIGH ? to - from : from - to;
}

static void add_measurement(struct history *history, const struct node_history *node,
                            const struct measurement *measured)
{
    struct arena *arena = &history->context->arena;
    const char *const parts[] = {node->name, measured->subject, measured->name, measured->unit,
                                 measured->setup};
    buffer_clear(&history->key);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add_string(&history->key, parts[i]);
        buffer_add_byte(&history->key, '\0');
    }
    struct trend *trend =
        map_ensure(arena, &history->trends_by_key, buffer_text(&history->key), sizeof *trend);
    if (!trend)
        return;
    if (!trend->count) {
        *trend = (struct trend){node,
                                history_keep(history, measured->subject),
                                history_keep(history, measured->name),
                                history_keep(history, measured->unit),
                                measured->bad,
                                .first = history_newest(history)};
        VECTOR_PUSH(arena, &history->trends, trend);
    }
    const double step = trend->count ? worsening(trend, trend->latest[0], measured->value) : 0;
    trend->recoveries -= fmin(step, 0);
    trend->recovery_count += step < 0;
    if (trend->count < TREND_EDGE)
        trend->earliest[trend->count] = measured->value;
    memmove(trend->latest + 1, trend->latest, sizeof trend->latest - sizeof *trend->latest);
    trend->latest[0] = measured->value;
    trend->last = history_newest(history);
    trend->count++;
}

static void add_attributes(struct history *history, const struct facts *run,
                           const struct node *node, struct node_history *past)
{
    const struct device *device = NULL;
    size_t cursor = 0, next = 0;
    do {
        const struct observations *observed = device ? &device->observed : &node->observed;
        const uint64_t owner = identity_of(device, cursor);
        for (uint32_t i = 0; i < observed->count; i++) {
            const struct observation *at = &observed->items[i];
            const struct attribute *attribute = facts_attribute(run, at->attribute);
            if ((attribute->traits & (COMPARED | COUNTER)) == COMPARED)
                add_measurement(history, past,
                                &(struct measurement){attribute->key, attribute->unit,
                                                      subject_of(history, device),
                                                      .value = at->number, .bad = attribute->bad});
            if (!(attribute->traits & COUNTER))
                continue;
            const uint64_t identity = owner << 16 | at->attribute;
            struct counter *counter = find_counter(past, identity, &next);
            if (counter)
                count(history, counter, at->number);
            else
                add_counter(history, past, device,
                            (struct counter){past, .attribute = attribute->key,
                                             .identity = identity, .value = at->number});
        }
    } while ((device = node_next_device(node, &cursor)));
}

void history_add_figures(struct history *history, const struct facts *run, const struct node *node,
                         struct node_history *past)
{
    add_attributes(history, run, node, past);
    for (size_t i = 0; i < node->measurements.count; i++)
        add_measurement(history, past, node->measurements.items[i]);
}

/* The median of three values, or the mean of two. */
static double level_of(const double *values, size_t count)
{
    const double low = fmin(values[0], values[1]), high = fmax(values[0], values[1]);
    return count < TREND_EDGE ? (low + high) / 2 : fmax(low, fmin(high, values[2]));
}

bool trend_declines(const struct trend *trend, double *from, double *to)
{
    if (trend->count < FEWEST_VALUES)
        return false;
    const size_t edge = trend->count < 2 * TREND_EDGE ? trend->count / 2 : TREND_EDGE;
    *from = level_of(trend->earliest, edge);
    *to = level_of(trend->latest, edge);
    for (size_t i = 0; i < edge; i++)
        for (size_t k = 0; k < edge; k++)
            if (worsening(trend, trend->earliest[i], trend->latest[k]) <= 0)
                return false;
    const double decline = worsening(trend, *from, *to);
    return decline >= LEAST_DECLINE * fabs(*from) &&
           decline * trend->recovery_count >= SCATTER_FACTOR * trend->recoveries;
}
