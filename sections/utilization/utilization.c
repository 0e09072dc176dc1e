/* The utilization section: who holds GPUs without using them. */
#include "base/options.h"
#include "base/timestamp.h"
#include "sections/utilization/overview.h"

#define UNNAMED_CLUSTER "(unnamed)"

static struct request read_request(struct context *context)
{
    static const char *const ranks[] = {"idle", "efficiency", NULL};
    struct request request = {
        .cluster = option_text(context, "utilization.cluster"),
        .pool = option_text(context, "utilization.pool"),
        .department = option_text(context, "utilization.department"),
        .holder = option_text(context, "utilization.holder"),
        .workloads = option_text(context, "utilization.workloads"),
    };
    request.window = window_read(context);
    request.scope = (enum scope)option_choice(context, "utilization.scope", scope_names, 0);
    request.limit = (size_t)option_int(context, "utilization.limit", 0, INT32_MAX, 10);
    request.by_efficiency = option_choice(context, "utilization.rank", ranks, 0) == 1;
    request.all_idle_now = option_bool(context, "utilization.idle-now", false);
    request.thresholds.idle_below =
        option_number(context, "utilization.idle-below", 0, 100, IDLE_PERCENT);
    request.thresholds.well_from = option_number(context, "utilization.well-from", 0, 100, 50);
    if (request.thresholds.idle_below > request.thresholds.well_from)
        context_fail(context, -EINVAL,
                     "utilization.idle-below must not be above utilization.well-from");
    return request;
}

static int start(gpureport *report, void *user, void **state)
{
    (void)user;
    (void)state;
    read_request(section_context(report));
    return context_status(section_context(report));
}

static const char *name_of(const struct coverage *coverage)
{
    return coverage->cluster ? coverage->cluster : UNNAMED_CLUSTER;
}

static const char *join_names(struct buffer *out, const coverage_vector *clusters)
{
    for (size_t i = 0; i < clusters->count; i++)
        buffer_printf(out, "%s%s", i ? ", " : "", name_of(&clusters->items[i]));
    return buffer_string(out);
}

static void emit_overview(const struct overview *overview, const coverage_vector *clusters,
                          gpureport_block *out)
{
    string_vector names = {0};
    struct buffer text = {.arena = overview->arena};
    for (size_t i = 0; i < clusters->count; i++)
        if (clusters->count > 1 || clusters->items[i].cluster)
            VECTOR_PUSH(overview->arena, &names, name_of(&clusters->items[i]));
    if (overview->steps_seen) {
        overview_emit_headline(overview, out);
    } else {
        buffer_printf(&text,
                      "The input has %zu clusters, which are never mixed: ", clusters->count);
        join_names(&text, clusters);
        buffer_add_string(&text, ". Pick one with --cluster.");
        gpureport_add_paragraph(out, buffer_string(&text));
    }
    overview_emit_holders(overview, out);
    if (overview->steps_seen)
        overview_emit_notes(overview, out);
    overview_emit_data(overview, out);
    gpureport_put_list(out, "clusters", names.items, names.count);
}

static int refuse_window(struct context *context, const struct overview *overview,
                         const struct coverage *coverage, uint32_t unread_since_s)
{
    const struct window *window = &overview->request.window;
    struct buffer text = {.arena = overview->arena};
    buffer_add_string(&text, "no samples after ");
    timestamp_write_utc(&text, window->start_s * MICROSECONDS_PER_SECOND);
    if (window->span_s > 0) {
        buffer_add_string(&text, " up to ");
        timestamp_write_utc(&text, window->end_s * MICROSECONDS_PER_SECOND);
    }
    const uint32_t first_s =
        unread_since_s && unread_since_s < coverage->first_s ? unread_since_s : coverage->first_s;
    buffer_add_string(&text, "; the data covers ");
    timestamp_write_utc(&text, first_s * MICROSECONDS_PER_SECOND);
    buffer_add_string(&text, " to ");
    timestamp_write_utc(&text, coverage->last_s * MICROSECONDS_PER_SECOND);
    return context_fail(context, -ENODATA, "%s", buffer_string(&text));
}

static int refuse_filters(struct context *context, const struct request *request)
{
    return context_fail(context, -ENODATA,
                        "no sample in the window is of that %s; '--scope %s --limit 0' lists them",
                        request->pool && request->department ? "pool and department"
                        : request->pool                      ? "pool"
                                                             : "department",
                        request->pool ? "pool" : "department");
}

static void compare(const struct overview *overview, const struct telemetry *telemetry,
                    gpureport_block *out)
{
    struct overview before = {overview->arena, overview->request, .cluster = overview->cluster};
    before.request.window = window_previous(overview->request.window);
    overview_build(&before, telemetry);
    if (!overview->arena->failed)
        overview_emit_comparison(overview, &before, out);
}

static int emit_cluster(gpureport *report, struct overview *overview,
                        const coverage_vector *clusters, const struct coverage *chosen,
                        gpureport_block *out)
{
    struct context *context = section_context(report);
    const struct telemetry *telemetry = section_facts(report)->telemetry;
    overview->cluster = chosen->cluster;
    if (window_close(&overview->request.window, chosen->last_s))
        overview_build(overview, telemetry);
    if (context_status(context))
        return context->error;
    /* One snapshot, or readings that name nobody, are no reason to hide the inventory. */
    const bool has_several_steps = overview->steps_seen & (overview->steps_seen - 1);
    if (!section_is_named(report, "utilization") &&
        !(has_several_steps && overview->holders_by_name.entries.count))
        return GPUREPORT_NO_DATA;
    if (!overview->steps_seen)
        return refuse_window(context, overview, chosen, telemetry->unread_since_s);
    if (!overview->any_passed)
        return refuse_filters(context, &overview->request);
    if (overview->request.scope == SCOPE_USER && overview->all.count && !overview->names_users)
        return context_fail(context, -ENODATA,
                            "the input names no users; add sacct's output, or use --scope project");
    emit_overview(overview, clusters, out);
    if (overview->request.window.is_compared)
        compare(overview, telemetry, out);
    return 0;
}

static int emit_clusters(gpureport *report, struct overview *overview, gpureport_block *out)
{
    struct context *context = section_context(report);
    const struct telemetry *telemetry = section_facts(report)->telemetry;
    const char *wanted = overview->request.cluster;
    coverage_vector clusters = {0};
    telemetry_coverage(telemetry, overview->arena, &clusters);
    if (context_status(context))
        return context->error;
    for (size_t i = 0; i < clusters.count; i++)
        if (wanted ? string_equal(wanted, name_of(&clusters.items[i])) : clusters.count == 1)
            return emit_cluster(report, overview, &clusters, &clusters.items[i], out);
    if (clusters.count && !wanted) {
        emit_overview(overview, &clusters, out);
        return 0;
    }
    if (!section_is_named(report, "utilization"))
        return GPUREPORT_NO_DATA;
    struct buffer names = {.arena = overview->arena};
    if (clusters.count)
        return context_fail(context, -EINVAL,
                            "no samples are of the cluster '%s'; the input has: %s", wanted,
                            join_names(&names, &clusters));
    return context_fail(context, -ENODATA,
                        "the input has no samples of utilization with a time; use --prometheus, a "
                        "log table of collector runs or a CSV of samples, or see one snapshot "
                        "with 'gpureport inventory'");
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)state;
    (void)argument;
    struct context *context = section_context(report);
    if (!section_facts(report)->telemetry->has_history && !section_is_named(report, "utilization"))
        return GPUREPORT_NO_DATA;
    struct arena scratch = {.parent = &context->arena};
    struct overview overview = {.arena = &scratch, .request = read_request(context)};
    const int result = emit_clusters(report, &overview, out);
    arena_free(&scratch);
    return result;
}

const struct gpureport_section utilization_section = {
    .size = sizeof utilization_section,
    .name = "utilization",
    .title = "GPU Utilization",
    .summary = "Who holds GPUs without using them, over a window of time",
    .options = (const char *const[]){"scope", "compare", "window", "start", "end", "cluster",
                                     "pool", "department", "holder", "workloads", "limit", "rank",
                                     "idle-now", "idle-below", "well-from", "departments", "pools",
                                     "decimal-mark", NULL},
    .order = 800,
    .flags = GPUREPORT_SECTION_OVER_TIME,
    .start = start,
    .emit = emit,
};
