/* Options, and the step from configuring to feeding. */
#include "base/options.h"
#include "frame/frame.h"
#include "parse/dispatch.h"
#include "render/render.h"
#include "report/report.h"
#include "report/runs/runs.h"
#include "rules/rules.h"

static const char *const general_options[] = {
    "sections",           "workflow",   "title",       "node",
    "input-format",       "date-order", "node-prefix", "prometheus-step",
    "prometheus-timeout", "nodelist",   "history",     NULL};

/* An option that ends in '*' stands for every key that starts with the rest of it. */
static bool is_listed(const char *const *options, struct text key)
{
    for (size_t i = 0; options && options[i]; i++) {
        struct text option = text_of(options[i]);
        if (text_chop(&option, "*")
                ? key.size > option.size && text_equal(text_head(key, option.size), option)
                : text_equal(key, option))
            return true;
    }
    return false;
}

static bool is_format_option(struct text key)
{
    struct text format, option;
    const struct renderer *renderer =
        text_split(key, ".", &format, &option) ? renderer_find(format) : NULL;
    return renderer && is_listed(renderer->options, option);
}

static int check_key(gpureport *report, const char *key)
{
    struct context *context = &report->context;
    const struct text whole = text_of(key);
    if (is_listed(general_options, whole) || is_listed(rules_options, whole) ||
        is_listed(log_table_options, whole) || is_format_option(whole))
        return 0;
    struct text name, option;
    const struct section *section =
        text_split(whole, ".", &name, &option) ? report_find_section(report, name) : NULL;
    if (!section)
        return context_fail(context, -EINVAL, "unknown option '%s'; see 'gpureport list sections'",
                            key);
    const char *const *options = section->definition.options;
    if (is_listed(options, option))
        return 0;

    struct buffer known = {.arena = &context->arena};
    for (size_t i = 0; options && options[i]; i++)
        buffer_printf(&known, "%s%s", i ? ", " : "", options[i]);
    return context_fail(context, -EINVAL, "unknown option '%s'; %s has %s", key,
                        section->definition.name, known.size ? buffer_string(&known) : "none");
}

int gpureport_set(gpureport *report, const char *key, const char *value)
{
    /* A format's options only matter when it is rendered, and "node" when an input is read. */
    const enum report_step last = is_format_option(text_of(key)) ? STEP_BUILT
                                  : string_equal(key, "node")    ? STEP_FEEDING
                                                                 : STEP_CONFIGURING;
    if (report_enter(report, __func__, STEP_CONFIGURING, last) == 0) {
        if (!key || !value)
            context_fail(&report->context, -EINVAL, "gpureport_set() needs a key and a value");
        else if (string_equal(key, "node") && !value[0])
            context_fail(&report->context, -EINVAL, "a node's name cannot be empty");
        else if (check_key(report, key) == 0)
            option_set(&report->context, key, value);
    }
    return report_leave(report);
}

const char *gpureport_get(const gpureport *report, const char *key)
{
    return report ? option_text(&report->context, key) : NULL;
}

int gpureport_on_progress(gpureport *report, gpureport_progress_fn progress, void *user)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_FEEDING) == 0) {
        report->context.progress = progress;
        report->context.progress_user = user;
    }
    return report_leave(report);
}

static int start_section(gpureport *report, struct section *section)
{
    section->state = section->user;
    if (section->definition.start) {
        const int result = section->definition.start(report, section->user, &section->state);
        section->started = result >= 0;
        if (report_section_result(report, section, result))
            return report->context.error;
    }
    section->started = true;
    if (section->definition.feed)
        VECTOR_PUSH(&report->context.arena, &report->fed_sections, section);
    return context_status(&report->context);
}

int report_start(gpureport *report)
{
    struct context *context = &report->context;
    if (report->depth > 1)
        return context_fail(context, -EINVAL, "a callback cannot feed or build its own report");
    report->call_feeds = true;
    if (report->step != STEP_CONFIGURING)
        return 0;
    report->step = STEP_FEEDING;

    const char *format = option_text(context, "input-format");
    if ((format && framing_check_format(context, format)) ||
        (!report->parent && report_list_sections(report)) || runs_start(report))
        return context->error;
    nodelist_read(context, "nodelist", &report->facts.nodelist);
    for (size_t i = 0; !report->parent && i < report->sections.count; i++) {
        const struct section *section = report->sections.items[i];
        report->plugin_rules.has_undeclared |=
            (section->definition.feed || section->definition.inspect) &&
            !section->author->declares_rules;
    }
    report->facts.range = option_time_range(context);
    report->dispatch = dispatch_new(&report->facts);
    report->sink = (struct sink){.entry = dispatch_entry, .user = report->dispatch};
    report->rules = report->dispatch ? rules_new(&report->facts, &report->plugin_rules) : NULL;
    if (context_status(context) || report_load_mappings(report))
        return context->error;
    report->watches_lines = rules_watch_lines(report->rules);
    for (size_t i = 0; i < report->sections.count && !context_status(context); i++)
        start_section(report, report->sections.items[i]);
    if (report->watches_lines || report->fed_sections.count)
        dispatch_watch(report->dispatch, report_watch_line, report);
    return context_status(context);
}
