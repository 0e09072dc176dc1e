#include "parse/burn_in/dcgmi.h"

enum { LONGEST_MESSAGE = 512 };

gpu_set dcgmi_read_gpus(struct text list)
{
    gpu_set gpus = 0;
    int64_t index = 0;

    for (struct text item; text_next(&list, ',', &item);)
        if (number_parse_int(text_trim(item), &index))
            gpus |= gpu_set_of(index);
    return gpus;
}

bool dcgmi_note_status(struct parse *parse, struct dcgmi_test *test, struct text word, gpu_set gpus)
{
    static const struct {
        const char *word;
        enum test_outcome outcome;
    } statuses[] = {{"Pass", TEST_PASSED},    {"Healthy", TEST_PASSED}, {"Warn", TEST_WARNED},
                    {"Warning", TEST_WARNED}, {"Fail", TEST_FAILED},    {"Failure", TEST_FAILED}};

    for (size_t i = 0; i < COUNT_OF(statuses); i++) {
        if (!text_is_nocase(word, statuses[i].word))
            continue;
        if (statuses[i].outcome > test->outcome) {
            test->outcome = statuses[i].outcome;
            test->origin = parse->origin;
            test->gpus = 0;
        }
        if (statuses[i].outcome == test->outcome)
            test->gpus |= gpus;
        return test->ran = true;
    }
    return text_starts_nocase(word, "Skip") || text_is_nocase(word, "Not Run");
}

void dcgmi_add_message(struct parse *parse, struct dcgmi_test *test, struct text text)
{
    struct buffer *message = &test->message;

    message->arena = &parse->context->arena;
    for (size_t i = 0; i < text.size && message->size < LONGEST_MESSAGE; i++)
        if (!is_blank(text.data[i]))
            buffer_add_byte(message, text.data[i]);
        else if (message->size && !text_ends(buffer_text(message), " "))
            buffer_add_byte(message, ' ');
}

static void state(struct parse *parse, struct dcgmi_test *test, const char *summary)
{
    const bool passed = test->outcome == TEST_PASSED;

    test_state_here(
        parse,
        (struct test_result){.outcome = test->outcome, .gpus = test->gpus, .origin = test->origin},
        summary, passed ? TEXT("") : text_trim(buffer_text(&test->message)));
}

static void clear(struct dcgmi_test *test)
{
    if (test->message.arena)
        buffer_release(&test->message);
    *test = (struct dcgmi_test){0};
}

void dcgmi_end_test(struct parse *parse, struct dcgmi_run *run, struct dcgmi_test *test)
{
    struct buffer summary = test_buffer(parse);

    run->passed += test->ran && test->outcome == TEST_PASSED;
    run->failed += test->outcome == TEST_FAILED;
    if (test->outcome != TEST_PASSED)
        state(parse, test,
              buffer_format(&summary, "dcgmi diag: %s %s", test->name ? test->name : "a test",
                            test->outcome == TEST_FAILED ? "failed" : "warns"));
    buffer_release(&summary);
    clear(test);
}

void dcgmi_end_run(struct parse *parse, struct dcgmi_run *run)
{
    struct node *node = parse_node(parse);
    struct measurement count = {.unit = "tests",
                                .bad = BAD_NEITHER,
                                .setup = run->setup.size ? buffer_string(&run->setup) : NULL};

    if (run->passed || run->failed) {
        test_state_here(parse, (struct test_result){.outcome = TEST_PASSED}, "dcgmi diag ran",
                        TEXT(""));
        count.name = "dcgmi_diag_passed";
        count.value = (double)run->passed;
        test_measure(parse, node, count);
        count.name = "dcgmi_diag_failed";
        count.value = (double)run->failed;
        test_measure(parse, node, count);
    }
    if (run->setup.arena)
        buffer_release(&run->setup);
    *run = (struct dcgmi_run){0};
}

void dcgmi_end_health(struct parse *parse, struct dcgmi_test *health)
{
    static const char *const summaries[] = {[TEST_PASSED] = "dcgmi health passed",
                                            [TEST_UNFINISHED] = "dcgmi health gave no verdict",
                                            [TEST_WARNED] = "dcgmi health warns",
                                            [TEST_FAILED] = "dcgmi health failed"};

    if (!health->ran)
        health->outcome = TEST_UNFINISHED;
    state(parse, health, summaries[health->outcome]);
    clear(health);
}
