/* The columns of `nvidia-smi --format=csv`: from a header, from the command, or from the cells. */
#ifndef PARSE_NVIDIA_COLUMNS_H
#define PARSE_NVIDIA_COLUMNS_H

#include "parse/table.h"

extern const struct field nvidia_fields[];

/* How sure a line is to be nvidia-smi's. */
enum certainty {
    CERTAINLY_NOT,
    DOUBTFUL, /* some cells are, and some are nothing that it prints */
    PLAUSIBLE,
    CERTAIN
};

/* For a header cell, with or without its unit. */
struct column nvidia_column(struct text heading);
enum certainty nvidia_read_header(const struct cells *row, struct columns *columns);
/* The same for the cells of a line, which every node may print. */
enum certainty nvidia_recall_header(struct parse *parse, const struct cells *row, struct text line,
                                    char separator, struct columns *columns);
/* From the --query-gpu=... or other --query-... option of a transcript's command. */
bool nvidia_read_command(struct parse *parse, struct columns *columns);
/*
 * Only fields that their values give away; a percentage, say, could be of several things. A size
 * that may as well be the memory that is used, or free, is AS_FALLBACK.
 */
enum certainty nvidia_guess_columns(const struct cells *row, struct columns *columns);

/* False for a query of processes or of supported clocks. */
bool nvidia_is_about_gpus(const struct columns *columns);

/* "GPU-" and 8-4-4-4-12 hexadecimal digits. */
bool nvidia_is_uuid(struct text text);

/* Whether most cells are nvidia-smi's headings, and the others words such as "Driver Version". */
bool nvidia_is_retyped_header(const struct cells *row, struct columns *columns);

#endif
