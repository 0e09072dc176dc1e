/*
 * Picks one session out of an export's rows: the one that the option "session" names. Without the
 * option, a sink that takes earlier sessions gets those first.
 */
#ifndef FRAME_ENGINE_SESSIONS_H
#define FRAME_ENGINE_SESSIONS_H

#include "frame/engine/order.h"
#include "frame/engine/spool.h"
#include "frame/frame.h"

/* A session that may yet turn out to be the one. */
struct candidate {
    const struct exported_session *session;
    struct engine_rows *rows; /* NULL while the place is free */
    struct engine_spool spool;
};

struct engine_sessions {
    const struct frame_input *input;
    int64_t wanted;
    size_t rank; /* 1 for the latest and 2 for the previous; 0 for the id in `wanted` */
    struct candidate candidates[2];

    struct map by_id;
    struct exported_session *current; /* the last row's */
    int64_t latest_start_us;
    bool keeps_all;
    struct engine_spool all;
};

/* `sessions` is zeroed. False if the option asks for a session, and the rows will name none. */
bool engine_sessions_start(struct engine_sessions *sessions, const struct frame_input *input,
                           bool rows_name_sessions);
/* An engine_order's `take`, whose `user` is the sessions. */
int engine_sessions_take(void *user, const struct numbered_row *row);
/* Fails the context if there was no such session. */
int engine_sessions_end(struct engine_sessions *sessions);
/* Accepts sessions that were never started. */
void engine_sessions_release(struct engine_sessions *sessions);

#endif
