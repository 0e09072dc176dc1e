/* Most of a log is noise. The filter finds the parsers whose openers a line has, in any case. */
#ifndef PARSE_FILTER_H
#define PARSE_FILTER_H

#include "parse/parser.h"

/* Bit i stands for parsers[i]. */
typedef uint64_t parser_set;

enum { FILTER_START_BYTES = 4, FILTER_PIECE_BITS = 14, FILTER_LONE_BYTES = 6 };

typedef unsigned char filter_bytes __attribute__((vector_size(16)));

/* Words to try where a line has a certain piece or first bytes. */
struct candidate {
    const char *words;
    parser_set parser, chain; /* its own, and with those of the candidates that follow */
    uint16_t next;            /* 0 ends the chain */
    uint8_t offset;           /* of the piece in the words */
    bool starts_word;
};

struct filter {
    VECTOR(struct candidate) candidates; /* the first is nobody's */
    parser_set by_start_byte[FILTER_START_BYTES][256];
    uint16_t by_first_bytes[256][16]; /* the first, and the low bits of the second */
    uint16_t by_piece[1 << FILTER_PIECE_BITS];
    /* Words of one byte. Each has a bit, and the bits of those in a line pick their parsers. */
    unsigned char lone_bytes[FILTER_LONE_BYTES][sizeof(filter_bytes)];
    size_t lone_count;
    parser_set by_lone_bytes[1 << FILTER_LONE_BYTES];
    parser_set unfiltered; /* those that get every line */
};

/* Fills a zeroed filter. */
void filter_init(struct filter *filter, struct arena *arena, const struct parser *const *parsers,
                 size_t count);
/* `line` is trimmed. */
parser_set filter_line(const struct filter *filter, struct text line);

#endif
