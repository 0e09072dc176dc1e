/*
 * What a parser is and what it may use. A parser knows one tool's output, does no I/O, and
 * reports trouble through the context. Nodes interleave, so its state is per node.
 */
#ifndef PARSE_PARSER_H
#define PARSE_PARSER_H

#include "base/csv.h"
#include "base/json_stream.h"
#include "facts/facts.h"
#include "parse/opener.h"
#include "parse/recent_cells.h"

struct line {
    struct text raw;  /* as printed */
    struct text text; /* without blanks at either end */
    bool is_stderr;
    bool has_opener; /* false only if it has none of those of the parser that is offered it */
    struct lines_ahead *ahead; /* for parse_take_alike() */
};

/* More than nvidia-smi has fields. */
#define COLUMNS_MAX 512

/* The parsers' view of the line that is being read. */
struct parse {
    struct context *context;
    struct facts *facts;
    struct place place;
    struct origin origin; /* the same place, with the collector's time or else the log's */
    struct text node_name;
    bool node_implied; /* the name is only the file's, or --node */

    /* For whoever splits the line; see parse/table.h. */
    struct csv csv;
    struct value values[COLUMNS_MAX];
    const void *row_reader; /* may be set by one that wants to know if these are still its own */
    struct recent_cells recent_cells;
};

/* Every member is optional. */
struct parser {
    /*
     * It is offered the lines that have one of these, or start with a heading's name. It also gets
     * all others while it has state on the node, and after a transcript's command.
     */
    const struct opener *openers;
    const struct field *headings;
    /* Narrows openers that much else has too. It must not tell one digit from another. */
    bool (*may_open)(struct text line);
    /* Its state does not get it other lines. */
    bool wants_only_openers;
    /* Is offered such lines even while another parser holds the node or takes them. */
    bool sees_all;
    /* What it takes while it holds the node is kept even from those that see all. */
    bool exclusive;
    /* Is offered only the lines that no other has taken. */
    bool gets_leftovers;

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
    /* Frees what its state holds outside the arena, when that is dropped or the report is freed. */
    void (*free_state)(void *state);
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
 * Room for what a parser makes of a line that many nodes print. It is zeroed when new, or when it
 * has been forgotten, and is valid until the next call. NULL fails the context.
 */
void *parse_memo(struct parse *parse, const struct parser *owner, struct text line, size_t size);
/* The same, but NULL if there is none. */
void *parse_find_memo(struct parse *parse, const struct parser *owner, struct text line);

/*
 * While a parser holds the node it is offered every line first, blank ones and JSON included.
 * A line that it does not take goes on to the others. The end of the output releases the node.
 */
void parse_hold(struct parse *parse, const struct parser *holder);
void parse_release(struct parse *parse, const struct parser *holder);

/*
 * Only for an exclusive holder that will return true: also takes some of the next ones, which
 * differ from it only in their digits. Returns how many.
 */
size_t parse_take_alike(struct parse *parse, const struct line *line);

/* The command of the "$ command" line that this output follows in a transcript, or empty. */
struct text parse_command(const struct parse *parse);

/* Gives the further lines under this name to another node. */
void parse_set_node(struct parse *parse, struct node *node);
/* Gives the node's further lines in this input a time; 0 goes back to the log's. */
void parse_set_time(struct parse *parse, uint32_t time_s);
/* NULL for the empty text. */
const char *parse_intern(struct parse *parse, struct text text);

struct match {
    const struct opener *opener;
    struct text groups[8]; /* of its pattern, from 1; empty where one took no part */
};

/* Finds the first opener that the line fits, and whose pattern it matches. */
bool parse_match(struct parse *parse, const struct opener *openers, struct text line,
                 struct match *match);

#endif
