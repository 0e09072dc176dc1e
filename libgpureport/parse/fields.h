/* A source's names for our attributes, and how their values become observations. */
#ifndef PARSE_FIELDS_H
#define PARSE_FIELDS_H

#include "parse/parser.h"

/* A table of them ends at {0}. */
struct field {
    const char *name;
    struct column column;
    uint8_t size; /* of the name */
};

#define COLUMN_AS(attribute, form) ((struct column){ATTR_##attribute, AS_##form})
#define COLUMN(attribute) COLUMN_AS(attribute, IS)
// clang-format off
#define FIELD_AS(name, attribute, form) {name, {ATTR_##attribute, AS_##form}, sizeof(name) - 1}
// clang-format on
#define FIELD(name, attribute) FIELD_AS(name, attribute, IS)

static inline bool column_is_kept(struct column column)
{
    return column.attribute || column.form;
}

static inline bool column_equal(struct column a, struct column b)
{
    return a.attribute == b.attribute && a.form == b.form;
}

/* Ignores case. */
struct column field_named(const struct field *fields, struct text name);

/* Whether observe_value() would do nothing but keep it. */
static inline bool value_is_plain(struct column column, const struct value *value)
{
    return value->known && column.form == AS_IS && column.attribute > ATTR_BUS_ID;
}

/* States what the present line says. A placeholder makes a momentary value unknown again. */
void observe_value(struct parse *parse, struct device *device, struct column column,
                   const struct value *value);
/* The same from the text. */
void observe_cell(struct parse *parse, struct device *device, struct column column,
                  struct text cell);

#endif
