/* Which session a writer's rows belong to, and when it started. */
#ifndef STORE_RUNS_H
#define STORE_RUNS_H

#include "store/driver.h"

#define DAY_US (86400 * MICROSECONDS_PER_SECOND)

/* In sessions.command_line, so that later writers know where its start comes from. */
#define START_WAS_LOGGED "gpureport ingest"
#define START_WAS_GIVEN "gpureport ingest --started"

/* Sets the batch's `session_id`, making the session if the run is new. */
int run_join(struct store *store, struct store_batch *batch);
/* Gives the session the batch's times, where those are the better ones. It locks the session. */
int run_update(struct store *store, const struct store_batch *batch);

#endif
