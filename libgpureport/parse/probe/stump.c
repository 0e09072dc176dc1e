/* What is left of a line that was cut or wrapped, where the rest may have told of a fault. */
#include "parse/parsers.h"

#define KERNEL_LINE_IS_CUT "a line of the kernel log is cut"

static bool starts_a_sample(const struct parser *parser, struct text line)
{
    for (const struct opener *opener = parser->openers; opener->words; opener++)
        if (text_equal(text_head(text_of(opener->sample), line.size), line))
            return true;
    return false;
}

static void note_stump(struct parse *parse, enum area area, const char *reason)
{
    struct node *node = parse_node(parse);

    if (node)
        node_note_unread(parse->facts, node,
                         (struct unread){area, reason, REMEDY_FOR_CUTS, parse->origin, false});
}

/* The collector passes on only those lines of the kernel's that tell of a fault. */
static bool read_leftover(struct parse *parse, const struct line *line)
{
    const struct text text = line->text;
    const struct node *node = parse_find_node(parse);

    if (!node || !node->collecting)
        parse_drop_state(parse, &stump_parser);
    else if (text.data[0] == '[' || text_has(text, "kernel:") || text_has(text, "NVRM"))
        note_stump(parse, AREA_KERNEL_LOG, KERNEL_LINE_IS_CUT);
    else if (text_starts(text, "GPUREPORT_") || starts_a_sample(&collector_parser, text) ||
             starts_a_sample(&tool_message_parser, text))
        note_stump(parse, AREA_GPUS, "a line of the collector's is cut");
    return false;
}

/* The collector gives it state, so that it gets every line. */
const struct parser stump_parser = {.gets_leftovers = true, .line = read_leftover};

/* It ends before its code, or in what may be the start of a longer one: 13 is harmless, 137 not. */
static const struct opener cut_xids[] = {
    HOLDS("NVRM: Xid", "NVRM: Xid (PCI:0000:17:00): 13",
          .pattern = "NVRM: Xid(?: \\([^)]*(?:\\)(?:: *(?:\\d|1\\d)?)?)?)?$"),
    {0}};

static bool read_cut_xid(struct parse *parse, const struct line *line)
{
    struct match match;

    if (parse_match(parse, cut_xids, line->text, &match))
        note_stump(parse, AREA_KERNEL_LOG, KERNEL_LINE_IS_CUT);
    return false;
}

const struct parser cut_xid_parser = {.openers = cut_xids, .sees_all = true, .line = read_cut_xid};
