/* gpu-burn: its lines of progress, and its verdict on each GPU. */
#include "base/limits.h"
#include "parse/burn_in/test.h"

struct burn {
    struct origin start, progress_origin;
    struct buffer progress; /* the latest line */
    const char *setup;      /* such as "DOUBLES, using Tensor Cores" */
    int64_t device;         /* the last that was set up */
    int64_t tested, verdicts;
};

enum meaning { LINE_START, LINE_DEVICE, LINE_PROGRESS, LINE_TESTED, LINE_VERDICT };

/* A verdict has no pattern, because every listing of nvidia-smi starts as it does. */
static const struct opener openers[] = {
    STARTS("Burning for ", "Burning for 60 seconds.", .telling = true,
           .pattern = "for \\d+ seconds", .meaning = {LINE_START}),
    HOLDS("Initialized device ",
          "Initialized device 0 with 81251 MB of memory (1 MB available), using FLOATS",
          .pattern = "device (\\d+) with \\d+ MB of memory \\(.*?\\)(?:, using (.*))?",
          .meaning = {LINE_DEVICE}),
    HOLDS("proc'd: ", "10.0%  proc'd: 61 (7150 Gflop/s)   errors: 0   temps: 38 C",
          .meaning = {LINE_PROGRESS}),
    STARTS("Tested ",
           "Tested 8 GPUs:", .pattern = "^Tested (\\d+) GPUs:", .meaning = {LINE_TESTED}),
    STARTS("GPU 0", "GPU 1: FAULTY", .meaning = {LINE_VERDICT}),
    {0},
};

/* With -i, the one GPU that is tested is called GPU 0 whichever it is. */
static int64_t gpu_at(const struct burn *burn, int64_t position)
{
    return burn && burn->tested == 1 && position == 0 ? burn->device : position;
}

/* What follows the label, up to the next: "0 - 2  (WARNING!)- 0". */
static struct text column_of(struct text progress, const char *label)
{
    struct text before, column = {0};

    text_split(progress, label, &before, &column);
    return text_head(column, text_find_byte(column, ':'));
}

/* Takes a GPU's cell off a column. One that died has the count -1, and no temperature is "--". */
static bool next_cell(struct text *column, struct text *cell)
{
    *column = text_trim_start(*column);
    const size_t skipped = text_starts(*column, "--") ? 2 : 0;
    const size_t end = text_find(text_from(*column, skipped), "- ");

    *cell = text_head(*column, end == TEXT_NOT_FOUND ? column->size : skipped + end);
    *column = text_from(*column, cell->size + 2);
    return cell->size > 0;
}

static void state_fault(struct parse *parse, const struct burn *burn, int64_t position,
                        const char *summary)
{
    test_state_here(
        parse,
        (struct test_result){.outcome = TEST_FAILED, .gpus = gpu_set_of(gpu_at(burn, position))},
        summary, TEXT(""));
}

/* The verdict calls a GPU OK even if its process died, and a run that is killed has none. */
static void read_errors(struct parse *parse, struct burn *burn, struct text progress)
{
    struct text column = column_of(progress, "errors:"), cell;

    if (!text_has(column, "!"))
        return;
    if (!text_has(column, "- "))
        burn->tested = 1;
    for (int64_t i = 0; next_cell(&column, &cell); i++)
        if (text_has(cell, "DIED"))
            state_fault(parse, burn, i, "gpu-burn died");
        else if (text_has(cell, "WARNING"))
            state_fault(parse, burn, i, "gpu-burn: FAULTY");
}

static void measure_column(struct parse *parse, const struct burn *burn, const char *label,
                           struct measurement figure)
{
    struct text column = column_of(buffer_text(&burn->progress), label), cell, count;

    figure.setup = burn->setup;
    figure.origin = burn->progress_origin;
    for (int64_t i = 0; i < LIMIT_GPUS_PER_NODE && next_cell(&column, &cell); i++) {
        if (text_starts(cell, "-"))
            continue;
        text_split(cell, "(", &count, &cell);
        figure.subject = measurement_gpu_subject(parse->facts, (uint32_t)gpu_at(burn, i));
        /* A GPU shows 0 until its first round ends. */
        if (number_take(&cell, &figure.value) && figure.value > 0)
            test_measure(parse, parse_node(parse), figure);
    }
}

static void end_burn(struct parse *parse, struct burn *burn, bool is_whole)
{
    if (is_whole) {
        measure_column(parse, burn,
                       "proc'd:", (struct measurement){"gpu_burn", "Gflop/s", .bad = BAD_LOW});
        measure_column(parse, burn, "temps:",
                       (struct measurement){"gpu_burn_temperature", "°C", .bad = BAD_HIGH});
    } else {
        test_state_here(parse,
                        (struct test_result){.outcome = TEST_UNFINISHED, .origin = burn->start},
                        "gpu-burn started and never ended", TEXT(""));
    }
    buffer_release(&burn->progress);
    parse_drop_state(parse, &gpu_burn_parser);
}

static void end_output(struct parse *parse)
{
    end_burn(parse, parse_find_state(parse, &gpu_burn_parser), false);
}

static bool read_verdict(struct parse *parse, struct burn *burn, struct text line)
{
    const bool is_faulty = text_chop(&line, ": FAULTY");
    int64_t position = 0;

    if (!(is_faulty || text_chop(&line, ": OK")) || !text_skip(&line, "GPU ") ||
        !number_parse_int(line, &position))
        return false;
    if (is_faulty)
        state_fault(parse, burn, position, "gpu-burn: FAULTY");
    else
        test_state_here(parse, (struct test_result){.outcome = TEST_PASSED}, "gpu-burn passed",
                        TEXT(""));
    if (burn && ++burn->verdicts == burn->tested)
        end_burn(parse, burn, true);
    return true;
}

static bool is_chatter(struct text line)
{
    static const char *const starts[] = {"Summary at:",  "Results are ",     "Killing processes",
                                         "Freed memory", "Uninitted cublas", "done"};

    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (text_starts(line, starts[i]))
            return true;
    return false;
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct burn *burn = parse_find_state(parse, &gpu_burn_parser);
    struct match match;

    if (text_starts(line->text, "GPU "))
        return read_verdict(parse, burn, line->text);
    if (!parse_match(parse, openers, line->text, &match))
        return burn && is_chatter(line->text);
    if (!burn && (burn = parse_state(parse, &gpu_burn_parser, sizeof *burn)))
        *burn = (struct burn){parse->origin, .progress = test_buffer(parse)};
    if (!burn)
        return false;

    if (match.opener->meaning[0] == LINE_DEVICE) {
        number_parse_int(match.groups[1], &burn->device);
        burn->setup = parse_intern(parse, match.groups[2]);
    } else if (match.opener->meaning[0] == LINE_TESTED) {
        number_parse_int(match.groups[1], &burn->tested);
    } else if (match.opener->meaning[0] == LINE_PROGRESS) {
        read_errors(parse, burn, line->text);
        buffer_format(&burn->progress, "%.*s", TEXT_ARGS(line->text));
        burn->progress_origin = parse->origin;
    }
    return true;
}

const struct parser gpu_burn_parser = {.openers = openers, .line = read_line, .end = end_output};
