/*
 * Most of a log is noise. The filter finds the parsers whose openers a line has, in any case and
 * with any digits.
 */
#ifndef PARSE_FILTER_H
#define PARSE_FILTER_H

#include "base/scan.h"
#include "parse/parser.h"

/* Bit i stands for parsers[i]. */
typedef uint64_t parser_set;

enum { FILTER_PIECE_BITS = 14, FILTER_LONE_BYTES = 5 };

/* Words to try where a line has certain first bytes, or a certain piece. */
struct candidate {
    uint64_t head, head_mask; /* the bits of their first eight bytes that a line must share */
    const char *words;
    uint16_t next;  /* 0 ends the chain */
    uint8_t parser; /* its index */
    uint8_t offset; /* of the piece in the words */
    bool starts_word;
};

struct filter {
    const struct parser *const *parsers;
    VECTOR(struct candidate) candidates; /* the first is nobody's */
    uint16_t by_first_bytes[256][16];    /* the first, and the low bits of the second */
    uint16_t by_piece[1 << FILTER_PIECE_BITS];
    char lone_bytes[FILTER_LONE_BYTES][sizeof(lane)]; /* words of one byte, each filling a lane */
    size_t lone_count;
    parser_set by_lone_byte[256];
    parser_set by_gap;     /* their words are blanks, as between columns */
    parser_set narrowed;   /* those that have `may_open` */
    parser_set unfiltered; /* those that get every line */
};

/* Fills a zeroed filter. */
void filter_init(struct filter *filter, struct arena *arena, const struct parser *const *parsers,
                 size_t count);
/* `line` is trimmed and padded. Any thread may ask. */
parser_set filter_line(const struct filter *filter, struct text line);

#endif
