/* The tables behind gpureport_fact_*(): views of the model, whose rows are read when asked for. */
#ifndef REPORT_TABLES_TABLE_H
#define REPORT_TABLES_TABLE_H

#include "report/report.h"

/* What a row is about. */
struct fact_item {
    const void *it, *owner;
};

struct fact_value {
    const char *column;
    enum { FACT_TEXT, FACT_NUMBER, FACT_TIME, FACT_SUBJECT, FACT_UNKNOWN } kind;
    union {
        const char *text; /* lasts as long as the report */
        double number;
        uint32_t time_s;
        const struct device *subject;
    };
};

/* One table of one report. */
struct fact_view {
    const struct fact_table *table;
    gpureport *report;
    const struct facts *facts;
    size_t age;
    VECTOR(struct fact_item) items;
    size_t row;                       /* the one that was read last, */
    VECTOR(struct fact_value) values; /* and its values */
};

struct fact_table {
    const char *name;
    enum report_step first_step;
    const char *const *columns; /* NULL-terminated */
    void (*list)(struct fact_view *view);
    void (*read)(struct fact_view *view, struct fact_item item);
    /* For a table of nodes or devices: their attributes follow its own columns. */
    bool has_attributes;
    enum subject_kind subject;
};

#define COLUMNS(...) ((const char *const[]){__VA_ARGS__, NULL})
#define ORIGIN_COLUMNS "time", "source", "line"

/* Each ends at {0}. */
extern const struct fact_table library_tables[], run_tables[], hardware_tables[],
    acceptance_tables[];

/* For `list`. */
void fact_add(struct fact_view *view, const void *it, const void *owner);

/* For `read`. NULL, NaN and the time 0 are unknown. */
void fact_text(struct fact_view *view, const char *column, const char *text);
void fact_number(struct fact_view *view, const char *column, double number);
void fact_time(struct fact_view *view, const char *column, uint32_t time_s);
/* Folded, if they are hosts; else joined with commas. */
void fact_list(struct fact_view *view, const char *column, const string_vector *items, bool hosts);
void fact_observation(struct fact_view *view, const char *column,
                      const struct observation *observation);
/* Each under its attribute's key. */
void fact_attributes(struct fact_view *view, const struct observations *observed);
/* "subject": the device's, or unknown for the node. */
void fact_subject(struct fact_view *view, const struct device *device);
void fact_origin(struct fact_view *view, struct origin origin);

#endif
