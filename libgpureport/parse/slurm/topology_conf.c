/* topology.conf and scontrol show topology, which print blocks and switches alike. */
#include "base/limits.h"
#include "parse/slurm/fields.h"

/* A line that ended in a backslash, and those that have followed it. */
struct continued {
    struct place place;
    struct buffer text;
};

static bool is_topology(struct text text)
{
    static const char *const keys[] = {"BlockName", "BlockSizes", "BlockLevels", "SwitchName",
                                       "AggregatedBlock"};
    for (size_t i = 0; i < COUNT_OF(keys); i++)
        if (to_lower(text.data[1]) == keys[i][1] && text_starts_nocase(text, keys[i]))
            return text_starts(text_trim_start(text_from(text, strlen(keys[i]))), "=");
    return text_is(text, "No topology information available");
}

/* Slurm allows blanks around the "=", and inside a value in quotes. */
static struct text value_of(struct text line, const char *wanted)
{
    for (struct text before; text_split(line, "=", &before, &line);) {
        struct text key = {0}, value = {0};
        for (struct text word; text_next_word(&before, &word);)
            key = word;
        struct text rest = text_trim_start(line);
        const bool is_spaced = rest.size < line.size;
        if (text_skip(&rest, "\""))
            text_next(&rest, '"', &value);
        else if (text_next_word(&rest, &value) && is_spaced && text_has(value, "="))
            continue; /* no value, and then the next pair */
        if (text_is_nocase(key, wanted))
            return value;
        line = rest;
    }
    return (struct text){0};
}

/* An AggregatedBlock repeats the nodes of base blocks, and adds only its size. */
static void read_entry(struct facts *facts, struct place place, struct text line)
{
    struct slurm *slurm = slurm_facts(facts);
    if (!slurm)
        return;
    const struct text name = value_of(line, "BlockName");
    const struct text sizes = value_of(line, name.size ? "BlockSize" : "BlockSizes");
    const struct reading size = field_amount(text_head(sizes, text_find_byte(sizes, ',')));
    if (text_has(name, "="))
        slurm_lose(facts, place, "block", name, "a blank must follow its name");
    else if (name.size)
        slurm_add_block(facts, place, name, value_of(line, "Nodes"),
                        field_amount(value_of(line, "BlockIndex")));
    if (size.known)
        slurm->block_size = (int64_t)size.value;
    for (struct text rest = sizes.size ? sizes : value_of(line, "BlockSize"), larger;
         text_next(&rest, ',', &larger);)
        slurm_add_block_size(slurm, field_amount(larger));
    slurm->has_tree |= text_starts_nocase(line, "SwitchName");
}

static void end_entry(struct parse *parse)
{
    struct continued *continued = parse_find_state(parse, &topology_conf_parser);
    if (!continued)
        return;
    read_entry(parse->facts, continued->place, buffer_text(&continued->text));
    buffer_release(&continued->text);
    parse_release(parse, &topology_conf_parser);
    parse_drop_state(parse, &topology_conf_parser);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct continued *continued = parse_find_state(parse, &topology_conf_parser);
    if (!continued && (line->text.size < 2 || !is_topology(line->text)))
        return false;
    struct text text = text_trim_end(text_head(line->text, text_find_byte(line->text, '#')));
    const bool continues = text_chop(&text, "\\");
    if (!continued) {
        continued = parse_state(parse, &topology_conf_parser, sizeof *continued);
        if (!continued)
            return false;
        *continued = (struct continued){parse->place, {.arena = &parse->context->arena}};
        parse_hold(parse, &topology_conf_parser);
    }
    buffer_add(&continued->text, text);
    if (!continues || continued->text.size > LIMIT_LINE_BYTES)
        end_entry(parse);
    return true;
}

const struct parser topology_conf_parser = {
    .openers = OPENERS(STARTS("Block", "BlockName=b1 Nodes=n[1-18]"),
                       STARTS("SwitchName", "SwitchName=s1 Nodes=n[1-18]"),
                       STARTS("AggregatedBlock", "AggregatedBlock=b1,b2"),
                       STARTS("No topology", "No topology information available")),
    .line = read_line,
    .end = end_entry,
};
