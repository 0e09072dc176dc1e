/* Something that happened on a node, with all its repeats. */
#ifndef FACTS_EVENT_H
#define FACTS_EVENT_H

#include "facts/finding.h"

struct facts;

enum event_kind {
    EVENT_XID,
    EVENT_SXID, /* an NVSwitch's */
    EVENT_KERNEL_ERROR,
    EVENT_UNHEALTHY /* Kubernetes took some of the node's GPUs out of service */
};

/* What a catalog says of an event. With the severity ok it is no finding. */
struct diagnosis {
    enum gpureport_status severity;
    enum action action;
    const char *meaning; /* a few words, or NULL */
};

#define SXID_IS_FATAL                                                                              \
    {                                                                                              \
        GPUREPORT_FAIL, ACTION_REBOOT, "fatal NVSwitch error"                                      \
    }
#define SXID_IS_NONFATAL                                                                           \
    {                                                                                              \
        GPUREPORT_WARN, ACTION_INSPECT, "non-fatal NVSwitch error"                                 \
    }

/* When a kernel line says that it was written. Zero is unknown. */
struct stamp {
    uint64_t uptime_us;
    uint32_t time_s;
    uint32_t in_year_s; /* syslog gives no year, but this tells its lines apart */
};

/* Of its repeats it describes the gravest, and of those the latest. */
struct event {
    enum event_kind kind;
    int32_t code; /* 0 for the kinds that have none */
    struct diagnosis diagnosis;
    const char *device_id; /* a bus id, UUID or index, as its source wrote it; or NULL */
    const char *text;      /* the message without its prefix; NULL from an exporter */
    struct stamp stamp;
    struct origin origin; /* its time is the stamp's, or else when the line was collected */
    uint64_t count;
    struct device *device; /* once the facts are merged; NULL if no known one is meant */
    bool inferred;  /* from a line that follows the one that states it; it counts only alone */
    bool needs_gpu; /* it could be any PCI device's, and is dropped unless that is a known GPU */
};

/*
 * Counts it with the node's others of its kind, code and device, unless its stamp and text have
 * been seen. `device_id` and the meaning must last; the text is copied.
 */
void node_add_event(struct facts *facts, struct node *node, const struct event *event);
/* The same for an event that another name of the node has counted, perhaps from the same lines. */
void node_absorb_event(struct facts *facts, struct node *node, const struct event *event);
/* Whether "since" and "until" let in what happened then. What has no time is always let in. */
bool event_is_in_range(struct facts *facts, struct origin origin);
/* Gives the events that name a bus id their device. */
void node_link_events(struct node *node);

/* Equal where two runs hold the same kernel line; 0 if it has no stamp to tell by. */
uint64_t event_fingerprint(const struct event *event);
/* "xid", "sxid", "kernel-error" or "unhealthy". */
const char *event_kind_name(enum event_kind kind);

/* The gravest Xid that the GPU has had, or NULL. */
const struct event *gpu_gravest_xid(const struct device *gpu);

#endif
