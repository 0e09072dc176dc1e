/* What a section of a plugin can read, ask and declare. */
#include <errno.h>
#include <gpureport/section.h>
#include <string.h>

#include "base/vector.h"
#include "unit.h"

#define SIZED(type, ...) (&(struct type){.size = sizeof(struct type), __VA_ARGS__})

static int emit_nothing(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)report, (void)state, (void)argument, (void)out;
    return GPUREPORT_NO_DATA;
}

static int open_handle(void **state)
{
    return (*state = gpureport_new()) ? 0 : -1;
}

static int close_handle(void **state)
{
    gpureport_free(*state);
    return 0;
}

static int build_with(gpureport *report, struct gpureport_section section, const char *input)
{
    section.size = sizeof section;
    section.name = section.title = "probe";
    section.emit = section.emit ? section.emit : emit_nothing;
    assert_int_equal(gpureport_add_section(report, &section, NULL), 0);
    assert_int_equal(gpureport_set(report, "sections", "probe"), 0);
    const int error = gpureport_read(report, input);
    return error ? error : gpureport_build(report);
}

static double number_at(gpureport *report, const char *table, size_t row, const char *column)
{
    double number = -1;
    assert_int_equal(gpureport_fact_number(report, table, row, column, &number), 0);
    return number;
}

static void an_exporters_gpus_and_owners_are_facts_with_a_place(void **state)
{
    assert_int_equal(build_with(*state, (struct gpureport_section){0}, "examples/fleet/dcgm.txt"),
                     0);
    assert_int_equal(gpureport_fact_count(*state, "gpus"), 264);
    assert_true(number_at(*state, "gpus", 0, "temperature_c") > 0);
    assert_true(number_at(*state, "facts", 0, "line") > 0);
    assert_true(number_at(*state, "owners", 0, "line") > 0);
    assert_string_equal(gpureport_fact_text(*state, "owners", 0, "source"),
                        "examples/fleet/dcgm.txt");
}

static void every_cell_of_every_table_can_be_read(void **state)
{
    static const char *const tables[] = {"nodes",       "gpus",         "gpu-kinds",   "facts",
                                         "events",      "measurements", "ports",       "owners",
                                         "slurm-nodes", "checks",       "transitions", "findings"};
    assert_int_equal(gpureport_read(*state, "examples/fleet/health.log"), 0);
    assert_int_equal(gpureport_read(*state, "examples/fleet/slurm.txt"), 0);
    assert_int_equal(
        gpureport_push(
            *state,
            SIZED(gpureport_record, .node = "a",
                  .message = "%bw = 9 GB/s\n/sys/class/infiniband/mlx5_0/ports/1/state:4: ACTIVE")),
        0);
    assert_int_equal(gpureport_read(*state, "examples/fleet/dcgm.txt"), 0);
    assert_int_equal(gpureport_build(*state), 0);
    for (size_t i = 0; i < COUNT_OF(tables); i++) {
        const char *column;
        assert_non_null(gpureport_fact_text(*state, tables[i], 0,
                                            strcmp(tables[i], "transitions") ? "node" : "actor"));
        for (size_t k = 0; (column = gpureport_fact_column(*state, tables[i], k)); k++)
            assert_true(gpureport_fact_number(*state, tables[i], 0, column, NULL) != -EINVAL ||
                        gpureport_fact_text(*state, tables[i], 0, column));
    }
}

static int ask_what_exists(gpureport *report, void *state)
{
    (void)state;
    assert_true(gpureport_fact_exists(report, "gpus", NULL));
    assert_true(gpureport_fact_exists(report, "gpus", "vbios"));
    assert_false(gpureport_fact_exists(report, "gpus", "colour"));
    assert_false(gpureport_fact_exists(report, "fans", NULL));
    assert_false(gpureport_fact_exists(report, "findings", NULL));
    assert_null(gpureport_fact_column(report, "fans", 0));
    return 0;
}

static void asking_what_exists_never_fails_the_report(void **state)
{
    const struct gpureport_section section = {.inspect = ask_what_exists};
    assert_int_equal(build_with(*state, section, "fixtures/findings/monday.log"), 0);
}

static int emit_bars(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)report, (void)state, (void)argument;
    gpureport_block *table = gpureport_add_table(out, "bars", NULL);
    gpureport_add_column(table, "used", "Used");
    gpureport_hint(table, "parts", "used,fre");
    return 0;
}

static void a_hint_that_names_no_column_warns(void **state)
{
    const struct gpureport_section section = {.emit = emit_bars};
    assert_int_equal(build_with(*state, section, "fixtures/findings/monday.log"), 0);
    assert_int_equal(gpureport_fact_count(*state, "warnings"), 1);
    assert_non_null(
        strstr(gpureport_fact_text(*state, "warnings", 0, "message"), "no column 'fre'"));
}

static int observe_each_line(gpureport *report, void *state, const struct gpureport_record *line)
{
    (void)state;
    assert_string_equal(line->source, "fixtures/findings/monday.log");
    return gpureport_observe(report, SIZED(gpureport_observation, .attribute = "last_line",
                                           .node = line->node, .subject = "gpu0",
                                           .number = (double)line->line));
}

static void an_observation_has_the_place_of_its_line(void **state)
{
    assert_int_equal(
        gpureport_add_attribute(*state, SIZED(gpureport_attribute, .name = "last_line",
                                              .subject = "gpu", .type = "number", .summary = "")),
        0);
    const struct gpureport_section section = {.feed = observe_each_line};
    assert_int_equal(build_with(*state, section, "fixtures/findings/monday.log"), 0);
    assert_true(number_at(*state, "gpus", 0, "last_line") == number_at(*state, "gpus", 0, "line"));
}

static void a_bad_declaration_is_refused(void **state)
{
    const struct gpureport_attribute *const attributes[] = {
        SIZED(gpureport_attribute, "vbios", "gpu", "text", .summary = ""),
        SIZED(gpureport_attribute, "fan", "rack", "text", .summary = ""),
        SIZED(gpureport_attribute, "fan", "gpu", "text", .summary = "",
              .traits = GPUREPORT_BAD_LOW)};
    const struct gpureport_rule *const rules[] = {
        SIZED(gpureport_rule, "ecc", .summary = ""),
        SIZED(gpureport_rule, "fan", "", .action = "kick")};
    for (size_t i = 0; i < COUNT_OF(attributes); i++)
        assert_int_equal(gpureport_add_attribute(*state, attributes[i]), -EINVAL);
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        assert_int_equal(gpureport_add_rule(*state, rules[i]), -EINVAL);
}

static int raise_misspelt(gpureport *report, void *state)
{
    (void)state;
    return gpureport_raise(report,
                           SIZED(gpureport_finding, GPUREPORT_FAIL, "fna", .message = "slow"));
}

static void whoever_declares_rules_cannot_misspell_one(void **state)
{
    assert_int_equal(gpureport_add_rule(*state, SIZED(gpureport_rule, "fan", .summary = "")), 0);
    const struct gpureport_section section = {.inspect = raise_misspelt};
    assert_int_equal(build_with(*state, section, "fixtures/findings/monday.log"), -EINVAL);
    assert_non_null(strstr(gpureport_error(*state), "'fna' was raised, but not declared"));
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, open_handle, close_handle)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(an_exporters_gpus_and_owners_are_facts_with_a_place),
        TEST(every_cell_of_every_table_can_be_read),
        TEST(asking_what_exists_never_fails_the_report),
        TEST(a_hint_that_names_no_column_warns),
        TEST(an_observation_has_the_place_of_its_line),
        TEST(a_bad_declaration_is_refused),
        TEST(whoever_declares_rules_cannot_misspell_one),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
