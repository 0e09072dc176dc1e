/* Recognises the output of each step of a CI job afresh. */
#include "frame/ci/job.h"

int job_print(struct frame_input *input, struct job *job, const struct source_line *line)
{
    if (!job->step) {
        struct frame_input step = *input;
        step.in_job = true;
        job->step = framing_new(&step, NULL);
    }
    return job->step ? framing_lines(job->step, line, 1) : context_status(input->context);
}

int job_end_step(struct job *job)
{
    const int error = job->step ? framing_end(job->step) : 0;
    job_release(job);
    return error;
}

void job_release(struct job *job)
{
    framing_free(job->step);
    job->step = NULL;
}
