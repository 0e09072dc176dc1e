/* srun -l: " 3: text", where 3 is a task and not a node. */
#include "frame/srun.h"
#include "frame/frames.h"
#include "frame/label.h"
#include "frame/tasks.h"

#define HOW_TO_RERUN                                                                               \
    "rerun with the script of 'gpureport collect --script', which names its node, or with "        \
    "'srun -o DIR/%N' and read DIR"

static bool split_task(struct text line, struct text *task, struct text *text)
{
    if (!label_split(text_trim_start(line), task, text))
        return false;
    for (size_t i = 0; i < task->size; i++)
        if (!is_digit(task->data[i]))
            return false;
    return task->size <= 7;
}

static enum frame_match recognise(const struct text *lines, size_t count)
{
    size_t labelled = 0, others = 0;
    for (size_t i = 0; i < count; i++) {
        struct text task, text;
        if (!split_task(lines[i], &task, &text))
            others += label_is_expected_on(lines[i]) && !text_starts(lines[i], "srun: ");
        else if (line_opens_probe(text))
            return FRAME_CERTAIN;
        else
            labelled++;
    }
    return labelled > 4 * others ? FRAME_LIKELY : FRAME_NO;
}

/* srun's own errors do name nodes. */
static int read_error(struct frame_input *input, struct roster *roster, struct text text,
                      uint64_t line)
{
    struct text set, tasks, cause = text;
    enum ending ending = ENDING_UNREACHABLE;
    if (text_starts(text, "Node failure on ")) {
        set = text_trim(text_from(text, strlen("Node failure on ")));
    } else if (text_starts(text, "Task launch for ")) {
        if (!text_split(text, " failed on node ", &tasks, &set) ||
            !text_split(set, ": ", &set, &cause))
            return 0;
    } else if (label_split(text, &set, &tasks) && text_starts(tasks, "task") &&
               text_split(tasks, ": ", &tasks, &cause)) {
        ending = ENDING_EXIT;
    } else {
        return 0;
    }
    return label_is_name(set) || label_is_typical(set)
               ? roster_set_ending(input, roster, set, ending, cause, line)
               : 0;
}

bool srun_is_cancellation(struct text line)
{
    if (text_skip(&line, "srun: "))
        return text_starts(line, "Job step aborted") ||
               text_starts(line, "forcing job termination") ||
               text_starts(line, "Force Terminated") || text_starts(line, "sending Ctrl-C") ||
               text_has(line, "has been revoked");
    return text_ends(line, " ***") && text_has(line, " CANCELLED AT ");
}

static int read_line(struct frame_input *input, void *state, const struct source_line *line)
{
    struct tasks *tasks = state;
    struct text text = line->text;
    const bool is_error = !tasks->mid_line && text_skip(&text, "srun: error: ");
    int error = is_error ? read_error(input, &tasks->roster, text, line->number) : 0;
    if (!error && srun_is_cancellation(line->text))
        error = frame_gap(input, line->number, SRUN_CANCELLED);
    return error ? error : tasks_read(input, tasks, split_task, line);
}

static int end(struct frame_input *input, void *state)
{
    struct tasks *tasks = state;
    const size_t count = tasks->tasks.entries.count;
    size_t unnamed = 0;
    const int error = tasks_end(input, tasks);
    if (error)
        return error;
    for (size_t i = 0; i < count; i++) {
        const struct task *task = tasks->tasks.entries.items[i].value;
        unnamed += !task->node;
    }
    if (unnamed == 0)
        return 0;
    if (unnamed == count)
        return frame_refuse(input, -EBADMSG, 0,
                            "srun -l labels lines with task numbers, not nodes; " HOW_TO_RERUN);
    return frame_gap(input, 0,
                     arena_printf(input->scratch, "%zu of srun's %zu tasks named no node; %s",
                                  unnamed, count, HOW_TO_RERUN));
}

const struct frame srun_frame = {
    .name = "srun",
    .recognise = recognise,
    .state_size = sizeof(struct tasks),
    .line = read_line,
    .end = end,
};
