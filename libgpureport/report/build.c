/* From facts to the verdict, the document and its rendering. */
#include "facts/telemetry/usage.h"
#include "parse/dispatch.h"
#include "render/render.h"
#include "report/report.h"
#include "report/runs/runs.h"
#include "rules/rules.h"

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

int report_conclude(gpureport *report)
{
    struct context *context = &report->context;
    if (report->step == STEP_EMITTING)
        return context_status(context);
    dispatch_free(report->dispatch); /* its memory is of more use to the rules and sections */
    report->dispatch = NULL;
    report->facts.run.inputs = report->inputs;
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
    if (!context_status(context))
        rules_conclude(report->rules, report->older ? &report->older->facts : NULL);
    if (!context_status(context))
        rules_assess(report->rules);
    report->step = STEP_EMITTING;
    return context_status(context);
}

static void emit(gpureport *report, struct listed_section *listed)
{
    const struct section *section = listed->section;
    if (listed->group || context_status(&report->context))
        return;
    listed->group = document_new_group(&report->context, listed->key, section->definition.title);
    if (!listed->group)
        return;
    const int result =
        section->definition.emit(report, section->state, listed->argument, &listed->group->block);
    listed->has_data = result != GPUREPORT_NO_DATA;
    part_check_hints(listed->group, section->definition.name);
    report_section_result(report, section, result);
}

/* Whoever filters a section wants to see it. The cluster is chosen for other sections too. */
static bool is_filtered(const gpureport *report, const struct gpureport_section *section)
{
    for (size_t i = 0; i < report->context.options.entries.count; i++) {
        struct text key = report->context.options.entries.items[i].key;
        if (text_skip(&key, section->name) && text_skip(&key, ".") && !text_is(key, "cluster"))
            return true;
    }
    return false;
}

static bool is_optional(const gpureport *report, const struct listed_section *listed)
{
    const struct gpureport_section *section = &listed->section->definition;
    return report->listed_by_default && section->flags & GPUREPORT_SECTION_LONG &&
           !is_filtered(report, section);
}

/* Long sections cost time and memory, so they are emitted only once a format shows them. */
static int choose_sections(gpureport *report, bool with_long)
{
    bool has_data = false;
    for (size_t i = 0; i < report->listed.count; i++) {
        struct listed_section *listed = &report->listed.items[i];
        if (is_optional(report, listed))
            continue;
        emit(report, listed);
        has_data |= listed->has_data;
    }
    report->document.sections.count = 0;
    for (size_t i = 0; i < report->listed.count; i++) {
        struct listed_section *listed = &report->listed.items[i];
        if (is_optional(report, listed) && has_data && !with_long)
            continue;
        emit(report, listed);
        const struct document_section shown = {listed->group, listed->has_data, listed->named};
        if (listed->has_data || listed->named)
            VECTOR_PUSH(&report->context.arena, &report->document.sections, shown);
    }
    return context_status(&report->context);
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
    if (report_conclude(report) || runs_visit_own(report) || choose_sections(report, false))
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
    if (choose_sections(report, renderer->shows_long_sections))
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
