/* What every step of one report shares: memory, options, the first error and the warnings. */
#ifndef BASE_CONTEXT_H
#define BASE_CONTEXT_H

#include <errno.h>
#include <gpureport/gpureport.h>

#include "base/buffer.h"
#include "base/map.h"

enum { CONTEXT_MESSAGE_BYTES = 1024 };

/* Where something was read. `source` lives as long as the context and never holds a password. */
struct place {
    const char *source;
    uint64_t line; /* a line or a row's id; 0 for the input as a whole */
};

struct warning {
    struct place place;
    const char *message;
};

/* Zero is a fresh context. */
struct context {
    struct arena arena;
    struct map options;
    struct map strings;
    struct map loaded_files;      /* see source_load_file() */
    const struct context *parent; /* the report's, if this is of another of its runs */
    VECTOR(struct warning) warnings;
    size_t warnings_dropped;
    gpureport_progress_fn progress;
    void *progress_user;
    int error;
    char message[CONTEXT_MESSAGE_BYTES];
};

/*
 * Records a failure and returns the context's error; the first one wins. -EINVAL blames the caller
 * (exit 2), so bad input is -EBADMSG, input past a limit -E2BIG and an empty one -ENODATA.
 */
int context_fail(struct context *context, int error, const char *format, ...) PRINTF_LIKE(3, 4);
/* The same, with "SOURCE:LINE: " in front. */
int context_fail_at(struct context *context, int error, struct place place, const char *format, ...)
    PRINTF_LIKE(4, 5);
/* Fails with "WHAT NAME: strerror", for a positive errno from the system. */
int context_fail_errno(struct context *context, int number, const char *what, const char *name);
int context_out_of_memory(struct context *context);

/* 0, or the first failure so far, including any allocation's. */
static inline int context_status(struct context *context)
{
    return context->arena.failed ? context_out_of_memory(context) : context->error;
}

/* Past LIMIT_WARNINGS, warnings are only counted. */
void context_warn(struct context *context, struct place place, const char *format, ...)
    PRINTF_LIKE(3, 4);

/* One shared, NUL-terminated copy per distinct text, so that equal strings are equal pointers. */
const char *context_intern(struct context *context, struct text text);

/* Tells the caller how far a read is. Returns the context's status: not 0 if it was cancelled. */
int context_progress(struct context *context, const char *unit, uint64_t done, uint64_t total);

#endif
