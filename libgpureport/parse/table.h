/* The one reader of CSV-like output, as tools print it and as spreadsheets save it again. */
#ifndef PARSE_TABLE_H
#define PARSE_TABLE_H

#include "parse/fields.h"
#include "parse/parsers.h"

/* The trimmed cells of a row, without the empty ones that pad it. Valid until the next split. */
struct cells {
    const struct text *items;
    size_t count;
    /* From table_read_values(). */
    struct value *values;
    size_t misfits; /* by value_fits() */
};

/* False for no cells, or for quotes that do not pair up. A number's decimal comma becomes a point.
 */
bool table_split(struct parse *parse, struct text line, char separator, struct cells *row);

/* A table of devices, whose columns are attributes. */
struct columns {
    size_t count;
    struct column items[COLUMNS_MAX];
};

/* Returns whether any of the headings is among the fields. */
bool columns_read(struct columns *columns, const struct field *fields, const struct cells *header);
/* The position of its first column, or TEXT_NOT_FOUND. */
size_t columns_find(const struct columns *columns, struct column wanted);

static inline bool columns_have(const struct columns *columns, struct column wanted)
{
    return columns_find(columns, wanted) != TEXT_NOT_FOUND;
}

/*
 * The row is from table_split(), and has no more cells than there are columns. Its texts are
 * interned only by the second call, once it is known to be no noise.
 */
void table_read_values(struct parse *parse, const struct columns *columns, struct cells *row);
void table_keep_values(struct parse *parse, const struct columns *columns, const struct cells *row);
void table_observe_row(struct parse *parse, struct device *device, const struct columns *columns,
                       const struct cells *row);

/* A table of anything else, whose reader asks for columns by name. */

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
