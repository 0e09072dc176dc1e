/* Gathers the records of Slurm's commands into one node, job or block each. */
#include "facts/slurm.h"

#include "base/limits.h"

#define MAX_PARTITIONS_PER_NODE 1024

struct slurm *slurm_facts(struct facts *facts)
{
    if (!facts->slurm)
        facts->slurm = ARENA_NEW(&facts->context->arena, struct slurm);
    return facts->slurm;
}

const struct slurm_node *slurm_find_node(const struct slurm *slurm, struct text name)
{
    return slurm ? map_get(&slurm->nodes_by_name, name) : NULL;
}

const struct slurm_job *slurm_find_job(const struct slurm *slurm, struct text id)
{
    return slurm ? map_get(&slurm->jobs_by_id, id) : NULL;
}

const struct slurm_block *slurm_block_of(const struct slurm *slurm, const char *node)
{
    return slurm ? map_get(&slurm->blocks_by_node, text_of(node)) : NULL;
}

bool slurm_node_is_in(const struct slurm_node *node, const char *partitions)
{
    struct text rest = text_of(partitions);
    for (struct text name; text_next(&rest, ',', &name);)
        for (size_t i = 0; i < node->partitions.count; i++)
            if (text_is_nocase(text_trim(name), node->partitions.items[i]))
                return true;
    return false;
}

void slurm_refuse(struct facts *facts, struct place place, const char *refusal)
{
    struct slurm *slurm = slurm_facts(facts);
    facts->recognised = true; /* so that this message is given, not a general one */
    if (slurm && !slurm->refusal) {
        slurm->refusal = refusal;
        slurm->refusal_place = place;
    }
}

void slurm_lose(struct facts *facts, struct place place, const char *kind, struct text name,
                const char *why)
{
    context_warn(facts->context, place, "Slurm %s '%.*s' is left out: %s", kind,
                 TEXT_ARGS(text_head(name, LIMIT_NODE_NAME_BYTES)), why);
    facts_add_gap(facts, TEXT("some of Slurm's output could not be read"));
}

static bool is_placeholder(struct text text)
{
    return text.size == 0 || text_is(text, "(null)") || text_is_nocase(text, "N/A") ||
           text_is(text, "None") || text_is(text, "n/s");
}

/* A placeholder becomes `none`; text that was not printed changes nothing. */
static void update_text(struct context *context, const char **field, struct text text,
                        const char *none)
{
    if (text.data)
        *field = is_placeholder(text) ? none : context_intern(context, text);
}

static void update_reading(struct reading *field, struct reading reading)
{
    if (reading.known)
        *field = reading;
}

static bool readings_differ(struct reading a, struct reading b)
{
    return a.known && b.known && a.value != b.value;
}

/* Whether jobs came or went between the node's last record and this one. */
static bool use_changed(const struct slurm_node *node, const struct slurm_node_record *record)
{
    return slurm_state_is_allocated(node->state) != slurm_state_is_allocated(record->state) ||
           readings_differ(node->allocated_cpus, record->allocated_cpus) ||
           readings_differ(node->allocated_mb, record->allocated_mb) ||
           (node->tres_used && record->tres_used.size &&
            !text_is(record->tres_used, node->tres_used));
}

static void add_partition(struct context *context, struct slurm_node *node, struct text name)
{
    const char *partition = context_intern(context, name);
    for (size_t i = 0; i < node->partitions.count; i++)
        if (node->partitions.items[i] == partition)
            return;
    if (node->partitions.count == MAX_PARTITIONS_PER_NODE)
        context_fail_at(context, -E2BIG, node->place, "Slurm node %s is in more than %d partitions",
                        node->name, MAX_PARTITIONS_PER_NODE);
    else if (partition)
        VECTOR_PUSH(&context->arena, &node->partitions, partition);
}

static void update_partitions(struct context *context, struct slurm_node *node,
                              const struct slurm_node_record *record)
{
    struct text list = record->partitions;
    if (list.data && !record->some_partitions)
        node->partitions.count = 0;
    for (struct text name; list.size && text_next(&list, ',', &name);) {
        text_chop(&name, "*"); /* marks the default one */
        if (!is_placeholder(name))
            add_partition(context, node, name);
    }
}

static struct slurm_node *ensure_node(struct facts *facts, struct text name, struct place place)
{
    struct context *context = facts->context;
    struct slurm *slurm = slurm_facts(facts);
    struct map_entry *entry = slurm ? map_add(&context->arena, &slurm->nodes_by_name, name) : NULL;
    if (!entry || entry->value)
        return entry ? entry->value : NULL;
    if (slurm->nodes.count == LIMIT_NODES) {
        context_fail_at(context, -E2BIG, place, "more than %d Slurm nodes", LIMIT_NODES);
        return NULL;
    }
    struct slurm_node *node = ARENA_NEW(&context->arena, struct slurm_node);
    if (node) {
        node->name = entry->key.data;
        entry->value = node;
        VECTOR_PUSH(&context->arena, &slurm->nodes, node);
    }
    return node;
}

/* "25.11.2". The controller is never older than a node. */
static void note_release(struct slurm *slurm, struct text version)
{
    int64_t year, month;

    if (slurm && number_take_int(&version, &year) && text_skip(&version, ".") &&
        number_take_int(&version, &month) && year > 0 && year < 100 && month > 0 && month <= 12 &&
        year * 100 + month > slurm->release)
        slurm->release = (int)(year * 100 + month);
}

void slurm_add_node(struct facts *facts, struct text name, const struct slurm_node_record *record)
{
    note_release(slurm_facts(facts), record->version);
    struct context *context = facts->context;
    if (name.size == 0 || name.size > LIMIT_NODE_NAME_BYTES) {
        slurm_lose(facts, record->place, "node", name, "that is not a node's name");
        return;
    }
    struct slurm_node *node = ensure_node(facts, name, record->place);
    if (!node)
        return;
    if (use_changed(node, record)) {
        node->allocated_cpus = node->allocated_mb = (struct reading){0};
        node->gres_used = node->tres_used = NULL;
    }
    if (readings_differ(node->cpus, record->cpus))
        node->effective_cpus = (struct reading){0};

    const struct slurm_state old = node->state;
    node->place = record->place;
    node->state = record->state;
    if (record->brief_state)
        slurm_state_keep_reservation(&node->state, old);
    if (slurm_state_status(node->state, false) != SLURM_OFFLINE)
        node->reason = NULL;
    update_text(context, &node->reason,
                text_is_nocase(record->reason, "none") ? TEXT("") : record->reason, NULL);
    update_partitions(context, node, record);
    update_reading(&node->cpus, record->cpus);
    update_reading(&node->effective_cpus, record->effective_cpus);
    update_reading(&node->allocated_cpus, record->allocated_cpus);
    update_reading(&node->memory_mb, record->memory_mb);
    update_reading(&node->system_memory_mb, record->system_memory_mb);
    update_reading(&node->allocated_mb, record->allocated_mb);
    update_text(context, &node->gres, record->gres, "");
    update_text(context, &node->gres_used, record->gres_used, "");
    update_text(context, &node->tres, record->tres, "");
    update_text(context, &node->tres_used, record->tres_used, "");
}

static void index_job(struct arena *arena, struct slurm *slurm, struct text key,
                      struct slurm_job *job)
{
    struct map_entry *entry = key.size ? map_add(arena, &slurm->jobs_by_id, key) : NULL;
    if (entry)
        entry->value = job;
}

/* squeue calls a task of an array either "15_1" or "16"; a record with both ties them together. */
static struct slurm_job *ensure_job(struct facts *facts, const struct slurm_job_record *record)
{
    struct context *context = facts->context;
    struct slurm *slurm = slurm_facts(facts);
    if (!slurm)
        return NULL;
    slurm->jobs_listed = true;
    struct slurm_job *job = map_get(&slurm->jobs_by_id, record->id);
    if (!job && record->number.size)
        job = map_get(&slurm->jobs_by_id, record->number);
    if (!job) {
        job = ARENA_NEW(&context->arena, struct slurm_job);
        if (!job)
            return NULL;
        VECTOR_PUSH(&context->arena, &slurm->jobs, job);
    }
    if (!job->id || record->number.size)
        job->id = context_intern(context, record->id);
    index_job(&context->arena, slurm, record->id, job);
    index_job(&context->arena, slurm, record->number, job);
    return job;
}

void slurm_add_job(struct facts *facts, const struct slurm_job_record *record)
{
    struct context *context = facts->context;
    struct slurm_job *job = ensure_job(facts, record);
    if (!job)
        return;
    const char *old_nodes = job->node_list;
    update_text(context, &job->node_list, record->node_list, NULL);
    if (job->node_list != old_nodes) { /* it started, or was requeued or resized */
        job->detail = NULL;
        job->start_s = job->gpus = (struct reading){0};
    }
    job->place = record->place;
    update_text(context, &job->number, record->number, NULL);
    update_text(context, &job->name, record->name, NULL);
    update_text(context, &job->state, record->state, NULL);
    update_text(context, &job->user, record->user, NULL);
    update_text(context, &job->account, record->account, NULL);
    update_text(context, &job->partition, record->partition, NULL);
    update_text(context, &job->detail, record->detail, "");
    update_reading(&job->start_s, record->start_s);
    update_reading(&job->gpus, record->gpus);
}

void slurm_add_block_size(struct slurm *slurm, struct reading size)
{
    for (int level = 1; slurm->block_size && level < 32; level++)
        if (ldexp((double)slurm->block_size, level) == size.value)
            slurm->block_levels |= UINT32_C(1) << level;
}

void slurm_add_block(struct facts *facts, struct place place, struct text name,
                     struct text node_list, struct reading position)
{
    struct context *context = facts->context;
    struct slurm *slurm = slurm_facts(facts);
    struct slurm_block *block =
        slurm ? map_ensure(&context->arena, &slurm->blocks_by_name, name, sizeof *block) : NULL;
    if (!block)
        return;
    if (!block->name) {
        block->name = context_intern(context, name);
        block->position = slurm->blocks.count;
        VECTOR_PUSH(&context->arena, &slurm->blocks, block);
    }
    if (position.known)
        block->position = (size_t)position.value;
    block->place = place;
    block->node_list = is_placeholder(node_list) ? NULL : context_intern(context, node_list);
}
