/* Where another shape starts in the middle of an input. */
#include "frame/clush_syntax.h"
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/ssh.h"

/* Those that need no label to show where they start. */
static const struct frame *const self_evident[] = {
    // clang-format off
    &github_frame, &gitlab_frame, &kubectl_frame,
    &engine_csv_frame, &engine_store_frame, &engine_search_frame, &engine_console_frame,
    &ansible_json_frame, &ansible_frame, &journal_frame, &srun_frame, &clush_frame, &compose_frame,
    // clang-format on
};

struct window {
    const struct text *lines;
    size_t count;
    bool looked_ahead; /* the answer rests on more than the first line */
};

/* The only way to the lines after the first. Empty past the last. */
static struct text look_ahead(struct window *window, size_t index)
{
    window->looked_ahead = true;
    return index < window->count ? window->lines[index] : TEXT("");
}

/* Most shapes show in one line. */
static bool is_certain_at_first(const struct frame *frame, struct window *window)
{
    const struct text first = window->lines[0];
    size_t count = 1;

    if (frame == &clush_frame && !(clush_is_rule(first) && clush_is_rule(look_ahead(window, 2))))
        return false;
    if (frame == &clush_frame)
        count = window->count < 4 ? window->count : 4;
    if (frame == &ansible_json_frame && text_is(text_trim_end(first), "{"))
        count += look_ahead(window, 1).size > 0;
    return frame->recognise(window->lines, count) == FRAME_CERTAIN;
}

static bool is_node_speaking(struct text label, struct text text, enum line_place place)
{
    return label_is_typical(label) && !(place == IN_OUTPUT && label_is_device(label)) &&
           (line_opens_probe(text) || ssh_is_failure(text) || label_precedes_output(label, text));
}

/* A label before a tool's line needs no marker to be believed. */
static const struct frame *labelled_frame(struct window *window, enum line_place place)
{
    const struct text line = window->lines[0];
    struct text label, text;
    struct clush_status status;

    if (!label_split(line, &label, &text))
        return text_split(line, "\t", &label, &text) && is_node_speaking(label, text, place)
                   ? &parallel_frame
                   : NULL;
    if (clush_is_tool(label))
        return clush_parse_status(text, &status) ? &clush_frame : NULL;
    const struct frame *frame = text.size ? &clush_frame : &salt_frame;
    struct text next = text.size ? TEXT("") : look_ahead(window, 1);
    if (text_skip(&next, "    "))
        text = next;
    return is_node_speaking(label, text, place) ||
                   (line_opens_probe(text) && is_letter(label.data[0]) && !label_is_speaker(label))
               ? frame
               : NULL;
}

/* What is asked of Slurm, an exporter or Kubernetes is about many nodes, and has no label. */
static bool opens_cluster_listing(struct text line, struct text next)
{
    static const char *const starts[] = {
        "NodeName=",  "JobId=",   "BlockName=", "SwitchName=", "# HELP ", "DCGM_",
        "PARTITION ", "NODELIST", "HOSTNAMES",  "JOBID",       "JobID",   "{\"status\":"};
    static const char *const json_keys[] = {"\"apiVersion\"", "\"meta\"", "\"nodes\"", "\"jobs\""};

    line = text_trim(line);
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(line, starts[i]))
            return true;
    if (!text_skip(&line, "{"))
        return false;
    for (size_t i = 0; i < COUNT_OF(json_keys); i++)
        if (text_starts(text_trim_start(line.size ? line : next), json_keys[i]))
            return true;
    return false;
}

static bool is_bare_output(struct text line)
{
    struct text label, text;
    return line.size && !is_blank(line.data[0]) && line_is_output(line) &&
           !(label_split(line, &label, &text) && label_is_typical(label));
}

/* One line of output may be the end of a labelled one that a terminal wrapped, or a shell's error.
 */
static bool opens_plain(struct window *window, enum line_place place)
{
    const struct text line = window->lines[0], next = look_ahead(window, 1);
    struct text name;

    if (place == AMONG_MESSAGES)
        return opens_cluster_listing(line, next) ||
               (line_opens_probe(line) && label_from_collector(next, &name));
    if (line_opens_probe(line) || opens_cluster_listing(line, next) ||
        text_has(line, "NVRM: Xid ("))
        return true;
    return is_bare_output(line) &&
           ((line.data[0] >= 'A' && line.data[0] <= 'Z') || is_bare_output(next));
}

static bool runs_local_tool(struct text command)
{
    static const char *const tools[] = {"sinfo",      "squeue",   "scontrol", "sacct",
                                        "nvidia-smi", "rocm-smi", "amd-smi",  "xpu-smi"};
    for (size_t i = 0; i < COUNT_OF(tools); i++)
        if (text_starts(command, tools[i]))
            return true;
    return false;
}

static const struct frame *find_start(const struct frame_input *input, struct window *window,
                                      enum line_place place)
{
    const struct text line = window->lines[0];
    struct text command, label, text;

    /* A prompt goes with its output, whose columns it may name. */
    if (line_is_prompt(line, &command)) {
        if (place != IN_OUTPUT && runs_local_tool(command))
            return &plain_frame;
        look_ahead(window, 1);
        return window->count > 1
                   ? find_start(input,
                                &(struct window){window->lines + 1, window->count - 1, false},
                                place)
                   : NULL;
    }
    const struct frame *labelled = labelled_frame(window, place);
    if (labelled)
        return labelled;
    if (label_split(line, &label, &text) && label_is_typical(label))
        return NULL;
    /* A node may well print "Host: NAME" of itself, or of a server that it uses. */
    if (!(place == IN_OUTPUT && line.size && is_letter(line.data[0])) &&
        headings_is_heading(line) && !frame_is_one_nodes(input)) {
        look_ahead(window, 1);
        if (headings_is_output(window->lines + 1, window->count - 1))
            return &headings_frame;
    }
    const bool may_be_job = !input->in_job && place != IN_OUTPUT;
    for (size_t i = 0; i < COUNT_OF(self_evident); i++)
        if ((may_be_job || !frame_is_job(self_evident[i])) &&
            is_certain_at_first(self_evident[i], window))
            return self_evident[i];
    /* A node's output may hold its own journal, but hardly a query's rows in that. */
    if ((place != IN_OUTPUT || text_has(line, " MiB, ")) && journal_is_record(line))
        return &journal_frame;
    return place != IN_OUTPUT && opens_plain(window, place) ? &plain_frame : NULL;
}

const struct frame *frame_starting_at(const struct frame_input *input, const struct text *lines,
                                      size_t count, enum line_place place)
{
    return find_start(input, &(struct window){lines, count, false}, place);
}

static bool is_own_heading(struct frame_input *input, struct text line)
{
    const bool is_heading =
        (input->opening_lines || input->own_heading) && headings_is_heading(line);

    if (input->opening_lines && is_heading)
        input->own_heading = text_hash(line);
    if (input->opening_lines)
        input->opening_lines = line_is_output(line) ? 0 : input->opening_lines - 1;
    return is_heading && input->own_heading == text_hash(line);
}

bool frame_may_start(struct frame_input *input, struct text line)
{
    struct window alone = {&line, 1, false};
    return !is_own_heading(input, line) &&
           (find_start(input, &alone, IN_OUTPUT) || alone.looked_ahead);
}
