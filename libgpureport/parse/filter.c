#include "parse/filter.h"

#include <limits.h>

#include "parse/fields.h"

/* A line is cut into pieces, so each word is entered once for each place that it can start at. */
enum { PIECE_BYTES = 4 };

static inline uint32_t hash_piece(const char *bytes)
{
    uint32_t piece;
    memcpy(&piece, bytes, sizeof piece);
    return ((piece | 0x20202020) * 0x9E3779B1) >> (32 - FILTER_PIECE_BITS);
}

static void add_start(struct filter *filter, const char *words, parser_set parser)
{
    const size_t size = strcspn(words, "*");

    for (size_t at = 0; at < FILTER_START_BYTES; at++) {
        parser_set *by_byte = filter->by_start_byte[at];
        if (at >= size) {
            by_byte[0] |= parser; /* stands for any byte until filter_init() ends */
            continue;
        }
        for (const char *c = words[at] == '0' ? "0123456789abcdef"
                                              : (const char[]){to_lower(words[at]), '\0'};
             *c; c++)
            by_byte[(unsigned char)*c] |= parser;
    }
}

static void add_piece(struct filter *filter, const char *piece, parser_set parser)
{
    uint8_t *slot = &filter->by_piece[hash_piece(piece)];
    const parser_set wanted = filter->sets[*slot] | parser;
    size_t at = 1;

    while (at < COUNT_OF(filter->sets) && filter->sets[at] && filter->sets[at] != wanted)
        at++;
    if (at == COUNT_OF(filter->sets)) {
        filter->unfiltered |= parser;
        return;
    }
    filter->sets[at] = wanted;
    *slot = (uint8_t)at;
}

static void add_byte(struct filter *filter, unsigned char byte, parser_set parser)
{
    if (!filter->by_byte[byte] && filter->byte_count < CHAR_BIT)
        filter->by_byte[byte] = (uint8_t)(1U << filter->byte_count++);
    if (!filter->by_byte[byte])
        filter->unfiltered |= parser;
    for (size_t bits = 0; bits < COUNT_OF(filter->sets_of_bytes); bits++)
        if (bits & filter->by_byte[byte])
            filter->sets_of_bytes[bits] |= parser;
}

/* A short word may fill only three bytes of a piece, with any byte before or after them. */
static void add_part(struct filter *filter, const struct opener *opener, parser_set parser)
{
    const char *words = opener->words;
    const size_t size = strlen(words);
    if (size <= PIECE_BYTES) {
        add_byte(filter, (unsigned char)words[size - 1], parser);
        return;
    }
    for (size_t at = 0; at + PIECE_BYTES <= size; at++)
        if (at < PIECE_BYTES || at + PIECE_BYTES == size)
            add_piece(filter, words + at, parser);
    for (int any = 0; size < 2 * PIECE_BYTES - 1 && any <= UCHAR_MAX; any++) {
        if (!opener->whole_word || strchr(WORD_STARTS_AFTER, any))
            add_piece(filter, (const char[]){(char)any, words[0], words[1], words[2]}, parser);
        if (size == PIECE_BYTES + 1 && (!opener->whole_word || strchr(WORD_ENDS_BEFORE, any)))
            add_piece(filter, (const char[]){words[2], words[3], words[4], (char)any}, parser);
    }
}

void filter_init(struct filter *filter, const struct parser *const *parsers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        const parser_set parser = UINT64_C(1) << i;
        for (const struct opener *opener = parsers[i]->openers; opener && opener->words; opener++)
            if (opener->anywhere)
                add_part(filter, opener, parser);
            else
                add_start(filter, opener->words, parser);
        for (const struct field *field = parsers[i]->headings; field && field->name; field++)
            add_start(filter, field->name, parser);
    }
    for (size_t at = 0; at < FILTER_START_BYTES; at++) {
        parser_set *by_byte = filter->by_start_byte[at];
        for (size_t byte = 255; byte > 0; byte--)
            by_byte[byte] = by_byte[(unsigned char)to_lower((char)byte)] | by_byte[0];
    }
}

parser_set filter_line(const struct filter *filter, struct text line)
{
    parser_set found = ~(parser_set)0;

    for (size_t at = 0; at < FILTER_START_BYTES; at++)
        found &= filter->by_start_byte[at][at < line.size ? (unsigned char)line.data[at] : 0];
    const unsigned char *bytes = (const unsigned char *)line.data;
    unsigned bits = 0;
    for (size_t at = 0; line.size < PIECE_BYTES && at < line.size; at++)
        bits |= filter->by_byte[bytes[at]];
    for (size_t next = 0; line.size >= PIECE_BYTES && next < line.size; next += PIECE_BYTES) {
        const size_t at = next + PIECE_BYTES <= line.size ? next : line.size - PIECE_BYTES;
        found |= filter->sets[filter->by_piece[hash_piece(line.data + at)]];
        bits |= (unsigned)(filter->by_byte[bytes[at]] | filter->by_byte[bytes[at + 1]] |
                           filter->by_byte[bytes[at + 2]] | filter->by_byte[bytes[at + 3]]);
    }
    return found | filter->sets_of_bytes[bits] | filter->unfiltered;
}
