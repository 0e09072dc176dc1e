/* nccl-tests and rccl-tests: the bus bandwidth at the largest size, and wrong values. */
#include "base/hostlist.h"
#include "base/options.h"
#include "parse/burn_in/test.h"

/* A row of the table. Its figures come twice: out of place, then in place. */
struct result {
    int64_t size, root;
    bool has_redop, reduces;
    double algbw, busbw;
    struct reading busbw_in_place;
    bool checked, checked_in_place;
    struct origin origin;
};

struct nccl_run {
    struct origin start, wrong_origin;
    const char *collective, *model;
    string_vector hosts; /* of the ranks; a host is repeated only after another */
    size_t ranks;
    bool has_options, has_table, has_redop, has_root, counts_wrong;
    bool ended;   /* it has printed its closing lines */
    bool aborted; /* and has said why */
    double wrong;
    struct result largest;
    struct reading average;
};

enum meaning { LINE_NAME, LINE_OPTIONS, LINE_RANK, LINE_HEADING, LINE_WRONG, LINE_AVERAGE };

static const struct opener openers[] = {
    STARTS("# Collective test starting", "# Collective test starting: all_reduce_perf",
           .telling = true, .pattern = ": (\\w+?)(?:_perf\\w*)?$", .meaning = {LINE_NAME}),
    STARTS("# nThread", "# nThread 1 nGpus 8 minBytes 8", .telling = true,
           .meaning = {LINE_OPTIONS}),
    STARTS("#  *Rank ", "#  Rank  0 Group  0 Pid 41 on gpu01 device  0 [0x18] NVIDIA A40",
           .pattern = " on +(\\S+) device +\\d+ +\\[.*?\\] *(.*)", .meaning = {LINE_RANK}),
    STARTS("#  * busbw ",
           "#       size   count   type   redop   root   time   algbw   busbw #wrong",
           .pattern = "size +count ", .meaning = {LINE_HEADING}),
    STARTS("# Out of bounds values", "# Out of bounds values : 0 OK", .telling = true,
           .pattern = ": *(\\d+)", .meaning = {LINE_WRONG}),
    STARTS("# Avg bus bandwidth", "# Avg bus bandwidth    : 68.4048", .telling = true,
           .pattern = ": *(\\S+)", .meaning = {LINE_AVERAGE}),
    {0},
};

/* Only newer versions print it. The operation, the root and the ratio of the rates tell most. */
static const char *guess_collective(const struct nccl_run *run)
{
    const struct result *row = &run->largest;
    const double ratio = row->algbw > 0 ? row->busbw / row->algbw : 0;
    const bool is_even = ratio > 0.995 && ratio < 1.005;
    const bool skips_in_place = row->checked && row->busbw_in_place.known && !row->checked_in_place;

    if (ratio <= 0)
        return "collective";
    if (row->root >= 0)
        return !is_even ? "collective" : row->reduces ? "reduce" : "broadcast";
    if (is_even)
        return row->reduces && run->ranks == 2 && !skips_in_place ? "all_reduce" : "sendrecv";
    if (row->reduces)
        return ratio > 1 ? "all_reduce" : "reduce_scatter";
    if (skips_in_place || (run->has_redop && !row->has_redop))
        return "alltoall";
    return row->checked || !run->has_redop ? "all_gather" : "collective";
}

/* "all_reduce", from a transcript's "$ mpirun ./build/all_reduce_perf -g 8". */
static const char *collective_of_command(struct parse *parse)
{
    const struct text command = parse_command(parse);
    const size_t end = text_find(command, "_perf");
    size_t start = end;

    while (end != TEXT_NOT_FOUND && start &&
           (is_letter(command.data[start - 1]) || command.data[start - 1] == '_'))
        start--;
    return end == TEXT_NOT_FOUND ? NULL
                                 : parse_intern(parse, text_from(text_head(command, end), start));
}

/* A launcher prints for the host of the ranks. In a container that host's name means nothing. */
static struct node *tested_node(struct parse *parse, const struct nccl_run *run)
{
    const struct text host = text_of(run->hosts.count ? run->hosts.items[0] : NULL);
    struct node *known = facts_find_node(parse->facts, host);

    if (known)
        return known;
    if (test_names_host(host) && parse->node_implied && !parse_find_node(parse) &&
        !option_text(parse->context, "node"))
        return facts_node(parse->facts, host);
    return parse_node(parse);
}

static void write_setup(struct buffer *out, const struct nccl_run *run)
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB"};
    int64_t size = run->largest.size;
    size_t unit = 0;

    if (!size)
        return;
    for (; unit + 1 < COUNT_OF(units) && size % 1024 == 0; unit++)
        size /= 1024;
    if (run->ranks)
        buffer_printf(out, "%zu x %s, ", run->ranks, run->model ? run->model : "GPU");
    buffer_printf(out, "%lld %s", (long long)size, units[unit]);
    if (run->hosts.count > 1)
        buffer_add_string(out, ", across nodes");
}

/* The other two figures follow the first, so only it is compared, unless a grep left it out. */
static void measure(struct parse *parse, const struct nccl_run *run, struct node *node,
                    const char *hosts)
{
    const struct {
        const char *suffix;
        struct reading busbw;
    } figures[] = {{"", {run->largest.busbw, run->largest.size > 0}},
                   {"_in_place", run->largest.busbw_in_place},
                   {"_average", run->average}};
    struct buffer name = test_buffer(parse), setup = test_buffer(parse);

    write_setup(&setup, run);
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        if (figures[i].busbw.known)
            test_measure(parse, node,
                         (struct measurement){
                             buffer_format(&name, "%s_busbw%s", run->collective, figures[i].suffix),
                             "GB/s", hosts, buffer_string(&setup), figures[i].busbw.value,
                             i && run->largest.size ? BAD_NEITHER : BAD_LOW,
                             .origin = run->largest.origin});
    buffer_release(&name);
    buffer_release(&setup);
}

static void state_results(struct parse *parse, const struct nccl_run *run, struct node *node,
                          const char *hosts)
{
    struct buffer summary = test_buffer(parse), detail = test_buffer(parse);
    struct test_result result = {node, .origin = run->start};
    const char *ending = "passed";

    if (run->wrong > 0) {
        ending = "computed wrong values";
        result = (struct test_result){node, .outcome = TEST_FAILED, .origin = run->wrong_origin};
        buffer_printf(&detail, "%.0f out of bounds", run->wrong);
    } else if (!run->ended) {
        ending = "started and never ended";
        result.outcome = TEST_UNFINISHED;
    }
    buffer_format(&summary, "nccl-tests%s%s %s", hosts ? " across " : "", hosts ? hosts : "",
                  ending);
    if (!run->aborted || result.outcome != TEST_UNFINISHED)
        test_state(parse, result, buffer_string(&summary), buffer_text(&detail));
    /* A job's log has no other word of its nodes. */
    for (size_t i = 0; hosts && parse->node_implied && !result.outcome && i < run->hosts.count; i++)
        test_state(parse, (struct test_result){.host = run->hosts.items[i]}, "nccl-tests passed",
                   TEXT(""));
    buffer_release(&summary);
    buffer_release(&detail);
}

static void end_run(struct parse *parse, struct nccl_run *run)
{
    struct buffer folded = test_buffer(parse);
    struct node *node = NULL;

    if (run->hosts.count > 1)
        hostlist_fold(&folded, run->hosts.items, run->hosts.count);
    else if (run->ranks || !run->aborted)
        node = tested_node(parse, run);
    const char *hosts = parse_intern(parse, buffer_text(&folded));
    if (!run->collective)
        run->collective = guess_collective(run);
    state_results(parse, run, node, hosts);
    if (run->ended)
        measure(parse, run, node, hosts);
    buffer_release(&folded);
    VECTOR_RELEASE(&parse->context->arena, &run->hosts);
    parse_drop_state(parse, &nccl_tests_parser);
}

static void end_output(struct parse *parse)
{
    end_run(parse, parse_find_state(parse, &nccl_tests_parser));
}

/* "time algbw busbw #wrong". Old versions have the largest error for the count of wrong values. */
static bool take_figures(struct parse *parse, struct nccl_run *run, struct text *rest,
                         double *algbw, double *busbw, bool *checked)
{
    struct text words[4];
    double time = 0, wrong = 0;

    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (!text_next_word(rest, &words[i]))
            return false;
    if (!number_parse(words[0], &time) || !number_parse(words[1], algbw) ||
        !number_parse(words[2], busbw))
        return false;
    *checked = number_take(&words[3], &wrong);
    if (run->counts_wrong && wrong > 0) {
        run->wrong += wrong;
        run->wrong_origin = parse->origin;
    }
    return true;
}

static bool read_row(struct parse *parse, struct nccl_run *run, struct text rest)
{
    struct result row = {.root = -1, .origin = parse->origin};
    struct text size, count, type, word;
    int64_t elements = 0;
    double algbw = 0;

    if (!text_next_word(&rest, &size) || !number_parse_int(size, &row.size) ||
        !text_next_word(&rest, &count) || !number_parse_int(count, &elements) ||
        !text_next_word(&rest, &type) || !is_letter(type.data[0]))
        return false;
    rest = text_trim_start(rest);
    row.has_redop = rest.size && is_letter(rest.data[0]);
    row.reduces = row.has_redop && text_next_word(&rest, &word) && !text_is(word, "none");
    if ((run->has_root && !(text_next_word(&rest, &word) && number_parse_int(word, &row.root))) ||
        !take_figures(parse, run, &rest, &row.algbw, &row.busbw, &row.checked))
        return false;
    row.busbw_in_place.known =
        take_figures(parse, run, &rest, &algbw, &row.busbw_in_place.value, &row.checked_in_place);
    if (row.size > run->largest.size)
        run->largest = row;
    return true;
}

static void read_rank(struct parse *parse, struct nccl_run *run, const struct match *match)
{
    const char *host = parse_intern(parse, match->groups[1]);

    if (!run->hosts.count || run->hosts.items[run->hosts.count - 1] != host)
        VECTOR_PUSH(&parse->context->arena, &run->hosts, host);
    if (!run->ranks++)
        run->model = parse_intern(parse, match->groups[2]);
}

static void read_comment(struct parse *parse, struct nccl_run *run, const struct match *match,
                         struct text line)
{
    double wrong = 0;

    switch ((enum meaning)match->opener->meaning[0]) {
    case LINE_NAME:
        run->collective = parse_intern(parse, match->groups[1]);
        break;
    case LINE_OPTIONS:
        run->has_options = true;
        break;
    case LINE_RANK:
        read_rank(parse, run, match);
        break;
    case LINE_HEADING:
        run->has_table = true;
        run->has_redop = text_has(line, " redop ");
        run->has_root = text_has(line, " root ");
        run->counts_wrong = text_has(line, "#wrong");
        break;
    case LINE_WRONG:
        run->ended = true;
        if (number_parse(match->groups[1], &wrong) && wrong > 0) {
            run->wrong = wrong;
            run->wrong_origin = parse->origin;
        }
        break;
    case LINE_AVERAGE:
        run->average.known = number_parse(match->groups[1], &run->average.value);
        run->ended = true;
        end_run(parse, run);
        break;
    }
}

static bool starts_another(const struct nccl_run *run, enum meaning meaning)
{
    return meaning == LINE_NAME || (meaning == LINE_OPTIONS && run->has_options) ||
           (meaning != LINE_AVERAGE && run->ended);
}

static bool read_line(struct parse *parse, const struct line *line)
{
    struct nccl_run *run = parse_find_state(parse, &nccl_tests_parser);
    struct match match;

    if (!text_starts(line->text, "#")) {
        if (run && text_has(line->text, "Test ") && text_has(line->text, " failure "))
            run->aborted |= !text_starts(line->text, "..");
        return run && run->has_table && read_row(parse, run, line->text);
    }
    if (!parse_match(parse, openers, line->text, &match))
        return run != NULL;
    if (run && starts_another(run, (enum meaning)match.opener->meaning[0])) {
        end_run(parse, run);
        run = NULL;
    }
    if (!run && (run = parse_state(parse, &nccl_tests_parser, sizeof *run)))
        *run = (struct nccl_run){parse->origin, .collective = collective_of_command(parse)};
    if (run)
        read_comment(parse, run, &match, line->text);
    return true;
}

const struct parser nccl_tests_parser = {.openers = openers, .line = read_line, .end = end_output};
