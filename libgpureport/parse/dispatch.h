/* Hands each entry of a log to the parser that wants it, and so turns entries into facts. */
#ifndef PARSE_DISPATCH_H
#define PARSE_DISPATCH_H

#include "base/entry.h"
#include "facts/facts.h"

struct dispatch;

/* Lives in the arena of the facts' context. NULL when memory runs out. */
struct dispatch *dispatch_new(struct facts *facts);
/* Accepts NULL. */
void dispatch_free(struct dispatch *dispatch);
/* A sink's `entry`, whose `user` is the dispatch. */
int dispatch_entry(void *user, const struct entry *entry);
/* Of the last line that it was given. */
struct origin dispatch_origin(const struct dispatch *dispatch);
/* Ends the output of every node that printed since the last call. */
int dispatch_end_input(struct dispatch *dispatch);

#endif
