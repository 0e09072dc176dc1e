/* The one model of a run. It lives in the context's arena; NULL and zeroed readings are unknown. */
#ifndef FACTS_FACTS_H
#define FACTS_FACTS_H

#include "base/context.h"
#include "facts/finding.h"
#include "facts/gpu.h"

enum problem_kind { PROBLEM_PROBE, PROBLEM_UNREACHABLE, PROBLEM_TIMEOUT };

/* Why a node's GPUs are not, or not all, known. */
struct problem {
    enum problem_kind kind;
    enum gpureport_status severity; /* 0 when there is no problem */
    const char *message;
};

struct xid {
    int32_t code;
    const char *gpu; /* its bus id or UUID */
};

/* Nodes whose GPUs are alike in everything share one array. */
struct gpu_list {
    const struct gpu *items;
    size_t count;
};

struct node {
    const char *name;
    size_t rank;   /* its index in the facts' nodes, once they are settled */
    bool answered; /* it printed something, or an exporter spoke for it */
    bool probed;   /* a GPU probe ran on it, so no GPUs and no problem means that it has none */
    const char *exit_message; /* set when the fan-out tool said that its command ended badly */
    const char *silence;      /* set when one of its files is empty */
    const char *failure;      /* set when the workflow said that it failed here */

    struct gpu_evidence *evidence; /* what the parsers gathered; facts_settle() makes the rest */
    struct gpu_list gpus;
    struct reading lspci_gpus[VENDOR_COUNT]; /* known where the node printed lspci */
    struct problem problem;                  /* the worst one */
    VECTOR(struct xid) xids;                 /* each code and GPU once */
    string_vector gpu_faults;                /* what exporters and Kubernetes report, in words */

    struct reading collected_at_s; /* since 1970, from the collector */
    bool owners_listed;            /* a GPU with no process is known to have none */

    enum gpureport_status status; /* set by the rules */
};

enum check_status { CHECK_INFO, CHECK_OK, CHECK_SKIP, CHECK_WARN, CHECK_FAIL };

struct check {
    const struct node *node;
    const char *name;
    const char *tag; /* as written, such as "PASS"; NULL for an untagged line */
    const char *message;
    enum check_status status;
    size_t sequence; /* its place in the log, set by facts_add_check() */
};

struct transition {
    const char *time, *label, *note;
    const char *error; /* the first line of a failure's cause */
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
    struct reading session_id;
    const char *session_status, *started_at;
    const char *failure; /* set when the workflow as a whole failed */
    string_vector gaps;  /* why the log is not the whole run; with any, the verdict is not ok */
};

/* Start one as {.context = context}. */
struct facts {
    struct context *context;
    struct run run;
    struct map nodes_by_name, actors_by_name, checks_seen, xids_seen;
    struct slab node_slab, actor_slab;

    /* facts_settle() puts these three in natural order, with groups before their nodes. */
    VECTOR(struct node *) nodes;
    VECTOR(struct actor *) actors;
    VECTOR(struct check) checks;

    struct slurm *slurm;         /* NULL until Slurm output is read */
    struct telemetry *telemetry; /* may be NULL before facts_settle() */

    /* Worst first, once the rules have concluded. */
    finding_vector findings;
    finding_vector doubts;  /* what the input cannot show; their severity is unknown */
    finding_vector ignored; /* by the policy */
    enum gpureport_status verdict;
    bool complete;   /* nothing unread could hide a fault */
    bool recognised; /* the input held at least one thing that we understand */
};

/* The node, added if it is new. NULL fails the context: no memory, or past a limit. */
struct node *facts_node(struct facts *facts, struct text name);
struct node *facts_find_node(const struct facts *facts, struct text name);
/* The actor, added if it is new. NULL fails the context. */
struct actor *facts_actor(struct facts *facts, struct text name, const struct node *node);

/* Its last failure, unless a later success made up for it: an engine goes on to the next step. */
const struct transition *actor_last_failure(const struct actor *actor);

/* Takes interned strings. Equal checks merge within a node. */
void facts_add_check(struct facts *facts, const struct check *check);
/* Keeps the worse problem; of two as bad, not answering comes before a probe, then the first. */
void facts_add_problem(struct facts *facts, struct node *node, enum problem_kind kind,
                       enum gpureport_status severity, struct text message);
void facts_add_xid(struct facts *facts, struct node *node, int32_t code, struct text gpu);
/* Each distinct reason is kept once. */
void facts_add_gap(struct facts *facts, struct text reason);

/* After the last input: sorts, then lets each part of the model draw its conclusions. */
void facts_settle(struct facts *facts);

/* The parts, in the order that facts_settle() runs them. */
void gpus_settle(struct facts *facts);
void slurm_settle(struct facts *facts);
void telemetry_settle(struct facts *facts);

/* The words of the JSON report. */
const char *problem_kind_name(enum problem_kind kind);
const char *check_status_name(enum check_status status);

#endif
