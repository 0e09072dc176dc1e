/* What OpenSSH prints when it gives up. */
#include "frame/ssh.h"

#include <stdint.h>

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

NOT_INLINE static bool is_in_table(struct text line)
{
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        if (line.data[0] == failures[i].start[0] && text_starts(line, failures[i].start) &&
            (!*failures[i].part || text_has(line, failures[i].part)))
            return true;
    return text_ends(line, ").") && text_has(line, ": Permission denied (");
}

static inline bool is_failure(struct text line)
{
    uint64_t initials = 0;

#pragma GCC unroll 32 /* every line comes here, and this leaves a constant */
    for (size_t i = 0; i < COUNT_OF(failures); i++)
        initials |= UINT64_C(1) << failures[i].start[0] % 64;
    return line.size >= 20 &&
           ((line.data[0] >= 64 && initials >> (line.data[0] & 63) & 1) ||
            line.data[line.size - 1] == '.') &&
           is_in_table(line);
}

bool ssh_is_failure(struct text line)
{
    return is_failure(line);
}

size_t ssh_find_failure(struct burst burst, size_t from)
{
    while (from < burst.count && !is_failure(burst_text(&burst, from)))
        from++;
    return from;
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
