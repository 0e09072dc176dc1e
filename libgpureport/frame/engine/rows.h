/* Between entries and the engine's rows, so that its rows and ours are read by the same code. */
#ifndef FRAME_ENGINE_ROWS_H
#define FRAME_ENGINE_ROWS_H

#include "base/entry.h"

/* Reads the rows of one session, in id order. */
struct engine_rows;

/* NULL on failure. The sink must outlive the reader; if it takes rows, they pass unread. */
struct engine_rows *engine_rows_new(struct context *context, const struct sink *sink);
/* A log_row_fn whose `user` is the reader. */
int engine_rows_read(void *reader, const struct log_row *row);
/* After the last row. */
int engine_rows_end(struct engine_rows *rows);
/* Accepts NULL. */
void engine_rows_free(struct engine_rows *rows);

/*
 * Makes the row that engine_rows_read() turns back into `entry`. Its text is valid UTF-8 without
 * NUL, lives in `scratch` or the entry, and lasts until the next call.
 */
void engine_row_of_entry(const struct entry *entry, struct buffer *scratch, struct log_row *row);

#endif
