/* The library's own threads, none of which outlives the call that started it. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* False if no thread can start, or it would have no processor of its own. */
bool thread_start(pthread_t *thread, void *(*run)(void *user), void *user);

#endif
