/* What a cell says, whichever device it is about. */
#ifndef PARSE_VALUE_H
#define PARSE_VALUE_H

#include "base/context.h"
#include "base/number.h"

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

struct value {
    union {
        double number;
        const char *text; /* interned */
        uint64_t bits;    /* of either, or the mask of AS_CLOCK_REASONS */
    };
    uint64_t pci_slot; /* of a bus id */
    enum placeholder placeholder;
    bool known;
    bool is_vague;   /* a name */
    bool lacks_text; /* it is known, but was not yet interned */
};

struct value value_of_cell(struct context *context, struct column column, struct text cell);
/* The same in two steps, of which the second interns a text. */
void value_read(struct column column, struct text cell, struct value *value);
void value_intern(struct context *context, struct column column, struct text cell,
                  struct value *value);
/* Whether the cell that it was read from is a placeholder, or looks as one of its column does. */
bool value_fits(struct column column, struct text cell, const struct value *value);

/* Tables cut long names, and AMD calls many different cards the same. */
bool name_is_vague(struct text name);

#endif
