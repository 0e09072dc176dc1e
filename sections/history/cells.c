/* Runs as cells, and tables that text cuts short. */
#include "base/timestamp.h"
#include "sections/history/history.h"

void history_write_run(struct buffer *out, const struct history *history, uint32_t run)
{
    const struct past_run *past = &history->runs.items[run];
    if (past->time_s) {
        timestamp_write_local(out,
                              (struct timestamp){.utc_us = past->time_s * MICROSECONDS_PER_SECOND});
        out->size -= out->arena->failed ? 0 : strlen(":00");
    } else if (past->session.known) {
        buffer_printf(out, "session %.0f", past->session.value);
    } else {
        buffer_add_string(out, past->source);
    }
}

const char *history_times(const struct history *history, struct arena *arena, size_t count)
{
    const size_t all = history->runs.count, first = all > count ? all - count : 0;
    struct buffer times = {.arena = arena};
    for (size_t run = first; run < all; run++) {
        const uint32_t time_s = history->runs.items[run].time_s;
        buffer_add_string(&times, run > first ? "," : "");
        if (time_s)
            timestamp_write_utc(&times, time_s * MICROSECONDS_PER_SECOND);
        else
            buffer_printf(&times, "run %zu", run + 1);
    }
    return buffer_string(&times);
}

void history_put_run(struct history_view *view, gpureport_block *row, const char *key, uint32_t run)
{
    put_time(row, key, &view->text, view->history->runs.items[run].time_s);
    buffer_clear(&view->text);
    history_write_run(&view->text, view->history, run);
    gpureport_put_display(row, key, buffer_string(&view->text));
}

void history_add_table(struct history_view *view, gpureport_block *out, const char *key,
                       table_maker make, const void *rows, size_t count)
{
    gpureport_block *whole = make(view, out, key, rows, count);
    if (view->is_hidden)
        gpureport_hint(whole, "view", "none");
    if (view->is_hidden || !view->limit || count <= view->limit)
        return;
    gpureport_hint(whole, "only", "page");
    gpureport_hint(make(view, out, NULL, rows, view->limit), "only", "plain");
    gpureport_block *rest = gpureport_add_paragraph(
        out, buffer_format(&view->text, "... and %zu more; 'gpureport history --limit 0' has all.",
                           count - view->limit));
    gpureport_hint(rest, "only", "plain");
    gpureport_hint(rest, "tight", "yes");
}
