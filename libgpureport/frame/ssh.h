/* What OpenSSH prints when it gives up. */
#ifndef FRAME_SSH_H
#define FRAME_SSH_H

#include "base/text.h"

bool ssh_is_failure(struct text line);
/* The host that such a line names, if it is one of those that do. */
bool ssh_failed_host(struct text line, struct text *host);

#endif
