/* Which session a writer's rows belong to, and when it started. */
#ifndef STORE_RUNS_H
#define STORE_RUNS_H

#include "store/driver.h"

/* In sessions.command_line, so that no later writer's log moves a start that was given. */
#define START_WAS_GIVEN "gpureport ingest --started"

/* Sets the batch's `session_id`, making the session if the run is new. */
int run_join(struct store *store, struct store_batch *batch);
/* Moves the session's start to the batch's, if that is the better one. It may lock the session. */
int run_update_start(struct store *store, const struct store_batch *batch);

#endif
