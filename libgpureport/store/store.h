/*
 * The log table, in PostgreSQL or SQLite: list, read, append, prune. It parses no message.
 * Functions return 0 or the context's error. gpureport-formats(5) describes the tables.
 */
#ifndef STORE_STORE_H
#define STORE_STORE_H

#include "base/log_row.h"
#include "base/timestamp.h"
#include "store/digest.h"

enum store_mode {
    STORE_READ,  /* everything is read from one read-only snapshot */
    STORE_PRUNE, /* the tables must exist */
    STORE_APPEND /* the file and the tables are made if need be */
};

/* Its strings live as long as the context, and NULL is unknown. */
struct store_session {
    int64_t id;
    const char *started_at, *ended_at; /* "2026-01-30 10:00:00", on the writer's clock */
    int64_t started_us, ended_us;      /* those taken as UTC; 0 if unknown */
    int64_t order_us;                  /* what store_list() sorts by */
    const char *workflow, *status;
    const char *run;           /* the name that its writers joined it by */
    bool start_is_given;       /* by a writer, whatever the log says */
    bool start_is_unexplained; /* ingested, with no word of where its start came from */
    bool ingested;             /* written by gpureport, which keeps a record of each input */
    int64_t node_count;        /* after store_measure(); negative if unknown */
};

typedef VECTOR(struct store_session) store_sessions;

struct store_reader {
    struct context *context; /* optional: takes the place of the store's own while it reads */
    log_row_fn row;
    /* Gets the name that an input was ingested under, and returns it as its rows' source. */
    const char *(*input_start)(void *user, struct text name);
    /* Optional: follows the last row of each input that the session was ingested from. */
    int (*input_end)(void *user);
    /* Optional: gets each FAILED row of node_results, after the log's. */
    int (*failure)(void *user, struct text node_id, struct text reason);
    void *user;
    bool all_columns; /* otherwise only timestamp, node_id, label and message are fetched */

    /* What store_read() found amiss, as it can be when the rows are on other servers. */
    uint64_t missing_rows;
    struct map stray_nodes; /* node_ids with rows of an unfinished ingest, which were left out */
};

struct store;
struct spool;

/*
 * Opens an SQLite file or a postgresql:// URI. The context's options give the tables' names and
 * the time limits. NULL fails the context.
 */
struct store *store_open(struct context *context, const char *location, enum store_mode mode);
/* Rolls back what was not committed. Accepts NULL. */
void store_close(struct store *store);
/* For messages and places: it holds no password, and lives as long as the context. */
const char *store_name(const struct store *store);

/* Whether gpureport has ever ingested here. If not, the tables are an engine's alone. */
bool store_is_ours(const struct store *store);

/* Fills an empty list, latest start first. Where that is equal or unknown, the id decides. */
int store_list(struct store *store, store_sessions *sessions);
/* Counts the session's nodes, and makes its status "INCOMPLETE" if a shard has lost rows. */
int store_measure(struct store *store, struct store_session *session);
/* False only if both were ingested, with nodes, and have none in common. */
bool store_may_share_nodes(struct store *store, const struct store_session *a,
                           const struct store_session *b);
/* Hands over the session's rows in id order, each with the place that it was ingested from, or else
 * its id. */
int store_read(struct store *store, const struct store_session *session,
               struct store_reader *reader);
/* Zero is a span that holds no time yet. */
struct time_span {
    bool known;
    int64_t first_us, last_us;
};

static inline void time_span_add(struct time_span *span, int64_t time_us)
{
    if (!span->known || time_us < span->first_us)
        span->first_us = time_us;
    if (!span->known || time_us > span->last_us)
        span->last_us = time_us;
    span->known = true;
}

/* One input's rows in a spool. */
struct spooled_input {
    uint64_t offset, size, row_count;
    uint64_t given_count; /* of its rows before any were joined or added */
    struct time_span times;
    char digest[DIGEST_HEX_BYTES + 1];
    uint64_t content; /* see store/format1.h */
};

typedef VECTOR(struct spooled_input) spooled_inputs;

/* Where a start comes from. Of a run's writers the strongest sets it, and of those the earliest. */
enum start_kind { START_UNKNOWN, START_LOGGED, START_GIVEN };

/* One writer's share of a run. */
struct store_batch {
    spooled_inputs inputs;
    const char *run; /* NULL: the rows make a session of their own, which is known by them */
    const char *tag; /* optional: equal rows with another tag are another run */
    /* Equal rows are the same run. Otherwise they only repeat the session that was stored last. */
    bool is_dated;
    bool may_have_name; /* a session that holds its first input is this run, whatever its name */
    enum start_kind start_kind;
    const char *started_at, *ended_at, *workflow;
    string_vector nodes;

    int64_t session_id;  /* set by store_append() */
    uint64_t rows_added; /* those of inputs that the session did not hold yet */
};

/* Each commits all of its work or none, and is the last call before store_close(). */
int store_append(struct store *store, struct spool *rows, struct store_batch *batches,
                 size_t count);
int store_remove(struct store *store, const store_sessions *sessions);

#endif
