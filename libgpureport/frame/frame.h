/* A frame knows one shape of log. A framing recognises the shapes of one input and runs them. */
#ifndef FRAME_FRAME_H
#define FRAME_FRAME_H

#include "base/entry.h"
#include "base/scan.h"
#include "source/source.h"

/* Where a line stands that is none of a frame's own. */
enum line_place {
    IN_OUTPUT = 1,
    AMONG_MESSAGES, /* of the engine, which quote output with no label */
    BETWEEN_OUTPUTS
};

/* What a frame may use while it reads one input. */
struct frame_input {
    struct context *context;
    struct arena *scratch; /* freed when the frame has ended */
    const struct sink *sink;
    const char *source;      /* for places; lives as long as the context */
    struct text node;        /* for lines that name none */
    bool node_is_named;      /* the input is one node's file in a folder, so `node` is no guess */
    bool in_job;             /* the input is a step of a CI job, so it is no CI job itself */
    struct entry line_entry; /* reused, since clearing one for each line is slow */
    const struct source_line *next, *end; /* the unread lines that came with the present one */

    bool is_followed; /* the frame is ending because another shape starts */
    /* For frame_yields(); NULL where no other shape can start. */
    bool (*may_start)(struct frame_input *input, struct text line);
    /* See frame_open_block(). */
    unsigned opening_lines;
    uint64_t own_heading; /* its hash, or 0 */
    enum line_place yielded;
};

/*
 * A node mostly prints many lines in a row. Adds to a burst of one line those that came with it and
 * have its margin, which the frame is then not given again. `belongs`, if any, may end it sooner.
 */
ALWAYS_INLINE void frame_extend_burst(struct frame_input *input, struct burst *burst,
                                      bool (*belongs)(const void *user, struct text margin,
                                                      struct text text),
                                      const void *user)
{
    const struct text margin = {burst->lines->text.data, burst->margin};
    const struct source_line *line = input->next, *const end = input->end;

    if (line != burst->lines + 1 || burst->lines->continues)
        return;
    while (line < end && !line->continues && line->text.size >= margin.size &&
           scan_same(line->text.data, margin.data, margin.size) &&
           (!belongs ||
            belongs(user, margin,
                    (struct text){line->text.data + margin.size, line->text.size - margin.size})))
        line++;
    burst->count = (size_t)(line - burst->lines);
    input->next = line;
}

/*
 * Says that the output of named nodes starts here. A heading in its first lines, before any tool's,
 * is what their script printed, and names no other node.
 */
static inline void frame_open_block(struct frame_input *input)
{
    input->opening_lines = 8;
    input->own_heading = 0;
}

/*
 * A frame asks this about a line that could be the start of another shape, before it acts on it. On
 * true it returns 0 at once, and is given the line again if it is still its own.
 */
static inline bool frame_yields(struct frame_input *input, const struct source_line *line,
                                enum line_place place)
{
    if (!input->may_start || !line->text.size ||
        (place == IN_OUTPUT && !input->may_start(input, line->text)))
        return false;
    input->yielded = place;
    return true;
}

enum frame_match { FRAME_NO, FRAME_MAYBE, FRAME_LIKELY, FRAME_CERTAIN };

struct frame {
    const char *name; /* for --input-format */
    /* Judges a run of lines near the start of the input. The best match, then the first, wins. */
    enum frame_match (*recognise)(const struct text *lines, size_t count);
    size_t state_size; /* zeroed for each input */
    /* Both return 0 or the context's error. `end` is optional. */
    int (*line)(struct frame_input *input, void *state, const struct source_line *line);
    int (*end)(struct frame_input *input, void *state);
    /* Optional: frees what is not in an arena, whether or not the read succeeded. */
    void (*release)(void *state);
};

struct framing;

/* Fails the context with -EINVAL unless a frame has this name. */
int framing_check_format(struct context *context, const char *format);
/* Copies `input` and gives it a scratch arena. A NULL `format` recognises it. NULL on failure. */
struct framing *framing_new(const struct frame_input *input, const char *format);
/* Takes lines as a source_lines_fn does. Returns 0 or the context's error. */
int framing_lines(struct framing *framing, const struct source_line *lines, size_t count);
/* After the last line of an input that was read whole. */
int framing_end(struct framing *framing);
/* What the input was taken for: "ansible, clush". */
const char *framing_formats(struct framing *framing);
/* Accepts NULL. */
void framing_free(struct framing *framing);

#endif
