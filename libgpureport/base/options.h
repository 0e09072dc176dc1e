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

#endif
