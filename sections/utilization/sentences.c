/* The overview's prose. It never guesses why a holder is idle, and never prices the hours. */
#include "base/timestamp.h"
#include "sections/utilization/overview.h"

#define NAMES_LISTED 5

/* Lines that follow each other with no blank one between. */
struct prose {
    const struct overview *overview;
    gpureport_block *out;
    struct buffer text;
    bool started;
};

static void end_line(struct prose *prose)
{
    buffer_add_byte(&prose->text, '.');
    gpureport_block *line = gpureport_add_paragraph(prose->out, buffer_string(&prose->text));
    if (prose->started)
        gpureport_hint(line, "tight", "yes");
    prose->started = true;
    buffer_clear(&prose->text);
}

void write_time(struct buffer *out, int64_t time_s)
{
    timestamp_write_local(out, (struct timestamp){.utc_us = time_s * MICROSECONDS_PER_SECOND});
    if (text_ends(buffer_text(out), ":00"))
        out->size -= strlen(":00");
}

/* 12, 1.5 or 0.14: no more digits than it takes. */
static void write_amount(struct buffer *out, double amount)
{
    int decimals = amount < 1 ? 2 : 1;
    while (decimals && number_round(amount, decimals) == number_round(amount, decimals - 1))
        decimals--;
    number_write_grouped(out, amount, decimals);
}

static void write_gpus(struct buffer *out, double gpus)
{
    write_amount(out, gpus);
    buffer_add_string(out, number_round(gpus, 2) == 1 ? " GPU" : " GPUs");
}

/* "7 days", or as an adjective "6-hour". */
static void write_length(struct buffer *out, double seconds, bool is_adjective)
{
    static const struct {
        const char *name;
        double seconds, from_s;
    } units[] = {
        {"day", 86400, 2 * 86400}, {"hour", 3600, 3600}, {"minute", 60, 60}, {"second", 1, 0}};
    size_t unit = 0;
    while (seconds < units[unit].from_s)
        unit++;
    const double count = seconds / units[unit].seconds;
    if (is_adjective || count != 1) {
        write_amount(out, count);
        buffer_add_byte(out, is_adjective ? '-' : ' ');
    }
    buffer_printf(out, "%s%s", units[unit].name, is_adjective || count == 1 ? "" : "s");
}

static void write_period(struct buffer *out, const struct window *window)
{
    if (!window->start_is_given)
        buffer_add_string(out, "last ");
    write_length(out, (double)window->span_s, false);
}

static void write_about(struct buffer *out, double amount, int decimals, const char *after)
{
    buffer_add_string(out, "≈");
    number_write_grouped(out, amount, decimals);
    buffer_add_string(out, after);
}

static void write_count(struct prose *prose, size_t count, const char *adjective)
{
    buffer_printf(&prose->text, "%zu %s%s%s", count, adjective,
                  scope_names[prose->overview->request.scope], count == 1 ? "" : "s");
}

static void tell_figures(struct prose *prose, const struct holder *holder)
{
    struct buffer *text = &prose->text;
    buffer_printf(text, "%s %s ", holder->name, holder->gpus_now > 0 ? "holds" : "held");
    write_gpus(text, holder->held.value);
    buffer_printf(text, " at %.0f%% average (%s %.0f%%) over the ",
                  number_round(holder->avg.value, 0), holder_p95_is_peak(holder) ? "peak" : "p95",
                  number_round(holder->p95.value, 0));
    write_period(text, &prose->overview->request.window);
    buffer_add_string(text, ": ");
    write_about(text, holder->idle_gpus.value, 1, " idle GPUs, ");
    write_about(text, holder->idle_gpu_hours.value, 0, " idle GPU-hours");
    if (holder->bursty)
        buffer_add_string(text, ". It is bursty, not idle");
    if (holder->memory_loaded)
        buffer_add_string(text, ". Its GPU memory is at least half full");
    if (prose->overview->waste_is_outside)
        buffer_printf(text, ". It is not in the table, %s",
                      holder->gpus_now > 0 ? "which --limit 0 extends" : "as it holds none now");
    end_line(prose);
}

static void tell_idle_since(struct prose *prose, const struct holder *holder)
{
    buffer_printf(&prose->text, "%s has been idle since ", holder->name);
    write_time(&prose->text, holder->idle_since_s);
    buffer_printf(&prose->text, " UTC%s and holds ",
                  holder->idle_since_has_gaps ? ", with gaps in the samples," : "");
    write_gpus(&prose->text, holder->gpus_now);
    end_line(prose);
}

/* Of the first `most` holders that went idle and still have GPUs. */
static void tell_gone_idle(struct prose *prose, const holder_vector *holders, size_t most)
{
    for (size_t i = 0; i < holders->count && most; i++) {
        if (holders->items[i]->idle_since_s && holders->items[i]->gpus_now > 0) {
            tell_idle_since(prose, holders->items[i]);
            most--;
        }
    }
}

static void tell_named(struct prose *prose, const struct holder *holder)
{
    if (!(holder->gpus_now > 0)) {
        buffer_printf(&prose->text, "%s holds no GPUs now%s", holder->name,
                      holder->held.known ? "" : ", and has no sample in the window");
        end_line(prose);
    }
    if (holder_is_rated(holder))
        tell_figures(prose, holder);
}

static void tell_no_waste(struct prose *prose)
{
    const struct overview *overview = prose->overview;
    const char *scope = scope_names[overview->request.scope];
    tell_gone_idle(prose, &overview->unchecked, NAMES_LISTED);
    if (!overview->checked.count)
        buffer_printf(&prose->text,
                      "The input names no %s that holds GPUs at the end of the window", scope);
    else if (!overview->cluster_total.holders)
        buffer_printf(&prose->text, "No %s has enough samples of utilization to be judged", scope);
    else
        buffer_printf(&prose->text, "No %s with data is %s", scope,
                      prose->started ? "under-utilized on average" : "idle or under-utilized");
    end_line(prose);
}

void overview_emit_headline(const struct overview *overview, gpureport_block *out)
{
    struct prose prose = {overview, out, {.arena = overview->arena}, false};
    if (overview->waste_is_outside)
        tell_figures(&prose, overview->biggest_waste);
    tell_gone_idle(&prose, &overview->checked, SIZE_MAX);
    if (overview->request.holder && overview->checked.count)
        tell_named(&prose, overview->checked.items[0]);
    else if (!overview->biggest_waste)
        tell_no_waste(&prose);
    else if (!overview->waste_is_outside)
        tell_figures(&prose, overview->biggest_waste);
}

static void tell_idle_now(struct prose *prose, const struct holder *holder)
{
    struct buffer *text = &prose->text;
    struct workload_now *idle;
    const size_t count = holder_idle_workloads(prose->overview->arena, holder, &idle);
    if (!count)
        return;
    buffer_printf(text, "Idle right now: %s: ", holder->name);
    for (size_t i = 0; i < count && i < IDLE_WORKLOADS_LISTED; i++) {
        struct text name = text_of(idle[i].name), rest = name;
        if (text_skip(&rest, holder->name) && text_skip(&rest, "/"))
            name = rest;
        buffer_printf(text, "%s%.*s (", i ? ", " : "", TEXT_ARGS(name));
        write_amount(text, idle[i].idle_gpus);
        buffer_add_string(text, " of ");
        write_amount(text, idle[i].gpus);
        buffer_add_string(text, i ? ")" : " GPUs idle)");
    }
    if (count > IDLE_WORKLOADS_LISTED)
        buffer_printf(text, " and %zu more", count - IDLE_WORKLOADS_LISTED);
    end_line(prose);
}

static void tell_total(struct prose *prose, const char *title, struct total total, const char *end)
{
    if (!total.holders)
        return;
    buffer_printf(&prose->text, "%s: ", title);
    if (total.holders > total.released)
        write_about(&prose->text, total.idle_gpus, 1,
                    total.released ? " idle GPUs still held, " : " idle GPUs, ");
    write_about(&prose->text, total.idle_gpu_hours, 0, " idle GPU-hours across ");
    write_count(prose, total.holders, "");
    buffer_printf(&prose->text, " with data%s", end);
    end_line(prose);
}

static bool is_any(const struct holder *holder)
{
    return holder != NULL;
}

static bool is_unknown(const struct holder *holder)
{
    return holder->class == CLASS_UNKNOWN && holder->held.known;
}

static bool has_low_data(const struct holder *holder)
{
    return holder->class == CLASS_LOW_DATA;
}

static bool is_partial(const struct holder *holder)
{
    return holder_is_rated(holder) && holder->partial;
}

static void write_samples(struct buffer *out, const struct holder *holder)
{
    const char *before = " (";
    for (size_t step = 0; step < WINDOW_MAX_STEPS; step++) {
        if (!isnan(holder_utilization_at(holder, step))) {
            buffer_printf(out, "%s%.0f%%", before,
                          number_round(holder_utilization_at(holder, step), 0));
            before = ", ";
        }
    }
    buffer_add_byte(out, ')');
}

/* "; BEFORE a, b AFTER", with a count in place of many names. */
static void write_clause(struct prose *prose, const holder_vector *holders,
                         bool (*belongs)(const struct holder *), const char *before,
                         const char *after)
{
    size_t count = 0, written = 0;
    for (size_t i = 0; i < holders->count; i++)
        count += belongs(holders->items[i]);
    if (!count)
        return;
    buffer_printf(&prose->text, "; %s", before);
    if (count > NAMES_LISTED)
        write_count(prose, count, "");
    for (size_t i = 0; count <= NAMES_LISTED && i < holders->count; i++) {
        if (!belongs(holders->items[i]))
            continue;
        buffer_printf(&prose->text, "%s%s", written++ ? ", " : "", holders->items[i]->name);
        if (belongs == has_low_data)
            write_samples(&prose->text, holders->items[i]);
    }
    buffer_add_string(&prose->text, after);
}

static void tell_coverage(struct prose *prose)
{
    const struct overview *overview = prose->overview;
    const struct window *window = &overview->request.window;
    struct buffer *text = &prose->text;
    /* Whoever is missing from a total is named, in the table or not. */
    const holder_vector *totalled = overview->request.holder ? &overview->checked : &overview->all;
    double unmeasured = 0;
    buffer_add_string(text, "Coverage: ");
    write_period(text, window);
    buffer_add_string(text, ", ");
    write_length(text, (double)window->span_s / (double)window->steps, true);
    buffer_printf(text, " step; checked %zu of ",
                  overview->holders_total - overview->unchecked.count);
    write_count(prose, overview->holders_total, "GPU-holding ");
    if (!overview->request.holder)
        write_clause(prose, &overview->unchecked, is_any, "not checked: ", "");
    write_clause(prose, totalled, is_unknown, "", " utilization unavailable");
    write_clause(prose, totalled, has_low_data, "too few samples for ", "");
    write_clause(prose, &overview->checked, is_partial, "partial coverage for ", "");
    for (size_t i = 0; i < overview->checked.count; i++)
        if (overview->checked.items[i]->n)
            unmeasured += overview->checked.items[i]->unmeasured_now;
    if (unmeasured > 0) {
        buffer_add_string(text, "; unmeasured and left out: ");
        write_gpus(text, unmeasured);
    }
    if (!overview->request.holder)
        write_clause(prose, &overview->released, is_any, "released, or with no last sample: ", "");
    if (overview->dropped)
        buffer_printf(text, "; %llu garbage reading%s dropped",
                      (unsigned long long)overview->dropped, overview->dropped == 1 ? "" : "s");
    end_line(prose);
}

static void tell_window(struct prose *prose)
{
    const struct request *request = &prose->overview->request;
    const char *const limits[][2] = {{"cluster", prose->overview->cluster},
                                     {"pool", request->pool},
                                     {"department", request->department}};
    buffer_add_string(&prose->text, "Window: ");
    write_time(&prose->text, request->window.start_s);
    buffer_add_string(&prose->text, " to ");
    write_time(&prose->text, request->window.end_s);
    buffer_add_string(&prose->text, " UTC");
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        if (limits[i][1])
            buffer_printf(&prose->text, "; %s %s", limits[i][0], limits[i][1]);
    end_line(prose);
}

static void tell_gpus(struct prose *prose, const char *title, double gpus, const char *after)
{
    if (gpus > 0) {
        buffer_printf(&prose->text, "%s: ", title);
        write_gpus(&prose->text, gpus);
        buffer_add_string(&prose->text, after);
        end_line(prose);
    }
}

void overview_emit_notes(const struct overview *overview, gpureport_block *out)
{
    struct prose prose = {overview, out, {.arena = overview->arena}, false};
    const bool is_limited = overview->request.pool || overview->request.department;
    for (size_t i = 0; i < overview->idle_now.count; i++)
        tell_idle_now(&prose, overview->idle_now.items[i]);
    if (!overview->request.holder)
        tell_total(&prose, "Total", overview->total, "");
    if (overview->unchecked.count || overview->cluster_total.holders > overview->total.holders)
        tell_total(&prose, is_limited ? "Overall" : "Cluster-wide", overview->cluster_total,
                   ", checked or not");
    tell_gpus(&prose, "Busy with no owner", overview->busy_without_owner, "");
    tell_gpus(&prose, "Shared out in fractions", overview->reserved_now,
              "; add 'kubectl get pods -A -o json' to see to whom");
    tell_coverage(&prose);
    tell_window(&prose);
}
