/* Bytes into clean lines. */
#include "unit.h"

#include "source/bytes.h"

struct reading_test {
    struct context context;
    struct text input;
    uint64_t seed; /* picks the size of each read; 0 for all at once */
    int error_at_end;
    struct buffer lines; /* each with "|" after it, or "+" after a piece */
    uint64_t last_number;
};

static ptrdiff_t give(void *user, void *buffer, size_t size)
{
    struct reading_test *test = user;
    if (test->seed) {
        test->seed = test->seed * 6364136223846793005U + 1442695040888963407U;
        const size_t most = 1 + (test->seed >> 33) % (test->input.size < 4096 ? 7 : 5000);
        size = size < most ? size : most;
    }
    const struct text part = text_head(test->input, size);
    if (!part.size)
        return test->error_at_end;
    memcpy(buffer, part.data, part.size);
    test->input = text_from(test->input, part.size);
    return (ptrdiff_t)part.size;
}

static int take(void *user, const struct source_line *lines, size_t count)
{
    struct reading_test *test = user;
    for (const struct source_line *line = lines; line < lines + count; line++) {
        buffer_add(&test->lines, line->text);
        buffer_add_byte(&test->lines, line->continues ? '+' : '|');
        test->last_number = line->number;
    }
    return 0;
}

static int read_all(struct reading_test *test)
{
    test->lines.arena = &test->context.arena;
    return source_read_stream(&test->context, &(struct source_stream){"in", give, test, 0}, take,
                              test);
}

static void assert_lines(struct text input, const char *lines)
{
    for (uint64_t seed = 0; seed < 4; seed++) {
        struct reading_test test = {.input = input, .seed = seed};
        assert_int_equal(read_all(&test), 0);
        assert_string_equal(buffer_string(&test.lines), lines);
        arena_free(&test.context.arena);
    }
}

static void saved_forms_give_clean_lines_in_any_chunking(void **state)
{
    (void)state;
    const struct {
        struct text input;
        const char *lines;
    } cases[] = {
        {TEXT(""), ""},
        {TEXT("a\n\nb"), "a||b|"},
        {TEXT("a\r\nb\r\r\nc\r"), "a|b|c|"},
        {TEXT("\0\0\0\0\0\0\0\0rotated\n%[OK] x\0y\n"), "rotated|%[OK] xy|"},
        {TEXT("a\r\rb\r"), "a||b|"},
        {TEXT("\xEF\xBB\xBFx\n\xEF\xBB\xBFy\n"), "x|y|"},
        {TEXT("\033[1;31mred\033[0m\r\033[m\n\033]0;title\a\033(Bplain\n"), "red|plain|"},
        {TEXT("\"cut \033[0...\",\"next\"\n"), "\"cut [0...\",\"next\"|"},
        {TEXT("clush: 1/2\r          \rclush: 2/2\r-----\n"), "-----|"},
        {TEXT("section_start:1:x\r\033[0Kshown\n"), "shown|"},
        {TEXT("\"7\",\"10%\r\033[K20%\"\n"), "\"7\",\"10%|20%\"|"},
        {TEXT("\xFF\xFEx\0\r\0\n\0\xE9\0\x3D\xD8\x00\xDE"), "x|\xC3\xA9\xF0\x9F\x98\x80|"},
        {TEXT("\xFE\xFF\0x\xD8\x3D\0y"), "x\xEF\xBF\xBDy|"},
        {TEXT("\xFF\xFE\x00\xDEx\0\n"), "\xEF\xBF\xBDx|"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_lines(cases[i].input, cases[i].lines);
}

static void lines_of_every_length_are_cut_at_their_newlines(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buffer input = {.arena = &arena};
    struct buffer lines = {.arena = &arena};
    for (size_t i = 0; input.size < 3 * BYTES_BLOCK_SIZE; i++) {
        /* Runs of empty lines fill a batch within one step of the search. */
        const size_t size = i % 1000 < 300 ? 0 : i * 7 % 211;
        buffer_repeat(&input, 'x', size);
        buffer_add_byte(&input, '\n');
        buffer_repeat(&lines, 'x', size);
        buffer_add_byte(&lines, '|');
    }
    assert_lines(buffer_text(&input), buffer_string(&lines));
    arena_free(&arena);
}

static void a_sequence_across_two_blocks_is_still_removed(void **state)
{
    (void)state;
    struct arena arena = {0};
    struct buffer input = {.arena = &arena};
    struct buffer lines = {.arena = &arena};
    for (size_t before = 0; before <= 10; before++) {
        buffer_clear(&input);
        buffer_repeat(&input, 'x', BYTES_BLOCK_SIZE - before);
        buffer_format(&lines, "%s|y|", buffer_string(&input));
        buffer_add_string(&input, "\033[1;32m\r\ny");
        assert_lines(buffer_text(&input), buffer_string(&lines));
    }
    arena_free(&arena);
}

static void a_long_line_comes_in_pieces_with_one_number(void **state)
{
    (void)state;
    struct reading_test test = {.seed = 1};
    struct buffer input = {.arena = &test.context.arena};
    buffer_repeat(&input, 'x', 2 * SOURCE_PIECE_BYTES + 1);
    test.input = buffer_text(&input);
    assert_int_equal(read_all(&test), 0);
    assert_int_equal(test.last_number, 1);
    assert_int_equal(text_find_byte(buffer_text(&test.lines), '+'), SOURCE_PIECE_BYTES);
    assert_true(text_ends(buffer_text(&test.lines), "x+x|"));
    arena_free(&test.context.arena);
}

static void a_callbacks_error_comes_back_unchanged(void **state)
{
    (void)state;
    struct reading_test test = {.input = TEXT("half a li"), .error_at_end = -EINTR};
    assert_int_equal(read_all(&test), -EINTR);
    assert_int_equal(test.lines.size, 0);
    arena_free(&test.context.arena);
}

static int cancel(void *user, const char *unit, uint64_t done, uint64_t total)
{
    (void)unit;
    (void)total;
    *(uint64_t *)user = done;
    return -ECANCELED;
}

static void progress_can_cancel_before_the_end(void **state)
{
    (void)state;
    uint64_t done = 0;
    struct reading_test test = {.context = {.progress = cancel, .progress_user = &done}};
    struct buffer input = {.arena = &test.context.arena};
    buffer_repeat(&input, 'x', 4 * SOURCE_PIECE_BYTES);
    test.input = buffer_text(&input);
    assert_int_equal(read_all(&test), -ECANCELED);
    assert_in_range(done, 1, input.size / 2);
    arena_free(&test.context.arena);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(saved_forms_give_clean_lines_in_any_chunking),
        cmocka_unit_test(lines_of_every_length_are_cut_at_their_newlines),
        cmocka_unit_test(a_sequence_across_two_blocks_is_still_removed),
        cmocka_unit_test(a_long_line_comes_in_pieces_with_one_number),
        cmocka_unit_test(a_callbacks_error_comes_back_unchanged),
        cmocka_unit_test(progress_can_cancel_before_the_end),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
