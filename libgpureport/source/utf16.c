/* UTF-16, as PowerShell's ">" and Excel's "Unicode Text" write it, into UTF-8. */
#include <iconv.h>

#include "source/bytes.h"

enum { BLOCK_BYTES = 16384 };

struct transcoder {
    struct bytes bytes;
    struct bytes *below;
    iconv_t converter;
    size_t carried;    /* the bytes of a split character, at the start of `utf16` */
    struct text ready; /* what is left of `utf8` */
    char utf16[BLOCK_BYTES], utf8[BLOCK_BYTES / 2 * 3];
};

static void convert_block(struct transcoder *self)
{
    char *in = self->utf16, *out = self->utf8;
    const size_t count = bytes_read(self->below, in + self->carried, BLOCK_BYTES - self->carried);
    size_t left = self->carried + count, room = sizeof self->utf8;
    /* Half a surrogate pair becomes U+FFFD. */
    for (; iconv(self->converter, &in, &left, &out, &room) && errno == EILSEQ; in += 2, left -= 2)
        out = mempcpy(out, "\xEF\xBF\xBD", 3);
    /* Tools that know only bytes end a file with half a newline. */
    if (left % 2 && in[left - 1] != '\n')
        context_fail(self->bytes.context, -EBADMSG,
                     "%s: the UTF-16 text is truncated in mid-character; copy it again",
                     self->bytes.name);
    memmove(self->utf16, in, left);
    self->carried = left;
    self->ready = (struct text){self->utf8, (size_t)(out - self->utf8)};
}

static size_t produce(struct bytes *bytes, char *out, size_t size)
{
    struct transcoder *self = (struct transcoder *)bytes;
    if (!self->ready.size)
        convert_block(self);
    const size_t taken = text_head(self->ready, size).size;
    memcpy(out, self->ready.data, taken);
    self->ready = text_from(self->ready, taken);
    return taken;
}

static void close_transcoder(struct bytes *bytes)
{
    iconv_close(((struct transcoder *)bytes)->converter);
}

struct bytes *bytes_from_utf16(struct arena *arena, struct bytes *below)
{
    const bool is_big_endian = text_starts(bytes_peek(below), "\xFE\xFF");
    const bool has_mark = is_big_endian || text_starts(bytes_peek(below), "\xFF\xFE");
    struct transcoder *self = has_mark ? ARENA_NEW(arena, struct transcoder) : NULL;
    if (!self)
        return below;
    self->converter = iconv_open("UTF-8", is_big_endian ? "UTF-16BE" : "UTF-16LE");
    if ((intptr_t)self->converter == -1) {
        context_fail_errno(below->context, errno, "cannot convert the UTF-16 of", below->name);
        return below;
    }
    self->bytes = (struct bytes){.context = below->context,
                                 .name = below->name,
                                 .produce = produce,
                                 .close = close_transcoder};
    self->below = below;
    return &self->bytes;
}
