/* From facts to the verdict, the document and its rendering. */
#include "facts/telemetry/usage.h"
#include "parse/dispatch.h"
#include "render/render.h"
#include "report/report.h"
#include "report/runs/runs.h"
#include "report/section_thread.h"
#include "rules/rules.h"
#include "sections/builtin.h"

int gpureport_compare(gpureport *report, const gpureport *older)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_FEEDING) == 0) {
        if (older && older->step == STEP_BUILT)
            report->older = older;
        else
            context_fail(&report->context, -EINVAL,
                         "gpureport_compare() needs an older report that has been built");
    }
    return report_leave(report);
}

/* Then only a fact table or a page's node views can still ask for devices. */
static bool shows_only_slurm(const gpureport *report)
{
    for (size_t i = 0; i < report->listed.count; i++) {
        const struct gpureport_section *section = &report->listed.items[i].section->definition;
        if (section->emit != cluster_section.emit && section->emit != topology_section.emit)
            return false;
    }
    return !report->parent && !report->facts.nodelist.names.entries.count;
}

static void merge_and_inspect(gpureport *report)
{
    struct context *context = &report->context;
    dispatch_free(report->dispatch); /* its memory is of more use to the rules and sections */
    report->dispatch = NULL;
    report->facts.run.inputs = report->inputs;
    report->facts.gpus_are_deferred = shows_only_slurm(report);
    facts_merge(&report->facts);
    /* The collector's readings become samples only where there is a history for them to join. */
    if (!context_status(context) &&
        (report->facts.telemetry->has_history || report_is_over_time(report)))
        telemetry_record_snapshots(report->facts.telemetry);
    report->step = STEP_INSPECTING;
    for (size_t i = 0; i < report->sections.count && !context_status(context); i++) {
        const struct section *section = report->sections.items[i];
        if (section->definition.inspect)
            report_section_result(report, section,
                                  section->definition.inspect(report, section->state));
    }
}

static int judge(gpureport *report)
{
    struct context *context = &report->context;
    if (!context_status(context))
        rules_conclude(report->rules, report->older ? &report->older->facts : NULL);
    if (!context_status(context))
        rules_assess(report->rules);
    report->step = STEP_EMITTING;
    return context_status(context);
}

int report_conclude(gpureport *report)
{
    if (report->step == STEP_EMITTING)
        return context_status(&report->context);
    merge_and_inspect(report);
    return judge(report);
}

static int conclude_and_emit(gpureport *report)
{
    struct section_thread sections;

    merge_and_inspect(report);
    section_thread_start(&sections, report);
    if (!judge(report) && !runs_visit_own(report))
        report_emit_usual_sections(report);
    section_thread_end(&sections);
    return report_choose_sections(report, false);
}

static int refuse_empty(gpureport *report)
{
    if (report->inputs.count == 1)
        return context_fail(&report->context, -ENODATA,
                            "%s is empty; check that the collection ran and its output was saved",
                            report->inputs.items[0]);
    return context_fail(&report->context, -ENODATA, "%s",
                        report->inputs.count || report->pushed_count
                            ? "the input holds nothing that gpureport knows"
                            : "gpureport_build() was called before any input was given");
}

static int build(gpureport *report)
{
    struct context *context = &report->context;
    if (report->ingest)
        return context_fail(context, -EINVAL,
                            "gpureport_build() was called on a handle that ingests");
    if (report_start(report) || report_end_pushed(report) || runs_visit_others(report))
        return context->error;
    if (!report->facts.recognised)
        return refuse_empty(report);
    if (conclude_and_emit(report))
        return context->error;
    report_warn_of_unused_options(report);
    report_describe_run(report);
    if (!context_status(context))
        report->step = STEP_BUILT;
    return context->error;
}

int gpureport_build(gpureport *report)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_FEEDING) == 0)
        build(report);
    return report_leave(report);
}

int gpureport_verdict(gpureport *report)
{
    report_enter(report, __func__, STEP_EMITTING, STEP_BUILT);
    const int error = report_leave(report);
    return error ? error : (int)report->facts.verdict;
}

int gpureport_complete(gpureport *report)
{
    const int verdict = gpureport_verdict(report);
    return verdict < 0 ? verdict : report->facts.complete;
}

static int render(gpureport *report, const char *format, gpureport_write_fn write, void *user)
{
    struct context *context = &report->context;
    const struct renderer *renderer = renderer_find(text_of(format));
    if (!renderer)
        return context_fail(context, -EINVAL, "unknown format '%s'; see 'gpureport list formats'",
                            format ? format : "");
    if (!write || report->depth > 1)
        return context_fail(
            context, -EINVAL,
            "gpureport_render() needs a write function, and cannot be called from a callback");
    /* A section that fails here is half filled for good. */
    report->call_feeds = true;
    if (report_choose_sections(report, renderer->shows_long_sections))
        return context->error;
    report->call_feeds = false;
    if (renderer->shows_long_sections)
        report_offer_node_views(report);
    return context_status(context) ? context->error
                                   : renderer_run(renderer, &report->document, write, user);
}

int gpureport_render(gpureport *report, const char *format, gpureport_write_fn write, void *user)
{
    if (report_enter(report, __func__, STEP_BUILT, STEP_BUILT) == 0)
        render(report, format, write, user);
    return report_leave(report);
}
