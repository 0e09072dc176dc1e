/* Each GPU's present state as its exporter gives it, and what the verdict must learn from that. */
#include "base/timestamp.h"
#include "facts/faults.h"
#include "facts/telemetry/join.h"
#include "facts/telemetry/snapshot.h"
#include "facts/xid.h"

/* Only tracks with a feed speak of the present: the others are the history of the nodes' tools. */
static uint32_t track_newest_s(const struct track *track)
{
    uint32_t newest_s = 0;
    if (track->key.feed)
        for (size_t metric = 0; metric < METRIC_COUNT; metric++)
            if (track->newest[metric].time_s > newest_s)
                newest_s = track->newest[metric].time_s;
    return newest_s;
}

static bool is_current(const struct device *gpu, uint32_t time_s)
{
    return time_s && time_s <= gpu->use->seen_s && gpu->use->seen_s - time_s <= LOOKBACK_S;
}

/* The track with the newest point of a metric among all the GPU's series, or NULL. */
static const struct track *newest_track(const struct device *gpu, enum metric metric)
{
    struct point newest = {0, POINT_ABSENT};
    const struct track *found = NULL;

    for (size_t i = 0; i < gpu->use->tracks.count; i++) {
        const struct track *track = gpu->use->tracks.items[i];
        if (track->key.feed && is_current(gpu, track->newest[metric].time_s) &&
            point_merge(metric, &newest, track->newest[metric]))
            found = track;
    }
    return found;
}

static uint32_t dated(uint32_t time_s)
{
    return time_s < TIME_UNDATED ? time_s : 0;
}

static struct origin origin_of(const struct device *gpu, enum metric metric)
{
    const struct track *track = newest_track(gpu, metric);
    return track ? (struct origin){dated(track->newest[metric].time_s), track->key.feed->source,
                                   track->newest_line[metric]}
                 : (struct origin){0};
}

static struct reading gpu_value(const struct device *gpu, enum metric metric)
{
    const struct track *track = newest_track(gpu, metric);
    return point_decode(metric, track ? track->newest[metric].value : POINT_ABSENT);
}

static void find_last_sight(struct device *gpu, struct gpu_use *use)
{
    for (size_t i = 0; i < gpu->use->tracks.count; i++) {
        const struct track *track = gpu->use->tracks.items[i];
        const uint32_t newest_s = track_newest_s(track);
        if (newest_s > gpu->use->seen_s) {
            use->seen_s = newest_s;
            gpu->stale = track->key.feed->newest_s > (uint64_t)newest_s + LOOKBACK_S;
        }
    }
}

static void gather_newest(struct arena *arena, const struct device *gpu, struct snapshot *snapshot)
{
    uint32_t newest_s[METRIC_MEMORY_TOTAL + 1];
    for (enum metric metric = 0; metric < COUNT_OF(newest_s); metric++) {
        const struct track *track = newest_track(gpu, metric);
        newest_s[metric] = track ? track->newest[metric].time_s : 0;
    }
    snapshot->samples.count = 0;
    for (size_t i = 0; i < gpu->use->tracks.count; i++) {
        const struct track *track = gpu->use->tracks.items[i];
        const uint32_t seen_s = track_newest_s(track);
        struct sample *sample =
            is_current(gpu, seen_s) ? snapshot_add(arena, snapshot, track) : NULL;
        if (!sample)
            continue;
        bool useful = sample->present = seen_s == gpu->use->seen_s;
        for (size_t metric = 0; metric < COUNT_OF(newest_s); metric++) {
            if (newest_s[metric] && track->newest[metric].time_s == newest_s[metric]) {
                sample->values[metric] = track->newest[metric].value;
                useful = true;
            }
        }
        snapshot->samples.count -= !useful;
    }
}

static void observe_readings(struct telemetry *telemetry, struct device *gpu,
                             const struct snapshot *snapshot)
{
    const enum metric sensor =
        gpu_value(gpu, METRIC_TEMPERATURE).known ? METRIC_TEMPERATURE : METRIC_EDGE_TEMPERATURE;
    const struct {
        enum attribute_id attribute;
        struct reading reading;
        enum metric from, or_from;
    } readings[] = {
        {ATTR_UTILIZATION, snapshot->utilization, METRIC_UTILIZATION, METRIC_ENGINE},
        {ATTR_MEMORY_USED, snapshot->memory_used_mib, METRIC_MEMORY_USED, METRIC_MEMORY_USED},
        {ATTR_VRAM, snapshot->memory_total_mib, METRIC_MEMORY_TOTAL, METRIC_MEMORY_FREE},
        {ATTR_POWER, gpu_value(gpu, METRIC_POWER), METRIC_POWER, METRIC_POWER},
        {ATTR_TEMPERATURE, gpu_value(gpu, sensor), sensor, sensor},
    };

    for (size_t i = 0; i < COUNT_OF(readings); i++) {
        const struct origin origin = origin_of(gpu, readings[i].from);
        if (readings[i].reading.known)
            observe(
                telemetry->arena, &gpu->observed,
                (struct observation){.number = readings[i].reading.value,
                                     origin.source ? origin : origin_of(gpu, readings[i].or_from),
                                     readings[i].attribute});
    }
}

static void take_readings(struct telemetry *telemetry, struct device *gpu, struct gpu_use *use,
                          struct snapshot *snapshot)
{
    gather_newest(telemetry->arena, gpu, snapshot);
    snapshot_resolve(telemetry->arena, snapshot);
    gpu->mode = snapshot->mode;
    if (gpu->stale) {
        struct buffer note = {.arena = telemetry->arena};
        buffer_add_string(&note, "no reading since ");
        timestamp_write_utc(&note, use->seen_s * MICROSECONDS_PER_SECOND);
        use->note = buffer_string(&note);
        return;
    }
    observe_readings(telemetry, gpu, snapshot);
    for (size_t i = 0; i < snapshot->holdings.count; i++) {
        const struct holding *holding = &snapshot->holdings.items[i];
        if (holding->workload) {
            VECTOR_PUSH(telemetry->arena, &use->holdings, *holding);
            gpu->allocated = holding->workload->placed = true;
        }
    }
}

/* The series of health were observed as they came. One that ended before the others is history. */
static void drop_ended_series(struct device *gpu)
{
    for (uint32_t i = gpu->observed.count; i-- > 0;) {
        struct observation *observation = &gpu->observed.items[i];
        if (observation->origin.time_s && !is_current(gpu, observation->origin.time_s))
            observations_forget(&gpu->observed, observation->attribute);
        else
            observation->origin.time_s = dated(observation->origin.time_s);
    }
}

static void read_gpu(struct telemetry *telemetry, struct device *gpu, struct snapshot *snapshot)
{
    struct gpu_use *use = gpu_use_of(telemetry->facts, gpu);

    for (size_t i = 0; i < use->tracks.count; i++) {
        struct track_key *key = &use->tracks.items[i]->key;
        if (key->plain_owner && key->feed->scraped)
            key->workload = NULL;
        gpu->node->owner_labels |= key->feed && key->workload;
    }
    gpu_sort_tracks(gpu);
    find_last_sight(gpu, use);
    if (!use->seen_s)
        return;
    gpu->listed = gpu->node->counted = true;
    drop_ended_series(gpu);
    take_readings(telemetry, gpu, use, snapshot);
}

/* A silent GPU whose slot another has taken was replaced. */
static void unlist_replaced(const struct node *node)
{
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *old = node->all_gpus.items[i];
        for (size_t j = 0; old->stale && old->index.known && j < node->all_gpus.count; j++) {
            const struct device *gpu = node->all_gpus.items[j];
            if (gpu->use->seen_s > old->use->seen_s && gpu->vendor == old->vendor &&
                gpu->index.known && gpu->index.value == old->index.value)
                old->listed = false;
        }
    }
}

/* A node with nothing running may print no owner labels, so its whole cluster speaks for it. */
static void decide_owners_known(struct telemetry *telemetry, struct arena *scratch)
{
    struct map reporting = {0};
    for (size_t i = 0; i < telemetry->nodes.count; i++)
        if (telemetry->nodes.items[i]->owner_labels)
            map_ensure(scratch, &reporting, text_of(telemetry->nodes.items[i]->cluster), 1);
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        const bool reports = map_get(&reporting, text_of(node->cluster)) != NULL;
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            struct device *gpu = node->all_gpus.items[j];
            gpu->owners_known = gpu->exporter_owners = reports && gpu->use->seen_s && !gpu->stale;
        }
    }
}

void join_exporters(struct telemetry *telemetry)
{
    struct snapshot snapshot = {0};
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; j < node->all_gpus.count; j++)
            read_gpu(telemetry, node->all_gpus.items[j], &snapshot);
        unlist_replaced(node);
    }
    struct arena scratch = {.parent = telemetry->arena};
    decide_owners_known(telemetry, &scratch);
    arena_free(&scratch);
}

static void report_gpu(struct telemetry *telemetry, struct device *gpu)
{
    const int32_t xid = (int32_t)gpu_value(gpu, METRIC_XID).value;
    struct node *node = facts_node(telemetry->facts, text_of(gpu->node->name));

    if (!node)
        return;
    node->answered = true;
    if (xid)
        node_add_event(telemetry->facts, node,
                       &(struct event){.kind = EVENT_XID,
                                       .code = xid,
                                       .diagnosis = xid_diagnose(xid, (struct text){0}),
                                       .device_id = gpu->uuid
                                                        ? gpu->uuid
                                                        : arena_printf(telemetry->arena, "%.0f",
                                                                       gpu->index.value),
                                       .origin = origin_of(gpu, METRIC_XID),
                                       .device = gpu});
}

/* The last word of a silent GPU counts only if it was bad news. */
static bool has_bad_news(const struct device *gpu)
{
    return gpu_failure(gpu) ||
           xid_severity((int32_t)gpu_value(gpu, METRIC_XID).value) == GPUREPORT_FAIL;
}

void join_exporters_to_fleet(struct telemetry *telemetry)
{
    for (size_t i = 0; telemetry->tracks_by_key.entries.count && i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            struct device *gpu = node->all_gpus.items[j];
            if (gpu->listed && gpu->use->seen_s && (!gpu->stale || has_bad_news(gpu)))
                report_gpu(telemetry, gpu);
        }
    }
}
