/* The CSV query that a node is answering, and the GPUs that its rows describe. */
#ifndef PARSE_NVIDIA_QUERY_H
#define PARSE_NVIDIA_QUERY_H

#include "parse/nvidia/columns.h"
#include "parse/probe/tool.h"

/* The columns that say which GPU a row is about, and when. */
enum key_column { KEY_NAME, KEY_UUID, KEY_BUS_ID, KEY_INDEX, KEY_TIME, KEY_HOST, KEY_COUNT };

struct query {
    char separator;
    bool guessed;          /* no header or command gave the columns */
    bool counts_from_zero; /* so a guessed index is one, and not a count or a temperature */
    bool is_commands;      /* the columns are from a transcript's command, which may have failed */
    bool has_odd_heading;  /* so a column that we cannot read may tell of a fault */
    struct origin origin;  /* of its start */
    size_t known_gpus;     /* that its probe had listed by then */
    int64_t last_time_us;
    struct reading last_index;
    const char *host; /* from nvidia-smi's own column */

    /* Rows that are the first cells of the last one: cut short, or a narrower query's. */
    size_t rows, short_rows;
    struct place short_place;

    /* A burst is rows with no other line between them. */
    uint32_t last_line;
    uint16_t burst_rows, first_burst_rows;
    bool bursts_differ;

    /* From query_study_columns(). */
    uint16_t keys[KEY_COUNT]; /* their positions, or more than any */
    bool is_about_gpus;
    bool is_only_usage; /* so its rows are as likely to be one GPU in a loop as to be many */

    size_t last_size;
    char last_row[120], last_separator;
    struct columns columns; /* last, since only those that it has are allocated */
};

/* Empty if there is no such column, or it holds a placeholder. */
struct text query_value(const struct query *query, const struct cells *row, struct column column);
/* After its columns were set or changed. */
void query_study_columns(struct query *query);
/* States what a row says of its GPU. Its values have been read. */
void query_read_row(struct parse *parse, struct query *query, const struct cells *row);

#endif
