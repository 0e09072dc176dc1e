/* The searches that look at many bytes at once, at every place and size. */
#include "unit.h"

#include "base/csv.h"

/* The library has the processor's own form of a mask, so this file tries the portable one. */
#undef __SSE2__ /* NOLINT(*-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
#include "base/scan.h"

enum { LONGEST = 150 };

static void a_mask_has_a_bit_for_each_byte(void **state)
{
    (void)state;
    for (size_t at = 0; at < SCAN_BYTES; at++) {
        char bytes[SCAN_BYTES];
        memset(bytes, '\xAC', sizeof bytes);
        bytes[at] = bytes[SCAN_BYTES - 1] = ',';
        assert_int_equal(scan_for(bytes, ','), UINT64_C(1) << at | UINT64_C(1) << (SCAN_BYTES - 1));
    }
}

static void a_range_holds_its_ends_and_nothing_else(void **state)
{
    (void)state;
    for (int byte = 0; byte < 256; byte++) {
        char bytes[sizeof(lane)];
        memset(bytes, byte, sizeof bytes);
        assert_int_equal(lane_mask(lane_between(lane_at(bytes), 'a', 'z')),
                         byte >= 'a' && byte <= 'z' ? 0xFFFF : 0);
    }
}

static void only_digits_become_alike(void **state)
{
    (void)state;
    for (int a = 0; a < 256; a++) {
        for (int b = 0; b < 256; b++) {
            const lane shape = lane_without_digits((lane){0} + (signed char)a);
            assert_false(lane_mask(shape == 0)); /* as it is past a line's end */
            assert_int_equal(lane_is_zero(shape ^ lane_without_digits((lane){0} + (signed char)b)),
                             a == b || (is_digit((char)a) && is_digit((char)b)));
        }
    }
}

static void nothing_past_a_texts_end_counts(void **state)
{
    (void)state;
    for (size_t size = 0; size < 128; size++) {
        for (size_t at = 0; at < 128; at++) {
            char own[128] = {0}, other[128] = {0};
            const size_t from = at - at % sizeof(lane);
            other[at] = 'x';
            assert_int_equal(scan_same(own, other, size), at >= size);
            assert_int_equal(lane_is_zero(lane_within(lane_at(other + from), size, from)),
                             at >= size);
        }
    }
}

static void a_needle_is_found_wherever_it_lies_whole(void **state)
{
    (void)state;
    const struct text needle = TEXT("Xid (");
    for (size_t size = 0; size < LONGEST; size++) {
        for (size_t at = 0; at < size; at++) {
            char bytes[LONGEST + 8];
            for (size_t i = 0; i < sizeof bytes; i++)
                bytes[i] = "Xad ("[i % needle.size]; /* with its first and last byte */
            memcpy(bytes + at, needle.data, needle.size);
            const struct text text = {bytes, size};
            const bool is_whole = at + needle.size <= size;
            assert_int_equal(text_find_text(text, needle), is_whole ? at : TEXT_NOT_FOUND);
            assert_int_equal(text_has_nocase(text, "xID ("), is_whole);
            assert_false(text_has(text, "xID ("));
        }
    }
}

static void a_record_splits_at_a_separator_in_any_place(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct csv csv = {.bytes.arena = &arena, .separator = ';'};
    for (size_t size = LONGEST; size > 0; size--) {
        for (size_t at = 0; at < size; at++) {
            char bytes[LONGEST];
            memset(bytes, 'x', size);
            bytes[at] = ';';
            assert_true(csv_split(&csv, (struct text){bytes, size}));
            assert_int_equal(csv.fields.count, 2);
            assert_int_equal(csv.fields.items[0].size, at);
            assert_int_equal(csv.fields.items[1].size, size - at - 1);
        }
    }
    arena_free(&arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mask_has_a_bit_for_each_byte),
        cmocka_unit_test(a_range_holds_its_ends_and_nothing_else),
        cmocka_unit_test(only_digits_become_alike),
        cmocka_unit_test(nothing_past_a_texts_end_counts),
        cmocka_unit_test(a_needle_is_found_wherever_it_lies_whole),
        cmocka_unit_test(a_record_splits_at_a_separator_in_any_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
