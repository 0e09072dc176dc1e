/* The commands that lead from a report to action: nodes and node. */
#include "cli.h"

static enum exit_status run_node(const struct invocation *invocation)
{
    if (!invocation->operand_count)
        return cli_fail(EXIT_USAGE, "node needs a node's name; see 'gpureport node --help'");
    struct invocation inputs = *invocation;
    gpureport *report;

    inputs.operands++;
    inputs.operand_count--;
    enum exit_status status = cli_open(&inputs, &report);
    const int error =
        status == EXIT_DONE ? gpureport_set(report, "node.name", invocation->operands[0]) : 0;
    if (error)
        status = cli_fail_report(report, error);
    if (status == EXIT_DONE)
        status = cli_read_all(&inputs, report);
    if (status == EXIT_DONE)
        status = cli_finish(&inputs, report);
    gpureport_free(report);
    return status;
}

const struct command node_command = {
    .name = "node",
    .operands = "NAME [INPUT...]",
    .summary = "Show everything that is known about one node",
    .examples = "gpureport node gpu017 sweep.log\n"
                "gpureport node gpu017 -o ticket.md sweep.log slurm.txt\n",
    .groups = (const struct flag_group *const[]){&output_flags, &input_flags, &policy_flags,
                                                 &log_table_flags, &prometheus_flags, NULL},
    .section = "node",
    .run = run_node,
};
