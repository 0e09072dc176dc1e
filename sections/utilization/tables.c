/* The overview's tables and fields. */
#include "base/timestamp.h"
#include "sections/utilization/overview.h"

static const char *const class_names[] = {"IDLE", "UNDER_UTILIZED", "WELL_UTILIZED", "LOW_DATA",
                                          "UNKNOWN"};

void put_figure(struct buffer *text, gpureport_block *row, const char *key, struct reading figure,
                int decimals, const char *before, const char *after)
{
    gpureport_put_number(row, key, reading_or_nan(figure));
    if (!figure.known)
        return;
    buffer_format(text, "%s", before);
    number_write_grouped(text, figure.value, decimals);
    buffer_add_string(text, after);
    gpureport_put_display(row, key, buffer_string(text));
}

static void put_time(struct buffer *text, gpureport_block *block, const char *key, int64_t time_s)
{
    buffer_clear(text);
    timestamp_write_utc(text, time_s * MICROSECONDS_PER_SECOND);
    gpureport_put_text(block, key, time_s ? buffer_string(text) : NULL);
}

static void put_class(struct buffer *text, gpureport_block *row, const struct holder *holder)
{
    const struct {
        bool set;
        const char *key, *word;
    } flags[] = {{holder->bursty, "bursty", "bursty"},
                 {holder->idle_since_s != 0, "idle_since", "went idle"},
                 {holder->memory_loaded, "memory_loaded", "memory-loaded"},
                 {holder->fractional, "fractional", "fractional"}};
    const char *keys[COUNT_OF(flags)];
    size_t count = 0;
    buffer_format(text, "%s", class_names[holder->class]);
    for (size_t i = 0; i < COUNT_OF(flags); i++) {
        if (flags[i].set) {
            keys[count++] = flags[i].key;
            buffer_printf(text, ", %s", flags[i].word);
        }
    }
    gpureport_put_text(row, "class", class_names[holder->class]);
    gpureport_put_display(row, "class", buffer_string(text));
    gpureport_put_list(row, "flags", keys, count);
}

static void add_figure_column(gpureport_block *table, const char *key, const char *title)
{
    gpureport_hint(gpureport_add_column(table, key, title), "align", "right");
}

static const char *step_times(const struct overview *overview)
{
    const struct window *window = &overview->request.window;
    struct buffer times = {.arena = overview->arena};
    for (size_t step = 0; window->end_s && step < window->steps; step++) {
        buffer_add_string(&times, step ? "," : "");
        timestamp_write_utc(&times, window_step_end(window, step) * MICROSECONDS_PER_SECOND);
    }
    return buffer_string(&times);
}

static gpureport_block *add_holder_table(const struct overview *overview, gpureport_block *out,
                                         const char *key, const char *noun)
{
    gpureport_block *table = gpureport_add_table(out, key, NULL);
    gpureport_hint(gpureport_add_column(table, "name", noun), "role", "label");
    add_figure_column(table, "held", "Held GPUs");
    add_figure_column(table, "avg", "Util avg");
    add_figure_column(table, "p95", "Util p95");
    gpureport_add_column(table, "class", "Class");
    gpureport_add_column(table, "flags", NULL);
    gpureport_block *used = gpureport_add_column(table, "used_gpus", NULL);
    gpureport_hint(used, "legend", "Used GPUs");
    gpureport_hint(used, "tone", "good");
    gpureport_hint(used, "data", "no");
    gpureport_block *idle = gpureport_add_column(table, "idle_gpus", "Idle GPUs");
    gpureport_hint(idle, "align", "right");
    gpureport_hint(idle, "tone", "warn");
    add_figure_column(table, "idle_gpu_hours", "Idle GPU-h");
    gpureport_hint(gpureport_add_column(table, "n", "Samples"), "align", "left");
    gpureport_add_column(table, "idle_since", NULL);
    gpureport_add_column(table, "current_gpus", NULL);
    gpureport_add_column(table, "unmeasured_gpus", NULL);
    gpureport_block *trend = gpureport_add_column(table, "trend", "Over the window");
    gpureport_hint(trend, "view", "sparkline");
    gpureport_hint(trend, "max", "100");
    gpureport_hint(trend, "unit", "%");
    gpureport_hint(trend, "times", step_times(overview));
    gpureport_hint(trend, "only", "page");
    gpureport_hint(trend, "data", "no");
    return table;
}

static void add_holder(const struct overview *overview, gpureport_block *table,
                       const struct holder *holder)
{
    const size_t steps = overview->request.window.steps;
    struct buffer text = {.arena = overview->arena};
    gpureport_block *row = gpureport_add_row(table);
    gpureport_put_text(row, "name", holder->name);
    put_figure(&text, row, "held", holder->held, 1, "", "");
    put_figure(&text, row, "avg", holder->avg, 0, "", "%");
    put_figure(&text, row, "p95", holder->p95, 0, holder_p95_is_peak(holder) ? "peak " : "", "%");
    put_class(&text, row, holder);
    if (holder_is_rated(holder))
        put_figure(&text, row, "used_gpus",
                   reading_of(fmax(0, holder->held.value - holder->idle_gpus.value)), 1, "", "");
    put_figure(&text, row, "idle_gpus", holder->idle_gpus, 1, "", "");
    put_figure(&text, row, "idle_gpu_hours", holder->idle_gpu_hours, 0, "≈", "");
    gpureport_put_number(row, "n", (double)holder->n);
    gpureport_put_display(row, "n", buffer_format(&text, "%2zu of %zu", holder->n, steps));
    put_time(&text, row, "idle_since", holder->idle_since_s);
    gpureport_put_number(row, "current_gpus", holder->gpus_now);
    gpureport_put_number(row, "unmeasured_gpus", holder->unmeasured_now);

    double trend[WINDOW_MAX_STEPS];
    for (size_t step = 0; step < steps; step++)
        trend[step] = holder_utilization_at(holder, step);
    gpureport_put_series(row, "trend", trend, steps);
    buffer_release(&text);
}

void overview_emit_holders(const struct overview *overview, gpureport_block *out)
{
    gpureport_block *table =
        add_holder_table(overview, out, "holders", scope_nouns[overview->request.scope]);
    gpureport_hint(table, "primary", "yes");
    gpureport_hint(table, "tones", "IDLE=bad,UNDER_UTILIZED=warn,WELL_UTILIZED=good");
    gpureport_hint(table, "chart", "stacked");
    gpureport_hint(table, "label", "name");
    gpureport_hint(table, "parts", "used_gpus,idle_gpus");
    for (size_t i = 0; i < overview->checked.count; i++)
        add_holder(overview, table, overview->checked.items[i]);
    table = add_holder_table(overview, out, "workloads", "Workload");
    for (size_t i = 0; i < overview->workloads.count; i++)
        add_holder(overview, table, overview->workloads.items[i]);
}

static void emit_idle_now(const struct overview *overview, gpureport_block *out)
{
    gpureport_block *table = gpureport_add_table(out, "idle_now", NULL);
    gpureport_hint(table, "view", "none");
    gpureport_hint(gpureport_add_column(table, "holder", NULL), "role", "label");
    gpureport_hint(gpureport_add_column(table, "workload", NULL), "role", "label");
    gpureport_add_column(table, "gpus", NULL);
    gpureport_add_column(table, "idle_gpus", NULL);
    for (size_t i = 0; i < overview->idle_now.count; i++) {
        struct workload_now *idle;
        const size_t count =
            holder_idle_workloads(overview->arena, overview->idle_now.items[i], &idle);
        for (size_t j = 0; j < count && j < IDLE_WORKLOADS_LISTED; j++) {
            gpureport_block *row = gpureport_add_row(table);
            gpureport_put_text(row, "holder", overview->idle_now.items[i]->name);
            gpureport_put_text(row, "workload", idle[j].name);
            gpureport_put_number(row, "gpus", idle[j].gpus);
            gpureport_put_number(row, "idle_gpus", idle[j].idle_gpus);
        }
    }
}

static void put_names(struct arena *arena, gpureport_block *out, const char *key,
                      const holder_vector *holders)
{
    string_vector names = {0};
    for (size_t i = 0; i < holders->count; i++)
        VECTOR_PUSH(arena, &names, holders->items[i]->name);
    gpureport_put_list(out, key, names.items, names.count);
}

/* With no holder measured, the totals are unknown and not zero. */
static void put_total(gpureport_block *block, struct total total)
{
    gpureport_put_number(block, "idle_gpus",
                         total.holders > total.released ? total.idle_gpus : (double)NAN);
    gpureport_put_number(block, "idle_gpu_hours",
                         total.holders ? total.idle_gpu_hours : (double)NAN);
}

void overview_emit_data(const struct overview *overview, gpureport_block *out)
{
    const struct window *window = &overview->request.window;
    const double known = overview->steps_seen ? 1 : (double)NAN;
    struct buffer text = {.arena = overview->arena};
    gpureport_put_text(out, "cluster", overview->cluster);
    gpureport_put_text(out, "scope", scope_names[overview->request.scope]);
    put_time(&text, out, "start", window->end_s ? window->start_s : 0);
    put_time(&text, out, "end", window->end_s);
    gpureport_put_number(out, "samples", (double)window->steps);
    gpureport_put_text(out, "biggest_waste",
                       overview->biggest_waste ? overview->biggest_waste->name : NULL);
    put_total(out, overview->total);
    gpureport_put_number(out, "checked", (double)overview->checked.count);
    gpureport_put_number(out, "holders_total", known * (double)overview->holders_total);
    put_names(overview->arena, out, "unchecked", &overview->unchecked);
    put_names(overview->arena, out, "released", &overview->released);
    gpureport_put_number(out, "busy_without_owner", known * overview->busy_without_owner);
    gpureport_put_number(out, "dropped_readings", known * (double)overview->dropped);
    gpureport_block *cluster_total = gpureport_add_group(out, "cluster_total", NULL);
    gpureport_hint(cluster_total, "view", "none");
    put_total(cluster_total, overview->cluster_total);
    emit_idle_now(overview, out);
}
