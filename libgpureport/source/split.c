#include "source/split.h"

#include "base/lanes.h"

#define BOM "\xEF\xBB\xBF"

enum { STRIDE = 4 * LANE_COUNT };

/* On any line, since files that were joined by cat each bring theirs. */
static inline struct text without_bom(struct text line)
{
    if (line.size && line.data[0] == BOM[0])
        text_skip(&line, BOM);
    return line;
}

static inline uint64_t newlines_at(const char *bytes)
{
    const uint32_t low =
        lanes_bits(lanes_at(bytes) == '\n') | lanes_bits(lanes_at(bytes + 16) == '\n') << 16;
    const uint32_t high =
        lanes_bits(lanes_at(bytes + 32) == '\n') | lanes_bits(lanes_at(bytes + 48) == '\n') << 16;
    return low | (uint64_t)high << 32;
}

/*
 * Finds the offsets of up to a batch of newlines in `text`, and returns how many. Lines vary too
 * much for a branch on their length to be predicted, so the usual two are noted without one.
 */
static size_t find_newlines(struct text text, uint32_t ends[SOURCE_BATCH_LINES + STRIDE])
{
    const uint64_t top = UINT64_C(1) << 63; /* gives "none" a defined place, which is not counted */
    size_t count = 0;
    for (uint32_t at = 0; at + STRIDE <= text.size && count < SOURCE_BATCH_LINES; at += STRIDE) {
        uint64_t bits = newlines_at(text.data + at);
        do {
            ends[count] = at + (uint32_t)__builtin_ctzll(bits | top);
            count += bits != 0;
            bits &= bits - 1;
            ends[count] = at + (uint32_t)__builtin_ctzll(bits | top);
            count += bits != 0;
            bits &= bits - 1;
        } while (bits);
    }
    return count < SOURCE_BATCH_LINES ? count : SOURCE_BATCH_LINES;
}

/* Takes a batch of whole lines off `*rest`, and returns how many. */
static size_t cut_batch(struct splitter *splitter, struct text *rest, struct source_line *lines)
{
    uint32_t ends[SOURCE_BATCH_LINES + STRIDE];
    const struct text text = text_head(*rest, SOURCE_PIECE_BYTES);
    const size_t count = find_newlines(text, ends);
    const uint64_t first = splitter->number + 1;
    size_t start = 0;
    for (size_t i = 0; i < count; start = ends[i++] + 1)
        lines[i] = (struct source_line){
            without_bom((struct text){text.data + start, ends[i] - start}), first + i, false};
    splitter->number += count;
    *rest = text_from(*rest, start);
    return count;
}

/* The same for one line or piece, wherever it ends. */
static size_t cut_one(struct splitter *splitter, struct text *rest, bool is_last,
                      struct source_line *line)
{
    const size_t newline = text_find_byte(text_head(*rest, SOURCE_PIECE_BYTES + 1), '\n');
    const bool continues = newline == TEXT_NOT_FOUND && rest->size > SOURCE_PIECE_BYTES;
    if (newline == TEXT_NOT_FOUND && !continues && !(is_last && (rest->size || splitter->mid_line)))
        return 0;
    const struct text text = text_head(*rest, continues ? SOURCE_PIECE_BYTES : newline);
    *rest = text_from(*rest, text.size + !continues);
    splitter->number += !splitter->mid_line;
    *line = (struct source_line){splitter->mid_line ? text : without_bom(text), splitter->number,
                                 continues};
    splitter->mid_line = continues;
    return 1;
}

int split_lines(struct splitter *splitter, struct text *rest, bool is_last)
{
    struct source_line lines[SOURCE_BATCH_LINES];
    for (;;) {
        size_t count = splitter->mid_line ? 0 : cut_batch(splitter, rest, lines);
        if (!count && !(count = cut_one(splitter, rest, is_last, lines)))
            return 0;
        const int error = splitter->take(splitter->user, lines, count);
        if (error)
            return error;
    }
}
