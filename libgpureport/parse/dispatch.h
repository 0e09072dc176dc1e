/* Hands each event of a log to the parser that wants it, and so turns events into facts. */
#ifndef PARSE_DISPATCH_H
#define PARSE_DISPATCH_H

#include "facts/facts.h"
#include "frame/event.h"

struct dispatch;

/* Lives in the arena of the facts' context. NULL when memory runs out. */
struct dispatch *dispatch_new(struct facts *facts);
/* A sink's `event`, whose `user` is the dispatch. */
int dispatch_event(void *user, const struct event *event);
/* The same for a sink's `lines`. */
int dispatch_lines(struct dispatch *dispatch, struct event *event, const struct source_line *lines,
                   size_t count);
/* Ends the output of every node that printed since the last call. */
int dispatch_end_input(struct dispatch *dispatch);

#endif
