/* Listing and pruning sessions. The list is a section, so that it comes out in every format. */
#include <gpureport/log_table.h>
#include <inttypes.h>
#include <stdio.h>

#include "base/number.h"
#include "base/options.h"
#include "report/log_table/select.h"
#include "report/report.h"

struct session_list {
    store_sessions sessions;
    bool is_prune, is_dry_run;
};

static void add_session(gpureport_block *table, const struct store_session *session)
{
    gpureport_block *row = gpureport_add_row(table);
    char id[24];
    (void)snprintf(id, sizeof id, "%" PRId64, session->id);
    gpureport_put_number(row, "id", (double)session->id);
    gpureport_put_display(row, "id", id);
    gpureport_put_text(row, "started_at", session->started_at);
    gpureport_put_text(row, "ended_at", session->ended_at);
    gpureport_put_text(row, "workflow", session->workflow);
    gpureport_put_text(row, "run", session->run);
    if (session->node_count >= 0)
        gpureport_put_number(row, "nodes", (double)session->node_count);
    gpureport_put_text(row, "state", session->status);
    if (session->status && !string_equal(session->status, "COMPLETED"))
        gpureport_mark(row, GPUREPORT_UNKNOWN);
}

static int emit(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    const struct session_list *list = state;
    const size_t count = list->sessions.count;
    (void)argument;
    gpureport_block *table = gpureport_add_table(out, "sessions", NULL);
    gpureport_hint(gpureport_add_column(table, "id", "Id"), "role", "label");
    gpureport_add_column(table, "started_at", "Started");
    gpureport_add_column(table, "ended_at", NULL);
    gpureport_add_column(table, "workflow", "Workflow");
    gpureport_add_column(table, "run", "Run");
    gpureport_add_column(table, "nodes", "Nodes");
    gpureport_add_column(table, "state", "State");
    for (size_t i = 0; i < count; i++)
        add_session(table, &list->sessions.items[i]);

    if (list->is_prune) {
        gpureport_put_bool(out, "dry_run", list->is_dry_run);
        gpureport_add_paragraph(out, arena_printf(&report->context.arena, "%s %zu session%s.",
                                                  list->is_dry_run ? "Would remove" : "Removed",
                                                  count, count == 1 ? "" : "s"));
    } else if (count == 0) {
        gpureport_add_paragraph(out, "No sessions.");
    }
    return 0;
}

static const struct gpureport_section sessions_section = {
    .size = sizeof sessions_section,
    .name = "sessions",
    .title = "Sessions",
    .summary = "The runs in a log table",
    .emit = emit,
};

struct prune_rule {
    bool by_age, takes_running;
    int64_t before_us;
    size_t keep;
};

/* Whoever types 6m here means months, and six minutes would remove everything. */
static void refuse_minutes(struct context *context, const char *key)
{
    struct text age = text_of(option_text(context, key));
    int64_t count = 0;
    if (number_take_int(&age, &count) && text_is_nocase(age, "m") && count >= 0 &&
        count <= INT32_MAX)
        context_fail(context, -EINVAL,
                     "%s: m could be months or minutes; type %" PRId64 "d for %" PRId64
                     " months, or %" PRId64 "s for %" PRId64 " minutes",
                     key, count * 30, count, count * 60, count);
}

static int read_prune_rule(struct context *context, struct prune_rule *rule)
{
    refuse_minutes(context, "prune.older-than");
    refuse_minutes(context, "at");
    rule->by_age = log_table_time_option(context, "prune.older-than", &rule->before_us);
    rule->keep = (size_t)option_int(context, "prune.keep", 0, INT32_MAX, 0);
    rule->takes_running =
        option_bool(context, "allow-running", false) || option_text(context, "session");
    if (!rule->by_age && !option_text(context, "prune.keep") && !option_text(context, "session") &&
        !option_text(context, "run"))
        context_fail(context, -EINVAL,
                     "say what to prune: --older-than 90d, --keep 100, --session ID or --run NAME");
    return context_status(context);
}

/* Leaves the sessions that are to go. One whose start is unknown is never old. */
static void apply_prune_rule(struct context *context, const struct store *store,
                             const struct prune_rule *rule, store_sessions *sessions)
{
    size_t count = 0;
    for (size_t i = rule->keep; i < sessions->count; i++) {
        const struct store_session session = sessions->items[i];
        if (rule->by_age && (!session.started_at || session.started_us >= rule->before_us))
            continue;
        if (rule->takes_running || !string_equal(session.status, "RUNNING"))
            sessions->items[count++] = session;
        else
            context_warn(context, (struct place){.source = store_name(store)},
                         "kept session %" PRId64 ", which is RUNNING; --allow-running removes it",
                         session.id);
    }
    sessions->count = count;
}

static void fill_list(gpureport *report, const char *database, struct session_list *list)
{
    struct context *context = &report->context;
    struct prune_rule rule = {0};
    list->is_dry_run = list->is_prune && option_bool(context, "prune.dry-run", false);
    if (list->is_prune && read_prune_rule(context, &rule))
        return;
    const bool removes = list->is_prune && !list->is_dry_run;
    struct store *store = store_open(context, database, removes ? STORE_PRUNE : STORE_READ);
    if (!store)
        return;
    VECTOR_PUSH(&context->arena, &report->inputs, store_name(store));
    if (list->is_prune && !store_is_ours(store))
        context_fail(context, -EROFS,
                     "%s was never ingested into, so gpureport only reads it; check --db, or clear "
                     "it with the engine's own tools",
                     store_name(store));
    else if (log_table_select(context, store, &list->sessions) == 0 && list->is_prune)
        apply_prune_rule(context, store, &rule, &list->sessions);
    for (size_t i = 0; i < list->sessions.count && !context_status(context); i++)
        store_measure(store, &list->sessions.items[i]);
    if (removes)
        store_remove(store, &list->sessions);
    store_close(store);
}

static void make_list(gpureport *report, const char *database, bool is_prune)
{
    struct context *context = &report->context;
    if (!database) {
        context_fail(context, -EINVAL, "the database is NULL");
        return;
    }
    struct session_list *list = ARENA_NEW(&context->arena, struct session_list);
    if (!list || gpureport_add_section(report, &sessions_section, list))
        return;
    list->is_prune = is_prune;
    option_set(context, "sections", sessions_section.name);
    if (!option_text(context, "title"))
        option_set(context, "title", "");
    report->facts.recognised = true;
    if (report_start(report) == 0)
        fill_list(report, database, list);
}

int gpureport_list_sessions(gpureport *report, const char *database)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        make_list(report, database, false);
    return report_leave(report);
}

int gpureport_prune(gpureport *report, const char *database)
{
    if (report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING) == 0)
        make_list(report, database, true);
    return report_leave(report);
}
