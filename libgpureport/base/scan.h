/*
 * Finds bytes of some kind in a line without a branch for each: the line is compared a lane at a
 * time, and the answer is a mask in which bit i stands for byte i.
 */
#ifndef BASE_SCAN_H
#define BASE_SCAN_H

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>
#ifdef __SSE2__
#include <emmintrin.h>
#endif

/* A comparison of lanes gives one in which each byte is all ones or zero. */
typedef signed char lane __attribute__((vector_size(16)));

/* The bytes of one mask. Text that is `padded` has so many readable ones after its end. */
enum { SCAN_BYTES = 64 };

static inline lane lane_at(const char *bytes)
{
    lane loaded;
    memcpy(&loaded, bytes, sizeof loaded);
    return loaded;
}

/* For text that is not padded, but fills a lane: its last one overlaps the one before. */
static inline size_t lane_start(size_t next, size_t size)
{
    return next + sizeof(lane) <= size ? next : size - sizeof(lane);
}

/* Clears what lies past a text's end in its lane at `at`. Both lie within 128 bytes. */
static inline lane lane_within(lane bytes, size_t size, size_t at)
{
    enum { MOST = 128, WORDS = MOST / sizeof(int64_t) };
    static const int64_t ones_then_zeros[WORDS + WORDS] = {-1, -1, -1, -1, -1, -1, -1, -1,
                                                           -1, -1, -1, -1, -1, -1, -1, -1};

    return bytes & lane_at((const char *)ones_then_zeros + MOST - size + at);
}

/* So many `bits` that depend on all its bytes, and on `seed`. */
static inline size_t lane_hash(lane bytes, uint64_t seed, int bits)
{
    const uint64_t spread = UINT64_C(0x9E3779B97F4A7C15);
    uint64_t halves[2];

    memcpy(halves, &bytes, sizeof halves);
    return (halves[0] * spread + halves[1] + seed) * spread >> (64 - bits);
}

/* Marks the bytes from `first` to `last`, which are ASCII. */
static inline lane lane_between(lane bytes, signed char first, signed char last)
{
    typedef unsigned char wrapping __attribute__((vector_size(sizeof(lane))));
    const lane from_least = (lane)((wrapping)bytes + (unsigned char)(0x80 - first));
    return from_least < (signed char)(INT8_MIN + (last - first + 1));
}

/* Makes all digits one value, and keeps the other bytes apart from it and from each other. */
static inline lane lane_without_digits(lane bytes)
{
    unsigned char values[sizeof(lane)];

    memcpy(values, &bytes, sizeof values);
    for (size_t i = 0; i < sizeof values; i++) {
        const unsigned char digit = (unsigned char)(values[i] - '0');
        values[i] = digit > 9 ? digit : 9;
    }
    return lane_at((const char *)values);
}

static inline uint64_t lane_mask(lane marked)
{
#ifdef __SSE2__
    return (uint32_t)_mm_movemask_epi8((__m128i)marked);
#else
    uint64_t halves[2];
    memcpy(halves, &marked, sizeof halves);
    for (size_t i = 0; i < 2; i++)
        halves[i] = (le64toh(halves[i]) & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

static inline bool lane_is_zero(lane bytes)
{
    return lane_mask(bytes == 0) == (1U << sizeof(lane)) - 1;
}

/* The mask of the first `count` bytes, or of all. */
static inline uint64_t mask_of_first(size_t count)
{
    return count < SCAN_BYTES ? (UINT64_C(1) << count) - 1 : UINT64_MAX;
}

/* Where `byte` is among the SCAN_BYTES that start here. */
static inline uint64_t scan_for(const char *bytes, char byte)
{
    uint64_t mask = 0;
#pragma GCC unroll 4
    for (size_t at = 0; at < SCAN_BYTES; at += sizeof(lane))
        mask |= lane_mask(lane_at(bytes + at) == (signed char)byte) << at;
    return mask;
}

/* Whether two padded texts start with the same `size` bytes. */
static inline bool scan_same(const char *a, const char *b, size_t size)
{
    if (size > sizeof(lane))
        return memcmp(a, b, size) == 0;
    return lane_is_zero(lane_within(lane_at(a) ^ lane_at(b), size, 0));
}

/* Clears the lowest bit of a mask that is not 0, and returns its position. */
static inline size_t mask_take(uint64_t *mask)
{
    const size_t at = (size_t)__builtin_ctzll(*mask);
    *mask &= *mask - 1;
    return at;
}

#endif
