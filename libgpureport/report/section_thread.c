#include "report/section_thread.h"

#include "sections/builtin.h"

static void *emit_sections(void *user)
{
    struct section_thread *sections = user;
    const gpureport *report = sections->report;

    for (const struct gpureport_section *const *it = sections_that_need_no_rules; *it; it++)
        for (size_t i = 0; i < report->listed.count; i++)
            if (report->listed.items[i].section->definition.emit == (*it)->emit)
                report_emit_section(&sections->handle, &report->listed.items[i]);
    return NULL;
}

void section_thread_start(struct section_thread *sections, gpureport *report)
{
    /* At this step the tables leave out what the rules set. */
    *sections = (struct section_thread){
        report, .handle = {.step = STEP_INSPECTING, .depth = 1, .facts = report->facts}};
    sections->handle.facts.context = &sections->handle.context;
    /* A nodelist takes nodes away after the rules. */
    sections->is_running = !context_status(&report->context) &&
                           report->facts.nodes.count >= THREAD_FROM_NODES &&
                           !report->facts.nodelist.names.entries.count &&
                           thread_start(&sections->thread, emit_sections, sections);
}

void section_thread_end(struct section_thread *sections)
{
    gpureport *report = sections->report;
    struct context *own = &sections->handle.context;

    if (!sections->is_running)
        return;
    pthread_join(sections->thread, NULL);
    for (size_t i = 0; i < report->listed.count; i++) {
        struct part *group = report->listed.items[i].group;
        if (group && group->context == own)
            part_move(group, &report->context);
    }
    if (own->error && !own->arena.failed)
        context_fail(&report->context, own->error, "%s", own->message);
    arena_adopt(&report->context.arena, &own->arena);
}
