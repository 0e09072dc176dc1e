/* What OpenSSH prints when it gives up. */
#ifndef FRAME_SSH_H
#define FRAME_SSH_H

#include "base/text.h"

bool ssh_is_failure(struct text line);

#endif
