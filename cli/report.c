/* The report and fleet commands, and the steps that every reporting command takes. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "console.h"
#include "heap.h"
#include "output.h"

enum { LARGEST_STATE_BYTES = 16 << 20 };

const struct flag_group section_flags = {
    "Sections",
    (const struct flag[]){
        {"sections", "A,B", "sections",
         "These sections, in this order; see 'gpureport list sections'", 's'},
        {"workflow", "FILE", "workflow",
         "The workflow's YAML, for its name, description and section list", 0},
        {"json-state", "ACTOR=FILE", NULL,
         "An actor's JSON state, for the json-state section; repeatable", 0},
        {"history", NULL, "history",
         "Each input or session is a run: report on the newest, and say since when", 0},
        {"long", NULL, "text.long", "A line for each node in text, even with more than 16", 0},
        {"title", "TEXT", "title", "The report's heading; empty for none", 0},
        {0},
    },
};

const struct flag_group input_flags = {
    "Input",
    (const struct flag[]){
        {"node", "NAME", "node", "The node of an input that names none; otherwise the file's name",
         0},
        {"input-format", "NAME", "input-format",
         "The log's shape, where its content does not show it", 0},
        {"date-order", "dmy|mdy", "date-order", "How to read a spreadsheet's 01/02/2026", 0},
        {"plugin", "PATH", NULL, "Load a section plugin; repeatable", 0},
        {"set", "KEY=VALUE", NULL, "Set any option, such as topology.segment=4; repeatable", 0},
        {0},
    },
};

static enum exit_status set(gpureport *report, const char *key, const char *value)
{
    const int error = gpureport_set(report, key, value);
    return error ? cli_fail_report(report, error) : EXIT_DONE;
}

static enum exit_status set_from_file(gpureport *report, const char *key, const char *path)
{
    FILE *file = fopen(path, "rbe");
    char *content = file ? malloc(LARGEST_STATE_BYTES + 1) : NULL;
    const size_t size = content ? fread(content, 1, LARGEST_STATE_BYTES + 1, file) : 0;
    enum exit_status status;
    if (!content || ferror(file)) {
        status = cli_fail(EXIT_TROUBLE, "cannot read %s: %s", path, strerror(errno));
    } else if (size > LARGEST_STATE_BYTES) {
        status = cli_fail(EXIT_TROUBLE, "%s is larger than the limit of 16 MiB", path);
    } else {
        content[size] = '\0';
        status = set(report, key, content + (strncmp(content, "\xEF\xBB\xBF", 3) == 0 ? 3 : 0));
    }
    free(content);
    if (file)
        fclose(file);
    return status;
}

/* --set KEY=VALUE and --json-state ACTOR=FILE. */
static enum exit_status set_pair(gpureport *report, const struct given_flag *given, bool is_state)
{
    const char *equals = strchr(given->value, '=');
    char *key;
    if (!equals)
        return cli_fail(EXIT_USAGE, "--%s takes %s, not '%s'", given->flag->name,
                        given->flag->argument, given->value);
    if (asprintf(&key, "%s%.*s", is_state ? "json-state.actor." : "", (int)(equals - given->value),
                 given->value) < 0)
        return cli_fail(EXIT_TROUBLE, "out of memory");
    const enum exit_status status = (is_state ? set_from_file : set)(report, key, equals + 1);
    free(key);
    return status;
}

static enum exit_status apply_flag(gpureport *report, const struct given_flag *given)
{
    const bool is_state = strcmp(given->flag->name, "json-state") == 0;
    if (is_state || strcmp(given->flag->name, "set") == 0)
        return set_pair(report, given, is_state);
    return given->flag->key ? set(report, given->flag->key, given->value) : EXIT_DONE;
}

enum exit_status cli_open(const struct invocation *invocation, gpureport **report)
{
    if (!(*report = gpureport_new()))
        return cli_fail(EXIT_TROUBLE, "out of memory");
    gpureport_on_progress(*report, console_progress, NULL);
    for (size_t i = 0; i < invocation->flag_count; i++)
        if (strcmp(invocation->flags[i].flag->name, "plugin") == 0 &&
            gpureport_load_plugin(*report, invocation->flags[i].value))
            return cli_fail(EXIT_USAGE, "%s", gpureport_error(*report));

    enum exit_status status = output_check(invocation, *report);
    const char *section = invocation->command->section;
    if (status == EXIT_DONE && section && (status = set(*report, "sections", section)) == EXIT_DONE)
        status = set(*report, "title", "");
    for (size_t i = 0; i < invocation->flag_count && status == EXIT_DONE; i++)
        status = apply_flag(*report, &invocation->flags[i]);
    return status;
}

static ptrdiff_t read_stdin(void *user, void *buffer, size_t size)
{
    (void)user;
    const ssize_t got = cli_interrupted() ? 0 : read(STDIN_FILENO, buffer, size);
    /* Ctrl-C also ends whatever feeds the pipe, which must not pass for the end of the log. */
    return cli_interrupted() ? -EINTR : got < 0 ? -errno : got;
}

enum exit_status cli_read(const struct invocation *invocation, gpureport *report, const char *input)
{
    const bool is_stdin = strcmp(input, "-") == 0;
    if (!is_stdin && h2_is_database(input))
        return h2_read(invocation, report, input);
    const int error = is_stdin ? gpureport_read_stream(report, "stdin", read_stdin, NULL)
                               : gpureport_read(report, input);
    return error ? cli_fail_report(report, error) : EXIT_DONE;
}

enum exit_status cli_read_all(const struct invocation *invocation, gpureport *report)
{
    const char *database =
        invocation->command == &ingest_command ? NULL : cli_flag(invocation, "db");
    enum exit_status status = database ? cli_read(invocation, report, database) : EXIT_DONE;
    for (size_t i = 0; i < invocation->operand_count && status == EXIT_DONE; i++)
        status = cli_read(invocation, report, invocation->operands[i]);
    if (status == EXIT_DONE && cli_flag(invocation, "prometheus"))
        return prometheus_read(invocation, report);
    if (status != EXIT_DONE || database || invocation->operand_count)
        return status;
    if (!isatty(STDIN_FILENO))
        return cli_read(invocation, report, "-");
    if (invocation->command == &report_command)
        help_print_overview(stderr);
    else
        help_print(stderr, invocation->command);
    return EXIT_USAGE;
}

enum exit_status cli_finish(const struct invocation *invocation, gpureport *report)
{
    cli_warn_of_unused_flags(invocation, report);
    heap_trim();
    const int error = gpureport_build(report);
    if (error)
        return cli_fail_report(report, error);
    const enum exit_status status = output_write(invocation, report);
    cli_print_warnings(report);
    return status == EXIT_DONE ? output_gate(invocation, report) : status;
}

enum exit_status cli_run_report(const struct invocation *invocation)
{
    gpureport *report;
    enum exit_status status = cli_open(invocation, &report);
    if (status == EXIT_DONE)
        status = history_name_node(invocation, report);
    if (status == EXIT_DONE)
        status = cli_read_all(invocation, report);
    if (status == EXIT_DONE)
        status = cli_finish(invocation, report);
    gpureport_free(report);
    return status;
}

const struct command report_command = {
    .name = "report",
    .operands = "[INPUT...]",
    .summary = "Report on logs: files, folders of one file per node, - or postgresql:// URIs",
    .examples = "clush -a \"$(gpureport collect --script)\" 2>&1 | gpureport\n"
                "nvidia-smi | gpureport\n"
                "gpureport --workflow collect.yaml logs.csv\n"
                "gpureport --fail-on fail -o report.html -o junit.xml fleet.log\n",
    .groups = (const struct flag_group *const[]){&output_flags, &section_flags, &input_flags,
                                                 &policy_flags, &log_table_flags, &cluster_flags,
                                                 &topology_flags, &prometheus_flags,
                                                 &inventory_flags, &utilization_flags, NULL},
    .run = cli_run_report,
};

const struct command fleet_command = {
    .name = "fleet",
    .operands = "[INPUT...]",
    .summary = "Show the fleet with equal nodes folded into host lists",
    .examples = "gpureport fleet fleet.log\n"
                "gpureport fleet -f csv postgresql://logs.example/fleet\n",
    .groups = (const struct flag_group *const[]){&output_flags, &input_flags, &policy_flags,
                                                 &log_table_flags, NULL},
    .section = "fleet",
    .run = cli_run_report,
};
