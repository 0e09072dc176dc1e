/* Reduces a project's CSV rows step by step. */
#include "facts/telemetry/schedule.h"

#include "base/order.h"
#include "facts/telemetry/mean.h"

void schedule_add(struct arena *arena, struct schedule *schedule, const struct ledger *ledger)
{
    const struct ledger_row *rows = ledger->rows.items;
    VECTOR_PUSH(arena, &schedule->ledgers, (struct ledger_cursor){.ledger = ledger});
    for (size_t i = 0; i < ledger->rows.count; i++) {
        VECTOR_PUSH(arena, &schedule->times_s, rows[i].time_s);
        if (i > 0)
            VECTOR_PUSH(arena, &schedule->pauses_s, rows[i].time_s - rows[i - 1].time_s);
    }
}

static int compare_seconds(const void *left, const void *right)
{
    return ORDER(*(const uint32_t *)left, *(const uint32_t *)right);
}

/* Pools need not be sampled in the same second: a round takes in most of the usual pause. */
void schedule_close(struct schedule *schedule, const struct window *window)
{
    VECTOR_SORT(&schedule->times_s, compare_seconds);
    VECTOR_SORT(&schedule->pauses_s, compare_seconds);
    const size_t pauses = schedule->pauses_s.count, median = pauses ? (pauses - 1) / 2 : 0;
    const double round_s =
        pauses ? 0.75 * schedule->pauses_s.items[median] : (double)window->span_s;
    size_t step = 0;
    uint32_t began_s = 0;
    for (size_t i = 0; i < schedule->times_s.count; i++) {
        const uint32_t time_s = schedule->times_s.items[i];
        if (time_s <= window->start_s || time_s > window->end_s)
            continue;
        while (time_s > window_step_end(window, step))
            step++;
        if (!schedule->rounds[step] || time_s > began_s + round_s) {
            schedule->rounds[step]++;
            began_s = time_s;
        }
        schedule->now_from_s = time_s - round_s;
    }
}

struct usage schedule_usage(struct schedule *schedule, size_t ledger_index,
                            struct usage_query *query, size_t step)
{
    struct ledger_cursor *cursor = &schedule->ledgers.items[ledger_index];
    const struct ledger *ledger = cursor->ledger;
    const struct window *window = &query->window;
    const struct ledger_row *last = NULL;
    struct mean gpus = {0}, utilization = {0}, memory = {0};
    for (; cursor->at < ledger->rows.count; cursor->at++) {
        const struct ledger_row *row = &ledger->rows.items[cursor->at];
        if (row->time_s > window_step_end(window, step))
            break;
        if (row->time_s <= window->start_s)
            continue;
        mean_add(&gpus, reading_of(row->gpus), 1);
        mean_add(&utilization, row->utilization, row->gpus);
        mean_add(&memory, row->memory_percent, row->gpus);
        query->dropped += row->garbage_count;
        last = row;
    }
    if (!last)
        return (struct usage){0};
    const bool is_now = step + 1 == window->steps && last->time_s >= schedule->now_from_s;
    return (struct usage){.project = ledger->project,
                          .department = ledger->department,
                          .user = ledger->user,
                          .pool = ledger->pool,
                          .workload = ledger->workload,
                          .gpus = gpus.sum / fmax(gpus.weight, (double)schedule->rounds[step]),
                          .utilization = mean_of(utilization),
                          .memory_percent = mean_of(memory),
                          .gpus_now = is_now ? last->gpus : 0,
                          .utilization_now = last->utilization};
}
