/* What the table `sessions` says of an ingested run. */
#ifndef REPORT_LOG_TABLE_DESCRIBE_H
#define REPORT_LOG_TABLE_DESCRIBE_H

#include "facts/facts.h"
#include "store/store.h"

#define MAX_NAME_BYTES 255 /* the engine's column for a workflow */

/* Each string that these put into a batch lives as long as `context`. */

/* Reads the options "ingest.run" and "ingest.started". */
void batch_read_options(struct context *context, struct store_batch *batch);
/* Takes the times, workflow and nodes from the batch's inputs and their merged facts. */
void batch_describe(struct context *context, struct store_batch *batch, const struct facts *facts);
/* The last batch that has no time is of now, in UTC, and any other is just before the next. */
void batches_fill_times(struct context *context, struct store_batch *batches, size_t count);

#endif
