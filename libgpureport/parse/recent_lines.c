#include "parse/recent_lines.h"

#include "base/scan.h"

static inline lane shape_at(const struct batched_line *line, size_t at)
{
    const lane positions = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
    const lane bytes = lane_at(line->data + at);

    return bytes & ~(lane_between(bytes, '0', '9') & 0xF) &
           (positions + (signed char)at < (signed char)line->size);
}

static inline size_t hash_of(lane folded)
{
    const uint64_t spread = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t halves[2];

    memcpy(halves, &folded, sizeof halves);
    return (halves[0] * spread + halves[1]) * spread >> (64 - RECENT_LINE_BITS);
}

/* With a constant number of lanes, nothing but the answer is a branch. */
ALWAYS_INLINE void filter_by_shape(struct recent_lines *recent, const struct dispatch *dispatch,
                                   struct batched_line *line, size_t lanes)
{
    lane shape[RECENT_LINE_BYTES / sizeof(lane)], folded = {0}, differences = {0};

#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        folded ^= shape[i] = shape_at(line, i * sizeof(lane));
    struct recent_line *known = &recent->by_hash[hash_of(folded)];
#pragma GCC unroll 8
    for (size_t i = 0; i < lanes; i++)
        differences |= shape[i] ^ lane_at(known->shape + i * sizeof(lane));
    if (known->size != line->size || lane_mask(differences != 0)) {
#pragma GCC unroll 8
        for (size_t i = 0; i < lanes; i++)
            memcpy(known->shape + i * sizeof(lane), &shape[i], sizeof(lane));
        dispatch_filter(dispatch, line);
        known->size = line->size;
        known->wanting = line->wanting;
        known->may_be_read = !line->is_noise;
    }
    line->is_filtered = true;
    line->is_noise = !known->may_be_read;
    line->wanting = known->wanting;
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
            dispatch_filter(dispatch, line);
}
