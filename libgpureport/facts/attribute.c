#include "facts/attribute.h"

#include <stddef.h>

const struct attribute attributes[ATTR_COUNT] = {
#define ATTRIBUTE(name, key, subject, type, unit, area, traits, meaning)                           \
    [ATTR_##name] = {key, SUBJECT_##subject, TYPE_##type, unit, AREA_##area, traits, meaning},
#include "facts/attributes.def"
#undef ATTRIBUTE
};

const char *const subject_kind_names[] = {"gpu", "port", "node"};
const char *const value_type_names[] = {"text", "number", "flag"};
const char *const area_names[] = {"gpus",   "ecc",    "row-remap", "clocks", "pcie", "kernel-log",
                                  "nvlink", "fabric", "network",   "checks", NULL};
