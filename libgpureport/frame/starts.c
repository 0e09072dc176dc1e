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

/* Most shapes show in one line. */
static bool is_certain_at_first(const struct frame *frame, const struct text *lines, size_t count)
{
    if (frame == &clush_frame)
        return count > 2 && clush_is_rule(lines[0]) && clush_is_rule(lines[2]) &&
               frame->recognise(lines, count < 4 ? count : 4) == FRAME_CERTAIN;
    if (frame == &ansible_json_frame && count > 1 && text_is(text_trim_end(lines[0]), "{"))
        return frame->recognise(lines, 2) == FRAME_CERTAIN;
    return frame->recognise(lines, 1) == FRAME_CERTAIN;
}

static bool is_node_speaking(struct text label, struct text text, enum line_place place)
{
    return label_is_typical(label) && !(place == IN_OUTPUT && label_is_device(label)) &&
           (line_opens_probe(text) || ssh_is_failure(text) || label_precedes_output(label, text));
}

/* A label before a tool's line needs no marker to be believed. */
static const struct frame *labelled_frame(const struct text *lines, size_t count,
                                          enum line_place place)
{
    struct text label, text, next = count > 1 ? lines[1] : TEXT("");
    struct clush_status status;

    if (!label_split(lines[0], &label, &text))
        return text_split(lines[0], "\t", &label, &text) && is_node_speaking(label, text, place)
                   ? &parallel_frame
                   : NULL;
    if (clush_is_tool(label))
        return clush_parse_status(text, &status) ? &clush_frame : NULL;
    const struct frame *frame = text.size ? &clush_frame : &salt_frame;
    if (!text.size && text_skip(&next, "    "))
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
static bool opens_plain(const struct text *lines, size_t count, enum line_place place)
{
    const struct text line = lines[0], next = count > 1 ? lines[1] : TEXT("");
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

const struct frame *frame_starting_at(const struct frame_input *input, const struct text *lines,
                                      size_t count, enum line_place place)
{
    struct text command, label, text;

    /* A prompt goes with its output, whose columns it may name. */
    if (line_is_prompt(lines[0], &command)) {
        if (place != IN_OUTPUT && runs_local_tool(command))
            return &plain_frame;
        return count > 1 ? frame_starting_at(input, lines + 1, count - 1, place) : NULL;
    }
    const struct frame *labelled = labelled_frame(lines, count, place);
    if (labelled)
        return labelled;
    if (label_split(lines[0], &label, &text) && label_is_typical(label))
        return NULL;
    if (!frame_is_one_nodes(input) && headings_start(lines, count))
        return &headings_frame;
    const bool may_be_job = !input->in_job && place != IN_OUTPUT;
    for (size_t i = 0; i < COUNT_OF(self_evident); i++)
        if ((may_be_job || !frame_is_job(self_evident[i])) &&
            is_certain_at_first(self_evident[i], lines, count))
            return self_evident[i];
    /* A node's output may hold its own journal, but hardly a query's rows in that. */
    if (place == IN_OUTPUT && !text_has(lines[0], " MiB, "))
        return NULL;
    if (journal_is_record(lines[0]))
        return &journal_frame;
    return place != IN_OUTPUT && opens_plain(lines, count, place) ? &plain_frame : NULL;
}
