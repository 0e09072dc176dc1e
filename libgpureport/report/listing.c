/* Which sections a report shows, and in what order. */
#include "base/options.h"
#include "report/report.h"

int report_list_section(gpureport *report, struct text entry, bool named)
{
    struct context *context = &report->context;
    struct text name = entry, argument = {0};
    const bool has_argument = text_split(entry, ":", &name, &argument);
    struct section *section = report_find_section(report, name);
    if (!section)
        return context_fail(context, -EINVAL,
                            "unknown section '%.*s'; see 'gpureport list sections'",
                            TEXT_ARGS(name));
    if (has_argument &&
        (!argument.size || !(section->definition.flags & GPUREPORT_SECTION_TAKES_ARGUMENT)))
        return context_fail(context, -EINVAL, "write the section '%.*s' as '%s'", TEXT_ARGS(entry),
                            section->definition.name);

    const char *key = context_intern(context, entry);
    for (size_t i = 0; i < report->listed.count; i++)
        if (report->listed.items[i].key == key)
            return 0;
    const struct listed_section listed = {
        .section = section,
        .argument = has_argument ? context_intern(context, argument) : NULL,
        .key = key,
        .named = named,
    };
    VECTOR_PUSH(&context->arena, &report->listed, listed);
    return context_status(context);
}

int report_list_sections(gpureport *report)
{
    struct context *context = &report->context;
    const char *names = option_text(context, "sections");
    if (report_load_workflow(report, !names))
        return context->error;
    for (struct text rest = text_of(names), entry; text_next(&rest, ',', &entry);)
        if (report_list_section(report, text_trim(entry), true))
            return context->error;

    report->listed_by_default = report->listed.count == 0;
    for (size_t i = 0; report->listed_by_default && i < report->sections.count; i++)
        if (!(report->sections.items[i]->definition.flags & GPUREPORT_SECTION_ON_REQUEST))
            report_list_section(report, text_of(report->sections.items[i]->definition.name), false);
    return context_status(context);
}
