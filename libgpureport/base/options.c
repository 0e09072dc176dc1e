#include "base/options.h"

#include <inttypes.h>
#include <time.h>

#include "base/number.h"
#include "base/timestamp.h"

void option_set(struct context *context, const char *key, const char *value)
{
    struct map_entry *entry = map_add(&context->arena, &context->options, text_of(key));
    if (entry)
        entry->value = arena_string(&context->arena, value);
}

const char *option_text(const struct context *context, const char *key)
{
    return map_get(&context->options, text_of(key));
}

int64_t option_int(struct context *context, const char *key, int64_t min, int64_t max,
                   int64_t fallback)
{
    const char *text = option_text(context, key);
    int64_t value;
    if (text && number_parse_int(text_of(text), &value) && value >= min && value <= max)
        return value;
    if (text)
        context_fail(context, -EINVAL,
                     "%s takes a whole number from %" PRId64 " to %" PRId64 ", not '%s'", key, min,
                     max, text);
    return fallback;
}

double option_number(struct context *context, const char *key, double min, double max,
                     double fallback)
{
    const char *text = option_text(context, key);
    double value;
    if (text && number_parse(text_of(text), &value) && value >= min && value <= max)
        return value;
    if (text)
        context_fail(context, -EINVAL, "%s takes a number from %g to %g, not '%s'", key, min, max,
                     text);
    return fallback;
}

double option_seconds(struct context *context, const char *key, int64_t max_s, double fallback)
{
    const char *text = option_text(context, key);
    int64_t seconds = 0;
    if (!number_parse_int(text_of(text), &seconds))
        duration_parse(text_of(text), &seconds);
    if (seconds >= 1 && seconds <= max_s)
        return (double)seconds;
    if (text)
        context_fail(context, -EINVAL,
                     "%s takes 1 to %" PRId64 " seconds, or a length such as 5m, not '%s'", key,
                     max_s, text);
    return fallback;
}

bool option_bool(struct context *context, const char *key, bool fallback)
{
    static const char *const words[] = {"yes", "no", "true", "false", "1", "0", NULL};
    return option_choice(context, key, words, !fallback) % 2 == 0;
}

int option_choice(struct context *context, const char *key, const char *const *choices,
                  int fallback)
{
    const char *text = option_text(context, key);
    if (!text)
        return fallback;
    for (int i = 0; choices[i]; i++)
        if (text_is_nocase(text_of(text), choices[i]))
            return i;

    struct buffer list = {.arena = &context->arena};
    for (int i = 0; choices[i]; i++)
        buffer_printf(&list, "%s%s", i == 0 ? "" : choices[i + 1] ? ", " : " or ", choices[i]);
    context_fail(context, -EINVAL, "%s takes %s, not '%s'", key, buffer_string(&list), text);
    buffer_release(&list);
    return fallback;
}

static bool read_bound(struct context *context, const char *key, int64_t rest_of_day_s,
                       int64_t *bound_s)
{
    const char *text = option_text(context, key);
    struct timestamp given;
    int64_t age_s;

    if (!text)
        return false;
    if (duration_parse(text_of(text), &age_s))
        *bound_s = (int64_t)time(NULL) - age_s;
    else if (timestamp_parse(text_of(text), DATE_ORDER_UNKNOWN, &given) == TIMESTAMP_OK)
        *bound_s = given.utc_us / MICROSECONDS_PER_SECOND + (strchr(text, ':') ? 0 : rest_of_day_s);
    else
        context_fail(context, -EINVAL,
                     "%s takes a time such as '2026-01-30 10:00' or an age such as 7d, not '%s'",
                     key, text);
    return true;
}

struct time_range option_time_range(struct context *context)
{
    struct time_range range = {0};

    range.has_since = read_bound(context, "since", 0, &range.since_s);
    range.has_until = read_bound(context, "until", 24 * 3600 - 1, &range.until_s);
    if (range.has_since && range.has_until && range.since_s > range.until_s)
        context_fail(context, -EINVAL, "since is later than until");
    return range;
}
