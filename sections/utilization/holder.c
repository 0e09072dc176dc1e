/* The formulas of docs/utilization.md. */
#include "sections/utilization/holder.h"

#include "base/order.h"

#define FEWEST_SAMPLES 4
#define SHORTEST_IDLE_RUN 3
#define LOADED_MEMORY_PERCENT 50

void holder_add_sample(struct holder *holder, const struct usage *usage)
{
    struct sample *sample = &holder->samples[usage->step];
    sample->held += usage->gpus;
    holder->gpus_now += usage->gpus_now;
    if (!usage->utilization_now.known)
        holder->unmeasured_now += usage->gpus_now;
    if (!usage->utilization.known)
        return;
    sample->measured += usage->gpus;
    sample->busy_product += usage->gpus * usage->utilization.value;
    if (usage->memory_percent.known) {
        sample->memory_measured += usage->gpus;
        sample->memory_product += usage->gpus * usage->memory_percent.value;
    }
}

double holder_utilization_at(const struct holder *holder, size_t step)
{
    const struct sample *sample = &holder->samples[step];
    return sample->measured > 0 ? sample->busy_product / sample->measured : (double)NAN;
}

static int compare_numbers(const void *left, const void *right)
{
    return ORDER(*(const double *)left, *(const double *)right);
}

static bool holds_fraction(const struct holder *holder)
{
    for (size_t i = 0; i < holder->rows_now.entries.count; i++) {
        const double *gpus = holder->rows_now.entries.items[i].value;
        if (gpus && fabs(*gpus - round(*gpus)) > 1e-6)
            return true;
    }
    return false;
}

/* Of a holder that was never measured, over the steps in which it held any. */
static struct reading mean_allocation(const struct holder *holder)
{
    double sum = 0, count = 0;
    for (size_t step = 0; step < WINDOW_MAX_STEPS; step++) {
        sum += holder->samples[step].held;
        count += holder->samples[step].held > 0;
    }
    return count > 0 ? reading_of(sum / count) : (struct reading){0};
}

static bool is_memory_loaded(const struct holder *holder)
{
    double sum = 0, weight = 0;
    for (size_t step = 0; step < WINDOW_MAX_STEPS; step++) {
        const struct sample *sample = &holder->samples[step];
        if (sample->memory_measured > 0) {
            sum += sample->measured * sample->memory_product / sample->memory_measured;
            weight += sample->measured;
        }
    }
    return weight > 0 && !is_below(sum / weight, LOADED_MEMORY_PERCENT);
}

static void find_idle_run(struct holder *holder, const struct window *window, double idle_below)
{
    size_t run = 0, first = 0;
    for (size_t step = window->steps; step-- > 0;) {
        const double utilization = holder_utilization_at(holder, step);
        if (isnan(utilization))
            continue;
        if (!is_below(utilization, idle_below))
            break;
        run++;
        first = step;
    }
    if (run >= SHORTEST_IDLE_RUN && run < holder->n) {
        holder->idle_since_s = window_step_end(window, first);
        holder->idle_since_has_gaps = window->steps - first > run;
    }
}

static void classify(struct holder *holder, const double *sorted, struct thresholds thresholds)
{
    const double avg = holder->avg.value;
    size_t high = 0;
    for (size_t i = 0; i < holder->n; i++)
        high += !is_below(sorted[i], thresholds.well_from);
    if (is_below(avg, thresholds.idle_below))
        holder->class = CLASS_IDLE;
    else
        holder->class = is_below(avg, thresholds.well_from) ? CLASS_UNDER : CLASS_WELL;
    holder->bursty = holder->class != CLASS_WELL && !holder->partial && !holder->idle_since_s &&
                     !is_below(holder->p95.value, thresholds.well_from) && high >= 2 &&
                     10 * high >= holder->n;
    holder->memory_loaded = holder->class == CLASS_IDLE && is_memory_loaded(holder);
}

void holder_rate(struct holder *holder, const struct window *window, struct thresholds thresholds)
{
    double utilizations[WINDOW_MAX_STEPS], measured = 0, busy_product = 0;
    for (size_t step = 0; step < window->steps; step++) {
        measured += holder->samples[step].measured;
        busy_product += holder->samples[step].busy_product;
        if (holder->samples[step].measured > 0)
            utilizations[holder->n++] = holder_utilization_at(holder, step);
    }
    const size_t n = holder->n;
    holder->fractional = holds_fraction(holder);
    holder->partial = 2 * n < window->steps;
    holder->held = n ? reading_of(measured / (double)n) : mean_allocation(holder);
    holder->class = n ? CLASS_LOW_DATA : CLASS_UNKNOWN;
    if (n < FEWEST_SAMPLES)
        return;

    const double idle_sum = fmax(0, measured - busy_product / 100);
    const double step_hours = (double)window->span_s / (double)window->steps / 3600;
    vector_sort(utilizations, n, sizeof *utilizations, compare_numbers);
    holder->avg = reading_of(busy_product / measured);
    holder->p95 = reading_of(utilizations[(95 * n + 99) / 100 - 1]);
    holder->idle_gpus = reading_of(idle_sum / (double)n);
    holder->idle_gpu_hours = reading_of(idle_sum * step_hours);
    find_idle_run(holder, window, thresholds.idle_below);
    classify(holder, utilizations, thresholds);
}
