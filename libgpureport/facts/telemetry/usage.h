/* The model's history, reduced to who held how much in each step of a window, and how busy. */
#ifndef FACTS_TELEMETRY_USAGE_H
#define FACTS_TELEMETRY_USAGE_H

#include "facts/telemetry.h"
#include "facts/telemetry/window.h"

/* The times that a cluster's samples cover. */
struct coverage {
    const char *cluster;
    uint32_t first_s, last_s;
};

typedef VECTOR(struct coverage) coverage_vector;

/* One owner's use of one GPU, or one CSV holder's of its GPUs, in one step. */
struct usage {
    const char *project; /* NULL for GPUs with no owner, or none with a name */
    const char *department, *pool, *workload;
    const char *user; /* NULL unless the input names one */
    bool is_reserved; /* for fractions whose pods are not known */
    size_t step;
    double gpus; /* averaged over the step */
    struct reading utilization, memory_percent;

    /* In the last step only: at its newest reading. */
    double gpus_now;
    struct reading utilization_now;
};

struct usage_query {
    struct window window;
    const char *cluster;
    void (*take)(void *user, const struct usage *usage);
    void *user;
    uint64_t dropped; /* the garbage readings that telemetry_usage() met */
};

/* Turns what the collector saw into samples like any other. Joins the model first. */
void telemetry_record_snapshots(struct telemetry *telemetry);
/* Makes samples of the undated scrapes from this input on. Returns whether there were any. */
bool telemetry_date_scrapes(struct telemetry *telemetry, uint32_t first_source, uint32_t time_s);
/* Copies the samples of an earlier run. They stay out of the inventory. */
void telemetry_absorb(struct telemetry *telemetry, const struct telemetry *run);

/* The clusters that have samples, in natural order. */
void telemetry_coverage(const struct telemetry *telemetry, struct arena *arena,
                        coverage_vector *clusters);
/* Needs a closed window and recorded snapshots. */
void telemetry_usage(const struct telemetry *telemetry, struct usage_query *query);

#endif
