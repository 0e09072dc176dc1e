/* The --json output of scontrol, squeue and sinfo, whose shapes differ from release to release. */
#include "base/hostlist.h"
#include "parse/slurm/fields.h"

/* A plain number, or {"set": true, "infinite": false, "number": 7}. */
static struct reading number_of(struct json_object *object, const char *key)
{
    struct json_object *value = json_member(object, key), *set = json_member(value, "set");
    if (set)
        value = json_object_get_boolean(set) ? json_member(value, "number") : NULL;
    const struct reading number = json_reading(value);
    return number.value >= 0 && number.value <= (double)FIELD_MAX_AMOUNT ? number
                                                                         : (struct reading){0};
}

/* Its data is NULL only if the member is missing: null stands for none. */
static struct text text_of_member(struct json_object *object, const char *key)
{
    struct json_object *value = NULL;
    if (!json_object_is_type(object, json_type_object) ||
        !json_object_object_get_ex(object, key, &value))
        return (struct text){0};
    return json_text(value).data ? json_text(value) : TEXT("");
}

/* Appends a string, or an array's strings. */
static void join(struct buffer *out, struct json_object *value, char separator)
{
    const size_t count = json_text(value).size ? 1 : json_length(value);
    for (size_t i = 0; i < count; i++) {
        if (out->size)
            buffer_add_byte(out, separator);
        buffer_add(out, json_text(json_text(value).size ? value : json_element(value, i)));
    }
}

/* 22.05 shows the CPUs that are not kept for the system only in its TRES, "cpu=46,mem=250G". */
static struct reading effective_cpus_of(struct json_object *node)
{
    const struct reading cpus = number_of(node, "effective_cpus");
    struct text tres = json_text(json_member(node, "tres"));
    return cpus.known || !text_skip(&tres, "cpu=")
               ? cpus
               : field_amount(text_head(tres, text_find_byte(tres, ',')));
}

static bool read_node(struct parse *parse, struct arena *scratch, struct json_object *node)
{
    const struct text name = json_text(json_member(node, "name"));
    if (name.size == 0 || !json_member(node, "state") || !json_member(node, "real_memory"))
        return false;
    struct buffer state = {.arena = scratch}, partitions = {.arena = scratch};
    join(&state, json_member(node, "state"), '+');
    join(&state, json_member(node, "state_flags"), '+');
    join(&partitions, json_member(node, "partitions"), ',');
    struct slurm_node_record record = {
        .place = parse->place,
        .reason = text_of_member(node, "reason"),
        .partitions = buffer_text(&partitions),
        .cpus = number_of(node, "cpus"),
        .effective_cpus = effective_cpus_of(node),
        .allocated_cpus = number_of(node, "alloc_cpus"),
        .memory_mb = number_of(node, "real_memory"),
        .system_memory_mb = number_of(node, "specialized_memory"),
        .allocated_mb = number_of(node, "alloc_memory"),
        .gres = text_of_member(node, "gres"),
        .gres_used = text_of_member(node, "gres_used"),
        .tres = text_of_member(node, "tres"),
        .tres_used = text_of_member(node, "tres_used"),
        .version = text_of_member(node, "version"),
    };
    field_node_state(parse, name, buffer_text(&state), &record);
    slurm_add_node(parse->facts, name, &record);
    return true;
}

static struct text digits_of(struct arena *scratch, struct reading number)
{
    return number.known ? text_of(arena_printf(scratch, "%.0f", number.value)) : (struct text){0};
}

/* A job outside any array or heterogeneous job has 0 as the id of one. */
static struct text id_of(struct arena *scratch, struct json_object *job, const char *key)
{
    const struct reading id = number_of(job, key);
    return id.value > 0 ? digits_of(scratch, id) : (struct text){0};
}

/* "gres_detail" has an entry for each of the job's nodes, or none at all. */
static struct text detail_of(struct arena *scratch, struct json_object *job, struct text node_list)
{
    struct json_object *entries = json_member(job, "gres_detail");
    string_vector nodes = {0};
    struct buffer lines = {.arena = scratch};
    if (json_length(entries) == 0)
        return entries ? TEXT("") : (struct text){0};
    if (hostlist_expand(scratch, node_list, &nodes) || nodes.count != json_length(entries))
        return (struct text){0};
    for (size_t i = 0; i < nodes.count; i++)
        buffer_printf(&lines, "%s %.*s\n", nodes.items[i],
                      TEXT_ARGS(json_text(json_element(entries, i))));
    return buffer_text(&lines);
}

/* Flags such as COMPLETING follow the base state, and squeue shows them in its place. */
static struct text state_of(struct json_object *job)
{
    struct json_object *state = json_member(job, "job_state");
    for (size_t i = json_length(state); i > 0; i--)
        if (field_job_state(json_text(json_element(state, i - 1))))
            return json_text(json_element(state, i - 1));
    return json_text(state);
}

static bool read_job(struct parse *parse, struct arena *scratch, struct json_object *job)
{
    const struct text pending_tasks = json_text(json_member(job, "array_task_string"));
    const struct job_id_parts parts = {
        .number = id_of(scratch, job, "job_id"),
        .array = id_of(scratch, job, "array_job_id"),
        .array_tasks = pending_tasks.size ? pending_tasks
                                          : digits_of(scratch, number_of(job, "array_task_id")),
        .leader = id_of(scratch, job, "het_job_id"),
        .offset = digits_of(scratch, number_of(job, "het_job_offset")),
    };
    if (parts.number.size == 0 || !json_member(job, "job_state"))
        return false;
    struct buffer id = {.arena = scratch};
    const struct reading start_s = number_of(job, "start_time");
    const struct slurm_job_record record = {
        .place = parse->place,
        .id = field_job_id(&id, &parts),
        .number = parts.number,
        .name = text_of_member(job, "name"),
        .state = state_of(job),
        .user = text_of_member(job, "user_name"),
        .account = text_of_member(job, "account"),
        .partition = text_of_member(job, "partition"),
        .node_list = text_of_member(job, "nodes"),
        .detail = detail_of(scratch, job, text_of_member(job, "nodes")),
        .start_s = start_s.value > 0 ? start_s : (struct reading){0},
        .gpus = tres_gpus(text_of_member(job, "tres_alloc_str")),
    };
    slurm_add_job(parse->facts, &record);
    return true;
}

static bool read_item(struct parse *parse, struct json_item *item)
{
    /* Its groups hide flags and give the allocated memory of one node for all. */
    if (text_is(item->path, "sinfo[]"))
        slurm_refuse(parse->facts, parse->place,
                     "this release's 'sinfo --json' has figures for groups of nodes, not for each "
                     "node; use 'scontrol --json show node' or 'scontrol -d show node'");
    const bool is_node = text_is(item->path, "nodes[]");
    if (!is_node && !text_is(item->path, "jobs[]"))
        return false;
    struct arena scratch = {.parent = &parse->context->arena};
    struct json_object *tree = json_item_tree(item);
    const bool taken = is_node ? read_node(parse, &scratch, tree) : read_job(parse, &scratch, tree);
    arena_free(&scratch);
    return taken;
}

const struct parser slurm_json_parser = {.json_item = read_item};
