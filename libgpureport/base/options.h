/* The values given to gpureport_set(). A bad one fails the context with -EINVAL and its key. */
#ifndef BASE_OPTIONS_H
#define BASE_OPTIONS_H

#include "base/context.h"

void option_set(struct context *context, const char *key, const char *value);

/* NULL when the option is not set. */
const char *option_text(const struct context *context, const char *key);

/* These return `fallback` when the option is not set, or is bad. */
int64_t option_int(struct context *context, const char *key, int64_t min, int64_t max,
                   int64_t fallback);
double option_number(struct context *context, const char *key, double min, double max,
                     double fallback);
/* "90", or a length such as "15m". */
double option_seconds(struct context *context, const char *key, int64_t max_s, double fallback);
bool option_bool(struct context *context, const char *key, bool fallback);
/* The index in the NULL-terminated `choices`, in any case. */
int option_choice(struct context *context, const char *key, const char *const *choices,
                  int fallback);

/* Seconds since 1970, both ends included. Zero is all time. */
struct time_range {
    bool has_since, has_until;
    int64_t since_s, until_s;
};

/* "since" and "until": each a time, a date for all of its day, or an age such as 24h. */
struct time_range option_time_range(struct context *context);

static inline bool time_range_has(const struct time_range *range, int64_t time_s)
{
    return !(range->has_since && time_s < range->since_s) &&
           !(range->has_until && time_s > range->until_s);
}

#endif
