/* The one model of a run. It lives in the context's arena; NULL and zeroed readings are unknown. */
#ifndef FACTS_FACTS_H
#define FACTS_FACTS_H

#include "base/options.h"
#include "facts/assessment.h"
#include "facts/gpu_use.h"
#include "facts/node.h"
#include "facts/nodelist.h"
#include "facts/suspect.h"
#include "facts/test_result.h"

enum check_status { CHECK_INFO, CHECK_OK, CHECK_SKIP, CHECK_WARN, CHECK_FAIL };

struct check {
    const struct node *node;
    const char *name;
    const char *tag; /* as written, such as "PASS"; NULL for an untagged line */
    const char *message;
    enum check_status status;
    struct origin origin;
    size_t sequence; /* its place in the log, set by facts_add_check() */
};

struct transition {
    const char *time, *label, *note;
    const char *error; /* the first line of a failure's cause */
    struct origin origin;
    bool ok, ignored;
};

/* Whatever takes steps: a node, or the engine's group. */
struct actor {
    const char *name;
    const struct node *node; /* NULL for a group */
    VECTOR(struct transition) transitions;
};

struct run {
    const char *workflow_name, *workflow_file, *description;
    string_vector inputs; /* as they were given, without passwords */
    struct reading session_id;
    const char *session_status, *session_workflow, *started_at;
    uint32_t start_s;      /* where it stands among other runs; 0 if that is unknown */
    bool lost_rows;        /* of a log table */
    bool start_is_logged;  /* and not merely when it was stored */
    uint32_t collected_s;  /* the earliest of its nodes' times, once the rules have concluded */
    struct remark failure; /* of the workflow as a whole */
    string_vector gaps;    /* why the log is not the whole run; with any, the verdict is not ok */
};

static inline const char *run_workflow(const struct run *run)
{
    return run->session_workflow ? run->session_workflow : run->workflow_file;
}

/* A file, a stream or a log table. */
struct input {
    const char *format; /* what it was taken for */
    uint64_t lines, lines_read;
    uint32_t time_s; /* the collector's latest in it, or else in its folder */
};

/* Start one as {.context = context}. */
struct facts {
    struct context *context;
    struct arena probing_arena; /* of what is needed only until the facts are merged */
    struct run run;
    struct map nodes_by_name, actors_by_name, checks_seen, events_by_key;
    struct map sources; /* of struct input, in the order of their numbers */
    VECTOR(const struct attribute *) declared_attributes;
    struct map test_results; /* of struct test_result, in the order of the log */
    struct map measurements_by_key;
    measurement_vector joint_measurements; /* of tests that span nodes */
    size_t machine_count;
    struct gpu_use spare_use;

    /* facts_merge() puts these three in natural order, with groups before their nodes. */
    VECTOR(struct node *) nodes;
    VECTOR(struct actor *) actors;
    VECTOR(struct check) checks;

    struct nodelist nodelist; /* after the rules, the three above hold only its nodes */

    struct suspects suspects;
    struct time_range
        range; /* of "since" and "until": events outside it are dropped as they come */
    bool has_timed_events, has_untimed_events;
    bool gpus_are_deferred; /* see facts_merge() */

    struct slurm *slurm;         /* NULL until Slurm output is read */
    struct telemetry *telemetry; /* may be NULL before facts_merge() */

    /* Worst first, once the rules have concluded. */
    finding_vector findings;
    finding_vector doubts;  /* what the input cannot show; their severity is unknown */
    finding_vector ignored; /* by the policy */
    VECTOR(struct assessment) assessments; /* in natural order, after rules_assess() */
    finding_vector recent; /* of earlier runs, where a comparison is not to count them as new */
    enum gpureport_status verdict;
    bool complete;   /* nothing unread could hide a fault */
    bool recognised; /* the input held at least one thing that we understand */
};

/* The number of an input, for an origin, and the name behind one; 0 and NULL are unknown. */
uint32_t facts_source_number(struct facts *facts, const char *source);
const char *facts_source(const struct facts *facts, struct origin origin);
/* NULL for the number 0. */
struct input *facts_input(const struct facts *facts, uint32_t source);
struct origin facts_origin(struct facts *facts, struct place place, uint32_t time_s);

/* The actor, added if it is new. NULL fails the context. */
struct actor *facts_actor(struct facts *facts, struct text name, const struct node *node);

/* Its last failure, unless a later success made up for it: an engine goes on to the next step. */
const struct transition *actor_last_failure(const struct actor *actor);

/* Takes interned strings. Equal checks merge within a node. */
void facts_add_check(struct facts *facts, const struct check *check);
/* After merging: where the node's checks start, and whether it ran one of this name. */
size_t facts_first_check(const struct facts *facts, const struct node *node);
bool facts_ran_check(const struct facts *facts, const struct node *node, const char *name);
/* Each distinct reason is kept once. */
void facts_add_gap(struct facts *facts, struct text reason);

/*
 * After the last input: merges what all sources say of each node. Only the rules change it later.
 * With `gpus_are_deferred`, and Slurm as the only source, its GPUs do not yet become devices.
 */
void facts_merge(struct facts *facts);
/* Makes those devices, if they were deferred. */
void facts_merge_deferred(struct facts *facts);

/* Its parts. */
void slurm_merge(struct facts *facts);
void telemetry_merge(struct facts *facts);

const char *check_status_name(enum check_status status);

#endif
