/* Most of a log is noise. The filter finds the parsers whose openers a line may have, in any case.
 */
#ifndef PARSE_FILTER_H
#define PARSE_FILTER_H

#include "parse/parser.h"

/* Bit i stands for parsers[i]. */
typedef uint64_t parser_set;

enum { FILTER_START_BYTES = 6, FILTER_PIECE_BITS = 15 };

struct filter {
    parser_set by_start_byte[FILTER_START_BYTES][256];
    /* Inside a line, one byte or the hash of four picks one of `sets`. Single bytes have a bit
     * each. */
    uint8_t by_piece[1 << FILTER_PIECE_BITS], by_byte[256];
    parser_set sets[256], sets_of_bytes[256];
    unsigned byte_count;
    parser_set unfiltered; /* those that get every line */
};

/* Fills a zeroed filter. */
void filter_init(struct filter *filter, const struct parser *const *parsers, size_t count);
/* `line` is trimmed. */
parser_set filter_line(const struct filter *filter, struct text line);

#endif
