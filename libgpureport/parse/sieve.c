#include "parse/sieve.h"

static void add_bytes(parser_set by_byte[256], const char *bytes, parser_set parser)
{
    for (size_t byte = 0; !bytes && byte < 256; byte++)
        by_byte[byte] |= parser;
    for (; bytes && *bytes; bytes++)
        by_byte[(unsigned char)*bytes] |= parser;
}

static void add_mark(parser_set by_marks[256], enum mark mark, parser_set parser)
{
    for (unsigned marks = 0; marks < 256; marks++)
        by_marks[marks] |= (marks & mark) == mark ? parser : 0;
}

static void add_start(struct sieve *sieve, const char *start, parser_set parser)
{
    const size_t size = strlen(start);
    for (size_t i = 0; i < SIEVE_START_BYTES; i++)
        add_bytes(sieve->opened_by_byte[i], i < size ? (const char[]){start[i], '\0'} : NULL,
                  parser);
}

void sieve_init(struct sieve *sieve, const struct parser *const *parsers, size_t count)
{
    sieve->find_marks = marks_fastest();
    for (size_t i = 0; i < count; i++) {
        const struct parser *parser = parsers[i];
        const parser_set bit = parser->line ? UINT64_C(1) << i : 0;
        add_bytes(sieve->by_first_byte, parser->first_bytes, bit);
        add_bytes(sieve->by_second_byte, parser->second_bytes, bit);
        add_bytes(sieve->by_last_byte, parser->last_bytes, bit);
        add_mark(sieve->by_marks, parser->needs, bit);
        add_mark(sieve->opened_by_marks, parser->opens_with, bit);
        for (const char *const *start = parser->opens_as ? parser->opens_as : STARTS(""); *start;
             start++)
            add_start(sieve, *start, bit);
        sieve->sees_all |= parser->sees_all ? bit : 0;
    }
}
