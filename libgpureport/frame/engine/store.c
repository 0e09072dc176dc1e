/* The store's text log: "TIME LEVEL node_id [label] message", where the last two may span lines. */
#include "frame/engine/store.h"

#include "base/limits.h"
#include "frame/engine/message.h"
#include "frame/engine/rows.h"
#include "frame/frames.h"

struct store_reader {
    struct engine_rows *rows;
    struct buffer row; /* the lines so far of the row that started at `row_line` */
    uint64_t row_line;
    size_t source_at, source_size;
    bool in_piece, in_garble;
    bool is_multiplexed; /* so every further line of the row starts with "[source] " */
};

bool engine_take_level(struct text *line, struct text *level)
{
    if (!text_next_word(line, level))
        return false;
    *line = text_trim_start(*line);
    return text_is(*level, "INFO") || text_is(*level, "WARN") || text_is(*level, "ERROR") ||
           text_is(*level, "DEBUG");
}

bool engine_yields(struct frame_input *input, const struct source_line *line, bool in_direct_row)
{
    if (text_starts(line->text, "["))
        return false;
    if (in_direct_row) /* which may quote any output, but seldom a marker or a result's heading */
        return (text_has(line->text, "GPU INFO") || text_has(line->text, " | rc=") ||
                text_has(line->text, " MiB, ")) &&
               frame_yields(input, line, IN_OUTPUT);
    return frame_yields(input, line, AMONG_MESSAGES);
}

bool engine_parse_heading(struct text line, struct row_heading *heading)
{
    if (!engine_starts_with_time(line, 'T') || !text_next_word(&line, &heading->time) ||
        !engine_take_level(&line, &heading->level) || !text_next_word(&line, &heading->source))
        return false;
    heading->rest = text_from(line, 1);
    return true;
}

enum frame_match engine_match_heading(const struct row_heading *heading, enum frame_match best)
{
    /* Any program's log may have these two sources. */
    const bool is_common = text_is(heading->source, "cli") || text_is(heading->source, "system");

    if (best == FRAME_CERTAIN || !engine_is_source(heading->source))
        return best;
    return !is_common || text_has_nocase(heading->rest, "workflow") ||
                   text_has(heading->rest, ENGINE_NODE_PREFIX)
               ? FRAME_CERTAIN
               : FRAME_LIKELY;
}

/* A log that `tail` cut starts inside one row; a torn file starts with a whole console log. */
static enum frame_match recognise(const struct text *lines, size_t count)
{
    struct text first_source = {0};
    enum frame_match best = FRAME_NO;
    for (size_t i = 0; i < count; i++) {
        struct row_heading heading;
        struct text source, text;
        if (engine_parse_heading(lines[i], &heading))
            best = engine_match_heading(&heading, best);
        if (!engine_split_prefix(lines[i], &source, &text))
            continue;
        if ((first_source.size && !text_equal(source, first_source)) ||
            text_starts(text, "Transition "))
            break;
        first_source = source;
    }
    return best;
}

/* Where "] [source]" closes a multiplexed row's label, whatever brackets the label holds. */
static size_t find_label_end(struct text text, struct text source)
{
    for (size_t at = 0;; at++) {
        const size_t found = text_find_byte(text_from(text, at), ']');
        if (found == TEXT_NOT_FOUND)
            return found;
        at += found;
        struct text after = text_from(text, at + 1);
        if (text_skip(&after, " ") && engine_skip_prefix(&after, source))
            return at;
    }
}

/* Returns whether the row is multiplexed. */
static bool split_label(struct text rest, struct log_row *row)
{
    row->message = rest;
    struct text after = rest;
    if (engine_skip_prefix(&after, row->node_id))
        return true;
    if (!text_skip(&rest, "["))
        return false;
    size_t end = find_label_end(rest, row->node_id);
    const bool is_multiplexed = end != TEXT_NOT_FOUND;
    if (!is_multiplexed)
        end = text_find(rest, "] Transition ");
    if (end == TEXT_NOT_FOUND)
        end = text_find(rest, "] ");
    if (end != TEXT_NOT_FOUND) {
        row->label = text_head(rest, end);
        row->message = text_from(rest, end + 2);
    }
    return is_multiplexed;
}

static int send_row(const struct frame_input *input, struct store_reader *reader)
{
    struct row_heading heading;
    if (!engine_parse_heading(buffer_text(&reader->row), &heading))
        return 0;
    char time[ENGINE_TIME_SIZE];
    memcpy(time, heading.time.data, sizeof time);
    time[10] = ' ';
    struct log_row row = {.place = {input->source, reader->row_line},
                          .timestamp = {time, sizeof time},
                          .node_id = heading.source,
                          .level = heading.level};
    if (split_label(heading.rest, &row)) {
        row.action_name = TEXT("output");
        row.exit_code = row.duration_ms = TEXT("0");
    }
    buffer_clear(&reader->row);
    return engine_rows_read(reader->rows, &row);
}

static struct text row_source(const struct store_reader *reader)
{
    return text_head(text_from(buffer_text(&reader->row), reader->source_at), reader->source_size);
}

static int add_to_row(struct frame_input *input, struct store_reader *reader, struct text text)
{
    if (reader->row.size + text.size > LIMIT_RECORD_BYTES)
        return context_fail_at(input->context, -E2BIG,
                               (struct place){input->source, reader->row_line},
                               "this row is past the limit of %zu MiB; have the command print less",
                               LIMIT_RECORD_BYTES / MIB);
    buffer_add(&reader->row, text);
    return context_status(input->context);
}

static int continue_row(struct frame_input *input, struct store_reader *reader,
                        const struct source_line *line)
{
    struct text text = line->text;
    if (!reader->row.size ||
        (reader->is_multiplexed && !engine_skip_prefix(&text, row_source(reader)))) {
        if (!reader->in_garble && text_trim(text).size)
            context_warn(input->context, (struct place){input->source, line->number},
                         "skipped a line that is no part of a row");
        reader->in_garble = true;
        return context_status(input->context);
    }
    reader->in_garble = false;
    if (!reader->is_multiplexed)
        reader->is_multiplexed = find_label_end(text, row_source(reader)) != TEXT_NOT_FOUND;
    buffer_add_byte(&reader->row, '\n');
    return add_to_row(input, reader, line->text);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct store_reader *reader = state;
    if (!reader->rows && !(reader->rows = engine_rows_new(input->context, input->sink)))
        return context_status(input->context);
    reader->row.arena = input->scratch;

    const bool in_piece = reader->in_piece;
    reader->in_piece = line->continues;
    if (in_piece)
        return reader->in_garble ? 0 : add_to_row(input, reader, line->text);
    struct row_heading heading;
    if (!engine_parse_heading(line->text, &heading))
        return !line->continues &&
                       engine_yields(input, line, reader->row.size && !reader->is_multiplexed)
                   ? 0
                   : continue_row(input, reader, line);

    const int error = send_row(input, reader);
    reader->row_line = line->number;
    reader->source_at = (size_t)(heading.source.data - line->text.data);
    reader->source_size = heading.source.size;
    reader->in_garble = false;
    reader->is_multiplexed = find_label_end(heading.rest, heading.source) != TEXT_NOT_FOUND;
    return error ? error : add_to_row(input, reader, line->text);
}

static int end(struct frame_input *input, void *state)
{
    struct store_reader *reader = state;
    if (!reader->rows)
        return 0;
    const int error = send_row(input, reader);
    return error ? error : engine_rows_end(reader->rows);
}

static void release(void *state)
{
    engine_rows_free(((struct store_reader *)state)->rows);
}

const struct frame engine_store_frame = {.name = "engine-store",
                                         .recognise = recognise,
                                         .state_size = sizeof(struct store_reader),
                                         .line = read_line,
                                         .end = end,
                                         .release = release};
