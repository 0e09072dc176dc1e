#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* With fewer, a walk over them is done before a thread would have paid for itself. */
enum { THREAD_FROM_NODES = 1000 };

/*
 * Starts a thread with every signal blocked, so that the host's handlers never run on it. False if
 * it cannot, or if there is no second processor for it.
 */
bool thread_start(pthread_t *thread, void *(*work)(void *user), void *user);

#endif
