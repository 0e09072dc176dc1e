/* Holds back the head of an input until its shape is known, then runs that shape's frame. */
#include "frame/frames.h"

#include "base/limits.h"

/* Recognisers see a window of lines at a time, so that no preamble can drown what follows it. */
#define WINDOW_LINES 256
#define WINDOW_STEP 240 /* windows overlap, for shapes that take several lines to show */
/* Past this much, the oldest lines are read as plain output while the search goes on ... */
#define HELD_BYTES MIB
/* ... until this much has shown no shape. */
#define SEARCHED_BYTES (32 * MIB)

/* Of equal matches the first wins, so a shape comes before those that it can hold. */
static const struct frame *const frames[] = {
    // clang-format off
    &github_frame, &gitlab_frame, &kubectl_frame,
    &engine_csv_frame, &engine_store_frame, &engine_search_frame, &engine_console_frame,
    &ansible_json_frame, &ansible_tree_frame, &ansible_frame,
    &journal_frame, &salt_frame, &srun_frame,
    &clush_frame, &pdsh_frame, &dshbak_frame, &clubak_frame, &parallel_frame,
    &plain_frame,
    // clang-format on
};

struct held_line {
    size_t offset, size;
    uint64_t number;
};

struct framing {
    struct frame_input input;
    struct arena scratch;
    const struct frame *frame; /* the one that is running, if any */
    void *state;
    bool is_chosen;
    bool in_records; /* nothing is held until they end */

    struct buffer bytes;
    VECTOR(struct held_line) lines;
    size_t unjudged, searched_bytes;
    const struct frame *best;
    enum frame_match best_match;
};

/* Its place in the table, or NULL. */
static const struct frame *const *find_frame(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        if (string_equal(frames[i]->name, name))
            return &frames[i];
    return NULL;
}

int framing_check_format(struct context *context, const char *format)
{
    if (format && find_frame(format))
        return 0;
    struct buffer names = {.arena = &context->arena};
    for (size_t i = 0; i < COUNT_OF(frames); i++)
        buffer_printf(&names, "%s%s", names.size ? ", " : "", frames[i]->name);
    return context_fail(context, -EINVAL, "unknown input format '%s'; use one of %s",
                        format ? format : "", buffer_string(&names));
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
}

static int run_frame(struct framing *framing, const struct frame *frame)
{
    if (framing->frame == frame)
        return 0;
    const int error = end_frame(framing);
    if (error)
        return error;
    release_frame(framing);
    framing->state = arena_alloc(&framing->scratch, frame->state_size ? frame->state_size : 1);
    if (!framing->state)
        return context_out_of_memory(framing->input.context);
    framing->frame = frame;
    return 0;
}

static struct text held_text(const struct framing *framing, size_t index)
{
    const struct held_line *line = &framing->lines.items[index];
    return text_head(text_from(buffer_text(&framing->bytes), line->offset), line->size);
}

static bool is_job(const struct frame *frame)
{
    return frame == &github_frame || frame == &gitlab_frame;
}

/* Judges the newest lines, and after them `piece`, the start of a very long one, if any. */
static void judge(struct framing *framing, const struct text *piece)
{
    struct text window[WINDOW_LINES + 1];
    const size_t held = framing->lines.count;
    size_t count = 0;
    for (size_t i = held > WINDOW_LINES ? held - WINDOW_LINES : 0; i < held; i++)
        window[count++] = held_text(framing, i);
    if (piece)
        window[count++] = *piece;
    framing->unjudged = 0;

    for (size_t i = 0; i < COUNT_OF(frames) && framing->best_match != FRAME_CERTAIN; i++) {
        if (!frames[i]->recognise || (framing->input.in_job && is_job(frames[i])))
            continue;
        const enum frame_match match = frames[i]->recognise(window, count);
        /* A file named after its node needs more than a hint to be anything but that node's. */
        if (match > framing->best_match && (match > FRAME_MAYBE || !framing->input.node_is_named)) {
            framing->best = frames[i];
            framing->best_match = match;
        }
    }
}

static int pass(struct framing *framing, const struct source_line *line)
{
    return framing->frame->line(&framing->input, framing->state, line);
}

/* Gives the oldest `count` held lines to the best frame so far, and forgets them. */
static int pass_held(struct framing *framing, size_t count)
{
    int error = run_frame(framing, framing->best);
    for (size_t at = 0; at < count && !error; at++)
        error = pass(framing, &(struct source_line){held_text(framing, at),
                                                    framing->lines.items[at].number, false});
    if (error || count == 0)
        return error;

    struct held_line *lines = framing->lines.items;
    const size_t passed = lines[count - 1].offset + lines[count - 1].size;
    framing->bytes.size -= passed;
    if (framing->bytes.size)
        memmove(framing->bytes.data, framing->bytes.data + passed, framing->bytes.size);
    framing->lines.count -= count;
    for (size_t i = 0; i < framing->lines.count; i++) {
        lines[i] = lines[i + count];
        lines[i].offset -= passed;
    }
    return 0;
}

static int choose_frame(struct framing *framing, const struct text *piece)
{
    if (framing->unjudged || piece)
        judge(framing, piece);
    framing->is_chosen = true;
    const int error = pass_held(framing, framing->lines.count);
    buffer_release(&framing->bytes);
    VECTOR_RELEASE(&framing->scratch, &framing->lines);
    return error;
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
    buffer_add(&framing->bytes, line->text);
    const int error = context_status(framing->input.context);
    if (error)
        return error;
    framing->searched_bytes += line->text.size + sizeof held;
    framing->unjudged++;

    const size_t count = framing->lines.count;
    const bool full = framing->bytes.size + count * sizeof held >= HELD_BYTES;
    if (framing->unjudged < WINDOW_STEP && !full)
        return 0;
    judge(framing, NULL);
    const bool found =
        framing->best_match == FRAME_CERTAIN || (full && framing->best != &plain_frame);
    if (found || framing->searched_bytes >= SEARCHED_BYTES)
        return choose_frame(framing, NULL);
    framing->in_records = framing->best == &plain_frame && holds_records(framing);
    if (framing->in_records)
        return pass_held(framing, count);
    return full ? pass_held(framing, count - count / 2) : 0;
}

struct framing *framing_new(const struct frame_input *input, const char *format)
{
    struct arena *arena = &input->context->arena;
    const struct frame *const *named = format ? find_frame(format) : NULL;
    if (format && !named) {
        framing_check_format(input->context, format);
        return NULL;
    }
    struct framing *framing = arena_resize(arena, NULL, sizeof *framing);
    if (!framing) {
        context_out_of_memory(input->context);
        return NULL;
    }
    *framing = (struct framing){.input = *input, .scratch.parent = arena, .best = &plain_frame};
    framing->input.line_entry = (struct entry){.kind = ENTRY_LINE};
    framing->input.scratch = &framing->scratch;
    framing->bytes.arena = &framing->scratch;
    if (named) {
        framing->best = *named;
        if (choose_frame(framing, NULL)) {
            framing_free(framing);
            return NULL;
        }
    }
    return framing;
}

int framing_line(struct framing *framing, const struct source_line *line)
{
    framing->in_records = framing->in_records && !line->continues && fits_record(line->text);
    if (framing->is_chosen || framing->in_records)
        return pass(framing, line);
    if (!line->continues)
        return hold(framing, line);
    const int error = choose_frame(framing, &line->text);
    return error ? error : pass(framing, line);
}

int framing_end(struct framing *framing)
{
    int error = framing->is_chosen ? 0 : choose_frame(framing, NULL);
    if (!error)
        error = end_frame(framing);
    return error ? error : context_status(framing->input.context);
}

void framing_free(struct framing *framing)
{
    if (!framing)
        return;
    release_frame(framing);
    arena_free(&framing->scratch);
    arena_release(&framing->input.context->arena, framing);
}
