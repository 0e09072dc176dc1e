/*
 * What a node's own tools say about its GPUs, gathered so that each counts once.
 *
 * A probe runs from one GPU INFO marker to the next. A listing is one tool's pass over the GPUs:
 * it names each GPU once, and every listing of a probe describes the same GPUs. Of two probes, the
 * later says which GPUs there are.
 */
#ifndef FACTS_PROBE_H
#define FACTS_PROBE_H

#include "facts/facts.h"

/* What can be said of all of a vendor's GPUs on a node. */
enum remark_kind {
    REMARK_DRIVER,
    REMARK_FAILURE, /* this and the rest are complaints, the gravest first */
    REMARK_BAD_QUERY,
    REMARK_WARNING,
    REMARK_ABSENCE, /* no tool or no GPU, which is normal on another vendor's node */
    REMARK_COUNT
};

struct pci_gpu {
    const char *name;
    uint64_t slot;
    struct origin origin;
    bool is_virtual_function, has_virtual_functions;
};

/* What one probe says of one vendor. */
struct probe {
    device_vector listed;
    VECTOR(struct pci_gpu) on_bus;
    uint32_t first_source; /* of `listed` */
    uint32_t attached;     /* the GPUs that its tool says there are, though it may list fewer */
    struct remark remarks[REMARK_COUNT];
    struct origin origin; /* of the last thing that it said */
    struct origin began;  /* of the first */
    uint32_t oldest_s;    /* the earliest time that it or those merged into it gave; or 0 */
    struct origin listing_began,
        listing_ended; /* the same two, of the probe that `listed` is from */
};

static inline void probe_note_time(struct probe *probe, uint32_t time_s)
{
    if (time_s && (!probe->oldest_s || time_s < probe->oldest_s))
        probe->oldest_s = time_s;
}

struct probing {
    /* The open probe, and all earlier ones merged. NULL where nothing was said. */
    struct probe *open[VENDOR_COUNT], *merged[VENDOR_COUNT];
    const void *tool;        /* whose listing is open, or NULL */
    struct device *last_gpu; /* that this listing named, or NULL */
    const char *hostname;    /* that the collector gave last */
    uint32_t probe_count, listing;
    bool in_block; /* other output has not yet followed the marker's */
};

/* Added if need be. NULL fails the context. */
struct probing *probing_of(struct facts *facts, struct node *node);
/* Closes the open probe. */
void probing_next_probe(struct facts *facts, struct node *node);
/* Merges the probes of another name of the node into its own. Both have a `probing`. */
void probing_absorb(struct facts *facts, struct node *node, struct node *other);
/* Ends the open listing, and opens one for `tool` unless that is NULL. */
void probing_next_listing(struct probing *probing, const void *tool);
/* The vendor's GPUs in the open probe, or else in the last that listed any; or NULL. */
const device_vector *probing_listed(const struct probing *probing, enum vendor vendor);

/*
 * The GPU that the open listing means, or a new one. NULL fails the context, or says that there
 * is no such GPU: with `known_only`, or where a newer input has another card in its place. Sets
 * the identity's listing.
 */
struct device *probe_gpu(struct facts *facts, struct node *node, struct identity *identity,
                         struct origin origin, bool known_only);
/* Of a probe's complaints the first stands; of its drivers, the last. */
void probe_remark(struct facts *facts, struct node *node, enum vendor vendor, enum remark_kind kind,
                  struct remark remark);
void probe_attached(struct facts *facts, struct node *node, enum vendor vendor, uint32_t count,
                    struct origin origin);
/* A display or accelerator function that lspci showed. */
void probe_pci_gpu(struct facts *facts, struct node *node, enum vendor vendor, struct pci_gpu card,
                   bool is_first_function);

/* After the last input: gives the node its GPUs, and its problem if the probes cannot be trusted.
 */
void probing_conclude(struct facts *facts, struct node *node);

#endif
