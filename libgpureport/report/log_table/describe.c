#include "report/log_table/describe.h"

#include "base/options.h"
#include "facts/coverage.h"
#include "facts/telemetry/usage.h"
#include "report/log_table/select.h"
#include "report/runs/runs.h"
#include "store/spool.h"

static const char *clock_text(struct context *context, int64_t clock_us)
{
    struct buffer text = {.arena = &context->arena};
    timestamp_write_local(&text, (struct timestamp){.utc_us = clock_us});
    return buffer_string(&text);
}

static const char *storable(struct context *context, struct text text)
{
    struct buffer out = {.arena = &context->arena};
    storable_write(&out, text);
    return buffer_string(&out);
}

void batch_read_options(struct context *context, struct store_batch *batch)
{
    int64_t started_us = 0;
    batch->run = option_text(context, "ingest.run");
    if (batch->run && (!*batch->run || strlen(batch->run) > MAX_NAME_BYTES ||
                       !string_equal(batch->run, storable(context, text_of(batch->run)))))
        context_fail(context, -EINVAL, "a run's name is 1 to %d bytes of UTF-8", MAX_NAME_BYTES);
    if (log_table_time_option(context, "ingest.started", &started_us)) {
        batch->start_kind = START_GIVEN;
        batch->tag = batch->started_at = batch->ended_at = clock_text(context, started_us);
    }
}

/* A node that is stale, or whose clock is wrong, does not date the run. */
static struct time_span collection_times(struct context *context, const struct facts *facts)
{
    const uint32_t start_s = run_collection_start(&context->arena, facts);
    const struct node *stale = NULL;
    struct time_span times = {0};
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const struct node *node = facts->nodes.items[i];
        if (node->collected_s && node->collected_s < start_s)
            stale = node;
        else if (node->collected_s && node->collected_s - start_s <= SECONDS_PER_RUN)
            time_span_add(&times, node->collected_s * MICROSECONDS_PER_SECOND);
    }
    if (stale)
        context_warn(context, (struct place){0},
                     "%s was collected at %s, over a day before the rest of the run", stale->name,
                     clock_text(context, stale->collected_s * MICROSECONDS_PER_SECOND));
    return times;
}

static struct time_span logged_times(const struct store_batch *batch, const struct facts *facts)
{
    struct time_span times = {0};
    struct timestamp start;
    for (size_t i = 0; i < batch->inputs.count; i++) {
        const struct time_span *rows = &batch->inputs.items[i].times;
        if (rows->known) {
            time_span_add(&times, rows->first_us);
            time_span_add(&times, rows->last_us);
        }
    }
    /* An input that is a log table knows its start. */
    if (timestamp_parse(text_of(facts->run.started_at), DATE_ORDER_UNKNOWN, &start) ==
        TIMESTAMP_OK) {
        time_span_add(&times, start.utc_us);
        times.first_us = start.utc_us;
    }
    return times;
}

static bool has_dated_rows(const struct store_batch *batch)
{
    for (size_t i = 0; i < batch->inputs.count; i++)
        if (batch->inputs.items[i].times.known)
            return true;
    return false;
}

static bool has_dated_samples(const struct facts *facts)
{
    coverage_vector clusters = {0};
    if (facts->telemetry)
        telemetry_coverage(facts->telemetry, &facts->context->arena, &clusters);
    return clusters.count;
}

static void take_times(struct context *context, struct store_batch *batch,
                       const struct facts *facts)
{
    struct time_span times = collection_times(context, facts);
    /* Of two equal sessions in a log table, only their starts tell one from the other. */
    if (!times.known && !has_dated_rows(batch))
        batch->tag = facts->run.started_at;
    if (!times.known)
        times = logged_times(batch, facts);
    if (!times.known)
        return;
    batch->start_kind = START_LOGGED;
    batch->started_at = clock_text(context, times.first_us);
    batch->ended_at = clock_text(context, times.last_us);
}

void batch_describe(struct context *context, struct store_batch *batch, const struct facts *facts)
{
    if (batch->start_kind != START_GIVEN)
        take_times(context, batch, facts);
    /* Samples do not say when a log that comes with them was taken. */
    batch->is_dated = batch->start_kind != START_UNKNOWN ||
                      (batch->inputs.count == 1 && has_dated_samples(facts));

    const char *workflow = option_text(context, "ingest.workflow-name");
    if (!workflow)
        workflow = facts->run.workflow_file ? facts->run.workflow_file : facts->run.workflow_name;
    if (workflow)
        batch->workflow = storable(context, text_head(text_of(workflow), MAX_NAME_BYTES));
    for (size_t i = 0; i < facts->nodes.count; i++) {
        const char *name = facts->nodes.items[i]->name;
        if (facts->context != context)
            name = context_intern(context, text_of(name));
        VECTOR_PUSH(&context->arena, &batch->nodes, name);
    }
}

void batches_fill_times(struct context *context, struct store_batch *batches, size_t count)
{
    struct timestamp time = {.utc_us = log_table_now_us()};
    for (size_t i = count; i--; time.utc_us -= MICROSECONDS_PER_SECOND) {
        struct store_batch *batch = &batches[i];
        if (batch->started_at)
            timestamp_parse(text_of(batch->started_at), DATE_ORDER_UNKNOWN, &time);
        else
            batch->started_at = batch->ended_at = clock_text(context, time.utc_us);
    }
}
