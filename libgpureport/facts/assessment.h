/* What the rules conclude about each node: its status, its one action, and why. */
#ifndef FACTS_ASSESSMENT_H
#define FACTS_ASSESSMENT_H

#include "facts/finding.h"

struct facts;

/* A finding or doubt, and one node's part in it. */
struct complaint {
    const struct finding *finding;
    const struct symptom *symptom;
    bool is_consequence; /* it says nothing that the cause does not, so people are not told */
};

enum scheduler { SCHEDULER_SLURM, SCHEDULER_KUBERNETES, SCHEDULER_COUNT };

/* What one scheduler says of a node. */
struct scheduling {
    const char *name;   /* its name for the node, which may have a domain more or less */
    const char *state;  /* "IDLE+DRAIN", or "cordoned" and "schedulable" */
    const char *reason; /* or NULL */
    bool is_drained;    /* drained, down or cordoned: someone's decision, to be left alone */
    bool takes_jobs;
};

struct assessment {
    const char *name;
    const struct node *node; /* NULL if it left no trace */
    enum gpureport_status status;
    enum action action;
    const char *reason; /* "RULE: MESSAGE" of the cause; NULL if the node is ok */
    /* First the cause, which calls for the action; then the rest, worst first. */
    VECTOR(struct complaint) complaints;
    const struct scheduling *scheduling[SCHEDULER_COUNT]; /* NULL where the input does not say */
};

/* That of a node which is in the fleet or in a finding; or NULL. */
const struct assessment *facts_assessment(const struct facts *facts, const char *name);

/* What the scheduler says of the node that it calls `name`; or NULL. */
const struct scheduling *facts_scheduling(const struct facts *facts, enum scheduler scheduler,
                                          struct text name);
/* What any scheduler says, by preference one that gives the node jobs; or NULL. */
const struct scheduling *assessment_scheduling(const struct assessment *assessment);

/* Where the findings and the scheduler disagree. */
bool assessment_fails_in_service(const struct assessment *assessment);
bool assessment_is_drained_but_healthy(const struct assessment *assessment);

/* "replace", "reboot", "reset-gpu", "inspect", "reconfigure", "rerun" or "none". */
const char *action_name(enum action action);

#endif
