/* Rows that an engine hands over from memory, which are read as rows of its table. */
#include <errno.h>
#include <inttypes.h>

#include "base/options.h"
#include "frame/engine/message.h"
#include "frame/engine/rows.h"
#include "parse/dispatch.h"
#include "report/report.h"
#include "report/retries.h"

/* The id that the engine's table would have for the record's node. */
static struct text node_id_of(gpureport *report, struct text name, struct buffer *scratch)
{
    if (option_bool(&report->context, "node-prefix", true) || !engine_is_source(name))
        return name;
    return text_of(buffer_format(scratch, ENGINE_NODE_PREFIX "%.*s", TEXT_ARGS(name)));
}

/* Takes off what node_id_of() put before an actor's name. */
static int take_entry(void *user, const struct entry *entry)
{
    gpureport *report = user;
    struct entry named = *entry;
    if (entry->kind == ENTRY_TRANSITION && entry->node.size &&
        !option_bool(&report->context, "node-prefix", true))
        named.actor = entry->node;
    return report->sink.entry(report->sink.user, &named);
}

static int push_outcome(gpureport *report, const struct gpureport_record *record,
                        const struct log_row *row)
{
    struct buffer cause = {.arena = &report->context.arena}, scratch = cause;
    struct entry entry = {
        .place = row->place, .node = engine_node_of(row->node_id), .text = row->message};
    struct log_row ending;

    if (!entry.node.size)
        entry.node = row->node_id;
    if (record->outcome == GPUREPORT_EXITED) {
        entry.kind = record->exit_code ? ENTRY_EXIT : ENTRY_OUTPUT_END;
        entry.text =
            text_of(record->exit_code
                        ? buffer_format(&cause, "exited with exit code %" PRId32, record->exit_code)
                        : NULL);
    } else {
        entry.kind = record->outcome == GPUREPORT_TIMED_OUT ? ENTRY_TIMEOUT : ENTRY_UNREACHABLE;
        if (!entry.text.size)
            entry.text =
                text_of(entry.kind == ENTRY_TIMEOUT ? "command timeout" : "it did not answer");
    }
    engine_row_of_entry(&entry, &scratch, &ending);
    ending.timestamp = row->timestamp;
    const int error = engine_rows_read(report->pushed, &ending);
    buffer_release(&scratch);
    buffer_release(&cause);
    return error;
}

static int check_record(struct context *context, const struct gpureport_record *record)
{
    if (!record->node || !record->node[0] || (!record->message && record->message_size))
        return context_fail(context, -EINVAL, "a record needs a node and a message");
    if (record->outcome < 0 || record->outcome > GPUREPORT_TIMED_OUT ||
        (record->exit_code && record->outcome != GPUREPORT_EXITED))
        return context_fail(context, -EINVAL,
                            "a record's outcome is 0 or an enum gpureport_outcome, and only "
                            "GPUREPORT_EXITED has an exit code");
    if (record->attempt && !record->command)
        return context_fail(context, -EINVAL, "a record with an attempt needs its command's name");
    return 0;
}

/* Its `line` is its place among the pushed rows. */
static int read_record(void *user, const struct gpureport_record *record)
{
    gpureport *report = user;
    struct context *context = &report->context;
    struct buffer node_id = {.arena = &context->arena};
    struct log_row row = {
        .place = {"pushed rows", record->line},
        .timestamp = text_of(record->time),
        .node_id = node_id_of(report, text_of(record->node), &node_id),
        .label = text_of(record->label),
        .level = TEXT("INFO"),
        .message = record->message_size ? (struct text){record->message, record->message_size}
                                        : text_of(record->message ? record->message : ""),
    };
    /* The engine's command line logs its own rows with no label. */
    if (!record->label && !text_is(row.node_id, "cli"))
        row.label = TEXT("stdout");
    const bool is_output = !record->outcome || (record->outcome == GPUREPORT_EXITED &&
                                                (row.message.size || !record->exit_code));
    if ((!is_output || engine_rows_read(report->pushed, &row) == 0) && record->outcome)
        push_outcome(report, record, &row);
    buffer_release(&node_id);
    return context_status(context);
}

static int push(gpureport *report, const struct gpureport_record *given)
{
    struct context *context = &report->context;
    struct gpureport_record record;

    if (report_start(report) ||
        report_copy_struct(report, "gpureport_record", &record, sizeof record, given) ||
        check_record(context, &record))
        return context->error;
    report->push_sink =
        report->ingest ? report->sink : (struct sink){.entry = take_entry, .user = report};
    if (!report->pushed && !(report->pushed = engine_rows_new(context, &report->push_sink)))
        return context_status(context);
    record.line = ++report->pushed_count;
    return record.command || report->held ? retries_hold(context, &report->held, &record)
                                          : read_record(report, &record);
}

int gpureport_push(gpureport *report, const struct gpureport_record *record)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_FEEDING) == 0)
        push(report, record);
    return report_leave(report);
}

void report_drop_pushed(gpureport *report)
{
    retries_free(report->held);
    engine_rows_free(report->pushed);
    report->held = NULL;
    report->pushed = NULL;
}

int report_end_pushed(gpureport *report)
{
    if (report->pushed && retries_replay(report->held, read_record, report) == 0 &&
        engine_rows_end(report->pushed) == 0)
        dispatch_end_input(report->dispatch);
    report_drop_pushed(report);
    return context_status(&report->context);
}
