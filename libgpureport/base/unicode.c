#include "base/unicode.h"

#include <utf8proc.h>

#include "base/scan.h"

uint32_t unicode_next(struct text *text)
{
    utf8proc_int32_t code_point;
    const utf8proc_ssize_t size =
        utf8proc_iterate((const utf8proc_uint8_t *)text->data,
                         (utf8proc_ssize_t)text_head(*text, 4).size, &code_point);
    *text = text_from(*text, size > 0 ? (size_t)size : 1);
    return size > 0 ? (uint32_t)code_point : UNICODE_REPLACEMENT;
}

void unicode_write(struct buffer *out, uint32_t code_point)
{
    utf8proc_uint8_t bytes[4];
    const utf8proc_ssize_t size = utf8proc_encode_char((utf8proc_int32_t)code_point, bytes);
    buffer_add(out, (struct text){(const char *)bytes, (size_t)size});
}

bool unicode_is_printable(uint32_t code_point)
{
    static const struct {
        uint32_t first, last;
    } unprintable[] = {{0, 0x1F},        {0x7F, 0x9F},     {0x2028, 0x202E},
                       {0x2066, 0x2069}, {0xD800, 0xDFFF}, {0xFFFE, 0xFFFF}};
    for (size_t i = 0; i < sizeof unprintable / sizeof *unprintable; i++)
        if (code_point >= unprintable[i].first && code_point <= unprintable[i].last)
            return false;
    return true;
}

static size_t printable_ascii_size(struct text text)
{
    size_t size = 0;
    while (size + sizeof(lane) <= text.size &&
           !lane_mask(~lane_between(lane_at(text.data + size), ' ', '~')))
        size += sizeof(lane);
    while (size < text.size && (unsigned char)(text.data[size] - ' ') <= '~' - ' ')
        size++;
    return size;
}

static uint32_t next_printable(struct text *text)
{
    const bool blank = is_blank(text->data[0]);
    const uint32_t code_point = unicode_next(text);
    return blank ? ' ' : unicode_is_printable(code_point) ? code_point : UNICODE_REPLACEMENT;
}

void unicode_write_printable(struct buffer *out, struct text text)
{
    while (text.size) {
        const size_t plain = printable_ascii_size(text);
        buffer_add(out, text_head(text, plain));
        text = text_from(text, plain);
        if (text.size)
            unicode_write(out, next_printable(&text));
    }
}

size_t unicode_width(struct text text)
{
    size_t width = 0;
    while (text.size) {
        const size_t plain = printable_ascii_size(text);
        width += plain;
        text = text_from(text, plain);
        if (text.size)
            width += (size_t)utf8proc_charwidth((utf8proc_int32_t)next_printable(&text));
    }
    return width;
}

struct text unicode_with_plain_spaces(struct buffer *room, struct text text)
{
    if (text_find_byte(text, "\u00a0"[1]) == TEXT_NOT_FOUND)
        return text;
    for (struct text before; text_split(text, "\u00a0", &before, &text);) {
        buffer_add(room, before);
        buffer_add_byte(room, ' ');
    }
    if (!room->size)
        return text;
    buffer_add(room, text);
    return buffer_text(room);
}
