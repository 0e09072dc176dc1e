/* A source's names for our attributes, and how their values are read from text. */
#ifndef PARSE_FIELDS_H
#define PARSE_FIELDS_H

#include "parse/parser.h"

enum form {
    AS_IS,
    AS_BYTES,         /* a size, where no unit follows */
    AS_FALLBACK,      /* stands in for a missing or generic name */
    AS_PART,          /* of a count: the total is at least this */
    AS_GFX,           /* "amdgcn-amd-amdhsa--gfx90a:sramecc+" and the like */
    AS_CLOCK_REASONS, /* NVML's mask */
    /* These have no attribute. */
    AS_TIME,
    AS_HOST,
    AS_PID, /* this and the next mark a row as being about something other than a GPU */
    AS_FOREIGN
};

/* What a value means. Zero is one that we do not keep. */
struct column {
    uint8_t attribute, form;
};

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

/* What a tool prints where it has no value. */
enum placeholder {
    PLACEHOLDER_NONE,
    PLACEHOLDER_UNKNOWN, /* nothing, N/A, [Not Supported] and the like */
    PLACEHOLDER_ERROR,   /* [Unknown Error]: this reading failed */
    PLACEHOLDER_FAULT    /* ERR!, [GPU requires reset], [GPU is lost] */
};

enum placeholder placeholder_in_words(struct text value);

static inline enum placeholder placeholder_of(struct text value)
{
    return value.size && is_digit(value.data[0]) ? PLACEHOLDER_NONE : placeholder_in_words(value);
}

/* A number that is not negative, with or without a unit after it: "631.95 W". */
struct reading quantity_of(struct text value);
struct reading gpu_index_of(struct text value);
/* 1 for Yes, Active, Enabled, True or a count; 0 for their opposites. */
struct reading flag_of(struct text value);

/* In MiB, whichever unit follows the number. */
struct reading mebibytes_of(struct text value, bool in_bytes);

/*
 * States what the present line says, and returns which placeholder that was. One makes a momentary
 * value unknown again.
 */
enum placeholder observe_cell(struct parse *parse, struct device *device, struct column column,
                              struct text value);

#endif
