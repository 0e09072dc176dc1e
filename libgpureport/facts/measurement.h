/* A figure that a test or a site's script measured. Its name is the log's, and not an attribute. */
#ifndef FACTS_MEASUREMENT_H
#define FACTS_MEASUREMENT_H

#include "facts/device.h"

/* Strings are interned. */
struct measurement {
    const char *name, *unit; /* the unit may be NULL */
    /* "gpu3", a port, or NULL for the node. Of a joint measurement, the hosts: "gpu[01-02]". */
    const char *subject;
    const char
        *setup; /* such as "8 ranks, 8 GiB"; only figures of one setup compare. May be NULL */
    double value;
    enum direction bad;
    struct origin origin;
    const struct device *device; /* once the facts are merged; NULL if no known one is meant */
};

typedef VECTOR(struct measurement *) measurement_vector;

/*
 * Keeps the latest of each name, unit, subject and setup. With no node it is a joint measurement:
 * that of a test which spans nodes.
 */
void facts_add_measurement(struct facts *facts, struct node *node, struct measurement measurement);
/* The subject for the GPU of this index. */
const char *measurement_gpu_subject(struct facts *facts, uint32_t index);
/* Appends its subject as people read it, if it has one. */
void measurement_write_subject(struct buffer *out, const struct measurement *measurement);
/* Gives the measurements their devices. */
void node_link_measurements(struct node *node);

/* Low for a rate such as GB/s, high for a time or a temperature, and otherwise either. */
enum direction direction_of(struct text name, struct text unit);
bool unit_is_temperature(const char *unit);
/* Whether it is a temperature or a power that changes with whatever the node is running. */
bool measurement_follows_load(const struct measurement *measurement);
/* As people read it: "211.4 GB/s". */
void figure_write(struct buffer *out, double value, const char *unit);

#endif
