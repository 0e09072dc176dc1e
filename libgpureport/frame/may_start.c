/* The quick test that spares most lines the search for another shape. */
#include "frame/clush_syntax.h"
#include "frame/frames.h"

/* Every line of a plain input, a block or an Ansible result comes here, so one word must tell. */
bool frame_may_start(struct text line)
{
    enum { WORD_BYTES_MAX = 80 };
    size_t size = 0;
    bool has_digit = false;

    if (line.size < 2)
        return text_is(line, "{");
    switch (line.data[0]) {
    case '=':
    case '#':
    case '*':
    case '$':
    case '{':
        return !text_starts(line, "# HELP") && !text_starts(line, "# TYPE");
    case '-':
        return clush_is_rule(line) || text_has(line, " ");
    case '[':
        /* Open MPI writes "[node-1:4242]". */
        return is_letter(line.data[1]) &&
               !text_has(text_head(line, text_find_byte(line, ']')), ":");
    case ' ':
        return text_ends(line, "INFO =====");
    default:
        break;
    }
    for (; size < line.size && size < WORD_BYTES_MAX; size++) {
        const char c = line.data[size];
        if (is_blank(c) || c == '_' || c == '=' || c == '{')
            break;
        has_digit |= is_digit(c);
    }
    const struct text word = text_head(line, size), rest = text_from(line, size);
    if (text_ends(word, ":") || text_starts(rest, "\t"))
        return has_digit || !rest.size || text_starts(rest, " [") || text_has(rest, "GPU INFO") ||
               text_starts(line, "clush:") || text_starts(line, "pdsh@");
    return text_starts(rest, " |") || text_starts(rest, " [") || text_ends(line, "INFO =====") ||
           text_ends(word, "$") || text_ends(word, "#") ||
           (text_has(rest, " MiB, ") && journal_is_record(line));
}
