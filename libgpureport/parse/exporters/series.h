/* The names and labels of the GPU exporters, as text or from Prometheus. */
#ifndef PARSE_EXPORTERS_SERIES_H
#define PARSE_EXPORTERS_SERIES_H

#include "facts/telemetry.h"
#include "parse/parsers.h"

enum label {
    LABEL_NAME,
    LABEL_UUID,
    LABEL_INDEX,
    LABEL_BUS_ID,
    LABEL_MODEL,
    LABEL_PART_NUMBER,
    LABEL_SERIAL,
    LABEL_INTERCONNECT,
    LABEL_HOSTNAME,
    LABEL_OLD_HOSTNAME,
    LABEL_NODE,
    LABEL_INSTANCE,
    LABEL_CLUSTER,
    LABEL_MIG_PROFILE,
    LABEL_PART,
    LABEL_PARTITION_TYPE,
    LABEL_DIE,
    LABEL_NAMESPACE,
    LABEL_POD,
    LABEL_EXPORTED_NAMESPACE,
    LABEL_EXPORTED_POD,
    LABEL_VIRTUAL_GPU,
    LABEL_JOB,
    LABEL_JOB_USER,
    LABEL_JOB_PARTITION,
    LABEL_OTHER_DEVICE, /* a switch, link or CPU */
    LABEL_XID,
    LABEL_HEALTH_ERROR,
    LABEL_SMI_NAME, /* these three are the GPU's only in nvidia_gpu_exporter */
    LABEL_SMI_INDEX,
    LABEL_SMI_SERIAL,
    LABEL_COUNT
};

/* In place of a unit: a flag that is 1 when all is well, and how often LABEL_XID occurred. */
enum { UNIT_IS_INVERTED = -1, UNIT_IS_A_COUNT = -2 };

/* Start one as zero. A label that is absent has a NULL `data`. */
struct series {
    struct text labels[LABEL_COUNT];

    /* series_identify() sets these. */
    const char *field; /* one pointer for each name that is ours, else NULL */
    enum metric metric;
    enum attribute_id
        attribute; /* for a series of health, of which only the newest value matters */
    enum vendor vendor;
    double unit;          /* a value times this is in the metric's unit */
    bool is_from_smi;     /* nvidia_gpu_exporter's */
    bool has_common_name; /* it is AMD's only if it has AMD's labels */
};

/* Keeps the label if it is one of ours. */
void series_add_label(struct series *series, struct text name, struct text value);
/* Whether LABEL_NAME is an exporter's metric. */
bool series_identify(struct series *series);
/* Once it has all its labels: reads them as its exporter means them. False if it is about no GPU.
 */
bool series_choose_labels(struct series *series);
/* The track of an identified series. NULL if it is about no GPU, or after a failure. */
struct track *series_track(struct parse *parse, struct series *series);
/* After its values: a GPU can change index or node, and is where its newest series says. */
void series_locate_gpu(struct parse *parse, const struct series *series, const struct track *track);
/* Adds a value as printed, which may be garbage. */
void series_add_value(struct parse *parse, const struct series *series, struct track *track,
                      uint32_t time_s, struct text value);

/* Takes a quoted string off the text, leaving its escapes as they are. */
bool take_quoted(struct text *text, struct text *content);

#endif
