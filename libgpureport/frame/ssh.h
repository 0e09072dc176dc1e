/* What OpenSSH prints when it gives up. */
#ifndef FRAME_SSH_H
#define FRAME_SSH_H

#include "base/text.h"

/* This and the next take a line of at least three bytes. */
static inline bool ssh_may_be_denial(struct text line)
{
    const char *const end = line.data + line.size - (line.data[line.size - 1] == '\r');
    return end[-1] == '.' && end[-2] == ')';
}

bool ssh_names_failure(struct text line);

/* Every line of a log comes through here, so most are turned away by their first or last bytes. */
static inline bool ssh_is_failure(struct text line)
{
    static const bool is_first_byte[256] = {
        ['s'] = true, ['k'] = true, ['c'] = true, ['C'] = true, ['H'] = true, ['U'] = true};
    return line.size >= 20 &&
           (is_first_byte[(unsigned char)line.data[0]] || ssh_may_be_denial(line)) &&
           ssh_names_failure(line);
}

#endif
