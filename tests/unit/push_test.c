/* Rows that an engine pushes: its labels, its names and how its commands end. */
#include <errno.h>
#include <stdio.h>

#include "base/csv.h"
#include "jobs.h"
#include "unit.h"

#define A40 "NVIDIA A40, 46068 MiB, 550.54.15, 8.6"
#define PUSH(report, ...)                                                                          \
    gpureport_push(                                                                                \
        report, &(struct gpureport_record){.size = sizeof(struct gpureport_record), __VA_ARGS__})

static int open_handle(void **state)
{
    return (*state = gpureport_new()) ? 0 : -1;
}

static int close_handle(void **state)
{
    gpureport_free(*state);
    return 0;
}

/* Builds, and compares each node's "NAME STATUS GPUS". */
static void assert_nodes(gpureport *report, const char *expected)
{
    struct arena arena = {0};
    struct buffer nodes = {.arena = &arena};

    assert_int_equal(gpureport_build(report), 0);
    for (size_t i = 0; (ptrdiff_t)i < gpureport_fact_count(report, "nodes"); i++) {
        double gpus = 0;
        gpureport_fact_number(report, "nodes", i, "gpus", &gpus);
        buffer_printf(&nodes, "%s%s %s %.0f", i ? ", " : "",
                      gpureport_fact_text(report, "nodes", i, "node"),
                      gpureport_fact_text(report, "nodes", i, "status"), gpus);
    }
    assert_string_equal(buffer_string(&nodes), expected);
    arena_free(&arena);
}

static void a_tasks_label_is_output(void **state)
{
    const char *const labels[] = {"task-1", "task-1", "log-probe", "log-probe"};
    for (size_t i = 0; i < COUNT_OF(labels); i++)
        assert_int_equal(PUSH(*state, .node = "a", .label = labels[i], .message = A40), 0);
    assert_int_equal(PUSH(*state, .node = "node-b", .label = "stdout", .message = "starting"), 0);
    assert_int_equal(
        PUSH(*state, .node = "node-b", .label = "7f3a", .message = "No devices were found"), 0);
    assert_nodes(*state, "a ok 2, b fail 0");
}

static void only_an_engines_id_loses_its_prefix(void **state)
{
    const char *const names[] = {"node-1", "node-gpu01", "node-node-2", "node-192.0.2.1"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        assert_int_equal(PUSH(*state, .node = names[i], .message = A40), 0);
    assert_nodes(*state, "192.0.2.1 ok 1, gpu01 ok 1, node-1 ok 1, node-2 ok 1");
}

static void an_option_takes_names_as_given(void **state)
{
    assert_int_equal(gpureport_set(*state, "node-prefix", "no"), 0);
    assert_int_equal(PUSH(*state, .node = "node-a", .message = A40), 0);
    assert_int_equal(PUSH(*state, .node = "cli", .message = A40), 0);
    assert_nodes(*state, "cli ok 1, node-a ok 1");
}

static void a_record_says_how_its_command_ended(void **state)
{
    assert_int_equal(PUSH(*state, .node = "a", .message = A40, .outcome = GPUREPORT_EXITED), 0);
    assert_int_equal(
        PUSH(*state, .node = "b", .message = A40, .outcome = GPUREPORT_EXITED, .exit_code = 139),
        0);
    assert_int_equal(PUSH(*state, .node = "c", .outcome = GPUREPORT_EXITED, .exit_code = 9), 0);
    assert_int_equal(
        PUSH(*state, .node = "d", .message = "no route", .outcome = GPUREPORT_UNREACHABLE), 0);
    assert_int_equal(PUSH(*state, .node = "e", .outcome = GPUREPORT_TIMED_OUT), 0);
    assert_nodes(*state, "a ok 1, b unknown 1, c fail 0, d fail 0, e fail 0");
    assert_string_equal(gpureport_fact_text(*state, "nodes", 2, "problem"),
                        "exited with exit code 9");
    assert_string_equal(gpureport_fact_text(*state, "nodes", 3, "problem"), "no route");
    assert_int_equal(gpureport_complete(*state), 0);
}

static void an_exit_code_needs_its_outcome(void **state)
{
    assert_int_equal(gpureport_complete(*state), -EINVAL);
    assert_int_equal(PUSH(*state, .node = "a", .message = A40, .exit_code = 1), -EINVAL);
}

static void rows_as_the_engine_logged_them_invent_no_node(void **state)
{
    enum { NODE = 3, LABEL = 4, MESSAGE = 7 };
    struct arena arena = {0};
    struct csv csv = {.bytes.arena = &arena, .separator = ','};
    FILE *file = fopen("fixtures/engine-runs/report-unreachable.csv", "re");
    char line[1024];

    assert_true(file && fgets(line, sizeof line, file));
    while (fgets(line, sizeof line, file)) {
        if (csv_add_line(&csv, text_head(text_of(line), strcspn(line, "\r\n")), false) !=
            CSV_RECORD)
            continue;
        const struct text *cells = csv.fields.items;
        assert_int_equal(
            PUSH(*state, .node = arena_copy(&arena, cells[NODE].data, cells[NODE].size),
                 .label = cells[LABEL].data
                              ? arena_copy(&arena, cells[LABEL].data, cells[LABEL].size)
                              : NULL,
                 .message = cells[MESSAGE].data, .message_size = cells[MESSAGE].size),
            0);
    }
    fclose(file);
    arena_free(&arena);
    assert_nodes(*state, "gpu01 ok 2, gpu02 ok 8, gpu06 fail 0");
    assert_int_equal(gpureport_complete(*state), 1);
}

static void only_the_last_try_of_a_command_counts(void **state)
{
    const struct gpureport_record rows[] = {
        {.node = "a",
         .message = "%disk: [OK] fine",
         .command = "disk",
         .outcome = GPUREPORT_EXITED},
        {.node = "a",
         .message = A40 "\n" A40 "\n%ib: [FAIL] down",
         .command = "probe",
         .attempt = 1,
         .outcome = GPUREPORT_EXITED,
         .exit_code = 1},
        {.node = "b", .message = A40, .command = "probe", .attempt = 1},
        {.node = "c", .outcome = GPUREPORT_UNREACHABLE, .command = "probe", .attempt = 1},
        {.node = "a", .message = A40 "\n" A40, .command = "probe", .attempt = 2},
        {.node = "c", .message = A40, .command = "probe", .attempt = 2},
        {.node = "a", .message = A40, .command = "probe", .attempt = 1}};
    for (size_t i = 0; i < COUNT_OF(rows); i++) {
        struct gpureport_record row = rows[i];
        row.size = sizeof row;
        assert_int_equal(gpureport_push(*state, &row), 0);
    }
    assert_int_equal(gpureport_build(*state), 0);
    assert_int_equal(gpureport_fact_count(*state, "gpus"), 4);
    assert_int_equal(gpureport_fact_count(*state, "checks"), 1);
    assert_string_equal(gpureport_fact_text(*state, "checks", 0, "name"), "disk");
    assert_null(gpureport_fact_text(*state, "nodes", 2, "problem"));
}

static void an_attempt_needs_its_command(void **state)
{
    assert_int_equal(PUSH(*state, .node = "a", .message = A40, .attempt = 2), -EINVAL);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_handle, close_handle)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(a_tasks_label_is_output),
        TEST(only_an_engines_id_loses_its_prefix),
        TEST(an_option_takes_names_as_given),
        TEST(a_record_says_how_its_command_ended),
        TEST(an_exit_code_needs_its_outcome),
        TEST(rows_as_the_engine_logged_them_invent_no_node),
        TEST(only_the_last_try_of_a_command_counts),
        TEST(an_attempt_needs_its_command),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
