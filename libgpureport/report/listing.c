/* Which sections a report shows, and in what order. */
#include "base/options.h"
#include "report/report.h"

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
