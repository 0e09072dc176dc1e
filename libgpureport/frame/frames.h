/* Every frame, and how to tell which of them some lines are in. */
#ifndef FRAME_FRAMES_H
#define FRAME_FRAMES_H

#include "frame/frame.h"

extern const struct frame ansible_frame, ansible_json_frame, ansible_tree_frame;
extern const struct frame clush_frame, pdsh_frame, dshbak_frame, clubak_frame;
extern const struct frame engine_console_frame, engine_csv_frame, engine_search_frame,
    engine_store_frame;
extern const struct frame github_frame, gitlab_frame;
extern const struct frame compose_frame, headings_frame, journal_frame, kubectl_frame,
    parallel_frame, salt_frame, srun_frame;
extern const struct frame plain_frame;

struct recognition {
    const struct frame *frame;
    enum frame_match match;
};

/* Whether a folder or --node says whose output the input is. */
bool frame_is_one_nodes(const struct frame_input *input);

/* A CI job, whose steps hold other shapes. */
bool frame_is_job(const struct frame *frame);

/* NULL fails the context with -EINVAL. */
const struct frame *frame_named(struct context *context, const char *name);
/* Replaces `best` if the lines match some frame better. */
void frames_recognise(const struct frame_input *input, const struct text *lines, size_t count,
                      struct recognition *best);

/* How many lines it can take to show that a shape starts at the first. */
#define FRAME_START_LINES 5

/* The frame whose shape starts at the first line, or NULL. It takes more within a node's output. */
const struct frame *frame_starting_at(const struct frame_input *input, const struct text *lines,
                                      size_t count, enum line_place place);
/* Whether that could be so within a node's output, whichever lines follow this one. */
bool frame_may_start(struct frame_input *input, struct text line);

/* Whether it is a line of the journal or of syslog, whose time is no mere prefix. */
bool journal_is_record(struct text line);
/* Takes "TIME HOST IDENT:" off a program's line, but not off the kernel's. */
bool journal_take_prefix(struct text *line, struct text *host);
/* Whether a loop could head a node's output so, and whether these lines would be that output. */
bool headings_is_heading(struct text line);
bool headings_is_output(const struct text *lines, size_t count);

#endif
