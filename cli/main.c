/* Finds the command, runs it and turns the outcome into an exit status. */
#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "arguments.h"
#include "console.h"
#include "heap.h"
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

/* Whether so many edits make one word the other, where swapping two letters is one edit. */
static bool is_within(int edits, const char *a, const char *b)
{
    for (; *a && tolower((unsigned char)*a) == *b; b++)
        a++;
    if (!*a && !*b)
        return true;
    if (!edits--)
        return false;
    return (*a && is_within(edits, a + 1, b)) || (*b && is_within(edits, a, b + 1)) ||
           (*a && *b && is_within(edits, a + 1, b + 1)) ||
           (*a && *b && a[0] == b[1] && a[1] == b[0] && is_within(edits, a + 2, b + 2));
}

/* The command that the word misspells or abbreviates, or NULL. */
static const char *nearest_command(const char *word)
{
    enum { SHORTEST_ABBREVIATION = 3, SHORTEST_WITH_TWO_EDITS = 5 };
    const size_t size = strlen(word);

    for (int edits = 0; edits <= (size < SHORTEST_WITH_TWO_EDITS ? 1 : 2); edits++)
        for (size_t i = 0; i <= command_count; i++) {
            const char *name = i < command_count ? commands[i]->name : "help";
            if (is_within(edits, word, name) ||
                (edits && size >= SHORTEST_ABBREVIATION && strncmp(word, name, size) == 0))
                return name;
        }
    return NULL;
}

/* A word where an input should be, which is no file but is much like a command. */
static enum exit_status refuse_mistyped_command(const char *word)
{
    const char *meant = !word || strpbrk(word, "./:=") || *word == '-' || access(word, F_OK) == 0
                            ? NULL
                            : nearest_command(word);

    if (!meant)
        return EXIT_DONE;
    if (strcmp(word, meant) == 0)
        return cli_fail(EXIT_USAGE, "the command comes first: gpureport %s [OPTIONS] ...", meant);
    return cli_fail(EXIT_USAGE, "there is no command or file '%s'; did you mean 'gpureport %s'?",
                    word, meant);
}

static enum exit_status run_help(const char *topic)
{
    const char *meant = topic ? nearest_command(topic) : NULL;

    if (!topic || strcmp(topic, "help") == 0)
        help_print_overview(stdout);
    else if (find_command(topic))
        help_print(stdout, find_command(topic));
    else if (meant)
        return cli_fail(EXIT_USAGE, "there is no such command; did you mean '%s'?", meant);
    else
        return cli_fail(EXIT_USAGE, "there is no such command; see 'gpureport --help'");
    return EXIT_DONE;
}

static enum exit_status run(int argc, char **argv)
{
    if (argc > 1 && strcmp(argv[1], "help") == 0)
        return run_help(argv[2]);
    const struct command *named = find_command(argv[1]);
    struct invocation invocation = {.command = named ? named : &report_command};
    /* Before the flags, which would be refused as those of another command. */
    enum exit_status status = named ? EXIT_DONE : refuse_mistyped_command(argv[1]);
    if (status == EXIT_DONE)
        status = named ? arguments_parse(&invocation, argc - 1, argv + 1)
                       : arguments_parse(&invocation, argc, argv);
    if (status == EXIT_DONE && !named && invocation.operand_count)
        status = refuse_mistyped_command(invocation.operands[0]);
    if (status == EXIT_DONE)
        status = password_check_flags(&invocation);
    if (status == EXIT_DONE)
        heap_tune(history_is_wanted(&invocation));
    if (status == EXIT_DONE && cli_flag(&invocation, "help"))
        named ? help_print(stdout, named) : help_print_overview(stdout);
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
