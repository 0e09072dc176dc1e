/* nvbandwidth: each test's sum, and each GPU's mean over its column of the matrix. */
#include "parse/burn_in/test.h"

struct matrix_column {
    double sum;
    uint32_t cells;
};

struct nvbandwidth_run {
    struct origin start;
    const char *running; /* the test that has not printed its sum; "" before the first */
    const char *model;
    uint32_t devices;
    enum { OUTSIDE, BEFORE_HEADING, IN_MATRIX } place;
    struct matrix_column columns[GPU_SET_SIZE];
};

enum meaning { LINE_VERSION, LINE_TEST, LINE_SUM };

#define TEST_NAME "(\\w*(?:memcpy|latency|local_copy)\\w*)"

static const struct opener openers[] = {
    STARTS("nvbandwidth Version", "nvbandwidth Version: v0.6", .telling = true,
           .meaning = {LINE_VERSION}),
    STARTS("Running ", "Running host_to_device_memcpy_ce.", .pattern = "^Running " TEST_NAME "\\.$",
           .meaning = {LINE_TEST}),
    STARTS("SUM ", "SUM host_to_device_memcpy_ce 441.92",
           .pattern = "^SUM " TEST_NAME " ([\\d.]+)$", .meaning = {LINE_SUM}),
    {0},
};

/* A test across nodes says nothing of the one that printed it. */
static void measure(struct parse *parse, const struct nvbandwidth_run *run, struct text test,
                    const char *subject, double value)
{
    const bool is_latency = text_has(test, "latency"), spans = text_starts(test, "multinode");
    struct buffer name = test_buffer(parse), setup = test_buffer(parse);

    if (run && run->model)
        buffer_printf(&setup, "%u x %s", run->devices, run->model);
    if (!spans || !subject)
        test_measure(parse, spans ? NULL : parse_node(parse),
                     (struct measurement){
                         buffer_format(&name, "%.*s%s", TEXT_ARGS(test), subject ? "_per_gpu" : ""),
                         is_latency ? "ns" : "GB/s", subject, buffer_string(&setup), value,
                         .bad = is_latency ? BAD_HIGH : BAD_LOW});
    buffer_release(&name);
    buffer_release(&setup);
}

static void read_sum(struct parse *parse, struct nvbandwidth_run *run, struct text test,
                     struct text figure)
{
    double sum = 0;

    if (number_parse(figure, &sum))
        measure(parse, run, test, NULL, sum);
    if (!run)
        return;
    /* One slow GPU of eight moves the sum too little. */
    for (uint32_t i = 0; run->columns[1].cells && i < COUNT_OF(run->columns); i++)
        if (run->columns[i].cells)
            measure(parse, run, test, measurement_gpu_subject(parse->facts, i),
                    run->columns[i].sum / run->columns[i].cells);
    run->running = NULL;
    run->place = OUTSIDE;
}

static void read_matrix_row(struct nvbandwidth_run *run, struct text row)
{
    struct text cell;
    double value = 0;

    text_next_word(&row, &cell);
    for (size_t i = 0; i < COUNT_OF(run->columns) && text_next_word(&row, &cell); i++) {
        if (number_parse(cell, &value)) {
            run->columns[i].sum += value;
            run->columns[i].cells++;
        }
    }
}

static bool read_other(struct parse *parse, struct nvbandwidth_run *run, struct text line)
{
    struct text device, model;

    if (text_has(line, "GPU(column)")) {
        memset(run->columns, 0, sizeof run->columns);
        run->place = BEFORE_HEADING;
    } else if (run->place != OUTSIDE && line.size && is_digit(line.data[0])) {
        if (run->place == IN_MATRIX)
            read_matrix_row(run, line);
        run->place = IN_MATRIX;
    } else if (text_starts_nocase(line, "Waiv")) {
        run->running = NULL;
    } else if (text_starts(line, "Device ") && text_split(line, ": ", &device, &model) &&
               run->running && !*run->running) {
        run->model = parse_intern(parse, text_head(model, text_find(model, " (")));
        run->devices++;
    } else {
        return false;
    }
    return true;
}

static void end_output(struct parse *parse)
{
    const struct nvbandwidth_run *run = parse_find_state(parse, &nvbandwidth_parser);

    test_state_here(parse,
                    (struct test_result){.outcome = run->running ? TEST_UNFINISHED : TEST_PASSED,
                                         .origin = run->start},
                    run->running ? "nvbandwidth started and never ended" : "nvbandwidth ran",
                    text_of(run->running));
    parse_drop_state(parse, &nvbandwidth_parser);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct nvbandwidth_run *run = parse_find_state(parse, &nvbandwidth_parser);
    struct match match;

    if (!parse_match(parse, openers, line->text, &match))
        return run && read_other(parse, run, line->text);
    if (match.opener->meaning[0] == LINE_SUM) {
        read_sum(parse, run, match.groups[1], match.groups[2]);
        return true;
    }
    if (run && match.opener->meaning[0] == LINE_VERSION)
        end_output(parse);
    if ((run = parse_state(parse, &nvbandwidth_parser, sizeof *run))) {
        run->start = parse->origin;
        run->running = context_intern(parse->context, match.groups[1]);
    }
    return true;
}

static bool read_item(struct parse *parse, struct json_item *item)
{
    struct json_object *tests =
        text_is(item->path, "nvbandwidth") ? json_member(json_item_tree(item), "testcases") : NULL;

    for (size_t i = 0; i < json_length(tests); i++) {
        struct json_object *test = json_element(tests, i);
        const struct text name = json_text(json_member(test, "name"));
        const struct reading sum = json_reading(json_member(test, "sum"));
        if (sum.known && name.size)
            measure(parse, NULL, name, NULL, sum.value);
        else if (text_is(json_text(json_member(test, "status")), "Error"))
            test_state_here(parse, (struct test_result){.outcome = TEST_UNFINISHED},
                            "nvbandwidth started and never ended", name);
    }
    return tests != NULL;
}

const struct parser nvbandwidth_parser = {
    .openers = openers, .line = read_line, .json_item = read_item, .end = end_output};
