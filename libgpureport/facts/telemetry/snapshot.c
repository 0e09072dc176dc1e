/* Counts each device once, whatever the number of its series, and splits it among its holders. */
#include "facts/telemetry/snapshot.h"

#include "base/order.h"

/* The samples of a whole GPU, a MIG instance or a partition. */
struct part {
    const struct sample *samples;
    size_t count;
};

static int compare_parts(const struct track_key *a, const struct track_key *b)
{
    if (a->kind != b->kind)
        return ORDER(b->kind, a->kind);
    return a->part != b->part ? ORDER(a->part, b->part) : ORDER(a->slices, b->slices);
}

static int compare_tracks(const void *left, const void *right)
{
    const struct track *a = *(const struct track *const *)left;
    const struct track *b = *(const struct track *const *)right;
    const int by_part = compare_parts(&a->key, &b->key);
    const size_t owner_a = a->key.workload ? a->key.workload->id : 0;
    const size_t owner_b = b->key.workload ? b->key.workload->id : 0;
    if (by_part)
        return by_part;
    return owner_a != owner_b ? ORDER(owner_a, owner_b) : ORDER(a->id, b->id);
}

static int compare_points(const void *left, const void *right)
{
    const struct point *a = left, *b = right;
    return a->time_s != b->time_s ? ORDER(a->time_s, b->time_s) : ORDER(a->value, b->value);
}

void gpu_sort_tracks(struct device *gpu)
{
    VECTOR_SORT(&gpu->use->tracks, compare_tracks);
    for (size_t i = 0; i < gpu->use->tracks.count; i++)
        for (size_t metric = 0; metric < HISTORY_METRICS; metric++)
            VECTOR_SORT(&gpu->use->tracks.items[i]->history[metric], compare_points);
}

struct sample *snapshot_add(struct arena *arena, struct snapshot *snapshot,
                            const struct track *track)
{
    struct sample *sample = VECTOR_ADD(arena, &snapshot->samples);
    if (!sample)
        return NULL;
    sample->track = track;
    sample->present = true;
    for (size_t metric = 0; metric < COUNT_OF(sample->values); metric++)
        sample->values[metric] = POINT_ABSENT;
    return sample;
}

/*
 * Copies of a series repeat the device's value, so the largest serves. Newer exporters give each
 * pod of a time-sliced GPU its own share instead, and the device's value in a series of no owner.
 */
static struct reading part_value(struct part part, enum metric metric)
{
    int32_t largest = POINT_ABSENT, ownerless = POINT_ABSENT;
    const struct workload *owner = NULL;
    bool per_pod = false;
    for (size_t i = 0; i < part.count; i++) {
        const struct track_key *key = &part.samples[i].track->key;
        const int32_t value = part.samples[i].values[metric];
        if (value > largest)
            largest = value;
        if (!key->workload && value > ownerless)
            ownerless = value;
        per_pod |= key->workload && (key->virtual_gpu || (owner && owner != key->workload));
        owner = key->workload ? key->workload : owner;
    }
    return point_decode(metric, per_pod && ownerless != POINT_ABSENT ? ownerless : largest);
}

/* AMD gives the load of each die, and the part's is their mean. */
static struct reading part_engine(struct part part)
{
    double sum = 0, dies = 0;
    for (size_t i = 0; i < part.count; i++) {
        const struct reading load =
            point_decode(METRIC_ENGINE, part.samples[i].values[METRIC_ENGINE]);
        if (load.known && part.samples[i].track->key.die) {
            sum += load.value;
            dies++;
        }
    }
    return dies > 0 ? reading_of(sum / dies) : part_value(part, METRIC_ENGINE);
}

static struct reading part_utilization(struct part part)
{
    /* A part has no utilization of its own: what is printed for it is 0, or its GPU's. */
    const struct reading utilization = part_value(part, METRIC_UTILIZATION);
    if (utilization.known && part.samples->track->key.kind == PART_WHOLE)
        return utilization;
    return part_engine(part);
}

static struct reading part_memory_total(struct part part, struct reading used)
{
    const struct reading total = part_value(part, METRIC_MEMORY_TOTAL);
    const struct reading free = part_value(part, METRIC_MEMORY_FREE);
    if (total.known || !used.known || !free.known)
        return total;
    return reading_of(used.value + free.value + part_value(part, METRIC_MEMORY_RESERVED).value);
}

/* Returns how many owners the part has. */
static size_t add_holdings(struct arena *arena, struct snapshot *snapshot, struct part part,
                           struct holding whole)
{
    const size_t first = snapshot->holdings.count;
    for (size_t i = 0; i < part.count; i++) {
        struct workload *workload = part.samples[i].track->key.workload;
        if (part.samples[i].present && workload && workload != whole.workload) {
            whole.workload = workload;
            VECTOR_PUSH(arena, &snapshot->holdings, whole);
        }
    }
    const size_t owners = snapshot->holdings.count - first;
    for (size_t i = first; i < snapshot->holdings.count; i++)
        snapshot->holdings.items[i].share /= (double)owners;
    if (!owners)
        VECTOR_PUSH(arena, &snapshot->holdings, whole);
    return owners;
}

/* A sum with an unknown term is unknown. */
static void add_term(struct reading *sum, struct reading term, double weight)
{
    sum->value += term.value * weight;
    sum->known &= term.known;
}

static void resolve_part(struct arena *arena, struct snapshot *snapshot, struct part part)
{
    const struct track_key *key = &part.samples->track->key;
    const struct reading used = part_value(part, METRIC_MEMORY_USED);
    const struct reading total = part_memory_total(part, used);
    struct holding whole = {.share = (double)key->slices / key->of,
                            .utilization = part_utilization(part)};
    if (key->kind != PART_PARTITION)
        add_term(&snapshot->utilization, whole.utilization, whole.share);
    else if (key->part == 0) /* AMD reports the GPU's activity on its first partition only */
        snapshot->utilization = part_value(part, METRIC_UTILIZATION);
    if (key->kind == PART_PARTITION && !whole.utilization.known)
        whole.utilization = snapshot->utilization;
    add_term(&snapshot->memory_used_mib, used, 1);
    add_term(&snapshot->memory_total_mib, total, 1);
    if (used.known && total.value > 0 && used.value <= total.value)
        whole.memory_percent = reading_of(100 * used.value / total.value);

    const size_t owners = add_holdings(arena, snapshot, part, whole);
    if (key->kind != PART_WHOLE)
        snapshot->mode = key->kind == PART_MIG ? MODE_MIG : MODE_PARTITIONED;
    else if (owners > 1 || part.samples[part.count - 1].track->key.virtual_gpu)
        snapshot->mode = MODE_SHARED;
}

void snapshot_resolve(struct arena *arena, struct snapshot *snapshot)
{
    const struct sample *samples = snapshot->samples.items;
    const size_t count = snapshot->samples.count;
    /* Parts sort first, and where a GPU has any, its series as a whole would count it twice. */
    const enum part_kind kind = count ? samples->track->key.kind : PART_WHOLE;
    snapshot->holdings.count = 0;
    snapshot->mode = MODE_EXCLUSIVE;
    snapshot->memory_used_mib = snapshot->memory_total_mib = (struct reading){.known = count > 0};
    snapshot->utilization = (struct reading){.known = count > 0 && kind != PART_PARTITION};
    for (size_t first = 0, next; first < count && samples[first].track->key.kind == kind;
         first = next) {
        next = first + 1;
        while (next < count &&
               compare_parts(&samples[first].track->key, &samples[next].track->key) == 0)
            next++;
        resolve_part(arena, snapshot, (struct part){samples + first, next - first});
    }
}
