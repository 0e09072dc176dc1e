/* Lines that nothing took and that sound like a fault: the net under tools that we do not know. */
#ifndef FACTS_SUSPECT_H
#define FACTS_SUSPECT_H

#include "base/map.h"
#include "facts/observation.h"

/* A node's first line of one shape. */
struct suspect {
    const char *node; /* as its input names it; NULL if the line was taken after all */
    const char *text;
    struct origin origin;
    const size_t *printers; /* how many nodes printed a line of this shape */
};

struct suspects {
    VECTOR(struct suspect) lines;
    struct map printers_by_shape, counts_by_node, seen;
    bool were_compared; /* there are nodes enough for the rule to judge them */
};

void suspect_add(struct facts *facts, struct text node, struct text message, struct origin origin);
/* A plugin or a pattern of the policy has taken the line that was read last. */
void suspect_clear(struct facts *facts, struct origin origin);

#endif
