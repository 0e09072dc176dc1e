/* What Slurm prints when it ends a step early, which shows in labelled and in plain output. */
#ifndef FRAME_SRUN_H
#define FRAME_SRUN_H

#include "base/text.h"

#define SRUN_CANCELLED                                                                             \
    "Slurm cancelled the step, so nodes or output may be missing; rerun it to the end"

bool srun_is_cancellation(struct text line);

#endif
