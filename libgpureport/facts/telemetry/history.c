/* Samples from the collector's runs, and the times that all the samples cover. */
#include "facts/telemetry/snapshot.h"
#include "facts/telemetry/usage.h"

/* A reading of the time when the collector ran. */
static struct reading sampled(const struct device *gpu, enum attribute_id attribute)
{
    const struct observation *found = observed_at(&gpu->observed, attribute);
    return found && (!found->origin.time_s || found->origin.time_s == gpu->node->collected_s)
               ? reading_of(found->number)
               : (struct reading){0};
}

static void record_holder(struct telemetry *telemetry, struct device *gpu,
                          struct workload *workload)
{
    const struct track_key key = {
        .gpu = gpu, .workload = workload, .source = TRACK_COLLECTOR, .slices = 1, .of = 1};
    const struct reading readings[] = {[METRIC_UTILIZATION] = sampled(gpu, ATTR_UTILIZATION),
                                       [METRIC_MEMORY_USED] = sampled(gpu, ATTR_MEMORY_USED),
                                       [METRIC_MEMORY_TOTAL] = device_number(gpu, ATTR_VRAM)};
    struct track *track = telemetry_track(telemetry, &key);
    for (enum metric metric = 0; track && metric < COUNT_OF(readings); metric++) {
        /* A point with no value still shows who held the GPU. */
        struct point point = {gpu->node->collected_s, POINT_ABSENT};
        if (readings[metric].known)
            point.value = point_encode(metric, readings[metric].value);
        if (readings[metric].known || metric == METRIC_UTILIZATION)
            telemetry_add_point(telemetry, track, metric, point, 0);
    }
}

void telemetry_record_snapshots(struct telemetry *telemetry)
{
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; j < node->all_gpus.count; j++) {
            struct device *gpu = node->all_gpus.items[j];
            if (!gpu->probed || !node->collected_s ||
                !(sampled(gpu, ATTR_UTILIZATION).known || sampled(gpu, ATTR_MEMORY_USED).known ||
                  gpu->use->processes.count))
                continue;
            for (size_t k = 0; k < gpu->use->holdings.count; k++)
                record_holder(telemetry, gpu, gpu->use->holdings.items[k].workload);
            if (!gpu->use->holdings.count)
                record_holder(telemetry, gpu, NULL);
            gpu_sort_tracks(gpu);
        }
    }
}

bool telemetry_date_scrapes(struct telemetry *telemetry, uint32_t first_source, uint32_t time_s)
{

    bool dated = false;
    for (size_t i = 0; time_s && i < telemetry->tracks_by_key.entries.count; i++) {
        struct track *track = telemetry->tracks_by_key.entries.items[i].value;
        const struct feed *feed = track ? track->key.feed : NULL;
        for (size_t metric = 0; feed && feed->source >= first_source && metric < HISTORY_METRICS;
             metric++) {
            const struct point point = {time_s, track->newest[metric].value};
            if (track->newest[metric].time_s >= TIME_UNDATED) {
                VECTOR_PUSH(telemetry->arena, &track->history[metric], point);
                dated = true;
            }
        }
    }
    return dated;
}

static const char *copy_string(struct telemetry *telemetry, const char *string)
{
    return string ? context_intern(telemetry->facts->context, text_of(string)) : NULL;
}

static struct workload *copy_workload(struct telemetry *telemetry, const struct node *node,
                                      const struct workload *from)
{
    const char *user = from->kind == WORKLOAD_PROCESS ? from->project : NULL;
    struct workload *workload = telemetry_workload(telemetry, from->kind, node->cluster,
                                                   text_of(from->name), text_of(user));
    if (workload && !workload->project) {
        workload->project = copy_string(telemetry, from->project);
        workload->user = copy_string(telemetry, from->user);
        workload->namespace = copy_string(telemetry, from->namespace);
        workload->pool = copy_string(telemetry, from->pool);
        workload->is_reservation = from->is_reservation;
    }
    return workload;
}

static void absorb_track(struct telemetry *telemetry, struct device *gpu, const struct track *from)
{
    struct track_key key = from->key;
    key.gpu = gpu;
    key.feed = NULL;
    key.plain_owner = false;
    if (key.workload)
        key.workload = copy_workload(telemetry, gpu->node, key.workload);
    struct track *track = telemetry_track(telemetry, &key);
    for (enum metric metric = 0; track && metric <= METRIC_MEMORY_TOTAL; metric++) {
        if (metric >= HISTORY_METRICS)
            point_merge(metric, &track->newest[metric], from->newest[metric]);
        for (size_t i = 0; metric < HISTORY_METRICS && i < from->history[metric].count; i++)
            VECTOR_PUSH(telemetry->arena, &track->history[metric], from->history[metric].items[i]);
    }
}

static void absorb_node(struct telemetry *telemetry, const struct node *from)
{
    struct node *node = NULL;
    for (size_t i = 0; i < from->all_gpus.count; i++) {
        const struct device *old = from->all_gpus.items[i];
        if (!old->use->tracks.count || !(old->uuid || old->index.known))
            continue;
        node = node ? node : telemetry_node(telemetry, text_of(from->name), text_of(from->cluster));
        const struct identity identity = {
            .vendor = old->vendor, .uuid = copy_string(telemetry, old->uuid), .index = old->index};
        struct device *gpu =
            node ? telemetry_own_gpu(telemetry, node, &identity, (struct origin){0}) : NULL;
        for (size_t j = 0; gpu && j < old->use->tracks.count; j++)
            absorb_track(telemetry, gpu, old->use->tracks.items[j]);
    }
}

static void absorb_ledger(struct telemetry *telemetry, const struct ledger *from)
{
    struct ledger *ledger = telemetry_ledger(
        telemetry, &(struct ledger){.cluster = copy_string(telemetry, from->cluster),
                                    .project = copy_string(telemetry, from->project),
                                    .department = copy_string(telemetry, from->department),
                                    .user = copy_string(telemetry, from->user),
                                    .pool = copy_string(telemetry, from->pool),
                                    .workload = copy_string(telemetry, from->workload)});
    for (size_t i = 0; ledger && i < from->rows.count; i++) {
        struct ledger_row row = from->rows.items[i];
        row.place = (struct place){0};
        row.runs_ago = telemetry->absorbed_count;
        VECTOR_PUSH(telemetry->arena, &ledger->rows, row);
    }
}

void telemetry_absorb(struct telemetry *telemetry, const struct telemetry *run)
{
    for (size_t i = 0; i < run->nodes.count; i++)
        absorb_node(telemetry, run->nodes.items[i]);
    telemetry->absorbed_count++;
    for (size_t i = 0; i < run->ledgers.entries.count; i++)
        absorb_ledger(telemetry, run->ledgers.entries.items[i].value);
}

static void cover(struct arena *arena, struct map *clusters, const char *cluster, uint32_t first_s,
                  uint32_t last_s)
{
    struct coverage *coverage = map_ensure(arena, clusters, text_of(cluster), sizeof *coverage);
    if (!coverage)
        return;
    coverage->cluster = cluster;
    if (!coverage->first_s || first_s < coverage->first_s)
        coverage->first_s = first_s;
    if (last_s > coverage->last_s)
        coverage->last_s = last_s;
}

static void cover_track(struct arena *arena, struct map *clusters, const struct track *track)
{
    for (size_t metric = 0; metric < HISTORY_METRICS; metric++) {
        const struct point *points = track->history[metric].items;
        const size_t count = track->history[metric].count;
        if (count)
            cover(arena, clusters, track->key.gpu->node->cluster, points[0].time_s,
                  points[count - 1].time_s);
    }
}

static int compare_coverage(const void *left, const void *right)
{
    return string_compare_natural(((const struct coverage *)left)->cluster,
                                  ((const struct coverage *)right)->cluster);
}

void telemetry_coverage(const struct telemetry *telemetry, struct arena *arena,
                        coverage_vector *clusters)
{
    struct map found = {0};
    if (telemetry->arena->failed)
        return;
    for (size_t i = 0; i < telemetry->tracks_by_key.entries.count; i++)
        cover_track(arena, &found, telemetry->tracks_by_key.entries.items[i].value);
    for (size_t i = 0; i < telemetry->ledgers.entries.count; i++) {
        const struct ledger *ledger = telemetry->ledgers.entries.items[i].value;
        if (ledger->rows.count)
            cover(arena, &found, ledger->cluster, ledger->rows.items[0].time_s,
                  ledger->rows.items[ledger->rows.count - 1].time_s);
    }
    /* With no readings at all, sacct still says who held GPUs when. */
    const bool has_readings = found.entries.count > 0;
    for (size_t i = 0; !has_readings && i < telemetry->workloads.count; i++) {
        const struct workload *job = telemetry->workloads.items[i];
        if (job->start_s && telemetry->accounted_jobs.entries.count)
            cover(arena, &found, job->cluster, job->start_s,
                  job->end_s && job->end_s != TIME_OPEN ? job->end_s : job->start_s);
    }
    for (size_t i = 0; i < found.entries.count; i++)
        if (found.entries.items[i].value)
            VECTOR_PUSH(arena, clusters, *(struct coverage *)found.entries.items[i].value);
    VECTOR_SORT(clusters, compare_coverage);
}
