/* The searches that take many bytes at a time, beside their portable forms. */
#include "unit.h"

#include <stdlib.h>

#include "base/lanes.h"
#include "parse/marks.h"

static uint8_t mark_of(char byte)
{
    switch (byte) {
    case ',':
        return MARK_COMMA;
    case ';':
        return MARK_SEMICOLON;
    case '\t':
        return MARK_TAB;
    case '|':
    case '{':
        return MARK_BAR_OR_BRACE;
    case '_':
        return MARK_UNDERSCORE;
    case 'V':
        return MARK_CAPITAL_V;
    case 'j':
    case 'J':
        return MARK_ANY_J;
    default:
        return is_digit(byte) ? MARK_DIGIT : 0;
    }
}

/* Each line has memory of its own size, so that AddressSanitizer sees a load that passes it. */
static void assert_finds_each_byte_anywhere(marks_fn find)
{
    for (size_t size = 1; size <= 100; size++) {
        char *bytes = malloc(size);
        assert_non_null(bytes);
        memset(bytes, 'x', size);
        for (size_t at = 0; at < size; at++) {
            for (int byte = 0; byte < 256; byte++) {
                const struct source_line lines[] = {{.text = {0}}, {.text = {bytes, size}}};
                uint8_t marks[] = {0xFF, 0xFF};
                bytes[at] = (char)byte;
                find(lines, COUNT_OF(lines), marks);
                assert_int_equal(marks[0], 0);
                assert_int_equal(marks[1], mark_of(bytes[at]));
            }
            bytes[at] = 'x';
        }
        free(bytes);
    }
}

static void the_portable_search_finds_each_mark_anywhere(void **state)
{
    (void)state;
    assert_finds_each_byte_anywhere(marks_bytewise);
}

static void so_does_the_vector_search(void **state)
{
    (void)state;
    if (marks_fastest() == marks_bytewise)
        skip(); /* this processor has none */
    assert_finds_each_byte_anywhere(marks_fastest());
}

static void each_lane_gives_its_bit(void **state)
{
    (void)state;
    for (uint32_t bits = 0; bits < 1U << LANE_COUNT; bits++) {
        char bytes[LANE_COUNT];
        for (size_t i = 0; i < LANE_COUNT; i++)
            bytes[i] = (char)(bits >> i & 1 ? '0' + i % 10 : (size_t) "/:\xB0\0"[i % 4]);
        const lanes digits = lanes_are_digits(lanes_at(bytes));
        assert_int_equal(lanes_bits(digits), bits);
        assert_int_equal(lanes_bits_portably(digits), bits);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_portable_search_finds_each_mark_anywhere),
        cmocka_unit_test(so_does_the_vector_search),
        cmocka_unit_test(each_lane_gives_its_bit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
