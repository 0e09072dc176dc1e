/* What a log says once its shape is taken off: which node printed which line, once. */
#ifndef FRAME_EVENT_H
#define FRAME_EVENT_H

#include "base/log_row.h"
#include "source/source.h"

enum event_kind {
    EVENT_LINE,        /* `node` printed `text` */
    EVENT_OUTPUT_END,  /* the command on `node` ended; optional at the end of an input */
    EVENT_TRANSITION,  /* a step of `actor` ended; `text` is a failure's cause */
    EVENT_UNREACHABLE, /* `node` did not answer; `text` says why */
    EVENT_TIMEOUT,     /* `node` was cut off; `text` says how */
    EVENT_EXIT,        /* the command on `node` ended badly; `text` is the fan-out tool's word */
    EVENT_WORKFLOW,    /* the run is of the workflow file or playbook named `text` */
    EVENT_GAP,         /* the log lacks part of the run; `text` says what, and how to rerun */
    EVENT_FAILURE      /* the workflow failed on `node`, or with none as a whole; `text` says why */
};

/* The text of an exit that says nothing once the node has printed, as in its other file. */
#define EXIT_EMPTY_FILE "it printed nothing: its file is empty"

/* All text is borrowed for the call, and empty where the log does not give it. */
struct event {
    enum event_kind kind;
    struct place place;
    struct text node; /* without the engine's "node-"; empty for a group's transition */
    struct text text;
    struct text time; /* "2026-01-30 10:00:00", on the log's own clock */

    bool node_implied; /* the log names no node: this is the file's name, or --node */
    bool is_stderr;
    bool continues; /* a piece of a very long line: the node's next line is more of it */

    struct text actor; /* as the log names it: "nodeGroup", "node-gpu01", "gpu01" */
    struct text label, note;
    bool ok;
    bool ignored; /* a failure that the workflow itself chose to ignore */
};

/* Where events go: to the parsers for a report, or into rows for an ingest. */
struct sink {
    /* Returns 0 or, to stop the read, the context's error. */
    int (*event)(void *user, const struct event *event);
    /* Optional: a faster sink_each_line(). */
    int (*lines)(void *user, struct event *event, const struct source_line *lines, size_t count);
    /* Optional: takes the rows of a log table or its export as they are, in place of events. */
    log_row_fn row;
    /* Optional: takes each of an export's sessions but the newest. `send_rows` sends it to `row`.
     */
    int (*earlier_session)(void *user, int64_t id, int (*send_rows)(void *rows), void *rows);
    void *user;
};

/* Sends the EVENT_LINE `event` once for each line, with that line's text and number put in. */
static inline int sink_each_line(const struct sink *sink, struct event *event,
                                 const struct source_line *lines, size_t count)
{
    int error = 0;
    for (size_t i = 0; i < count && !error; i++) {
        event->text = lines[i].text;
        event->place.line = lines[i].number;
        error = sink->event(sink->user, event);
    }
    return error;
}

/* Sends whole lines of one node. They are one batch at most, and lie in order in one buffer. */
static inline int sink_lines(const struct sink *sink, struct event *event,
                             const struct source_line *lines, size_t count)
{
    return sink->lines ? sink->lines(sink->user, event, lines, count)
                       : sink_each_line(sink, event, lines, count);
}

#endif
