/* Keeps passwords out of what the command prints. */
#ifndef CLI_PASSWORD_H
#define CLI_PASSWORD_H

#include "cli.h"

/* Whether the text holds a URI or a connection string with a password. */
bool password_is_in(const char *text);
/* Refuses such a value for any flag that takes no location, since that may print its value. */
enum exit_status password_check_flags(const struct invocation *invocation);

#endif
