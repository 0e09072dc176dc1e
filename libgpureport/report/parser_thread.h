/*
 * Lets a long log be parsed on a second thread while this one reads and frames it. The source and
 * the frame get a context of their own, whose entries, warnings and failure reach the target in the
 * order in which they happened. A report is therefore the same with one thread or two.
 */
#ifndef REPORT_PARSER_THREAD_H
#define REPORT_PARSER_THREAD_H

#include "base/thread.h"
#include "parse/batch.h"

enum { QUEUED_BATCHES = 8 };

struct parser_thread {
    struct context context; /* for the source and the frame */
    struct sink sink;       /* stands in for `target` */
    struct context *target_context;
    struct dispatch *target;
    size_t passed_bytes, passed_warnings;
    struct batch open;
    struct recent_lines
        *recent; /* the reader's and the parsers'; NULL while entries go straight through */

    bool may_run, is_running; /* otherwise this thread parses each batch itself */
    pthread_t thread;
    pthread_mutex_t lock;
    pthread_cond_t changed; /* never waited for by both threads at once */
    struct batch queue[QUEUED_BATCHES];
    size_t sent, taken; /* batches so far; each is written by one thread alone */
    bool is_behind;     /* the parsers were, when the last one was sent */
    bool failed, stopping;
};

/* The target must not call any code of the host's. */
void parser_thread_start(struct parser_thread *parsers, struct context *target_context,
                         struct dispatch *target, bool may_run);
/* Waits until the target has had everything, and so may be touched until the next entry. */
void parser_thread_catch_up(struct parser_thread *parsers);
/* Catches up, and leaves the first failure on the target's context. */
void parser_thread_end(struct parser_thread *parsers);

#endif
