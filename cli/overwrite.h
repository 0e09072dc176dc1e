/* Keeps what a command writes apart from what it reads. */
#ifndef CLI_OVERWRITE_H
#define CLI_OVERWRITE_H

#include "cli.h"

/*
 * Refuses an output that would replace a file which the command reads, under any name, or lie in an
 * input folder. Prints its own error.
 */
enum exit_status overwrite_check(const struct invocation *invocation, const char *output);

#endif
