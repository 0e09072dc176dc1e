/* Something that happened on a node, with all its repeats. */
#ifndef FACTS_EVENT_H
#define FACTS_EVENT_H

#include "facts/device.h"

struct facts;

enum event_kind {
    EVENT_XID,
    EVENT_UNHEALTHY /* Kubernetes took some of the node's GPUs out of service */
};

struct event {
    enum event_kind kind;
    int32_t code;
    const char *device_id; /* a bus id, UUID or index, as its source wrote it; or NULL */
    const char *text;      /* the latest line, if it came from one */
    struct origin origin;  /* of the latest */
    uint64_t count;
    struct device *device; /* once the facts are merged; NULL if no known one is meant */
};

/* Counts it with the node's earlier ones of its kind, code and device. Takes interned strings. */
void node_add_event(struct facts *facts, struct node *node, const struct event *event);
/* Gives the events that name a bus id their device. */
void node_link_events(struct node *node);

/* The gravest Xid that the GPU has had, or 0. */
int32_t gpu_last_xid(const struct device *gpu);

#endif
