/* What the engine's log-search prints: "[TIME] LEVEL [node_id] message", with no labels. */
#include "frame/engine/message.h"
#include "frame/engine/steps.h"
#include "frame/engine/store.h"
#include "frame/frames.h"

struct search_reader {
    struct engine_steps *steps;
    char time[ENGINE_TIME_SIZE];
    bool in_row, is_direct, in_piece, in_garble;
};

static bool parse_heading(struct text line, struct row_heading *heading)
{
    if (!text_skip(&line, "[") ||
        (!engine_starts_with_time(line, 'T') && !engine_starts_with_time(line, ' ')))
        return false;
    return text_split(line, "] ", &heading->time, &line) &&
           engine_take_level(&line, &heading->level) &&
           engine_split_prefix(line, &heading->source, &heading->rest);
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    struct row_heading heading;
    enum frame_match best = FRAME_NO;
    for (size_t i = 0; i < count; i++)
        if (parse_heading(lines[i], &heading))
            best = engine_match_heading(&heading, best);
    return best;
}

/* Of the direct rows, only transitions and the run's start and failure say anything. */
static int read_direct_row(const struct frame_input *input, struct engine_steps *steps,
                           const struct row_heading *heading, const struct console_line *line)
{
    struct entry entry = {.place = {input->source, line->number},
                          .actor = heading->source,
                          .node = engine_node_of(heading->source),
                          .time = line->time};
    struct text file = heading->rest;

    if (engine_parse_transition(heading->rest, &entry)) {
        const int error = engine_send_transition(input->sink, &entry, false);
        return error || entry.node.size
                   ? error
                   : engine_steps_send_failures(steps, line->number, entry.text);
    }
    if (!text_is(heading->source, "cli"))
        return 0;
    if (!text_skip(&file, "Starting workflow: "))
        return engine_steps_send_failures(steps, line->number, heading->rest);
    return input->sink->entry(
        input->sink->user,
        &(struct entry){.kind = ENTRY_WORKFLOW, .place = entry.place, .text = text_trim(file)});
}

static int add_line(struct engine_steps *steps, const struct console_line *line)
{
    const struct source_line alone = {line->text, line->number, false};
    return engine_steps_add(steps, line->source, line->time, &(struct burst){&alone, 1, 0});
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct search_reader *reader = state;
    if (!reader->steps && !(reader->steps = engine_steps_new(input)))
        return context_out_of_memory(input->context);
    const bool in_piece = reader->in_piece;
    reader->in_piece = line->continues;
    if (in_piece)
        return engine_steps_extend(reader->steps, line->text);
    engine_steps_end_turn(reader->steps);

    struct console_line console = {.time = {reader->time, sizeof reader->time},
                                   .number = line->number};
    struct row_heading heading;
    if (parse_heading(line->text, &heading)) {
        memcpy(reader->time, heading.time.data, sizeof reader->time);
        reader->time[10] = ' ';
        console.source = heading.source;
        console.text = heading.rest;
        reader->in_row = true;
        reader->in_garble = false;
        reader->is_direct = !engine_skip_prefix(&console.text, heading.source);
        return reader->is_direct ? read_direct_row(input, reader->steps, &heading, &console)
                                 : add_line(reader->steps, &console);
    }
    if (!line->continues && engine_yields(input, line, reader->in_row && reader->is_direct))
        return 0;
    /* A title, a rule or a count around the rows is not garble. */
    if (!reader->in_row || reader->is_direct || !text_trim(line->text).size ||
        text_starts(line->text, "=") || text_starts(line->text, "Total: "))
        return 0;
    if (engine_split_prefix(line->text, &console.source, &console.text))
        return add_line(reader->steps, &console);
    if (!reader->in_garble)
        context_warn(input->context, (struct place){input->source, line->number},
                     "skipped a line that is no part of a row");
    reader->in_garble = true;
    return context_status(input->context);
}

static int end(struct frame_input *input, void *state)
{
    const struct search_reader *reader = state;
    (void)input;
    return reader->steps ? engine_steps_end(reader->steps) : 0;
}

const struct frame engine_search_frame = {.name = "engine-search",
                                          .recognise = recognise,
                                          .state_size = sizeof(struct search_reader),
                                          .line = read_line,
                                          .end = end};
