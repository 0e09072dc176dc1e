/* The library's own threads, none of which outlives the call that started it. */
#ifndef BASE_THREAD_H
#define BASE_THREAD_H

#include <pthread.h>
#include <stdbool.h>

/* False if the work has to be done on this thread: no other can start, or has a processor to use.
 */
bool thread_start(pthread_t *thread, void *(*run)(void *user), void *user);

#endif
