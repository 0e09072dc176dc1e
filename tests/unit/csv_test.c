/* CSV records, header names and numbers. */
#include "unit.h"

#include "base/csv.h"

static const char *fields_of(const struct csv *csv, struct buffer *out)
{
    buffer_clear(out);
    for (size_t i = 0; i < csv->fields.count; i++) {
        const struct text field = csv->fields.items[i];
        buffer_printf(out, field.data ? "<%.*s>" : "NULL%.*s", TEXT_ARGS(field));
    }
    return buffer_string(out);
}

static void quotes_protect_separators_and_tell_empty_from_null(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buffer out = {.arena = &arena};
    struct csv csv = {.bytes.arena = &arena, .separator = ','};
    assert_true(csv_split(&csv, TEXT("a,\"b,\"\"c\"\"\",,\"\", \"d\" ,5\" disk,")));
    assert_string_equal(fields_of(&csv, &out), "<a><b,\"c\">NULL<><d><5\" disk>NULL");
    assert_true(csv_split(&csv, TEXT(" ,,")));
    assert_true(csv_is_empty(&csv));
    assert_false(csv_split(&csv, TEXT("\"open")));
    assert_int_equal(csv_add_line(&csv, TEXT("\"a\"b,c"), false), CSV_GARBLED);
    arena_free(&arena);
}

static void a_record_spans_lines_and_pieces(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buffer out = {.arena = &arena};
    struct csv csv = {.bytes.arena = &arena, .separator = ';'};
    assert_int_equal(csv_add_line(&csv, TEXT("1;\"a\""), true), CSV_MORE);
    assert_int_equal(csv_add_line(&csv, TEXT("\"b"), false), CSV_MORE);
    assert_int_equal(csv_add_line(&csv, TEXT(""), false), CSV_MORE);
    assert_int_equal(csv_add_line(&csv, TEXT("c\";2"), false), CSV_RECORD);
    assert_string_equal(fields_of(&csv, &out), "<1><a\"b\n\nc><2>");
    arena_free(&arena);
}

static void the_header_shows_the_separator_and_loose_names(void **state)
{
    (void)state;
    char separator = 0;
    assert_int_equal(csv_detect_separator(TEXT("\"a,b,c\";d")), ';');
    assert_int_equal(csv_detect_separator(TEXT("a\tb")), '\t');
    assert_int_equal(csv_detect_separator(TEXT("alone")), ',');
    assert_true(csv_separator_hint(TEXT("sep=;"), &separator));
    assert_int_equal(separator, ';');
    assert_true(csv_name_is(TEXT(" Node ID "), "node_id"));
    assert_false(csv_name_is(TEXT("node"), "node_id"));
}

static void numbers_show_their_decimal_mark_or_that_it_is_in_doubt(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        struct csv_number number;
    } cases[] = {
        {"1.5", {1.5, DECIMAL_POINT, false}},
        {"-1,5", {-1.5, DECIMAL_COMMA, false}},
        {"1,234.5", {1234.5, DECIMAL_POINT, false}},
        {"1.234,567", {1234.567, DECIMAL_COMMA, false}},
        {"1 234", {1234, DECIMAL_UNKNOWN, false}},
        {"1,234,567", {1234567, DECIMAL_POINT, false}},
        {"1.234.567", {1234567, DECIMAL_COMMA, false}},
        {"0,125", {0.125, DECIMAL_COMMA, false}},
        {"1234.567", {1234.567, DECIMAL_POINT, false}},
        {"1.5e3", {1500, DECIMAL_POINT, false}},
        {"1,234", {1.234, DECIMAL_COMMA, true}},
        {"999.000", {999, DECIMAL_POINT, true}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct csv_number number = csv_parse_number(text_of(cases[i].text));
        assert_true(fabs(number.value - cases[i].number.value) < 1e-9);
        assert_int_equal(number.mark, cases[i].number.mark);
        assert_int_equal(number.ambiguous, cases[i].number.ambiguous);
    }
    assert_true(isnan(csv_parse_number(TEXT("1,2,3")).value));
    assert_true(isnan(csv_parse_number(TEXT("8 GPUs")).value));
    assert_true(isnan(csv_parse_number((struct text){0}).value));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(quotes_protect_separators_and_tell_empty_from_null),
        cmocka_unit_test(a_record_spans_lines_and_pieces),
        cmocka_unit_test(the_header_shows_the_separator_and_loose_names),
        cmocka_unit_test(numbers_show_their_decimal_mark_or_that_it_is_in_doubt),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
