/* The commands that lead from a report to action: nodes and node. */
#include <string.h>

#include "cli.h"

static void print_notes(gpureport *report, const char *table)
{
    const ptrdiff_t count = gpureport_fact_count(report, table);
    for (size_t i = 0; (ptrdiff_t)i < count; i++)
        cli_fail(EXIT_DONE, "note: %s", gpureport_fact_text(report, table, i, "message"));
}

/* The text is for another program, so what its reader should know goes to stderr. */
static enum exit_status run_nodes(const struct invocation *invocation)
{
    gpureport *report;
    enum exit_status status = cli_open(invocation, &report);

    if (status == EXIT_DONE)
        status = cli_read_all(invocation, report);
    if (status == EXIT_DONE)
        status = cli_finish(invocation, report);
    if (status == EXIT_DONE || status == EXIT_GATE) {
        print_notes(report, "notices");
        print_notes(report, "nodes.notes");
    }
    gpureport_free(report);
    return status;
}

static const struct flag_group selection_flags = {
    "Which nodes",
    (const struct flag[]){
        {"status", "STATUS,...", "nodes.status",
         "fail, warn, unknown or ok (default: all but ok; with --emit, fail)", 0},
        {"rule", "RULE,...", "nodes.rule", "Only those with such a finding", 0},
        {"action", "ACTION,...", "nodes.action",
         "Only those that need replace, reboot, reset-gpu, inspect, reconfigure, rerun or none", 0},
        {"emit", "scontrol|kubectl", "nodes.emit",
         "Print commands that drain or cordon them, except those that the input shows to be so "
         "already; nothing is run",
         0},
        {0},
    },
};

const struct command nodes_command = {
    .name = "nodes",
    .operands = "[INPUT...]",
    .summary = "Print the nodes that need attention as a host list, or as drain commands",
    .examples = "clush -w \"$(gpureport nodes --action reboot sweep.log)\" uptime\n"
                "scontrol show node | gpureport nodes --emit scontrol sweep.log -\n"
                "gpureport nodes -f csv sweep.log\n",
    .groups = (const struct flag_group *const[]){&selection_flags, &output_flags, &input_flags,
                                                 &policy_flags, &log_table_flags, &prometheus_flags,
                                                 NULL},
    .section = "nodes",
    .run = run_nodes,
};

/* The verdict, and so --fail-on, are narrowed to it, if a host list can name it. */
static enum exit_status choose_node(gpureport *report, const char *name)
{
    int error = gpureport_set(report, "node.name", name);

    if (!error && *name && !strpbrk(name, "[], "))
        error = gpureport_set(report, "nodelist", name);
    return error ? cli_fail_report(report, error) : EXIT_DONE;
}

static enum exit_status run_node(const struct invocation *invocation)
{
    if (!invocation->operand_count)
        return cli_fail(EXIT_USAGE, "node needs a node's name; see 'gpureport node --help'");
    struct invocation inputs = *invocation;
    gpureport *report;

    inputs.operands++;
    inputs.operand_count--;
    enum exit_status status = cli_open(&inputs, &report);
    if (status == EXIT_DONE)
        status = choose_node(report, invocation->operands[0]);
    if (status == EXIT_DONE)
        status = cli_read_all(&inputs, report);
    if (status == EXIT_DONE)
        status = cli_finish(&inputs, report);
    gpureport_free(report);
    return status;
}

static const struct flag_group past_flags = {
    "Earlier runs",
    (const struct flag[]){
        {"history", NULL, "history",
         "Each file is a run: show the newest, and the node's past, as a log table does", 0},
        {0},
    },
};

const struct command node_command = {
    .name = "node",
    .operands = "NAME [INPUT...]",
    .summary = "Show everything that is known about one node",
    .examples = "gpureport node gpu017 sweep.log\n"
                "gpureport node gpu017 -o ticket.md sweep.log slurm.txt\n",
    .groups =
        (const struct flag_group *const[]){&past_flags, &output_flags, &input_flags, &policy_flags,
                                           &log_table_flags, &prometheus_flags, NULL},
    .section = "node",
    .run = run_node,
};
