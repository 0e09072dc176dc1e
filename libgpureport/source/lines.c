/* Stacks the layers that a stream needs, and splits what they give into lines. */
#include "base/scan.h"
#include "source/bytes.h"
#include "source/source.h"
#include "source/terminal.h"

#define BLOCKS_PER_PROGRESS 8
#define BOM "\xEF\xBB\xBF"

_Static_assert(BYTES_BLOCK_SIZE + TERMINAL_LOOKAHEAD < SOURCE_PIECE_BYTES, "see split_lines()");

struct caller_bytes {
    struct bytes bytes;
    const struct source_stream *stream;
    uint64_t done;
};

static size_t produce_from_caller(struct bytes *bytes, char *out, size_t size)
{
    struct caller_bytes *self = (struct caller_bytes *)bytes;
    const ptrdiff_t count = self->stream->read(self->stream->user, out, size);
    if (count >= 0 && (size_t)count <= size) {
        self->done += (size_t)count;
        return (size_t)count;
    }
    if (count < 0 && count >= -INT32_MAX)
        context_fail_errno(bytes->context, (int)-count, "cannot read", bytes->name);
    else
        context_fail(bytes->context, -EINVAL, "%s: the read callback returned %td for %zu bytes",
                     bytes->name, count, size);
    return 0;
}

struct splitter {
    source_lines_fn take;
    void *user;
    int error;
    uint64_t number; /* of the last line */
    bool mid_line;
    size_t count;
    struct source_line lines[BURST_LINES_MAX];
};

static void deliver(struct splitter *splitter)
{
    if (splitter->count && !splitter->error)
        splitter->error = splitter->take(splitter->user, splitter->lines, splitter->count);
    splitter->count = 0;
}

/* Files that were joined by cat each bring their byte order mark. */
static inline struct text without_bom(struct text line)
{
    if (line.data[0] == BOM[0])
        text_skip(&line, BOM);
    return line;
}

static void add_line(struct splitter *splitter, struct text text, bool continues)
{
    splitter->number += !splitter->mid_line;
    splitter->lines[splitter->count++] = (struct source_line){
        splitter->mid_line ? text : without_bom(text), splitter->number, continues};
    splitter->mid_line = continues;
    if (splitter->count == BURST_LINES_MAX)
        deliver(splitter);
}

/* Adds all but the last piece of a line, and returns that. */
static struct text add_pieces(struct splitter *splitter, struct text line)
{
    for (; line.size > SOURCE_PIECE_BYTES; line = text_from(line, SOURCE_PIECE_BYTES))
        add_line(splitter, text_head(line, SOURCE_PIECE_BYTES), true);
    return line;
}

/* Adds the lines that end in `text`, which is padded and shorter than a piece. Returns the rest. */
static struct text add_short_lines(struct splitter *splitter, struct text text)
{
    const char *start = text.data, *const end = start + text.size;
    struct source_line *line = splitter->lines + splitter->count;
    uint64_t number = splitter->number;

    for (const char *from = start; from < end; from += SCAN_BYTES) {
        uint64_t newlines = scan_for(from, '\n');
        if (end - from < SCAN_BYTES)
            newlines &= mask_of_first((size_t)(end - from));
        while (newlines) {
            const char *newline = from + mask_take(&newlines);
            *line++ = (struct source_line){
                without_bom((struct text){start, (size_t)(newline - start)}), ++number, false};
            start = newline + 1;
            if (line == splitter->lines + BURST_LINES_MAX) {
                splitter->count = BURST_LINES_MAX;
                deliver(splitter);
                line = splitter->lines;
            }
        }
    }
    splitter->count = (size_t)(line - splitter->lines);
    splitter->number = number;
    return (struct text){start, (size_t)(end - start)};
}

/*
 * Delivers what it can of `*rest`, and leaves the remainder there. Only its first line can be
 * longer than a block. Returns what `take` does.
 */
static int split_lines(struct splitter *splitter, struct text *rest, bool is_last)
{
    struct text first = *rest;
    const bool is_whole = text_split(*rest, "\n", &first, rest);

    first = add_pieces(splitter, first);
    if (is_whole)
        add_line(splitter, first, false);
    *rest = is_whole ? add_short_lines(splitter, *rest) : first;
    if (is_last && (rest->size || splitter->mid_line))
        add_line(splitter, *rest, false);
    deliver(splitter);
    return splitter->error;
}

static int read_lines(struct bytes *text, const struct caller_bytes *caller,
                      struct splitter *splitter, struct buffer *window)
{
    struct context *context = text->context;
    size_t clean = 0;
    for (uint64_t blocks = 1; buffer_reserve(window, BYTES_BLOCK_SIZE + SCAN_BYTES); blocks++) {
        const size_t count = bytes_read(text, window->data + window->size, BYTES_BLOCK_SIZE);
        const bool is_last = count < BYTES_BLOCK_SIZE;
        if (context_status(context))
            break;
        window->size += count;
        clean = terminal_clean(window->data, clean, &window->size, is_last);

        struct text rest = {window->data, clean};
        int error = split_lines(splitter, &rest, is_last);
        if (!error && (is_last || blocks % BLOCKS_PER_PROGRESS == 0))
            error = context_progress(context, "bytes", caller->done, caller->stream->size);
        if (error || is_last)
            return error;

        window->size -= clean - rest.size;
        memmove(window->data, rest.data, window->size);
        clean = rest.size;
    }
    return context_status(context);
}

int source_read_stream(struct context *context, const struct source_stream *stream,
                       source_lines_fn take, void *user)
{
    struct arena scratch = {.parent = &context->arena};
    struct caller_bytes caller = {
        .bytes = {.context = context, .name = stream->name, .produce = produce_from_caller},
        .stream = stream};
    struct bytes *plain = bytes_decompress(&scratch, &caller.bytes);
    struct bytes *text = bytes_from_utf16(&scratch, plain);

    int error = bytes_require_text(text);
    if (!error)
        error = read_lines(text, &caller, &(struct splitter){.take = take, .user = user},
                           &(struct buffer){.arena = &scratch});
    if (text != plain)
        text->close(text);
    if (plain->close)
        plain->close(plain);
    arena_free(&scratch);
    return error;
}
