/* Numbers, times, natural order and broken UTF-8. */
#include "base/number.h"
#include "base/scan.h"
#include "base/timestamp.h"
#include "base/unicode.h"
#include "base/vector.h"
#include "facts/device.h"
#include "parse/fields.h"
#include "sections/table.h"
#include "unit.h"

static int open_buffer(void **state)
{
    static struct arena arena;
    static struct buffer buffer;
    buffer = (struct buffer){.arena = &arena};
    *state = &buffer;
    return 0;
}

static int close_buffer(void **state)
{
    arena_free(((struct buffer *)*state)->arena);
    return 0;
}

static void assert_written(struct buffer *out, const char *expected)
{
    assert_string_equal(buffer_string(out), expected);
    buffer_clear(out);
}

static void numbers_read_back_as_they_were_written(void **state)
{
    static const char *const numbers[] = {
        "0", "-3", "0.1", "631.95", "57.91857142857143", "1e-07", "206141652992", "1e+300"};
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        double value;
        assert_true(number_parse(text_of(numbers[i]), &value));
        number_write(*state, value);
        assert_written(*state, numbers[i]);
    }
}

static void what_is_no_finite_number_is_refused(void **state)
{
    (void)state;
    static const char *const texts[] = {"",      "-",   ".",    "NaN",  "+Inf",
                                        "1e999", "1,5", "0x10", "5 MiB"};
    double value = 7;
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        assert_false(number_parse(text_of(texts[i]), &value));
    assert_true(value == 7);
    int64_t whole;
    assert_false(number_parse_int(TEXT("9223372036854775808"), &whole));
}

static void display_rounds_half_up_and_groups_thousands(void **state)
{
    number_write_grouped(*state, 1975.5, 0);
    assert_written(*state, "1,976");
    number_write_grouped(*state, 1234567.25, 1);
    assert_written(*state, "1,234,567.3");
    number_write_grouped(*state, 0.1 + 0.35, 1);
    assert_written(*state, "0.5");
}

static void vram_rounds_to_the_size_on_the_box(void **state)
{
    (void)state;
    assert_string_equal(word_of_memory(16376).text, "16GB");
    assert_string_equal(word_of_memory(81559).text, "80GB");
    assert_string_equal(word_of_memory(512).text, "512MB");
    assert_string_equal(word_of_memory(NAN).text, "");
    assert_string_equal(word_of_toolkit("ROCm 6.0.0-12568").text, "ROCm 6.0");
    assert_string_equal(word_of_toolkit("CUDA 13").text, "CUDA 13");
}

static void every_spelling_of_a_time_is_the_same_instant(void **state)
{
    static const char *const spellings[] = {"2026-01-30 22:05:00",
                                            "2026-01-30T22:05:00.000Z",
                                            "2026-01-31T07:05:00+09:00",
                                            "2026-01-30T17:05:00-0500",
                                            "2026/01/30 22:05:00.0",
                                            "30.01.2026 22:05",
                                            "1/30/2026 10:05:00 PM",
                                            "30/1/26 22:05",
                                            "30-Jan-2026 22:05",
                                            "January 30, 2026 10:05 pm",
                                            "Fri, 30 Jan 2026 22:05:00 GMT"};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct timestamp time;
        assert_int_equal(timestamp_parse(text_of(spellings[i]), DATE_ORDER_UNKNOWN, &time),
                         TIMESTAMP_OK);
        timestamp_write_utc(*state, time.utc_us);
        assert_written(*state, "2026-01-30T22:05:00Z");
    }
}

static void an_ambiguous_date_is_not_guessed(void **state)
{
    struct timestamp time;
    assert_int_equal(timestamp_parse(TEXT("01/02/2026"), DATE_ORDER_UNKNOWN, &time),
                     TIMESTAMP_AMBIGUOUS);
    assert_int_equal(timestamp_parse(TEXT("2026-02-29"), DATE_ORDER_UNKNOWN, &time),
                     TIMESTAMP_INVALID);
    assert_int_equal(timestamp_parse(TEXT("2026-01-30 24:00"), DATE_ORDER_UNKNOWN, &time),
                     TIMESTAMP_INVALID);
    assert_int_equal(timestamp_parse(TEXT("01/03/2028 12:30 AM"), DATE_DAY_FIRST, &time),
                     TIMESTAMP_OK);
    timestamp_write_local(*state, time);
    assert_written(*state, "2028-03-01 00:30:00");
}

static void every_spelling_of_a_bus_id_is_one_slot(void **state)
{
    (void)state;
    static const char *const same[] = {"3b:00", "3B:00.0", "0000:3b:00", "00000000:3B:00.1"};
    static const char *const none[] = {"",
                                       "3b:0",
                                       "3b:00.",
                                       "3b:00.00",
                                       "00:3b:00",
                                       "0x00:3b:00.0",
                                       "0000-3b:00.0",
                                       "3g:00.0",
                                       "000000000:3b:00.0"};
    const uint64_t slot = pci_slot_of(TEXT("0000:3b:00.0"));
    for (size_t i = 0; i < COUNT_OF(same); i++)
        assert_int_equal(pci_slot_of(text_of(same[i])), slot);
    for (size_t i = 0; i < COUNT_OF(none); i++)
        assert_int_equal(pci_slot_of(text_of(none[i])), 0);
    assert_int_not_equal(pci_slot_of(TEXT("0001:3b:00.0")), slot);
    assert_int_not_equal(pci_slot_of(TEXT("0000:00:00.0")), 0);
}

static void names_sort_by_their_numbers(void **state)
{
    (void)state;
    static const char *const names[] = {"10.0.0.9", "10.0.0.10", "10.0.1.1", "gpu",  "gpu02",
                                        "gpu2",     "gpu2a",     "gpu03",    "gpu3", "gpu10",
                                        "gpu19b",   "gpu21a",    "gpu100",   "h1"};
    for (size_t a = 0; a < COUNT_OF(names); a++)
        for (size_t b = 0; b < COUNT_OF(names); b++) {
            const int order = string_compare_natural(names[a], names[b]);
            assert_int_equal((order > 0) - (order < 0), (a > b) - (a < b));
        }
}

static struct value recall(struct context *context, struct column column, const char *cell)
{
    static struct recent_cells recent;
    char padded[2 * SCAN_BYTES];
    struct value value;

    memset(padded, '9', sizeof padded);
    struct text text = text_of(cell);
    text.data = memcpy(padded, text.data, text.size);
    const struct row_to_read row = {&text, &column, &value, 1};
    const size_t misfits = recent_cells_read(&recent, context, row);
    recent_cells_keep(&recent, context, row);
    assert_int_equal(misfits, !value_fits(column, text, &value));
    return value;
}

static void a_recent_cell_never_answers_for_another(void **state)
{
    (void)state;
    struct context context = {0};

    for (size_t size = 1; size < 40; size++) {
        for (size_t changed = 0; changed <= size; changed++) {
            char cell[41] = {0};
            memset(cell, 'a', size);
            cell[changed] = changed < size ? 'b' : '\0';
            assert_string_equal(recall(&context, COLUMN(VBIOS), cell).text, cell);
        }
    }
    assert_true(recall(&context, COLUMN(VRAM), "2097152").number == 2097152);
    assert_true(recall(&context, COLUMN_AS(VRAM, BYTES), "2097152").number == 2);
    assert_false(recall(&context, COLUMN(UTILIZATION), "2097152").known);
    for (int again = 0; again < 2; again++) {
        assert_false(recall(&context, COLUMN(TEMPERATURE), "warm").known);
        assert_string_equal(recall(&context, COLUMN(DRIVER), "new").text, "new");
    }
    assert_int_equal(recall(&context, COLUMN(NONE), "").placeholder, PLACEHOLDER_UNKNOWN);
    arena_free(&context.arena);
}

static void unprintable_bytes_are_repaired_and_wide_characters_measured(void **state)
{
    unicode_write_printable(*state, TEXT("a\tb\033[1m\xFF\xE2\x80\xAE計"));
    assert_written(*state, "a b\xEF\xBF\xBD[1m\xEF\xBF\xBD\xEF\xBF\xBD計");
    assert_int_equal(unicode_width(TEXT("more than one lane 計 of plain text, twice")), 42);
    assert_int_equal(unicode_width(TEXT("計算e\xCC\x81")), 5);
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_buffer, close_buffer)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(numbers_read_back_as_they_were_written),
        TEST(what_is_no_finite_number_is_refused),
        TEST(display_rounds_half_up_and_groups_thousands),
        TEST(vram_rounds_to_the_size_on_the_box),
        TEST(every_spelling_of_a_time_is_the_same_instant),
        TEST(an_ambiguous_date_is_not_guessed),
        TEST(every_spelling_of_a_bus_id_is_one_slot),
        TEST(names_sort_by_their_numbers),
        TEST(a_recent_cell_never_answers_for_another),
        TEST(unprintable_bytes_are_repaired_and_wide_characters_measured),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
