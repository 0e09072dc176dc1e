/* Gathers the samples by holder, and picks and ranks the holders. */
#include "sections/utilization/overview.h"

#include "base/order.h"

#define WORST_HOLDERS_LISTED 2

const char *const scope_names[] = {"project", "department", "pool", "user", NULL};
const char *const scope_nouns[] = {"Project", "Department", "Pool", "User"};

static struct holder *holder_named(struct overview *overview, struct map *holders, struct text name)
{
    struct holder *holder = map_ensure(overview->arena, holders, name, sizeof *holder);
    if (holder && !holder->name)
        holder->name = holders->entries.items[holders->entries.count - 1].key.data;
    return holder;
}

static void add_now(struct overview *overview, struct holder *holder, const struct usage *usage)
{
    const char *row = buffer_format(&overview->key, "%s\n%s", usage->project, usage->pool);
    double *gpus = map_ensure(overview->arena, &holder->rows_now, text_of(row), sizeof *gpus);
    struct workload_now *workload = usage->workload
                                        ? map_ensure(overview->arena, &holder->workloads_now,
                                                     text_of(usage->workload), sizeof *workload)
                                        : NULL;
    if (gpus)
        *gpus += usage->gpus_now;
    if (!workload)
        return;
    workload->name = usage->workload;
    workload->gpus += usage->gpus_now;
    if (usage->utilization_now.known &&
        is_below(usage->utilization_now.value, overview->request.thresholds.idle_below))
        workload->idle_gpus += usage->gpus_now;
}

/* A pod may be named with or without its namespace; each that matches gets its own row. */
static void add_named_workload(struct overview *overview, const struct usage *usage)
{
    const struct text name = text_of(usage->workload);
    const struct text last_part = text_from(name, text_find_last(name, '/') + 1);
    struct text list = text_of(overview->request.workloads), wanted;
    while (text_next(&list, ',', &wanted)) {
        if (text_equal(text_trim(wanted), name) || text_equal(text_trim(wanted), last_part)) {
            struct holder *workload = holder_named(overview, &overview->workloads_by_name, name);
            if (workload)
                holder_add_sample(workload, usage);
            return;
        }
    }
}

static void take_ownerless(struct overview *overview, const struct usage *usage)
{
    if (usage->is_reserved)
        overview->reserved_now += usage->gpus_now;
    else if (usage->utilization_now.known &&
             !is_below(usage->utilization_now.value, overview->request.thresholds.idle_below))
        overview->busy_without_owner += usage->gpus_now;
}

static void take(void *user, const struct usage *usage)
{
    struct overview *overview = user;
    const struct request *request = &overview->request;
    overview->steps_seen |= 1U << usage->step;
    if ((request->pool && !string_equal(request->pool, usage->pool)) ||
        (request->department &&
         !(usage->project && string_equal(request->department, usage->department))))
        return;
    overview->any_passed = true;
    if (!usage->project) {
        take_ownerless(overview, usage);
        return;
    }
    const char *const names[] = {usage->project, usage->department, usage->pool,
                                 usage->user ? usage->user : "(none)"};
    overview->names_users |= usage->user != NULL;
    struct holder *holder =
        holder_named(overview, &overview->holders_by_name, text_of(names[request->scope]));
    if (!holder)
        return;
    holder_add_sample(holder, usage);
    if (usage->gpus_now > 0)
        add_now(overview, holder, usage);
    if (request->workloads && usage->workload)
        add_named_workload(overview, usage);
}

/* Largest first. Rounding, unlike a tolerance, keeps the order transitive. */
static int compare_figures(double a, double b, const char *name_a, const char *name_b)
{
    const int order = ORDER(number_round(b, 7), number_round(a, 7));
    return order ? order : strcmp(name_a, name_b);
}

static int compare_sizes(const void *left, const void *right)
{
    const struct holder *a = *(struct holder *const *)left, *b = *(struct holder *const *)right;
    return compare_figures(a->gpus_now, b->gpus_now, a->name, b->name);
}

static int compare_idle_gpus(const void *left, const void *right)
{
    const struct holder *a = *(struct holder *const *)left, *b = *(struct holder *const *)right;
    if (holder_is_rated(a) && holder_is_rated(b))
        return compare_figures(a->idle_gpus.value, b->idle_gpus.value, a->name, b->name);
    return a->class != b->class ? ORDER(a->class, b->class) : compare_sizes(left, right);
}

static int compare_efficiency(const void *left, const void *right)
{
    const struct holder *a = *(struct holder *const *)left, *b = *(struct holder *const *)right;
    return holder_is_rated(a) && holder_is_rated(b)
               ? compare_figures(a->avg.value, b->avg.value, a->name, b->name)
               : compare_idle_gpus(left, right);
}

static int compare_workloads(const void *left, const void *right)
{
    const struct workload_now *a = left, *b = right;
    return compare_figures(a->idle_gpus, b->idle_gpus, a->name, b->name);
}

size_t holder_idle_workloads(struct arena *arena, const struct holder *holder,
                             struct workload_now **workloads)
{
    VECTOR(struct workload_now) idle = {0};
    for (size_t i = 0; i < holder->workloads_now.entries.count; i++) {
        const struct workload_now *workload = holder->workloads_now.entries.items[i].value;
        if (workload && workload->idle_gpus > 0)
            VECTOR_PUSH(arena, &idle, *workload);
    }
    VECTOR_SORT(&idle, compare_workloads);
    *workloads = idle.items;
    return idle.count;
}

static void add_to_total(struct total *total, const struct holder *holder)
{
    total->holders += holder_is_rated(holder);
    total->idle_gpus += holder->idle_gpus.value;
    total->idle_gpu_hours += holder->idle_gpu_hours.value;
}

static void add_released_to_total(struct total *total, const struct holder *holder)
{
    total->holders += holder_is_rated(holder);
    total->released += holder_is_rated(holder);
    total->idle_gpu_hours += holder->idle_gpu_hours.value;
}

static void choose_holders(struct overview *overview)
{
    const struct request *request = &overview->request;
    struct arena *arena = overview->arena;
    const struct holder *named =
        request->holder
            ? holder_named(overview, &overview->holders_by_name, text_of(request->holder))
            : NULL;
    holder_vector *all = &overview->all;
    for (size_t i = 0; i < overview->holders_by_name.entries.count && !arena->failed; i++)
        VECTOR_PUSH(arena, all, overview->holders_by_name.entries.items[i].value);
    VECTOR_SORT(all, compare_sizes);
    for (size_t i = 0; i < all->count; i++) {
        struct holder *holder = all->items[i];
        const bool holds = holder->gpus_now > 0;
        holder_rate(holder, &request->window, request->thresholds);
        overview->holders_total += holds;
        if (holds)
            add_to_total(&overview->cluster_total, holder);
        else
            add_released_to_total(&overview->cluster_total, holder);
        if (named ? holder == named : holds && (!request->limit || i < request->limit))
            VECTOR_PUSH(arena, &overview->checked, holder);
        else if (holds)
            VECTOR_PUSH(arena, &overview->unchecked, holder);
        else
            VECTOR_PUSH(arena, &overview->released, holder);
    }
}

static void rank_holders(struct overview *overview)
{
    const struct request *request = &overview->request;
    VECTOR_SORT(&overview->checked, compare_idle_gpus);
    for (size_t i = 0; i < overview->checked.count; i++) {
        struct holder *holder = overview->checked.items[i];
        const bool wastes = holder_wastes(holder);
        holder->is_checked = true;
        add_to_total(&overview->total, holder);
        if (wastes && !overview->biggest_waste)
            overview->biggest_waste = holder;
        if (request->all_idle_now || request->holder ||
            ((wastes || holder->idle_since_s) && !holder->bursty &&
             overview->idle_now.count < WORST_HOLDERS_LISTED))
            VECTOR_PUSH(overview->arena, &overview->idle_now, holder);
    }
    for (size_t i = 0; request->all_idle_now && i < overview->unchecked.count; i++)
        VECTOR_PUSH(overview->arena, &overview->idle_now, overview->unchecked.items[i]);
    if (request->by_efficiency)
        VECTOR_SORT(&overview->checked, compare_efficiency);
}

/* The first of those who waste most GPU-hours: `worst`, or else one of `holders`. */
static const struct holder *most_wasteful(const struct holder *worst, const holder_vector *holders)
{
    for (size_t i = 0; i < holders->count; i++) {
        const struct holder *holder = holders->items[i];
        if (holder_wastes(holder) &&
            (!worst || is_below(worst->idle_gpu_hours.value, holder->idle_gpu_hours.value)))
            worst = holder;
    }
    return worst;
}

/* By hours, since idle GPUs would favour whoever held many for a moment. */
static void find_waste_outside(struct overview *overview)
{
    const struct holder *inside = most_wasteful(NULL, &overview->checked);
    const struct holder *worst = most_wasteful(inside, &overview->all);
    overview->waste_is_outside = worst != inside;
    if (overview->waste_is_outside)
        overview->biggest_waste = worst;
}

/* A name that matched nothing gets a row too, so that it cannot pass for forgotten. */
static void rate_workloads(struct overview *overview)
{
    struct map *found = &overview->workloads_by_name;
    struct text list = text_of(overview->request.workloads), wanted;
    while (list.size && text_next(&list, ',', &wanted)) {
        const char *suffix = buffer_format(&overview->key, "/%.*s", TEXT_ARGS(text_trim(wanted)));
        bool matched = !text_trim(wanted).size;
        for (size_t i = 0; !matched && i < found->entries.count; i++)
            matched = text_ends(found->entries.items[i].key, suffix);
        if (!matched)
            holder_named(overview, found, text_trim(wanted));
    }
    for (size_t i = 0; i < found->entries.count && !overview->arena->failed; i++) {
        struct holder *workload = found->entries.items[i].value;
        holder_rate(workload, &overview->request.window, overview->request.thresholds);
        VECTOR_PUSH(overview->arena, &overview->workloads, workload);
    }
    VECTOR_SORT(&overview->workloads, compare_idle_gpus);
}

void overview_build(struct overview *overview, const struct telemetry *telemetry)
{
    struct usage_query query = {.window = overview->request.window,
                                .cluster = overview->cluster,
                                .take = take,
                                .user = overview};
    overview->key.arena = overview->arena;
    telemetry_usage(telemetry, &query);
    overview->dropped = query.dropped;
    choose_holders(overview);
    rank_holders(overview);
    if (!overview->request.holder)
        find_waste_outside(overview);
    rate_workloads(overview);
}
