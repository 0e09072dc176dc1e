/*
 * GPUs, their owners and their readings over time: the one model under the inventory and the
 * utilization overview. Parsers add what each source says, and the join decides what is so now.
 * Strings live as long as the context, and are NULL if unknown.
 */
#ifndef FACTS_TELEMETRY_H
#define FACTS_TELEMETRY_H

#include "facts/facts.h"

#define LIMIT_CARDS 2000000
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
    METRIC_HEALTH,
    METRIC_ECC_UNCORRECTED,
    METRIC_REMAP_FAILED,
    METRIC_REMAP_PENDING,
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

/* A workload's part of one GPU. */
struct holding {
    struct workload *workload;
    double share; /* of the GPU, up to 1 */
    struct reading utilization, memory_percent;
};

typedef VECTOR(struct holding) holding_vector;

struct workload {
    size_t id; /* in order of appearance, from 1 */
    enum workload_kind kind;
    const char *cluster;
    const char *name; /* "namespace/pod", a job's id or a process's name */
    const char *namespace, *project, *pool, *state;

    /* What its scheduler says. */
    struct reading gpus;
    const struct host *host; /* one of its nodes */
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
    uint32_t newest_s; /* of the times that its series carry themselves */
    bool scraped;      /* owners are in exported_* labels, so the plain ones name the exporter */
};

/* Where several cover one GPU and step, the first that names an owner is used. */
enum track_source { TRACK_EXPORTER, TRACK_COLLECTOR, TRACK_LOOP, TRACK_SOURCE_COUNT };
enum part_kind { PART_WHOLE, PART_MIG, PART_PARTITION };

/* What makes a track distinct. It has no padding, so it can be hashed as it is. */
struct track_key {
    struct card *card;
    struct workload *workload; /* NULL for no owner */
    struct feed *feed;
    uint8_t part;         /* the MIG instance or partition */
    uint8_t die;          /* from 1, where an AMD GPU reports the load of each of its dies */
    uint8_t slices, of;   /* its share of the card */
    uint8_t source, kind; /* enum track_source, enum part_kind */
    bool plain_owner;     /* from the labels that a scrape can overwrite */
    bool virtual_gpu;     /* one of a time-sliced GPU's series per pod */
};

/* The readings of one part of a GPU under one owner. */
struct track {
    struct track_key key;
    size_t id;
    struct point newest[METRIC_COUNT];
    VECTOR(struct point) history[HISTORY_METRICS];
};

/* An owner known apart from the readings, for the times from `from_s` to `until_s`. */
struct tenancy {
    struct workload *workload;
    uint32_t from_s, until_s;
    bool current; /* in the newest listing of processes */
};

enum card_mode {
    MODE_UNKNOWN,
    MODE_EXCLUSIVE,
    MODE_SHARED,
    MODE_MIG,
    MODE_FRACTIONAL,
    MODE_PARTITIONED
};

enum card_state {
    CARD_RUNNING,
    CARD_IDLE,
    CARD_UNALLOCATED,
    CARD_FAULT,
    CARD_UNKNOWN,
    CARD_STATE_COUNT
};

/* A physical GPU. */
struct card {
    struct host *host;
    const char *uuid, *serial, *bus_id, *model, *interconnect;
    struct reading index;
    VECTOR(struct track *) tracks;
    VECTOR(struct tenancy) tenancies;
    enum vendor vendor;
    uint32_t located_s; /* the end of the series that gave its host and index */

    /* The join makes the rest. */
    enum card_mode mode;
    enum card_state state;
    struct reading utilization, memory_used_mib, memory_total_mib, temperature_c, power_w;
    holding_vector holdings;
    const struct gpu *gpu; /* as the node's own tools describe it */
    const char *fault, *note;
    uint32_t seen_s;      /* when an exporter last spoke of it */
    uint32_t sampled_s;   /* when the collector did */
    int32_t last_xid;     /* 0 for none */
    bool listed;          /* it is there now, and not only in the history */
    bool stale;           /* its source fell silent on it and went on with others */
    bool allocated;       /* can be so with no holding, where the owner has no name */
    bool owners_known;    /* if it is not allocated, it is free */
    bool exporter_owners; /* ... on the word of its exporter */
};

struct host {
    const char *name, *cluster, *pool;
    struct host *namesake; /* in another cluster */
    VECTOR(struct card *) cards;
    bool in_kubernetes;
    bool is_down;          /* by Slurm */
    bool counted;          /* some source lists all its GPUs, and not only those of jobs */
    bool processes_listed; /* by nvidia-smi --query-compute-apps */
    bool owner_labels;     /* its exporter has the labels for owners */
    int64_t hidden_faults; /* GPUs that are unhealthy, though no source says which */
};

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
    const char *cluster, *project, *department, *pool, *workload;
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
    VECTOR(struct host *) hosts; /* after the join, by cluster and name; their cards by index */
    VECTOR(struct workload *) workloads;
    struct map hosts_by_name, cards_by_uuid, workloads_by_key, tracks_by_key, feeds;
    struct map ledgers;        /* struct ledger */
    struct map accounted_jobs; /* struct accounted_job */
    struct map departments;    /* a project's department, as a string */
    struct map node_mappings;  /* struct node_mapping */
    struct map notices;        /* Prometheus' warnings that have been shown */
    struct kubernetes *kubernetes;
    struct buffer key;

    size_t card_count, job_node_count;
    uint32_t snapshot_count, absorbed_count;
    uint32_t unread_since_s; /* when the oldest stored run that was left unread began */
    uint64_t garbage_count;  /* among the readings of GPUs */
    const char *empty_reply; /* the source of a Prometheus reply with no series */
    bool has_history;        /* some source holds more than one moment */
    bool joined, snapshots_recorded;
};

/* Every function that returns a pointer gives NULL after failing the context. */

/* Made on first use. */
struct telemetry *telemetry_of(struct facts *facts);
/* An empty `cluster` matches any. */
struct host *telemetry_host(struct telemetry *telemetry, struct text name, struct text cluster);
/* The GPU with this UUID, else the host's with this index, added if it is new. */
struct card *telemetry_card(struct telemetry *telemetry, struct host *host, enum vendor vendor,
                            struct text uuid, struct reading index);
/* A GPU of which nothing is known but its host. */
struct card *telemetry_new_card(struct telemetry *telemetry, struct host *host, enum vendor vendor);
/* A second GPU with a UUID, which virtual machines can repeat: two nodes never share a card. */
struct card *telemetry_namesake_card(struct telemetry *telemetry, struct host *host,
                                     enum vendor vendor, const char *uuid, struct reading index);
void telemetry_move_card(struct telemetry *telemetry, struct card *card, struct host *host);
/* `user` tells processes of one name apart. */
struct workload *telemetry_workload(struct telemetry *telemetry, enum workload_kind kind,
                                    const char *cluster, struct text name, struct text user);
struct workload *telemetry_pod(struct telemetry *telemetry, const char *cluster,
                               struct text namespace, struct text pod);
/* The ledger with the names of `names`, which are interned. */
struct ledger *telemetry_ledger(struct telemetry *telemetry, const struct ledger *names);
struct track *telemetry_track(struct telemetry *telemetry, const struct track_key *key);
void telemetry_add_point(struct telemetry *telemetry, struct track *track, enum metric metric,
                         struct point point);

/* A value outside the metric's range, or NaN, is POINT_GARBAGE: never 0, and never clamped. */
int32_t point_encode(enum metric metric, double value);
struct reading point_decode(enum metric metric, int32_t value);
/* Keeps the newer of two points in *newest. */
void point_merge(enum metric metric, struct point *newest, struct point point);
/* Seconds since 1970, or 0 for what cannot be the time of a reading. */
uint32_t telemetry_time(double seconds);
/* The same of a date and time, or of seconds. 0 too if it could be two dates. */
uint32_t telemetry_parse_time(struct text text);
/* The compute slices of a MIG profile such as "3g.40gb", or 0, and those of a whole GPU. */
int mig_profile_slices(struct text profile);
int mig_card_slices(struct text model);

/*
 * Decides each GPU's present state from all the sources, once. It is put off until a section asks,
 * since most reports show neither.
 */
void telemetry_join(struct telemetry *telemetry);
/* The pool of a workload on a host, either of which may be NULL. */
const char *telemetry_pool(const struct host *host, const struct workload *workload);
const char *card_pool(const struct card *card);
/* By their workloads' names. */
void holdings_sort(holding_vector *holdings);

/* The words of the JSON report, in the order of their enums and NULL-terminated. */
extern const char *const card_state_names[];
extern const char *const card_mode_names[]; /* from MODE_EXCLUSIVE */

#endif
