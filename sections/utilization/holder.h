/* One holder's samples, and the figures, class and flags that follow from them. */
#ifndef SECTIONS_UTILIZATION_HOLDER_H
#define SECTIONS_UTILIZATION_HOLDER_H

#include "facts/telemetry/usage.h"

/* Figures that differ by less are equal: they are sums of doubles. */
#define TOLERANCE 1e-9

/* In the order that holders are listed, after those with figures. */
enum holder_class { CLASS_IDLE, CLASS_UNDER, CLASS_WELL, CLASS_LOW_DATA, CLASS_UNKNOWN };

struct thresholds {
    double idle_below, well_from;
};

/* Sums over one step. Each product is of GPUs and percent. */
struct sample {
    double held, measured, busy_product;
    double memory_measured, memory_product;
};

/* A workload at the newest reading. */
struct workload_now {
    const char *name;
    double gpus, idle_gpus;
};

struct holder {
    const char *name;
    struct sample samples[WINDOW_MAX_STEPS];
    double gpus_now, unmeasured_now;
    struct map rows_now;      /* the GPUs of each project and pool, as doubles */
    struct map workloads_now; /* struct workload_now */

    /* holder_rate() makes the rest. */
    enum holder_class class;
    size_t n;
    struct reading held, avg, p95, idle_gpus, idle_gpu_hours;
    int64_t idle_since_s; /* 0 if it is not */
    bool idle_since_has_gaps, bursty, memory_loaded, fractional;
    bool is_checked; /* it has a row */
    bool partial;    /* under half of the steps have a sample */
};

typedef VECTOR(struct holder *) holder_vector;

void holder_add_sample(struct holder *holder, const struct usage *usage);
void holder_rate(struct holder *holder, const struct window *window, struct thresholds thresholds);
/* NaN where the step has no sample. */
double holder_utilization_at(const struct holder *holder, size_t step);

/* Whether it has figures. */
static inline bool holder_is_rated(const struct holder *holder)
{
    return holder->class < CLASS_LOW_DATA;
}

static inline bool holder_wastes(const struct holder *holder)
{
    return holder->class < CLASS_WELL;
}

/* With too few samples for a percentile, the p95 is just the largest. */
static inline bool holder_p95_is_peak(const struct holder *holder)
{
    return holder->n < 20;
}

static inline bool is_below(double value, double threshold)
{
    return value < threshold - TOLERANCE;
}

#endif
