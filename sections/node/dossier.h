/* Everything that is known about one node, as blocks. */
#ifndef SECTIONS_NODE_DOSSIER_H
#define SECTIONS_NODE_DOSSIER_H

#include "sections/cells.h"

/* What the dossiers of one report share. Start one with dossiers_open(). */
struct dossiers {
    const struct facts *facts;
    struct arena *scratch;
    struct buffer spare, key;
    struct map peers;        /* of struct peer_group, by kind of subject */
    struct map jobs_by_node; /* Slurm's */
    bool omits_data;         /* what people do not see, which is most of the cost */
};

/* Reads the whole fleet once, for its peers. It lasts as long as `scratch`. */
struct dossiers dossiers_open(const struct facts *facts, struct arena *scratch);

/*
 * Fills the group with the node's fields, and the tables "findings", "gpus", "ports", "facts",
 * "measurements", "events", "checks", "steps" and "jobs". The cost is that of the one node.
 */
void dossier_add(struct dossiers *dossiers, const struct assessment *assessment,
                 gpureport_block *out);

/* A node that the run was not about, but that a scheduler or an exporter knows. */
bool dossier_find_bystander(const struct facts *facts, const char *name, struct assessment *found);

/* Its parts. */

void dossier_add_devices(struct dossiers *dossiers, const struct node *node, gpureport_block *out);
void dossier_add_records(struct dossiers *dossiers, const struct assessment *assessment,
                         gpureport_block *out);

void dossiers_index_jobs(struct dossiers *dossiers);
void dossier_add_jobs(struct dossiers *dossiers, const struct assessment *assessment,
                      gpureport_block *out);

/* Adds the columns of ORIGIN_HEADINGS as data, and for people the time and "SOURCE:LINE". */
gpureport_block *dossier_add_origin_columns(gpureport_block *table, bool shows_time);
void dossier_put_origin(struct dossiers *dossiers, gpureport_block *row, struct origin origin);
void dossier_put_place(struct dossiers *dossiers, gpureport_block *row, struct place place);
/* "subject", which people see as findings name it. */
void dossier_put_subject(struct dossiers *dossiers, gpureport_block *row,
                         const struct device *device);

/*
 * What is usual among the GPUs of the device's model, the ports of its name or, with NULL, the
 * nodes: the median of a figure that varies, else the value of more than half. NULL if none is.
 */
const struct observation *peers_usual(struct dossiers *dossiers, const struct device *device,
                                      enum attribute_id attribute);
/* The median of the fleet's measurements of this name, unit and setup, if there are several. */
struct reading peers_median(struct dossiers *dossiers, const struct measurement *measurement);
/* An index, UUID, bus id or serial number, which tells a GPU from its peers. */
bool attribute_is_identity(enum attribute_id attribute);

#endif
