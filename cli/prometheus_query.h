/* The PromQL that selects the exporters' series. A query is the caller's to free, or NULL. */
#ifndef CLI_PROMETHEUS_QUERY_H
#define CLI_PROMETHEUS_QUERY_H

#include <stdbool.h>
#include <stddef.h>

struct query_style {
    const char *match;     /* the user's matchers */
    bool spells_names_out; /* Google's managed service takes no pattern for a name */
};

/* Some rows of the table of metrics. */
struct metric_span {
    size_t first, count;
};

extern const struct metric_span all_metrics, memory_metrics, health_metrics;

/* The "max" or "min" of the samples' times, now or over the last days. */
char *query_time(const struct query_style *style, const char *which, int days);
/* How busy each GPU, or part of one, last was within the range. */
char *query_load(const struct query_style *style, long long range_ms);
/* Takes as many metrics off `left` as one query can hold. With no range, it is a bare selector. */
char *query_next(const struct query_style *style, struct metric_span *left, long long range_ms);

#endif
