/*
 * The words that open a parser's output. They are its only declaration: the filter that keeps other
 * lines from it and the recognition of a log's shape are both derived from them.
 */
#ifndef PARSE_OPENER_H
#define PARSE_OPENER_H

#include "base/text.h"

struct opener {
    /* At a line's start, '0' stands for any hexadecimal digit, and one '*' for any text. */
    const char *words;
    const char *sample; /* a line that has them, which the tests try */
    /* For an irregular line: a pcre2 pattern that it must match too, and what its parser makes of
     * it. */
    const char *pattern;
    int meaning[3];
    bool anywhere;    /* they need not start the line: parse/filter.c says what they may be */
    bool starts_word; /* but no letter stands before them, so that "default" holds no "fault" */
    bool telling;     /* only a node's tool prints this, so what stands before it is a label */
};

/* A list of them ends at {0}. The arguments after the sample name further members. */
#define STARTS(start, ...)                                                                         \
    {                                                                                              \
        .words = start, .sample = __VA_ARGS__                                                      \
    }
#define HOLDS(part, ...)                                                                           \
    {                                                                                              \
        .words = part, .anywhere = true, .sample = __VA_ARGS__                                     \
    }
#define OPENERS(...) ((const struct opener[]){__VA_ARGS__, {0}})

/* Whether the line has its words, in their case. */
bool opener_fits(const struct opener *opener, struct text line);
/* Whether any parser's telling opener fits. */
bool openers_tell_output(struct text line);

#endif
