/* One machine, whichever sources speak of it. */
#ifndef FACTS_NODE_H
#define FACTS_NODE_H

#include <gpureport/gpureport.h>

#include "facts/event.h"
#include "facts/measurement.h"
#include "facts/summary.h"

enum problem_kind { PROBLEM_PROBE, PROBLEM_UNREACHABLE, PROBLEM_TIMEOUT };

/* Why a node's GPUs are not, or not all, known. */
struct problem {
    enum problem_kind kind;
    enum gpureport_status severity; /* 0 when there is no problem */
    const char *message;
    struct origin origin;
};

/* Words from the log. With no text, nothing was said. */
struct remark {
    const char *text;
    struct origin origin;
};

/* Output that could hide a fault of its area. */
struct unread {
    enum area area;
    const char *reason, *remedy;
    struct origin origin;
    bool was_denied; /* so any answer in its area makes up for it, as from another tool */
};

#define REMEDY_FOR_CUTS "Run again with the output sent to a file, not copied from a terminal."

/* What most walks over the fleet read comes first; see facts/fetch.h. */
struct node {
    const char *name, *cluster, *pool;
    struct node *namesake;   /* in another cluster */
    size_t rank;             /* its index in the facts' nodes, once they are merged */
    struct probing *probing; /* what its tools have said, until the facts are merged */

    uint32_t collected_s;          /* since 1970, from the collector */
    uint32_t unhealthy_gpus;       /* at least so many, though no source may say which */
    uint16_t on_bus[VENDOR_COUNT]; /* the GPUs that lspci shows, if `bus_scanned` */
    uint16_t checked_areas;        /* bits; see facts/coverage.h */
    uint16_t asked_areas;          /* the same, with those that were answered by placeholders */
    enum gpureport_status status;  /* set by the rules */

    bool in_fleet;     /* the run is about it; a scheduler's word alone does not make it so */
    bool in_inventory; /* some source gives it GPUs or jobs */
    bool answered;     /* it printed something, or an exporter spoke for it */
    bool probed;       /* a GPU probe ran on it, so no GPUs and no problem means that it has none */
    bool bus_scanned;
    bool collecting; /* the collector began and has not printed its end marker */
    bool count_is_guess;
    bool counted;          /* some source lists all its GPUs, and not only those of jobs */
    bool owners_listed;    /* by the collector: a GPU with no process is known to have none */
    bool processes_listed; /* the same, by nvidia-smi --query-compute-apps */
    bool owner_labels;     /* its exporter has the labels for owners */
    bool in_kubernetes;
    bool is_down; /* by Slurm */

    struct problem problem; /* the worst one */
    struct observations observed;
    device_vector gpus;     /* those that its own tools list, in their order */
    device_vector all_gpus; /* with those that only exporters and schedulers know, by index */
    device_vector ports;
    device_vector named_gpus; /* see node_named_gpu() */
    struct summary summary;
    measurement_vector measurements;
    VECTOR(struct event *) events;
    VECTOR(struct unread) unread;                      /* at most one for an area */
    struct origin checked_at[AREA_COUNT], last_marker; /* the latest of each */

    /* See facts/identity.h. */
    const char *hostname;  /* as the collector gave it */
    const char *true_name; /* if it was named after a file */
    struct node *moved_to;
    uint32_t homonyms;
    bool is_labelled; /* the log names it, and not only a file's name */
    bool is_unseen;   /* its name led to another node's machine */

    VECTOR(struct problem) outages; /* until the facts are merged; see facts/retries.h */
    struct origin collection,
        whole_collection;   /* the collector's last start, and its newest that ended */
    struct remark bad_exit; /* the fan-out tool's word that its command ended badly */
    struct remark silence;  /* one of its files is empty */
    struct remark failure;  /* the workflow's word that it failed here */
};

/* Every function that returns a pointer gives NULL after failing the context. */

/* The machine of this name, added if it is new. An empty `cluster` matches any. */
struct node *facts_machine(struct facts *facts, struct text name, struct text cluster);
/* The same, as a node of the fleet. */
struct node *facts_node(struct facts *facts, struct text name);
/* A node of the fleet, or NULL. */
struct node *facts_find_node(const struct facts *facts, struct text name);

/* A device that is in none of the node's lists yet, and the way to give one back. */
struct device *node_new_device(struct facts *facts, struct node *node, enum vendor vendor);
void facts_drop_device(struct facts *facts, struct device *device);

/* The port of this name, added if it is new. */
struct device *node_port(struct facts *facts, struct node *node, struct text name);

/*
 * Where a site's pattern or a plugin observes the GPU of this index, without saying that it exists.
 * Merging moves the observations to the GPU that other sources list, if there is one.
 */
struct device *node_named_gpu(struct facts *facts, struct node *node, uint32_t index);
void node_merge_named_gpus(struct facts *facts, struct node *node);

/* After merging, the one GPU of this index, or else in this place of the node's list; or NULL. */
struct device *node_gpu_at(const struct node *node, uint32_t index);
/* After merging, walks the GPUs that are there now and then the ports. Start `cursor` at 0. */
struct device *node_next_device(const struct node *node, size_t *cursor);

/* An observation shows that its area was checked. This says so of one like a clean kernel log. */
void node_note_checked(struct node *node, enum area area, struct origin origin);
/* The area's output was denied, cut or garbled. Its strings must last. */
void node_note_unread(struct facts *facts, struct node *node, struct unread unread);
/* Why the area is unread, or NULL. */
const struct unread *node_unread(const struct node *node, enum area area);

/* Whether `second` is from a later attempt than `first`: another input, or another GPU INFO. */
bool node_tried_again(const struct node *node, struct origin first, struct origin second);

/* Keeps the worse problem; of two as bad, not answering comes before a probe, then the first. */
void node_add_problem(struct node *node, struct problem problem);

/* How many GPUs of a vendor, or with VENDOR_COUNT of all, its own tools list. */
size_t node_count_gpus(const struct node *node, enum vendor vendor);
/* After merging: whether those are all that it could see, or only a lower bound. */
bool node_count_is_whole(const struct node *node, enum vendor vendor);

const char *problem_kind_name(enum problem_kind kind);

#endif
