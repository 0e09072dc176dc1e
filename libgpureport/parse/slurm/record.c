/* Finds where scontrol's records start and end, in logs that may lose blanks and add noise. */
#include "parse/slurm/record.h"

#include "base/limits.h"

/* How far the further lines of a reason are indented, against 3 or 5 for a line of pairs. */
#define FREE_TEXT_INDENT 10

static const char *const other_records[] = {
    "NodeName=",   "JobId=",      "PartitionName=",   "BlockName=",
    "BlockSizes=", "SwitchName=", "AggregatedBlock=",
};

static bool is_capital(char c)
{
    return c >= 'A' && c <= 'Z';
}

static bool starts_with(struct text text, struct text key)
{
    return text.size >= key.size && text.data[key.size - 1] == '=' &&
           text_same_name((struct text){text.data, key.size}, key);
}

/* Most words are of no interest, and their first letter or their length shows it. */
static inline size_t find_key(const struct record *record, struct text word)
{
    uint32_t keys = is_capital(word.data[0]) ? record->keys_by_initial[word.data[0] - 'A'] : 0;

    for (; keys; keys &= keys - 1)
        if (starts_with(word, record->kind->keys[__builtin_ctz(keys)]))
            return (size_t)__builtin_ctz(keys);
    return RECORD_MAX_KEYS;
}

bool record_next_pair(const struct record *record, struct text *rest, size_t *key,
                      struct text *value)
{
    for (struct text left = *rest; left.size;) {
        const struct text word = text_head(left, text_find_byte(left, ' '));
        left = text_from(left, word.size + 1);
        if ((*key = find_key(record, word)) != RECORD_MAX_KEYS) {
            *value = text_from(word, record->kind->keys[*key].size);
            *rest = left;
            return true;
        }
    }
    return false;
}

static bool has_key(const struct record *record, size_t key)
{
    return (record->seen >> key) & 1;
}

void record_keep(struct record *record, size_t key, struct text value)
{
    if (has_key(record, key))
        return;
    record->seen |= UINT32_C(1) << key;
    record->spans[key].offset = record->values.size;
    record->spans[key].size = value.size;
    buffer_add(&record->values, value);
}

struct text record_value(const struct record *record, size_t key)
{
    if (!has_key(record, key))
        return (struct text){0};
    return text_head(text_from(buffer_text(&record->values), record->spans[key].offset),
                     record->spans[key].size);
}

static bool starts_with_key(struct text text)
{
    return text_find_byte(text, '=') < text_find_byte(text, ' ');
}

static bool starts_other_record(struct text text)
{
    for (size_t i = 0; i < COUNT_OF(other_records); i++)
        if (text_starts(text, other_records[i]))
            return true;
    return false;
}

static bool is_proven(const struct record *record)
{
    return (record->seen & record->kind->proof) != 0;
}

static void close_record(struct parse *parse, struct record *record)
{
    const struct record_kind *kind = record->kind;
    if (record->open && is_proven(record)) {
        if (has_key(record, kind->last_needed))
            kind->commit(parse, record);
        else
            slurm_lose(parse->facts, record->place, kind->noun, record_value(record, 0),
                       "its record is cut off");
    }
    record->open = false;
    parse_release(parse, kind->parser);
}

static bool open_record(struct parse *parse, const struct line *line,
                        const struct record_kind *kind)
{
    struct record *record = parse_state(parse, kind->parser, sizeof *record);
    if (!record)
        return false;
    for (size_t key = 0; !record->kind && key < kind->key_count; key++)
        record->keys_by_initial[kind->keys[key].data[0] - 'A'] |= UINT32_C(1) << key;
    record->kind = kind;
    close_record(parse, record);
    record->place = parse->place;
    record->indent = line_indent(line);
    record->open = true;
    record->seen = 0;
    record->values.arena = record->extra.arena = &parse->context->arena;
    buffer_clear(&record->values);
    buffer_clear(&record->extra);
    parse_hold(parse, kind->parser);
    kind->read_pairs(record, line->text, true);
    return is_proven(record);
}

static bool take_free_text(struct record *record, const struct line *line)
{
    return line_indent(line) >= record->indent + FREE_TEXT_INDENT && line->text.size &&
           record->extra.size <= LIMIT_RECORD_BYTES && record->kind->read_text &&
           record->kind->read_text(record, line);
}

/* A blank line does not end a record: some logs drop them, and some add them. */
static bool continue_record(struct parse *parse, const struct line *line, struct record *record)
{
    const struct record_kind *kind = record->kind;
    if (line->text.size == 0)
        return is_proven(record);
    const bool indented = line_indent(line) > record->indent;
    const bool foreign =
        (!indented && starts_other_record(line->text)) || record->extra.size > LIMIT_RECORD_BYTES;
    if (!foreign && is_capital(line->text.data[0]) && (indented || starts_with_key(line->text))) {
        kind->read_pairs(record, line->text, false);
        return is_proven(record);
    }
    const bool unfinished = is_proven(record) && !has_key(record, kind->last_needed);
    if (foreign || !(unfinished || line->is_stderr))
        close_record(parse, record);
    return false;
}

bool record_line(struct parse *parse, const struct line *line, const struct record_kind *kind)
{
    struct record *record = parse_find_state(parse, kind->parser);
    if (record && record->open && take_free_text(record, line))
        return true;
    if (starts_with(line->text, kind->keys[0]))
        return open_record(parse, line, kind);
    return record && record->open && continue_record(parse, line, record);
}

void record_end(struct parse *parse, const struct record_kind *kind)
{
    struct record *record = parse_find_state(parse, kind->parser);
    if (!record)
        return;
    close_record(parse, record);
    buffer_release(&record->values);
    buffer_release(&record->extra);
    parse_drop_state(parse, kind->parser);
}
