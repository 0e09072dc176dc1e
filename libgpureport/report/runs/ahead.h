/*
 * Reads a walk's next run on a second thread. It only saves time: where it cannot be done, or
 * fails, the run is read in its turn.
 */
#ifndef REPORT_RUNS_AHEAD_H
#define REPORT_RUNS_AHEAD_H

#include <stdatomic.h>

#include "base/thread.h"
#include "report/runs/runs.h"

struct read_ahead {
    gpureport *run; /* NULL unless the thread runs */
    const struct listed_run *listed;
    bool concludes;
    pthread_t thread;
    atomic_bool is_cancelled;
};

void read_ahead_start(struct read_ahead *ahead, gpureport *report, const struct listed_run *listed,
                      const struct walker *walker);
/* Waits for it. The run is the caller's to free; NULL if it has yet to be read. */
gpureport *read_ahead_end(struct read_ahead *ahead, bool is_wanted);

#endif
