/*
 * Most of a log is noise. The sieve finds the parsers that a line may interest with one pass over
 * its bytes and a few table lookups, from what each parser declares of its lines.
 */
#ifndef PARSE_SIEVE_H
#define PARSE_SIEVE_H

#include "parse/parser.h"

/* Bit i stands for parsers[i]. */
typedef uint64_t parser_set;

enum { SIEVE_START_BYTES = 4 };

struct sieve {
    parser_set by_first_byte[256], by_second_byte[256], by_last_byte[256];
    parser_set by_marks[256], opened_by_marks[256], opened_by_byte[SIEVE_START_BYTES][256];
    parser_set sees_all;
    marks_fn find_marks;
};

/* Fills a zeroed sieve. */
void sieve_init(struct sieve *sieve, const struct parser *const *parsers, size_t count);

/* `text` is trimmed. The parsers in `engaged` are past their opening line. */
static inline parser_set sieve_line(const struct sieve *sieve, struct text text, uint8_t marks,
                                    parser_set engaged)
{
    if (text.size == 0)
        return 0;
    const unsigned char *bytes = (const unsigned char *)text.data;
    parser_set opened = sieve->opened_by_marks[marks];
    if (text.size >= SIEVE_START_BYTES)
        opened &= sieve->opened_by_byte[0][bytes[0]] & sieve->opened_by_byte[1][bytes[1]] &
                  sieve->opened_by_byte[2][bytes[2]] & sieve->opened_by_byte[3][bytes[3]];
    return sieve->by_first_byte[bytes[0]] & sieve->by_second_byte[text.size > 1 ? bytes[1] : 0] &
           sieve->by_last_byte[bytes[text.size - 1]] & sieve->by_marks[marks] & (opened | engaged);
}

#endif
