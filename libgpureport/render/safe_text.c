/* Breaks the markers that GitHub's and Azure's runners obey in a job's output. */
#include "render/safe_text.h"

#include "base/unicode.h"

void safe_text_write(struct buffer *out, struct text text)
{
    for (size_t at; (at = text_find_byte(text, '#')) != TEXT_NOT_FOUND;) {
        unicode_write_printable(out, text_head(text, at + 1));
        text = text_from(text, at + 1);
        struct text word = text;
        if (!text_skip(&word, "#"))
            continue;
        while (word.size && is_letter(word.data[0]))
            word = text_from(word, 1);
        if (text_starts(word, "["))
            buffer_add_byte(out, ' ');
    }
    unicode_write_printable(out, text);
}

/* The runner skips Unicode's blanks too, so anything but ASCII may be one. */
static struct text skip_possible_blanks(struct text line)
{
    while (line.size && (is_blank(line.data[0]) || (unsigned char)line.data[0] >= 0x80))
        line = text_from(line, 1);
    return line;
}

void safe_text_write_line(struct buffer *out, struct text line)
{
    const struct text start = skip_possible_blanks(line);

    if (text_starts(start, "::") && text_has(text_from(start, 2), "::"))
        buffer_add_byte(out, '\\');
    safe_text_write(out, line);
}
