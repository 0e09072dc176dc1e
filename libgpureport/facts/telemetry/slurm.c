/* Joins Slurm's nodes and jobs, and sacct's, to the GPUs. */
#include "facts/slurm.h"

#include "base/limits.h"
#include "base/order.h"
#include "facts/telemetry/join.h"

static const char by_index[] = "owner matched by Slurm's index, which can differ from this one";
static const char unnamed_device[] = "Slurm does not say which GPU a job has";

/* The GPU at an index. One that has no index counts by its position. */
static struct device *gpu_at(const struct node *node, int64_t index)
{
    struct device *by_position = NULL;
    int64_t position = 0;
    for (size_t i = 0; i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (!gpu->listed)
            continue;
        if (gpu->index.known && gpu->index.value == (double)index)
            return gpu;
        if (position++ == index && !gpu->index.known)
            by_position = gpu;
    }
    return by_position;
}

static bool has_other_source(const struct device *gpu)
{
    return gpu->probed || gpu->use->seen_s;
}

static void join_node(struct telemetry *telemetry, const struct slurm_node *record)
{
    /* MIG instances are counted as GPUs too, and do not tell the number of GPUs. */
    for (size_t i = 0; i < record->gpus.count; i++)
        if (mig_profile_slices(text_of(record->gpus.items[i].type)))
            return;
    struct node *node =
        record->gpus.count ? telemetry_node(telemetry, text_of(record->name), TEXT("")) : NULL;
    if (!node)
        return;
    int64_t total = 0;
    for (size_t i = 0; i < record->gpus.count && total <= LIMIT_GPUS_PER_NODE; i++) {
        const struct slurm_gpus *gpus = &record->gpus.items[i];
        total += gpus->count;
        struct device pattern = {.vendor = VENDOR_OTHER};
        gpu_set_model(telemetry, &pattern, gpus->type,
                      facts_origin(telemetry->facts, record->place, 0));
        node_fill(telemetry, node, total, &pattern);
    }
    node->counted = true;
}

/* After the jobs: what the node's own record adds, which is GPUs in use by nobody with a name. */
static void join_node_use(struct telemetry *telemetry, const struct slurm_node *record)
{
    struct node *node = map_get(&telemetry->facts->nodes_by_name, text_of(record->name));
    if (!node || !node->counted)
        return;
    double unplaced = 0;
    bool known = record->gpus.count > 0;
    for (size_t i = 0; i < record->gpus.count; i++) {
        const struct slurm_gpus *gpus = &record->gpus.items[i];
        known &= gpus->used.known && !mig_profile_slices(text_of(gpus->type));
        unplaced += gpus->used.value;
        for (size_t j = 0; known && j < gpus->used_indexes.count; j++) {
            struct device *gpu = gpu_at(node, gpus->used_indexes.items[j]);
            if (gpu && !has_other_source(gpu))
                gpu->allocated = true;
        }
    }
    for (size_t i = 0; i < node->all_gpus.count; i++)
        unplaced -= node->all_gpus.items[i]->allocated;
    node->is_down = record->status == SLURM_OFFLINE;
    for (size_t i = 0; known && i < node->all_gpus.count; i++) {
        struct device *gpu = node->all_gpus.items[i];
        /* A GPU that only a dead node's record speaks of must not pass for free capacity. */
        gpu->owners_known |= !gpu->stale && (!node->is_down || has_other_source(gpu));
        if (unplaced > 0 && !gpu->allocated && !has_other_source(gpu)) {
            gpu->allocated = true;
            unplaced--;
        }
        gpu_note(telemetry, gpu, record->reason);
    }
    if (known && unplaced > 0)
        node_doubt_free_gpus(telemetry, node, unnamed_device);
}

static void add_tenancy(struct telemetry *telemetry, struct device *gpu, struct workload *workload)
{
    const struct tenancy tenancy = {workload, workload->start_s, workload->end_s, false};
    struct gpu_use *use = workload->start_s ? gpu_use_of(telemetry->facts, gpu) : NULL;
    if (use)
        VECTOR_PUSH(telemetry->arena, &use->tenancies, tenancy);
}

static void give_gpu(struct telemetry *telemetry, struct device *gpu, struct workload *workload,
                     bool shared)
{
    add_tenancy(telemetry, gpu, workload);
    if (gpu->use->holdings.count && !shared)
        return;
    gpu_hold(telemetry, gpu, workload, 1);
    gpu_split_equally(gpu);
    if (shared && gpu->mode <= MODE_EXCLUSIVE)
        gpu->mode = MODE_SHARED;
    else if (!gpu->mode)
        gpu->mode = MODE_EXCLUSIVE;
}

static int64_t count_held(const struct node *node, const struct workload *workload)
{
    int64_t count = 0;
    for (size_t i = 0; i < node->all_gpus.count; i++)
        count += gpu_has_holder(node->all_gpus.items[i], workload);
    return count;
}

/* Slurm numbers /dev/nvidiaN. Where the job is seen on a GPU outside its indexes, they differ. */
static bool indexes_agree(const struct node *node, const struct workload *workload,
                          const struct slurm_grant *grant)
{
    int64_t inside = 0;
    for (size_t i = 0; i < grant->indexes.count; i++) {
        const struct device *gpu = gpu_at(node, grant->indexes.items[i]);
        if (gpu && gpu_has_holder(gpu, workload))
            inside++;
        else if (gpu && gpu->use->holdings.count && !grant->shared)
            return false;
    }
    return inside == count_held(node, workload);
}

static void place_by_index(struct telemetry *telemetry, struct node *node,
                           struct workload *workload, const struct slurm_grant *grant)
{
    for (size_t i = 0; i < grant->indexes.count; i++) {
        const int64_t index = grant->indexes.items[i];
        struct device *gpu = gpu_at(node, index);
        if (!gpu && !node->counted && (gpu = telemetry_new_gpu(telemetry, node, VENDOR_OTHER))) {
            gpu->listed = true;
            gpu_set_model(telemetry, gpu, grant->type, (struct origin){0});
        }
        if (!gpu)
            continue;
        if (!has_other_source(gpu))
            gpu->index = reading_of((double)index);
        else if (!gpu_has_holder(gpu, workload) && grant->indexes.count < node_count_listed(node))
            gpu_note(telemetry, gpu, by_index);
        give_gpu(telemetry, gpu, workload, grant->shared);
    }
}

/* Without indexes, GPUs are certain only if the job has them all or nothing tells them apart. */
static void place_by_count(struct telemetry *telemetry, struct node *node,
                           struct workload *workload, int64_t count)
{
    int64_t left = count - count_held(node, workload);
    if (!node->counted)
        node_fill(telemetry, node, (int64_t)node_count_listed(node) + left,
                  &(struct device){.vendor = VENDOR_OTHER});
    const bool takes_all = count >= (int64_t)node_count_listed(node);
    for (size_t i = 0; i < node->all_gpus.count && left > 0; i++) {
        struct device *gpu = node->all_gpus.items[i];
        if (gpu->listed && !gpu->allocated && (takes_all || !gpu_is_identified(gpu))) {
            give_gpu(telemetry, gpu, workload, false);
            left--;
        }
    }
    if (left > 0)
        node_doubt_free_gpus(telemetry, node, unnamed_device);
}

static void describe(struct workload *workload, const struct accounted_job *job)
{
    if (job->account || !workload->project)
        workload->project = job->account ? job->account : job->user;
    workload->user = job->user ? job->user : workload->user;
    workload->pool = job->partition ? job->partition : workload->pool;
    workload->state = job->state;
    workload->start_s = job->start_s;
    workload->end_s = job->end_s;
    if (job->gpus)
        workload->gpus = reading_of((double)job->gpus);
}

/* Exporters and processes know a job by its number, which in an array is not its id. */
static const char *name_of(const struct accounted_job *job)
{
    return job->number ? job->number : job->id;
}

/* Runs come newest first. The newest is the job's own workload, and each other gets a new one. */
static struct workload *run_of(struct telemetry *telemetry, struct workload *job, uint32_t start_s)
{
    const size_t count = job->earlier_runs.count;
    struct workload *oldest = count ? job->earlier_runs.items[count - 1] : job;
    if (!job->node || start_s == oldest->start_s)
        return oldest;
    struct workload *run = ARENA_NEW(telemetry->arena, struct workload);
    if (!run)
        return NULL;
    VECTOR_PUSH(telemetry->arena, &telemetry->workloads, run);
    VECTOR_PUSH(telemetry->arena, &job->earlier_runs, run);
    *run = (struct workload){.id = telemetry->workloads.count,
                             .kind = WORKLOAD_JOB,
                             .cluster = job->cluster,
                             .name = job->name,
                             .project = job->project,
                             .user = job->user,
                             .exported = job->exported};
    return run;
}

static struct workload *workload_on(struct telemetry *telemetry, const char *name,
                                    const struct accounted_job *job, struct node **node)
{
    *node = telemetry_node(telemetry, text_of(name), text_of(job->cluster));
    struct workload *workload = *node
                                    ? telemetry_workload(telemetry, WORKLOAD_JOB, (*node)->cluster,
                                                         text_of(name_of(job)), TEXT(""))
                                    : NULL;
    if (workload && (workload = run_of(telemetry, workload, job->start_s))) {
        describe(workload, job);
        workload->node = *node;
        workload->origin = facts_origin(telemetry->facts, job->place, 0);
    }
    return workload;
}

/* With only a total, Slurm's usual even spread over the nodes. */
static void join_total(struct telemetry *telemetry, const struct accounted_job *job)
{
    const int64_t nodes = (int64_t)job->nodes.count;
    for (int64_t i = 0; i < nodes && !telemetry->facts->context->error; i++) {
        const int64_t count = job->gpus / nodes + (i < job->gpus % nodes);
        struct node *node;
        struct workload *workload = workload_on(telemetry, job->nodes.items[i], job, &node);
        if (!workload || count > LIMIT_GPUS_PER_NODE)
            continue;
        if (job->running)
            place_by_count(telemetry, node, workload, count);
        else if (node->counted && count >= (int64_t)node_count_listed(node))
            for (size_t j = 0; j < node->all_gpus.count; j++)
                add_tenancy(telemetry, node->all_gpus.items[j], workload);
    }
}

static void join_grant(struct telemetry *telemetry, const struct accounted_job *job,
                       const struct slurm_grant *grant)
{
    const bool is_whole = !mig_profile_slices(text_of(grant->type));
    for (size_t i = 0; i < grant->nodes.count && !telemetry->facts->context->error; i++) {
        struct node *node;
        struct workload *workload = workload_on(telemetry, grant->nodes.items[i], job, &node);
        if (!workload)
            return;
        if (is_whole && grant->indexes.count && indexes_agree(node, workload, grant))
            place_by_index(telemetry, node, workload, grant);
        else if (is_whole && !grant->shared && grant->count <= LIMIT_GPUS_PER_NODE)
            place_by_count(telemetry, node, workload, grant->count);
        else if (!count_held(node, workload))
            node_doubt_free_gpus(telemetry, node, unnamed_device);
    }
}

static void join_job(struct telemetry *telemetry, const struct slurm_job *listed, bool by_grants)
{
    if (!listed->running || (listed->grants.count > 0) != by_grants)
        return;
    const struct accounted_job job = {
        .id = listed->id,
        .number = listed->number,
        .account = listed->account,
        .user = listed->user,
        .partition = listed->partition,
        .state = listed->state,
        .nodes = listed->nodes,
        .gpus = (int64_t)fmin(listed->gpus.value, LIMIT_GPUS),
        .start_s = telemetry_time(listed->start_s.value),
        .end_s = TIME_OPEN,
        .running = true,
    };
    for (size_t i = 0; i < listed->grants.count; i++)
        join_grant(telemetry, &job, &listed->grants.items[i]);
    if (!by_grants && job.gpus > 0)
        join_total(telemetry, &job);
}

static int compare_runs(const void *left, const void *right)
{
    const struct accounted_job *a = *(const struct accounted_job *const *)left;
    const struct accounted_job *b = *(const struct accounted_job *const *)right;
    int order = string_compare_natural(name_of(a), name_of(b));
    order = order ? order : ORDER(b->start_s, a->start_s);
    order = order ? order : string_compare_natural(a->cluster, b->cluster);
    return order ? order : string_compare_natural(a->id, b->id);
}

/* sacct's runs, but for the one that a listing has shown running. */
static void join_accounted_jobs(struct telemetry *telemetry, const struct slurm *slurm)
{
    VECTOR(const struct accounted_job *) runs = {0};
    for (size_t i = 0; i < telemetry->accounted_jobs.entries.count; i++)
        VECTOR_PUSH(telemetry->arena, &runs, telemetry->accounted_jobs.entries.items[i].value);
    VECTOR_SORT(&runs, compare_runs);
    for (size_t i = 0; i < runs.count; i++) {
        const struct accounted_job *run = runs.items[i], *later = i ? runs.items[i - 1] : NULL;
        const struct slurm_job *listed = slurm_find_job(slurm, text_of(run->id));
        const bool is_listed =
            listed && listed->running && (listed->grants.count || listed->gpus.value > 0);
        const bool ran_again =
            (later && later->id == run->id && later->cluster == run->cluster) ||
            (is_listed && run->end_s && run->end_s <= telemetry_time(listed->start_s.value));
        if (ran_again ? !run->start_s : is_listed)
            continue;
        if (ran_again && run->running)
            context_warn(telemetry->facts->context, run->place,
                         "job %s started again, so this run is left out; 'sacct -D' shows its end",
                         run->id);
        else
            join_total(telemetry, run);
    }
    VECTOR_RELEASE(telemetry->arena, &runs);
}

/* A listing of jobs speaks for the nodes that it names: their other GPUs are free. */
static void trust_listing(struct telemetry *telemetry, const struct slurm_job *job)
{
    for (size_t i = 0; job->running && job->detailed && i < job->nodes.count; i++) {
        const struct node *node =
            map_get(&telemetry->facts->nodes_by_name, text_of(job->nodes.items[i]));
        for (size_t j = 0; node && j < node->all_gpus.count; j++)
            node->all_gpus.items[j]->owners_known |= !node->all_gpus.items[j]->stale;
    }
}

/* Gives the jobs that exporters and processes name their account, even if they had no GRES. */
static void describe_named_jobs(struct telemetry *telemetry)
{
    for (size_t i = 0; i < telemetry->workloads.count; i++) {
        struct workload *workload = telemetry->workloads.items[i];
        const struct slurm_job *job =
            workload->kind == WORKLOAD_JOB && !workload->node
                ? slurm_find_job(telemetry->facts->slurm, text_of(workload->name))
                : NULL;
        if (job)
            describe(workload, &(struct accounted_job){.account = job->account,
                                                       .user = job->user,
                                                       .partition = job->partition,
                                                       .state = job->state});
    }
}

void join_slurm(struct telemetry *telemetry)
{
    const struct slurm none = {0};
    const struct slurm *slurm = telemetry->facts->slurm ? telemetry->facts->slurm : &none;
    if (telemetry->arena->failed)
        return;
    for (size_t i = 0; i < slurm->nodes.count; i++)
        join_node(telemetry, slurm->nodes.items[i]);
    for (size_t i = 0; i < slurm->jobs.count; i++)
        trust_listing(telemetry, slurm->jobs.items[i]);
    /* Jobs whose GPUs are named go first, so that the others take what is left. */
    for (int by_grants = 1; by_grants >= 0; by_grants--)
        for (size_t i = 0; i < slurm->jobs.count; i++)
            join_job(telemetry, slurm->jobs.items[i], by_grants);
    join_accounted_jobs(telemetry, slurm);
    for (size_t i = 0; i < slurm->nodes.count; i++)
        join_node_use(telemetry, slurm->nodes.items[i]);
    describe_named_jobs(telemetry);
}
