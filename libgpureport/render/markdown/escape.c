/* Escapes only what could be markup where it stands, since people read the source too. */
#include "render/markdown/escape.h"

#include "base/unicode.h"
#include "render/safe_text.h"

static bool is_alphanumeric(char c)
{
    return is_letter(c) || is_digit(c);
}

static char byte_at(struct text text, size_t at)
{
    return (char)(at < text.size ? text.data[at] : '\0');
}

static bool is_inline_markup(struct text text, size_t at)
{
    const char before = byte_at(text, at - 1), after = byte_at(text, at + 1);

    switch (text.data[at]) {
    case '_':
        return !is_alphanumeric(before) || !is_alphanumeric(after);
    case '[': /* brackets alone are text, as in gpu[01-04] */
        return after == '[' || after == '^' || after == '!';
    case ']':
        return after == '(' || after == '[' || after == ':';
    case '(':
        return before == ']';
    case ':': /* an address, an emoji or a runner's command */
        return after == '/' || after == ':' || before == ':' || is_letter(after);
    case '.':
        return at >= 3 && text_starts_nocase(text_from(text, at - 3), "www");
    default:
        return strchr("\\`*|#~$@", text.data[at]) != NULL;
    }
}

/* The offset of the byte that would open a block, or TEXT_NOT_FOUND. */
static size_t find_block_marker(struct text text)
{
    size_t digits = 0;

    while (is_digit(byte_at(text, digits)))
        digits++;
    const char marker = byte_at(text, digits), after = byte_at(text, digits + 1);
    if (digits)
        return (marker == '.' || marker == ')') && (!after || is_blank(after)) ? digits
                                                                               : TEXT_NOT_FOUND;
    return marker && strchr("-+=[:", marker) ? 0 : TEXT_NOT_FOUND;
}

static const char *entity_at(struct text text, size_t at)
{
    switch (text.data[at]) {
    case '<':
        return "&lt;";
    case '>': /* an arrow, as in a step's label, opens no quote and closes no tag */
        return byte_at(text, at - 1) == '-' ? NULL : "&gt;";
    case '&':
        return "&amp;";
    default:
        return NULL;
    }
}

static bool is_ascii_markup_free(char c)
{
    return is_alphanumeric(c) || c == ' ' || c == ',';
}

void markdown_write_text(struct buffer *out, struct text text, bool starts_block)
{
    text = text_trim(text);
    const size_t marker = starts_block ? find_block_marker(text) : TEXT_NOT_FOUND;
    size_t written = 0;

    for (size_t at = 0; at < text.size; at++) {
        const char c = text.data[at];
        const char *entity = entity_at(text, at);
        if (is_ascii_markup_free(c) || !(entity || at == marker || is_inline_markup(text, at)))
            continue;
        unicode_write_printable(out, text_from(text_head(text, at), written));
        buffer_add_string(out, entity ? entity : "\\");
        written = entity ? at + 1 : at;
    }
    unicode_write_printable(out, text_from(text, written));
}

void markdown_write_code(struct buffer *out, struct text lines)
{
    size_t fence = 3;
    struct text line;

    for (size_t at = 0, run = 0; at < lines.size; at++) {
        run = lines.data[at] == '`' ? run + 1 : 0;
        fence = run >= fence ? run + 1 : fence;
    }
    buffer_repeat(out, '`', fence);
    buffer_add(out, TEXT("text\n"));
    for (lines = text_trim_end(lines); text_next(&lines, '\n', &line);) {
        safe_text_write_line(out, text_trim_end(line));
        buffer_add_byte(out, '\n');
    }
    buffer_repeat(out, '`', fence);
    buffer_add_byte(out, '\n');
}
