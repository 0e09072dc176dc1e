/* A tool's own output, with no label: every line is the input's node's, or the collector's. */
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/roster.h"
#include "frame/srun.h"
#include "frame/ssh.h"

#define COLLECTOR_MARKER "===== GPU INFO ====="
#define COLLECTOR_END "GPUREPORT_END:"

struct plain {
    struct roster roster;
    struct member *own, *node;
    struct source_line marker; /* held back, since the collector names its node on the next line */
    const char *collector;     /* the last name that it gave */
    bool collecting;
    VECTOR(struct source_line) ssh_failures; /* between the runs of a loop */
};

static enum frame_match recognise(const struct text *lines, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (line_opens_probe(lines[i]))
            return FRAME_LIKELY;
    return FRAME_NO;
}

static int print_marker(struct frame_input *input, struct plain *plain)
{
    const struct source_line marker = plain->marker;
    plain->marker.text.size = 0;
    return marker.text.size ? member_print(input, plain->node, marker.text, &marker) : 0;
}

/* Whole runs on several nodes may follow one another, as from a loop over ssh. */
static int start_collector(struct frame_input *input, struct plain *plain, struct text name,
                           uint64_t line)
{
    const bool name_is_given = frame_is_one_nodes(input);
    const bool is_another = plain->collector && !text_is(name, plain->collector);
    if (is_another && plain->collecting)
        return frame_refuse(input, -EBADMSG, line, LABELS_ARE_MISSING);
    if (is_another && name_is_given)
        return frame_refuse(input, -EBADMSG, line,
                            "this is a second node's output; name the file by itself, "
                            "without --node");
    plain->collector = context_intern(input->context, name);
    plain->collecting = true;
    if (!name_is_given && plain->marker.text.size)
        plain->node = roster_add(input, &plain->roster, name);
    return context_status(input->context);
}

/* As in scontrol's records. Nothing else that read_line() looks for is indented. */
static bool is_indented_output(const void *user, struct text margin, struct text text)
{
    (void)user, (void)margin;
    return text_starts(text, "   ") && !srun_is_cancellation(text);
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct plain *plain = state;
    if (!plain->own) {
        plain->node = plain->own = roster_add(input, &plain->roster, input->node);
        if (!plain->own)
            return context_status(input->context);
        plain->own->implied = !input->node_is_named;
    }
    if (!plain->node->mid_line && frame_yields(input, line, IN_OUTPUT))
        return 0;
    struct text name;
    int error = label_from_collector(line->text, &name)
                    ? start_collector(input, plain, name, line->number)
                    : 0;
    if (!error)
        error = print_marker(input, plain);
    if (error)
        return error;
    if (text_is(line->text, COLLECTOR_MARKER) && !line->continues) {
        plain->marker = (struct source_line){TEXT(COLLECTOR_MARKER), line->number, false};
        return 0;
    }
    if (srun_is_cancellation(line->text))
        return frame_gap(input, line->number, SRUN_CANCELLED);
    struct text command;
    if (!line->continues && !plain->node->mid_line && line_is_prompt(line->text, &command))
        return member_prompt(input, plain->node, command, line->number);
    if (!plain->collecting && ssh_failed_host(line->text, &name)) {
        const struct source_line kept = {text_of(context_intern(input->context, line->text)),
                                         line->number, false};
        VECTOR_PUSH(input->scratch, &plain->ssh_failures, kept);
    }
    const bool ends_run = text_starts(line->text, COLLECTOR_END);
    struct burst burst = {line, 1, 0};
    if (!input->may_start && !ends_run && !plain->node->mid_line)
        frame_extend_burst(input, &burst, is_indented_output, NULL);
    error = member_print_burst(input, plain->node, &burst);
    if (ends_run) {
        plain->collecting = false;
        plain->node = plain->own;
    }
    return error;
}

/* Where collectors name the nodes that answered, only ssh names those that did not. */
static int name_unreachable(struct frame_input *input, struct plain *plain)
{
    struct text host;

    if (!plain->collector || frame_is_one_nodes(input))
        return 0;
    for (size_t i = 0; i < plain->ssh_failures.count; i++) {
        const struct source_line *line = &plain->ssh_failures.items[i];
        struct member *member = ssh_failed_host(line->text, &host) && label_is_name(host)
                                    ? roster_add(input, &plain->roster, host)
                                    : NULL;
        if (!member)
            continue;
        member_set_ending(input, member, ENDING_UNREACHABLE, line->text, line->number);
        plain->own->ssh_spoke_last &= plain->own->line != line->number;
    }
    return context_status(input->context);
}

static int end(struct frame_input *input, void *state)
{
    struct plain *plain = state;
    int error = print_marker(input, plain);
    if (!error)
        error = name_unreachable(input, plain);
    return error ? error : roster_end(input, &plain->roster);
}

const struct frame plain_frame = {
    .name = "plain",
    .recognise = recognise,
    .state_size = sizeof(struct plain),
    .line = read_line,
    .end = end,
};
