/* What OpenSSH prints when it gives up. */
#ifndef FRAME_SSH_H
#define FRAME_SSH_H

#include "base/burst.h"

bool ssh_is_failure(struct text line);
/* The first such line of a burst from `from` on, or else its count. */
size_t ssh_find_failure(struct burst burst, size_t from);
/* The host that such a line names, if it is one of those that do. */
bool ssh_failed_host(struct text line, struct text *host);

#endif
