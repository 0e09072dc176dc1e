/* What a log says once its shape is taken off: which node printed which line, once. */
#ifndef BASE_ENTRY_H
#define BASE_ENTRY_H

#include "base/burst.h"
#include "base/log_row.h"

enum entry_kind {
    ENTRY_LINE,        /* `node` printed `text` */
    ENTRY_OUTPUT_END,  /* the command on `node` ended; optional at the end of an input */
    ENTRY_TRANSITION,  /* a step of `actor` ended; `text` is a failure's cause */
    ENTRY_UNREACHABLE, /* `node` did not answer; `text` says why */
    ENTRY_TIMEOUT,     /* `node` was cut off; `text` says how */
    ENTRY_EXIT,        /* the command on `node` ended badly; `text` is the fan-out tool's word */
    ENTRY_WORKFLOW,    /* the run is of the workflow file or playbook named `text` */
    ENTRY_GAP,         /* the log lacks part of the run; `text` says what, and how to rerun */
    ENTRY_DOUBT,       /* what `node` printed is a guess; `text` says why, `note` how to rerun */
    ENTRY_RENAME,      /* `node` was named after its file, and is really the node `text` */
    ENTRY_FAILURE      /* the workflow failed on `node`, or with none as a whole; `text` says why */
};

/* The text of an exit that says nothing once the node has printed, as in its other file. */
#define EXIT_EMPTY_FILE "it printed nothing: its file is empty"

/* All text is borrowed for the call, and empty where the log does not give it. */
struct entry {
    enum entry_kind kind;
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

/* One session of an export. `send` gives its rows to the sink's `row`. */
struct exported_rows {
    int64_t id;
    bool is_newest;
    int (*send)(void *rows);
    void *rows;
};

/* Where entries go: to the parsers for a report, or into rows for an ingest. */
struct sink {
    /* Returns 0 or, to stop the read, the context's error. */
    int (*entry)(void *user, const struct entry *entry);
    /* Optional: takes the rows of a log table or its export as they are, in place of entries. */
    log_row_fn row;
    /* Optional: takes all of an export's sessions, oldest first, in place of the newest alone. */
    int (*session)(void *user, const struct exported_rows *session);
    void *user;
    /* Optional: sink_send_burst() in one call. */
    int (*burst)(void *user, struct entry *entry, const struct burst *burst);
};

/* Sends the entry once for each of the lines, with that line's text and number. */
static inline int sink_send_burst(const struct sink *sink, struct entry *entry,
                                  const struct burst *burst)
{
    int error = 0;

    if (sink->burst)
        return sink->burst(sink->user, entry, burst);
    for (size_t i = 0; i < burst->count && !error; i++) {
        entry->text = burst_text(burst, i);
        entry->place.line = burst->lines[i].number;
        error = sink->entry(sink->user, entry);
    }
    return error;
}

#endif
