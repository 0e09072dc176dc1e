/* The table of attributes. A new row of attributes.def appears wherever facts are shown. */
#ifndef FACTS_ATTRIBUTE_H
#define FACTS_ATTRIBUTE_H

#include "base/text.h"

struct facts;

enum attribute_id {
    ATTR_NONE,
#define ATTRIBUTE(name, ...) ATTR_##name,
#include "facts/attributes.def"
#undef ATTRIBUTE
    ATTR_COUNT /* of the built-in ones; those that are declared at run time follow */
};

enum subject_kind { SUBJECT_GPU, SUBJECT_PORT, SUBJECT_NODE };
enum value_type { TYPE_TEXT, TYPE_NUMBER, TYPE_FLAG };

/* What an operator would say was checked. */
enum area {
    AREA_GPUS,
    AREA_ECC,
    AREA_ROW_REMAP,
    AREA_CLOCKS,
    AREA_PCIE,
    AREA_KERNEL_LOG,
    AREA_NVLINK,
    AREA_FABRIC,
    AREA_NETWORK,
    AREA_CHECKS,
    AREA_COUNT
};

enum attribute_trait {
    AGREED = 1,    /* peers should have the same */
    MOMENTARY = 2, /* it says nothing of a later probe, so is never carried over to one */
    COUNTER = 4,   /* of errors: a rise is news */
    COMPARED = 8   /* a number that should be near its peers', or else is an outlier */
};

/* Which way a figure must be off to be bad. */
enum direction { BAD_EITHER, BAD_LOW, BAD_HIGH, BAD_NEITHER };

struct attribute {
    const char *key;
    enum subject_kind subject;
    enum value_type type;
    const char *unit;
    enum area area;
    unsigned traits;
    const char *meaning;
    enum direction bad; /* if it is COMPARED */
};

/* Only for an id that is known to be built in. One from an observation needs facts_attribute(). */
extern const struct attribute attributes[ATTR_COUNT];

/* Ids run from ATTR_NONE + 1 to below the count. Those of two reports agree only if built in. */
size_t facts_attribute_count(const struct facts *facts);
const struct attribute *facts_attribute(const struct facts *facts, enum attribute_id id);
/* By its key, or ATTR_NONE. */
enum attribute_id facts_find_attribute(const struct facts *facts, struct text key);
/* Adds a policy's or a plugin's own, and copies its strings. ATTR_NONE fails the context. */
enum attribute_id facts_declare_attribute(struct facts *facts, struct attribute attribute);
/* Why a new attribute cannot have this key, or NULL. */
const char *facts_refuse_attribute_key(const struct facts *facts, struct text key);

/* The words of the report, in the order of their enums. */
extern const char *const subject_kind_names[], *const value_type_names[], *const area_names[];

#endif
