/* Has the listed sections fill their groups, and chooses those that the document shows. */
#include "report/report.h"

void report_emit_section(gpureport *handle, struct listed_section *listed)
{
    const struct section *section = listed->section;
    if (context_status(&handle->context) || atomic_exchange(&listed->is_taken, true))
        return;
    listed->group = document_new_group(&handle->context, listed->key, section->definition.title);
    if (!listed->group)
        return;
    const int result =
        section->definition.emit(handle, section->state, listed->argument, &listed->group->block);
    listed->has_data = result != GPUREPORT_NO_DATA;
    part_check_hints(listed->group, section->definition.name);
    report_section_result(handle, section, result);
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

void report_emit_usual_sections(gpureport *report)
{
    for (size_t i = 0; i < report->listed.count; i++)
        if (!is_optional(report, &report->listed.items[i]))
            report_emit_section(report, &report->listed.items[i]);
}

int report_choose_sections(gpureport *report, bool with_long)
{
    bool has_data = false;

    for (size_t i = 0; i < report->listed.count; i++)
        has_data |=
            report->listed.items[i].has_data && !is_optional(report, &report->listed.items[i]);
    report->document.sections.count = 0;
    for (size_t i = 0; i < report->listed.count; i++) {
        struct listed_section *listed = &report->listed.items[i];
        if (is_optional(report, listed) && has_data && !with_long)
            continue;
        report_emit_section(report, listed);
        const struct document_section shown = {listed->group, listed->has_data, listed->named};
        if (listed->has_data || listed->named)
            VECTOR_PUSH(&report->context.arena, &report->document.sections, shown);
    }
    return context_status(&report->context);
}
