/* Draws the conclusions from Slurm's records: what is free, and which nodes jobs and blocks hold.
 */
#include "base/hostlist.h"
#include "base/limits.h"
#include "facts/slurm.h"

/* A few short lines could otherwise name nodes until memory runs out. */
#define MAX_NAMES_EXPANDED (4 * (size_t)LIMIT_NODES)

static int compare_names(const void *a, const void *b)
{
    return string_compare_natural(*(const char *const *)a, *(const char *const *)b);
}

static int compare_nodes(const void *a, const void *b)
{
    const struct slurm_node *const *left = a, *const *right = b;
    return string_compare_natural((*left)->name, (*right)->name);
}

static int compare_jobs(const void *a, const void *b)
{
    const struct slurm_job *const *left = a, *const *right = b;
    const int order = string_compare_natural((*left)->id, (*right)->id);
    return order ? order : string_compare_natural((*left)->number, (*right)->number);
}

static int compare_blocks(const void *a, const void *b)
{
    const struct slurm_block *const *left = a, *const *right = b;
    return string_compare_natural((*left)->name, (*right)->name);
}

/* Slurm can allocate more than there is: with oversubscription, or after memory was lowered. */
static struct reading what_is_left(struct reading all, struct reading taken)
{
    return all.known && taken.known ? reading_of(fmax(all.value - taken.value, 0))
                                    : (struct reading){0};
}

/* A completing job has given back its resources, but sinfo's "completing" can hide other jobs. */
static bool has_no_job(const struct slurm_node *node)
{
    return node->state.base == SLURM_BASE_IDLE && node->allocated_cpus.known &&
           node->allocated_cpus.value == 0;
}

/* A cluster has few kinds of node and few ways to use their GPUs, so most nodes share a result. */
static void share_gpus(struct context *context, struct map *derived, struct slurm_node *node)
{
    const char *const inputs[] = {node->gres, node->gres_used, node->tres, node->tres_used,
                                  has_no_job(node) ? node->gres : NULL};
    struct map_entry *entry =
        map_add(&context->arena, derived, (struct text){(const char *)inputs, sizeof inputs});
    const struct slurm_node *alike = entry ? entry->value : NULL;
    if (alike) {
        node->gres = alike->gres;
        node->gpus = alike->gpus;
        node->free_gpus = alike->free_gpus;
    } else if (entry) {
        slurm_derive_gpus(context, node, has_no_job(node));
        entry->value = node;
    }
}

static void derive_node(struct slurm_node *node)
{
    if (slurm_state_is_empty(node->state)) {
        node->allocated_cpus = reading_of(node->allocated_cpus.value);
        node->allocated_mb = reading_of(node->allocated_mb.value);
    }
    const struct reading usable_mb =
        what_is_left(node->memory_mb, reading_of(node->system_memory_mb.value));
    node->usable_cpus = node->effective_cpus.value > 0 ? node->effective_cpus : node->cpus;
    node->free_cpus = what_is_left(node->usable_cpus, node->allocated_cpus);
    node->free_mb = what_is_left(usable_mb, node->allocated_mb);

    const bool no_cpu = node->free_cpus.known ? node->free_cpus.value == 0
                                              : node->state.base == SLURM_BASE_ALLOCATED;
    const bool no_memory = node->free_mb.known && node->free_mb.value == 0;
    node->status = slurm_state_status(node->state, no_cpu || no_memory);
    VECTOR_SORT(&node->partitions, compare_names);
}

/* Like hostlist_expand(). */
static const char *expand(struct facts *facts, struct place place, struct text list,
                          string_vector *names)
{
    if (list.size == 0 || context_status(facts->context))
        return NULL;
    const char *fault = hostlist_expand(&facts->context->arena, list, names);
    facts->slurm->names_expanded += names->count;
    if (facts->slurm->names_expanded > MAX_NAMES_EXPANDED)
        context_fail_at(facts->context, -E2BIG, place,
                        "Slurm's jobs and blocks name more than %zu nodes", MAX_NAMES_EXPANDED);
    return fault;
}

/* Reads "HOSTLIST GRES". */
static bool add_grants(struct facts *facts, struct slurm_job *job, struct text line)
{
    struct context *context = facts->context;
    struct text hosts = line, list = {0};
    string_vector nodes = {0};
    struct gres entry;
    enum gres_result result = GRES_END;
    text_split(line, " ", &hosts, &list);
    while ((result = gres_next(&list, &entry)) == GRES_FOUND) {
        if (entry.count == 0)
            continue;
        if (nodes.count == 0 && expand(facts, job->place, hosts, &nodes))
            return false;
        struct slurm_grant grant = {.nodes = nodes, .count = entry.count, .shared = entry.shared};
        if (entry.type.size)
            grant.type = context_intern(context, entry.type);
        if (gres_indexes(&context->arena, &entry, &grant.indexes) && grant.indexes.count &&
            !entry.shared)
            grant.count = (int64_t)grant.indexes.count; /* old releases print no count */
        VECTOR_PUSH(&context->arena, &job->grants, grant);
    }
    return result == GRES_END;
}

static void derive_job(struct facts *facts, struct slurm_job *job)
{
    job->running = string_equal(job->state, "RUNNING");
    if (!job->running)
        return;
    const char *fault = expand(facts, job->place, text_of(job->node_list), &job->nodes);
    if (fault) {
        slurm_lose(facts, job->place, "job", text_of(job->id), fault);
        return;
    }
    struct text lines = text_of(job->detail);
    job->detailed = job->detail != NULL;
    for (struct text line; job->detailed && lines.size && text_next(&lines, '\n', &line);)
        job->detailed = add_grants(facts, job, line);
    if (job->grants.count == 0 && job->gpus.value > 0)
        job->detailed = false;
    if (!job->detailed)
        job->grants.count = 0;
}

static void derive_block(struct facts *facts, struct slurm_block *block)
{
    const char *fault = expand(facts, block->place, text_of(block->node_list), &block->nodes);
    if (fault) {
        block->unreadable = true;
        slurm_lose(facts, block->place, "block", text_of(block->name), fault);
    }
    const struct slurm_block *rival = NULL;
    size_t kept = 0;
    for (size_t i = 0; i < block->nodes.count; i++) {
        const char *name = block->nodes.items[i];
        struct map_entry *entry =
            map_add(&facts->context->arena, &facts->slurm->blocks_by_node, text_of(name));
        if (entry && !entry->value) {
            entry->value = block;
            block->nodes.items[kept++] = name;
        } else if (entry && entry->value != block) {
            rival = entry->value;
        }
    }
    block->nodes.count = kept;
    VECTOR_SORT(&block->nodes, compare_names);
    if (rival)
        context_warn(facts->context, block->place,
                     "blocks %s and %s share nodes, which count in %s", block->name, rival->name,
                     rival->name);
}

static void report_refusal(struct facts *facts)
{
    const struct slurm *slurm = facts->slurm;
    if (!facts->nodes.count && !facts->telemetry && !slurm->nodes.count && !slurm->blocks.count) {
        context_fail_at(facts->context, -EBADMSG, slurm->refusal_place, "%s", slurm->refusal);
        return;
    }
    context_warn(facts->context, slurm->refusal_place, "%s", slurm->refusal);
    facts_add_gap(facts, TEXT("a listing of Slurm's nodes could not be read"));
}

void slurm_merge(struct facts *facts)
{
    struct slurm *slurm = facts->slurm;
    struct context *context = facts->context;
    if (!slurm || context_status(context))
        return;
    if (slurm->refusal)
        report_refusal(facts);

    VECTOR_SORT(&slurm->nodes, compare_nodes);
    struct map derived = {0};
    for (size_t i = 0; i < slurm->nodes.count; i++) {
        derive_node(slurm->nodes.items[i]);
        share_gpus(context, &derived, slurm->nodes.items[i]);
    }
    VECTOR_SORT(&slurm->jobs, compare_jobs);
    for (size_t i = 0; i < slurm->jobs.count; i++)
        derive_job(facts, slurm->jobs.items[i]);
    VECTOR_SORT(&slurm->blocks, compare_blocks);
    for (size_t i = 0; i < slurm->blocks.count; i++) {
        slurm->blocks.items[i]->index = i;
        derive_block(facts, slurm->blocks.items[i]);
    }
}
