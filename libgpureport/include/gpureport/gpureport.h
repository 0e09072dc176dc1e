/*
 * Turns the log of a command run across a GPU cluster into a report.
 *
 * A handle goes through four steps, in this order:
 *   configure  gpureport_load_plugin, gpureport_set
 *   feed       gpureport_read, gpureport_read_stream, gpureport_push
 *   build      gpureport_build
 *   use        gpureport_verdict, gpureport_render, gpureport_fact_*
 *
 * Functions return 0 or a negative errno, and gpureport_error() has the message. -EINVAL is the
 * caller's mistake: an unknown name, a bad value or a call out of order. A callback's negative
 * result comes back unchanged, which is how to cancel. Arguments are borrowed for the call.
 * One thread uses a handle at a time; handles share nothing.
 */
#ifndef GPUREPORT_GPUREPORT_H
#define GPUREPORT_GPUREPORT_H

#include <stddef.h>
#include <stdint.h>

#if defined(__GNUC__)
#define GPUREPORT_API __attribute__((visibility("default")))
#else
#define GPUREPORT_API
#endif

#ifdef __cplusplus
extern "C" {
#endif

typedef struct gpureport gpureport;

/* From best to worst. Unknown means that the input cannot show the fleet to be healthy. */
enum gpureport_status {
    GPUREPORT_OK = 1,
    GPUREPORT_UNKNOWN = 2,
    GPUREPORT_WARN = 3,
    GPUREPORT_FAIL = 4
};

/* How a node's command ended. */
enum gpureport_outcome {
    GPUREPORT_EXITED = 1,      /* with `exit_code`, after printing `message`, which may be NULL */
    GPUREPORT_UNREACHABLE = 2, /* for these two `message` is the cause, not output */
    GPUREPORT_TIMED_OUT = 3
};

/*
 * One row of a log. Set `size` to sizeof the struct and zero what you do not have.
 *
 * `node` is a host's name, or actor-IaC's id for it: "node-gpu01" is gpu01, though "node-1" stays
 * as it is, and "cli" and "nodeGroup" are the engine itself. With the option "node-prefix" set to
 * "no", every name is a host's, as given.
 *
 * `label` says what the row is:
 *
 * - NULL, "stdout", "stderr" or "error": output, in any number of rows
 * - "transition-success" or "transition-failed": a step's end, "Transition FAILED: STEP - cause"
 * - "- states: ...": a command's whole output, unless its lines came first
 * - "cowsay", "verbose" or "plugin-result": skipped
 * - "log-WARNING" and Java's other levels: skipped, unless the row tells of a failed node
 * - any other, such as a task's id: output; a new label starts a new command
 */
struct gpureport_record {
    size_t size;
    const char *node;
    const char *label;
    const char *time;    /* as logged, such as "2026-01-30 10:00:00" */
    const char *message; /* one or more lines */
    size_t message_size; /* 0: up to its NUL */
    int32_t outcome;     /* an enum gpureport_outcome if the command ends with this row; else 0 */
    int32_t exit_code;
    /*
     * For a command that may be retried: its name, on each row of every try, and the try's number.
     * Only a node's last try of it counts. From the first such row on, rows wait in memory.
     */
    const char *command;
    uint64_t attempt;
    /* Where the line was read, for a section's `feed`; gpureport_push() ignores them. */
    const char *source;
    uint64_t line;
};

/* Fills `buffer` with up to `size` bytes. Returns how many, 0 at the end, or a negative errno. */
typedef ptrdiff_t (*gpureport_read_fn)(void *user, void *buffer, size_t size);
/* Takes all `size` bytes. Returns 0 or a negative errno. */
typedef int (*gpureport_write_fn)(void *user, const void *bytes, size_t size);
/* `unit` is "bytes", "rows" or "runs"; `total` is 0 when unknown. Returns 0 or a negative errno. */
typedef int (*gpureport_progress_fn)(void *user, const char *unit, uint64_t done, uint64_t total);

/* The library's version, such as "1.0.0". */
GPUREPORT_API const char *gpureport_version(void);

/* A POSIX shell script to run on each node, whose output gpureport reads. */
GPUREPORT_API const char *gpureport_collector_script(void);

/* Returns NULL when memory runs out. */
GPUREPORT_API gpureport *gpureport_new(void);
/* Accepts NULL. Every string that the handle returned dies with it. */
GPUREPORT_API void gpureport_free(gpureport *report);
/* Why the last failing call failed, in one line. Never NULL. */
GPUREPORT_API const char *gpureport_error(const gpureport *report);

/* Loads a shared object that defines gpureport_plugin_v1(); do so before setting its options. */
GPUREPORT_API int gpureport_load_plugin(gpureport *report, const char *path);
/* Sets an option such as "sections", "session" or "topology.segment". The last value wins. */
GPUREPORT_API int gpureport_set(gpureport *report, const char *key, const char *value);
/* Has `progress` called now and then while reading, and while waiting for a server. */
GPUREPORT_API int gpureport_on_progress(gpureport *report, gpureport_progress_fn progress,
                                        void *user);

/*
 * Reads a file, a folder with one file per node, or a postgresql:// URI. Several inputs make one
 * report. Once any feeding call has failed, gpureport_build() fails too.
 */
GPUREPORT_API int gpureport_read(gpureport *report, const char *source);
/* Reads bytes from a callback. `name` stands in messages and for the node if the log has none. */
GPUREPORT_API int gpureport_read_stream(gpureport *report, const char *name, gpureport_read_fn read,
                                        void *user);
/* Takes one of an engine's own rows, with no database in between. */
GPUREPORT_API int gpureport_push(gpureport *report, const struct gpureport_record *record);

/* Has the `changes` section compare with `older`, which is built and must outlive `report`. */
GPUREPORT_API int gpureport_compare(gpureport *report, const gpureport *older);

/* Ends the input, applies the rules and fills the sections. -ENODATA: nothing was recognised. */
GPUREPORT_API int gpureport_build(gpureport *report);

/* An enum gpureport_status, or a negative errno before gpureport_build() has succeeded. */
GPUREPORT_API int gpureport_verdict(gpureport *report);
/* 1, or 0 if something unread could hide a fault; a gate should then fail, whatever the verdict. */
GPUREPORT_API int gpureport_complete(gpureport *report);
/* Writes the built report in a format such as "text" or "json". Repeatable. */
GPUREPORT_API int gpureport_render(gpureport *report, const char *format, gpureport_write_fn write,
                                   void *user);

/*
 * Facts by name: tables such as "gpus", "checks" and "findings", listed in gpureport(3), and any
 * table of a section in the built report, as in "cluster.nodes".
 * "warnings", "sections", "formats" and "rules" can be read at any step.
 */

/* 1 if the table can be read at this step and, unless that is NULL, has the column; else 0. */
GPUREPORT_API int gpureport_fact_exists(gpureport *report, const char *table, const char *column);
/* The name of a table's column; NULL past the last. Neither of these two fails a report. */
GPUREPORT_API const char *gpureport_fact_column(gpureport *report, const char *table, size_t index);
/* The number of rows, or a negative errno. */
GPUREPORT_API ptrdiff_t gpureport_fact_count(gpureport *report, const char *table);
/* A text cell; NULL when it is unknown, or when there is no such cell (see gpureport_error). */
GPUREPORT_API const char *gpureport_fact_text(gpureport *report, const char *table, size_t row,
                                              const char *column);
/*
 * A number cell. -ENODATA: it is unknown, and *value is left alone. With a NULL `value` it only
 * asks whether the cell is a number, and text gives -ENODATA too.
 */
GPUREPORT_API int gpureport_fact_number(gpureport *report, const char *table, size_t row,
                                        const char *column, double *value);

#ifdef __cplusplus
}
#endif

#endif
