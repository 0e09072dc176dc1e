/* The engine's console and --file-log: "[source] line". */
#include "frame/engine/failure.h"
#include "frame/engine/message.h"
#include "frame/engine/steps.h"
#include "frame/engine/store.h"
#include "frame/frames.h"

struct console_reader {
    struct engine_steps *steps;
    uint64_t stray_line; /* the first of some lines with no source, not yet warned of; or 0 */
    /* Lines that hold a node's row after something else, as in an SQL script. */
    size_t wrapped_rows;
    bool wraps_transition;
    bool in_piece, is_torn;
    bool in_logger; /* its copy on stderr has no source, and can span lines */
};

/* What the engine prints with no source: a heading, and a second copy of its logger's lines. */
static bool is_engines_own(struct text line)
{
    struct text message;
    return text_starts(line, "Log database: ") ||
           (engine_starts_with_time(line, ' ') && engine_parse_logger(line, &message));
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    bool has_engine_line = false;
    bool all_prefixed = true;
    for (size_t i = 0; i < count; i++) {
        struct text source, text;
        if (!engine_split_prefix(lines[i], &source, &text))
            all_prefixed &= lines[i].size == 0 || is_engines_own(lines[i]);
        else if (text_starts(source, ENGINE_NODE_PREFIX) || text_is(source, ENGINE_GROUP) ||
                 (engine_is_internal(source) && engine_starts_with_time(text, 'T')))
            has_engine_line = true;
    }
    if (!has_engine_line)
        return FRAME_NO;
    return all_prefixed ? FRAME_CERTAIN : FRAME_LIKELY;
}

static void warn_of_stray_lines(const struct frame_input *input, struct console_reader *reader)
{
    context_warn(input->context, (struct place){input->source, reader->stray_line},
                 "skipped a line that does not start with [SOURCE]");
    reader->stray_line = 0;
}

/*
 * --file-log has two writers, so the console's text runs into the tail of the store's. The tear
 * is inside a row, whose remaining lines look like the console's until the next row starts.
 */
NOT_INLINE static void read_unprefixed(const struct frame_input *input,
                                       struct console_reader *reader,
                                       const struct source_line *line)
{
    struct row_heading heading;
    if (engine_parse_heading(line->text, &heading) && engine_is_source(heading.source) &&
        (text_starts(heading.rest, "[") || text_is(heading.source, "cli"))) {
        context_warn(input->context, (struct place){input->source, line->number},
                     "skipped the rest: it is the torn second copy that --file-log leaves");
        engine_steps_drop_turn(reader->steps);
        reader->is_torn = true;
        reader->stray_line = 0;
        return;
    }
    engine_steps_end_turn(reader->steps);
    if (text_has(line->text, "[" ENGINE_NODE_PREFIX)) {
        reader->wrapped_rows++;
        reader->wraps_transition |= text_has(line->text, "] Transition ");
    }
    reader->in_logger |= is_engines_own(line->text);
    if (!reader->stray_line && !reader->in_logger && text_trim(line->text).size)
        reader->stray_line = line->number;
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct console_reader *reader = state;
    if (reader->is_torn)
        return 0;
    if (!reader->steps && !(reader->steps = engine_steps_new(input)))
        return context_out_of_memory(input->context);
    const bool in_piece = reader->in_piece;
    struct text source, text;
    const bool has_source = !in_piece && engine_split_prefix(line->text, &source, &text);
    const bool may_be_pods = has_source && text_starts(source, "pod/");
    /* The store's rows are the tear of --file-log, and a logger's lines may quote output. */
    struct row_heading heading;
    if (!in_piece && (!has_source || may_be_pods) && !engine_parse_heading(line->text, &heading) &&
        frame_yields(input, line, reader->in_logger ? IN_OUTPUT : AMONG_MESSAGES))
        return 0;
    reader->in_piece = line->continues;
    if (in_piece)
        return engine_steps_extend(reader->steps, line->text);
    if (!has_source) {
        read_unprefixed(input, reader, line);
        return context_status(input->context);
    }
    if (reader->in_logger)
        reader->in_logger = !engine_is_source(source);
    struct burst burst = {line, 1, line->text.size - text.size};
    if (!may_be_pods && !reader->stray_line && text.size)
        frame_extend_burst(input, &burst, NULL, NULL);
    const int error = engine_steps_add(reader->steps, source, (struct text){0}, &burst);
    if (reader->stray_line)
        warn_of_stray_lines(input, reader);
    return error;
}

static int end(struct frame_input *input, void *state)
{
    struct console_reader *reader = state;
    /* Only the further lines of long rows were read, and they hold no failure. */
    if (reader->wrapped_rows > 1 && reader->wraps_transition &&
        !engine_steps_any_ended(reader->steps))
        return context_fail(input->context, -EBADMSG,
                            "%s has the engine's rows in a form that cannot be read, such as an "
                            "SQL script; load it and use --db, or export SELECT * FROM logs as CSV",
                            input->source);
    if (reader->stray_line)
        warn_of_stray_lines(input, reader);
    return reader->steps ? engine_steps_end(reader->steps) : 0;
}

const struct frame engine_console_frame = {.name = "engine-console",
                                           .recognise = recognise,
                                           .state_size = sizeof(struct console_reader),
                                           .line = read_line,
                                           .end = end};
