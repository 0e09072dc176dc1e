/* A report as format-neutral blocks. Sections build it through section.h; renderers read it. */
#ifndef DOCUMENT_DOCUMENT_H
#define DOCUMENT_DOCUMENT_H

#include <gpureport/section.h>

#include "base/context.h"
#include "base/status.h"

#define UNKNOWN_DISPLAY "—"

enum cell_kind {
    CELL_UNKNOWN,
    CELL_TEXT,
    CELL_NUMBER,
    CELL_BOOL,
    CELL_LIST,
    CELL_HOSTS,
    CELL_SERIES
};

/* Text is as the log had it: any bytes but NUL. Only renderers escape and repair it. */
struct cell {
    enum cell_kind kind;
    uint32_t count; /* of `items` or `series` */
    union {
        const char *text;
        double number;
        bool flag;
        const char *const *items;
        const double *series; /* NaN is a gap */
        uint64_t bits;        /* of whichever it is */
    };
    const char *display; /* NULL unless the section gave one */
};

enum block_kind { BLOCK_GROUP, BLOCK_TABLE, BLOCK_PARAGRAPH, BLOCK_COLUMN, BLOCK_ROW };

/* The first member of a row and of a part, which is what a handle points to. */
struct gpureport_block {
    enum block_kind kind : 8;
    enum gpureport_status status : 8; /* 0 when not marked */
};

struct hint {
    const char *name, *value;
};

struct row_line {
    struct row_line *next;
    char text[];
};

struct row {
    struct gpureport_block block;
    uint32_t number; /* in its table */
    struct part *table;
    struct row_line *lines;
};

enum { RECENT_CELLS = 4 };

/* A group, table, paragraph or column. */
struct part {
    struct gpureport_block block;
    struct context *context;
    const char *key;   /* NULL: only for people */
    const char *title; /* a paragraph's text; NULL in a column: only data */
    VECTOR(struct hint) hints;
    VECTOR(struct part *) columns; /* a table's columns, or a group's fields */
    VECTOR(struct row *) rows;     /* a table's */
    size_t last_column;            /* a table's that was last given a cell */
    /* A table's. Rows repeat so often that sharing saves most of the memory. The first is unknown.
     */
    VECTOR(struct cell) cells;
    VECTOR(uint32_t) cell_indexes;       /* a column's, by row, up to the last that is known */
    uint32_t recent_cells[RECENT_CELLS]; /* a column's, which its next may share */
    VECTOR(struct part *) children;      /* a group's */
    struct cell value;                   /* a field's */
};

static inline uint32_t column_cell_index(const struct part *column, size_t row)
{
    return row < column->cell_indexes.count ? column->cell_indexes.items[row] : 0;
}

static inline const struct cell *row_cell(const struct row *row, size_t column)
{
    const struct part *table = row->table;
    return &table->cells.items[column_cell_index(table->columns.items[column], row->number)];
}

struct document_section {
    const struct part *group; /* its key is the section's, such as "transitions:node-a" */
    bool has_data, is_named;
};

/* What the verdict is about, whichever sections are shown: a node, and what is wrong with it. */
struct subject {
    const char *name;
    enum gpureport_status status;
    const char *action;
    uint32_t collected_s;                      /* since 1970; 0 is unknown */
    VECTOR(const struct subject_note *) notes; /* the cause, then the rest, worst first */
};

struct subject_note {
    const char *rule, *message;
    const char *advice; /* only the cause has it: a node has one next step */
    enum gpureport_status status;
    const char *action;
    string_vector gpus, ports; /* those that it is about; a GPU by index, else bus id or UUID */
    bool is_consequence;       /* of the cause, so people need not be told */
};

/* All that can be said of one node. */
struct node_view {
    const char *name;
    const char *group;            /* its rack, block or cluster; or NULL */
    enum gpureport_status status; /* 0 if the verdict is not about it */
    const char *action, *reason;  /* NULL where it needs nothing */
    const struct part *dossier;   /* NULL past the most that a report holds */
};

/* The view lasts only for the call. */
typedef void (*node_view_fn)(void *user, const struct node_view *view);

/* The nodes that need one thing done. */
struct action_list {
    const char *action;
    enum gpureport_status status; /* their worst */
    string_vector nodes;
};

/* On how many nodes something was checked, and on how many that failed. */
struct area_count {
    const char *area;
    size_t checked, unread;
};

struct document {
    struct context *context; /* has the warnings and the options */
    const char *title;       /* empty: the sections alone, with no heading above them */
    enum gpureport_status status;
    bool complete;          /* nothing unread could hide a fault */
    bool may_fold;          /* it has many nodes, and nobody chose its sections */
    uint32_t collected_s;   /* since 1970; 0 is unknown */
    const char *coverage;   /* one line on what was checked; NULL if there are no nodes */
    const struct part *run; /* fields that say which run this is; may have none */
    string_vector notices;  /* what a reader must know first, such as a run that has not ended */
    VECTOR(struct subject) subjects;
    VECTOR(struct document_section) sections;

    /* Only for a format that shows long sections. */
    VECTOR(struct action_list) actions; /* the strongest first */
    VECTOR(struct area_count) areas;
    /* Makes each node's view in turn, as all of them at once would not fit in memory. */
    void (*visit_nodes)(gpureport *report, node_view_fn visit, void *user);
    gpureport *report;
};

/* A group with no parent. NULL when memory runs out. */
struct part *document_new_group(struct context *context, const char *key, const char *title);

/* Gives it and all within it to another context, which is to adopt its memory. */
void part_move(struct part *part, struct context *context);

/* A hint's value, or NULL. */
const char *part_hint(const struct part *part, const char *name);
bool part_hint_is(const struct part *part, const char *name, const char *value);
/* Warns of each hint in it that names a column which is not there. */
void part_check_hints(const struct part *part, const char *section);
/* Whether people see it: its "view" is not "none" or "footer" and, if a column, has a title. */
bool part_is_shown(const struct part *part);
/* Whether data formats hold it: it has a key and is not hinted "data" = "no". */
bool part_is_data(const struct part *part);
/* The index of a table's column or a group's field; -1 if there is none. */
ptrdiff_t part_column(const struct part *part, const char *key);

/* The cell as people see it, unescaped: its display form, or its value with hosts folded. */
void cell_write_display(struct buffer *out, const struct cell *cell);

#endif
