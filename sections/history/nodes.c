/* The nodes that have had faults, and when each fault began and ended. */
#include "base/order.h"
#include "base/status.h"
#include "sections/history/history.h"

/* A strip is of the latest runs: a year's for data and the page, and what fits a terminal. */
enum { STRIP_RUNS = 400, SHOWN_STRIP_RUNS = 40 };

const char *history_strip_times(const struct history *history, struct arena *arena)
{
    return history_times(history, arena, STRIP_RUNS);
}

static void put_strip(struct history_view *view, gpureport_block *row,
                      const struct node_history *node)
{
    static const char signs[] = {[0] = '-',
                                 [GPUREPORT_OK] = '.',
                                 [GPUREPORT_UNKNOWN] = '?',
                                 [GPUREPORT_WARN] = 'w',
                                 [GPUREPORT_FAIL] = 'x'};
    const size_t all = view->history->runs.count, count = all < STRIP_RUNS ? all : STRIP_RUNS;
    enum gpureport_status statuses[STRIP_RUNS];
    char strip[STRIP_RUNS + 1] = "";
    history_statuses(view->history, node, all - count, statuses);
    for (size_t i = 0; i < count; i++)
        strip[i] = signs[statuses[i]];
    gpureport_put_text(row, "strip", strip);
    gpureport_put_display(row, "strip",
                          strip + (count > SHOWN_STRIP_RUNS ? count - SHOWN_STRIP_RUNS : 0));
}

static void put_faults(struct history_view *view, gpureport_block *row,
                       const struct node_history *node)
{
    string_vector rules = {0};
    enum gpureport_status now = 0;
    for (size_t i = 0; i < node->episodes.count; i++) {
        const struct episode *episode = node->episodes.items[i];
        if (!i || episode->rule != node->episodes.items[i - 1]->rule)
            VECTOR_PUSH(view->arena, &rules, episode->rule);
        if (episode->is_open)
            now = status_worst(now, episode->last == node->last_run ? episode->last_severity
                                                                    : GPUREPORT_UNKNOWN);
    }
    gpureport_put_list(row, "rules", rules.items, rules.count);
    if (now)
        gpureport_mark(row, (int)now);
    VECTOR_RELEASE(view->arena, &rules);
}

static gpureport_block *make_nodes(struct history_view *view, gpureport_block *out, const char *key,
                                   const void *rows, size_t count)
{
    const struct node_history *const *nodes = rows;
    gpureport_block *table = add_table(out, key, NULL, HEADINGS({"node", "Node", "node"}));
    gpureport_block *strip = gpureport_add_column(table, "strip", "Runs, oldest first");
    gpureport_hint(strip, "view", "strip");
    gpureport_hint(strip, "times", view->times);
    add_columns(table, HEADINGS({.key = "runs"}, {"failed_runs", "Failed", NULL},
                                {"availability", "Available", NULL}, {"episodes", "Episodes", NULL},
                                {.key = "flapping"}, {"rules", "Rules", NULL}));
    for (size_t i = 0; i < count; i++) {
        const struct node_history *node = nodes[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", node->name);
        put_strip(view, row, node);
        gpureport_put_number(row, "runs", node->runs);
        gpureport_put_number(row, "failed_runs", node->failed_runs);
        gpureport_put_display(
            row, "failed_runs",
            buffer_format(&view->text, "%u of %u", node->failed_runs, node->runs));
        gpureport_put_number(row, "availability", 100 - 100.0 * node->failed_runs / node->runs);
        /* Rounded down: a node that has failed was not 100% available. */
        gpureport_put_display(row, "availability",
                              buffer_format(&view->text, "%u%%",
                                            100 * (node->runs - node->failed_runs) / node->runs));
        gpureport_put_number(row, "episodes", (double)node->episodes.count);
        if (node->is_flapping)
            gpureport_put_display(
                row, "episodes", buffer_format(&view->text, "flapping, %zu", node->episodes.count));
        gpureport_put_bool(row, "flapping", node->is_flapping);
        put_faults(view, row, node);
    }
    return table;
}

void history_add_nodes(struct history_view *view, gpureport_block *out)
{
    const size_t count = view->node ? 1 : view->history->offenders.count;
    history_add_table(view, out, "nodes", make_nodes,
                      view->node ? (const void *)&view->node : view->history->offenders.items,
                      count);
    if (!count || view->is_hidden)
        return;
    gpureport_block *legend =
        gpureport_add_paragraph(out, "(. ok, w warn, x fail, ? unknown, - not in that run)");
    gpureport_hint(legend, "only", "plain");
    gpureport_hint(legend, "tight", "yes");
}

static gpureport_block *make_episodes(struct history_view *view, gpureport_block *out,
                                      const char *key, const void *rows, size_t count)
{
    const struct episode *const *episodes = rows;
    gpureport_block *table =
        add_table(out, key, "Episodes",
                  HEADINGS({"node", "Node", "node"}, {"rule", "Rule", "label"}, {.key = "severity"},
                           {"first", "First", "label"}, {"last", "Last", NULL},
                           {"runs", "Runs", NULL}, {.key = "open"}, {"cleared", "Cleared", NULL},
                           {.key = "events"}, {"message", "Last seen as", NULL}));
    for (size_t i = 0; i < count; i++) {
        const struct episode *episode = episodes[i];
        gpureport_block *row = gpureport_add_row(table);
        gpureport_put_text(row, "node", episode->node->name);
        gpureport_put_text(row, "rule", episode->rule);
        gpureport_put_text(row, "severity", status_name(episode->severity));
        history_put_run(view, row, "first", episode->first);
        history_put_run(view, row, "last", episode->last);
        gpureport_put_number(row, "runs", episode->runs);
        gpureport_put_bool(row, "open", episode->is_open);
        if (episode->is_open)
            gpureport_put_display(row, "cleared", "open");
        else
            history_put_run(view, row, "cleared", episode->cleared);
        gpureport_put_text(row, "message", episode->message);
        gpureport_mark(row, episode->is_open ? (int)episode->last_severity : GPUREPORT_OK);
        if (!episode->events)
            continue;
        gpureport_put_number(row, "events", episode->events);
        if (episode->runs > 1 || episode->events > 1)
            gpureport_put_display(row, "message",
                                  buffer_format(&view->text, "%s; %u event%s", episode->message,
                                                episode->events, episode->events == 1 ? "" : "s"));
    }
    return table;
}

/* The open ones first, and then the latest. */
static int compare_episodes(const void *left, const void *right)
{
    const struct episode *a = *(struct episode *const *)left, *b = *(struct episode *const *)right;
    int order = ORDER(b->is_open, a->is_open);
    order = order || !a->is_open ? order : ORDER(b->last_severity, a->last_severity);
    order = order ? order : ORDER(b->first, a->first);
    order = order ? order : string_compare_natural(a->node->name, b->node->name);
    return order ? order : strcmp(a->rule, b->rule);
}

void history_add_episodes(struct history_view *view, gpureport_block *out)
{
    VECTOR(const struct episode *) episodes = {0};
    for (size_t i = 0; i < view->history->offenders.count; i++) {
        const struct node_history *node = view->history->offenders.items[i];
        for (size_t k = 0; k < node->episodes.count && history_shows(view, node); k++)
            VECTOR_PUSH(view->arena, &episodes, node->episodes.items[k]);
    }
    VECTOR_SORT(&episodes, compare_episodes);
    history_add_table(view, out, "episodes", make_episodes, episodes.items, episodes.count);
}
