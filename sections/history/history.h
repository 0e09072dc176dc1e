/* What the files of the history section share. */
#ifndef SECTIONS_HISTORY_HISTORY_H
#define SECTIONS_HISTORY_HISTORY_H

#include "history/history.h"
#include "sections/cells.h"

struct history_view {
    const struct history *history;
    struct arena *arena;
    struct buffer text;
    const struct node_history *node; /* the only one that it shows, or NULL */
    size_t limit;                    /* of a table's rows in text; 0 for none */
    const char *times;               /* history_strip_times() */
    bool is_hidden;                  /* the tables are only data */
};

/* Makes a table with its first `count` rows. With no key it is only for people. */
typedef gpureport_block *(*table_maker)(struct history_view *view, gpureport_block *out,
                                        const char *key, const void *rows, size_t count);

/* The whole table for data and the page, and for text its first rows. */
void history_add_table(struct history_view *view, gpureport_block *out, const char *key,
                       table_maker make, const void *rows, size_t count);
/* A run's time. People see one that has none by its input. */
void history_put_run(struct history_view *view, gpureport_block *row, const char *key,
                     uint32_t run);
/* Appends that. */
void history_write_run(struct buffer *out, const struct history *history, uint32_t run);

static inline bool history_shows(const struct history_view *view, const struct node_history *node)
{
    return view->node ? node == view->node : nodelist_has(view->history->nodelist, node->name);
}

/* The parts of the section. */
void history_add_nodes(struct history_view *view, gpureport_block *out);
void history_add_episodes(struct history_view *view, gpureport_block *out);
void history_add_figure_tables(struct history_view *view, gpureport_block *out);
/* Of the GPU with this id, or else of those that have changed places. Returns how many stays. */
size_t history_add_stays(struct history_view *view, gpureport_block *out, const char *id);

/* The names of the latest `count` runs, for the hint "times"; and of those in a node's strip. */
const char *history_times(const struct history *history, struct arena *arena, size_t count);
const char *history_strip_times(const struct history *history, struct arena *arena);

/* The group "history" for the view's node; NULL if it has no more than the report's own run. */
gpureport_block *history_add_node(struct history_view *view, gpureport_block *out);

/* For a page, which has that group for every node. */
struct node_histories {
    const struct history *whole; /* may be NULL */
    struct arena *arena;
    struct map parts; /* by node: a struct history with only its counters, trends and GPUs */
    const char *times;
};

struct node_histories node_histories_open(const struct history *history, struct arena *arena);
gpureport_block *node_histories_add(const struct node_histories *all, const char *name,
                                    gpureport_block *out);

/* For the node section: the group "history", if the report has one of more than its own run. */
void history_add_group(gpureport *report, gpureport_block *out, const char *node);

#endif
