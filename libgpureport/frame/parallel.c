/* GNU parallel --tag: "TAG<tab>text", where the tag is a node or an ssh login. */
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/roster.h"

struct parallel {
    struct roster roster;
    struct member *node; /* of the last line; NULL if that had no tag */
    bool mid_line;
};

static bool split_tag(struct text line, struct text *node, struct text *text)
{
    struct text user;
    if (!text_split(line, "\t", node, text))
        return false;
    text_split(*node, "@", &user, node);
    return label_is_name(*node);
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    struct label_tally tally = {0};
    size_t tabular = 0;
    for (size_t i = 0; i < count; i++) {
        struct text node, text;
        label_tally_line(&tally, lines[i]);
        if (!split_tag(lines[i], &node, &text) || text_ends(node, ":"))
            label_tally_bare(&tally, lines[i]);
        /* More tabs make it a row of a table, unless they are rocm-smi's own. */
        else if (text_find_byte(text_trim(text), '\t') == TEXT_NOT_FOUND ||
                 text_starts(text, "GPU["))
            label_tally_add(&tally, node, text);
        else
            tabular++;
    }
    const enum frame_match match = label_tally_match(&tally);
    return match == FRAME_CERTAIN || tabular <= tally.labels ? match : FRAME_NO;
}

static struct member *take_node(struct frame_input *input, struct roster *roster, struct text *text)
{
    struct text name;
    if (!split_tag(*text, &name, text))
        return NULL;
    struct member *node = roster_find(roster, name);
    return node ? node : roster_add_label(input, roster, name, *text);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct parallel *parallel = state;
    struct text text = line->text;
    if (!parallel->mid_line)
        parallel->node = take_node(input, &parallel->roster, &text);
    if (!parallel->mid_line && !parallel->node && frame_yields(input, line, BETWEEN_OUTPUTS))
        return 0;
    parallel->mid_line = line->continues;
    return parallel->node ? member_print(input, parallel->node, text, line)
                          : context_status(input->context);
}

static int end(struct frame_input *input, void *state)
{
    struct parallel *parallel = state;
    return roster_end(input, &parallel->roster);
}

const struct frame parallel_frame = {
    .name = "parallel",
    .recognise = recognise,
    .state_size = sizeof(struct parallel),
    .line = read_line,
    .end = end,
};
