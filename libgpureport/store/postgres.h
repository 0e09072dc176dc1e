/* What the two halves of the PostgreSQL driver share. */
#ifndef STORE_POSTGRES_H
#define STORE_POSTGRES_H

#include <libpq-fe.h>

#include "store/driver.h"

#define NO_DEADLINE INT64_MAX

struct postgres {

    PGconn *server;
    int64_t deadline_ms; /* of the connection attempt, then of each statement */
    bool unresponsive;
    struct buffer copy; /* rows that have not been sent yet */
};

/* Sets the store's `name` and `connection`, which is a struct postgres. */
int postgres_connect(struct store *store, const char *uri);
/* Waits for poll(2) events, with an ear for a cancellation. `overdue` is the deadline's remedy. */
int postgres_wait(struct store *store, short events, const char *overdue);
/* libpq adds lines of advice that one line has no room for. */
struct text postgres_first_line(const char *message);

#endif
