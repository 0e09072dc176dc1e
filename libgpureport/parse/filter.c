#include "parse/filter.h"

#include "parse/fields.h"

/*
 * A piece is three letters or colons at an even offset of a line, so four in a row hold one
 * wherever they are.
 */
enum { PIECE_BYTES = 3, SHORTEST_RUN = PIECE_BYTES + 1, SHORTEST_GAP = 5 };
#define EVEN_BITS UINT64_C(0x5555555555555555)
#define CASE_BIT 0x20

static inline uint64_t eight_bytes(const char *at)
{
    uint64_t bytes;
    memcpy(&bytes, at, sizeof bytes);
    return le64toh(bytes);
}

/* Reads a fourth byte, which is quicker. The multiplication shifts that one out. */
static inline uint32_t hash_piece(const char *at)
{
    uint32_t piece;
    memcpy(&piece, at, sizeof piece);
    return ((le32toh(piece) | 0x202020) * 0x9E377900) >> (32 - FILTER_PIECE_BITS);
}

static void add_candidate(struct filter *filter, struct arena *arena, uint16_t *chain,
                          struct candidate candidate)
{
    const struct candidate *first = &filter->candidates.items[*chain];
    if (first->words == candidate.words && first->parser == candidate.parser &&
        first->offset == candidate.offset)
        return;
    candidate.next = *chain;
    VECTOR_PUSH(arena, &filter->candidates, candidate);
    *chain = (uint16_t)(filter->candidates.count - 1);
}

static struct candidate candidate_of(const char *words, size_t parser, bool is_start)
{
    struct candidate candidate = {.words = words, .parser = (uint8_t)parser};
    for (size_t at = 0; at < sizeof candidate.head && words[at]; at++) {
        if (is_start && words[at] == '*')
            break;
        candidate.head |= (uint64_t)(unsigned char)words[at] << 8 * at;
        if (!is_digit(words[at]))
            candidate.head_mask |= (uint64_t)(0xFF & ~CASE_BIT) << 8 * at;
    }
    return candidate;
}

static void add_start(struct filter *filter, struct arena *arena, const char *words, size_t parser)
{
    const struct candidate candidate = candidate_of(words, parser, true);
    const size_t size = strcspn(words, "*");
    const char *firsts =
        is_digit(words[0]) ? "0123456789abcdef" : (char[]){to_lower(words[0]), '\0'};

    filter->unfiltered |= (parser_set)!size << parser;
    for (const char *first = firsts; size && *first; first++)
        for (int second = 0; second < 16; second++)
            if (size == 1 || (is_digit(words[1]) ? second <= 9 : second == (words[1] & 15)))
                add_candidate(filter, arena, &filter->by_first_bytes[(unsigned char)*first][second],
                              candidate);
}

static bool add_lone_byte(struct filter *filter, char byte, size_t parser)
{
    parser_set *wanting = &filter->by_lone_byte[(unsigned char)byte];

    if (!*wanting && filter->lone_count == FILTER_LONE_BYTES)
        return false;
    if (!*wanting)
        memset(filter->lone_bytes[filter->lone_count++], byte, sizeof(lane));
    *wanting |= (parser_set)1 << parser;
    return true;
}

static struct text longest_run(const char *words)
{
    struct text longest = {0}, run = {words, 0};
    for (const char *c = words; *c; c++) {
        run = is_letter(*c) || *c == ':' ? (struct text){run.data, run.size + 1}
                                         : (struct text){c + 1, 0};
        longest = run.size > longest.size ? run : longest;
    }
    return longest;
}

/* False unless the words are one byte, a gap, or long enough to hold a piece. */
static bool add_part(struct filter *filter, struct arena *arena, const struct opener *opener,
                     size_t parser)
{
    const char *words = opener->words;
    const struct text run = longest_run(words);
    struct candidate candidate = candidate_of(words, parser, false);

    for (const char *c = words; *c; c++)
        if (filter->by_lone_byte[(unsigned char)*c] >> parser & 1)
            return true;
    if (strlen(words) == 1)
        return add_lone_byte(filter, words[0], parser);
    if (strspn(words, " ") >= SHORTEST_GAP)
        return filter->by_gap |= (parser_set)1 << parser;
    candidate.starts_word = opener->starts_word;
    for (size_t shift = 0; run.size >= SHORTEST_RUN && shift < 2; shift++) {
        candidate.offset = (uint8_t)(run.data + shift - words);
        add_candidate(filter, arena, &filter->by_piece[hash_piece(run.data + shift)], candidate);
    }
    return run.size >= SHORTEST_RUN;
}

void filter_init(struct filter *filter, struct arena *arena, const struct parser *const *parsers,
                 size_t count)
{
    filter->parsers = parsers;
    VECTOR_PUSH(arena, &filter->candidates, (struct candidate){0});
    for (size_t i = 0; filter->candidates.count && i < count; i++) {
        for (const struct opener *opener = parsers[i]->openers; opener && opener->words; opener++)
            if (!opener->anywhere)
                add_start(filter, arena, opener->words, i);
            else if (!add_part(filter, arena, opener, i))
                filter->unfiltered |= (parser_set)1 << i;
        filter->narrowed |= (parser_set)(parsers[i]->may_open != NULL) << i;
        for (const struct field *field = parsers[i]->headings; field && field->name; field++)
            add_start(filter, arena, field->name, i);
    }
    for (size_t capital = 'A'; capital <= 'Z'; capital++)
        memcpy(filter->by_first_bytes[capital], filter->by_first_bytes[capital | CASE_BIT],
               sizeof *filter->by_first_bytes);
}

/* Like opener_fits(), but in any case and with any digits. */
static inline bool starts_with(struct text text, const struct candidate *candidate, bool is_start)
{
    if ((eight_bytes(text.data) ^ candidate->head) & candidate->head_mask)
        return false;
    const char *words = candidate->words;
    for (size_t at = 0; words[at]; at++) {
        if (is_start && words[at] == '*')
            return text_has_nocase(text_from(text, at), words + at + 1);
        if (at == text.size || (((text.data[at] ^ words[at]) & ~CASE_BIT) &&
                                !(is_digit(words[at]) && is_hex_digit(text.data[at]))))
            return false;
    }
    return true;
}

static parser_set try_start(const struct filter *filter, struct text line)
{
    parser_set found = 0;
    for (uint16_t next = filter->by_first_bytes[(unsigned char)line.data[0]][line.data[1] & 15];
         next;) {
        const struct candidate *it = &filter->candidates.items[next];
        if (!(found >> it->parser & 1) && starts_with(line, it, true))
            found |= (parser_set)1 << it->parser;
        next = it->next;
    }
    return found;
}

static parser_set try_piece(const struct filter *filter, struct text line, size_t at)
{
    parser_set found = 0;
    for (uint16_t next = filter->by_piece[hash_piece(line.data + at)]; next;) {
        const struct candidate *it = &filter->candidates.items[next];
        const size_t start = at - it->offset;
        if (at >= it->offset && starts_with(text_from(line, start), it, false) &&
            !(it->starts_word && start && is_letter(line.data[start - 1])))
            found |= (parser_set)1 << it->parser;
        next = it->next;
    }
    return found;
}

static parser_set try_stretch(const struct filter *filter, struct text line, size_t from)
{
    const uint64_t inside = mask_of_first(line.size - from);
    uint64_t letters = 0, blanks = 0, lone = 0;

#pragma GCC unroll 4
    for (size_t at = 0; at < SCAN_BYTES; at += sizeof(lane)) {
        const lane bytes = lane_at(line.data + from + at);
        lane is_lone = {0};
#pragma GCC unroll 8
        for (size_t i = 0; i < FILTER_LONE_BYTES; i++)
            is_lone |= bytes == lane_at(filter->lone_bytes[i]);
        lone |= lane_mask(is_lone) << at;
        letters |= lane_mask(lane_between(bytes | CASE_BIT, 'a', 'z') | (bytes == ':')) << at;
        blanks |= lane_mask(bytes == ' ') << at;
    }
    blanks &= inside;
    blanks &= blanks >> 1;
    parser_set found = blanks & blanks >> 2 & blanks >> 3 ? filter->by_gap : 0;
    for (lone &= inside; lone;)
        found |= filter->by_lone_byte[(unsigned char)line.data[from + mask_take(&lone)]];
    letters &= inside;
    for (uint64_t pieces = letters & letters >> 1 & letters >> 2 & EVEN_BITS; pieces;)
        found |= try_piece(filter, line, from + mask_take(&pieces));
    return found;
}

parser_set filter_line(const struct filter *filter, struct text line)
{
    parser_set found = try_start(filter, line);

    /* Stretches overlap, so that no gap or piece falls between two. */
    for (size_t from = 0;; from += SCAN_BYTES - (SHORTEST_GAP - 1)) {
        found |= try_stretch(filter, line, from);
        if (line.size - from <= SCAN_BYTES)
            break;
    }
    for (parser_set doubtful = found & filter->narrowed; doubtful;) {
        const size_t index = mask_take(&doubtful);
        found ^= (parser_set)!filter->parsers[index]->may_open(line) << index;
    }
    return found | filter->unfiltered;
}
