/* What the commands share. The CLI sees the library through its public headers only. */
#ifndef CLI_CLI_H
#define CLI_CLI_H

#include <gpureport/gpureport.h>
#include <stdbool.h>

enum exit_status { EXIT_DONE = 0, EXIT_GATE = 1, EXIT_USAGE = 2, EXIT_TROUBLE = 3 };

/* A flag whose argument is FILE, CSV, JAR or PATH reads that file, so no output may replace it. */
struct flag {
    const char *name;     /* without the dashes */
    const char *argument; /* its name in the help; NULL for a switch, whose value is "yes" */
    const char *key;      /* the library option that it sets; NULL if the CLI reads it itself */
    const char *help;
    char letter;
};

/* A flag that stands in several of a command's groups sets each one's key. */
struct flag_group {
    const char *title;
    const struct flag *flags; /* ends at a NULL name */
};

struct given_flag {
    const struct flag *flag;
    const char *value;
};

struct invocation {
    const struct command *command;
    struct given_flag *flags;
    size_t flag_count;
    char *const *operands;
    size_t operand_count;
};

struct command {
    const char *name, *operands, *summary;
    const char *examples;                   /* lines, as the help shows them */
    const struct flag_group *const *groups; /* NULL-terminated */
    const char *section;                    /* the only one that it shows, or NULL */
    enum exit_status (*run)(const struct invocation *invocation);
};

extern const struct command report_command, fleet_command, nodes_command, node_command,
    cluster_command, topology_command, inventory_command, utilization_command, diff_command,
    policy_command, history_command, collect_command, ingest_command, sessions_command,
    prune_command, list_command;

extern const struct flag_group output_flags, section_flags, input_flags, policy_flags,
    log_table_flags, cluster_flags, topology_flags, prometheus_flags, inventory_flags,
    utilization_flags;

/* The last value given for a flag, or NULL. */
const char *cli_flag(const struct invocation *invocation, const char *name);

/* Prints "gpureport: MESSAGE" as one harmless line on stderr, and returns `status`. */
enum exit_status cli_fail(enum exit_status status, const char *format, ...)
    __attribute__((format(printf, 2, 3)));
/* Prints the handle's message for a library error, and returns the status that goes with it. */
enum exit_status cli_fail_report(gpureport *report, int error);
/* Whether Ctrl-C or a termination signal has come. Blocking calls fail with EINTR when one does. */
bool cli_interrupted(void);

/* The steps of a reporting command. Each prints its own error. */

/* A handle with the plugins loaded and every flag's key set. Free it whatever the result. */
enum exit_status cli_open(const struct invocation *invocation, gpureport **report);
/* One input of any kind, "-" included. */
enum exit_status cli_read(const struct invocation *invocation, gpureport *report,
                          const char *input);
/* Every operand and --prometheus, or else stdin. */
enum exit_status cli_read_all(const struct invocation *invocation, gpureport *report);
/* After the inputs: adds a warning for each flag that can have no effect on them. */
void cli_warn_of_unused_flags(const struct invocation *invocation, gpureport *report);
/* Prints the warnings that the handle holds. */
void cli_print_warnings(gpureport *report);
/* Builds, prints warnings, writes every output and applies --fail-on. */
enum exit_status cli_finish(const struct invocation *invocation, gpureport *report);
/* All of the steps: a command's `run`. */
enum exit_status cli_run_report(const struct invocation *invocation);

/* Whether each input, or each of its sessions, is a run of its own. */
bool history_is_wanted(const struct invocation *invocation);
/* Where inputs are runs: names the node of those that name none. */
enum exit_status history_name_node(const struct invocation *invocation, gpureport *report);

/* Inputs that need a child process or the network, which the library never starts or touches. */

/* Whether the file is one of the engine's H2 databases. */
bool h2_is_database(const char *path);
enum exit_status h2_read(const struct invocation *invocation, gpureport *report, const char *path);
enum exit_status prometheus_read(const struct invocation *invocation, gpureport *report);

#endif
