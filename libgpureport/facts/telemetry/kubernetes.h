/* What kubectl says of GPUs. It counts units, and never names a device. */
#ifndef FACTS_TELEMETRY_KUBERNETES_H
#define FACTS_TELEMETRY_KUBERNETES_H

#include "facts/telemetry.h"

/* Units of a resource such as nvidia.com/gpu or nvidia.com/mig-3g.40gb. */
struct kube_units {
    const char *resource;
    int64_t count;
    int64_t unhealthy;        /* on a node: capacity that is not allocatable */
    struct reading requested; /* on a node that was described */
};

typedef VECTOR(struct kube_units) kube_units_vector;

struct kube_node {
    const char *name, *pool, *product;
    const char *mig_profile;                    /* where the product does not end in it */
    struct reading count, memory_mib, replicas; /* the labels of GPU feature discovery */
    int partitions;                             /* of each AMD GPU */
    kube_units_vector units;
    struct origin origin;
    bool cordoned, not_ready;
};

/* A pod that holds GPUs. With no units and no fraction, it has a claim through DRA. */
struct kube_pod {
    const char *namespace, *name, *uid, *node, *phase;
    const char *project, *pool; /* from its labels */
    uint32_t start_s;
    struct origin origin;
    kube_units_vector units;

    /* A fraction of each of `devices` GPUs, given as such or as memory. */
    struct reading fraction, memory_mib, devices;
    string_vector groups;
    const char *reserved_gpu; /* of a reservation pod: a UUID or an index */
};

struct kubernetes {
    struct map nodes;       /* struct kube_node, by name */
    struct map pods;        /* struct kube_pod, by "namespace/name" */
    struct map pods_by_uid; /* the same */
    bool pods_listed;
};

/* The workload of the listed pod with this uid, or NULL. */
struct workload *kubernetes_pod_with_uid(struct telemetry *telemetry, const struct node *node,
                                         const char *uid);

/* A node's physical GPUs, which its units only hint at. */
struct kube_layout {
    const char *model;
    struct reading memory_mib;
    enum vendor vendor;
    enum gpu_mode mode;
    int64_t gpus;
    int64_t divided_gpus; /* of them, those in MIG instances beside whole ones */
    double mig_replicas;  /* the units of each time-sliced MIG instance */
    double plain_share;   /* of a GPU, in one unit of a resource that names no MIG profile */
    bool is_not_offered;  /* its labels count more devices than a plugin offers */
};

struct kube_layout kube_layout_of(struct context *context, const struct kube_node *node);
/* How much of a GPU one unit is. */
double kube_unit_share(const struct kube_layout *layout, const char *resource);

#endif
