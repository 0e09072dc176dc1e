/*
 * A command that `apply` runs directly logs no transition on its node. Its failure shows only in
 * the group's logger, in the group's transition and in the table node_results.
 */
#ifndef FRAME_ENGINE_FAILURE_H
#define FRAME_ENGINE_FAILURE_H

#include "base/entry.h"

/* A failed command's result is its whole output. This finds the line that says what went wrong. */
struct cause {
    struct text line;
    enum { CAUSE_NONE, CAUSE_HEADING, CAUSE_OUTPUT, CAUSE_STDERR, CAUSE_ERROR } likelihood;
    bool in_stderr;
};

void cause_consider(struct cause *cause, struct text line);
/* The same for each line of a result, which may start with "[source] ". */
struct cause cause_of_result(struct text result, struct text source);

bool engine_is_logger_level(struct text word);
/* Splits a Java logger's "TIME LEVEL message". */
bool engine_parse_logger(struct text line, struct text *message);

/* Whether a logger's message tells of a failed node or run. */
bool engine_is_failure(struct text message);

struct failure_reader {
    const struct sink *sink;
    /* Whether the node's own output speaks of an SSH failure, so that it was reached. */
    bool (*printed_ssh_failure)(const void *user, struct text node);
    const void *user;
};

/*
 * Sends an entry for each failure in a logger's message or a group's result, whose further lines
 * may start with "[source] ". Returns what the sink does.
 */
int engine_send_failures(const struct failure_reader *reader, struct place place,
                         struct text source, struct text message);

#endif
