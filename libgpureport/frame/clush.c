/*
 * clush, pdsh, clubak and dshbak: "NODE: text" lines, and blocks under a node set's header. One
 * log can hold both, since stderr stays labelled when stdout is gathered.
 */
#include "frame/clush_glue.h"
#include "frame/clush_syntax.h"
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/ssh.h"

struct clush {
    struct roster roster;
    member_vector labelled; /* whom the last labelled line was from */
    struct buffer labelled_set;
    struct glue glue;

    /* A header shows only at its third line, so the first two wait here. */
    struct buffer rule, header;
    size_t header_lines;

    member_vector block;
    bool in_block, block_is_status, block_is_indented;

    struct buffer command; /* at the last prompt, which each node hears of before it prints */
    uint64_t prompt_line;

    bool mid_line;
    const member_vector *mid_line_of; /* NULL if the long line is nobody's */

    /* To tell a log with a few stray lines from one that has lost its labels. */
    size_t labelled_lines, doubtful_lines, stray_lines;
    uint64_t stray_probe_line;
    bool labelled_probe;
};

static int print(struct frame_input *input, struct clush *clush, const member_vector *members,
                 const struct burst *burst)
{
    int error = 0;
    clush->mid_line_of = members;
    for (size_t i = 0; i < members->count && !error; i++) {
        struct member *member = members->items[i];
        if (member->prompt_line != clush->prompt_line)
            error = member_prompt(input, member, buffer_text(&clush->command), clush->prompt_line);
        if (!error)
            error = member_print_burst(input, member, burst);
    }
    return error;
}

static int read_status(struct frame_input *input, struct clush *clush, struct text text,
                       uint64_t line)
{
    struct clush_status status;
    if (clush_parse_status(text, &status))
        return roster_set_ending(input, &clush->roster, status.set, status.ending, status.message,
                                 line);
    return text_starts(text, "interrupt ")
               ? frame_gap(input, line, "pdsh was interrupted; rerun it to the end")
               : 0;
}

/* A line that is no node's: a prompt, a CI runner's noise, or output that lost its label. */
static int read_stray(struct frame_input *input, struct clush *clush, struct text text,
                      uint64_t line)
{
    struct text set, command;
    if (line_is_prompt(text, &command)) {
        clush->command.arena = input->scratch;
        buffer_clear(&clush->command);
        buffer_add(&clush->command, command);
        clush->prompt_line = line;
        clush->in_block = false;
        return context_status(input->context);
    }
    if (clush_is_diff_header(text) && clush_parse_header(text_from(text, 4), &set) &&
        label_is_typical(set))
        return frame_refuse(input, -EBADMSG, line,
                            "clush --diff prints only what differs, so no node's output is whole; "
                            "rerun with -b in place of --diff");
    if (text_starts(text, "Keyboard interrupt"))
        return frame_gap(input, line, "clush was interrupted; rerun it to the end");
    clush->stray_lines += label_is_expected_on(text);
    if (!clush->stray_probe_line && line_opens_probe(text))
        clush->stray_probe_line = line;
    return 0;
}

/* Points `labelled` at the label's nodes. False if it names none. */
static bool choose_nodes(struct frame_input *input, struct clush *clush, struct member *member,
                         struct text label, struct text text, uint64_t line)
{
    clush->labelled_set.arena = input->scratch;
    clush->glue.names = &clush->roster.members;
    if (!member && label_is_name(label))
        member = roster_add_label(input, &clush->roster, label, text);
    if (member) {
        if (member->implied && line_opens_probe(text))
            member->implied = false;
        glue_learn(&clush->glue, label);
        buffer_clear(&clush->labelled_set);
        clush->labelled.count = 0;
        VECTOR_PUSH(input->scratch, &clush->labelled, member);
        return true;
    }
    if (text_equal(buffer_text(&clush->labelled_set), label))
        return true;
    const bool is_list = label_is_set(label) && !text_has(label, "[") && text_has(label, ",");
    if (!is_list && !(label_is_typical(label) && text_has(label, "[")))
        return false;
    buffer_clear(&clush->labelled_set);
    buffer_add(&clush->labelled_set, label);
    return roster_add_set(input, &clush->roster, label, line, &clush->labelled) == 0;
}

/* Chooses the nodes of the label that starts `rest`, or else deals with it and returns false. */
static bool read_label(struct frame_input *input, struct clush *clush, struct text rest,
                       const struct source_line *line, struct text *label, struct text *text)
{
    const bool has_label = label_split(rest, label, text);
    struct member *known = has_label ? roster_find(&clush->roster, *label) : NULL;

    if (rest.size == line->text.size && !clush->header_lines &&
        !(known ? rest.size > label->size + 1
                : has_label && text->size && label_is_typical(*label)) &&
        frame_yields(input, line, BETWEEN_OUTPUTS))
        return false;
    if (has_label && clush_is_tool(*label))
        read_status(input, clush, *text, line->number);
    else if (has_label && choose_nodes(input, clush, known, *label, *text, line->number))
        return true;
    else if (!context_status(input->context))
        read_stray(input, clush, rest, line->number);
    return false;
}

/* In a block, or under a set or a doubtful label, a line may change what the next one means. */
static bool is_of_one_sure_node(const struct clush *clush)
{
    return !clush->in_block && clush->labelled.count == 1 && !clush->labelled.items[0]->implied;
}

static void count_labelled(struct clush *clush, const struct burst *burst)
{
    const bool doubtful = clush->labelled.count && clush->labelled.items[0]->implied;

    *(doubtful ? &clush->doubtful_lines : &clush->labelled_lines) += burst->count;
    for (size_t i = 0; clush->stray_probe_line && !clush->labelled_probe && i < burst->count; i++)
        clush->labelled_probe = line_opens_probe(burst_text(burst, i));
}

static int read_labelled(struct frame_input *input, struct clush *clush,
                         const struct source_line *line)
{
    for (struct text rest = line->text, label, text;
         read_label(input, clush, rest, line, &label, &text);) {
        const size_t glued =
            line->continues ? TEXT_NOT_FOUND : glue_find_record(&clush->glue, label, text);
        const struct source_line part = {text_head(text, glued), line->number, line->continues};
        struct burst burst = {&part, 1, 0};
        if (glued == TEXT_NOT_FOUND && rest.size == line->text.size && rest.size > label.size + 1 &&
            is_of_one_sure_node(clush)) {
            burst = (struct burst){line, 1, rest.size - text.size};
            glue_extend_burst(&clush->glue, input, &burst);
        }
        count_labelled(clush, &burst);
        if (print(input, clush, &clush->labelled, &burst) || glued == TEXT_NOT_FOUND)
            break;
        rest = text_from(text, glued);
    }
    return context_status(input->context);
}

/* A block has no terminator: what follows may be stderr, or the next command's labelled lines. */
static bool interrupts_block(struct clush *clush, struct text line)
{
    struct text label, text;
    if (line_is_prompt(line, &text))
        return text_has(text, "clush ") || text_has(text, "pdsh ");
    if (!label_split(line, &label, &text))
        return text_starts(line, "sending signal ") || text_starts(line, "Keyboard interrupt");
    const struct member *known = roster_find(&clush->roster, label);
    return clush_is_tool(label) || (known && !known->implied) ||
           (label_is_typical(label) &&
            (ssh_is_failure(text) || line_opens_probe(text) || line_is_output(text)));
}

static int end_block(struct frame_input *input, struct clush *clush, uint64_t line)
{
    int error = 0;
    for (size_t i = 0; i < clush->block.count && !error; i++)
        error = member_end_output(input, clush->block.items[i], line);
    clush->block.count = 0;
    return error;
}

/* False for a line that is labelled, and so no part of it. A failure is left on the context. */
static bool read_in_block(struct frame_input *input, struct clush *clush,
                          const struct source_line *line)
{
    struct text text = line->text;
    if (clush->block_is_status) {
        read_status(input, clush, text_trim(text), line->number);
        return true;
    }
    if (interrupts_block(clush, text)) {
        /* A row of a query is no stderr, so the next command has begun. */
        if (text_has(text, " MiB, ")) {
            clush->in_block = false;
            end_block(input, clush, line->number);
        }
        return context_status(input->context) != 0;
    }
    if (!clush->header_lines && frame_yields(input, line, IN_OUTPUT))
        return true;
    /* clubak keeps the blank that followed each label. */
    if (text.size && clush->block_is_indented)
        clush->block_is_indented = text_skip(&text, " ");
    print(input, clush, &clush->block, &(struct burst){line, 1, line->text.size - text.size});
    return true;
}

static int read_content(struct frame_input *input, struct clush *clush,
                        const struct source_line *line)
{
    return clush->in_block && read_in_block(input, clush, line) ? context_status(input->context)
                                                                : read_labelled(input, clush, line);
}

static int start_block(struct frame_input *input, struct clush *clush, uint64_t line)
{
    struct text set;
    clush_parse_header(buffer_text(&clush->header), &set);
    clush->header_lines = 0;
    clush->in_block = true;
    frame_open_block(input);
    clush->block_is_indented = clush->rule.size == CLUSH_RULE_WIDTH;
    /* Fed with 2>&1, clubak and dshbak take the tool for a node. */
    clush->block_is_status = clush_is_tool(set);
    const int error = end_block(input, clush, line);
    if (error || clush->block_is_status)
        return error;
    if (text_starts(set, "@") || text_has(set, ",@"))
        return frame_refuse(input, -EBADMSG, line,
                            "a block is headed by a group, not by its nodes; rerun without -r");
    roster_add_set(input, &clush->roster, set, line, &clush->block);
    for (size_t i = 0; i < clush->block.count && !context_status(input->context); i++)
        if (clush->block.items[i]->printed && clush->labelled_lines)
            member_end_output(input, clush->block.items[i], line);
    return context_status(input->context);
}

/* What looked like the start of a header was output. */
static int give_up_header(struct frame_input *input, struct clush *clush, uint64_t next_line)
{
    const struct text held[] = {buffer_text(&clush->rule), buffer_text(&clush->header)};
    const size_t count = clush->header_lines;
    int error = 0;
    for (size_t i = 0; i < count && i < COUNT_OF(held) && !error; i++) {
        const struct source_line line = {held[i], next_line ? next_line - count + i : 0, false};
        error = read_content(input, clush, &line);
    }
    clush->header_lines = 0;
    return error;
}

static int hold_header_line(struct frame_input *input, struct clush *clush, struct buffer *place,
                            struct text text)
{
    place->arena = input->scratch;
    buffer_clear(place);
    buffer_add_padded(place, text_trim_end(text));
    clush->header_lines++;
    return context_status(input->context);
}

static int read_start(struct frame_input *input, struct clush *clush,
                      const struct source_line *line)
{
    const struct text text = line->text;
    struct text set;
    if (clush->header_lines == 2 && text_equal(text_trim_end(text), buffer_text(&clush->rule)))
        return start_block(input, clush, line->number - 1);
    if (clush->header_lines == 1 && !line->continues && clush_parse_header(text, &set))
        return hold_header_line(input, clush, &clush->header, text);
    const int error = clush->header_lines ? give_up_header(input, clush, line->number) : 0;
    if (error)
        return error;
    if (text_starts(text, "--") && !line->continues && clush_is_rule(text))
        return hold_header_line(input, clush, &clush->rule, text);
    return read_content(input, clush, line);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct clush *clush = state;
    if (clush->mid_line) {
        clush->mid_line = line->continues;
        return clush->mid_line_of
                   ? print(input, clush, clush->mid_line_of, &(struct burst){line, 1, 0})
                   : 0;
    }
    clush->mid_line_of = NULL;
    const int error = read_start(input, clush, line);
    clush->mid_line = line->continues && !input->yielded;
    return error;
}

static int end(struct frame_input *input, void *state)
{
    struct clush *clush = state;
    int error = give_up_header(input, clush, 0);
    if (!error && !input->is_followed && !clush->in_block &&
        clush->stray_lines > clush->labelled_lines) {
        if (clush->stray_probe_line && !clush->labelled_probe)
            return frame_refuse(input, -EBADMSG, clush->stray_probe_line, LABELS_ARE_MISSING);
        if (clush->labelled_lines == 0 && clush->stray_lines > clush->doubtful_lines)
            error =
                frame_gap(input, 0, "no line has a node's label; rerun clush or pdsh without -N");
    }
    return error ? error : roster_end(input, &clush->roster);
}

#define CLUSH_FRAME(name, recognise)                                                               \
    {                                                                                              \
        name, recognise, sizeof(struct clush), read_line, end, NULL                                \
    }

const struct frame clush_frame = CLUSH_FRAME("clush", clush_recognise);
const struct frame pdsh_frame = CLUSH_FRAME("pdsh", NULL);
const struct frame dshbak_frame = CLUSH_FRAME("dshbak", NULL);
const struct frame clubak_frame = CLUSH_FRAME("clubak", NULL);
