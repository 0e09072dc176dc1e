#include "parse/filter.h"

#include <endian.h>

#include "parse/fields.h"

/* A line is cut into pieces, and a word that is long enough holds one of them wherever it starts.
 */
enum { PIECE_BYTES = 3, SHORTEST_WORD = 2 * PIECE_BYTES - 1 };

/* Reads a fourth byte if it may, which is quicker. The multiplication shifts that one out. */
static inline uint32_t hash_piece(const char *at, size_t readable)
{
    uint32_t piece = 0;
    memcpy(&piece, at, readable);
    return ((le32toh(piece) | 0x202020) * 0x9E377900) >> (32 - FILTER_PIECE_BITS);
}

static void add_candidate(struct filter *filter, struct arena *arena, uint16_t *head,
                          struct candidate candidate)
{
    const struct candidate *first = &filter->candidates.items[*head];
    if (first->words == candidate.words && first->parser == candidate.parser &&
        first->offset == candidate.offset)
        return;
    candidate.next = *head;
    candidate.chain = candidate.parser | first->chain;
    VECTOR_PUSH(arena, &filter->candidates, candidate);
    *head = (uint16_t)(filter->candidates.count - 1);
}

static void add_start(struct filter *filter, struct arena *arena, const char *words,
                      parser_set parser)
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
             *c; c++) {
            by_byte[(unsigned char)*c] |= parser;
            for (int second = 0; at == 0 && second < 16; second++)
                if (size == 1 || words[1] == '0' || second == (words[1] & 15))
                    add_candidate(filter, arena, &filter->by_first_bytes[(unsigned char)*c][second],
                                  (struct candidate){.words = words, .parser = parser});
        }
    }
    filter->unfiltered |= size ? 0 : parser;
}

static void add_lone_byte(struct filter *filter, unsigned char byte, parser_set parser)
{
    size_t at = 0;
    while (at < filter->lone_count && filter->lone_bytes[at][0] != byte)
        at++;
    if (at == FILTER_LONE_BYTES) {
        filter->unfiltered |= parser;
        return;
    }
    filter->lone_count += at == filter->lone_count;
    memset(filter->lone_bytes[at], byte, sizeof filter->lone_bytes[at]);
    for (size_t bits = 0; bits < COUNT_OF(filter->by_lone_bytes); bits++)
        filter->by_lone_bytes[bits] |= bits >> at & 1 ? parser : 0;
}

static void add_part(struct filter *filter, struct arena *arena, const struct opener *opener,
                     parser_set parser)
{
    const char *words = opener->words;
    const size_t size = strlen(words);
    if (size == 1)
        add_lone_byte(filter, (unsigned char)words[0], parser);
    else if (size < SHORTEST_WORD)
        filter->unfiltered |= parser;
    for (uint8_t at = 0; size >= SHORTEST_WORD && at < PIECE_BYTES; at++)
        add_candidate(filter, arena, &filter->by_piece[hash_piece(words + at, PIECE_BYTES)],
                      (struct candidate){.words = words,
                                         .parser = parser,
                                         .offset = at,
                                         .starts_word = opener->starts_word});
}

void filter_init(struct filter *filter, struct arena *arena, const struct parser *const *parsers,
                 size_t count)
{
    VECTOR_PUSH(arena, &filter->candidates, (struct candidate){0});
    if (!filter->candidates.count)
        return;
    for (size_t i = 0; i < count; i++) {
        const parser_set parser = UINT64_C(1) << i;
        for (const struct opener *opener = parsers[i]->openers; opener && opener->words; opener++)
            if (opener->anywhere)
                add_part(filter, arena, opener, parser);
            else
                add_start(filter, arena, opener->words, parser);
        for (const struct field *field = parsers[i]->headings; field && field->name; field++)
            add_start(filter, arena, field->name, parser);
    }
    for (size_t at = 0; at < FILTER_START_BYTES; at++) {
        parser_set *by_byte = filter->by_start_byte[at];
        for (size_t byte = 255; byte > 0; byte--)
            by_byte[byte] = by_byte[(unsigned char)to_lower((char)byte)] | by_byte[0];
    }
}

/* Like opener_fits(), but in any case, and without what follows a '*'. */
static inline bool has_words_at(struct text line, size_t at, const char *words, bool is_start)
{
    for (; *words && !(is_start && *words == '*'); words++, at++)
        if (at >= line.size || (((line.data[at] ^ *words) & ~0x20) &&
                                !(is_start && *words == '0' && is_hex_digit(line.data[at]))))
            return false;
    return true;
}

static parser_set filter_start(const struct filter *filter, struct text line)
{
    parser_set wanted = ~(parser_set)0, found = 0;
    for (size_t at = 0; at < FILTER_START_BYTES; at++)
        wanted &= filter->by_start_byte[at][at < line.size ? (unsigned char)line.data[at] : 0];
    if (!wanted || !line.size)
        return 0;

    const struct candidate *all = filter->candidates.items;
    const uint16_t *heads = filter->by_first_bytes[(unsigned char)to_lower(line.data[0])];
    for (const struct candidate *it = &all[heads[line.size > 1 ? line.data[1] & 15 : 0]];
         it->chain & wanted & ~found; it = &all[it->next])
        if (it->parser & wanted && has_words_at(line, 0, it->words, true))
            found |= it->parser;
    return found;
}

static parser_set try_piece(const struct filter *filter, struct text line, size_t at, uint16_t head,
                            parser_set found)
{
    const struct candidate *all = filter->candidates.items;
    for (const struct candidate *it = &all[head]; it->chain & ~found; it = &all[it->next])
        if (at >= it->offset && has_words_at(line, at - it->offset, it->words, false) &&
            !(it->starts_word && at > it->offset && is_letter(line.data[at - it->offset - 1])))
            found |= it->parser;
    return found;
}

static parser_set filter_pieces(const struct filter *filter, struct text line, parser_set found)
{
    const size_t pieces = line.size / PIECE_BYTES;
    size_t at = 0;
#pragma GCC unroll 4
    for (size_t i = 1; i < pieces; i++, at += PIECE_BYTES) {
        const uint16_t head = filter->by_piece[hash_piece(line.data + at, sizeof(uint32_t))];
        if (head)
            found = try_piece(filter, line, at, head, found);
    }
    return pieces ? try_piece(filter, line, at,
                              filter->by_piece[hash_piece(line.data + at, PIECE_BYTES)], found)
                  : found;
}

static parser_set filter_lone_bytes(const struct filter *filter, struct text line)
{
    filter_bytes block = {0}, sought, seen = {0};
    uint64_t halves[2];

    for (size_t next = 0; next < line.size; next += sizeof block) {
        if (line.size < sizeof block)
            memcpy(&block, line.data, line.size);
        else
            memcpy(&block,
                   line.data + (next + sizeof block <= line.size ? next : line.size - sizeof block),
                   sizeof block);
#pragma GCC unroll 8
        for (size_t i = 0; i < FILTER_LONE_BYTES; i++) {
            memcpy(&sought, filter->lone_bytes[i], sizeof sought);
            seen |= (filter_bytes)(block == sought) & (unsigned char)(1U << i);
        }
    }
    memcpy(halves, &seen, sizeof halves);
    uint64_t bits = halves[0] | halves[1];
    for (unsigned shift = 32; shift >= 8; shift /= 2)
        bits |= bits >> shift;
    return filter->by_lone_bytes[bits & (COUNT_OF(filter->by_lone_bytes) - 1)];
}

parser_set filter_line(const struct filter *filter, struct text line)
{
    return filter_pieces(filter, line,
                         filter->unfiltered | filter_start(filter, line) |
                             filter_lone_bytes(filter, line));
}
