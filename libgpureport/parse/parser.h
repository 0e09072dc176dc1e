/*
 * What a parser is and what it may use. A parser knows one tool's output, does no I/O, and
 * reports trouble through the context. Nodes interleave, so its state is per node.
 */
#ifndef PARSE_PARSER_H
#define PARSE_PARSER_H

#include "base/json_stream.h"
#include "facts/facts.h"
#include "parse/marks.h"

struct line {
    struct text raw;  /* as printed */
    struct text text; /* without blanks at either end */
    struct text time; /* of the log's row or line; often empty */
    bool is_stderr;
};

/* The parsers' view of the event that is being read. */
struct parse {
    struct context *context;
    struct facts *facts;
    struct place place;
    struct text node_name;
    bool node_implied; /* the name is only the file's, or --node */
};

#define STARTS(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Every callback is optional. The filters only save calls, and may let other lines through. */
struct parser {
    /* A line is offered only if its text starts with one of these bytes; NULL for any. */
    const char *first_bytes;
    /* ... goes on with one of these, and ends in one of those; NULL for any. */
    const char *second_bytes, *last_bytes;
    /* ... and holds a byte with this mark; 0 for any. */
    enum mark needs;
    /*
     * Until the parser has state on the node, or a transcript gives the command, the line must
     * also have this mark, and start as one of these does in its first four bytes.
     */
    enum mark opens_with;
    const char *const *opens_as;
    /* Is offered such lines even while another parser holds the node or takes them. */
    bool sees_all;
    /* What it takes while it holds the node is kept even from those that see all. */
    bool exclusive;

    /* Returns true to take the line, which also makes the input recognised. */
    bool (*line)(struct parse *parse, const struct line *line);
    /*
     * An item of a JSON document that the node printed: a member of the root or of "data", or an
     * element if that is an array. Returns true to take it.
     */
    bool (*json_item)(struct parse *parse, struct json_item *item);
    /* The document is whole. One that breaks off after an item was taken fails the read. */
    void (*json_end)(struct parse *parse);
    /* The node's command, or the input, ended. Called if the parser has state on the node. */
    void (*end)(struct parse *parse);
};

/* The node that printed the line, added to the facts if need be. NULL fails the context. */
struct node *parse_node(struct parse *parse);

/* The same, but NULL if the facts do not have it yet. */
struct node *parse_find_node(struct parse *parse);

/* A parser's state on this node, zeroed when new. NULL fails the context. */
void *parse_state(struct parse *parse, const struct parser *owner, size_t size);
/* The same, but NULL if there is none. */
void *parse_find_state(struct parse *parse, const struct parser *owner);
/* Frees it. State is never dropped otherwise. */
void parse_drop_state(struct parse *parse, const struct parser *owner);

/*
 * While a parser holds the node it is offered every line first, blank ones and JSON included.
 * A line that it does not take goes on to the others. The end of the output releases the node.
 */
void parse_hold(struct parse *parse, const struct parser *holder);
void parse_release(struct parse *parse, const struct parser *holder);

/* The command of the "$ command" line that this output follows in a transcript, or empty. */
struct text parse_command(const struct parse *parse);

#endif
