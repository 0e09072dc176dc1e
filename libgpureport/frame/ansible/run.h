/* What Ansible's results say about each host, whichever callback printed them. */
#ifndef FRAME_ANSIBLE_RUN_H
#define FRAME_ANSIBLE_RUN_H

#include "base/json.h"
#include "base/yaml.h"
#include "frame/roster.h"

/* The JSON callbacks fill one in only after its results. */
struct ansible_task {
    const char *name, *time;
};

enum ansible_outcome { ANSIBLE_OK, ANSIBLE_FAILED, ANSIBLE_UNREACHABLE, ANSIBLE_SKIPPED };

struct ansible_result {
    struct ansible_host *host;
    enum ansible_outcome outcome;
    const struct yaml *data; /* NULL where Ansible printed only the outcome */
    struct text item;        /* of a loop */
    struct text time;        /* the log file's */
    uint64_t line;
};

/* A host's latest task. Loops, "...ignoring" and the recap can still change it. */
struct ansible_step {
    const struct ansible_task *task;
    const char *cause;
    char time[sizeof "2026-01-30 10:00:00"];
    uint64_t line;
    bool ok, ignored;
};

struct ansible_host {
    struct member *member;
    struct ansible_step step;
    enum ending ending_before_step;
    size_t playbook;      /* the last one that it took part in */
    struct map outputs;   /* of that playbook's commands, by hash, to know a copy */
    uint64_t last_output; /* its hash */
    bool ran, shown, output_is_open;
};

/* Zero is a run that has not begun. */
struct ansible_run {
    struct roster roster;
    struct map hosts;
    struct ansible_task *task; /* NULL for an ad hoc command */
    struct ansible_host *last_failed;
    size_t playbook; /* how many have ended: a log file gathers many */
    bool lacks_recap;
};

/* NULL fails the context. */
struct ansible_host *ansible_host(struct frame_input *input, struct ansible_run *run,
                                  struct text name);
/* Each that returns an int returns 0 or the context's error. */
int ansible_start_task(struct frame_input *input, struct ansible_run *run, struct text name);
int ansible_take_result(struct frame_input *input, struct ansible_run *run,
                        const struct ansible_result *result);
void ansible_ignore_failure(struct ansible_run *run);
/* Whether the text is Ansible's word for a task that it cut off. */
bool ansible_is_timeout(struct text message);

struct ansible_counts {
    int64_t ok, unreachable, failed;
};
void ansible_start_recap(struct ansible_run *run);
int ansible_take_counts(struct frame_input *input, struct ansible_run *run, struct text name,
                        struct ansible_counts counts, uint64_t line);
int ansible_end(struct frame_input *input, struct ansible_run *run);

/* From ansible_output.c. Results are read as YAML trees, whichever way they were written. */
const struct yaml *ansible_tree_of_json(struct arena *arena, struct json_object *value);
/* For a result that has no line to say so. */
enum ansible_outcome ansible_outcome_of(const struct yaml *data);
/* Passes on one copy of what the result's commands printed. */
int ansible_print_result(struct frame_input *input, struct ansible_run *run,
                         const struct ansible_result *result);
int ansible_print_line(struct frame_input *input, struct ansible_host *host, struct entry *entry,
                       uint64_t line);
int ansible_end_output(struct frame_input *input, struct ansible_host *host, uint64_t line);

#endif
