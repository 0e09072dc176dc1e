/* Finds the command, runs it and turns the outcome into an exit status. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "arguments.h"
#include "console.h"
#include "password.h"

const struct command *const commands[] = {
    &report_command,   &nodes_command,     &node_command,        &fleet_command,
    &diff_command,     &policy_command,    &history_command,     &cluster_command,
    &topology_command, &inventory_command, &utilization_command, &collect_command,
    &ingest_command,   &sessions_command,  &prune_command,       &list_command,
};
const size_t command_count = sizeof commands / sizeof commands[0];

static const struct command *find_command(const char *name)
{
    for (size_t i = 0; name && i < command_count; i++)
        if (strcmp(commands[i]->name, name) == 0)
            return commands[i];
    return NULL;
}

static enum exit_status run(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "help") == 0) {
        const struct command *topic = find_command(argv[2]);
        if (argv[2] && !topic)
            return cli_fail(EXIT_USAGE, "there is no such command; see 'gpureport --help'");
        help_print(stdout, topic ? topic : &report_command);
        return EXIT_DONE;
    }
    const struct command *named = find_command(argv[1]);
    struct invocation invocation = {.command = named ? named : &report_command};
    enum exit_status status = named ? arguments_parse(&invocation, argc - 1, argv + 1)
                                    : arguments_parse(&invocation, argc, argv);
    if (status == EXIT_DONE)
        status = password_check_flags(&invocation);
    if (status == EXIT_DONE && cli_flag(&invocation, "help"))
        help_print(stdout, invocation.command);
    else if (status == EXIT_DONE && cli_flag(&invocation, "version"))
        printf("gpureport %s\n", gpureport_version());
    else if (status == EXIT_DONE)
        status = invocation.command->run(&invocation);
    free(invocation.flags);
    return status;
}

int main(int argc, char **argv)
{
    console_open();
    return (int)console_close(run(argc, argv));
}
