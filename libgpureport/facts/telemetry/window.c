/* Reads the window from the options, and lays its grid back from its end. */
#include "facts/telemetry/window.h"

#include "base/options.h"
#include "base/timestamp.h"
#include "facts/telemetry.h"

#define HOUR_S INT64_C(3600)
#define DAY_S (24 * HOUR_S)

static int64_t read_time(struct context *context, const char *key)
{
    const char *text = option_text(context, key);
    const uint32_t time_s = telemetry_parse_time(text_of(text));
    if (text && !time_s)
        context_fail(context, -EINVAL, "%s must be a time such as 2026-10-08T12:00:00Z, not '%s'",
                     key, text);
    return time_s;
}

static size_t steps_for(int64_t span_s)
{
    switch (span_s) {
    case HOUR_S:
        return 12;
    case DAY_S:
        return 24;
    case 7 * DAY_S:
        return 28;
    default:
        return WINDOW_MAX_STEPS;
    }
}

struct window window_read(struct context *context)
{
    const char *length = option_text(context, "utilization.window");
    struct window window = {.start_s = read_time(context, "utilization.start"),
                            .end_s = read_time(context, "utilization.end"),
                            .span_s = 7 * DAY_S};
    window.start_is_given = window.start_s != 0;
    window.is_compared = option_choice(context, "utilization.compare",
                                       (const char *const[]){"previous", NULL}, -1) == 0;
    if (length && (!duration_parse(text_of(length), &window.span_s) ||
                   window.span_s < WINDOW_MAX_STEPS || window.span_s > WINDOW_LONGEST_S))
        context_fail(context, -EINVAL,
                     "utilization.window must be a length from 30s to 3650d, such as 24h, not '%s'",
                     length);
    else if (length && window.start_s)
        context_fail(context, -EINVAL, "give utilization.window or utilization.start, not both");
    else if (window.start_s && window.end_s && window.end_s - window.start_s < WINDOW_MAX_STEPS)
        context_fail(context, -EINVAL,
                     "utilization.start must be 30 seconds or more before the end");
    window.steps = window.start_is_given ? WINDOW_MAX_STEPS : steps_for(window.span_s);
    return window;
}

bool window_close(struct window *window, int64_t newest_s)
{
    if (!window->end_s)
        window->end_s = newest_s;
    if (window->start_is_given)
        window->span_s = window->end_s - window->start_s;
    window->start_s = window->end_s - window->span_s;
    return window->end_s && window->span_s > 0;
}

struct window window_previous(struct window window)
{
    window.end_s = window.start_s;
    window.start_s -= window.span_s;
    return window;
}

int64_t window_step_start(const struct window *window, size_t step)
{
    return window->start_s + window->span_s * (int64_t)step / (int64_t)window->steps;
}

int64_t window_step_end(const struct window *window, size_t step)
{
    return window_step_start(window, step + 1);
}
