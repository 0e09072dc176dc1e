#include "parse/recent_lines.h"

#include "base/scan.h"

/*
 * Returns where the line's shape is kept, as `last` is for the line before. With a constant number
 * of lanes, nothing but the answer is a branch.
 */
ALWAYS_INLINE const struct recent_line *filter_by_shape(struct recent_lines *recent,
                                                        const struct dispatch *dispatch,
                                                        struct batched_line *line, size_t lanes,
                                                        const struct recent_line *last)
{
    lane shape[RECENT_LINE_BYTES / sizeof(lane)], folded = {0}, differences = {0};

#pragma GCC unroll 8
    for (size_t i = 0, at = 0; i < lanes; i++, at += sizeof(lane))
        folded ^= shape[i] =
            lane_within(lane_without_digits(lane_at(line->data + at)), line->size, at);
    struct recent_line *known = &recent->by_hash[lane_hash(folded, 0, RECENT_LINE_BITS)];
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        differences |= shape[i] ^ lane_at(known->shape + i * sizeof(lane));
    if (known->answer.is_given && known->size == line->size && lane_is_zero(differences)) {
        line->answer = known->answer;
        line->is_like_last = known == last;
        return known;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        memcpy(known->shape + i * sizeof(lane), &shape[i], sizeof(lane));
    known->size = line->size;
    known->answer = line->answer = dispatch_filter(dispatch, line);
    return known;
}

void recent_lines_filter(struct recent_lines *recent, const struct dispatch *dispatch,
                         struct batched_line *lines, size_t count)
{
    const struct recent_line *last = NULL;

    for (struct batched_line *line = lines; line < lines + count; line++) {
        line->is_like_last = false;
        if (line->size <= SCAN_BYTES / 2) {
            last = filter_by_shape(recent, dispatch, line, SCAN_BYTES / 2 / sizeof(lane), last);
        } else if (line->size <= SCAN_BYTES) {
            last = filter_by_shape(recent, dispatch, line, SCAN_BYTES / sizeof(lane), last);
        } else if (line->size < RECENT_LINE_BYTES) {
            last = filter_by_shape(recent, dispatch, line, RECENT_LINE_BYTES / sizeof(lane), last);
        } else {
            line->answer = dispatch_filter(dispatch, line);
            last = NULL;
        }
    }
}
