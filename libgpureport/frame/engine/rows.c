/* Rows of the engine's log table into entries, with exactly one copy of each command's output. */
#include "frame/engine/rows.h"

#include "base/steps.h"
#include "base/timestamp.h"
#include "frame/engine/encoding.h"
#include "frame/engine/failure.h"
#include "frame/engine/message.h"
#include "source/terminal.h"

#define CAUSE_MAX_BYTES 500

struct node_state {
    bool has_lines;      /* the running command was logged line by line, so its copy is not new */
    bool printed_ssh;    /* the node was reached, and its own output speaks of an SSH failure */
    bool in_step;        /* a banner came, and no transition yet */
    uint64_t label_hash; /* of the task whose output is open; 0 under the engine's own labels */
    const char *stderr_line; /* the command's first, which a cut result may lack */
};

struct engine_rows {
    struct arena arena;
    struct context *context;
    const struct sink *sink;
    const char *source;
    struct map nodes;
    struct map_entry last_node;
    struct buffer text, time;
    bool ends_steps; /* some node has a transition, so a step without one is unfinished */
};

enum row_kind {
    ROW_NOISE,
    ROW_STDOUT,
    ROW_STDERR,
    ROW_IMPLIED,
    ROW_TASK, /* output under a label that is not the engine's, such as a task's id */
    ROW_LOGGER,
    ROW_ERROR,
    ROW_BANNER,
    ROW_TRANSITION,
    ROW_COPY
};

static enum row_kind kind_of_label(struct text label)
{
    if (text_is(label, "stdout"))
        return ROW_STDOUT;
    if (text_is(label, "stderr"))
        return ROW_STDERR;
    if (text_is(label, "cowsay"))
        return ROW_BANNER;
    if (text_is(label, "transition-success") || text_is(label, "transition-failed"))
        return ROW_TRANSITION;
    if (text_is(label, "error"))
        return ROW_ERROR;
    if (text_is(label, "verbose") || text_is(label, "plugin-result"))
        return ROW_NOISE;
    /* The step's YAML, or nothing for a command that `apply` ran directly. */
    if (!label.size || text_starts(label, ENGINE_STEP_START))
        return ROW_COPY;
    return text_skip(&label, "log-") && engine_is_logger_level(label) ? ROW_LOGGER : ROW_TASK;
}

/* Whole seconds, on the clock that the row was written in. */
static struct text time_of(struct engine_rows *rows, struct text written)
{
    if (engine_starts_with_time(written, ' ') && !text_ends(written, "M"))
        return text_head(written, ENGINE_TIME_SIZE);
    struct timestamp time;
    buffer_clear(&rows->time);
    if (written.size && timestamp_parse(written, DATE_ORDER_UNKNOWN, &time) == TIMESTAMP_OK)
        timestamp_write_local(&rows->time, time);
    return buffer_text(&rows->time);
}

/* A database keeps the colours and carriage returns that source/ takes out of files. */
static struct text clean_message(struct engine_rows *rows, struct text message)
{
    if (terminal_is_clean(message))
        return message;
    buffer_clear(&rows->text);
    buffer_add(&rows->text, message);
    if (text_ends(message, "\r"))
        buffer_add_byte(&rows->text, '\n');
    if (rows->text.size)
        terminal_clean(rows->text.data, 0, &rows->text.size, true);
    return buffer_text(&rows->text);
}

static struct text first_line(const struct log_row *row)
{
    struct text line = text_head(row->message, text_find_byte(row->message, '\n'));
    engine_skip_prefix(&line, row->node_id);
    return line;
}

static struct node_state *state_of(struct engine_rows *rows, struct text node)
{
    if (!rows->last_node.value || !text_equal(node, rows->last_node.key)) {
        struct map_entry *entry = map_add(&rows->arena, &rows->nodes, node);
        if (!entry)
            return NULL;
        if (!entry->value)
            entry->value = ARENA_NEW(&rows->arena, struct node_state);
        rows->last_node = *entry;
    }
    return rows->last_node.value;
}

static int send_lines(struct engine_rows *rows, const struct log_row *row, struct text node,
                      enum row_kind kind)
{
    struct entry entry = {.kind = ENTRY_LINE,
                          .place = row->place,
                          .node = node,
                          .time = time_of(rows, row->timestamp),
                          .node_implied = kind == ROW_IMPLIED,
                          .is_stderr = kind == ROW_STDERR};
    struct steps_reader steps = {row->line_steps, ',', .line = row->place.line};
    /* The group is no node, but a check that a step prints there must not be lost. */
    const bool checks_only = text_is(row->node_id, ENGINE_GROUP);
    struct text rest = clean_message(rows, row->message);
    int error = 0;
    do {
        entry.text = text_head(rest, text_find_byte(rest, '\n'));
        rest = text_from(rest, entry.text.size + 1);
        engine_skip_prefix(&entry.text, row->node_id);
        if (kind == ROW_COPY && text_is(entry.text, ENGINE_STDERR_MARK))
            entry.is_stderr = true;
        else if (checks_only ? text_starts(entry.text, "%") : kind != ROW_COPY || entry.text.size)
            error = engine_send_line(rows->sink, &entry);
        if (steps_next(&steps))
            entry.place.line = steps.line;
    } while (!error && rest.size);
    return error;
}

static int end_output(struct engine_rows *rows, const struct log_row *row, struct text node,
                      struct node_state *state)
{
    const bool was_open = state->has_lines;
    state->has_lines = false;
    return was_open ? engine_send_output_end(rows->sink, node, row->place) : 0;
}

static bool printed_ssh_failure(const void *user, struct text node)
{
    const struct node_state *state = map_get(&((const struct engine_rows *)user)->nodes, node);
    return state && state->printed_ssh;
}

static int send_failures(const struct engine_rows *rows, const struct log_row *row,
                         struct text message)
{
    const struct failure_reader reader = {rows->sink, printed_ssh_failure, rows};
    return engine_send_failures(&reader, row->place, row->node_id, message);
}

/* `step` is what the node's step has shown; NULL for the group. */
static int send_transition(struct engine_rows *rows, const struct log_row *row, struct text node,
                           const struct node_state *step)
{
    struct log_row clean = *row;
    clean.message = clean_message(rows, row->message);
    const struct text line = first_line(&clean);
    struct entry entry = {.kind = ENTRY_TRANSITION,
                          .place = row->place,
                          .node = node,
                          .actor = row->node_id,
                          .time = time_of(rows, row->timestamp)};
    if (!engine_parse_transition(line, &entry)) {
        context_warn(rows->context, row->place, "garbled transition; only its outcome was read");
        entry.ok = text_is(row->label, "transition-success");
        entry.label = line;
    }
    /* A direct row's label is the step's own, which may hold " [" or " - ". */
    const struct text label = row->label;
    if (!node.size && label.size > entry.label.size && entry.label.size) {
        const struct text whole = text_from(line, (size_t)(entry.label.data - line.data));
        if (text_equal(text_head(whole, label.size), label))
            engine_split_transition(whole, label.size, &entry);
    }
    if (!entry.text.size)
        return engine_send_transition(rows->sink, &entry, false);

    const struct text result =
        text_from(clean.message, (size_t)(entry.text.data - clean.message.data));
    if (!step) {
        const int error = engine_send_transition(rows->sink, &entry, false);
        return error ? error : send_failures(rows, row, result);
    }
    const struct cause cause = cause_of_result(result, row->node_id);
    const bool is_ssh = !step->printed_ssh && engine_is_ssh_failure(entry.text);
    const bool is_cut = text_ends(text_trim_end(result), "...");
    if (!is_ssh)
        entry.text = is_cut && cause.likelihood < CAUSE_STDERR && step->stderr_line
                         ? text_of(step->stderr_line)
                         : cause.line;
    return engine_send_transition(rows->sink, &entry, !is_ssh);
}

static int read_node_row(struct engine_rows *rows, const struct log_row *row, struct text node,
                         enum row_kind kind)
{
    struct node_state *state = state_of(rows, node);
    if (!state)
        return context_out_of_memory(rows->context);
    if (kind != ROW_BANNER && kind != ROW_TRANSITION && (kind == ROW_COPY || !state->has_lines))
        state->printed_ssh = engine_is_ssh_failure(first_line(row));

    const uint64_t label_hash = kind == ROW_TASK ? text_hash(row->label) | 1 : 0;
    int error = label_hash == state->label_hash ? 0 : end_output(rows, row, node, state);
    state->label_hash = label_hash;
    if (kind == ROW_STDERR && !state->stderr_line) {
        const struct text line = text_head(text_trim(first_line(row)), CAUSE_MAX_BYTES);
        state->stderr_line = arena_copy(&rows->arena, line.data, line.size);
    }
    if (kind == ROW_STDOUT || kind == ROW_STDERR || kind == ROW_ERROR || kind == ROW_TASK) {
        state->has_lines |= kind != ROW_ERROR;
        return error ? error : send_lines(rows, row, node, kind);
    }
    if (!error && kind == ROW_COPY && !state->has_lines) {
        state->has_lines = true;
        error = send_lines(rows, row, node, kind);
    }
    if (!error)
        error = end_output(rows, row, node, state);
    if (error || kind == ROW_COPY)
        return error;

    const struct node_state step = *state;
    *state = (struct node_state){.in_step = kind == ROW_BANNER};
    if (kind == ROW_BANNER)
        return 0;
    rows->ends_steps = true;
    const int sent = send_transition(rows, row, node, &step);
    state->printed_ssh = step.printed_ssh; /* the group repeats the cause */
    return sent;
}

static int read_encoded_row(struct engine_rows *rows, const struct log_row *row)
{
    struct entry entry = {.place = row->place};
    if (!engine_decode_entry(row->message, &rows->text, &entry)) {
        context_warn(rows->context, row->place,
                     "skipped a row that is garbled, or that a later gpureport wrote");
        return context_status(rows->context);
    }
    /* Such an entry says for itself how the output ended. */
    struct node_state *state = map_get(&rows->nodes, entry.node);
    if (state && entry.kind != ENTRY_LINE)
        state->has_lines = false;
    return rows->sink->entry(rows->sink->user, &entry);
}

static bool is_transition(struct text message)
{
    return text_starts(message, "Transition SUCCESS: ") ||
           text_starts(message, "Transition FAILED: ");
}

static int read_engine_row(struct engine_rows *rows, const struct log_row *row, enum row_kind kind)
{
    struct text message = row->message;
    const bool is_direct = !engine_skip_prefix(&message, row->node_id);
    const bool is_output = kind == ROW_STDOUT || kind == ROW_STDERR;
    if (kind == ROW_LOGGER) {
        message = clean_message(rows, message);
        engine_parse_logger(message, &message);
        return engine_is_failure(message) ? send_failures(rows, row, message) : 0;
    }
    if (text_is(row->node_id, ENGINE_GROUP)) {
        /* A direct row's label is the user's, and may be any word. */
        if (is_direct ? is_transition(message) : kind == ROW_TRANSITION)
            return send_transition(rows, row, (struct text){0}, NULL);
        return is_output ? send_lines(rows, row, row->node_id, kind) : 0;
    }
    /* The engine always writes the prefix, so this was pushed for a node of the same name. */
    if (is_direct && is_output)
        return read_node_row(rows, row, row->node_id, kind);
    if (!is_direct || !text_is(row->node_id, "cli"))
        return 0;
    if (text_skip(&message, "Starting workflow: "))
        return rows->sink->entry(rows->sink->user, &(struct entry){.kind = ENTRY_WORKFLOW,
                                                                   .place = row->place,
                                                                   .text = text_trim(message)});
    return send_failures(rows, row, message);
}

int engine_rows_read(void *reader, const struct log_row *row)
{
    struct engine_rows *rows = reader;
    if (text_is(row->label, PLACES_LABEL))
        return 0; /* in an export, which is then the input that is cited */
    if (text_is(row->label, ENGINE_IMPLIED_LABEL))
        return send_lines(rows, row, engine_node_of(row->node_id), ROW_IMPLIED);
    /* Lines that an ingest joined are sent as lines, so that a copy is known as the same input. */
    if (rows->sink->row && row->line_steps.size)
        return send_lines(rows, row, engine_node_of(row->node_id), kind_of_label(row->label));
    if (rows->sink->row)
        return rows->sink->row(rows->sink->user, row);
    rows->source = row->place.source;
    if (text_is(row->label, ENGINE_ENTRY_LABEL) && !is_transition(row->message))
        return read_encoded_row(rows, row);

    enum row_kind kind = kind_of_label(row->label);
    const struct text node = engine_node_of(row->node_id);
    if (!node.size && !engine_is_internal(row->node_id))
        context_warn(rows->context, row->place, "skipped a row that names no node");
    if (!node.size)
        return read_engine_row(rows, row, kind);

    if (kind == ROW_TASK || (kind == ROW_COPY && !row->label.size)) {
        struct text message = row->message;
        const bool is_direct = !engine_skip_prefix(&message, row->node_id);
        if (is_transition(row->message))
            kind = ROW_TRANSITION;
        else if (is_direct)
            kind = text_starts(message, "Entering transition: ") ? ROW_NOISE : ROW_TASK;
        else if (!text_starts(row->node_id, ENGINE_NODE_PREFIX))
            kind = ROW_NOISE; /* another of the engine's actors */
    }
    return kind == ROW_NOISE || kind == ROW_LOGGER ? 0 : read_node_row(rows, row, node, kind);
}

struct engine_rows *engine_rows_new(struct context *context, const struct sink *sink)
{
    struct engine_rows *rows = arena_resize(&context->arena, NULL, sizeof *rows);
    if (!rows) {
        context_out_of_memory(context);
        return NULL;
    }
    *rows = (struct engine_rows){.arena.parent = &context->arena, .context = context, .sink = sink};
    rows->text.arena = rows->time.arena = &rows->arena;
    return rows;
}

int engine_rows_end(struct engine_rows *rows)
{
    struct text first = {0};
    size_t count = 0;
    for (size_t i = 0; rows->ends_steps && i < rows->nodes.entries.count; i++) {
        const struct map_entry *entry = &rows->nodes.entries.items[i];
        const struct node_state *state = entry->value;
        if (state && state->in_step && (!count++ || text_compare_natural(entry->key, first) < 0))
            first = entry->key;
    }
    const int error = engine_send_unfinished(rows->context, rows->sink, rows->source, first, count);
    return error ? error : context_status(rows->context);
}

void engine_rows_free(struct engine_rows *rows)
{
    if (!rows)
        return;
    arena_free(&rows->arena);
    arena_release(&rows->context->arena, rows);
}
