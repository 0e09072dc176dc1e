/* Where a report goes, and what the exit status says of it. */
#ifndef CLI_OUTPUT_H
#define CLI_OUTPUT_H

#include "cli.h"

/* Refuses a mistake in the output flags before any input is read. */
enum exit_status output_check(const struct invocation *invocation, gpureport *report);
/* Whether some output is in this format. */
bool output_has_format(const struct invocation *invocation, gpureport *report, const char *format);
/* Writes every output. No file is replaced unless all of them were written whole. */
enum exit_status output_write(const struct invocation *invocation, gpureport *report);
/* Applies --fail-on. */
enum exit_status output_gate(const struct invocation *invocation, gpureport *report);

#endif
