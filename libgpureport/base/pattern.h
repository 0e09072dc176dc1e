/* A regular expression, with a bound on the work that one line can cause. */
#ifndef BASE_PATTERN_H
#define BASE_PATTERN_H

#include "base/context.h"

struct pattern;

enum pattern_result { PATTERN_MISS, PATTERN_MATCH, PATTERN_GAVE_UP };

/* NULL fails the context: with -EINVAL at `place` if the expression is wrong. */
struct pattern *pattern_new(struct context *context, struct place place, const char *expression);
/* Accepts NULL. */
void pattern_free(struct pattern *pattern);

enum pattern_result pattern_search(struct pattern *pattern, struct text line);

/* The name and number of its named group at `index`, in the order of the names; NULL past the last.
 */
const char *pattern_named_group(const struct pattern *pattern, uint32_t index, uint32_t *group);

/* What a group took of the line that has just matched. */
struct text pattern_group(const struct pattern *pattern, struct text line, uint32_t group);

#endif
