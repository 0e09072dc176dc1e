/* Picks nodes by partition, GPU type, status and name, or by what a job needs. */
#include "base/hostlist.h"
#include "base/limits.h"
#include "base/options.h"
#include "sections/cluster/cluster.h"

#define MAX_JOB_MB 1e12

static void read_statuses(struct context *context, struct cluster_filter *filter)
{
    const char *option = option_text(context, "cluster.status");
    struct text list = text_of(option);
    for (struct text name; option && text_next(&list, ',', &name);) {
        enum slurm_status status = SLURM_IDLE;
        while (status < SLURM_STATUS_COUNT &&
               !text_is_nocase(text_trim(name), slurm_status_name(status)))
            status++;
        if (status == SLURM_STATUS_COUNT)
            context_fail(context, -EINVAL,
                         "cluster.status: '%.*s' is not idle, running, busy, offline or reserved",
                         TEXT_ARGS(name));
        filter->statuses |= UINT32_C(1) << status;
    }
}

/* As sbatch takes it: "2" or "A100:2". */
static void read_job_gpus(struct context *context, struct cluster_filter *filter)
{
    const char *option = option_text(context, "cluster.gpus");
    if (!option)
        return;
    struct text count = text_of(option), type = {0};
    text_skip(&count, "gpu:");
    if (text_split(count, ":", &type, &count) && type.size)
        filter->job_gpu_type = context_intern(context, type);
    if (!number_parse_int(count, &filter->job_gpus) || filter->job_gpus < 1 ||
        filter->job_gpus > LIMIT_GPUS_PER_NODE)
        context_fail(context, -EINVAL,
                     "cluster.gpus: '%s' is not COUNT or TYPE:COUNT, as in A100:2", option);
}

/* As sbatch takes it: megabytes, unless a unit follows. */
static void read_job_memory(struct context *context, struct cluster_filter *filter)
{
    static const struct {
        const char *names[3];
        double mb;
    } units[] = {
        {{"", "", ""}, 1},
        {{"M", "MB", "MiB"}, 1},
        {{"G", "GB", "GiB"}, 1024},
        {{"T", "TB", "TiB"}, 1024 * 1024},
    };
    const char *option = option_text(context, "cluster.mem");
    struct text unit = text_of(option);
    double size = 0, mb = 0;
    if (!option)
        return;
    if (number_take(&unit, &size))
        for (size_t i = 0; i < COUNT_OF(units); i++)
            for (size_t k = 0; k < COUNT_OF(units[i].names); k++)
                if (text_is_nocase(text_trim(unit), units[i].names[k]))
                    mb = ceil(size * units[i].mb);
    if (mb >= 1 && mb <= MAX_JOB_MB)
        filter->job_mb = (int64_t)mb;
    else
        context_fail(context, -EINVAL, "cluster.mem: '%s' is not a size such as 128G or 500M",
                     option);
}

int cluster_filter_read(struct context *context, struct cluster_filter *filter)
{
    filter->partitions = option_text(context, "cluster.partition");
    filter->gpu_types = option_text(context, "cluster.gpu-type");
    filter->job_cpus = option_int(context, "cluster.cpus", 1, INT32_MAX, 0);
    read_statuses(context, filter);
    nodelist_read(context, "cluster.nodelist", &filter->names);
    nodelist_read(context, "nodelist", &filter->report_names);
    read_job_gpus(context, filter);
    read_job_memory(context, filter);
    return context_status(context);
}

static bool list_has(const char *list, const char *name)
{
    struct text rest = text_of(list);
    for (struct text item; text_next(&rest, ',', &item);)
        if (text_is_nocase(text_trim(item), name))
            return true;
    return false;
}

static enum cluster_match match_types(const char *wanted, const struct slurm_node *node)
{
    if (!wanted)
        return MATCH_YES;
    if (!node->gres)
        return MATCH_UNKNOWN;
    for (size_t i = 0; i < node->gpus.count; i++)
        if (list_has(wanted, cluster_type_name(&node->gpus.items[i])))
            return MATCH_YES;
    return node->gpus.count == 0 && list_has(wanted, "CPU") ? MATCH_YES : MATCH_NO;
}

/* `most` is what the node would have free with no job on it. */
static enum cluster_match match_amount(int64_t needed, struct reading free, struct reading most)
{
    if (needed == 0 || (free.known && free.value >= (double)needed))
        return MATCH_YES;
    return free.known || (most.known && most.value < (double)needed) ? MATCH_NO : MATCH_UNKNOWN;
}

/* With --gpu-type, a plain count means GPUs of those types. */
static enum cluster_match match_job_gpus(const struct cluster_filter *filter,
                                         const struct slurm_node *node)
{
    const char *types = filter->job_gpu_type ? filter->job_gpu_type : filter->gpu_types;
    struct reading most = {0, node->gres != NULL}, free = most;
    for (size_t i = 0; i < node->gpus.count; i++) {
        const struct slurm_gpus *gpus = &node->gpus.items[i];
        if (types && !list_has(types, cluster_type_name(gpus)))
            continue;
        most.value += (double)gpus->count;
        free.value += (double)gpus->count - gpus->used.value;
        free.known &= gpus->used.known;
    }
    return match_amount(filter->job_gpus, types ? free : node->free_gpus, most);
}

static enum cluster_match both(enum cluster_match a, enum cluster_match b)
{
    return a < b ? a : b;
}

static enum cluster_match match_job(const struct cluster_filter *filter,
                                    const struct slurm_node *node)
{
    if (!filter->job_gpus && !filter->job_cpus && !filter->job_mb)
        return MATCH_YES;
    if ((node->status != SLURM_IDLE && node->status != SLURM_RUNNING) ||
        slurm_state_defers_jobs(node->state) || map_get(&filter->failing, text_of(node->name)))
        return MATCH_NO;
    return both(match_job_gpus(filter, node),
                both(match_amount(filter->job_cpus, node->free_cpus, node->usable_cpus),
                     match_amount(filter->job_mb, node->free_mb, node->memory_mb)));
}

enum cluster_match cluster_filter_match(const struct cluster_filter *filter,
                                        const struct slurm_node *node)
{
    if ((filter->partitions && !slurm_node_is_in(node, filter->partitions)) ||
        (filter->statuses && !((filter->statuses >> node->status) & 1)) ||
        !nodelist_has(&filter->names, node->name) ||
        !nodelist_has(&filter->report_names, node->name))
        return MATCH_NO;
    return both(match_types(filter->gpu_types, node), match_job(filter, node));
}

void cluster_filter_write_job(struct buffer *out, const struct cluster_filter *filter)
{
    const char *type = filter->job_gpu_type;
    if (filter->job_gpus)
        buffer_printf(out, "%d %s%sGPU%s", (int)filter->job_gpus, type ? type : "", type ? " " : "",
                      filter->job_gpus == 1 ? "" : "s");
    if (filter->job_gpus && filter->job_cpus)
        buffer_add_string(out, filter->job_mb ? ", " : " and ");
    if (filter->job_cpus)
        buffer_printf(out, "%d CPU%s", (int)filter->job_cpus, filter->job_cpus == 1 ? "" : "s");
    if (filter->job_mb) {
        const bool whole_gb = filter->job_mb % 1024 == 0;
        buffer_printf(out, "%s%.0f %s", filter->job_gpus || filter->job_cpus ? " and " : "",
                      (double)filter->job_mb / (whole_gb ? 1024 : 1), whole_gb ? "GB" : "MB");
    }
}
