/* What the dispatch's files share: one node's output, and the table of parsers. */
#ifndef PARSE_STREAM_H
#define PARSE_STREAM_H

#include "parse/dispatch.h"
#include "parse/filter.h"
#include "parse/parsers.h"

struct parser_state {
    struct parser_state *next;
    const struct parser *owner;
    parser_set engages;
    _Alignas(double) char data[];
};

struct stream {
    struct text name;
    struct node *node; /* NULL while the name is only implied and nothing was said of it */
    const struct parser *holder;
    struct parser_state *states; /* the newest first */
    parser_set engaged;          /* their owners, who get every line */
    struct json_stream *json;    /* the document that it is in the middle of */
    struct buffer *long_line;    /* the pieces so far */
    const char *command;
    struct place place; /* of its last line */
    uint32_t time_s;    /* from parse_set_time() */
    bool implied, json_taken, listed_open;
};

/*
 * The node's lines that came together. Both the dispatch and a parser may skip some, but never the
 * last, which leaves the node's place where it belongs.
 */
struct lines_ahead {
    const struct batched_line *present, *last;
};

struct memos {
    struct arena arena;
    struct map by_parser[64];
    size_t bytes;
};

struct dispatch {
    struct parse parse; /* first, so that a parser's argument leads back here */
    struct arena streams_arena;
    struct stream *stream;
    struct map streams;
    VECTOR(struct stream *) open_streams;
    struct memos memos;
    struct map patterns; /* compiled, by the address of their text */
    const char *source;  /* that `parse.origin` has the number of */
    struct input *input; /* of that source */
    struct input nameless_input;
    size_t dated_sources;                        /* those of the inputs that have ended */
    char log_time[sizeof "2026-01-30 10:00:00"]; /* the last that was read, and its value */
    uint32_t log_time_s;
    parser_set sees_all, reads_lines, gets_leftovers;
    void (*watch)(void *user, const struct entry *line);
    void *watcher;
    struct buffer padded; /* a copy of the line, for the filter */
    struct filter filter;
};

/* Whether the line opens a JSON document. */
bool stream_json_starts(struct text line);
/* Consumes the bytes that belong to the current node's document. False if they are not JSON. */
bool stream_json_feed(struct dispatch *dispatch, struct text *bytes, bool line_ends);
/* Deals with a document that the current node left open. */
void stream_json_end(struct dispatch *dispatch);

#endif
