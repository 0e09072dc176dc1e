/*
 * Walking runs: a log table's sessions, or inputs that are a run each. Every run is read into a
 * handle of its own, which has the report's options, and is freed before the next.
 */
#ifndef REPORT_RUNS_RUNS_H
#define REPORT_RUNS_RUNS_H

#include "report/report.h"
#include "store/store.h"

#define QUIET_OPTION "changes.quiet-for"

/* Where a run is to be found: in a log table, in a spool, or else in the file or folder `source`.
 */
struct listed_run {
    const char *source;   /* for people: it holds no password */
    const char *database; /* the location of the log table that has `session` */
    struct store_session session;
    struct engine_spool *spool; /* holds what a pipe or an export cannot give a second time */
    uint64_t from, to;
    const char *trouble; /* why it cannot be read, if that is known already */

    struct reading session_id;
    uint32_t start_s; /* as far as it is known without reading the run; or 0 */
    int64_t order_s;
    size_t position; /* among those of one time */
};

typedef VECTOR(struct listed_run) run_list;

struct runs {
    bool inputs_are_runs;
    run_list list;
    uint32_t latest_s; /* of the inputs so far */
    VECTOR(struct engine_spool *) spools;
    struct history *history; /* if a section or a page wants it */
    struct listed_run own;   /* the session that the report has read */
    size_t unrecalled;       /* the earlier runs that runs_recall() left out */
};

struct walker {
    /* Optional: false passes the run by unread. */
    bool (*wants)(void *user, const struct listed_run *listed);
    /* Gets the run as it was read, or already concluded if it `concludes`. A failure stays on it.
     */
    void (*visit)(void *user, gpureport *run, const struct listed_run *listed);
    void *user;
    bool concludes;
    bool with_plugins;    /* their findings count */
    bool needs_every_run; /* so the report is incomplete without one */
};

/* Functions that return an int give 0 or the error of the report's context. */

/* Listing. */

struct listed_run run_of_session(const struct store *store, const char *database,
                                 const struct store_session *session);
/* The sessions that came before `own`, newest first. */
int runs_list_earlier(struct context *context, struct store *store, const char *database,
                      const struct store_session *own, run_list *list);
/* Where inputs are runs, these take the place of reading one. */
int runs_list_source(gpureport *report, const char *source);
int runs_list_stream(gpureport *report, const char *name, gpureport_read_fn read, void *user);
/* Oldest first. */
void runs_sort(run_list *list);

/* Reading. */

/* A started handle for another run. NULL fails the report; free it with gpureport_free(). */
gpureport *run_new(gpureport *report, bool with_plugins);
/* Visits each run in the list's order. One that cannot be read costs a warning. */
int runs_walk(gpureport *report, const run_list *list, const struct walker *walker);
/* Reads the run into this very handle. */
int runs_adopt(gpureport *report, const struct listed_run *listed);

/* Gives a run that has been read its time. */
void run_set_start(gpureport *run, const struct listed_run *listed);
/* When a run's collection began, leaving out nodes that are over a day older than most; or 0. */
uint32_t run_collection_start(struct arena *scratch, const struct facts *facts);

/* The report's steps. */

/* Before the sections start. */
int runs_start(gpureport *report);
/* After the report has read a session of a log table, whose first input has this number. */
int runs_note_session(gpureport *report, struct store *store, const char *database,
                      const struct store_session *session, uint32_t first_source);
/* Adds the samples of the earlier runs to the report's, for a section that is over time. */
int runs_gather_samples(gpureport *report, const run_list *earlier, const struct store_session *own,
                        uint32_t first_source);
/* After the last input: notes what the runs within QUIET_OPTION found. */
int runs_note_recent(gpureport *report);
/* After the last input: shows the sections the other runs. */
int runs_visit_others(gpureport *report);
/* After the verdict: shows them the report's own. */
int runs_visit_own(gpureport *report);
/*
 * After the report is built: gives one that has read a session a history of the latest runs, if it
 * has none. Nobody asked for that, so it adds no warning and leaves the verdict alone.
 */
void runs_recall(gpureport *report);
void runs_free(struct runs *runs);

#endif
