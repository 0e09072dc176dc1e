/* The policy command: a known-good run as a policy for later ones. */
#include <stdio.h>

#include "cli.h"

static enum exit_status print_policy(gpureport *report)
{
    const int error = gpureport_build(report);
    const ptrdiff_t rows = error ? error : gpureport_fact_count(report, "policy");

    if (rows < 0)
        return cli_fail_report(report, (int)rows);
    const char *policy = gpureport_fact_text(report, "policy", 0, "yaml");
    cli_print_warnings(report);
    if (!policy)
        return cli_fail(EXIT_TROUBLE,
                        "no sound node in the input shows a GPU, a setting or a measurement");
    fputs(policy, stdout);
    return EXIT_DONE;
}

static enum exit_status run_policy(const struct invocation *invocation)
{
    gpureport *report;
    enum exit_status status = cli_open(invocation, &report);

    if (status == EXIT_DONE)
        status = cli_read_all(invocation, report);
    if (status == EXIT_DONE)
        status = print_policy(report);
    gpureport_free(report);
    return status;
}

const struct command policy_command = {
    .name = "policy",
    .operands = "[INPUT...]",
    .summary = "Print a policy that expects what a known-good run shows",
    .examples = "gpureport policy rack1.log > policy.yaml\n"
                "gpureport --policy policy.yaml --fail-on warn rack2.log\n",
    .groups =
        (const struct flag_group *const[]){&input_flags, &policy_flags, &log_table_flags, NULL},
    .section = "findings",
    .run = run_policy,
};
