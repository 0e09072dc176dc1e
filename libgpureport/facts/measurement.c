#include "facts/measurement.h"

#include <stdio.h>

#include "facts/facts.h"

void facts_add_measurement(struct facts *facts, struct node *node, struct measurement measurement)
{
    struct arena *arena = &facts->context->arena;
    const void *const key[] = {node, measurement.name, measurement.unit, measurement.subject,
                               measurement.setup};
    struct measurement *known =
        map_ensure(arena, &facts->measurements_by_key, (struct text){(const char *)key, sizeof key},
                   sizeof *known);

    if (!known || !measurement.name)
        return;
    if (!known->name)
        VECTOR_PUSH(arena, node ? &node->measurements : &facts->joint_measurements, known);
    if (!known->name || !origin_is_later(known->origin, measurement.origin))
        *known = measurement;
}

const char *measurement_gpu_subject(struct facts *facts, uint32_t index)
{
    char subject[sizeof "gpu4294967295"];

    snprintf(subject, sizeof subject, "gpu%u", index);
    return context_intern(facts->context, text_of(subject));
}

void measurement_write_subject(struct buffer *out, const struct measurement *measurement)
{
    if (measurement->device)
        device_write_name(out, measurement->device);
    else
        buffer_add_string(out, measurement->subject);
}

void node_link_measurements(struct node *node)
{
    for (size_t i = 0; i < node->measurements.count; i++) {
        struct measurement *measurement = node->measurements.items[i];
        struct text subject = text_of(measurement->subject);
        int64_t index = 0;
        if (text_skip(&subject, "gpu") && number_parse_int(subject, &index))
            measurement->device = node_gpu_at(node, (uint32_t)index);
        for (size_t j = 0; j < node->ports.count; j++)
            if (node->ports.items[j]->port == measurement->subject)
                measurement->device = node->ports.items[j];
    }
}

enum direction direction_of(struct text name, struct text unit)
{
    static const char *const costs[] = {"ns",   "us",      "µs",   "ms",    "s",    "sec",
                                        "secs", "seconds", "nsec", "usec",  "msec", "min",
                                        "C",    "°C",      "degC", "errors"};
    static const char *const rates[] = {"/s", "/sec", "bps", "flops", "flop", "ops", "hz", "fps"};

    static const struct {
        const char *word;
        enum direction bad;
    } names[] = {{"latency", BAD_HIGH}, {"error", BAD_HIGH},    {"busbw", BAD_LOW},
                 {"algbw", BAD_LOW},    {"bandwidth", BAD_LOW}, {"throughput", BAD_LOW},
                 {"flops", BAD_LOW}};

    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (text_has_nocase(name, names[i].word))
            return names[i].bad;
    for (size_t i = 0; i < COUNT_OF(rates); i++) {
        const size_t size = strlen(rates[i]);
        if (unit.size >= size && text_is_nocase(text_from(unit, unit.size - size), rates[i]))
            return BAD_LOW;
    }
    unit = text_head(unit, text_find_byte(unit, '/')); /* as in ms/step */
    for (size_t i = 0; i < COUNT_OF(costs); i++)
        if (text_is(unit, costs[i]))
            return BAD_HIGH;
    return BAD_EITHER;
}

bool unit_is_temperature(const char *unit)
{
    return string_equal(unit, "°C") || string_equal(unit, "C") || string_equal(unit, "degC");
}

bool measurement_follows_load(const struct measurement *measurement)
{
    static const char *const steady[] = {"limit", "cap", "inlet", "ambient", "burn"};
    const struct text name = text_of(measurement->name);

    for (size_t i = 0; i < COUNT_OF(steady); i++)
        if (text_has_nocase(name, steady[i]))
            return false;
    if (measurement->unit)
        return unit_is_temperature(measurement->unit) || string_equal(measurement->unit, "W");
    return text_has_nocase(name, "temp") || text_has_nocase(name, "power");
}

void figure_write(struct buffer *out, double value, const char *unit)
{
    enum { DIGITS = 4, MOST_DECIMALS = 9 };
    const int decimals = value != 0 ? DIGITS - 1 - (int)floor(log10(fabs(value))) : 0;

    number_write(out, decimals > MOST_DECIMALS || fabs(value) > 1e15
                          ? value
                          : number_round(value, decimals > 0 ? decimals : 0));
    if (unit)
        buffer_printf(out, " %s", unit);
}
