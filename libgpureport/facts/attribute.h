/* The table of attributes. A new row of attributes.def appears wherever facts are shown. */
#ifndef FACTS_ATTRIBUTE_H
#define FACTS_ATTRIBUTE_H

enum attribute_id {
    ATTR_NONE,
#define ATTRIBUTE(name, ...) ATTR_##name,
#include "facts/attributes.def"
#undef ATTRIBUTE
    ATTR_COUNT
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
    COUNTER = 4    /* of errors: a rise is news */
};

struct attribute {
    const char *key;
    enum subject_kind subject;
    enum value_type type;
    const char *unit;
    enum area area;
    unsigned traits;
    const char *meaning;
};

extern const struct attribute attributes[ATTR_COUNT];

/* The words of the report, in the order of their enums. */
extern const char *const subject_kind_names[], *const value_type_names[], *const area_names[];

#endif
