/* The bracket around every public call, and what a call can fail with. */
#include "report/parser_thread.h"
#include "report/report.h"

const char *gpureport_version(void)
{
    return GPUREPORT_VERSION;
}

/* A read or progress callback may call back in, and must not meet the parsers at work. */
static void pause_parsers(const gpureport *report)
{
    if (report && report->parser_thread)
        parser_thread_catch_up(report->parser_thread);
}

const char *gpureport_error(const gpureport *report)
{
    if (!report)
        return "out of memory";
    pause_parsers(report);
    return report->context.error ? report->context.message : report->last_error;
}

int gpureport_fail(gpureport *report, int error, const char *message)
{
    error = error < 0 ? error : -EINVAL;
    pause_parsers(report);
    if (report && report->depth)
        context_fail(&report->context, error, "%s", message && *message ? message : "failed");
    return error;
}

int report_enter(gpureport *report, const char *function, enum report_step first,
                 enum report_step last)
{
    static const char *const too_early[] = {
        [STEP_FEEDING] = "before any input was given",
        [STEP_INSPECTING] = "before gpureport_build()",
        [STEP_EMITTING] = "before gpureport_build()",
        [STEP_BUILT] = "before gpureport_build() has succeeded",
    };
    static const char *const too_late[] = {
        [STEP_CONFIGURING] = "after input was given; configure first",
        [STEP_FEEDING] = "after gpureport_build()",
        [STEP_INSPECTING] = "after the verdict was reached",
        [STEP_EMITTING] = "after gpureport_build()",
    };
    if (!report)
        return -EINVAL;
    pause_parsers(report);
    struct context *context = &report->context;
    report->depth++;
    if (report->broken)
        return context_fail(context, report->broken, "%s", report->broken_error);
    if (report->step < first || report->step > last)
        return context_fail(context, -EINVAL, "%s() was called %s", function,
                            report->step < first ? too_early[first] : too_late[last]);
    return context_status(context);
}

int report_leave(gpureport *report)
{
    if (!report)
        return -EINVAL;
    struct context *context = &report->context;
    const int error = context_status(context);
    if (--report->depth)
        return error;
    if (error)
        memcpy(report->last_error, context->message, sizeof report->last_error);
    if (error && !report->broken && (report->call_feeds || context->arena.failed)) {
        report->broken = error;
        memcpy(report->broken_error, context->message, sizeof report->broken_error);
    }
    report->call_feeds = context->arena.failed = false;
    context->error = 0;
    return error;
}

int report_copy_struct(gpureport *report, const char *name, void *copy, size_t size,
                       const void *given)
{
    size_t given_size = 0;
    if (given)
        memcpy(&given_size, given, sizeof given_size);
    if (given_size <= sizeof given_size || given_size > 4096)
        return context_fail(&report->context, -EINVAL,
                            "a struct %s is needed, with `size` set to its size", name);
    for (size_t i = size; i < given_size; i++)
        if (((const char *)given)[i])
            return context_fail(&report->context, -ENOTSUP,
                                "a struct %s uses members that libgpureport %s does not have; "
                                "upgrade the library",
                                name, gpureport_version());
    memset(copy, 0, size);
    memcpy(copy, given, given_size < size ? given_size : size);
    return 0;
}
