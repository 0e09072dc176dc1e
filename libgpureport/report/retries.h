/* Pushed records, held in their order until it is known which try of each command is the last. */
#ifndef REPORT_RETRIES_H
#define REPORT_RETRIES_H

#include "base/context.h"

struct held_records;

/* Copies the record, making *held if it is NULL. Returns the context's status. */
int retries_hold(struct context *context, struct held_records **held,
                 const struct gpureport_record *record);
/* Passes on those that no later try replaced, until `take` fails. These two accept NULL. */
int retries_replay(const struct held_records *held,
                   int (*take)(void *user, const struct gpureport_record *record), void *user);
void retries_free(struct held_records *held);

#endif
