/*
 * Holds back the head of an input until its shape is known, then runs that shape's frame, and the
 * next one's wherever another shape starts.
 */
#include "frame/frames.h"

#include "base/limits.h"
#include "frame/clush_syntax.h"
#include "frame/label.h"
#include "frame/prefix.h"

/* Recognisers see a window of lines at a time, so that no preamble can drown what follows it. */
#define WINDOW_LINES 256
#define WINDOW_STEP 240 /* windows overlap, for shapes that take several lines to show */
/* Past this much, the oldest lines are read as plain output while the search goes on ... */
#define HELD_BYTES MIB
/* ... until this much has shown no shape. */
#define SEARCHED_BYTES (32 * MIB)

struct held_line {
    size_t offset, size;
    uint64_t number;
};

struct framing {
    struct frame_input input;
    struct arena scratch, frame_scratch;
    const struct frame *frame; /* the one that is running, if any */
    void *state;
    bool is_chosen;
    struct buffer formats; /* the names of the frames that have run */
    bool in_records;       /* nothing is held until they end */

    struct buffer bytes;
    VECTOR(struct held_line) lines; /* with their prefix */
    size_t unjudged, searched_bytes;
    struct recognition best;

    struct prefix prefix;
    struct line_times times;
    bool was_judged;
    bool mid_line; /* kept only where there is a prefix */
};

int framing_check_format(struct context *context, const char *format)
{
    return frame_named(context, format) ? 0 : context_status(context);
}

static int end_frame(struct framing *framing)
{
    return framing->frame && framing->frame->end
               ? framing->frame->end(&framing->input, framing->state)
               : 0;
}

static void release_frame(struct framing *framing)
{
    if (framing->frame && framing->frame->release)
        framing->frame->release(framing->state);
    framing->frame = NULL;
    arena_free(&framing->frame_scratch);
}

static int run_frame(struct framing *framing, const struct frame *frame)
{
    if (framing->frame == frame)
        return 0;
    framing->input.is_followed = framing->is_chosen;
    const int error = end_frame(framing);
    framing->input.is_followed = false;
    if (error)
        return error;
    release_frame(framing);
    framing->input.opening_lines = 0;
    framing->input.own_heading = 0;
    framing->state =
        arena_alloc(&framing->frame_scratch, frame->state_size ? frame->state_size : 1);
    if (!framing->state)
        return context_out_of_memory(framing->input.context);
    framing->frame = frame;
    if (!text_has(buffer_text(&framing->formats), frame->name))
        buffer_printf(&framing->formats, "%s%s", framing->formats.size ? ", " : "", frame->name);
    return 0;
}

static struct text held_text(const struct framing *framing, size_t index)
{
    const struct held_line *line = &framing->lines.items[index];
    return text_head(text_from(buffer_text(&framing->bytes), line->offset), line->size);
}

/* Fills `window` with held lines from `first` on, and returns how many. */
static size_t fill_window(const struct framing *framing, size_t first, struct text *window,
                          size_t most)
{
    size_t count = 0;
    for (; count < most && first + count < framing->lines.count; count++)
        window[count] = held_text(framing, first + count);
    return count;
}

static void strip_window(const struct framing *framing, struct text *window, size_t count)
{
    struct text time;
    for (size_t i = 0; framing->prefix.count && i < count; i++)
        window[i] = prefix_strip(&framing->prefix, window[i], &time);
}

static void use_prefix(struct framing *framing, struct prefix prefix)
{
    framing->prefix = prefix;
    if (prefix.count && !framing->times.target) {
        line_times_start(&framing->times, &framing->scratch, framing->input.sink);
        framing->input.sink = &framing->times.sink;
    }
}

/* Judges the newest lines, and after them `piece`, the start of a very long one, if any. */
static void judge(struct framing *framing, const struct text *piece)
{
    struct text window[WINDOW_LINES + 1];
    const size_t held = framing->lines.count;
    size_t count =
        fill_window(framing, held > WINDOW_LINES ? held - WINDOW_LINES : 0, window, WINDOW_LINES);
    if (piece)
        window[count++] = *piece;
    framing->unjudged = 0;
    strip_window(framing, window, count);

    struct recognition best = framing->best;
    frames_recognise(&framing->input, window, count, &best);
    /* An export's header is found by its words, whatever stands before them. */
    const bool may_have_prefix = best.match != FRAME_CERTAIN || best.frame == &compose_frame ||
                                 best.frame == &journal_frame ||
                                 (best.frame == &engine_csv_frame && count &&
                                  (text_starts(window[0], ">") || text_starts(window[0], "\t")));
    if (may_have_prefix && !framing->prefix.count) {
        use_prefix(framing, prefix_find(&framing->input, window, count, !framing->was_judged));
        if (framing->prefix.count) {
            best = framing->best;
            frames_recognise(&framing->input, window, count, &best);
        }
    }
    framing->best = best;
    framing->was_judged = true;
}

NOT_INLINE static int pass_stripped(struct framing *framing, const struct source_line *whole)
{
    struct source_line line = *whole;
    const bool mid_line = framing->mid_line;
    struct text time = {0};
    if (!mid_line)
        line.text = prefix_strip(&framing->prefix, line.text, &time);
    line_times_add(&framing->times, line.number, time);
    const int error = framing->frame->line(&framing->input, framing->state, &line);
    framing->mid_line = framing->input.yielded ? mid_line : line.continues;
    return error;
}

static inline int pass(struct framing *framing, const struct source_line *line)
{
    return framing->prefix.count ? pass_stripped(framing, line)
                                 : framing->frame->line(&framing->input, framing->state, line);
}

/* Gives a line that was yielded to the frame that starts at it, or else back to the running one. */
static int pass_yielded(struct framing *framing, const struct source_line *line,
                        const struct text *ahead, size_t count)
{
    struct frame_input *input = &framing->input;
    struct text window[FRAME_START_LINES], mark;

    memcpy(window, ahead, count * sizeof *window);
    strip_window(framing, window, count);
    const struct frame *frame = frame_starting_at(input, window, count, input->yielded);
    if (!frame && input->yielded == BETWEEN_OUTPUTS) {
        memcpy(window, ahead, count * sizeof *window);
        const struct prefix prefix = prefix_find(input, window, count, false);
        if (prefix_strip(&prefix, line->text, &mark).size < line->text.size &&
            (frame = frame_starting_at(input, window, count, BETWEEN_OUTPUTS)))
            use_prefix(framing, prefix);
    }
    input->yielded = 0;
    input->may_start = NULL;
    int error = frame ? run_frame(framing, frame) : 0;
    if (!error)
        error = pass(framing, line);
    input->may_start = frame_may_start;
    return error;
}

static void forget_held(struct framing *framing, size_t count)
{
    struct held_line *lines = framing->lines.items;
    const size_t passed = count ? lines[count - 1].offset + lines[count - 1].size : 0;
    framing->bytes.size -= passed;
    if (framing->bytes.size)
        memmove(framing->bytes.data, framing->bytes.data + passed, framing->bytes.size);
    framing->lines.count -= count;
    for (size_t i = 0; i < framing->lines.count; i++) {
        lines[i] = lines[i + count];
        lines[i].offset -= passed;
    }
}

/*
 * Gives the oldest `count` held lines to the frames, and forgets them. With `more_follow`, it stops
 * at a line that cannot be judged without them.
 */
static int pass_held(struct framing *framing, size_t count, bool more_follow)
{
    int error = 0;
    size_t at = 0;
    for (; at < count && !error; at++) {
        const struct source_line line = {held_text(framing, at), framing->lines.items[at].number,
                                         false};
        struct text ahead[FRAME_START_LINES];
        framing->input.yielded = 0;
        error = pass(framing, &line);
        if (error || !framing->input.yielded)
            continue;
        const size_t known = fill_window(framing, at, ahead, COUNT_OF(ahead));
        if (known < COUNT_OF(ahead) && more_follow)
            break;
        error = pass_yielded(framing, &line, ahead, known);
    }
    forget_held(framing, at);
    return error;
}

/* clush -N has its own lines but no labels. Its frame must see all of that, to refuse it. */
static bool has_lost_labels(const struct framing *framing)
{
    bool has_bare_output = false;

    for (size_t i = 0; framing->best.frame == &clush_frame && i < framing->lines.count; i++) {
        struct text ahead[FRAME_START_LINES], label, text;
        const size_t count = fill_window(framing, i, ahead, COUNT_OF(ahead));
        strip_window(framing, ahead, count);
        const struct frame *frame =
            frame_starting_at(&framing->input, ahead, count, BETWEEN_OUTPUTS);
        if (frame == &plain_frame)
            has_bare_output |= line_opens_probe(ahead[0]) || line_is_output(ahead[0]);
        else if (frame && label_is_expected_on(ahead[0]) &&
                 !(label_split(ahead[0], &label, &text) && clush_is_tool(label)))
            return false;
        if (i == WINDOW_LINES)
            break;
    }
    return has_bare_output;
}

static int choose_frame(struct framing *framing, const struct text *piece)
{
    if (framing->unjudged || piece)
        judge(framing, piece);
    const int error = run_frame(framing, framing->best.frame);
    framing->is_chosen = true;
    framing->input.may_start = has_lost_labels(framing) ? NULL : frame_may_start;
    return error ? error : pass_held(framing, framing->lines.count, true);
}

/* scontrol's records come by the megabyte: a line at the margin, and indented ones under it. */
static bool opens_record(struct text line)
{
    return text_starts(line, "NodeName=") || text_starts(line, "JobId=");
}

static bool fits_record(struct text line)
{
    return line.size == 0 || text_starts(line, "   ") || opens_record(line);
}

/* No shape can start among a tool's own records, so they need not be searched. */
static bool holds_records(const struct framing *framing)
{
    const size_t count = framing->lines.count;
    bool has_record = false;
    for (size_t i = count > WINDOW_LINES ? count - WINDOW_LINES : 0; i < count; i++) {
        if (!fits_record(held_text(framing, i)))
            return false;
        has_record |= opens_record(held_text(framing, i));
    }
    return has_record;
}

static int hold(struct framing *framing, const struct source_line *line)
{
    const struct held_line held = {framing->bytes.size, line->text.size, line->number};
    VECTOR_PUSH(&framing->scratch, &framing->lines, held);
    buffer_add_padded(&framing->bytes, line->text);
    return context_status(framing->input.context);
}

NOT_INLINE static int search(struct framing *framing, const struct source_line *line)
{
    int error = hold(framing, line);
    if (error)
        return error;
    framing->searched_bytes += line->text.size + sizeof(struct held_line);
    framing->unjudged++;

    const size_t count = framing->lines.count;
    const bool full = framing->bytes.size + count * sizeof(struct held_line) >= HELD_BYTES;
    if (framing->unjudged < WINDOW_STEP && !full)
        return 0;
    judge(framing, NULL);
    const bool is_plain = framing->best.frame == &plain_frame;
    if (framing->best.match == FRAME_CERTAIN || (full && !is_plain) ||
        framing->searched_bytes >= SEARCHED_BYTES)
        return choose_frame(framing, NULL);
    framing->in_records = is_plain && holds_records(framing);
    if (!framing->in_records && !full)
        return 0;
    error = run_frame(framing, &plain_frame);
    return error ? error
                 : pass_held(framing, framing->in_records ? count : count - count / 2, true);
}

struct framing *framing_new(const struct frame_input *input, const char *format)
{
    struct arena *arena = &input->context->arena;
    const struct frame *named = format ? frame_named(input->context, format) : NULL;
    if (format && !named)
        return NULL;
    struct framing *framing = arena_resize(arena, NULL, sizeof *framing);
    if (!framing) {
        context_out_of_memory(input->context);
        return NULL;
    }
    *framing = (struct framing){.input = *input,
                                .scratch.parent = arena,
                                .frame_scratch.parent = arena,
                                .is_chosen = named != NULL,
                                .best.frame = &plain_frame};
    framing->input.line_entry = (struct entry){.kind = ENTRY_LINE};
    framing->input.scratch = &framing->frame_scratch;
    framing->input.may_start = NULL;
    framing->bytes.arena = framing->formats.arena = &framing->scratch;
    if (named && run_frame(framing, named)) {
        framing_free(framing);
        return NULL;
    }
    return framing;
}

/* A very long line cannot be held, so what starts at it must show in its first piece. */
NOT_INLINE static int pass_piece(struct framing *framing, const struct source_line *line)
{
    int error = framing->is_chosen ? 0 : choose_frame(framing, &line->text);
    if (!error)
        error = pass_held(framing, framing->lines.count, false);
    framing->input.yielded = 0;
    if (!error)
        error = pass(framing, line);
    return error || !framing->input.yielded ? error : pass_yielded(framing, line, &line->text, 1);
}

/* Holds a line that was yielded until enough follow to judge it by. */
NOT_INLINE static int hold_yielded(struct framing *framing, const struct source_line *line)
{
    const int error = hold(framing, line);
    return error || framing->lines.count < FRAME_START_LINES
               ? error
               : pass_held(framing, framing->lines.count, true);
}

static int take_line(struct framing *framing, const struct source_line *line)
{
    if (framing->in_records && (line->continues || !fits_record(line->text)))
        framing->in_records = false;
    if (line->continues)
        return pass_piece(framing, line);
    if (!framing->is_chosen && !framing->in_records)
        return search(framing, line);

    const int error = framing->lines.count ? 0 : pass(framing, line);
    return error || !framing->input.yielded ? error : hold_yielded(framing, line);
}

int framing_lines(struct framing *framing, const struct source_line *lines, size_t count)
{
    struct frame_input *input = &framing->input;
    int error = 0;

    for (input->next = lines, input->end = lines + count; input->next < input->end && !error;)
        error = take_line(framing, input->next++);
    return error;
}

int framing_end(struct framing *framing)
{
    int error = framing->is_chosen ? 0 : choose_frame(framing, NULL);
    if (!error)
        error = pass_held(framing, framing->lines.count, false);
    if (!error)
        error = end_frame(framing);
    return error ? error : context_status(framing->input.context);
}

const char *framing_formats(struct framing *framing)
{
    return buffer_string(&framing->formats);
}

void framing_free(struct framing *framing)
{
    if (!framing)
        return;
    release_frame(framing);
    arena_free(&framing->scratch);
    arena_release(&framing->input.context->arena, framing);
}
