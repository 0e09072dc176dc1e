/*
 * Removes escape sequences and NULs, and settles carriage returns. A lone CR ends a line, as it
 * does in "CSV (Macintosh)", so that nothing is lost; only what was plainly overwritten is dropped.
 */
#include "source/terminal.h"

#define ESC '\033'

/* ESC [ 1;31 m */
static size_t control_sequence_size(struct text text)
{
    size_t i = 2;
    while (i < text.size && text.data[i] >= '0' && text.data[i] <= '?')
        i++;
    return i < text.size && text.data[i] >= '@' && text.data[i] <= '~' ? i + 1 : 1;
}

/* ESC ] 0;title BEL. It never spans a line, nor a quote, which may end a CSV field. */
static size_t system_command_size(struct text text)
{
    for (size_t i = 2; i < text.size && text.data[i] != '\n' && text.data[i] != '"'; i++) {
        if (text.data[i] == '\a')
            return i + 1;
        if (text.data[i] == ESC)
            return text_starts(text_from(text, i + 1), "\\") ? i + 2 : 1;
    }
    return 1;
}

/* Of a sequence that is cut off or unknown, only the ESC goes. */
static size_t escape_size(struct text text)
{
    if (text.size < 2)
        return 1;
    switch (text.data[1]) {
    case '[':
        return control_sequence_size(text);
    case ']':
        return system_command_size(text);
    case '(':
    case ')':
        return text.size > 2 && (is_letter(text.data[2]) || is_digit(text.data[2])) ? 3 : 1;
    default:
        return text.data[1] && strchr("78=>cDEM", text.data[1]) ? 2 : 1;
    }
}

/* A terminal doubles the CR of a CRLF, and a colour may end between the two. */
static bool newline_follows(struct text rest)
{
    rest = text_head(rest, 32);
    while (rest.size && (rest.data[0] == '\r' || rest.data[0] == ESC))
        rest = text_from(rest, rest.data[0] == ESC ? escape_size(rest) : 1);
    return text_starts(rest, "\n");
}

/* clush's "clush: 1/2", or the blanks that wipe it. */
static bool is_progress(struct text line)
{
    struct text counter = text_trim(line);
    if (!counter.size)
        return line.size > 0;
    if (!text_skip(&counter, "clush: "))
        return false;
    return text_find_byte(counter, '/') != TEXT_NOT_FOUND && is_digit(counter.data[0]) &&
           text_find_byte(counter, ':') == TEXT_NOT_FOUND;
}

/* gpu-burn's "50.0%  proc'd: ...", which it redraws many times a second. */
static size_t find_burn_progress(struct text line)
{
    size_t at = text_find(line, "%  proc'd: ");
    while (at != TEXT_NOT_FOUND && at && (is_digit(line.data[at - 1]) || line.data[at - 1] == '.'))
        at--;
    return at;
}

/* Acts on a CR that `rest` follows, and returns the new size of the clean bytes. */
static size_t return_carriage(char *bytes, size_t clean, struct text rest)
{
    const bool erases =
        text_starts(rest, "\033[K") || text_starts(rest, "\033[0K") || text_starts(rest, "\033[2K");
    if (!erases && newline_follows(rest))
        return clean;
    const char *newline = memrchr(bytes, '\n', clean);
    const size_t start = newline ? (size_t)(newline - bytes) + 1 : 0;
    const struct text line = {bytes + start, clean - start};
    if (erases ? text_find_byte(line, '"') == TEXT_NOT_FOUND : is_progress(line))
        return start;
    /* It takes the place of the last one, behind the label that a fan-out tool gave the line. */
    if (find_burn_progress(text_head(rest, 32)) == 0)
        return start + text_head(line, find_burn_progress(line)).size;
    bytes[clean] = '\n';
    return clean + 1;
}

static size_t find_from(const char *bytes, size_t from, size_t end, char byte)
{
    const char *found = memchr(bytes + from, byte, end - from);
    return found ? (size_t)(found - bytes) : end;
}

static size_t least(size_t a, size_t b)
{
    return a < b ? a : b;
}

size_t terminal_clean(char *bytes, size_t clean, size_t *size, bool is_last)
{
    const size_t end = *size;
    size_t at = clean;
    size_t escape_at = find_from(bytes, at, end, ESC);
    size_t return_at = find_from(bytes, at, end, '\r');
    size_t nul_at = find_from(bytes, at, end, '\0');
    for (;;) {
        const size_t stop = least(least(escape_at, return_at), nul_at);
        if (clean != at)
            memmove(bytes + clean, bytes + at, stop - at);
        clean += stop - at;
        at = stop;
        if (at == end || (!is_last && end - at < TERMINAL_LOOKAHEAD))
            break;
        const struct text rest = text_head((struct text){bytes + at, end - at}, TERMINAL_LOOKAHEAD);
        if (at == return_at)
            clean = return_carriage(bytes, clean, text_from(rest, 1));
        at += at == escape_at ? escape_size(rest) : 1;
        while (at < end && bytes[at] == '\0')
            at++;
        if (escape_at < at)
            escape_at = find_from(bytes, at, end, ESC);
        if (return_at < at)
            return_at = find_from(bytes, at, end, '\r');
        if (nul_at < at)
            nul_at = find_from(bytes, at, end, '\0');
    }
    memmove(bytes + clean, bytes + at, end - at);
    *size = clean + end - at;
    return clean;
}
