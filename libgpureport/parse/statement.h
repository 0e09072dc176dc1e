/* What the log itself, rather than a node's output, says about a node or the run. */
#ifndef PARSE_STATEMENT_H
#define PARSE_STATEMENT_H

#include "facts/facts.h"
#include "frame/event.h"

/* Takes any event but a line or the end of an output. */
void statement_read(struct facts *facts, const struct event *event);

#endif
