/* What the dispatch's files share: one node's output, and the table of parsers. */
#ifndef PARSE_STREAM_H
#define PARSE_STREAM_H

#include "parse/sieve.h"

struct parser_state {
    struct parser_state *next;
    const struct parser *owner;
    max_align_t data[];
};

struct stream {
    struct text name;
    struct node *node; /* NULL while the name is only implied and nothing was said of it */
    const struct parser *holder;
    struct parser_state *states;
    parser_set engaged;       /* those of their owners that declare an opening line */
    struct json_stream *json; /* the document that it is in the middle of */
    struct buffer *long_line; /* the pieces so far */
    const char *command;
    struct place place; /* of its last line */
    bool implied, json_taken, listed_open;
};

struct dispatch {
    struct parse parse; /* first, so that a parser's argument leads back here */
    struct stream *stream;
    struct map streams;
    VECTOR(struct stream *) open_streams;
    struct sieve sieve;
};

extern const struct parser *const parsers[];
extern const size_t parser_count;

/* Whether the line opens a JSON document. */
bool stream_json_starts(struct text line);
/* Consumes the bytes that belong to the current node's document. False if they are not JSON. */
bool stream_json_feed(struct dispatch *dispatch, struct text *bytes, bool line_ends);
/* Deals with a document that the current node left open. */
void stream_json_end(struct dispatch *dispatch);

#endif
