/* A frame knows one shape of log. A framing recognises the shape of one input and runs it. */
#ifndef FRAME_FRAME_H
#define FRAME_FRAME_H

#include "base/entry.h"
#include "source/source.h"

/* What a frame may use while it reads one input. */
struct frame_input {
    struct context *context;
    struct arena *scratch; /* freed at the end of the input */
    const struct sink *sink;
    const char *source;      /* for places; lives as long as the context */
    struct text node;        /* for lines that name none */
    bool node_is_named;      /* the input is one node's file in a folder, so `node` is no guess */
    bool in_job;             /* the input is a step of a CI job, so it is no CI job itself */
    struct entry line_entry; /* reused, since clearing one for each line is slow */
};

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
/* Returns 0 or the context's error. */
int framing_line(struct framing *framing, const struct source_line *line);
/* After the last line of an input that was read whole. */
int framing_end(struct framing *framing);
/* Accepts NULL. */
void framing_free(struct framing *framing);

#endif
