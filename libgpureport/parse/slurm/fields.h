/* What the parsers of Slurm's commands share: their names, and the values that they all meet. */
#ifndef PARSE_SLURM_FIELDS_H
#define PARSE_SLURM_FIELDS_H

#include "facts/slurm.h"
#include "parse/parsers.h"

/* A million of them still add up exactly in a double. */
#define FIELD_MAX_AMOUNT (INT64_C(1) << 32)

static inline size_t line_indent(const struct line *line)
{
    return line->text.size ? (size_t)(line->text.data - line->raw.data) : 0;
}

/* A count of CPUs or megabytes; unknown for anything else. */
struct reading field_amount(struct text text);
/* Seconds since 1970; unknown for words such as "Unknown" and "None". */
struct reading field_time(struct text text);
/* Sets the record's state. One that we do not know warns, and makes the node offline. */
void field_node_state(struct parse *parse, struct text name, struct text state,
                      struct slurm_node_record *record);
/* The long name of a job's state, given that or the short one; NULL if it is neither. */
const char *field_job_state(struct text text);

/* The parts of a job's id. Those that do not apply are empty. */
struct job_id_parts {
    struct text number, array, array_tasks, leader, offset;
};

/* The id as squeue prints it: "8801", "15_1", "15_[4-9]" or "710+0". */
struct text field_job_id(struct buffer *out, const struct job_id_parts *parts);

#endif
