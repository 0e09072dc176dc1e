/*
 * Check lines: "%NAME, [OK] text", "%NAME: [OK] text", "%[OK] text", or any of them untagged.
 * "%NAME = NUMBER [UNIT]" is a measurement too.
 */
#include "parse/parser.h"

struct check_line {
    struct text name, tag, message;
};

static enum check_status status_of(struct text tag)
{
    static const struct {
        const char *tag;
        enum check_status status;
    } tags[] = {{"OK", CHECK_OK},         {"PASS", CHECK_OK},      {"WARN", CHECK_WARN},
                {"WARNING", CHECK_WARN},  {"ERROR", CHECK_FAIL},   {"FAIL", CHECK_FAIL},
                {"CRITICAL", CHECK_FAIL}, {"CRIT", CHECK_FAIL},    {"FAILED", CHECK_FAIL},
                {"FAILURE", CHECK_FAIL},  {"FATAL", CHECK_FAIL},   {"ERR", CHECK_FAIL},
                {"PANIC", CHECK_FAIL},    {"EMERG", CHECK_FAIL},   {"SEVERE", CHECK_FAIL},
                {"PASSED", CHECK_OK},     {"SKIPPED", CHECK_SKIP}, {"SKIP", CHECK_SKIP}};
    for (size_t i = 0; i < COUNT_OF(tags); i++)
        if (text_is_nocase(tag, tags[i].tag))
            return tags[i].status;
    return CHECK_INFO;
}

/* Takes "[WORD]", or "[ WORD ]" as init scripts pad it, off the front of the text. */
static bool take_tag(struct text text, struct check_line *check)
{
    if (!text_skip(&text, "["))
        return false;
    text = text_trim_start(text);
    size_t size = 0;
    while (size < text.size && is_letter(text.data[size]))
        size++;
    struct text rest = text_trim_start(text_from(text, size));
    if (!size || !text_skip(&rest, "]"))
        return false;
    check->tag = text_head(text, size);
    check->message = text_trim_start(rest);
    return true;
}

static struct check_line split(struct text text)
{
    struct check_line check = {.message = text};
    if (take_tag(text, &check))
        return check;
    /* Before a tag the name can be anything, such as an IPv6 address or several words. */
    const size_t bracket = text_find_byte(text, '[');
    struct text name = text_trim_end(text_head(text, bracket)), rest = text, word;
    const bool separated = text_chop(&name, ",") || text_chop(&name, ":");
    if (separated && take_tag(text_from(text, bracket), &check)) {
        check.name = text_trim_end(name);
    } else if (text_next_word(&rest, &word)) {
        const bool named = text_chop(&word, ",") || text_chop(&word, ":");
        if (take_tag(text_trim_start(rest), &check) || named)
            check.name = word;
        if (named && !check.tag.size)
            check.message = text_trim_start(rest);
    }
    return check;
}

/* curl's progress header, and the directive that opens a YAML document. */
static bool is_lookalike(struct text text)
{
    return (text_starts(text, "Total") && text_has(text, "% Received")) ||
           text_is(text, "YAML 1.1") || text_is(text, "YAML 1.2");
}

static bool is_unit(struct text unit)
{
    struct text rest = unit, word;
    return !text_next_word(&rest, &word) ||
           (!text_trim(rest).size && !is_digit(unit.data[0]) && !strchr(".,:+-[(", unit.data[0]));
}

/* "NAME = NUMBER [UNIT]". A version such as 12.4.1, a date or a sentence is no number. */
static void read_measurement(struct parse *parse, struct text text)
{
    struct text name, rest;
    double value = 0;

    if (!text_split(text, "=", &name, &rest))
        return;
    name = text_trim(name);
    rest = text_trim(rest);
    if (!name.size || text_has(name, "[") || text_has(name, ": ") || !number_take(&rest, &value))
        return;
    const struct text unit = text_trim(rest);
    bool is_code = false; /* as in 0x1f or 20b2 */
    for (size_t i = 0; unit.data == rest.data && i < unit.size; i++)
        is_code |= is_digit(unit.data[i]);
    if (is_unit(unit) && !is_code)
        facts_add_measurement(parse->facts, parse_node(parse),
                              (struct measurement){.name = parse_intern(parse, name),
                                                   .unit = parse_intern(parse, unit),
                                                   .value = value,
                                                   .bad = direction_of(name, unit),
                                                   .origin = parse->origin});
}

static bool read_check(struct parse *parse, const struct line *line)
{
    const struct text text = text_trim_start(text_from(line->text, 1));
    const struct node *node =
        text_starts(line->text, "%") && text.size && !is_lookalike(text) ? parse_node(parse) : NULL;
    if (!node)
        return false;

    struct context *context = parse->context;
    const struct check_line parts = split(text);
    const struct check check = {
        .node = node,
        .name = context_intern(context, parts.name.size ? parts.name : text_of(node->name)),
        .tag = parts.tag.size ? context_intern(context, parts.tag) : NULL,
        .message = context_intern(context, parts.message),
        .status = status_of(parts.tag),
        .origin = parse->origin,
    };
    facts_add_check(parse->facts, &check);
    read_measurement(parse, text);
    return true;
}

const struct parser check_parser = {
    .openers =
        OPENERS(STARTS("%", "%kernel: 6.8.0"), STARTS("%[", "%[OK] fabric is up", .telling = true),
                STARTS("%* [", "%disk: [WARN] 91% full", .telling = true)),
    .line = read_check};
