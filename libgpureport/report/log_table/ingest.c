/*
 * Storing what a handle is fed. The parsers still see it, so that an input which would break every
 * report on the run is refused now, and the session knows its nodes and workflow.
 */
#include "report/log_table/ingest.h"

#include <gpureport/log_table.h>
#include <inttypes.h>

#include "base/options.h"
#include "frame/engine/encoding.h"
#include "frame/engine/joiner.h"
#include "frame/engine/rows.h"
#include "parse/dispatch.h"
#include "report/log_table/describe.h"
#include "report/log_table/earlier_run.h"
#include "report/report.h"
#include "store/spool.h"

struct ingest {
    gpureport *report;
    const char *database;
    struct spool *spool;
    struct engine_joiner joiner;
    struct store_batch batch;
    struct sink parsers;
    struct engine_rows *rows; /* leads an engine's rows to the parsers */
    const char *source;       /* of the input that is being read */
    struct buffer scratch;
    bool has_output, recognised, committed;

    VECTOR(struct store_batch) batches; /* an export's earlier sessions, and at last `batch` */
    struct earlier_run *earlier;        /* the one whose rows are coming, if any */
};

int ingest_end_input(struct ingest *ingest)
{
    gpureport *report = ingest->report;
    if ((!ingest->rows || engine_rows_end(ingest->rows) == 0) &&
        dispatch_end_input(report->dispatch) == 0 && engine_joiner_flush(&ingest->joiner) == 0)
        spool_end_input(ingest->spool, &ingest->batch.inputs);
    engine_rows_free(ingest->rows);
    ingest->rows = NULL;
    ingest->recognised |= report->facts.recognised;
    return context_status(&report->context);
}

static int check_open(const struct ingest *ingest)
{
    return ingest->committed ? context_fail(&ingest->report->context, -EINVAL,
                                            "the ingest has been committed; use a new handle")
                             : 0;
}

static int keep_joined(void *spool, const struct log_row *row)
{
    return spool_keep(spool, row);
}

/* Ends the input, if the row is another's. */
static int reach_input(struct ingest *ingest, const struct log_row *row)
{
    if (check_open(ingest) == 0 && row->place.source && row->place.source != ingest->source) {
        ingest->source = row->place.source;
        ingest_end_input(ingest);
    }
    ingest->recognised |= ingest->report->facts.recognised;
    return context_status(&ingest->report->context);
}

static int keep_row(struct ingest *ingest, const struct log_row *row)
{
    const int error = ingest->joiner.rows.count ? engine_joiner_flush(&ingest->joiner) : 0;
    return error ? error : spool_add(ingest->spool, row);
}

static int take_row(void *user, const struct log_row *row)
{
    struct ingest *ingest = user;
    struct context *context = &ingest->report->context;
    if (ingest->earlier)
        return keep_row(ingest, row) ? context_status(context)
                                     : earlier_run_row(ingest->earlier, row);
    if (reach_input(ingest, row) || keep_row(ingest, row))
        return context_status(context);
    ingest->has_output = true;
    if (!ingest->rows)
        ingest->rows = engine_rows_new(context, &ingest->parsers);
    return ingest->rows ? engine_rows_read(ingest->rows, row) : context_status(context);
}

static int keep_entry(struct ingest *ingest, const struct entry *entry, const struct log_row *row)
{
    if (!engine_can_join(entry))
        return keep_row(ingest, row);
    const int error = spool_count(ingest->spool, row);
    return error ? error : engine_joiner_add(&ingest->joiner, entry);
}

static int take_entry(void *user, const struct entry *entry)
{
    struct ingest *ingest = user;
    struct log_row row;
    engine_row_of_entry(entry, &ingest->scratch, &row);
    if (ingest->earlier)
        return take_row(ingest, &row);
    ingest->has_output |= entry->kind != ENTRY_GAP;
    if (reach_input(ingest, &row) || keep_entry(ingest, entry, &row))
        return context_status(&ingest->report->context);
    return ingest->parsers.entry(ingest->parsers.user, entry);
}

static void keep_earlier_session(struct ingest *ingest, int64_t id, struct earlier_run *run)
{
    struct context *context = &ingest->report->context;
    struct store_batch batch = {0};
    earlier_run_end_input(run);
    if (!context_status(&run->context))
        facts_merge(&run->facts);
    if (!context_status(&run->context) && spool_end_input(ingest->spool, &batch.inputs) == 0)
        batch_describe(context, &batch, &run->facts);
    if (context_status(&run->context))
        context_fail(context, run->context.error,
                     "session %" PRId64 " of the export: %s; --session takes one alone", id,
                     run->context.message);
    for (size_t i = 0; i < run->context.warnings.count; i++)
        context_warn(context, run->context.warnings.items[i].place, "%s",
                     run->context.warnings.items[i].message);

    /* The next export holds it again. With no time, its id is all that it can be known by. */
    batch.may_have_name = batch.is_dated;
    if (!batch.is_dated)
        batch.tag = arena_printf(&context->arena, "session %" PRId64, id);
    batch.is_dated = true;
    VECTOR_PUSH(&context->arena, &ingest->batches, batch);
}

static int take_session(void *user, const struct exported_rows *session)
{
    struct ingest *ingest = user;
    struct context *context = &ingest->report->context;
    struct earlier_run run;
    if (session->is_newest)
        return session->send(session->rows);
    if (check_open(ingest) || ingest_end_input(ingest))
        return context_status(context);
    earlier_run_start(&run);
    run.context.options = context->options; /* borrowed, and only read */
    ingest->earlier = &run;
    if (session->send(session->rows) == 0)
        keep_earlier_session(ingest, session->id, &run);
    ingest->earlier = NULL;
    earlier_run_free(&run);
    return context_status(context);
}

static void begin(gpureport *report, const char *database)
{
    struct context *context = &report->context;
    if (!database) {
        context_fail(context, -EINVAL, "gpureport_ingest_begin() was given NULL");
        return;
    }
    struct ingest *ingest = ARENA_NEW(&context->arena, struct ingest);
    if (!ingest || report_start(report))
        return;
    const char *folder = option_text(context, "ingest.temp-dir");
    *ingest = (struct ingest){.report = report,
                              .spool = spool_new(context, folder ? folder : "/tmp"),
                              .database = arena_string(&context->arena, database),
                              .parsers = report->sink,
                              .scratch = {.arena = &context->arena}};
    ingest->joiner = (struct engine_joiner){
        .arena.parent = &context->arena, .take = keep_joined, .user = ingest->spool};
    batch_read_options(context, &ingest->batch);
    report->ingest = ingest;
    report->sink = (struct sink){
        .entry = take_entry, .row = take_row, .session = take_session, .user = ingest};
}

int gpureport_ingest_begin(gpureport *report, const char *database)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        begin(report, database);
    return report_leave(report);
}

static void store_batches(struct ingest *ingest)
{
    struct context *context = &ingest->report->context;
    struct store_batch *batches = ingest->batches.items;
    const size_t earlier_count = ingest->batches.count - 1;
    struct store *store = store_open(context, ingest->database, STORE_APPEND);
    const bool stored = store && !store_append(store, ingest->spool, batches, earlier_count + 1);
    store_close(store);
    ingest->batch = batches[earlier_count];

    size_t added = 0;
    for (size_t i = 0; stored && i < earlier_count; i++)
        added += batches[i].rows_added > 0;
    if (added)
        context_warn(context, (struct place){0},
                     "also stored %zu earlier session%s of the export, apart from this one; "
                     "--session latest takes only the newest",
                     added, added == 1 ? "" : "s");
}

static int commit(gpureport *report)
{
    struct context *context = &report->context;
    struct ingest *ingest = report->ingest;
    if (!ingest || ingest->committed)
        return context_fail(context, -EINVAL,
                            "gpureport_ingest_commit() was called with no ingest in progress");
    if (report_start(report) || report_end_pushed(report) || ingest_end_input(ingest))
        return context_status(context);
    ingest->committed = true;
    if (!ingest->has_output)
        return context_fail(context, -ENODATA,
                            "the input is empty, so nothing was stored; check what produced it");
    if (!ingest->recognised)
        context_warn(context, (struct place){.source = ingest->source},
                     "nothing in it was recognised; a report on it will need a plugin");
    facts_merge(&report->facts);
    batch_describe(context, &ingest->batch, &report->facts);
    VECTOR_PUSH(&context->arena, &ingest->batches, ingest->batch);
    batches_fill_times(context, ingest->batches.items, ingest->batches.count);
    if (!context_status(context))
        store_batches(ingest);
    spool_free(ingest->spool);
    return context_status(context);
}

int gpureport_ingest_commit(gpureport *report, int64_t *session, uint64_t *rows_added)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_FEEDING) == 0 &&
        commit(report) == 0) {
        if (session)
            *session = report->ingest->batch.session_id;
        if (rows_added)
            *rows_added = report->ingest->batch.rows_added;
    }
    return report_leave(report);
}

void report_drop_ingest(gpureport *report)
{
    if (!report->ingest)
        return;
    engine_rows_free(report->ingest->rows);
    arena_free(&report->ingest->joiner.arena);
    spool_free(report->ingest->spool);
    report->sink = report->ingest->parsers;
    report->ingest = NULL;
}
