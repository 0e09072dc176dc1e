/* CSV as programs export it and as spreadsheets save it, read one line at a time. */
#ifndef BASE_CSV_H
#define BASE_CSV_H

#include "base/number.h"
#include "base/vector.h"

enum csv_result {
    CSV_RECORD,   /* `fields` holds a record, until the next call */
    CSV_MORE,     /* the record goes on in the next line or piece */
    CSV_GARBLED,  /* text follows a closing quote; the record is dropped */
    CSV_TOO_LONG, /* past LIMIT_RECORD_BYTES or CSV_MAX_FIELDS; the record is dropped */
    CSV_NO_MEMORY
};

#define CSV_MAX_FIELDS 65536

/* Start one as {.bytes.arena = arena, .separator = ','}. */
struct csv {
    char separator;
    /* Without their quotes, and not trimmed. An empty, unquoted field has a NULL `data`. */
    VECTOR(struct text) fields;

    struct buffer bytes;
    VECTOR(size_t) starts; /* of the fields in `bytes`, which moves while a record grows */
    size_t read_at, write_at;
    bool pending, in_quotes;
    bool has_quotes; /* anywhere in the record */
};

/* Adds a line without its line end, or a piece of one that `continues`. */
enum csv_result csv_add_line(struct csv *csv, struct text line, bool continues);
/* Splits one line on its own. False if it is no whole record. */
bool csv_split(struct csv *csv, struct text line);
/* Forgets a record that is still `pending`. */
void csv_reset(struct csv *csv);
void csv_release(struct csv *csv);

/* The field, or the empty text if the record is shorter or `column` is TEXT_NOT_FOUND. */
static inline struct text csv_field(const struct csv *csv, size_t column)
{
    return column < csv->fields.count ? csv->fields.items[column] : (struct text){0};
}

/* True for an empty line, and for the ";;;" that a spreadsheet writes for an empty row. */
bool csv_is_empty(const struct csv *csv);

/* Whichever of comma, semicolon, tab and bar a header has most of outside quotes; else comma. */
char csv_detect_separator(struct text header);
/* Reads the "sep=;" line that tells Excel the separator. */
bool csv_separator_hint(struct text line, char *separator);

/* Compares letters and digits only, in any case: "Node ID" is "node_id". */
bool csv_name_is(struct text field, const char *name);
/* The first column of the present record with this name, or TEXT_NOT_FOUND. */
size_t csv_find_column(const struct csv *csv, const char *name);

/* Bits, so that a set of them is what a column has shown. */
enum decimal_mark { DECIMAL_UNKNOWN, DECIMAL_POINT, DECIMAL_COMMA };

struct csv_number {
    double value;           /* NaN if the field is no number */
    enum decimal_mark mark; /* what the field takes its decimal mark to be */
    bool ambiguous;         /* "1.024" or "1,024", whose mark could also separate thousands */
};

/* Reads "1.5", "1,5", "1,234.5", "1.234,5" and "1 234". An ambiguous one is read with decimals. */
struct csv_number csv_parse_number(struct text field);

/* Its value in a file that is known to write decimals with `mark`. */
static inline double csv_number_with(struct csv_number number, enum decimal_mark mark)
{
    return number.ambiguous && number.mark != mark ? round(number.value * 1000) : number.value;
}

#endif
