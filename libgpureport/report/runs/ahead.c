#include "report/runs/ahead.h"

#include "base/location.h"

static int check_cancelled(void *user, const char *unit, uint64_t done, uint64_t total)
{
    (void)unit, (void)done, (void)total;
    struct read_ahead *ahead = user;
    return ahead->is_cancelled ? -ECANCELED : 0;
}

static void *read_run(void *user)
{
    const struct read_ahead *ahead = user;
    gpureport *run = ahead->run;
    if (runs_adopt(run, ahead->listed) == 0 && ahead->concludes && run->facts.recognised)
        report_conclude(run);
    return NULL;
}

void read_ahead_start(struct read_ahead *ahead, gpureport *report, const struct listed_run *listed,
                      const struct walker *walker)
{
    /* A spool has one position, and a server should not get a connection for each run. */
    if (listed->spool || location_is_remote(text_of(listed->database)))
        return;
    gpureport *run = run_new(report, walker->with_plugins);
    if (!run)
        return;
    *ahead = (struct read_ahead){.run = run, .listed = listed, .concludes = walker->concludes};
    run->context.progress = check_cancelled;
    run->context.progress_user = ahead;
    run->shares_processors = true;
    if (run->has_plugins || !thread_start(&ahead->thread, read_run, ahead)) {
        gpureport_free(run);
        ahead->run = NULL;
    }
}

gpureport *read_ahead_end(struct read_ahead *ahead, bool is_wanted)
{
    if (!ahead->run)
        return NULL;
    ahead->is_cancelled = !is_wanted;
    pthread_join(ahead->thread, NULL);
    if (is_wanted && !context_status(&ahead->run->context))
        return ahead->run;
    gpureport_free(ahead->run);
    return NULL;
}
