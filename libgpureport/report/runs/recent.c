/* "changes.quiet-for": what the nodes have had lately, which a comparison does not count as new. */
#include "base/options.h"
#include "base/status.h"
#include "report/runs/runs.h"

struct recent_runs {
    struct facts *facts;
    int64_t since_s;
    struct map places; /* of each rule, node and topic in the facts' `recent`, plus one */
};

static bool is_recent(void *user, const struct listed_run *listed)
{
    return listed->order_s >= ((const struct recent_runs *)user)->since_s;
}

static const char *keep(struct context *context, const char *string)
{
    return string ? context_intern(context, text_of(string)) : NULL;
}

static void remember(struct recent_runs *recent_runs, const struct finding *finding,
                     const struct symptom *symptom)
{
    struct context *context = recent_runs->facts->context;
    finding_vector *recent = &recent_runs->facts->recent;
    const char *const key[] = {keep(context, finding->rule), keep(context, symptom->node),
                               keep(context, symptom->topic)};
    size_t *place = map_ensure(&context->arena, &recent_runs->places,
                               (struct text){(const char *)key, sizeof key}, sizeof *place);
    if (place && !*place) {
        struct finding fresh = {.rule = key[0]};
        VECTOR_PUSH(&context->arena, &fresh.symptoms, ((struct symptom){key[1], .topic = key[2]}));
        VECTOR_PUSH(&context->arena, recent, fresh);
        *place = recent->count;
    }
    if (!place || context_status(context))
        return;
    struct finding *worst = &recent->items[*place - 1];
    worst->severity = status_worst(worst->severity, finding->severity);
    worst->symptoms.items->extent = fmax(worst->symptoms.items->extent, symptom->extent);
    worst->symptoms.items->gpus |= symptom->gpus;
}

static void remember_run(void *user, gpureport *run, const struct listed_run *listed)
{
    (void)listed;
    const finding_vector *const lists[] = {&run->facts.findings, &run->facts.doubts};
    if (report_conclude(run))
        return;
    for (size_t list = 0; list < COUNT_OF(lists); list++)
        for (size_t i = 0; i < lists[list]->count; i++)
            for (size_t k = 0; k < lists[list]->items[i].symptoms.count; k++)
                remember(user, &lists[list]->items[i], &lists[list]->items[i].symptoms.items[k]);
}

int runs_note_recent(gpureport *report)
{
    struct context *context = &report->context;
    const char *length = option_text(context, QUIET_OPTION);
    int64_t length_s = 0;
    if (!length || !report->older)
        return 0;
    if (!duration_parse(text_of(length), &length_s))
        return context_fail(context, -EINVAL, "quiet-for takes a length such as 7d, not '%s'",
                            length);
    if (!report->has_log_table)
        return context_fail(context, -EINVAL,
                            "quiet-for needs a log table, which has the runs before these two");
    struct recent_runs recent_runs = {&report->facts,
                                      .since_s = report->facts.run.start_s - length_s};
    return runs_walk(report, &report->runs->list,
                     &(struct walker){is_recent, remember_run, &recent_runs, .concludes = true,
                                      .with_plugins = true});
}
