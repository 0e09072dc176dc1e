/*
 * GPUs, their owners and their readings over time: the one model under the inventory and the
 * utilization overview. Parsers add what each source says, and the join decides what is so now.
 * Strings live as long as the context, and are NULL if unknown.
 */
#ifndef FACTS_TELEMETRY_H
#define FACTS_TELEMETRY_H

#include "facts/facts.h"

#define LIMIT_GPUS 2000000
#define LIMIT_JOB_NODES 10000000 /* summed over the jobs of sacct */

/* Below this utilization a GPU is idle. */
#define IDLE_PERCENT 5.0
/* How long a reading stays current, which is Prometheus' own default. */
#define LOOKBACK_S 300
/* Times are seconds since 1970. From here on they only give the order of undated snapshots. */
#define TIME_UNDATED UINT32_C(0xF0000000)
#define TIME_OPEN UINT32_MAX

enum metric {
    METRIC_UTILIZATION, /* percent */
    METRIC_ENGINE,      /* percent; all that a MIG instance or a partition reports */
    METRIC_MEMORY_USED, /* MiB */
    METRIC_MEMORY_FREE,
    METRIC_MEMORY_RESERVED,
    METRIC_MEMORY_TOTAL,
    METRIC_TEMPERATURE,
    METRIC_EDGE_TEMPERATURE,
    METRIC_POWER,
    METRIC_XID,
    METRIC_OTHER, /* shows only that the GPU and its owner are there */
    METRIC_COUNT
};

/* The first metrics keep every point; the others only their newest. */
#define HISTORY_METRICS (METRIC_MEMORY_FREE + 1)

/* Fixed point, because a reply holds millions. See point_encode(). */
struct point {
    uint32_t time_s;
    int32_t value;
};

enum { POINT_ABSENT = -2, POINT_GARBAGE = -1 };

enum workload_kind { WORKLOAD_POD, WORKLOAD_JOB, WORKLOAD_PROCESS };

struct workload {
    size_t id; /* in order of appearance, from 1 */
    enum workload_kind kind;
    const char *cluster;
    const char *name; /* "namespace/pod", a job's id or a process's name */
    const char *namespace, *project, *user, *pool, *state;
    struct origin origin; /* of a line that names it */

    /* What its scheduler says. */
    struct reading gpus;
    const struct node *node; /* one of its nodes */
    uint32_t start_s, end_s; /* 0 if unknown; the end of a running one is TIME_OPEN */
    /* Of a requeued job, newest first: each has its own times, GPUs and partition. */
    VECTOR(struct workload *) earlier_runs;

    /* KAI and Run:ai hold a GPU with a pod of their own, and share it out to these. */
    bool is_reservation;
    holding_vector tenants;
    bool exported; /* an exporter names it */
    bool placed;   /* some GPU is known to be its */
};

/* One input of exporter series. */
struct feed {
    uint32_t source;   /* as in struct origin */
    uint32_t newest_s; /* of the times that its series carry themselves */
    bool scraped;      /* owners are in exported_* labels, so the plain ones name the exporter */
};

/* Where several cover one GPU and step, the first that names an owner is used. */
enum track_source { TRACK_EXPORTER, TRACK_COLLECTOR, TRACK_LOOP, TRACK_SOURCE_COUNT };
enum part_kind { PART_WHOLE, PART_MIG, PART_PARTITION };

/* What makes a track distinct. It has no padding, so it can be hashed as it is. */
struct track_key {
    struct device *gpu;
    struct workload *workload; /* NULL for no owner */
    struct feed *feed;
    uint8_t part;         /* the MIG instance or partition */
    uint8_t die;          /* from 1, where an AMD GPU reports the load of each of its dies */
    uint8_t slices, of;   /* its share of the GPU */
    uint8_t source, kind; /* enum track_source, enum part_kind */
    bool plain_owner;     /* from the labels that a scrape can overwrite */
    bool virtual_gpu;     /* one of a time-sliced GPU's series per pod */
};

/* The readings of one part of a GPU under one owner. */
struct track {
    struct track_key key;
    size_t id;
    struct point newest[METRIC_COUNT];
    uint32_t newest_line[METRIC_COUNT];
    VECTOR(struct point) history[HISTORY_METRICS];
};

enum gpu_state { GPU_RUNNING, GPU_IDLE, GPU_UNALLOCATED, GPU_FAULT, GPU_UNKNOWN, GPU_STATE_COUNT };

/* A row of a CSV of holder samples. */
struct ledger_row {
    struct place place;
    uint32_t time_s;
    uint32_t garbage_count;
    uint32_t runs_ago; /* 0 unless it is from an earlier run of a log table */
    double gpus;
    struct reading utilization, memory_percent;
};

/* The rows of one holder. */
struct ledger {
    const char *cluster, *project, *department, *user, *pool, *workload;
    VECTOR(struct ledger_row) rows;
};

/* One run of a job of sacct's that had GPUs. */
struct accounted_job {
    struct place place;
    const char *cluster, *id, *number, *account, *user, *partition, *state;
    string_vector nodes;
    int64_t gpus;
    uint32_t start_s, end_s;
    bool running;
};

/* A row of the --pools file. */
struct node_mapping {
    const char *pool, *cluster, *interconnect;
};

struct telemetry {
    struct facts *facts;
    struct arena *arena;
    VECTOR(struct node *) nodes; /* those in the inventory; after the merge, by cluster and name */
    VECTOR(struct workload *) workloads;
    struct map gpus_by_uuid, workloads_by_key, tracks_by_key, feeds;
    struct map ledgers;        /* struct ledger */
    struct map accounted_jobs; /* struct accounted_job */
    struct map departments;    /* a project's department, as a string */
    struct map node_mappings;  /* struct node_mapping */
    struct map notices;        /* Prometheus' warnings that have been shown */
    struct kubernetes *kubernetes;
    struct buffer key;

    size_t gpu_count, job_node_count;
    uint32_t snapshot_count, absorbed_count;
    uint32_t unread_since_s; /* when the oldest stored run that was left unread began */
    uint64_t garbage_count;  /* among the readings of GPUs */
    const char *empty_reply; /* the source of a Prometheus reply with no series */
    bool has_history;        /* some source holds more than one time */
};

/* Every function that returns a pointer gives NULL after failing the context. */

/* Made on first use. */
struct telemetry *telemetry_of(struct facts *facts);
/* facts_machine(), as a node of the inventory. */
struct node *telemetry_node(struct telemetry *telemetry, struct text name, struct text cluster);
/* The same for a node that is known. */
struct node *telemetry_add_node(struct telemetry *telemetry, struct node *node);
/* The GPU that a source means, on this node or by its UUID on another; added if it is new. */
struct device *telemetry_gpu(struct telemetry *telemetry, struct node *node,
                             const struct identity *identity, struct origin origin);
/* The same, but never another node's: virtual machines can repeat a UUID. */
struct device *telemetry_own_gpu(struct telemetry *telemetry, struct node *node,
                                 const struct identity *identity, struct origin origin);
/* A GPU of which nothing is known but its node. */
struct device *telemetry_new_gpu(struct telemetry *telemetry, struct node *node,
                                 enum vendor vendor);
/* Adds a GPU to the node's. */
bool telemetry_attach_gpu(struct telemetry *telemetry, struct device *gpu, struct node *node);
void telemetry_move_gpu(struct telemetry *telemetry, struct device *gpu, struct node *node);
/* `user` tells processes of one name apart. */
struct workload *telemetry_workload(struct telemetry *telemetry, enum workload_kind kind,
                                    const char *cluster, struct text name, struct text user);
struct workload *telemetry_pod(struct telemetry *telemetry, const char *cluster,
                               struct text namespace, struct text pod);
/* The ledger with the names of `names`, which are interned. */
struct ledger *telemetry_ledger(struct telemetry *telemetry, const struct ledger *names);
struct track *telemetry_track(struct telemetry *telemetry, const struct track_key *key);
void telemetry_add_point(struct telemetry *telemetry, struct track *track, enum metric metric,
                         struct point point, uint32_t line);

/* A value outside the metric's range, or NaN, is POINT_GARBAGE: never 0, and never clamped. */
int32_t point_encode(enum metric metric, double value);
struct reading point_decode(enum metric metric, int32_t value);
/* Keeps the newer of two points in *newest, and returns whether that is `point`. */
bool point_merge(enum metric metric, struct point *newest, struct point point);
/* Seconds since 1970, or 0 for what cannot be the time of a reading. */
uint32_t telemetry_time(double seconds);
/* The same of a date and time, or of seconds. 0 too if it could be two dates. */
uint32_t telemetry_parse_time(struct text text);
/* The compute slices of a MIG profile such as "3g.40gb", or 0, and those of a whole GPU. */
int mig_profile_slices(struct text profile);
int mig_gpu_slices(struct text model);

enum gpu_state gpu_state(const struct device *gpu);

/* The pool of a workload on a node, either of which may be NULL. */
const char *telemetry_pool(const struct node *node, const struct workload *workload);
const char *gpu_pool(const struct device *gpu);
/* By their workloads' names. */
void holdings_sort(holding_vector *holdings);

/* The words of the JSON report, in the order of their enums and NULL-terminated. */
extern const char *const gpu_state_names[];
extern const char *const gpu_mode_names[]; /* from MODE_EXCLUSIVE */

#endif
