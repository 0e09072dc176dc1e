/* Who holds a GPU, and its samples over time. Most reports have neither, so it is kept apart. */
#ifndef FACTS_GPU_USE_H
#define FACTS_GPU_USE_H

#include "facts/device.h"

struct facts;

struct gpu_process {
    int64_t pid;
    const char *name, *user;
    const char *job, *account, *partition; /* Slurm's */
    const char *pod_uid;                   /* Kubernetes', from the process's cgroup */
    struct reading memory_mib;
    struct origin origin;
};

/* A workload's part of one GPU. */
struct holding {
    struct workload *workload;
    double share; /* of the GPU, up to 1 */
    struct reading utilization, memory_percent;
};

typedef VECTOR(struct holding) holding_vector;

/* An owner known apart from the readings, for the times from `from_s` to `until_s`. */
struct tenancy {
    struct workload *workload;
    uint32_t from_s, until_s;
    bool current; /* in the newest listing of processes */
};

struct gpu_use {
    VECTOR(struct gpu_process) processes;
    VECTOR(struct track *) tracks;
    VECTOR(struct tenancy) tenancies;
    holding_vector holdings;
    const char *fault, *note; /* why it cannot be used, and what else the inventory should say */
    uint32_t located_s;       /* the end of the series that gave its node and index */
    uint32_t seen_s;          /* when an exporter last spoke of it */
};

extern const struct gpu_use gpu_unused;

/* The GPU's own, to be changed. When memory runs out it is a spare one, and the report fails. */
struct gpu_use *gpu_use_of(struct facts *facts, struct device *gpu);

#endif
