#include "base/thread.h"

#include <sched.h>
#include <signal.h>

bool thread_start(pthread_t *thread, void *(*work)(void *user), void *user)
{
    cpu_set_t allowed;
    sigset_t all, usual;
    sigfillset(&all);
    if ((sched_getaffinity(0, sizeof allowed, &allowed) == 0 && CPU_COUNT(&allowed) < 2) ||
        pthread_sigmask(SIG_SETMASK, &all, &usual) != 0)
        return false;
    const bool started = pthread_create(thread, NULL, work, user) == 0;
    pthread_sigmask(SIG_SETMASK, &usual, NULL);
    return started;
}
