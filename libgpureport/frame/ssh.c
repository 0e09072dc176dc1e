/* What OpenSSH prints when it gives up. */
#include "frame/ssh.h"

#include "base/vector.h"

static const struct {
    const char *start, *part;
} failures[] = {
    {"ssh: connect to host ", ""},
    {"ssh: Could not resolve hostname ", ""},
    {"ssh_exchange_identification: ", ""},
    {"ssh_dispatch_run_fatal: ", ""},
    {"kex_exchange_identification: ", ""},
    {"client_loop: send disconnect: ", ""},
    {"packet_write_wait: ", ""},
    {"Connection timed out during banner exchange", ""},
    {"Connection ", " closed by remote host"},
    {"Connection closed by ", " port "},
    {"Connection reset by ", " port "},
    {"Connection to ", " port "},
    {"Host key verification failed", ""},
    {"Unable to negotiate with ", ""},
    {"Timeout, server ", " not responding"},
    {"Read from remote host ", ""},
    {"Received disconnect from ", " port "},
    {"Permission denied (", ""},
};

bool ssh_is_failure(struct text line)
{
    if (line.size < 20)
        return false;
    if (text_ends(line, ").") && text_has(line, ": Permission denied ("))
        return true;
#pragma GCC unroll 32 /* every line comes here, and is then compared with constants */
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (line.data[0] == failures[i].start[0] && line.data[1] == failures[i].start[1] &&
            text_starts(line, failures[i].start) &&
            (!*failures[i].part || text_has(line, failures[i].part)))
            return true;
    return false;
}

bool ssh_failed_host(struct text line, struct text *host)
{
    if (!text_skip(&line, "ssh: connect to host ") &&
        !text_skip(&line, "ssh: Could not resolve hostname "))
        return false;
    *host = text_head(line, text_find_byte(line, ' '));
    text_chop(host, ":");
    return host->size > 0;
}
