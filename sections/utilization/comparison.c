/* The window beside the one before it, by holder. */
#include "sections/cells.h"
#include "sections/utilization/overview.h"

static void put_change(struct buffer *text, gpureport_block *row, struct reading now,
                       struct reading before)
{
    if (!now.known || !before.known)
        return;
    const double points = number_round(now.value - before.value, 0);
    gpureport_put_number(row, "avg_change", now.value - before.value);
    gpureport_put_display(row, "avg_change",
                          fabs(points) < 1 ? "0" : buffer_format(text, "%+.0f", points));
}

static void put_side(const struct overview *overview, struct buffer *text, gpureport_block *row,
                     const struct holder *holder, const char *const keys[4])
{
    put_figure(text, row, keys[0], holder->held, 1, "", "");
    put_figure(text, row, keys[1], holder->avg, 0, "", "%");
    put_figure(text, row, keys[2], holder->idle_gpu_hours, 0, "≈", "");
    gpureport_put_number(row, keys[3], (double)holder->n);
    gpureport_put_display(
        row, keys[3], buffer_format(text, "%zu of %zu", holder->n, overview->request.window.steps));
}

/* A holder that one window does not have is unknown there, and not zero. */
static void add_pair(const struct overview *now, const struct overview *before,
                     gpureport_block *table, const char *name)
{
    static const struct holder absent;
    const struct holder *holder = map_get(&now->holders_by_name, text_of(name));
    const struct holder *earlier = map_get(&before->holders_by_name, text_of(name));
    struct buffer text = {.arena = now->arena};
    gpureport_block *row = gpureport_add_row(table);
    holder = holder ? holder : &absent;
    earlier = earlier ? earlier : &absent;
    gpureport_put_text(row, "name", name);
    put_side(now, &text, row, holder, (const char *const[]){"held", "avg", "idle_gpu_hours", "n"});
    put_side(before, &text, row, earlier,
             (const char *const[]){"previous_held", "previous_avg", "previous_idle_gpu_hours",
                                   "previous_n"});
    put_change(&text, row, holder->avg, earlier->avg);
    buffer_release(&text);
}

static bool is_checked(const struct overview *overview, const char *name)
{
    const struct holder *holder = map_get(&overview->holders_by_name, text_of(name));
    return holder && holder->is_checked;
}

static void add_holders(const struct overview *now, const struct overview *before,
                        gpureport_block *group)
{
    static const struct heading figures[] = {{"held", "Held GPUs", NULL},
                                             {"previous_held", "before", NULL},
                                             {"avg", "Util avg", NULL},
                                             {"previous_avg", "before", NULL},
                                             {"avg_change", "Points", NULL},
                                             {"idle_gpu_hours", "Idle GPU-h", NULL},
                                             {"previous_idle_gpu_hours", "before", NULL},
                                             {"n", "Samples", NULL},
                                             {"previous_n", "before", NULL},
                                             {0}};
    gpureport_block *table =
        add_columns(add_table(group, "holders", NULL,
                              HEADINGS({"name", scope_nouns[now->request.scope], "label"})),
                    figures);
    for (size_t i = 0; i < now->checked.count; i++)
        add_pair(now, before, table, now->checked.items[i]->name);
    for (size_t i = 0; i < before->checked.count; i++)
        if (!is_checked(now, before->checked.items[i]->name))
            add_pair(now, before, table, before->checked.items[i]->name);
}

static int steps_with_samples(const struct overview *overview)
{
    return __builtin_popcount(overview->steps_seen);
}

static void write_window(struct buffer *text, const struct overview *overview)
{
    const struct window *window = &overview->request.window;
    write_time(text, window->start_s);
    buffer_add_string(text, " to ");
    write_time(text, window->end_s);
    buffer_printf(text, " has samples in %d of %zu steps", steps_with_samples(overview),
                  window->steps);
}

void overview_emit_comparison(const struct overview *now, const struct overview *before,
                              gpureport_block *out)
{
    struct buffer text = {.arena = now->arena};
    gpureport_block *group = gpureport_add_group(out, "comparison", "Beside the window before");
    put_time(group, "previous_start", &text,
             (uint32_t)fmax(0, (double)before->request.window.start_s));
    put_time(group, "previous_end", &text, (uint32_t)before->request.window.end_s);
    gpureport_put_number(group, "steps_with_samples", steps_with_samples(now));
    gpureport_put_number(group, "previous_steps_with_samples", steps_with_samples(before));
    add_holders(now, before, group);

    buffer_format(&text, "Coverage: ");
    write_window(&text, now);
    buffer_add_string(&text, "; ");
    write_window(&text, before);
    buffer_add_string(&text, steps_with_samples(now) == steps_with_samples(before)
                                 ? "."
                                 : ". GPU-hours count only those steps, so compare the averages.");
    gpureport_add_paragraph(group, buffer_string(&text));
}
