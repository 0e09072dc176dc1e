/* What runs on a node: whoever holds its GPUs, and Slurm's other jobs there. */
#include "facts/slurm.h"
#include "facts/telemetry.h"
#include "sections/node/dossier.h"

typedef VECTOR(const struct slurm_job *) job_vector;

struct job {
    const char *name, *kind, *project, *state;
    uint32_t start_s;
    string_vector gpus;
    struct place place;
};

void dossiers_index_jobs(struct dossiers *dossiers)
{
    const struct slurm *slurm = dossiers->facts->slurm;

    for (size_t i = 0; slurm && i < slurm->jobs.count; i++) {
        const struct slurm_job *job = slurm->jobs.items[i];
        for (size_t j = 0; j < job->nodes.count; j++) {
            job_vector *jobs = map_ensure(dossiers->scratch, &dossiers->jobs_by_node,
                                          text_of(job->nodes.items[j]), sizeof *jobs);
            if (jobs)
                VECTOR_PUSH(dossiers->scratch, jobs, job);
        }
    }
}

/* Where an exporter or the collector named it as this GPU's owner. */
static struct place place_of(const struct facts *facts, const struct device *gpu,
                             const struct workload *workload)
{
    for (size_t i = 0; i < gpu->use->tracks.count; i++) {
        const struct track *track = gpu->use->tracks.items[i];
        if (track->key.workload == workload && track->key.feed)
            return (struct place){
                facts_source(facts, (struct origin){.source = track->key.feed->source}),
                track->newest_line[METRIC_UTILIZATION]};
    }
    return (struct place){0};
}

static void gather_holders(struct arena *arena, struct map *jobs, const struct facts *facts,
                           const struct device *gpu)
{
    static const char *const kinds[] = {
        [WORKLOAD_POD] = "pod", [WORKLOAD_JOB] = "job", [WORKLOAD_PROCESS] = "process"};

    for (size_t i = 0; i < gpu->use->holdings.count; i++) {
        const struct workload *holder = gpu->use->holdings.items[i].workload;
        struct buffer text = {.arena = arena};
        buffer_format(&text, "%s %s", holder->name,
                      holder->kind == WORKLOAD_PROCESS && holder->project ? holder->project : "");
        struct job *job = map_ensure(arena, jobs, buffer_text(&text), sizeof *job);
        if (!job)
            return;
        if (!job->name)
            *job = (struct job){holder->name,    kinds[holder->kind],
                                holder->project, holder->state,
                                holder->start_s, .place = place_of(facts, gpu, holder)};
        buffer_clear(&text);
        device_write_subject(&text, gpu);
        VECTOR_PUSH(arena, &job->gpus, buffer_string(&text));
    }
}

/* A holder is named by the job's number, which in an array is not its id. */
static void gather_slurm_job(struct arena *arena, struct map *jobs, const struct slurm_job *listed)
{
    const char *number = listed->number ? listed->number : listed->id;
    struct job *job =
        map_ensure(arena, jobs, text_of(arena_printf(arena, "%s ", number)), sizeof *job);

    if (job && !job->name)
        *job = (struct job){number, "job", listed->account ? listed->account : listed->user,
                            listed->state, .start_s = telemetry_time(listed->start_s.value)};
    if (job)
        job->place = listed->place;
}

static void add_job(struct dossiers *dossiers, gpureport_block *table, const struct job *job)
{
    gpureport_block *row = gpureport_add_row(table);

    gpureport_put_text(row, "name", job->name);
    gpureport_put_text(row, "kind", job->kind);
    gpureport_put_text(row, "project", job->project);
    gpureport_put_text(row, "state", job->state);
    put_time(row, "started", &dossiers->spare, job->start_s);
    gpureport_put_list(row, "gpus", job->gpus.items, job->gpus.count);
    dossier_put_place(dossiers, row, job->place);
}

void dossier_add_jobs(struct dossiers *dossiers, const struct assessment *assessment,
                      gpureport_block *out)
{
    const struct scheduling *slurm = assessment->scheduling[SCHEDULER_SLURM];
    const job_vector *listed =
        map_get(&dossiers->jobs_by_node, text_of(slurm ? slurm->name : assessment->name));
    gpureport_block *table = dossier_add_origin_columns(
        add_table(out, "jobs", "Jobs",
                  HEADINGS({"name", "Name", NULL}, {"kind", "Kind", NULL},
                           {"project", "Project", NULL}, {"state", "State", NULL},
                           {"started", "Started", NULL}, {"gpus", "GPUs", NULL})),
        false);
    struct arena arena = {.parent = dossiers->scratch};
    struct map jobs = {0};
    const struct device *gpu = NULL;

    for (size_t cursor = 0;
         assessment->node && (gpu = node_next_device(assessment->node, &cursor));)
        gather_holders(&arena, &jobs, dossiers->facts, gpu);
    for (size_t i = 0; listed && i < listed->count; i++)
        gather_slurm_job(&arena, &jobs, listed->items[i]);
    for (size_t i = 0; i < jobs.entries.count && !arena.failed; i++)
        add_job(dossiers, table, jobs.entries.items[i].value);
    arena_free(&arena);
}
