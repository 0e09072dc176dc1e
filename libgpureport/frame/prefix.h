/* What a logger, a mail program or a paste puts before every line of a log, whatever its shape. */
#ifndef FRAME_PREFIX_H
#define FRAME_PREFIX_H

#include "frame/frame.h"

enum prefix_kind {
    PREFIX_JOURNAL,
    PREFIX_TIME,
    PREFIX_CONTAINER,
    PREFIX_QUOTE,
    PREFIX_INDENT,
    PREFIX_KIND_COUNT
};

/* Zero is none. A quoted paste of `docker compose logs -t` has three layers. */
struct prefix {
    struct prefix_layer {
        enum prefix_kind kind;
        size_t blanks; /* that follow it on every line */
    } layers[4];
    size_t count;
};

/*
 * Finds the prefix of a run of lines, and takes it off them. `from_start`: they are an input's
 * first, so what all of them have is a prefix even if it uncovers no shape.
 */
struct prefix prefix_find(const struct frame_input *input, struct text *lines, size_t count,
                          bool from_start);
/* A line that lacks the prefix stays as it is. `*time` is set if the prefix has one. */
struct text prefix_strip(const struct prefix *prefix, struct text line, struct text *time);

/* Takes "Dec 29 10:00:01", "[2026-12-29T10:00:01.5Z]" or the like off a line. */
bool prefix_take_time(struct text *line, struct text *time);
/* Takes compose's "probe-1  |" off a line. */
bool prefix_take_container(struct text *line, struct text *container);

/* A sink that gives each entry the time of its line's prefix. */
struct line_times {
    struct sink sink;
    const struct sink *target;
    struct arena *arena;
    VECTOR(struct line_time) changes;
    struct buffer last, written;
};

void line_times_start(struct line_times *times, struct arena *arena, const struct sink *target);
/* Lines come in order. A time without its year is not kept. */
void line_times_add(struct line_times *times, uint64_t line, struct text time);

#endif
