/* What the parsers of diagnostics and benchmarks share. */
#ifndef PARSE_BURN_IN_TEST_H
#define PARSE_BURN_IN_TEST_H

#include "parse/parsers.h"

/* States the result, at this line unless it has an origin. */
void test_state(struct parse *parse, struct test_result result, const char *summary,
                struct text detail);
/* The same for the node that printed the line. */
void test_state_here(struct parse *parse, struct test_result result, const char *summary,
                     struct text detail);
/* Adds a measurement, at this line unless it has an origin. Its strings need not last. */
void test_measure(struct parse *parse, struct node *node, struct measurement measurement);

/* False for "localhost" and a container's id, which stand for whichever node printed them. */
bool test_names_host(struct text host);

/* An empty buffer in the context's arena, for the caller to release. */
static inline struct buffer test_buffer(struct parse *parse)
{
    return (struct buffer){.arena = &parse->context->arena};
}

#endif
