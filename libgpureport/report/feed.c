/* Everyone who reads a node's lines gets them from here, in one pass over the log. */
#include "parse/dispatch.h"
#include "report/parser_thread.h"
#include "report/report.h"
#include "rules/rules.h"

static void feed_sections(gpureport *report, const struct entry *entry)
{
    struct buffer *strings = &report->fed_line;
    const struct text parts[] = {entry->node, entry->time, entry->text};
    buffer_clear(strings);
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        buffer_add(strings, parts[i]);
        buffer_add_byte(strings, '\0');
    }
    if (context_status(&report->context))
        return;
    const char *time = strings->data + entry->node.size + 1;
    const struct gpureport_record line = {
        .size = sizeof line,
        .node = strings->data,
        .label = entry->is_stderr ? "stderr" : "stdout",
        .time = entry->time.size ? time : NULL,
        .message = time + entry->time.size + 1,
        .message_size = entry->text.size,
        .source = entry->place.source,
        .line = entry->place.line,
    };
    report->fed_place = entry->place;
    for (size_t i = 0; i < report->fed_sections.count; i++) {
        const struct section *section = report->fed_sections.items[i];
        const int result = section->definition.feed(report, section->state, &line);
        if (report_section_result(report, section, result))
            return;
        struct node *node =
            result == GPUREPORT_LINE_USED ? facts_node(&report->facts, entry->node) : NULL;
        if (node) {
            node->answered = report->facts.recognised = true;
            suspect_clear(&report->facts, dispatch_origin(report->dispatch));
        }
    }
}

void report_watch_line(void *user, const struct entry *line)
{
    gpureport *report = user;
    if (report->watches_lines)
        rules_watch_line(report->rules, dispatch_origin(report->dispatch), line->node, line->text);
    if (report->fed_sections.count)
        feed_sections(report, line);
}

bool report_start_parser_thread(gpureport *report, struct parser_thread *parsers)
{
    /* Sections are fed on the caller's thread, an ingest takes rows, and reads may be nested. */
    if (report->fed_sections.count || report->sink.row || report->parser_thread)
        return false;
    parser_thread_start(parsers, &report->context, report->dispatch, !report->shares_processors);
    report->parser_thread = parsers;
    return true;
}

void report_end_parser_thread(gpureport *report)
{
    parser_thread_end(report->parser_thread);
    report->parser_thread = NULL;
}

int gpureport_warn(gpureport *report, const char *message)
{
    if (report_enter(report, __func__, STEP_FEEDING, STEP_EMITTING) == 0)
        context_warn(&report->context,
                     report->step == STEP_FEEDING ? report->fed_place : (struct place){0}, "%s",
                     message ? message : "");
    return report_leave(report);
}
