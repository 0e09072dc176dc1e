/*
 * What format 1 stored differently. An input's digest also covers what gpureport made of the log,
 * such as where a node's output ends, and a later release may make more of the same log.
 */
#ifndef STORE_FORMAT1_H
#define STORE_FORMAT1_H

#include "store/driver.h"

/* The row's part in an input's `content`: 0 unless the log itself said it. */
uint64_t row_content(const struct text *cells);
/* Gives the batch's inputs the digests of those with their content, in the run that it may be. */
int format1_match_inputs(struct store *store, struct store_batch *batch);
/*
 * Format 1 started a session when it was stored. One that was collected over a day before, as in a
 * backfill, is given its place by the log's own time.
 */
int format1_order_session(struct store *store, struct store_session *session);

#endif
