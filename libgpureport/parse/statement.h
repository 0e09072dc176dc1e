/* What the log itself, rather than a node's output, says about a node or the run. */
#ifndef PARSE_STATEMENT_H
#define PARSE_STATEMENT_H

#include "base/entry.h"
#include "facts/facts.h"

/* Takes any entry but a line or the end of an output. */
void statement_read(struct facts *facts, const struct entry *entry, struct origin origin);

#endif
