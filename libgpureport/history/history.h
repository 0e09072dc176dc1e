/*
 * What a fleet's runs say together. It takes them one at a time, oldest first, and keeps only what
 * changes, so its size follows nodes, GPUs and episodes. Runs are named by their index.
 */
#ifndef HISTORY_HISTORY_H
#define HISTORY_HISTORY_H

#include "facts/facts.h"

struct rules;

/* Runs of one workflow on mostly the same nodes. Only these can miss one another's nodes. */
struct sweep {
    const char *workflow;
    VECTOR(uint32_t) runs;
    size_t node_count; /* in the latest */
    size_t shared;     /* with the run that is being added */
};

struct past_run {
    uint32_t time_s; /* 0 if it is unknown */
    struct reading session;
    const char *source;
    struct sweep *sweep;
    size_t nodes_with[GPUREPORT_FAIL + 1];
    bool is_complete;
    bool is_timed; /* otherwise it stands where it was stored or given */
};

/* So many of a sweep's runs in a row in which a node had one status. */
struct stretch {
    uint32_t first, count;
    enum gpureport_status status;
    bool is_absent; /* it was expected, and left no trace */
};

struct attendance {
    struct sweep *sweep;
    VECTOR(struct stretch) stretches;
    bool was_present;
};

/* One of the things that a rule found during an episode. */
struct topic {
    uint64_t hash; /* of the symptom's */
    uint32_t first;
};

/* Consecutive runs in which a node had findings of a rule. Runs that could not show them are
 * skipped. */
struct episode {
    const struct node_history *node;
    const char *rule;
    char *message; /* the worst in its last run */
    enum gpureport_status severity, last_severity;
    uint32_t first, last, runs;
    uint32_t cleared;            /* the run that ended it, unless it is open */
    uint32_t events;             /* distinct ones, however many runs repeat them */
    VECTOR(struct proof) proofs; /* what later runs have yet to show */
    VECTOR(struct topic) topics;
    bool is_open;
};

struct node_history {
    const char *name;
    VECTOR(struct attendance) attendances;
    VECTOR(struct episode *) episodes;
    VECTOR(struct counter *) counters;
    uint32_t last_run;
    uint32_t last_listing; /* the latest run that identified all its GPUs, plus one */

    /* history_conclude() counts these. */
    uint32_t runs, failed_runs, warned_runs;
    bool is_flapping;
};

/* A rule's findings on a GPU, during one stay. */
struct gpu_finding {
    const char *rule;
    char *message;
    enum gpureport_status severity;
    uint32_t first, last, runs;
};

/* A GPU's time in one slot of one node. */
struct stay {
    struct node_history *node;
    struct reading index;
    uint64_t pci_slot;
    uint32_t first, last;
    bool came; /* the node had been seen without it */
    VECTOR(struct gpu_finding) findings;
};

struct gpu_history {
    const char *uuid, *serial;
    VECTOR(struct stay) stays;
    bool is_ambiguous; /* several GPUs of one run had its id, as virtual machines can */
};

/* An error counter of a device or a node. It starts again from 0 with the driver. */
struct counter {
    const struct node_history *node;
    const char *subject, *attribute;
    uint64_t identity; /* of all three, with the GPU's UUID: another card counts anew */
    double value, increase;
    uint32_t rises, first_rise, last_rise;
};

enum { TREND_EDGE = 3 };

/* A measurement's first and latest values, and how much it scatters. */
struct trend {
    const struct node_history *node;
    const char *subject, *name, *unit;
    enum direction bad;
    double earliest[TREND_EDGE], latest[TREND_EDGE];
    double recoveries; /* the sum of its steps in the good direction, */
    uint32_t recovery_count, count, first, last;
};

struct history {
    struct context *context;
    const struct nodelist *nodelist;
    VECTOR(struct past_run) runs;
    struct map nodes, events, gpus_by_id, trends_by_key;
    VECTOR(struct gpu_history *) gpus;
    VECTOR(struct counter *) counters; /* those that keep rising */
    VECTOR(struct trend *) trends;
    struct buffer key;

    /* After history_conclude(), of the nodelist's nodes. */
    size_t node_count;
    VECTOR(struct node_history *) offenders; /* those with an episode, worst first */
};

/* It lives in the context's arena, where every failure is left too. */
struct history *history_new(struct context *context, const struct nodelist *nodelist);
/* Takes a run that the rules have concluded. False if it is about none of the nodelist's nodes. */
bool history_add_run(struct history *history, const struct facts *run, const char *source);
void history_conclude(struct history *history);
/* For a report on the newest run: what the other sweeps' latest runs found is still so. */
void history_carry_over(const struct history *history, struct rules *rules);

/* NULL if no run has it. */
const struct node_history *history_find_node(const struct history *history, const char *name);
/* Tells the findings of the newest run when each began. */
void history_date_findings(const struct history *history, finding_vector *findings);
/* Fills in its status in the runs from `first` on, and 0 for those that were not about it. */
void history_statuses(const struct history *history, const struct node_history *node, size_t first,
                      enum gpureport_status *statuses);

/* By UUID, with or without "GPU-", or by serial number. */
bool gpu_history_is(const struct gpu_history *gpu, struct text id);
/* Whether its node was seen without it afterwards. */
bool stay_has_ended(const struct stay *stay);
/* Whether it has moved, come or gone. */
bool gpu_history_has_changed(const struct gpu_history *gpu);
/* The worst of its findings, or NULL. */
const struct gpu_finding *stay_worst_finding(const struct stay *stay);

/* Whether it has got worse by more than it scatters, and if so from and to which level. */
bool trend_declines(const struct trend *trend, double *from, double *to);

/* For the history's own files. Each takes the run that was added last. */

static inline uint32_t history_newest(const struct history *history)
{
    return (uint32_t)history->runs.count - 1;
}

static inline const char *history_keep(struct history *history, const char *string)
{
    return string ? context_intern(history->context, text_of(string)) : NULL;
}

/* Replaces a message in place, since each run may put another figure into it. */
void history_reword(struct history *history, char **words, const char *latest);
/* Added if it is new. NULL when memory runs out. */
struct node_history *history_node(struct history *history, const char *name);
struct episode *history_open_episode(struct history *history, struct node_history *node,
                                     const char *rule, uint32_t run);
void history_add_symptom(struct history *history, const struct facts *run,
                         const struct finding *finding, const struct symptom *symptom);
/* Before the run's symptoms: strikes off what the run shows of the node. After them: closes. */
void history_take_proofs(struct history *history, const struct facts *run, const struct node *node,
                         struct node_history *past);
void history_close_episodes(struct history *history, const struct facts *run);
void history_add_gpus(struct history *history, const struct node *node, struct node_history *past);
void history_blame_gpus(struct history *history, const struct finding *finding,
                        const struct symptom *symptom);
void history_add_figures(struct history *history, const struct facts *run, const struct node *node,
                         struct node_history *past);

#endif
