/* The utilization overview of one cluster: its holders, chosen, ranked and totalled. */
#ifndef SECTIONS_UTILIZATION_OVERVIEW_H
#define SECTIONS_UTILIZATION_OVERVIEW_H

#include "sections/builtin.h"
#include "sections/utilization/holder.h"

enum scope { SCOPE_PROJECT, SCOPE_DEPARTMENT, SCOPE_POOL, SCOPE_USER };

extern const char *const scope_names[], *const scope_nouns[];

/* The section's options. */
struct request {
    struct window window;
    struct thresholds thresholds;
    enum scope scope;
    const char *cluster, *pool, *department, *holder, *workloads;
    size_t limit; /* 0 for none */
    bool by_efficiency, all_idle_now;
};

struct total {
    size_t holders;  /* those with figures */
    size_t released; /* ... of which these add only hours: others may have their GPUs now */
    double idle_gpus, idle_gpu_hours;
};

/* Start one with its arena and request. */
struct overview {
    struct arena *arena;
    struct request request;
    const char *cluster;

    holder_vector all;     /* by the GPUs that they hold now */
    holder_vector checked; /* ranked */
    holder_vector unchecked, released;
    holder_vector idle_now;  /* those whose idle workloads are listed */
    holder_vector workloads; /* the named ones, each as a holder */
    const struct holder *biggest_waste;
    bool waste_is_outside; /* the table */
    struct total total, cluster_total;
    size_t holders_total;

    double busy_without_owner, reserved_now; /* GPUs */
    uint64_t dropped;
    uint32_t steps_seen; /* a bit for each step with any reading, whatever the filters */
    bool names_users;
    bool any_passed; /* the filters */

    struct map holders_by_name, workloads_by_name;
    struct buffer key;
};

void overview_build(struct overview *overview, const struct telemetry *telemetry);

/* The parts of the section's output, in their order. */
void overview_emit_headline(const struct overview *overview, gpureport_block *out);
void overview_emit_holders(const struct overview *overview, gpureport_block *out);
void overview_emit_notes(const struct overview *overview, gpureport_block *out);
void overview_emit_data(const struct overview *overview, gpureport_block *out);

void overview_emit_comparison(const struct overview *now, const struct overview *before,
                              gpureport_block *out);

/* People see it rounded, between two words. */
void put_figure(struct buffer *text, gpureport_block *row, const char *key, struct reading figure,
                int decimals, const char *before, const char *after);

/* A holder's idle workloads, the most idle first, and how many of them are listed. */
#define IDLE_WORKLOADS_LISTED 10
size_t holder_idle_workloads(struct arena *arena, const struct holder *holder,
                             struct workload_now **workloads);

/* "2026-10-08 12:00", in UTC; with the seconds unless they are 0. */
void write_time(struct buffer *out, int64_t time_s);

#endif
