/* The contract of gpureport.h: order of calls, errors, cancelling and facts. */
#include <errno.h>
#include <string.h>

#include "jobs.h"
#include "unit.h"

#define A40 "NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"

static int open_handle(void **state)
{
    return (*state = gpureport_new()) ? 0 : -1;
}

static int close_handle(void **state)
{
    gpureport_free(*state);
    return 0;
}

static int push(gpureport *report, const char *node, const char *message)
{
    return gpureport_push(
        report, &(struct gpureport_record){
                    .size = sizeof(struct gpureport_record), .node = node, .message = message});
}

static void assert_refused(gpureport *report, int result, int error, const char *words)
{
    assert_int_equal(result, error);
    if (!strstr(gpureport_error(report), words))
        fail_msg("\"%s\" lacks \"%s\"", gpureport_error(report), words);
}

static void calls_out_of_order_say_so_and_do_no_harm(void **state)
{
    gpureport *report = *state;
    struct digest digest = {0};
    assert_refused(report, gpureport_render(report, "text", digest_write, &digest), -EINVAL,
                   "gpureport_render() was called before gpureport_build()");
    assert_refused(report, gpureport_verdict(report), -EINVAL, "before gpureport_build()");
    assert_refused(report, (int)gpureport_fact_count(report, "gpus"), -EINVAL,
                   "before gpureport_build()");
    assert_int_equal(push(report, "a", "GPU INFO:\n" A40), 0);
    assert_refused(report, gpureport_set(report, "sections", "fleet"), -EINVAL,
                   "after input was given");
    assert_refused(report, gpureport_load_plugin(report, "a.so"), -EINVAL, "after input was given");
    assert_int_equal(gpureport_build(report), 0);
    assert_refused(report, push(report, "b", "late"), -EINVAL, "after gpureport_build()");
    assert_refused(report, gpureport_build(report), -EINVAL, "after gpureport_build()");
    assert_int_equal(gpureport_verdict(report), GPUREPORT_OK);
}

static void building_from_nothing_is_no_healthy_report(void **state)
{
    assert_refused(*state, gpureport_build(*state), -ENODATA, "before any input");
    assert_int_equal(gpureport_verdict(*state), -ENODATA);
}

static void a_mistyped_option_names_the_right_ones(void **state)
{
    assert_refused(*state, gpureport_set(*state, "topology.segmnet", "4"), -EINVAL, "segment");
    assert_refused(*state, gpureport_set(*state, "sectoins", "fleet"), -EINVAL, "'sectoins'");
    assert_int_equal(gpureport_set(*state, "topology.segment", "4"), 0);
}

static void null_is_refused_everywhere(void **state)
{
    assert_int_equal(gpureport_set(NULL, "title", "x"), -EINVAL);
    assert_int_equal(gpureport_build(NULL), -EINVAL);
    assert_null(gpureport_fact_text(NULL, "gpus", 0, "name"));
    assert_non_null(gpureport_error(NULL));
    gpureport_free(NULL);
    assert_int_equal(gpureport_set(*state, NULL, NULL), -EINVAL);
    assert_int_equal(gpureport_read(*state, NULL), -EINVAL);
    assert_int_equal(gpureport_read_stream(*state, "x", NULL, NULL), -EINVAL);
    assert_int_equal(gpureport_compare(*state, NULL), -EINVAL);
    assert_int_equal(gpureport_push(*state, NULL), -EINVAL);
}

static ptrdiff_t read_forever(void *user, void *buffer, size_t size)
{
    static const char line[] = "gpu01: %disk: [OK] fine\n";
    int *calls_left = user;
    if ((*calls_left)-- == 0)
        return -EXDEV;
    size_t filled = 0;
    for (; filled + sizeof line <= size; filled += sizeof line - 1)
        memcpy((char *)buffer + filled, line, sizeof line - 1);
    if (!filled)
        ((char *)buffer)[filled++] = '\n';
    return (ptrdiff_t)filled;
}

static void a_read_that_broke_midway_leaves_no_report(void **state)
{
    int calls_left = 5;
    assert_int_equal(gpureport_read_stream(*state, "endless", read_forever, &calls_left), -EXDEV);
    assert_refused(*state, gpureport_build(*state), -EXDEV, "endless");
    assert_int_equal(push(*state, "a", "GPU INFO:\n" A40), -EXDEV);
}

static int cancel_after_a_megabyte(void *user, const char *unit, uint64_t done, uint64_t total)
{
    (void)user, (void)total;
    return strcmp(unit, "bytes") == 0 && done > 1000000 ? -ECANCELED : 0;
}

static void the_progress_callback_cancels_a_long_read(void **state)
{
    int calls_left = 100000;
    assert_int_equal(gpureport_on_progress(*state, cancel_after_a_megabyte, NULL), 0);
    assert_refused(*state, gpureport_read_stream(*state, "endless", read_forever, &calls_left),
                   -ECANCELED, "cancelled");
    assert_int_equal(gpureport_build(*state), -ECANCELED);
}

static int refuse_to_write(void *user, const void *bytes, size_t size)
{
    (void)user, (void)bytes, (void)size;
    return -ENOSPC;
}

static void a_failed_rendering_can_be_repeated(void **state)
{
    struct digest first = {0}, second = {0};
    assert_int_equal(job_run(&jobs[1], *state, &first), 0);
    assert_refused(*state, gpureport_render(*state, "text", refuse_to_write, NULL), -ENOSPC,
                   "No space");
    assert_refused(*state, gpureport_render(*state, "pdf", digest_write, &second), -EINVAL,
                   "unknown format 'pdf'");
    assert_int_equal(gpureport_render(*state, "text", digest_write, &second), 0);
    assert_memory_equal(&first, &second, sizeof first);
}

static void facts_keep_unknown_apart_from_zero(void **state)
{
    gpureport *report = *state;
    assert_int_equal(push(report, "node-b", "GPU INFO:\nNVIDIA GB10, [N/A], 580.95.05, 12.1"), 0);
    assert_int_equal(push(report, "node-a", "GPU INFO:\n" A40 A40), 0);
    assert_int_equal(gpureport_build(report), 0);

    double mib = -1;
    assert_int_equal(gpureport_fact_count(report, "gpus"), 3);
    assert_string_equal(gpureport_fact_text(report, "gpus", 2, "node"), "b");
    assert_int_equal(gpureport_fact_number(report, "gpus", 2, "vram_mib", &mib), -ENODATA);
    assert_true(mib == -1);
    assert_int_equal(gpureport_fact_number(report, "gpus", 0, "vram_mib", &mib), 0);
    assert_true(mib == 46068);
    assert_null(gpureport_fact_text(report, "gpus", 0, "toolkit"));
    assert_refused(report, gpureport_fact_number(report, "gpus", 3, "vram_mib", &mib), -EINVAL,
                   "row 3");
    assert_refused(report, gpureport_fact_number(report, "gpus", 0, "name", &mib), -EINVAL,
                   "no number column");
}

static void the_prometheus_query_follows_the_options(void **state)
{
    double seconds = 0;
    assert_int_equal(gpureport_fact_number(*state, "prometheus-query", 0, "step", &seconds),
                     -ENODATA);
    assert_int_equal(gpureport_set(*state, "prometheus-step", "5m"), 0);
    assert_int_equal(gpureport_fact_number(*state, "prometheus-query", 0, "step", &seconds), 0);
    assert_true(seconds == 300);
}

static void a_sections_table_is_facts_too(void **state)
{
    assert_int_equal(gpureport_read(*state, "fixtures/findings/clush.log"), 0);
    assert_int_equal(gpureport_build(*state), 0);
    assert_string_equal(gpureport_fact_text(*state, "gpu-summary.problems", 0, "node"), "bad01");
    assert_string_equal(gpureport_fact_text(*state, "fleet", 0, "nodes"), "gpu[01-03]");
    assert_refused(*state, (int)gpureport_fact_count(*state, "fleet.nothing"), -EINVAL,
                   "no facts named");
}

static void a_struct_from_a_newer_header_works_until_it_uses_a_new_member(void **state)
{
    struct {
        struct gpureport_record record;
        uint64_t added_later;
    } newer = {{.size = sizeof newer, .node = "a", .message = "%[OK] fine"}, 0};
    assert_int_equal(gpureport_push(*state, &newer.record), 0);
    newer.added_later = 1;
    assert_refused(*state, gpureport_push(*state, &newer.record), -ENOTSUP, "upgrade");
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, open_handle, close_handle)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(calls_out_of_order_say_so_and_do_no_harm),
        TEST(building_from_nothing_is_no_healthy_report),
        TEST(a_mistyped_option_names_the_right_ones),
        TEST(null_is_refused_everywhere),
        TEST(a_read_that_broke_midway_leaves_no_report),
        TEST(the_progress_callback_cancels_a_long_read),
        TEST(a_failed_rendering_can_be_repeated),
        TEST(facts_keep_unknown_apart_from_zero),
        TEST(the_prometheus_query_follows_the_options),
        TEST(a_sections_table_is_facts_too),
        TEST(a_struct_from_a_newer_header_works_until_it_uses_a_new_member),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
