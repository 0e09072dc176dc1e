/*
 * Sixteen bytes at a time, for the few loops that see every line of a log. The compiler's vector
 * types become SSE2 or NEON, and plain code elsewhere. A comparison gives -1 or 0 in each lane.
 */
#ifndef BASE_LANES_H
#define BASE_LANES_H

#include <stdint.h>
#include <string.h>

#if defined(__SSE2__)
#include <emmintrin.h>
#endif

enum { LANE_COUNT = 16 };

typedef signed char lanes __attribute__((vector_size(LANE_COUNT)));

static inline lanes lanes_at(const char *bytes)
{
    lanes loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

static inline lanes lanes_are_digits(lanes bytes)
{
    typedef unsigned char wrapping __attribute__((vector_size(LANE_COUNT)));
    return (lanes)((wrapping)bytes + (INT8_MAX - '9')) > INT8_MAX - 10;
}

static inline uint32_t lanes_bits_portably(lanes held)
{
    /* Distinct bits add up without a carry, and the product sums a word's bytes in its top one. */
    held &= (lanes){1, 2, 4, 8, 16, 32, 64, -128, 1, 2, 4, 8, 16, 32, 64, -128};
    const uint64_t ones = UINT64_C(0x0101010101010101);
    uint64_t halves[2];
    memcpy(halves, &held, sizeof halves);
    return (uint32_t)((halves[0] * ones) >> 56 | (halves[1] * ones) >> 56 << 8);
}

/* Bit i is set if the comparison held in lane i. */
static inline uint32_t lanes_bits(lanes held)
{
#if defined(__SSE2__)
    return (uint32_t)_mm_movemask_epi8((__m128i)held);
#else
    return lanes_bits_portably(held);
#endif
}

#endif
