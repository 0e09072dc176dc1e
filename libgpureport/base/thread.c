#include "base/thread.h"

#include <sched.h>
#include <signal.h>

static bool has_one_processor(void)
{
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < 2;
}

/* The thread starts with every signal blocked, so that the host's handlers never run on it. */
bool thread_start(pthread_t *thread, void *(*run)(void *user), void *user)
{
    sigset_t all;
    sigset_t usual;
    sigfillset(&all);
    if (has_one_processor() || pthread_sigmask(SIG_SETMASK, &all, &usual) != 0)
        return false;
    const bool started = pthread_create(thread, NULL, run, user) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return started;
}
