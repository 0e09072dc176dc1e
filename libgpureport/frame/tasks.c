/* Gives the lines of tasks and pods to the nodes that the collector names. */
#include "frame/tasks.h"

#include "base/limits.h"
#include "frame/label.h"

/* How much of a task's output may come before its node's name. */
#define HELD_BYTES 4096

static struct task *find_task(struct frame_input *input, struct tasks *tasks, struct text label)
{
    struct map_entry *entry = map_add(input->scratch, &tasks->tasks, label);
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    struct task *task = ARENA_NEW(input->scratch, struct task);
    if (task)
        *task = (struct task){.label = entry->key, .held.arena = input->scratch};
    entry->value = task;
    if (tasks->tasks.entries.count > LIMIT_NODES)
        context_fail(input->context, -E2BIG, "%s: holds more than the limit of %d tasks or pods",
                     input->source, LIMIT_NODES);
    return task;
}

/* Two tasks on one node would each list its GPUs, and their lines would mix. */
static void name_task(struct frame_input *input, struct tasks *tasks, struct task *task,
                      struct text name)
{
    struct map_entry *speaker = map_add(input->scratch, &tasks->speakers, name);
    if (!speaker)
        return;
    if (!speaker->value)
        speaker->value = task;
    const bool taken = speaker->value != task;
    task->repeats = taken && !tasks->labels_stand_in;
    task->node =
        roster_add(input, &tasks->roster, taken && tasks->labels_stand_in ? task->label : name);
}

static int print(struct frame_input *input, const struct task *task, struct text text,
                 const struct source_line *line)
{
    return task->node && !task->repeats ? member_print(input, task->node, text, line) : 0;
}

static int pass_held(struct frame_input *input, struct tasks *tasks, struct task *task)
{
    if (!task->node && tasks->labels_stand_in)
        task->node = roster_add(input, &tasks->roster, task->label);
    int error = context_status(input->context);
    struct source_line line = {.number = task->held_line};
    struct text rest = buffer_text(&task->held);
    while (!error && text_split(rest, "\n", &line.text, &rest))
        error = print(input, task, line.text, &line);
    buffer_release(&task->held);
    buffer_clear(&task->held);
    return error;
}

static int read_task_line(struct frame_input *input, struct tasks *tasks, struct task *task,
                          struct text text, const struct source_line *line)
{
    struct text name;
    const bool is_probe = line_opens_probe(text);
    task->lines++;
    task->saw_probe |= is_probe;
    if (label_from_collector(text, &name))
        name_task(input, tasks, task, name);
    /* A marker always waits: after a second srun, the same task may be on another node. */
    if ((is_probe || !task->node) && !line->continues && task->held.size + text.size < HELD_BYTES) {
        if (task->held.size == 0)
            task->held_line = line->number;
        buffer_add(&task->held, text);
        buffer_add_byte(&task->held, '\n');
        return context_status(input->context);
    }
    const int error = task->held.size || !task->node ? pass_held(input, tasks, task) : 0;
    return error ? error : print(input, task, text, line);
}

int tasks_read(struct frame_input *input, struct tasks *tasks, task_split_fn split,
               const struct source_line *line)
{
    struct text label, text;
    const bool mid_line = tasks->mid_line;
    const bool has_label = !mid_line && split(line->text, &label, &text);
    if (!mid_line && !has_label && frame_yields(input, line, BETWEEN_OUTPUTS))
        return 0;
    tasks->mid_line = line->continues;
    if (mid_line)
        return tasks->last ? print(input, tasks->last, line->text, line) : 0;
    tasks->last = has_label ? find_task(input, tasks, label) : NULL;
    const int error = context_status(input->context);
    return tasks->last && !error ? read_task_line(input, tasks, tasks->last, text, line) : error;
}

int tasks_end(struct frame_input *input, struct tasks *tasks)
{
    int error = context_status(input->context);
    for (size_t i = 0; i < tasks->tasks.entries.count && !error; i++)
        error = pass_held(input, tasks, tasks->tasks.entries.items[i].value);
    return error ? error : roster_end(input, &tasks->roster);
}
