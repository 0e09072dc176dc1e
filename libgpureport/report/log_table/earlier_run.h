/* A run other than the report's own, parsed in a context that is freed when it has been used. */
#ifndef REPORT_LOG_TABLE_EARLIER_RUN_H
#define REPORT_LOG_TABLE_EARLIER_RUN_H

#include "base/entry.h"
#include "facts/facts.h"

struct earlier_run {
    struct context context;
    struct facts facts;
    struct sink sink;
    struct engine_rows *rows;
};

/* It must not move afterwards. Returns 0 or the error of its own context. */
int earlier_run_start(struct earlier_run *run);
/* A store_reader's callbacks, whose `user` is the run. An error stays on its own context. */
int earlier_run_row(void *user, const struct log_row *row);
int earlier_run_end_input(void *user);
/* Accepts one that is zeroed. */
void earlier_run_free(struct earlier_run *run);

#endif
