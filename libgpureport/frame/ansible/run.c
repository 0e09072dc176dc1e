/* Turns Ansible's results into transitions and into how each host's run ended. */
#include "frame/ansible/run.h"

#include "base/hostlist.h"
#include "base/timestamp.h"

struct ansible_host *ansible_host(struct frame_input *input, struct ansible_run *run,
                                  struct text name)
{
    struct member *member = roster_add(input, &run->roster, name);
    struct ansible_host *host =
        member ? map_ensure(input->scratch, &run->hosts, name, sizeof *host) : NULL;
    if (host)
        host->member = member;
    return context_status(input->context) ? NULL : host;
}

int ansible_start_task(struct frame_input *input, struct ansible_run *run, struct text name)
{
    run->task = ARENA_NEW(input->scratch, struct ansible_task);
    if (run->task)
        run->task->name = arena_copy(input->scratch, name.data, name.size);
    run->lacks_recap = true;
    return context_status(input->context);
}

static void set_time(struct frame_input *input, struct ansible_step *step, struct text text)
{
    struct timestamp time;
    if (!text.size || timestamp_parse(text, DATE_ORDER_UNKNOWN, &time) != TIMESTAMP_OK)
        return;
    struct buffer written = {.arena = input->scratch};
    timestamp_write_local(&written, time);
    if (written.size == sizeof step->time - 1)
        memcpy(step->time, written.data, written.size);
    buffer_release(&written);
}

static int end_step(struct frame_input *input, struct ansible_host *host)
{
    struct ansible_step step = host->step;
    host->step = (struct ansible_step){0};
    const int error = ansible_end_output(input, host, step.line);
    if (error || !step.task)
        return error;
    set_time(input, &step, text_of(step.task->time));
    struct entry entry = {.kind = ENTRY_TRANSITION,
                          .node = host->member->name,
                          .actor = host->member->name,
                          .label = text_of(step.task->name),
                          .text = text_of(step.cause),
                          .time = text_of(step.time),
                          .ok = step.ok,
                          .ignored = step.ignored};
    return frame_emit(input, &entry, step.line);
}

/* What went wrong in an earlier playbook of the same log file has been tried again. */
static void join_playbook(struct ansible_run *run, struct ansible_host *host)
{
    if (host->playbook == run->playbook)
        return;
    host->playbook = run->playbook;
    host->member->ending = ENDING_NONE;
    host->outputs = (struct map){0};
    host->last_output = 0;
}

static void note_failure(struct frame_input *input, const struct ansible_result *result)
{
    struct ansible_host *host = result->host;
    struct text message = text_trim(text_of(yaml_string(yaml_member(result->data, "msg"))));
    const char *code = yaml_string(yaml_member(result->data, "rc"));
    struct buffer exit = {.arena = input->scratch};
    text_skip(&message, "Task failed: ");
    if (code && !text_starts(text_of(code), "-") && !string_equal(code, "0"))
        buffer_printf(&exit, "exited with exit code %s", code);
    if (message.size == 0)
        message = exit.size ? buffer_text(&exit) : TEXT("Ansible gave no cause");

    if (result->outcome == ANSIBLE_UNREACHABLE)
        member_set_ending(input, host->member, ENDING_UNREACHABLE, message, result->line);
    else if (ansible_is_timeout(message))
        member_set_ending(input, host->member, ENDING_TIMEOUT, message, result->line);
    else
        member_set_ending(input, host->member, ENDING_EXIT,
                          exit.size ? buffer_text(&exit) : message, result->line);
    if (host->step.ok)
        host->step.cause = arena_copy(input->scratch, message.data, message.size);
    host->step.ok = false;
    buffer_release(&exit);
}

int ansible_take_result(struct frame_input *input, struct ansible_run *run,
                        const struct ansible_result *result)
{
    struct ansible_host *host = result->host;
    if (result->outcome == ANSIBLE_SKIPPED)
        return 0;
    if (!run->task || host->step.task != run->task) {
        const int error = end_step(input, host);
        if (error)
            return error;
        join_playbook(run, host);
        host->step = (struct ansible_step){.task = run->task, .ok = true, .line = result->line};
        host->ending_before_step = host->member->ending;
    }
    if (run->task)
        set_time(input, &host->step,
                 result->time.size ? result->time
                                   : text_of(yaml_string(yaml_member(result->data, "end"))));

    if (result->outcome != ANSIBLE_OK) {
        note_failure(input, result);
        run->last_failed = host;
    } else if (run->task) {
        host->ran = true;
    } else if (host->member->ending == ENDING_UNREACHABLE) {
        host->member->ending = ENDING_NONE; /* a later ad hoc command did reach it */
    }
    return result->data ? ansible_print_result(input, run, result) : context_status(input->context);
}

/* A host that did not answer stays a problem, whatever the playbook makes of it. */
void ansible_ignore_failure(struct ansible_run *run)
{
    struct ansible_host *host = run->last_failed;
    if (!host || host->step.ok)
        return;
    host->step.ignored = true;
    if (host->member->ending == ENDING_EXIT)
        host->member->ending = host->ending_before_step;
}

void ansible_start_recap(struct ansible_run *run)
{
    run->playbook += run->lacks_recap;
    run->lacks_recap = false;
    run->task = NULL;
}

int ansible_take_counts(struct frame_input *input, struct ansible_run *run, struct text name,
                        struct ansible_counts counts, uint64_t line)
{
    struct ansible_host *host = ansible_host(input, run, name);
    if (!host)
        return context_status(input->context);
    host->ran |= counts.ok > 0;
    if (counts.unreachable > 0) {
        member_set_ending(input, host->member, ENDING_UNREACHABLE,
                          TEXT("Ansible's recap counts it as unreachable"), line);
    } else if (counts.failed > 0) {
        member_set_ending(input, host->member, ENDING_EXIT,
                          TEXT("Ansible's recap counts a failed task"), line);
    } else {
        /* Any failure was ignored or rescued; the JSON callbacks say so nowhere else. */
        host->step.ignored = !host->step.ok;
        if (host->member->ending == ENDING_EXIT)
            host->member->ending = ENDING_NONE;
    }
    return end_step(input, host);
}

static int report_hidden_output(struct frame_input *input, const struct ansible_run *run)
{
    string_vector names = {0};
    for (size_t i = 0; i < run->hosts.entries.count; i++) {
        const struct ansible_host *host = run->hosts.entries.items[i].value;
        const struct member *member = host->member;
        const bool is_controller =
            run->hosts.entries.count > 1 && text_is(member->name, "localhost");
        if (host->ran && !host->shown && member->ending < ENDING_UNREACHABLE && !is_controller)
            VECTOR_PUSH(input->scratch, &names, member->name.data);
    }
    if (names.count == 0)
        return context_status(input->context);
    struct buffer message = {.arena = input->scratch};
    buffer_add_string(&message, "the playbook hid the output of ");
    hostlist_fold(&message, names.items, names.count);
    buffer_add_string(&message, "; rerun with -v, or show stdout_lines in a debug task");
    return frame_gap(input, 0, buffer_string(&message));
}

int ansible_end(struct frame_input *input, struct ansible_run *run)
{
    int error = context_status(input->context);
    for (size_t i = 0; i < run->hosts.entries.count && !error; i++)
        error = end_step(input, run->hosts.entries.items[i].value);
    if (!error)
        error = report_hidden_output(input, run);
    if (!error && run->lacks_recap)
        error = frame_gap(input, 0,
                          "the playbook's log ends before its recap, so hosts may be missing; "
                          "rerun it to the end");
    return error ? error : roster_end(input, &run->roster);
}
