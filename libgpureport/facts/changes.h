/* What differs between two runs. The results point into both. */
#ifndef FACTS_CHANGES_H
#define FACTS_CHANGES_H

#include "facts/facts.h"

struct change {
    const char *node;
    const char *what; /* "node-new", "node-gone", "gpu-count", "model", "gpu-replaced", ... */
    const char *old, *new;
};

typedef VECTOR(struct change) change_vector;

/* In the order of the nodes. A value that either run does not know is never a change. */
change_vector changes_of_nodes(struct arena *arena, const struct facts *older,
                               const struct facts *newer);

/* The part of `newer` that `older` did not have, or had less badly. */
finding_vector changes_new_findings(struct arena *arena, const finding_vector *older,
                                    const finding_vector *newer);
/* The older findings that the newer run shows to be over. A node that fell silent shows nothing. */
finding_vector changes_resolved_findings(struct arena *arena, const struct facts *older,
                                         const struct facts *newer);

#endif
