/* A loop over ssh that prints a heading for each node: "== gpu01 ==", "### gpu01", "Host: gpu01".
 */
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/roster.h"
#include "frame/ssh.h"

#define HEADING_BYTES_MAX 400
#define OPENING_BYTES 8 /* of a node's first line, in which all nodes are alike */

struct headings {
    struct roster roster;
    struct member *node; /* NULL before the first heading */
    struct buffer held;  /* a heading that only the next line can tell from a section's title */
    uint64_t held_line;
    struct buffer opening; /* of the first node's output */
    char style;            /* of the nodes' headings */
    bool mid_line;
};

static bool is_decoration(char c)
{
    return c == '=' || c == '-' || c == '#' || c == '*' || c == '>' || c == '<' || c == '[' ||
           c == ']' || c == '+' || c == '~' || c == ':' || c == ' ';
}

static bool skip_keyword(struct text *text)
{
    static const char *const keywords[] = {"hostname", "host", "node", "server"};

    for (size_t i = 0; i < COUNT_OF(keywords); i++) {
        struct text rest = text_from(*text, strlen(keywords[i]));
        if (rest.size && to_lower(text->data[0]) == keywords[i][0] &&
            text_starts_nocase(*text, keywords[i]) &&
            (text_skip(&rest, ": ") || text_skip(&rest, " "))) {
            *text = text_trim_start(rest);
            return true;
        }
    }
    return false;
}

/* One word that is set off as a title. It may well be a section's, such as "== disks ==". */
static bool parse_heading(struct text line, struct text *name)
{
    struct text word = line, user;

    if (!line.size || line.size > HEADING_BYTES_MAX || line.data[0] == ' ')
        return false;
    while (word.size && is_decoration(word.data[0]))
        word = text_from(word, 1);
    /* "- gpu01" is an item of a list. */
    const bool is_set_off = word.size < line.size && !text_starts(line, "- ");
    if (!skip_keyword(&word) && !is_set_off)
        return false;
    while (word.size &&
           (is_decoration(word.data[word.size - 1]) || is_blank(word.data[word.size - 1])))
        word.size--;
    text_split(word, "@", &user, &word);
    *name = text_starts(line, "==> ") ? label_of_file(word) : word; /* as head and tail print it */
    return label_is_name(*name) && !label_is_speaker(*name) && !label_is_topic(*name);
}

/* "H100" and "A40" are models. */
static bool is_typical(struct text name)
{
    return label_is_typical(name) && !(name.size > 1 && name.data[0] <= 'Z' &&
                                       is_letter(name.data[0]) && is_digit(name.data[1]));
}

/* As `hostname` or `echo $host:` prints it, which only the next line shows to be a heading. */
static bool parse_bare_name(struct text line, struct text *name)
{
    *name = text_trim_end(line);
    text_chop(name, ":");
    return !text_has(*name, " ") && label_is_name(*name) && is_typical(*name) &&
           !label_is_device(*name) && !label_is_speaker(*name) && !line_is_output(line) &&
           !text_starts(line, "GPU-");
}

static bool is_from_node(struct text line)
{
    struct text label, text;

    if (label_split(line, &label, &text) && label_is_typical(label))
        return false;
    return line_opens_probe(line) || ssh_is_failure(line) || line_is_output(line);
}

static struct text first_printed(const struct text *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (text_trim(lines[i]).size)
            return lines[i];
    return TEXT("");
}

bool headings_is_heading(struct text line)
{
    struct text name;
    return parse_heading(line, &name) && is_typical(name) && !label_is_device(name);
}

bool headings_is_output(const struct text *lines, size_t count)
{
    const struct text first = first_printed(lines, count);

    /* A check or a toolkit's version is likelier to stand under a title such as "cuda12". */
    return is_from_node(first) && !text_starts(first, "%") && !text_starts(first, "CUDA");
}

/* Names without digits show only by several outputs that open alike. */
static enum frame_match recognise(const struct text *lines, size_t count)
{
    struct text name, opening = {0};
    size_t typical = 0, alike = 0, bare = 0;
    bool has_output = false;

    for (size_t i = 0; i < count; i++) {
        if (i + 1 < count && parse_bare_name(lines[i], &name) && !text_starts(lines[i + 1], " ") &&
            is_from_node(lines[i + 1])) {
            bare++;
            continue;
        }
        if (!parse_heading(lines[i], &name)) {
            if (!typical && !alike && !bare && line_opens_probe(lines[i]))
                return FRAME_NO; /* the titles are one node's own */
            has_output = has_output || ((typical || alike) && is_from_node(lines[i]));
            continue;
        }
        const struct text next = first_printed(lines + i + 1, count - i - 1);
        if (label_is_device(name) && (text_ends(name, "0") || !text_starts(name, "gpu"))) {
            if (!typical)
                return FRAME_NO; /* a loop over one node's devices */
        } else if (is_typical(name)) {
            typical++;
        } else if (name.data[0] >= 'a' && is_from_node(next)) {
            if (!opening.size && !ssh_is_failure(next))
                opening = text_head(next, OPENING_BYTES);
            alike += ssh_is_failure(next) || text_equal(text_head(next, OPENING_BYTES), opening);
        }
    }
    if (bare > 1 || (has_output && (typical > 1 || alike > 1)))
        return FRAME_LIKELY;
    return typical > 1 || (typical && has_output) ? FRAME_MAYBE : FRAME_NO;
}

/* All of a loop's headings start alike. */
static char style_of(struct text heading)
{
    return (char)(is_decoration(heading.data[0]) ? heading.data[0] : 'a');
}

static int end_node(struct frame_input *input, struct headings *headings, uint64_t line)
{
    return headings->node && headings->node->printed
               ? member_end_output(input, headings->node, line)
               : 0;
}

static int start_node(struct frame_input *input, struct headings *headings, struct text name,
                      const struct source_line *heading)
{
    const int error = end_node(input, headings, heading->number);

    headings->style = style_of(heading->text);
    headings->node = error ? NULL : roster_add(input, &headings->roster, name);
    if (headings->node && !headings->node->line)
        headings->node->line = heading->number;
    return context_status(input->context);
}

static int judge_held(struct frame_input *input, struct headings *headings, struct text next)
{
    const struct source_line held = {buffer_text(&headings->held), headings->held_line, false};
    const struct text opening = buffer_text(&headings->opening);
    struct text name;

    buffer_clear(&headings->held);
    if (!held.text.size)
        return 0;
    const bool is_bare = !parse_heading(held.text, &name) && parse_bare_name(held.text, &name);
    if (ssh_is_failure(next) || (is_from_node(next) && (is_bare || !opening.size)) ||
        (opening.size && text_equal(text_head(next, OPENING_BYTES), opening)))
        return start_node(input, headings, name, &held);
    return headings->node ? member_print(input, headings->node, held.text, &held) : 0;
}

static int read_heading(struct frame_input *input, struct headings *headings, struct text name,
                        const struct source_line *line, bool is_set_off)
{
    /* Nodes can be gpu1 and gpu2, but not if a node's own gpu0 came first. */
    const bool is_own_device =
        label_is_device(name) && headings->node && !label_is_device(headings->node->name);

    if (is_typical(name) && !is_own_device && is_set_off &&
        (!headings->node || style_of(line->text) == headings->style))
        return start_node(input, headings, name, line);
    if (is_own_device || (name.data[0] < 'a' && !is_typical(name)))
        return headings->node ? member_print(input, headings->node, line->text, line) : 0;
    buffer_add(&headings->held, line->text);
    headings->held_line = line->number;
    return context_status(input->context);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct headings *headings = state;
    struct text name;

    headings->held.arena = headings->opening.arena = input->scratch;
    if (!headings->mid_line) {
        if (!text_trim(line->text).size &&
            (headings->held.size || !headings->node || !headings->node->printed))
            return 0;
        if (judge_held(input, headings, line->text))
            return context_status(input->context);
        if (!line->continues && parse_heading(line->text, &name))
            return read_heading(input, headings, name, line, true);
        if (frame_yields(input, line, headings->node ? IN_OUTPUT : BETWEEN_OUTPUTS))
            return 0;
        if (!line->continues && (!headings->node || headings->style == 'a') &&
            parse_bare_name(line->text, &name))
            return read_heading(input, headings, name, line, false);
    }
    headings->mid_line = line->continues;
    if (!headings->node)
        return 0;
    if (!headings->opening.size && !ssh_is_failure(line->text))
        buffer_add(&headings->opening, text_head(line->text, OPENING_BYTES));
    return member_print(input, headings->node, line->text, line);
}

static int end(struct frame_input *input, void *state)
{
    struct headings *headings = state;
    const struct map *members = &headings->roster.members;
    int error = judge_held(input, headings, TEXT(""));

    for (size_t i = 0; i < members->entries.count && !error; i++) {
        const struct member *node = members->entries.items[i].value;
        if (!node->printed && !node->ssh_failure)
            error =
                frame_doubt(input, node->name, node->line, "it printed nothing under its heading",
                            "Rerun the loop with 2>&1, so that the log shows ssh's errors.");
    }
    return error ? error : roster_end(input, &headings->roster);
}

const struct frame headings_frame = {
    .name = "headings",
    .recognise = recognise,
    .state_size = sizeof(struct headings),
    .line = read_line,
    .end = end,
};
