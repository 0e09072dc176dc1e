#include "facts/attribute.h"

#include "base/limits.h"
#include "facts/facts.h"

const struct attribute attributes[ATTR_COUNT] = {
#define ATTRIBUTE(name, key, subject, type, unit, area, traits, meaning)                           \
    [ATTR_##name] = {key,    SUBJECT_##subject, TYPE_##type, unit, AREA_##area,                    \
                     traits, meaning,           BAD_EITHER},
#include "facts/attributes.def"
#undef ATTRIBUTE
};

const char *const subject_kind_names[] = {"gpu", "port", "node"};
const char *const value_type_names[] = {"text", "number", "flag"};
const char *const area_names[] = {"gpus",   "ecc",    "row-remap", "clocks", "pcie", "kernel-log",
                                  "nvlink", "fabric", "network",   "checks", NULL};

size_t facts_attribute_count(const struct facts *facts)
{
    return ATTR_COUNT + facts->declared_attributes.count;
}

const struct attribute *facts_attribute(const struct facts *facts, enum attribute_id id)
{
    return id < ATTR_COUNT ? &attributes[id] : facts->declared_attributes.items[id - ATTR_COUNT];
}

enum attribute_id facts_find_attribute(const struct facts *facts, struct text key)
{
    for (enum attribute_id id = ATTR_NONE + 1; id < facts_attribute_count(facts); id++)
        if (text_is(key, facts_attribute(facts, id)->key))
            return id;
    return ATTR_NONE;
}

const char *facts_refuse_attribute_key(const struct facts *facts, struct text key)
{
    /* These stand beside the attributes in a table of nodes, GPUs or ports. */
    static const char *const columns[] = {
        "node",   "subject", "port",    "status", "action",       "problem",          "gpus",
        "gpu",    "vendor",  "toolkit", "probed", "problem_kind", "problem_severity", "time",
        "source", "line"};
    bool is_word = key.size && is_letter(key.data[0]);
    bool is_taken = facts_find_attribute(facts, key) != ATTR_NONE;

    for (size_t i = 0; i < key.size; i++)
        is_word &= is_letter(key.data[i]) || is_digit(key.data[i]) || key.data[i] == '_';
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        is_taken |= text_is(key, columns[i]);
    if (!is_word)
        return "it must be a letter followed by letters, digits and '_'";
    return is_taken ? "the name is taken" : NULL;
}

enum attribute_id facts_declare_attribute(struct facts *facts, struct attribute attribute)
{
    struct context *context = facts->context;
    const char *refusal = facts_refuse_attribute_key(facts, text_of(attribute.key));

    if (refusal)
        context_fail(context, -EINVAL, "'%.*s' cannot be an attribute: %s",
                     TEXT_ARGS(text_of(attribute.key)), refusal);
    else if (facts->declared_attributes.count >= LIMIT_DECLARED_ATTRIBUTES)
        context_fail(context, -EINVAL, "more than %d attributes are declared",
                     LIMIT_DECLARED_ATTRIBUTES);
    struct attribute *kept = context->error ? NULL : ARENA_NEW(&context->arena, struct attribute);
    if (!kept)
        return ATTR_NONE;
    *kept = attribute;
    kept->key = arena_string(&context->arena, attribute.key);
    kept->unit = arena_string(&context->arena, attribute.unit);
    kept->meaning = arena_string(&context->arena, attribute.meaning);
    VECTOR_PUSH(&context->arena, &facts->declared_attributes, kept);
    return context_status(context) ? ATTR_NONE
                                   : (enum attribute_id)(facts_attribute_count(facts) - 1);
}
