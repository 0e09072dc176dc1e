/* A byte has the marks that both of its halves allow, which suits a vector's table lookup. */
#include "parse/marks.h"

#if defined(__x86_64__)
#include <immintrin.h>
#endif

static const uint8_t by_high_half[16] = {
    ['\t' >> 4] = MARK_TAB,
    [',' >> 4] = MARK_COMMA,
    [';' >> 4] = MARK_SEMICOLON | MARK_DIGIT,
    ['J' >> 4] = MARK_ANY_J,
    ['V' >> 4] = MARK_CAPITAL_V | MARK_UNDERSCORE,
    ['j' >> 4] = MARK_ANY_J,
    ['{' >> 4] = MARK_BAR_OR_BRACE,
};
static const uint8_t by_low_half[16] = {
    MARK_DIGIT,
    MARK_DIGIT,
    MARK_DIGIT,
    MARK_DIGIT,
    MARK_DIGIT,
    MARK_DIGIT,
    ['V' & 15] = MARK_DIGIT | MARK_CAPITAL_V,
    MARK_DIGIT,
    MARK_DIGIT,
    ['\t' & 15] = MARK_DIGIT | MARK_TAB,
    ['j' & 15] = MARK_ANY_J,
    [';' & 15] = MARK_SEMICOLON | MARK_BAR_OR_BRACE,
    [',' & 15] = MARK_COMMA | MARK_BAR_OR_BRACE,
    ['_' & 15] = MARK_UNDERSCORE,
};

static inline uint8_t marks_of_bytes(struct text text)
{
    uint8_t marks = 0;
    for (size_t i = 0; i < text.size; i++) {
        const uint8_t byte = (uint8_t)text.data[i];
        marks |= by_high_half[byte >> 4] & by_low_half[byte & 15];
    }
    return marks;
}

void marks_bytewise(const struct source_line *lines, size_t count, uint8_t *marks)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = marks_of_bytes(lines[i].text);
}

#if defined(__x86_64__)

#define AVX2 __attribute__((target("avx2")))

AVX2 static inline __m128i load_16(const void *bytes)
{
    return _mm_loadu_si128(bytes);
}

AVX2 static inline __m256i load_32(const void *bytes)
{
    return _mm256_loadu_si256(bytes);
}

AVX2 static inline __m256i marks_of_each(__m256i bytes)
{
    const __m256i high = _mm256_and_si256(_mm256_srli_epi16(bytes, 4), _mm256_set1_epi8(15));
    /* The lookup gives 0 for a byte past ASCII, and otherwise uses only its low half. */
    return _mm256_and_si256(
        _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_16(by_high_half)), high),
        _mm256_shuffle_epi8(_mm256_broadcastsi128_si256(load_16(by_low_half)), bytes));
}

/* Loads overlap so that none passes the end; a byte that is seen twice does no harm. */
AVX2 static inline uint8_t marks_of_vectors(struct text text)
{
    if (text.size < 8)
        return marks_of_bytes(text);
    const char *const end = text.data + text.size;
    __m256i marks;
    if (text.size >= 32) {
        marks = marks_of_each(load_32(end - 32));
        for (const char *at = text.data; at < end - 32; at += 32)
            marks = _mm256_or_si256(marks, marks_of_each(load_32(at)));
    } else if (text.size >= 16) {
        marks = marks_of_each(_mm256_set_m128i(load_16(text.data), load_16(end - 16)));
    } else {
        marks = marks_of_each(_mm256_set_m128i(_mm_loadu_si64(text.data), _mm_loadu_si64(end - 8)));
    }
    __m128i all = _mm_or_si128(_mm256_castsi256_si128(marks), _mm256_extracti128_si256(marks, 1));
    all = _mm_or_si128(all, _mm_srli_si128(all, 8));
    uint64_t bits = (uint64_t)_mm_cvtsi128_si64(all);
    bits |= bits >> 32;
    bits |= bits >> 16;
    return (uint8_t)(bits | bits >> 8);
}

AVX2 static void marks_avx2(const struct source_line *lines, size_t count, uint8_t *marks)
{
    for (size_t i = 0; i < count; i++)
        marks[i] = marks_of_vectors(lines[i].text);
}

#endif

marks_fn marks_fastest(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx2"))
        return marks_avx2;
#endif
    return marks_bytewise;
}
