/* Columns and cells that several sections have. */
#ifndef SECTIONS_CELLS_H
#define SECTIONS_CELLS_H

#include "sections/builtin.h"
#include "sections/table.h"

#define ORIGIN_HEADINGS                                                                            \
    {"time", "Time", "label"}, {"source", "Source", "label"},                                      \
    {                                                                                              \
        "line", "Line", "label"                                                                    \
    }

/* A number stays a number, and a flag a boolean. */
void put_observation(gpureport_block *row, const char *key, const struct facts *facts,
                     const struct observation *observation);
/* In UTC; 0 is unknown. */
void put_time(gpureport_block *row, const char *key, struct buffer *spare, uint32_t time_s);
/* "subject": the device's, or unknown for the node. */
void put_subject(gpureport_block *row, struct buffer *spare, const struct device *device);
/* The columns of ORIGIN_HEADINGS. */
void put_origin(gpureport_block *row, struct buffer *spare, const struct facts *facts,
                struct origin origin);

/* Under a headline: what was checked, and when. The other formats say it at their top. */
void add_coverage_line(struct arena *scratch, gpureport_block *out, const struct facts *facts);
void add_time_line(struct arena *scratch, gpureport_block *out, const struct facts *facts);

#endif
