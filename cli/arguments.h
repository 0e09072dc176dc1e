/* The command line, read from and explained by the commands' own tables. */
#ifndef CLI_ARGUMENTS_H
#define CLI_ARGUMENTS_H

#include <stdio.h>

#include "cli.h"

extern const struct command *const commands[];
extern const size_t command_count;

/* --help and --version, which every command has. */
extern const struct flag_group general_flags;

/* The command's groups and then the general one; NULL past that. */
const struct flag_group *command_group(const struct command *command, size_t index);

/* Fills in the flags and operands; argv[0] is skipped. Free `flags` whatever the result. */
enum exit_status arguments_parse(struct invocation *invocation, int argc, char **argv);

/* The flag that --set KEY=VALUE stands for, in any command; NULL if there is none. */
const struct flag *arguments_flag_of_key(const char *pair);
/* Whether it is a --set that may be a plugin's, so that nothing is known of its value. */
bool arguments_is_for_plugin(const struct invocation *invocation, const struct given_flag *given);

/* A command with all its flags; and, on one screen, the commands with the flags that most need. */
void help_print(FILE *out, const struct command *command);
void help_print_overview(FILE *out);

#endif
