/* What the parts that read a policy file share. */
#ifndef RULES_POLICY_READER_H
#define RULES_POLICY_READER_H

#include "rules/policy/policy.h"

/* After the first mistake the context has failed, and what is read from then on is not used. */
struct policy_reader {
    struct context *context;
    struct arena *arena;
    struct policy *policy;
    const char *path, *today;
    const struct plugin_rules *plugins;
    size_t hosts_named;
    struct facts *facts;
};

typedef VECTOR(struct host_policy *) host_vector;

struct place reader_place(const struct policy_reader *reader, const struct yaml *value);
void reader_refuse(struct policy_reader *reader, const struct yaml *value, const char *format, ...)
    PRINTF_LIKE(3, 4);
bool yaml_is_empty(const struct yaml *value);
/* Whether the value is a mapping with no key but those in the comma-separated list, each once. */
bool reader_check_keys(struct policy_reader *reader, const struct yaml *mapping, const char *keys);
const char *reader_text(struct policy_reader *reader, const struct yaml *value, const char *key);
const char *reader_optional_text(struct policy_reader *reader, const struct yaml *entry,
                                 const char *key);
const char *reader_required_text(struct policy_reader *reader, const struct yaml *entry,
                                 const char *key);
struct reading reader_count(struct policy_reader *reader, const struct yaml *entry, const char *key,
                            int64_t min, int64_t max);
/* A key that takes a list also takes a single value. */
const struct yaml *yaml_value_at(const struct yaml *values, size_t index);
/* The place of the key's value among the comma-separated words; `fallback` if it is not given. */
int reader_choice(struct policy_reader *reader, const struct yaml *entry, const char *key,
                  const char *words, int fallback);

/* An entry's "expect", and the entries of "measurements" and "attributes". */
void policy_read_expected(struct policy_reader *reader, const struct yaml *mapping,
                          const host_vector *hosts);
void policy_read_measurement(struct policy_reader *reader, const struct yaml *entry);
void policy_read_attribute(struct policy_reader *reader, const struct yaml *entry);

#endif
