/* A row of the engine's `logs` table, wherever it came from. */
#ifndef BASE_LOG_ROW_H
#define BASE_LOG_ROW_H

#include "base/context.h"

/* The columns as text, borrowed for one call. SQL's NULL has a NULL `data`. */
struct log_row {
    struct place place;
    struct text timestamp, node_id, label, action_name, level, message, exit_code, duration_ms;
    struct text line_steps; /* as in base/steps.h, to the places of a message's further lines */
};

/* The label of a row that says where an ingest read the rows after it: gpureport-formats(5). */
#define PLACES_LABEL "gpureport:places"

/* Returns 0 or, to stop, the context's error. */
typedef int (*log_row_fn)(void *user, const struct log_row *row);

#endif
