/*
 * The tables of sinfo and squeue, whose columns the user chooses. Their order is taken from the
 * header, else from the command in a transcript, else from the shape of a format that we document.
 */
#ifndef PARSE_SLURM_LISTING_H
#define PARSE_SLURM_LISTING_H

#include "parse/slurm/fields.h"

/* A kind's roles run from 1; role 0 is for the columns that it does not use. */
#define LISTING_MAX_ROLES 16
static inline bool listing_starts_row(struct text line)
{
    return line.size && (is_letter(line.data[0]) || is_digit(line.data[0]));
}

struct listing_column {
    const char *header;
    const char *field; /* its name for -O */
    char letter;       /* its letter for -o, or 0 */
    uint8_t role;
};

struct listing_kind {
    const char *program;
    const struct listing_column *columns; /* of two with one header, the first is assumed */
    size_t column_count;
    const char *const *formats; /* those that need no header, as for -O; NULL-terminated */
    uint32_t needs[2];          /* a listing has a role out of each of these sets */
    uint8_t free_text;          /* the role whose cells may hold the separator */

    const char *refusal; /* optional: for rows that resemble its own but fit no format */

    /*
     * `cells` is indexed by role, and the data of one that the listing lacks is NULL. `guessed`
     * asks for a stricter look. Returns false if the cells are not what their columns should hold.
     */
    bool (*read_row)(struct parse *parse, const struct text *cells, bool guessed);
    /* Whether a line has the marks of one of its rows joined by '|', whatever the columns. */
    bool (*resembles)(struct text line);
};

extern const struct listing_kind sinfo_listing, squeue_listing;

/* Refuses a header in the default cells of sinfo -O, which cut values and run them together. */
bool sinfo_refuse_padded_header(struct parse *parse, struct text line);

#endif
