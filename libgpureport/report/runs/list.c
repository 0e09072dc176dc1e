/* Which runs an input holds, and when each was, so that they can be read in the order of time. */
#include "base/location.h"
#include "base/options.h"
#include "base/order.h"
#include "facts/coverage.h"
#include "frame/engine/rows.h"
#include "frame/engine/spool.h"
#include "report/log_table/select.h"
#include "report/runs/runs.h"
#include "source/source.h"

enum {
    FIRST_LOOK_ENTRIES = 256,
    NODES_THAT_TELL_THE_TIME = 5, /* so that a stale one is outvoted */
    FILES_THAT_TELL_A_FOLDER = 16
};

/* A first look at an input, which ends as soon as it has shown its time. */
struct survey {
    gpureport *report, *handle;
    struct sink parsers;
    struct listed_run run;
    run_list found;
    bool reads_once;   /* a pipe, all of which is spooled */
    bool has_sessions; /* an export, whose sessions are spooled */
    bool in_folder;    /* so that its name is its node's */
    bool has_ended, has_time;
    size_t entry_count, next_look;
    struct buffer scratch;
};

/* Format 1 of the log table let one stale node set a session's start. */
static int64_t order_of(const struct store_session *session)
{
    const int64_t length_s = (session->ended_us - session->started_us) / MICROSECONDS_PER_SECOND;
    const bool is_backdated =
        session->ingested && !session->start_is_given && length_s > SECONDS_PER_RUN;
    return (is_backdated ? session->ended_us : session->order_us) / MICROSECONDS_PER_SECOND;
}

struct listed_run run_of_session(const struct store *store, const char *database,
                                 const struct store_session *session)
{
    const int64_t start_s = session->started_us / MICROSECONDS_PER_SECOND;
    return (struct listed_run){.source = store_name(store),
                               .database = database,
                               .session = *session,
                               .session_id = reading_of((double)session->id),
                               .start_s =
                                   start_s > 0 && start_s <= UINT32_MAX ? (uint32_t)start_s : 0,
                               .order_s = order_of(session),
                               .position = (size_t)session->id};
}

int runs_list_earlier(struct context *context, struct store *store, const char *database,
                      const struct store_session *own, run_list *list)
{
    const char *workflow = option_text(context, "workflow-name");
    const char *kept = arena_string(&context->arena, database);
    store_sessions sessions = {0};
    bool is_earlier = false;
    store_list(store, &sessions);
    for (size_t i = 0; i < sessions.count; i++) {
        const struct store_session *session = &sessions.items[i];
        if (is_earlier && (!workflow || log_table_is_workflow(session->workflow, workflow)))
            VECTOR_PUSH(&context->arena, list, run_of_session(store, kept, session));
        is_earlier |= session->id == own->id;
    }
    VECTOR_RELEASE(&context->arena, &sessions);
    return context_status(context);
}

static int list_log_table(gpureport *report, const char *database)
{
    struct context *context = &report->context;
    run_list *list = &report->runs->list;
    struct store *store = store_open(context, database, STORE_READ);
    struct store_session last;
    if (store && log_table_choose(context, store, &last) == 0 &&
        runs_list_earlier(context, store, database, &last, list) == 0)
        VECTOR_PUSH(&context->arena, list,
                    run_of_session(store, arena_string(&context->arena, database), &last));
    store_close(store);
    return context_status(context);
}

static int end_survey(struct survey *survey)
{
    survey->has_ended = true;
    return context_fail(&survey->handle->context, -ECANCELED, "its time is known");
}

static struct engine_spool *spool_of(struct survey *survey)
{
    static const struct sink rows = {.row = engine_rows_read};
    struct context *context = &survey->report->context;
    if (!survey->run.spool &&
        (survey->run.spool = ARENA_NEW(&context->arena, struct engine_spool))) {
        engine_spool_start(survey->run.spool, context, &context->arena, survey->run.source, &rows);
        VECTOR_PUSH(&context->arena, &survey->report->runs->spools, survey->run.spool);
    }
    return survey->run.spool;
}

static void note_time(struct survey *survey, struct text time)
{
    if (!survey->run.start_s && time.size)
        survey->run.start_s = timestamp_seconds(time);
}

static int spool_row(struct survey *survey, const struct log_row *row)
{
    struct engine_spool *spool = spool_of(survey);
    return spool && spool->sink.row(spool, row) == 0
               ? 0
               : context_out_of_memory(&survey->handle->context);
}

static int take_row(void *user, const struct log_row *row)
{
    struct survey *survey = user;
    survey->handle->facts.recognised = true;
    note_time(survey, row->timestamp);
    if (survey->reads_once || survey->has_sessions)
        return spool_row(survey, row);
    return survey->run.start_s ? end_survey(survey) : 0;
}

static bool knows_time(const struct survey *survey)
{
    const struct facts *facts = &survey->handle->facts;
    size_t count = 0;
    for (size_t i = 0; i < facts->nodes.count; i++)
        count += facts->nodes.items[i]->collected_s != 0;
    return count >= NODES_THAT_TELL_THE_TIME || (!count && survey->run.start_s);
}

static int take_entry(void *user, const struct entry *entry)
{
    struct survey *survey = user;
    note_time(survey, entry->time);
    if (survey->parsers.entry(survey->parsers.user, entry))
        return context_status(&survey->handle->context);
    if (survey->reads_once || survey->has_sessions) {
        struct log_row row;
        engine_row_of_entry(entry, &survey->scratch, &row);
        return spool_row(survey, &row);
    }
    if (++survey->entry_count < survey->next_look)
        return 0;
    survey->next_look *= 2;
    return knows_time(survey) ? end_survey(survey) : 0;
}

static void end_run(struct survey *survey)
{
    struct listed_run *run = &survey->run;
    run->to = run->spool ? engine_spool_mark(run->spool) : 0;
    VECTOR_PUSH(&survey->report->context.arena, &survey->found, *run);
    *run = (struct listed_run){.source = run->source, .spool = run->spool, .from = run->to};
}

static int take_session(void *user, const struct exported_rows *session)
{
    struct survey *survey = user;
    survey->has_sessions = true;
    survey->run.session_id = reading_of((double)session->id);
    const int error = session->send(session->rows);
    if (!session->is_newest)
        end_run(survey);
    return error;
}

/* Reads the stream, or without one the file. Free its handle afterwards. */
static void survey_input(struct survey *survey, gpureport_read_fn read, void *user)
{
    struct context *context = &survey->report->context;
    gpureport *handle = survey->handle = run_new(survey->report, false);
    if (!handle)
        return;
    const char *session = option_text(context, "session");
    if (session)
        option_set(&handle->context, "session", session);
    if (survey->in_folder)
        option_set(&handle->context, "node", NULL);
    survey->reads_once = read || session || source_reads_once(survey->run.source);
    survey->next_look = FIRST_LOOK_ENTRIES;
    survey->scratch.arena = &handle->context.arena;
    survey->parsers = handle->sink;
    handle->sink = (struct sink){take_entry, take_row, take_session, .user = survey};
    if (read)
        report_read_stream(handle, survey->run.source, read, user);
    else
        report_read_input(handle, survey->run.source);

    /* What cannot be read again keeps its trouble. Only a plugin may know its lines. */
    const int error = survey->has_ended ? 0 : context_status(&handle->context);
    if (error == -EINVAL || error == -ENOMEM)
        context_fail(context, error, "%s", handle->context.message);
    if (error && (survey->run.spool ? error != -ENODATA : survey->reads_once))
        survey->run.trouble = arena_string(&context->arena, handle->context.message);
    for (size_t i = 0; survey->run.spool && i < handle->context.warnings.count; i++)
        context_warn(
            context,
            (struct place){survey->run.source, handle->context.warnings.items[i].place.line}, "%s",
            handle->context.warnings.items[i].message);
    const uint32_t collected_s = run_collection_start(&handle->context.arena, &handle->facts);
    survey->run.start_s = collected_s ? collected_s : survey->run.start_s;
    survey->has_time = collected_s != 0;
    end_run(survey);
}

static bool is_listed(const struct runs *runs, const char *source)
{
    for (size_t i = 0; i < runs->list.count; i++)
        if (runs->list.items[i].source == source)
            return true;
    return false;
}

/* A run with no time follows the latest of those that were given before it. */
static void add_run(struct context *context, struct runs *runs, struct listed_run run)
{
    runs->latest_s = run.start_s > runs->latest_s ? run.start_s : runs->latest_s;
    run.order_s = run.start_s ? run.start_s : runs->latest_s;
    run.position = runs->list.count;
    VECTOR_PUSH(&context->arena, &runs->list, run);
}

int runs_list_stream(gpureport *report, const char *name, gpureport_read_fn read, void *user)
{
    struct context *context = &report->context;
    struct survey survey = {.report = report, .run.source = context_intern(context, text_of(name))};
    if (!survey.run.source || (!read && is_listed(report->runs, survey.run.source)))
        return context_status(context);
    survey_input(&survey, read, user);
    gpureport_free(survey.handle);
    for (size_t i = 0; i < survey.found.count; i++)
        add_run(context, report->runs, survey.found.items[i]);
    VECTOR_RELEASE(&context->arena, &survey.found);
    return context_status(context);
}

/* Whether the file is one more that speaks of some node, by its first lines. */
static bool repeats_node(gpureport *report, const char *file, struct arena *scratch,
                         struct map *names)
{
    struct survey survey = {.report = report, .run.source = file, .in_folder = true};
    const size_t known = names->entries.count;
    size_t count = 0;
    survey_input(&survey, NULL, NULL);
    for (; survey.handle && count < survey.handle->facts.nodes.count; count++)
        map_add(scratch, names, text_of(survey.handle->facts.nodes.items[count]->name));
    gpureport_free(survey.handle);
    VECTOR_RELEASE(&report->context.arena, &survey.found);
    return (count > 1 || survey.has_time) && names->entries.count < known + count;
}

/* A folder is one run with a file for each node, unless its files are logs of the same nodes. */
static int list_folder(gpureport *report, const char *path)
{
    struct context *context = &report->context;
    struct arena scratch = {.parent = &context->arena};
    struct map names = {0};
    string_vector files = {0};
    bool holds_runs = false;
    source_list_folder(context, path, &files);
    for (size_t i = 0; i < files.count && i < FILES_THAT_TELL_A_FOLDER && !holds_runs; i++)
        holds_runs = repeats_node(report, files.items[i], &scratch, &names);
    arena_free(&scratch);
    for (size_t i = 0; holds_runs && i < files.count && !context_status(context); i++)
        runs_list_stream(report, files.items[i], NULL, NULL);
    return holds_runs ? context_status(context) : runs_list_stream(report, path, NULL, NULL);
}

int runs_list_source(gpureport *report, const char *source)
{
    const enum source_kind kind = source_kind_of(source);
    if (kind == SOURCE_SQLITE || kind == SOURCE_POSTGRESQL)
        return list_log_table(report, source);
    if (kind == SOURCE_FOLDER)
        return list_folder(report, source);
    /* Reading refuses these, in words that hold no password. */
    if (kind == SOURCE_H2 || location_is_remote(text_of(source)))
        return report_read_input(report, source);
    return runs_list_stream(report, source, NULL, NULL);
}

static int oldest_first(const void *left, const void *right)
{
    const struct listed_run *a = left, *b = right;
    int order = ORDER(a->order_s, b->order_s);
    order = order ? order : ORDER(a->position, b->position);
    return order ? order : strcmp(a->source, b->source);
}

static int first_stored_first(const void *left, const void *right)
{
    const struct listed_run *a = left, *b = right;
    return ORDER(a->position, b->position);
}

static bool starts_when_stored(const struct listed_run *run)
{
    return run->session.start_is_unexplained && run->session.order_us == run->session.started_us;
}

/* A night on which no node answered has no time. Within a backfill it stays where it was stored. */
static void place_untimed_sessions(run_list *list)
{
    for (size_t i = 0; i < list->count; i++)
        if (!list->items[i].database || list->items[i].source != list->items->source)
            return;
    VECTOR_SORT(list, first_stored_first);
    for (size_t i = 1, next = 1; i < list->count; i++) {
        struct listed_run *run = &list->items[i];
        for (next = next > i ? next : i;
             next < list->count && starts_when_stored(&list->items[next]);)
            next++;
        if (next > i && next < list->count && run[-1].order_s <= list->items[next].order_s &&
            list->items[next].order_s + SECONDS_PER_RUN < run->order_s) {
            run->order_s = run[-1].order_s;
            run->start_s = 0;
        }
    }
}

void runs_sort(run_list *list)
{
    place_untimed_sessions(list);
    VECTOR_SORT(list, oldest_first);
}
