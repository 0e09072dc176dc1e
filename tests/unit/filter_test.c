/* The filter only saves time: it is derived from the parsers' openers, and must lose no line. */
#include <glob.h>

#include "unit.h"

#include "parse/recent_lines.h"
#include "parse/stream.h"
#include "report/report.h"
#include "source/source.h"

static int append(void *buffer, const void *bytes, size_t size)
{
    buffer_add(buffer, (struct text){bytes, size});
    return 0;
}

static gpureport *started_report(void)
{
    gpureport *report = gpureport_new();
    assert_int_equal(
        gpureport_set(report, "sections",
                      "findings,facts,gpu-summary,check-results,cluster,topology,inventory"),
        0);
    report_enter(report, __func__, STEP_CONFIGURING, STEP_CONFIGURING);
    report_start(report);
    assert_int_equal(report_leave(report), 0);
    return report;
}

/* The JSON report, or the error. */
static const char *outcome_of(struct arena *arena, const char *path, bool filters)
{
    struct buffer out = {.arena = arena};
    gpureport *report = started_report();
    if (!filters)
        report->dispatch->filter.unfiltered = ~(parser_set)0;
    if (gpureport_read(report, path) || gpureport_build(report) ||
        gpureport_render(report, "json", append, &out))
        buffer_format(&out, "%s", gpureport_error(report));
    gpureport_free(report);
    return buffer_string(&out);
}

static glob_t list_fixtures(void)
{
    glob_t paths;
    assert_int_equal(glob("fixtures/*/*", 0, NULL, &paths), 0);
    glob("fixtures/*/*/*", GLOB_APPEND, NULL, &paths);
    assert_true(paths.gl_pathc > 200);
    return paths;
}

static void every_fixture_gives_the_same_report_with_the_filter_off(void **state)
{
    (void)state;
    glob_t paths = list_fixtures();
    size_t changed = 0;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct arena arena = {0};
        const char *path = paths.gl_pathv[i];
        if (!string_equal(outcome_of(&arena, path, true), outcome_of(&arena, path, false)))
            print_error("the filter changes the report of %s\n", path), changed++;
        arena_free(&arena);
    }
    globfree(&paths);
    assert_int_equal(changed, 0);
}

struct recalling {
    const struct dispatch *dispatch;
    struct recent_lines recent;
    struct buffer other_digits;
    size_t lines;
};

/* Each line is asked for just after its twin with other digits, whose answer it then gets. */
static int compare_with_recalled(void *user, const struct source_line *lines, size_t count)
{
    struct recalling *test = user;
    for (const struct source_line *line = lines; line < lines + count; line++, test->lines++) {
        struct buffer *twin = &test->other_digits;
        buffer_clear(twin);
        assert_true(buffer_add_padded(twin, line->text));
        for (size_t i = 0; i < twin->size; i++)
            if (is_digit(twin->data[i]))
                twin->data[i] = (char)('0' + (twin->data[i] + (int)(test->lines % 9) + 3) % 10);
        struct batched_line asked = {line->text.data, .size = (uint32_t)line->text.size};
        struct batched_line recalled[] = {{twin->data, .size = asked.size}, asked};
        const struct filter_answer own = dispatch_filter(test->dispatch, &asked),
                                   *other = &recalled[1].answer;
        recent_lines_filter(&test->recent, test->dispatch, recalled, COUNT_OF(recalled));
        if (other->wanting != own.wanting || other->is_noise != own.is_noise ||
            other->indent != own.indent || other->trailing_blanks != own.trailing_blanks)
            fail_msg("another line answers for '%.*s'", TEXT_ARGS(line->text));
    }
    return 0;
}

static void what_is_recalled_of_a_line_is_what_the_filter_says(void **state)
{
    (void)state;
    gpureport *report = started_report();
    struct recalling *test = ARENA_NEW(&report->context.arena, struct recalling);
    glob_t paths = list_fixtures();

    test->dispatch = report->dispatch;
    test->other_digits.arena = &report->context.arena;
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct context context = {0};
        source_read_file(&context, paths.gl_pathv[i], compare_with_recalled, test);
        arena_free(&context.arena);
    }
    assert_true(test->lines > 10000);
    globfree(&paths);
    gpureport_free(report);
}

/* Filters the text after `indent` other bytes. The commas that pad it must not count. */
static parser_set filter_after(const struct dispatch *dispatch, size_t indent, struct text text)
{
    char line[512];
    assert_true(indent + text.size + SCAN_BYTES <= sizeof line);
    memset(line, ',', sizeof line);
    memset(line, 'x', indent);
    if (indent)
        line[indent - 1] = '.';
    memcpy(line + indent, text.data, text.size);
    return filter_line(&dispatch->filter, (struct text){line, indent + text.size});
}

static void words_that_may_stand_anywhere_are_found_at_every_offset(void **state)
{
    (void)state;
    gpureport *report = started_report();
    report->dispatch->filter.narrowed = 0;
    for (size_t i = 0; i < parser_count; i++)
        for (const struct opener *opener = parsers[i]->openers; opener && opener->words; opener++)
            for (size_t indent = 0; opener->anywhere && indent < (size_t)3 * SCAN_BYTES; indent++)
                if (!(filter_after(report->dispatch, indent, text_of(opener->words)) >> i & 1))
                    fail_msg("'%s' is lost after %zu bytes", opener->words, indent);
    gpureport_free(report);
}

static void every_openers_sample_passes_the_filter_and_matches(void **state)
{
    (void)state;
    gpureport *report = started_report();
    struct dispatch *dispatch = report->dispatch;
    for (size_t i = 0; i < parser_count; i++) {
        for (const struct opener *opener = parsers[i]->openers; opener && opener->words; opener++) {
            const struct text sample = text_of(opener->sample);
            struct match match;
            if (!(filter_after(dispatch, 0, sample) >> i & 1) ||
                !parse_match(&dispatch->parse, opener, sample, &match) || match.opener != opener)
                fail_msg("'%s' does not open '%s'", opener->words, opener->sample);
        }
    }
    assert_int_equal(dispatch->filter.unfiltered, 0);
    assert_int_equal(filter_after(dispatch, 0, TEXT("Last login: yesterday")), 0);
    gpureport_free(report);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_fixture_gives_the_same_report_with_the_filter_off),
        cmocka_unit_test(what_is_recalled_of_a_line_is_what_the_filter_says),
        cmocka_unit_test(words_that_may_stand_anywhere_are_found_at_every_offset),
        cmocka_unit_test(every_openers_sample_passes_the_filter_and_matches),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
