/* GPUs that nvidia-smi no longer reaches, whose last good row must not pass for the present. */
#include "facts/telemetry/join.h"

/* The rounds of `nvidia-smi -l` that have a row for the GPU, or NULL. */
static const struct track *loop_of(const struct device *gpu)
{
    for (size_t i = 0; i < gpu->use->tracks.count; i++) {
        const struct track *track = gpu->use->tracks.items[i];
        if (track->key.source == TRACK_LOOP && track->history[METRIC_UTILIZATION].count)
            return track;
    }
    return NULL;
}

static uint32_t last_round_s(const struct track *loop)
{
    return loop ? loop->newest[METRIC_UTILIZATION].time_s : 0;
}

/* Each row has its own time, so the GPU's last belongs to the leader's round that is nearest. */
static bool has_missed(const struct device *gpu, const struct track *leader, size_t rounds)
{
    const uint32_t last_s = last_round_s(loop_of(gpu));
    const size_t count = leader ? leader->history[METRIC_UTILIZATION].count : 0;
    if (!last_s || gpu->use->seen_s || count <= rounds)
        return false;
    const struct point *missed = &leader->history[METRIC_UTILIZATION].items[count - rounds];
    return last_s <= ((double)missed[-1].time_s + missed->time_s - 1) / 2;
}

static void forget_readings(struct device *gpu)
{
    static const enum attribute_id readings[] = {ATTR_UTILIZATION, ATTR_MEMORY_USED,
                                                 ATTR_TEMPERATURE, ATTR_POWER};

    for (size_t i = 0; i < COUNT_OF(readings); i++)
        observations_forget(&gpu->observed, readings[i]);
    gpu->stale = true;
    gpu->owners_known = false;
}

/* "... for GPU0000:3B:00.0: Unknown Error", where the GPU's own address is 00000000:3B:00.0. */
static bool is_named_in(const struct device *gpu, struct text message)
{
    const struct text bus_id = text_of(device_text(gpu, ATTR_BUS_ID));
    const size_t tail = strlen("0000:3B:00.0");
    return bus_id.size >= tail && text_has_nocase(message, bus_id.data + bus_id.size - tail);
}

void node_find_lost_gpus(struct telemetry *telemetry, struct node *node)
{
    const struct text problem = text_of(node->problem.message);
    const bool lost_one = text_has(problem, "determine the device handle");
    const struct track *leader = NULL;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        if (last_round_s(loop_of(node->all_gpus.items[i])) > last_round_s(leader))
            leader = loop_of(node->all_gpus.items[i]);

    struct device *named = NULL, *silent = NULL;
    size_t silent_count = 0;
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (lost_one && is_named_in(gpu, problem))
            named = gpu;
        /* A log may well be cut in the middle of its last round. */
        if (has_missed(gpu, leader, lost_one ? 1 : 2)) {
            forget_readings(gpu);
            gpu_use_of(telemetry->facts, gpu)->note = "nvidia-smi's last rounds have no row for it";
            silent = gpu;
            silent_count++;
        }
    }
    struct device *lost = !named && silent_count == 1 ? silent : named;
    if (lost_one && lost) {
        forget_readings(lost);
        gpu_use_of(telemetry->facts, lost)->fault = node->problem.message;
        gpu_use_of(telemetry->facts, lost)->note = NULL;
    } else if (lost_one) {
        node->unhealthy_gpus = 1;
    }
}
