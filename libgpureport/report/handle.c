/* The handle's life. */
#include <dlfcn.h>
#include <stdlib.h>

#include "parse/dispatch.h"
#include "report/report.h"
#include "report/runs/runs.h"
#include "rules/rules.h"
#include "sections/builtin.h"

const char *gpureport_collector_script(void)
{
    extern const unsigned char collector_script[];
    return (const char *)collector_script;
}

gpureport *gpureport_new(void)
{
    gpureport *report = calloc(1, sizeof *report);
    if (!report)
        return NULL;
    report->facts.context = report->document.context = &report->context;
    report->facts.probing_arena.parent = &report->context.arena;
    report->author = &report->program;
    report->fed_line.arena = &report->context.arena;
    if (sections_add_builtin(report) == 0)
        return report;
    gpureport_free(report);
    return NULL;
}

void gpureport_free(gpureport *report)
{
    if (!report)
        return;
    report_drop_pushed(report);
    report_drop_ingest(report);
    runs_free(report->runs);
    rules_free(report->rules);
    dispatch_free(report->dispatch);
    for (size_t i = 0; i < report->sections.count; i++) {
        const struct section *section = report->sections.items[i];
        if (section->started && section->definition.finish)
            section->definition.finish(section->state);
    }
    for (size_t i = 0; i < report->plugins.count; i++)
        if (report->plugins.items[i])
            dlclose(report->plugins.items[i]);
    arena_free(&report->facts.probing_arena);
    arena_free(&report->context.arena);
    free(report);
}
