/*
 * Reduces each GPU's readings step by step. A step's readings are averaged, so an owner who had
 * the GPU for half of them held half a GPU in that step. A step with no reading stays empty.
 */
#include "facts/telemetry/usage.h"

#include "base/order.h"
#include "facts/telemetry/mean.h"
#include "facts/telemetry/schedule.h"
#include "facts/telemetry/snapshot.h"

/* Cron starts a run on the minute and the collector reads a little later: the same grid point. */
#define COLLECTOR_DELAY_S 45

/* One owner of the GPU in hand, in the step in hand. */
struct tally {
    const struct workload *workload;
    double shares, share_now;
    struct mean utilization, memory;
    struct reading utilization_now;
};

struct entry {
    uint32_t time_s, track;
    int32_t value;
    enum metric metric;
};

struct sweep {
    const struct telemetry *telemetry;
    struct usage_query *query;
    struct arena arena;
    uint32_t *steps_seen; /* a bit for each step, by a workload's id */
    size_t *tally_at;     /* by a workload's id; valid if that tally is the workload's */
    struct map projects;  /* the steps_seen of each project that has readings */

    const struct device *gpu;
    size_t step;
    VECTOR(size_t) cursors; /* for each track and metric, its first point not yet used */
    VECTOR(struct entry) entries;
    VECTOR(const struct tenancy *) tenancies;
    VECTOR(struct tally) tallies;
    struct snapshot snapshot;
};

static bool is_last_step(const struct sweep *sweep)
{
    return sweep->step + 1 == sweep->query->window.steps;
}

static void hand_over(struct sweep *sweep, struct usage *usage)
{
    const char *mapped =
        usage->project ? map_get(&sweep->telemetry->departments, text_of(usage->project)) : NULL;
    usage->step = sweep->step;
    if (mapped || !usage->department)
        usage->department = mapped ? mapped : "(none)";
    if (!usage->pool)
        usage->pool = "default";
    sweep->query->take(sweep->query->user, usage);
}

/* A job with no account, or a process with no user, stands for itself. */
static struct usage usage_of(const struct workload *workload, const struct node *node)
{
    struct usage usage = {.pool = telemetry_pool(node, workload)};
    usage.is_reserved = workload && workload->is_reservation;
    if (workload && !usage.is_reserved) {
        usage.project = workload->project ? workload->project : workload->name;
        usage.workload = workload->name;
        usage.user = workload->user;
    }
    return usage;
}

static void count_share(struct sweep *sweep, const struct workload *workload, double share,
                        const struct holding *holding, bool is_now)
{
    size_t *at = &sweep->tally_at[workload ? workload->id : 0];
    if (*at >= sweep->tallies.count || sweep->tallies.items[*at].workload != workload) {
        *at = sweep->tallies.count;
        VECTOR_PUSH(&sweep->arena, &sweep->tallies, (struct tally){.workload = workload});
        if (sweep->arena.failed)
            return;
    }
    struct tally *tally = &sweep->tallies.items[*at];
    tally->shares += share;
    mean_add(&tally->utilization, holding->utilization, share);
    mean_add(&tally->memory, holding->memory_percent, share);
    if (!is_now)
        return;
    /* Of several instances on one GPU, the busiest decides whether their owner is idle there. */
    tally->share_now += share;
    if (holding->utilization.known && holding->utilization.value >= tally->utilization_now.value)
        tally->utilization_now = holding->utilization;
}

static bool covers(const struct tenancy *tenancy, enum workload_kind kind, uint32_t time_s)
{
    return tenancy->workload->kind == kind && tenancy->from_s <= time_s &&
           time_s <= tenancy->until_s;
}

/* Returns whether the scheduler or a listing of processes names an owner for this time. */
static bool count_tenants(struct sweep *sweep, const struct holding *holding, uint32_t time_s,
                          bool is_now)
{
    for (enum workload_kind kind = WORKLOAD_JOB; kind <= WORKLOAD_PROCESS; kind++) {
        size_t owners = 0;
        for (size_t i = 0; i < sweep->tenancies.count; i++)
            owners += covers(sweep->tenancies.items[i], kind, time_s);
        for (size_t i = 0; owners && i < sweep->tenancies.count; i++)
            if (covers(sweep->tenancies.items[i], kind, time_s))
                count_share(sweep, sweep->tenancies.items[i]->workload,
                            holding->share / (double)owners, holding, is_now);
        if (owners)
            return true;
    }
    return false;
}

/* Readings name a job, and their time tells which of its runs. */
static const struct workload *run_at(const struct workload *job, uint32_t time_s)
{
    if (!job || !job->earlier_runs.count || time_s >= job->start_s)
        return job;
    size_t low = 0, high = job->earlier_runs.count - 1;
    while (low < high) {
        const size_t middle = (low + high) / 2;
        if (job->earlier_runs.items[middle]->start_s > time_s)
            low = middle + 1;
        else
            high = middle;
    }
    return job->earlier_runs.items[low];
}

static void count_holding(struct sweep *sweep, const struct holding *holding, uint32_t time_s,
                          bool is_now)
{
    bool counted = !holding->workload && count_tenants(sweep, holding, time_s, is_now);
    for (size_t i = 0; holding->workload && i < holding->workload->tenants.count; i++) {
        const struct holding *tenant = &holding->workload->tenants.items[i];
        if (tenant->share > 0 && tenant->workload->start_s <= time_s) {
            count_share(sweep, tenant->workload, tenant->share, holding, is_now);
            counted = true;
        }
    }
    if (!counted)
        count_share(sweep, run_at(holding->workload, time_s), holding->share, holding, is_now);
}

/* Takes the entries of one time, and returns how many there are. */
static size_t read_snapshot(struct sweep *sweep, const struct entry *entries, size_t left)
{
    struct snapshot *snapshot = &sweep->snapshot;
    struct sample *sample = NULL;
    size_t count = 0;
    snapshot->samples.count = 0;
    for (; count < left && entries[count].time_s == entries->time_s; count++) {
        const struct entry *entry = &entries[count];
        const struct track *track = sweep->gpu->use->tracks.items[entry->track];
        if (!sample || sample->track != track)
            sample = snapshot_add(&sweep->arena, snapshot, track);
        if (!sample)
            return left;
        for (size_t metric = HISTORY_METRICS; metric < COUNT_OF(sample->values); metric++)
            if (track->newest[metric].time_s)
                sample->values[metric] = track->newest[metric].value;
        if (entry->value > sample->values[entry->metric]) {
            sample->values[entry->metric] = entry->value;
            sweep->query->dropped += entry->value == POINT_GARBAGE;
        }
    }
    snapshot_resolve(&sweep->arena, snapshot);
    const bool is_now = count == left && is_last_step(sweep);
    for (size_t i = 0; i < snapshot->holdings.count; i++)
        count_holding(sweep, &snapshot->holdings.items[i], entries->time_s, is_now);
    return count;
}

static int compare_entries(const void *left, const void *right)
{
    const struct entry *a = left, *b = right;
    if (a->time_s != b->time_s)
        return ORDER(a->time_s, b->time_s);
    return a->track != b->track ? ORDER(a->track, b->track) : ORDER(a->value, b->value);
}

/* Moves the cursors past the step, and returns the source to use for it. */
static enum track_source gather_entries(struct sweep *sweep)
{
    const struct window *window = &sweep->query->window;
    const int64_t step_s = window->span_s / (int64_t)window->steps;
    int merit[TRACK_SOURCE_COUNT] = {0};
    sweep->entries.count = 0;
    for (size_t i = 0; i < sweep->cursors.count; i++) {
        const struct track *track = sweep->gpu->use->tracks.items[i / HISTORY_METRICS];
        const enum metric metric = (enum metric)(i % HISTORY_METRICS);
        const int64_t delay_s = track->key.source == TRACK_COLLECTOR && step_s > COLLECTOR_DELAY_S
                                    ? COLLECTOR_DELAY_S
                                    : 0;
        const int64_t start_s = window_step_start(window, sweep->step) + delay_s;
        const int64_t end_s = window_step_end(window, sweep->step) + delay_s;
        const size_t before = sweep->entries.count;
        size_t *cursor = &sweep->cursors.items[i];
        for (; *cursor < track->history[metric].count; ++*cursor) {
            const struct point point = track->history[metric].items[*cursor];
            const struct entry entry = {point.time_s, (uint32_t)(i / HISTORY_METRICS), point.value,
                                        metric};
            if (point.time_s > end_s)
                break;
            if (point.time_s > start_s)
                VECTOR_PUSH(&sweep->arena, &sweep->entries, entry);
        }
        if (sweep->entries.count > before)
            merit[track->key.source] |= track->key.workload ? 3 : 1;
    }
    enum track_source best = 0;
    for (enum track_source source = 1; source < TRACK_SOURCE_COUNT; source++)
        if (merit[source] > merit[best])
            best = source;
    return best;
}

static void choose_entries(struct sweep *sweep)
{
    const enum track_source source = gather_entries(sweep);
    size_t kept = 0;
    for (size_t i = 0; i < sweep->entries.count; i++)
        if (sweep->gpu->use->tracks.items[sweep->entries.items[i].track]->key.source == source)
            sweep->entries.items[kept++] = sweep->entries.items[i];
    sweep->entries.count = kept;
    VECTOR_SORT(&sweep->entries, compare_entries);

    sweep->tenancies.count = 0;
    for (size_t i = 0; kept && i < sweep->gpu->use->tenancies.count; i++) {
        const struct tenancy *tenancy = &sweep->gpu->use->tenancies.items[i];
        /* An exporter that names a job knows better than a clock when the job had the GPU. */
        if (tenancy->from_s <= sweep->entries.items[kept - 1].time_s &&
            tenancy->until_s >= sweep->entries.items[0].time_s && !tenancy->workload->exported)
            VECTOR_PUSH(&sweep->arena, &sweep->tenancies, tenancy);
    }
}

static void sweep_step(struct sweep *sweep)
{
    size_t snapshots = 0;
    choose_entries(sweep);
    sweep->tallies.count = 0;
    for (size_t at = 0; at < sweep->entries.count; snapshots++)
        at += read_snapshot(sweep, sweep->entries.items + at, sweep->entries.count - at);
    for (size_t i = 0; snapshots && i < sweep->tallies.count; i++) {
        const struct tally *tally = &sweep->tallies.items[i];
        struct usage usage = usage_of(tally->workload, sweep->gpu->node);
        usage.gpus = tally->shares / (double)snapshots;
        usage.utilization = mean_of(tally->utilization);
        usage.memory_percent = mean_of(tally->memory);
        usage.gpus_now = tally->share_now;
        usage.utilization_now = tally->utilization_now;
        sweep->steps_seen[tally->workload ? tally->workload->id : 0] |= 1U << sweep->step;
        hand_over(sweep, &usage);
    }
}

static void sweep_gpu(struct sweep *sweep, const struct device *gpu)
{
    sweep->gpu = gpu;
    sweep->cursors.count = 0;
    for (size_t i = 0; i < gpu->use->tracks.count * HISTORY_METRICS; i++)
        VECTOR_PUSH(&sweep->arena, &sweep->cursors, 0);
    for (sweep->step = 0; gpu->use->tracks.count && sweep->step < sweep->query->window.steps;
         sweep->step++)
        sweep_step(sweep);
}

/* What a scheduler granted in steps where no reading shows it is held, and unmeasured. */
static void sweep_workload(struct sweep *sweep, const struct workload *workload)
{
    const struct window *window = &sweep->query->window;
    struct usage usage = usage_of(workload, workload->node);
    const uint32_t seen = sweep->steps_seen[workload->id];
    uint32_t *project_seen = seen && usage.project ? map_ensure(&sweep->arena, &sweep->projects,
                                                                text_of(usage.project), sizeof seen)
                                                   : NULL;
    if (project_seen)
        *project_seen |= seen;
    if (!workload->start_s || !(workload->gpus.value > 0) || workload->is_reservation)
        return;
    for (sweep->step = 0; sweep->step < window->steps; sweep->step++) {
        const double start_s = (double)window_step_start(window, sweep->step);
        const double end_s = (double)window_step_end(window, sweep->step);
        const double held_s = fmin(end_s, workload->end_s) - fmax(start_s, workload->start_s);
        const bool is_now =
            is_last_step(sweep) && workload->start_s <= end_s && workload->end_s > end_s;
        if (seen & 1U << sweep->step || !(held_s > 0 || is_now))
            continue;
        usage.gpus = workload->gpus.value * (held_s > 0 ? held_s / (end_s - start_s) : 1);
        usage.gpus_now = is_now ? workload->gpus.value : 0;
        hand_over(sweep, &usage);
    }
}

static void sweep_ledgers(struct sweep *sweep)
{
    const struct map *ledgers = &sweep->telemetry->ledgers;
    struct map schedules = {0};
    for (size_t i = 0; i < ledgers->entries.count; i++) {
        const struct ledger *ledger = ledgers->entries.items[i].value;
        struct schedule *schedule =
            ledger->cluster == sweep->query->cluster
                ? map_ensure(&sweep->arena, &schedules, text_of(ledger->project), sizeof *schedule)
                : NULL;
        if (schedule)
            schedule_add(&sweep->arena, schedule, ledger);
    }
    for (size_t i = 0; i < schedules.entries.count && !sweep->arena.failed; i++) {
        struct schedule *schedule = schedules.entries.items[i].value;
        const uint32_t *has_readings = map_get(&sweep->projects, schedules.entries.items[i].key);
        schedule_close(schedule, &sweep->query->window);
        for (sweep->step = 0; sweep->step < sweep->query->window.steps; sweep->step++) {
            for (size_t j = 0; j < schedule->ledgers.count; j++) {
                struct usage usage = schedule_usage(schedule, j, sweep->query, sweep->step);
                /* Readings and rows together would count the same GPUs twice. */
                if (usage.gpus > 0 && !(has_readings && *has_readings & 1U << sweep->step))
                    hand_over(sweep, &usage);
            }
        }
    }
}

/* What is on no known node is on no list of nodes. */
static bool is_on_nodelist(const struct telemetry *telemetry, const struct node *node)
{
    return nodelist_has(&telemetry->facts->nodelist, node ? node->name : "");
}

static void sweep_cluster(struct sweep *sweep)
{
    const struct telemetry *telemetry = sweep->telemetry;
    const char *cluster = sweep->query->cluster;
    for (size_t i = 0; i < telemetry->nodes.count; i++) {
        const struct node *node = telemetry->nodes.items[i];
        for (size_t j = 0; node->cluster == cluster && j < node->all_gpus.count; j++)
            sweep_gpu(sweep, node->all_gpus.items[j]);
    }
    for (size_t i = 0; i < telemetry->workloads.count; i++)
        if (telemetry->workloads.items[i]->cluster == cluster &&
            is_on_nodelist(telemetry, telemetry->workloads.items[i]->node))
            sweep_workload(sweep, telemetry->workloads.items[i]);
    if (is_on_nodelist(telemetry, NULL))
        sweep_ledgers(sweep);
}

void telemetry_usage(const struct telemetry *telemetry, struct usage_query *query)
{
    _Static_assert(WINDOW_MAX_STEPS <= 32, "a workload's steps are the bits of a uint32_t");
    struct sweep sweep = {.telemetry = telemetry, .query = query, .arena.parent = telemetry->arena};
    const size_t ids = telemetry->workloads.count + 1;
    sweep.steps_seen = arena_array(&sweep.arena, ids, sizeof *sweep.steps_seen);
    sweep.tally_at = arena_array(&sweep.arena, ids, sizeof *sweep.tally_at);
    if (sweep.steps_seen && sweep.tally_at && !telemetry->arena->failed)
        sweep_cluster(&sweep);
    arena_free(&sweep.arena);
}
