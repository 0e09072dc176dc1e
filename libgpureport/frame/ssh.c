/* What OpenSSH prints when it gives up. */
#include "frame/ssh.h"

bool ssh_names_failure(struct text line)
{
    if (ssh_may_be_denial(line))
        return text_starts(line, "Permission denied (") || text_has(line, ": Permission denied (");
    switch (line.data[0]) {
    case 's':
        return text_starts(line, "ssh: connect to host ") ||
               text_starts(line, "ssh: Could not resolve hostname ") ||
               text_starts(line, "ssh_exchange_identification: ");
    case 'k':
        return text_starts(line, "kex_exchange_identification: ");
    case 'c':
        return text_starts(line, "client_loop: send disconnect: ");
    case 'C':
        if (!text_skip(&line, "Connection "))
            return false;
        return text_starts(line, "timed out during banner exchange") ||
               text_has(line, " closed by remote host") ||
               ((text_starts(line, "closed by ") || text_starts(line, "reset by ") ||
                 text_starts(line, "to ")) &&
                text_has(line, " port "));
    case 'H':
        return text_starts(line, "Host key verification failed");
    case 'U':
        return text_starts(line, "Unable to negotiate with ");
    default:
        return false;
    }
}
