/* A GitLab job log: sections, echoed commands, and with timestamps "TIME 01O text". */
#include "base/limits.h"
#include "frame/ci/job.h"
#include "frame/frames.h"
#include "frame/label.h"

#define STAMP "0000-00-00T00:00:00.000000Z "
#define PREFIX_BYTES 32 /* the stamp, a stream's number, O or E, and a blank or '+' */
#define STREAMS 8

/* A line is whole only when its stream's next one does not begin with '+'. */
struct stream {
    char id[3];
    struct buffer text;
    uint64_t number;
    bool open;
};

struct gitlab {
    struct job job;
    struct stream streams[STREAMS];
    struct stream *last;
    bool mid_line;                   /* of the input */
    bool mid_output, line_is_output; /* of the lines that the streams join up to */
};

static const char *const runner_lines[] = {
    "section_start:",
    "section_end:",
    "Running with gitlab-runner ",
    "Executing \"step_script\" ",
};

static bool has_prefix(struct text line)
{
    const struct text stream = text_from(line, strlen(STAMP));
    return label_has_shape(line, STAMP) && stream.size >= 3 && is_hex_digit(stream.data[0]) &&
           is_hex_digit(stream.data[1]) && (stream.data[2] == 'O' || stream.data[2] == 'E') &&
           (stream.size == 3 || stream.data[3] == ' ' || stream.data[3] == '+');
}

static bool is_runner_line(struct text line)
{
    for (size_t i = 0; i < COUNT_OF(runner_lines) && line.size; i++)
        if (line.data[0] == runner_lines[i][0] && text_starts(line, runner_lines[i]))
            return true;
    return false;
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (has_prefix(lines[i]) || is_runner_line(lines[i]))
            return FRAME_CERTAIN;
    return FRAME_NO;
}

/* Each command of the script is echoed after "$ ", and starts a step. Parsers know it for a prompt.
 */
static int read_joined(struct frame_input *input, struct gitlab *gitlab,
                       const struct source_line *line)
{
    const bool mid_output = gitlab->mid_output;
    gitlab->mid_output = line->continues;
    if (!mid_output) {
        gitlab->line_is_output =
            !is_runner_line(line->text) && !text_starts(line->text, "ERROR: Job failed");
        const int error = text_starts(line->text, "$ ") ? job_end_step(&gitlab->job) : 0;
        if (error)
            return error;
    }
    return gitlab->line_is_output ? job_print(input, &gitlab->job, line) : 0;
}

static int close_stream(struct frame_input *input, struct gitlab *gitlab, struct stream *stream)
{
    if (!stream->open)
        return 0;
    const struct source_line line = {buffer_text(&stream->text), stream->number, false};
    stream->open = false;
    buffer_clear(&stream->text);
    return read_joined(input, gitlab, &line);
}

/* In the order of the log. */
static int close_streams(struct frame_input *input, struct gitlab *gitlab)
{
    for (;;) {
        struct stream *oldest = NULL;
        for (struct stream *stream = gitlab->streams; stream < gitlab->streams + STREAMS; stream++)
            if (stream->open && (!oldest || stream->number < oldest->number))
                oldest = stream;
        const int error = oldest ? close_stream(input, gitlab, oldest) : 0;
        if (error || !oldest)
            return error;
    }
}

/* The stream with this id, else a free place for it, else the first place. */
static struct stream *find_stream(struct gitlab *gitlab, const char *id)
{
    struct stream *place = gitlab->streams;
    for (struct stream *stream = gitlab->streams; stream < gitlab->streams + STREAMS; stream++) {
        if (stream->open && memcmp(stream->id, id, sizeof stream->id) == 0)
            return stream;
        if (!stream->open)
            place = stream;
    }
    return place;
}

static int append(struct frame_input *input, struct stream *stream, struct text text)
{
    if (stream->text.size + text.size > LIMIT_RECORD_BYTES)
        return context_fail_at(
            input->context, -E2BIG, (struct place){input->source, stream->number},
            "a line of the job is over the limit of %zu MiB", LIMIT_RECORD_BYTES / MIB);
    stream->text.arena = input->scratch;
    buffer_add_padded(&stream->text, text);
    return context_status(input->context);
}

static int read_stamped(struct frame_input *input, struct gitlab *gitlab,
                        const struct source_line *line)
{
    const struct text id = text_from(line->text, strlen(STAMP));
    const struct text text = text_from(line->text, PREFIX_BYTES);
    struct stream *stream = gitlab->last = find_stream(gitlab, id.data);
    const bool same_stream = stream->open && memcmp(stream->id, id.data, sizeof stream->id) == 0;
    if (same_stream && text_starts(text_from(id, sizeof stream->id), "+"))
        return append(input, stream, text);

    /* A command's step starts at once, lest its output on another stream overtake it. */
    if (text_starts(text, "$ ")) {
        const int error = close_streams(input, gitlab);
        gitlab->last = NULL;
        return error ? error
                     : read_joined(input, gitlab,
                                   &(struct source_line){text, line->number, line->continues});
    }
    const int error = close_stream(input, gitlab, stream);
    if (error)
        return error;
    memcpy(stream->id, id.data, sizeof stream->id);
    stream->open = true;
    stream->number = line->number;
    return append(input, stream, text);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct gitlab *gitlab = state;
    const bool mid_line = gitlab->mid_line;
    gitlab->mid_line = line->continues;
    if (mid_line)
        return gitlab->last ? append(input, gitlab->last, line->text)
                            : read_joined(input, gitlab, line);
    if (has_prefix(line->text))
        return read_stamped(input, gitlab, line);
    const int error = close_streams(input, gitlab);
    gitlab->last = NULL;
    return error ? error : read_joined(input, gitlab, line);
}

static int end(struct frame_input *input, void *state)
{
    struct gitlab *gitlab = state;
    const int error = close_streams(input, gitlab);
    return error ? error : job_end_step(&gitlab->job);
}

static void release(void *state)
{
    struct gitlab *gitlab = state;
    job_release(&gitlab->job);
}

const struct frame gitlab_frame = {
    .name = "gitlab",
    .recognise = recognise,
    .state_size = sizeof(struct gitlab),
    .line = read_line,
    .end = end,
    .release = release,
};
