/* The handle, as the library's own files see it. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include <stdatomic.h>

#include "base/entry.h"
#include "document/document.h"
#include "facts/facts.h"
#include "report/file_nodes.h"
#include "rules/rules.h"

struct store;
struct store_session;

enum report_step { STEP_CONFIGURING, STEP_FEEDING, STEP_INSPECTING, STEP_EMITTING, STEP_BUILT };

/* A plugin, or the program itself. */
struct author {
    bool declares_rules, declares_attributes;
};

struct section {
    const struct author *author;
    struct gpureport_section definition;
    void *user, *state;
    bool started;
};

/* A section's place in this report. */
struct listed_section {
    struct section *section;
    const char *argument;
    const char *key;
    bool named;         /* by "sections": shown even with no data */
    struct part *group; /* NULL until emitted */
    bool has_data;
    atomic_bool is_taken; /* by the thread that emits it */
};

struct gpureport {
    struct context context;
    enum report_step step;
    int broken; /* the error of a feeding or building call; the handle stays failed */
    char last_error[CONTEXT_MESSAGE_BYTES];
    char broken_error[CONTEXT_MESSAGE_BYTES];
    bool call_feeds; /* so its failure breaks the handle */
    unsigned depth;  /* of public calls: above 1 inside a section's callback */

    VECTOR(struct section *) sections;
    VECTOR(void *) plugins;
    struct author program, *author; /* the second is whoever is adding sections now */
    size_t plugin_attributes;       /* the first so many of the declared ones */
    struct plugin_rules plugin_rules;
    size_t observations_stated;
    VECTOR(struct listed_section) listed;
    bool listed_by_default;

    struct sink sink; /* the parsers, unless an ingest has put itself in their place */
    struct dispatch *dispatch;
    struct parser_thread *parser_thread; /* while a read may have the parsers on a second thread */
    struct engine_rows *pushed;
    struct sink push_sink;
    uint64_t pushed_count;
    struct held_records *held; /* pushed rows that a retry may yet replace */
    struct ingest *ingest;
    string_vector inputs; /* their names, without passwords */
    struct file_nodes file_nodes;
    VECTOR(struct section *) fed_sections;
    struct buffer fed_line;
    struct place fed_place;
    bool has_log_table; /* among its inputs */
    bool watches_lines; /* the policy does */

    struct facts facts;
    struct rules *rules;
    const gpureport *older;
    struct runs *runs;
    const gpureport *parent; /* the report, if this handle reads another of its runs */
    bool has_plugins;        /* so that run calls the host's code */
    bool shares_processors;  /* with another run that is being read */
    struct document document;
    VECTOR(struct fact_view) fact_views;
    size_t last_view; /* the index of the one that was asked for last */
};

/*
 * Every public function brackets its work with these two, and does the work only if
 * report_enter() returns 0: the handle is between the two steps and has not broken.
 */
int report_enter(gpureport *report, const char *function, enum report_step first,
                 enum report_step last);
int report_leave(gpureport *report);

/*
 * Ends the configuring step, once: checks the options and starts the rules and sections. Every
 * feeding call begins with it, and from here a failure of that call breaks the handle.
 */
int report_start(gpureport *report);

/* Copies a caller's size-first struct, which may be from an older or a newer header. */
int report_copy_struct(gpureport *report, const char *name, void *copy, size_t size,
                       const void *given);
/* Turns what a section's callback returned into the context's status. */
int report_section_result(gpureport *report, const struct section *section, int result);

/* Of a section or a rule. */
bool report_is_name(const char *name);
struct section *report_find_section(const gpureport *report, struct text name);
/* Adds "NAME" or "NAME:ARGUMENT" to the report's list, unless it is there already. */
int report_list_section(gpureport *report, struct text entry, bool named);
/* Lists the sections of the "sections" option, else the workflow's, else the default ones. */
int report_list_sections(gpureport *report);
/* Reads the "workflow" file's name and description, and lists its sections if `list` is set. */
int report_load_workflow(gpureport *report, bool list);
/* Whether a section that was asked for by name needs samples over time. */
bool report_is_over_time(const gpureport *report);
/* Loads the files that map projects to departments and nodes to pools. */
int report_load_mappings(gpureport *report);

/* Shows a line to the policy's patterns and the sections that read lines; see dispatch_watch(). */
void report_watch_line(void *user, const struct entry *line);
/* Returns false where the parsers must get each entry at once, and then needs no end. */
bool report_start_parser_thread(gpureport *report, struct parser_thread *parsers);
void report_end_parser_thread(gpureport *report);
/* Each reads one whole input into a handle that has been started. */
int report_read_input(gpureport *report, const char *source);
int report_read_stream(gpureport *report, const char *name, gpureport_read_fn read, void *user);
/* Merges the facts, and has the sections inspect and the rules judge them. */
int report_conclude(gpureport *report);
/* Does nothing if either thread has done it. `handle` is the report, or its section thread's. */
void report_emit_section(gpureport *handle, struct listed_section *listed);
/* All but the long ones that nobody asked for. */
void report_emit_usual_sections(gpureport *report);
/* Then lists them in the document. Long ones are emitted only once a format shows them. */
int report_choose_sections(gpureport *report, bool with_long);
/* Frees the pushed rows that were not ended. */
void report_drop_pushed(gpureport *report);
/* Ends the rows that were pushed. */
int report_end_pushed(gpureport *report);
/* Once the sections are chosen. */
void report_warn_of_unused_options(gpureport *report);
/* Fills in the document's run, notices and subjects from the concluded facts. */
void report_describe_run(gpureport *report);
/* Adds what only a page shows: the actions, the areas and a view of each node. */
void report_offer_node_views(gpureport *report);

/* The keys of the log table's options, NULL-terminated. */
extern const char *const log_table_options[];
/* Reads the chosen session of an SQLite file or PostgreSQL URI into the sink, and notes its name.
 */
int report_read_log_table(gpureport *report, const char *source);
/* The same for a session of a store that is open. */
int report_read_session(gpureport *report, struct store *store, const char *database,
                        const struct store_session *session);
/* Rolls back an ingest that was not committed. */
void report_drop_ingest(gpureport *report);

#endif
