/* Delimited output with a header: finds columns by name and reads cells as spreadsheets save them.
 */
#ifndef PARSE_TELEMETRY_TABLE_H
#define PARSE_TELEMETRY_TABLE_H

#include "base/csv.h"
#include "parse/parser.h"

#define TABLE_MAX_COLUMNS 12

struct table {
    struct csv csv;
    size_t columns[TABLE_MAX_COLUMNS]; /* by the reader's own numbering; TEXT_NOT_FOUND if absent */
    size_t width;
};

/*
 * Reads a line as a header. Each of the NULL-terminated `names` is a column's spellings, joined
 * by '|'; a unit in brackets is ignored. Release the table's csv whatever the result.
 */
bool table_read_header(struct table *table, struct arena *arena, struct text line,
                       const char *const *names);

static inline bool table_has(const struct table *table, size_t column)
{
    return table->columns[column] != TEXT_NOT_FOUND;
}

/* Trimmed, and empty if the table or the row lacks it. */
static inline struct text table_cell(const struct table *table, size_t column)
{
    return text_trim(csv_field(&table->csv, table->columns[column]));
}

/* The cells of the present row, without the empty ones that spreadsheets and `sacct -p` add. */
size_t table_row_width(const struct table *table);
/* The fields that follow `option`, such as "--query-gpu=", in a transcript's command; or empty. */
struct text table_header_of_command(const struct parse *parse, const char *option);

/* A cell's lasting copy, or NULL if it is empty. */
const char *table_string(struct context *context, const struct table *table, size_t column);
/* A number that may have a unit after it, such as "90 %". */
struct csv_number table_number(const struct table *table, size_t column);
/* A date and time, or seconds since 1970. 0 if it is neither, or could be two dates. */
uint32_t table_time(const struct table *table, size_t column);

/* Makes `header` the parser's table on this node: its state, zeroed, must start with one. */
void *table_start(struct parse *parse, const struct parser *owner, size_t state_size,
                  const struct table *header);
void table_end(struct parse *parse, const struct parser *owner);

#endif
