/* What reading, listing, pruning and ingesting share. */
#ifndef REPORT_LOG_TABLE_SELECT_H
#define REPORT_LOG_TABLE_SELECT_H

#include "store/store.h"

/* The sessions that "session", "run", "workflow-name" and "at" leave, newest first. */
int log_table_select(struct context *context, struct store *store, store_sessions *sessions);
/* The one that a report is of: the first of those. Fails if there is none. */
int log_table_choose(struct context *context, struct store *store, struct store_session *session);

/* Whether the stored workflow is the one that "workflow-name" means. */
bool log_table_is_workflow(const char *stored, const char *wanted);

int64_t log_table_now_us(void);
/* Reads a time, or an age such as "7d", as a session's `started_us`. False if unset or bad. */
bool log_table_time_option(struct context *context, const char *key, int64_t *clock_us);

#endif
