#include "rules/policy/reader.h"

struct place reader_place(const struct policy_reader *reader, const struct yaml *value)
{
    return (struct place){reader->path, value->line ? value->line : 1};
}

void reader_refuse(struct policy_reader *reader, const struct yaml *value, const char *format, ...)
{
    struct buffer message = {.arena = reader->arena};
    va_list arguments;

    va_start(arguments, format);
    buffer_vprintf(&message, format, arguments);
    va_end(arguments);
    if (!context_status(reader->context))
        context_fail_at(reader->context, -EINVAL, reader_place(reader, value), "%s",
                        buffer_string(&message));
    buffer_release(&message);
}

bool yaml_is_empty(const struct yaml *value)
{
    return !value || (value->kind == YAML_TEXT && !*value->text);
}

static bool is_listed(const char *keys, const char *key)
{
    struct text rest = text_of(keys), listed;

    while (text_next(&rest, ',', &listed))
        if (text_equal(text_trim(listed), text_of(key)))
            return true;
    return false;
}

bool reader_check_keys(struct policy_reader *reader, const struct yaml *mapping, const char *keys)
{
    if (mapping->kind != YAML_MAPPING)
        reader_refuse(reader, mapping, "expected 'key: value' lines with the keys %s", keys);
    for (size_t i = 0; i < mapping->children.count && !context_status(reader->context); i++) {
        const struct yaml *member = &mapping->children.items[i];
        if (!is_listed(keys, member->key))
            reader_refuse(reader, member, "unknown key '%s'; the keys here are %s", member->key,
                          keys);
        for (size_t j = 0; j < i; j++)
            if (string_equal(mapping->children.items[j].key, member->key))
                reader_refuse(reader, member, "'%s' is given twice", member->key);
    }
    return !context_status(reader->context);
}

const char *reader_text(struct policy_reader *reader, const struct yaml *value, const char *key)
{
    if (value->kind == YAML_TEXT && *value->text)
        return value->text;
    reader_refuse(reader, value, "'%s' needs one value; quote it if it starts with '[' or '{'",
                  key);
    return NULL;
}

const char *reader_optional_text(struct policy_reader *reader, const struct yaml *entry,
                                 const char *key)
{
    const struct yaml *value = yaml_member(entry, key);
    return value ? reader_text(reader, value, key) : NULL;
}

const char *reader_required_text(struct policy_reader *reader, const struct yaml *entry,
                                 const char *key)
{
    if (!yaml_member(entry, key))
        reader_refuse(reader, entry, "this entry needs '%s'", key);
    return reader_optional_text(reader, entry, key);
}

struct reading reader_count(struct policy_reader *reader, const struct yaml *entry, const char *key,
                            int64_t min, int64_t max)
{
    const char *text = reader_optional_text(reader, entry, key);
    int64_t count = 0;

    if (!text)
        return (struct reading){0};
    if (!number_parse_int(text_of(text), &count) || count < min || count > max)
        reader_refuse(reader, yaml_member(entry, key),
                      "'%s' must be a whole number from %d to %d, not '%s'", key, (int)min,
                      (int)max, text);
    return reading_of((double)count);
}

const struct yaml *yaml_value_at(const struct yaml *values, size_t index)
{
    if (yaml_length(values))
        return index < values->children.count ? &values->children.items[index] : NULL;
    return index == 0 ? values : NULL;
}

int reader_choice(struct policy_reader *reader, const struct yaml *entry, const char *key,
                  const char *words, int fallback)
{
    const char *given = reader_optional_text(reader, entry, key);
    struct text rest = text_of(words), word;

    for (int place = 0; given && text_next(&rest, ',', &word); place++)
        if (text_is_nocase(text_trim(word), given))
            return place;
    if (given)
        reader_refuse(reader, yaml_member(entry, key), "'%s' is one of %s, not '%s'", key, words,
                      given);
    return fallback;
}
