/*
 * Holds an ingest's rows until all have been read. A slow pipe then keeps no transaction open, a
 * bad input never reaches the database, and one that is already there is known before it is sent.
 */
#ifndef STORE_SPOOL_H
#define STORE_SPOOL_H

#include "base/log_row.h"
#include "base/spill.h"
#include "base/steps.h"
#include "store/store.h"

struct spool {
    struct context *context;
    const char *folder;
    struct spooled_input current;
    struct digest digest;

    struct spill file; /* closed while everything fits in `pending` */
    struct buffer pending;
    size_t chunk_at;            /* where the rows start in it that have no row of places yet */
    const char *source;         /* theirs, */
    struct steps_writer places; /* and their lines */

    struct buffer logged_time, time; /* the last row's, as it came and as it is stored */
    int64_t time_us;
};

/* Takes a row's cells, in the order of the table's columns. */
typedef int (*spool_row_fn)(void *user, const struct text *cells);

/* A large spool moves to a temporary file in `folder`. NULL when memory runs out. */
struct spool *spool_new(struct context *context, const char *folder);
/* Makes the row fit any log table: valid UTF-8 without NUL, and real times and numbers or NULL. */
int spool_add(struct spool *spool, const struct log_row *row);
/*
 * Its two halves, for lines that are stored together. An input is known by the rows that are
 * counted, one for each line as format 1 stored them, and these must therefore never change.
 */
int spool_count(struct spool *spool, const struct log_row *row);
int spool_keep(struct spool *spool, const struct log_row *row);
/* Adds the rows since the last call to `inputs`, unless there are none. */
int spool_end_input(struct spool *spool, spooled_inputs *inputs);
int spool_replay(struct spool *spool, const struct spooled_input *input, spool_row_fn take,
                 void *user);
/* Accepts NULL. */
void spool_free(struct spool *spool);

/* Writes text that every database takes: NUL and each byte that is not UTF-8 become U+FFFD. */
void storable_write(struct buffer *out, struct text text);

#endif
