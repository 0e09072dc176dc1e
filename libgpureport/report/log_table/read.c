/* One session of a log table as a report's input. */
#include <inttypes.h>

#include "base/options.h"
#include "frame/engine/message.h"
#include "frame/engine/rows.h"
#include "parse/dispatch.h"
#include "report/log_table/ingest.h"
#include "report/log_table/select.h"
#include "report/parser_thread.h"
#include "report/runs/runs.h"

struct session_read {
    gpureport *report;
    struct place place;
    struct store_session session;
    struct context *context; /* with the sink, of the rows */
    const struct sink *sink;
    struct engine_rows *rows;
    struct map input_names; /* how often each has come */
};

static int send(const struct session_read *read, enum entry_kind kind, struct text node,
                const char *text)
{
    const struct sink *sink = &read->report->sink;
    const struct entry entry = {
        .kind = kind, .place = read->place, .node = node, .text = text_of(text)};
    return sink->entry(sink->user, &entry);
}

/* As an entry, a gap also outlives being ingested into another table. */
static void send_gap(const struct session_read *read, const char *what)
{
    send(read, ENTRY_GAP, (struct text){0},
         arena_printf(&read->report->context.arena, "session %" PRId64 " %s", read->session.id,
                      what));
}

/* Many writers call theirs "stdin", and the order of facts goes by which input they are from. */
static const char *start_input(void *user, struct text name)
{
    struct session_read *read = user;
    struct context *context = &read->report->context;
    if (read->report->parser_thread)
        parser_thread_catch_up(read->report->parser_thread);
    size_t *count = map_ensure(&context->arena, &read->input_names, name, sizeof *count);
    if (count && (*count)++)
        name = text_of(arena_printf(&context->arena, "%.*s (%zu)", TEXT_ARGS(name), *count));
    return context_intern(context, name);
}

static int take_row(void *user, const struct log_row *row)
{
    struct session_read *read = user;
    if (!read->rows)
        read->rows = engine_rows_new(read->context, read->sink);
    return read->rows ? engine_rows_read(read->rows, row) : context_status(read->context);
}

/* A row of node_results says what the group's logger does, and is read as its row. */
static int take_failure(void *user, struct text node_id, struct text reason)
{
    struct session_read *read = user;
    struct buffer message = {.arena = &read->context->arena};

    buffer_printf(&message, "Failed on %.*s: %.*s", TEXT_ARGS(node_id), TEXT_ARGS(reason));
    const int error = take_row(read, &(struct log_row){.place = read->place,
                                                       .node_id = TEXT(ENGINE_GROUP),
                                                       .label = TEXT("log-WARNING"),
                                                       .level = TEXT("WARN"),
                                                       .message = buffer_text(&message)});
    buffer_release(&message);
    return error;
}

/* Each ingested input ends as it did when it was a file of its own. */
static int end_input(void *user)
{
    struct session_read *read = user;
    gpureport *report = read->report;
    if (read->rows && engine_rows_end(read->rows) == 0) {
        if (report->parser_thread)
            parser_thread_catch_up(report->parser_thread);
        if (report->ingest)
            ingest_end_input(report->ingest);
        else
            dispatch_end_input(report->dispatch);
    }
    engine_rows_free(read->rows);
    read->rows = NULL;
    return context_status(read->context);
}

static void judge_status(const struct session_read *read)
{
    struct context *context = &read->report->context;
    const char *status = read->session.status;
    if (!status || text_is_nocase(text_of(status), "COMPLETED"))
        return;
    if (!text_is_nocase(text_of(status), "RUNNING"))
        send_gap(read,
                 arena_printf(&context->arena,
                              "ended as %s, so it may lack nodes or steps; run it again", status));
    else if (option_bool(context, "allow-running", false))
        context_warn(context, read->place, "session %" PRId64 " is still RUNNING",
                     read->session.id);
    else
        send_gap(read, "is still RUNNING, so it may lack nodes or steps; report again when it "
                       "has ended, or pass --allow-running");
}

/* Rows that an ingest left on a shard are harmless once their nodes have been sent again. */
static void judge_completeness(const struct session_read *read, const struct store_reader *reader)
{
    struct context *context = &read->report->context;
    bool lacks_node = false;
    for (size_t i = 0; i < reader->stray_nodes.entries.count; i++) {
        const struct text node = engine_node_of(reader->stray_nodes.entries.items[i].key);
        lacks_node |= node.size && !facts_find_node(&read->report->facts, node);
    }
    read->report->facts.run.lost_rows |= reader->missing_rows || lacks_node;
    if (reader->missing_rows)
        send_gap(read, arena_printf(&context->arena,
                                    "is incomplete: %" PRIu64 " of its rows are missing; restore "
                                    "them, or prune the session and ingest it again",
                                    reader->missing_rows));
    if (lacks_node)
        send_gap(read, "is incomplete: an ingest did not finish; send its input again");
    else if (reader->stray_nodes.entries.count)
        context_warn(context, read->place, "left out rows that belong to no finished ingest");
}

static void describe_run(const struct session_read *read)
{
    struct run *run = &read->report->facts.run;
    run->session_id = reading_of((double)read->session.id);
    run->session_status = read->session.status;
    run->started_at = read->session.started_at;
    run->session_workflow = read->session.workflow;
    /* The log's own word comes first, so that a table and its export agree. */
    if (!run->workflow_file && !read->session.ingested && read->session.workflow)
        send(read, ENTRY_WORKFLOW, (struct text){0}, read->session.workflow);
}

/* An ingest takes one session of a log table, and must not seem to have copied all of them. */
static void warn_of_other_sessions(const struct session_read *read, struct store *store)
{
    struct context *context = &read->report->context;
    store_sessions all = {0};
    if (!read->report->ingest || option_text(context, "session"))
        return;
    if (store_list(store, &all) == 0 && all.count > 1)
        context_warn(context, read->place,
                     "took only session %" PRId64 " of its %zu; --session takes another",
                     read->session.id, all.count);
    VECTOR_RELEASE(&context->arena, &all);
}

static int read_rows(struct session_read *read, struct store *store, struct store_reader *reader)
{
    struct parser_thread parsers;
    const bool is_threaded = report_start_parser_thread(read->report, &parsers);
    reader->context = read->context = is_threaded ? &parsers.context : &read->report->context;
    read->sink = is_threaded ? &parsers.sink : &read->report->sink;
    if (store_read(store, &read->session, reader) == 0)
        end_input(read);
    engine_rows_free(read->rows);
    if (is_threaded)
        report_end_parser_thread(read->report);
    return context_status(&read->report->context);
}

int report_read_session(gpureport *report, struct store *store, const char *database,
                        const struct store_session *session)
{
    struct context *context = &report->context;
    struct session_read read = {report, {store_name(store), 0}, .session = *session};
    struct store_reader reader = {.row = take_row,
                                  .input_start = start_input,
                                  .input_end = end_input,
                                  .failure = take_failure,
                                  .user = &read,
                                  .all_columns = report->sink.row != NULL};
    const uint32_t first_source = (uint32_t)report->facts.sources.entries.count + 1;
    VECTOR_PUSH(&context->arena, &report->inputs, store_name(store));
    if (read_rows(&read, store, &reader))
        return context_status(context);
    describe_run(&read);
    judge_status(&read);
    judge_completeness(&read, &reader);
    warn_of_other_sessions(&read, store);
    return runs_note_session(report, store, database, session, first_source);
}

int report_read_log_table(gpureport *report, const char *source)
{
    struct store *store = store_open(&report->context, source, STORE_READ);
    struct store_session session;
    if (store && log_table_choose(&report->context, store, &session) == 0)
        report_read_session(report, store, source, &session);
    store_close(store);
    return context_status(&report->context);
}
