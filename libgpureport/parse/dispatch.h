/* Hands each entry of a log to the parser that wants it, and so turns entries into facts. */
#ifndef PARSE_DISPATCH_H
#define PARSE_DISPATCH_H

#include "base/entry.h"
#include "facts/facts.h"

struct dispatch;

/* What can be said of a line without knowing what its node printed before. */
struct filter_answer {
    uint64_t wanting;
    uint16_t indent, trailing_blanks;
    bool is_given;
    bool is_noise; /* nobody reads it, unless its node is in the middle of something */
};

/* One of several lines whose entries are otherwise the same. */
struct batched_line {
    const char *data;
    uint64_t number;
    uint32_t size;
    bool is_like_last; /* it surely differs from the line before in nothing but digits */
    struct filter_answer answer;
};

/* Lives in the arena of the facts' context. NULL when memory runs out. */
struct dispatch *dispatch_new(struct facts *facts);
/* Accepts NULL. */
void dispatch_free(struct dispatch *dispatch);
/* Has `watch` called with every line, after the parsers. */
void dispatch_watch(struct dispatch *dispatch, void (*watch)(void *user, const struct entry *line),
                    void *user);

/* A sink's `entry`, whose `user` is the dispatch. */
int dispatch_entry(void *user, const struct entry *entry);
/* The same for lines that share `entry` but for their text and number. */
int dispatch_lines(struct dispatch *dispatch, const struct entry *entry,
                   const struct batched_line *lines, size_t count);
/* Optional, and safe on any thread: does ahead what needs no state. The line is padded. */
struct filter_answer dispatch_filter(const struct dispatch *dispatch,
                                     const struct batched_line *line);
/* Of the last line that it was given. */
struct origin dispatch_origin(const struct dispatch *dispatch);
/* Ends the output of every node that printed since the last call. */
int dispatch_end_input(struct dispatch *dispatch);

#endif
