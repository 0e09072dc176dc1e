/* One GPU at one time: its series, which repeat and overlap, reduced to what was so. */
#ifndef FACTS_TELEMETRY_SNAPSHOT_H
#define FACTS_TELEMETRY_SNAPSHOT_H

#include "facts/telemetry.h"

/* What one track read. */
struct sample {
    const struct track *track;
    int32_t values[METRIC_MEMORY_TOTAL + 1];
    bool present; /* its owner is one now; otherwise only its readings count */
};

/* Start one as zero, and reuse it. */
struct snapshot {
    VECTOR(struct sample) samples; /* in the order of the GPU's tracks */

    /* snapshot_resolve() makes the rest. A part with no owner is a holding with no workload. */
    holding_vector holdings;
    struct reading utilization, memory_used_mib, memory_total_mib;
    enum gpu_mode mode;
};

/* Adds a present sample with no values. */
struct sample *snapshot_add(struct arena *arena, struct snapshot *snapshot,
                            const struct track *track);
void snapshot_resolve(struct arena *arena, struct snapshot *snapshot);

/* Puts a GPU's tracks in the order that a snapshot needs, and their points in order of time. */
void gpu_sort_tracks(struct device *gpu);

#endif
