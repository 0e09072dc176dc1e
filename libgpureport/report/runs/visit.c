/* Shows the runs to the sections that look at more than one, and to the history. */
#include "base/options.h"
#include "frame/engine/spool.h"
#include "history/history.h"
#include "report/runs/runs.h"
#include "rules/rules.h"
#include "sections/builtin.h"

struct visit {
    gpureport *report;
    const struct listed_run *newest; /* of those that could be read */
    size_t tried, read;
};

int runs_start(gpureport *report)
{
    struct context *context = &report->context;
    const bool is_alone = string_equal(option_text(context, "sections"), history_section.name);
    if (!(report->runs = ARENA_NEW(&context->arena, struct runs)))
        return context_status(context);
    report->runs->inputs_are_runs = option_bool(context, "history", is_alone) && !report->ingest;
    /* A dossier has its node's history in it. */
    if (report->runs->inputs_are_runs && !section_is_named(report, node_section.name))
        report_list_section(report, text_of(history_section.name), true);
    return context_status(context);
}

void runs_free(struct runs *runs)
{
    for (size_t i = 0; runs && i < runs->spools.count; i++)
        engine_spool_clear(runs->spools.items[i]);
}

void section_keep_history(gpureport *report)
{
    if (!report->parent && !report->runs->history)
        report->runs->history = history_new(&report->context, &report->facts.nodelist);
}

const struct history *section_history(const gpureport *report)
{
    return report->runs->history;
}

static bool has_visitor(const gpureport *report)
{
    for (size_t i = 0; i < report->listed.count; i++)
        if (report->listed.items[i].section->definition.visit)
            return true;
    return report->runs->history;
}

int runs_note_session(gpureport *report, struct store *store, const char *database,
                      const struct store_session *session, uint32_t first_source)
{
    struct context *context = &report->context;
    struct runs *runs = report->runs;
    const bool visits =
        (has_visitor(report) || option_text(context, QUIET_OPTION)) && !runs->inputs_are_runs;
    const bool wants_samples = report_is_over_time(report);
    run_list earlier = {0};
    if (!report->parent && !report->ingest)
        runs->own = run_of_session(store, arena_string(&context->arena, database), session);
    if (report->parent || report->ingest || !(visits || wants_samples) ||
        runs_list_earlier(context, store, database, session, &earlier))
        return context_status(context);
    run_set_start(report, &runs->own);
    for (size_t i = 0; visits && i < earlier.count; i++)
        VECTOR_PUSH(&context->arena, &runs->list, earlier.items[i]);
    if (wants_samples)
        runs_gather_samples(report, &earlier, session, first_source);
    VECTOR_RELEASE(&context->arena, &earlier);
    return context_status(context);
}

static bool is_listed_before(const gpureport *report, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (report->listed.items[i].section == report->listed.items[index].section)
            return true;
    return false;
}

/* Returns whether the run is about any node of the report's. */
static bool show(gpureport *report, gpureport *run)
{
    struct history *history = report->runs->history;
    if (history &&
        !history_add_run(history, &run->facts, run->inputs.count ? run->inputs.items[0] : NULL))
        return false;
    for (size_t i = 0; i < report->listed.count && !context_status(&report->context); i++) {
        const struct section *section = report->listed.items[i].section;
        if (section->definition.visit && !is_listed_before(report, i))
            report_section_result(report, section,
                                  section->definition.visit(report, section->state, run));
    }
    return true;
}

static bool is_in_range(void *user, const struct listed_run *listed)
{
    struct visit *visit = user;
    const bool is_wanted =
        !listed->start_s || time_range_has(&visit->report->facts.range, listed->order_s);
    visit->tried += is_wanted;
    return is_wanted;
}

static void judge(void *user, gpureport *run, const struct listed_run *listed)
{
    struct visit *visit = user;
    if (!run->facts.recognised)
        context_fail(&run->context, -ENODATA, "it holds nothing that gpureport knows");
    else if (report_conclude(run) == 0 && ++visit->read && show(visit->report, run))
        visit->newest = listed;
}

static int refuse_none(const struct visit *visit)
{
    struct context *context = &visit->report->context;
    if (!visit->tried)
        return context_fail(context, -ENODATA, "no run lies between --since and --until");
    if (visit->read)
        return context_fail(context, -ENODATA, "no run has a node of --nodelist");
    const struct warning *last = &context->warnings.items[context->warnings.count - 1];
    return context_fail(context, -ENODATA, "no run can be read: %s", last->message);
}

int runs_visit_others(gpureport *report)
{
    struct context *context = &report->context;
    struct runs *runs = report->runs;
    struct visit visit = {.report = report};
    const struct walker walker = {is_in_range,
                                  judge,
                                  &visit,
                                  .concludes = true,
                                  .with_plugins = true,
                                  .needs_every_run = true};
    if (runs_note_recent(report) || !runs->list.count || !has_visitor(report))
        return context_status(context);
    runs_sort(&runs->list);
    if (runs_walk(report, &runs->list, &walker) || !runs->inputs_are_runs)
        return context_status(context);
    if (!visit.newest)
        return refuse_none(&visit);
    history_conclude(runs->history);
    history_carry_over(runs->history, report->rules);
    report->facts.range = (struct time_range){0}; /* it chose the runs, and not their events */
    return runs_adopt(report, visit.newest);
}

int runs_visit_own(gpureport *report)
{
    struct runs *runs = report->runs;
    struct run *run = &report->facts.run;
    if (!runs->list.count && !section_is_named(report, history_section.name))
        runs->history = NULL; /* of one run, it would say nothing new */
    if (!runs->inputs_are_runs && has_visitor(report)) {
        if (!run->start_s)
            run->start_s = run_collection_start(&report->context.arena, &report->facts);
        if (!run->start_s)
            run->start_s = run->collected_s;
        show(report, report);
        if (runs->history)
            history_conclude(runs->history);
    }
    if (runs->history && runs->history->runs.count > 1)
        history_date_findings(runs->history, &report->facts.findings);
    return context_status(&report->context);
}
