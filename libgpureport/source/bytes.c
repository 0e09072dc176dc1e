/* Reading from a layer of bytes, and telling text from what is not. */
#include "source/bytes.h"

#define SQLITE_MAGIC "SQLite format 3"
#define H2_MAGIC "H:2,"

static const struct binary_format {
    size_t offset;
    const char *magic, *what, *remedy;
} binary_formats[] = {
    {0, SQLITE_MAGIC, "an SQLite database", "save it as an uncompressed file and name that file"},
    {0, H2_MAGIC, "an H2 database", "export its logs table as CSV with H2's CSVWRITE"},
    {0, "\xFD\x37\x7A\x58\x5A", "compressed with xz", "pipe it through 'xz -dc'"},
    {4, "1AY&SY", "compressed with bzip2", "pipe it through 'bzip2 -dc'"},
    {0, "\x04\x22\x4D\x18", "compressed with lz4", "pipe it through 'lz4 -dc'"},
    {0, "\x1F\x8B", "compressed twice", "pipe it through 'gzip -dc'"},
    {0, "PK\x03\x04", "a zip archive or a workbook", "unpack it, or save the sheet as CSV"},
    {0, "\xD0\xCF\x11\xE0", "an Excel workbook", "save the sheet as CSV"},
};

static size_t produce_all(struct bytes *bytes, char *out, size_t size)
{
    size_t done = 0;
    while (done < size && !bytes->ended) {
        const size_t count = bytes->produce(bytes, out + done, size - done);
        bytes->ended = count == 0;
        done += count;
    }
    return done;
}

struct text bytes_peek(struct bytes *bytes)
{
    if (bytes->head_size == 0)
        bytes->head_size = produce_all(bytes, bytes->head, sizeof bytes->head);
    return (struct text){bytes->head, bytes->head_size};
}

size_t bytes_read(struct bytes *bytes, char *out, size_t size)
{
    const struct text head = {bytes->head + bytes->head_at, bytes->head_size - bytes->head_at};
    const size_t taken = text_head(head, size).size;
    memcpy(out, head.data, taken);
    bytes->head_at += taken;
    return taken + produce_all(bytes, out + taken, size - taken);
}

enum source_kind bytes_kind(struct text head)
{
    if (text_starts(head, SQLITE_MAGIC))
        return SOURCE_SQLITE;
    return text_starts(head, H2_MAGIC) ? SOURCE_H2 : SOURCE_FILE;
}

/* A log may hold a stray control byte, and starts with NULs after logrotate's copytruncate. */
static bool is_binary(struct text head)
{
    while (head.size && head.data[0] == '\0')
        head = text_from(head, 1);
    size_t controls = 0;
    for (size_t i = 0; i < head.size; i++) {
        const unsigned char byte = (unsigned char)head.data[i];
        controls += byte < '\a' || (byte > '\r' && byte < ' ' && byte != '\033');
    }
    return controls > 4 && controls > head.size / 24;
}

int bytes_require_text(struct bytes *bytes)
{
    const struct text head = bytes_peek(bytes);
    for (size_t i = 0; i < COUNT_OF(binary_formats); i++) {
        const struct binary_format *format = &binary_formats[i];
        if (text_starts(text_from(head, format->offset), format->magic))
            return context_fail(bytes->context, -EBADMSG, "%s is %s; %s", bytes->name, format->what,
                                format->remedy);
    }
    if (!is_binary(head))
        return context_status(bytes->context);
    if (text_starts(text_from(head, 257), "ustar"))
        return context_fail(bytes->context, -EBADMSG,
                            "%s is a tar archive; unpack it and name the folder", bytes->name);
    return context_fail(
        bytes->context, -EBADMSG,
        "%s holds binary data, not text; name a log, a CSV export or an SQLite "
        "file. For UTF-16 with no byte order mark, use 'iconv -f UTF-16%s -t UTF-8'",
        bytes->name, head.data[0] ? "LE" : "BE");
}
