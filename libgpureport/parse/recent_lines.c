#include "parse/recent_lines.h"

#include "base/scan.h"

static inline lane shape_at(const struct batched_line *line, size_t at)
{
    const lane bytes = lane_within(line->data, line->size, at);
    return bytes & ~(lane_between(bytes, '0', '9') & 0xF);
}

/* With a constant number of lanes, nothing but the answer is a branch. */
ALWAYS_INLINE void filter_by_shape(struct recent_lines *recent, const struct dispatch *dispatch,
                                   struct batched_line *line, size_t lanes)
{
    lane shape[RECENT_LINE_BYTES / sizeof(lane)], folded = {0}, differences = {0};

#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        folded ^= shape[i] = shape_at(line, i * sizeof(lane));
    struct recent_line *known = &recent->by_hash[lane_hash(folded, 0, RECENT_LINE_BITS)];
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        differences |= shape[i] ^ lane_at(known->shape + i * sizeof(lane));
    if (known->answer.is_given && known->size == line->size &&
        lane_mask(differences == 0) == 0xFFFF) {
        line->answer = known->answer;
        return;
    }
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        memcpy(known->shape + i * sizeof(lane), &shape[i], sizeof(lane));
    known->size = line->size;
    known->answer = line->answer = dispatch_filter(dispatch, line);
}

void recent_lines_filter(struct recent_lines *recent, const struct dispatch *dispatch,
                         struct batched_line *lines, size_t count)
{
    for (struct batched_line *line = lines; line < lines + count; line++)
        if (line->size <= SCAN_BYTES)
            filter_by_shape(recent, dispatch, line, SCAN_BYTES / sizeof(lane));
        else if (line->size < RECENT_LINE_BYTES)
            filter_by_shape(recent, dispatch, line, RECENT_LINE_BYTES / sizeof(lane));
        else
            line->answer = dispatch_filter(dispatch, line);
}
