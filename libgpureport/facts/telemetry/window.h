/* The span of time that the utilization overview covers, and its steps. */
#ifndef FACTS_TELEMETRY_WINDOW_H
#define FACTS_TELEMETRY_WINDOW_H

#include "base/context.h"

#define WINDOW_MAX_STEPS 30
#define WINDOW_LONGEST_S (INT64_C(3650) * 86400)

/* From after `start_s` up to and with `end_s`. Each is 0 until it is known. */
struct window {
    int64_t start_s, end_s, span_s;
    size_t steps;
    bool start_is_given;
    bool is_compared; /* with the one before it, whose samples are then needed too */
};

/* From the options utilization.window, .start, .end and .compare. A bad one fails the context. */
struct window window_read(struct context *context);
/* Ends it at the newest sample, unless its end was given. False if that leaves it empty. */
bool window_close(struct window *window, int64_t newest_s);

/* The window before a closed one. */
struct window window_previous(struct window window);

/* The time of a step's sample, which covers the time after the step before. */
int64_t window_step_end(const struct window *window, size_t step);
int64_t window_step_start(const struct window *window, size_t step);

#endif
