/* What is wrong, as rows that nodes share while each keeps its own evidence. */
#ifndef FACTS_FINDING_H
#define FACTS_FINDING_H

#include "base/context.h"
#include "facts/device.h"

/* What a node needs, the weakest first. */
enum action {
    ACTION_NONE,
    ACTION_RERUN,
    ACTION_RECONFIGURE,
    ACTION_INSPECT,
    ACTION_RESET_GPU,
    ACTION_REBOOT,
    ACTION_REPLACE,
    ACTION_COUNT
};

/* An observation or an event behind a finding. */
struct evidence {
    const struct device *device; /* NULL for the node */
    struct origin origin;
};

/* Known only where the earlier runs were walked. */
enum symptom_age { AGE_UNKNOWN, AGE_NEW, AGE_OLD };

/* One node's part in a finding. */
struct symptom {
    const char *node; /* NULL for the run as a whole */
    const char *summary;
    const char *detail;  /* which GPU, check or line; may be NULL */
    const char *message; /* the two together */
    const char *topic;   /* with the rule and the node, says whether another run had it too */
    double extent;       /* grows as it gets worse, as a count of missing GPUs does */
    uint64_t gpus;       /* a bit for the index of each that it names */
    enum area area;      /* what a later run must check to show that it is gone */
    enum action action;
    const struct evidence *evidence; /* at least one, though its origin may be unknown */
    size_t evidence_count;
    enum symptom_age age;
    uint32_t since_s; /* the time of the run in which it began, or 0 */
};

struct finding {
    const char *rule, *message, *advice;
    enum gpureport_status severity;
    string_vector nodes;             /* each once, in natural order */
    VECTOR(struct symptom) symptoms; /* in the order of the nodes; a node may have several */
    const char *ignore_reason, *ignore_expires;
    bool is_secondary;   /* in findings_for_people(): its nodes have their cause in a row above */
    bool spares_verdict; /* a doubt about something that nobody asked to have checked */
};

typedef VECTOR(struct finding) finding_vector;

/* Whether the two have the same nodes. */
bool finding_has_nodes_of(const struct finding *finding, const struct finding *other);

/* Derives `nodes` and `message` from the symptoms, whose summaries must have one shape. */
void finding_summarize(struct arena *arena, struct finding *finding);

#endif
