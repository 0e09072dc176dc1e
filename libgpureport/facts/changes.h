/* What differs between two runs. The results point into both. */
#ifndef FACTS_CHANGES_H
#define FACTS_CHANGES_H

#include "facts/facts.h"

struct change {
    const char *node;
    const char *what; /* "node-new", "node-gone", "gpu-count", "model", "gpu-replaced", ... */
    const char *old, *new;
    const char *subject; /* "gpu3, gpu4", or a port; NULL for the node or all its GPUs */
};

typedef VECTOR(struct change) change_vector;

/* In the order of the nodes. A value that either run does not know is never a change. */
change_vector changes_of_nodes(struct arena *arena, const struct facts *older,
                               const struct facts *newer);

/* Its part for settings and rising counts of errors, with their attributes' keys for `what`. */
void changes_add_settings(struct arena *arena, change_vector *changes, const struct facts *older,
                          const struct facts *newer, const struct node *old,
                          const struct node *new);

/* How many GPUs its own tools or else its exporter list; unknown if there may be more. */
struct reading changes_gpu_count(const struct node *node);
/* The device on the node of another run: the same card, or else the one in its place; or NULL. */
const struct device *changes_counterpart(const struct node *old, const struct device *device);
/* "fleet.db, session 12, collected 2026-01-30 10:00:00 UTC" */
void changes_write_run(struct buffer *out, const struct facts *facts);

/* The part of `newer` that neither `older` nor `recent` had, or had as badly. */
finding_vector changes_new_findings(struct arena *arena, const finding_vector *older,
                                    const finding_vector *recent, const finding_vector *newer);
/* The part that only `recent` keeps from being new. */
finding_vector changes_recurring_findings(struct arena *arena, const finding_vector *older,
                                          const finding_vector *recent,
                                          const finding_vector *newer);
/* Whether the newer run looked where the older one found the symptom, and could have seen it. */
bool changes_checked_again(const struct facts *older, const struct facts *newer,
                           const struct finding *finding, const struct symptom *symptom);
/* The older findings that the newer run shows to be over. A node that fell silent shows nothing. */
finding_vector changes_resolved_findings(struct arena *arena, const struct facts *older,
                                         const struct facts *newer);

#endif
