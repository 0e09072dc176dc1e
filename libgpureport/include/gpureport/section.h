/*
 * Sections: how built-in ones and plugins add to a report.
 *
 * A section turns facts into blocks and never sees a format, so it appears in all of them.
 */
#ifndef GPUREPORT_SECTION_H
#define GPUREPORT_SECTION_H

#include <gpureport/gpureport.h>

#ifdef __cplusplus
extern "C" {
#endif

/* A group, table, column, row or paragraph. The report owns it. */
typedef struct gpureport_block gpureport_block;

/* What `feed` and `emit` may return beside 0 and a negative errno. */
enum gpureport_section_result {
    GPUREPORT_LINE_USED = 1, /* feed: the line was this section's, so the input is recognised */
    GPUREPORT_NO_DATA = 2    /* emit: show the section only where it was asked for by name */
};

enum gpureport_section_flag {
    /* Too long for a default, except in HTML or when no other section has data. */
    GPUREPORT_SECTION_LONG = 1,
    /* Can be listed as NAME:ARGUMENT, once per argument. */
    GPUREPORT_SECTION_TAKES_ARGUMENT = 2,
    /* Never a default: shown only where it is listed. Since 1.1. */
    GPUREPORT_SECTION_ON_REQUEST = 4,
    /* Needs samples over time: those of a log table's earlier runs, or a range from Prometheus.
       Since 1.1. */
    GPUREPORT_SECTION_OVER_TIME = 8
};

/*
 * The struct is copied; what it points to must outlive the report. Only `size`, `name`, `title`
 * and `emit` are required. All callbacks but `emit` and `visit` run whether or not the section is
 * shown. A call that fails inside a callback fails the report, whatever the callback returns.
 */
struct gpureport_section {
    size_t size;
    const char *name;           /* lower-case letters, digits and '-' */
    const char *title;          /* the heading */
    const char *summary;        /* one line for 'gpureport list sections' */
    const char *const *options; /* NULL-terminated; each is set as "NAME.OPTION" */
    int32_t order;              /* place in the default list, ascending */
    uint32_t flags;             /* enum gpureport_section_flag */

    /* Before the first input: check options, make state. Without it, `state` is `user`. */
    int (*start)(gpureport *report, void *user, void **state);
    /* Each line that a node printed, once, with a NUL for its line end; in pieces past 1 MiB. */
    int (*feed)(gpureport *report, void *state, const struct gpureport_record *line);
    /* After the last input and before the verdict: read facts, raise findings. */
    int (*inspect)(gpureport *report, void *state);
    /* Fills the group `out`. `argument` is NULL unless the section was listed with one. */
    int (*emit)(gpureport *report, void *state, const char *argument, gpureport_block *out);
    /* When the report is freed, if `start` succeeded. */
    void (*finish)(void *state);
    /*
     * If the section is listed: each run up to the report's own, oldest first and before `emit`.
     * `run` has been judged like the report; read its facts, which die after the call. Since 1.1.
     */
    int (*visit)(gpureport *report, void *state, gpureport *run);
};

/* Defined by a plugin: adds its sections. Returns 0 or a negative errno. */
GPUREPORT_API int gpureport_plugin_v1(gpureport *report);

GPUREPORT_API int gpureport_add_section(gpureport *report, const struct gpureport_section *section,
                                        void *user);
/* An option's value, or NULL when it is not set. */
GPUREPORT_API const char *gpureport_get(const gpureport *report, const char *key);
/* Gives a failing callback its message, and returns `error`, a negative errno. */
GPUREPORT_API int gpureport_fail(gpureport *report, int error, const char *message);

/* Adds to the report's warnings; from `feed`, with the place of the line. */
GPUREPORT_API int gpureport_warn(gpureport *report, const char *message);

/* A rule that 'gpureport list rules' shows, and that a policy can name. It is copied. */
struct gpureport_rule {
    size_t size;
    const char *name;    /* lower-case letters, digits and '-' */
    const char *summary; /* what it finds */
    const char *advice;  /* for its findings that have none; optional */
    const char *action;  /* "replace", "reboot", "reset-gpu" or "reconfigure"; NULL is "inspect" */
};

/* While configuring. Whoever declares one must declare all that they raise. */
GPUREPORT_API int gpureport_add_rule(gpureport *report, const struct gpureport_rule *rule);

/* Nodes with the same rule, severity and message share a row. A policy applies to it too. */
struct gpureport_finding {
    size_t size;
    int32_t severity; /* GPUREPORT_WARN or GPUREPORT_FAIL */
    const char *rule;
    const char *node;    /* NULL for the run as a whole */
    const char *message; /* the evidence */
    const char *advice;  /* the next step; optional */
};

/* From `feed` or `inspect`. */
GPUREPORT_API int gpureport_raise(gpureport *report, const struct gpureport_finding *finding);

enum gpureport_attribute_trait {
    GPUREPORT_AGREED = 1,   /* a node that differs from its peers has drifted */
    GPUREPORT_BAD_LOW = 2,  /* a number far below its peers' is an outlier, */
    GPUREPORT_BAD_HIGH = 4, /* or one far above them */
    GPUREPORT_COUNTER = 8   /* of errors: a rise between runs is a change */
};

/* It is copied, and is then an attribute as the built-in ones are. */
struct gpureport_attribute {
    size_t size;
    const char *name;    /* letters, digits and '_' */
    const char *subject; /* "node", "gpu" or "port" */
    const char *type;    /* "text", "number" or "flag" */
    const char *unit;    /* optional */
    const char *summary;
    uint64_t traits; /* enum gpureport_attribute_trait */
};

/* While configuring. */
GPUREPORT_API int gpureport_add_attribute(gpureport *report,
                                          const struct gpureport_attribute *attribute);

/* The value of an attribute that was added. NULL text and NaN are unknown, and state nothing. */
struct gpureport_observation {
    size_t size;
    const char *attribute, *node;
    const char *subject; /* NULL for the node, "gpu3" by its index, or a port's name */
    const char *text;
    double number; /* 0 or 1 for a flag */
};

/* From `feed`, which gives it the line's time and place, or from `inspect`. The latest wins. */
GPUREPORT_API int gpureport_observe(gpureport *report,
                                    const struct gpureport_observation *observation);

/*
 * Block builders. They copy their arguments and do nothing with a NULL block, so a section need
 * not check them: the first failure comes back from gpureport_build().
 *
 * `key` names a thing in data formats and `title` names it for people. With a NULL key it is
 * only shown to people; with a NULL title a column or field is only data.
 */

GPUREPORT_API gpureport_block *gpureport_add_group(gpureport_block *group, const char *key,
                                                   const char *title);
GPUREPORT_API gpureport_block *gpureport_add_table(gpureport_block *group, const char *key,
                                                   const char *title);
/* A sentence or a few for people. Data formats leave it out. */
GPUREPORT_API gpureport_block *gpureport_add_paragraph(gpureport_block *group, const char *text);
/*
 * Declares a table's column, before its first row, or a group's field. A column always has a key;
 * the hint "data" = "no" keeps it out of data formats.
 */
GPUREPORT_API gpureport_block *gpureport_add_column(gpureport_block *table_or_group,
                                                    const char *key, const char *title);
/* Every cell of a new row is unknown. */
GPUREPORT_API gpureport_block *gpureport_add_row(gpureport_block *table);

/*
 * Set a row's cell or a group's field; a field that was not declared is only data.
 * NULL text and NaN are unknown, and NaN in a series is a gap.
 */
GPUREPORT_API void gpureport_put_text(gpureport_block *block, const char *key, const char *text);
GPUREPORT_API void gpureport_put_number(gpureport_block *block, const char *key, double number);
GPUREPORT_API void gpureport_put_bool(gpureport_block *block, const char *key, int value);
GPUREPORT_API void gpureport_put_list(gpureport_block *block, const char *key,
                                      const char *const *items, size_t count);
/* Host names, which people see folded: gpu[01-04]. */
GPUREPORT_API void gpureport_put_hosts(gpureport_block *block, const char *key,
                                       const char *const *names, size_t count);
GPUREPORT_API void gpureport_put_series(gpureport_block *block, const char *key,
                                        const double *values, size_t count);
/* Such a host list, for a line of prose. The report owns it. NULL when memory runs out. */
GPUREPORT_API const char *gpureport_fold_hosts(gpureport *report, const char *const *names,
                                               size_t count);
/* How people see a cell, such as "16GB" for 16376. */
GPUREPORT_API void gpureport_put_display(gpureport_block *block, const char *key, const char *text);

/* Adds a line to how a row reads as prose; a table with the view "lines" is shown by these. */
GPUREPORT_API void gpureport_add_line(gpureport_block *row, const char *text);
/* Gives a row, paragraph or group an enum gpureport_status, for colour, order and filters. */
GPUREPORT_API void gpureport_mark(gpureport_block *block, int status);
/* Changes how any block but a row looks, never its data; see gpureport-section(3) for the hints. */
GPUREPORT_API void gpureport_hint(gpureport_block *block, const char *name, const char *value);

#ifdef __cplusplus
}
#endif

#endif
