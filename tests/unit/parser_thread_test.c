/* A second thread parses a long log and emits sections, which no caller can tell. Also under TSan.
 */
#include <dirent.h>
#include <errno.h>
#include <gpureport/section.h>
#include <pthread.h>
#include <sched.h>

#include "unit.h"

#include "base/buffer.h"
#include "base/limits.h"

#define ROW "NVIDIA A40, 46068 MiB, 550.54.15, 8.6"

enum { NODES = 4000, LATE_NODE = NODES * 3 / 4 };

struct run {
    struct arena arena;
    struct buffer log;
    struct text rest;
    gpureport *report;
    int error_at_end;
    int (*on_read)(struct run *run); /* returns 0, or an error for the read */
    const char *nodelist;
    size_t most_threads, fed_lines;
    pthread_t caller;
};

static size_t count_threads(void)
{
    size_t count = 0;
    DIR *tasks = opendir("/proc/self/task");
    assert_non_null(tasks);
    for (const struct dirent *task; (task = readdir(tasks));)
        count += task->d_name[0] != '.';
    closedir(tasks);
    return count;
}

/* `late` is printed by one node, when the second thread has long been running. */
static void write_log(struct run *run, const char *late)
{
    run->log.arena = &run->arena;
    for (int node = 0; node < NODES; node++) {
        buffer_printf(&run->log, "[node-n%d] ===== GPU INFO =====\n", node);
        for (int line = 0; line < 16; line++)
            buffer_printf(&run->log, "[node-n%d] noise %d, which no parser takes\n", node, line);
        buffer_printf(&run->log, "[node-n%d] " ROW "\n", node);
        if (node % 500 == 0) /* one warning of a parser's, and then one of the frame's */
            buffer_printf(&run->log, "[node-n%d] NVIDIA A40, 46068 MiB, 55\n", node);
        if (node == LATE_NODE)
            buffer_printf(&run->log, "[node-n%d] %s\n", node, late);
        buffer_printf(&run->log, "[node-n%d] Transition SUCCESS: 0 -> end\n", node);
        if (node % 500 == 0)
            buffer_add_string(&run->log, "a stray line\n");
    }
}

static ptrdiff_t give(void *user, void *buffer, size_t size)
{
    struct run *run = user;
    const size_t threads = count_threads();
    run->most_threads = threads > run->most_threads ? threads : run->most_threads;
    const int error = run->on_read ? run->on_read(run) : 0;
    const struct text part = text_head(run->rest, size);
    if (error || !part.size)
        return error ? error : run->error_at_end;
    memcpy(buffer, part.data, part.size);
    run->rest = text_from(run->rest, part.size);
    return (ptrdiff_t)part.size;
}

static int append(void *buffer, const void *bytes, size_t size)
{
    buffer_add(buffer, (struct text){bytes, size});
    return 0;
}

/* The JSON report, or the error and its message. */
static const char *outcome_of(struct run *run, const struct gpureport_section *section)
{
    struct buffer out = {.arena = &run->arena};
    run->rest = buffer_text(&run->log);
    run->most_threads = 0;
    run->report = gpureport_new();
    int error = section ? gpureport_add_section(run->report, section, run) : 0;
    if (!error && run->nodelist)
        error = gpureport_set(run->report, "nodelist", run->nodelist);
    if (!error)
        error = gpureport_read_stream(run->report, "log", give, run);
    if (!error)
        error = gpureport_build(run->report);
    if (!error)
        error = gpureport_render(run->report, "json", append, &out);
    if (error)
        buffer_format(&out, "%d: %s", error, gpureport_error(run->report));
    gpureport_free(run->report);
    return buffer_string(&out);
}

/* Reads the log with one processor and with all, and checks that the outcomes are the same. */
static struct text same_outcome(struct run *run)
{
    cpu_set_t all;
    cpu_set_t one;
    assert_int_equal(sched_getaffinity(0, sizeof all, &all), 0);
    if (CPU_COUNT(&all) < 2)
        skip(); /* with one processor there is no second thread */
    CPU_ZERO(&one);
    CPU_SET((size_t)sched_getcpu(), &one);
    assert_int_equal(sched_setaffinity(0, sizeof one, &one), 0);
    const char *alone = outcome_of(run, NULL);
    const size_t threads_alone = run->most_threads;
    assert_int_equal(sched_setaffinity(0, sizeof all, &all), 0);

    assert_string_equal(outcome_of(run, NULL), alone);
    assert_true(run->most_threads > threads_alone);
    return text_of(alone);
}

static const char *repeated(struct run *run, const char *start, char byte, size_t count)
{
    struct buffer text = {.arena = &run->arena};
    buffer_add_string(&text, start);
    buffer_repeat(&text, byte, count);
    return buffer_string(&text);
}

static void the_report_and_the_order_of_its_warnings_are_the_same(void **state)
{
    struct run *run = *state;
    write_log(run, "%late: [WARN] seen");
    struct text rest = same_outcome(run);
    assert_true(text_has(rest, "\"NVIDIA\": 4000") && text_has(rest, "\"seen\""));
    struct text before = {0};
    for (int i = 0; i < NODES / 500; i++) {
        assert_true(text_split(rest, "garbled nvidia-smi row", &before, &rest));
        assert_false(text_has(before, "[SOURCE]"));
        assert_true(text_split(rest, "[SOURCE]", &before, &rest));
    }
}

static void a_line_larger_than_a_batch_keeps_its_place(void **state)
{
    struct run *run = *state;
    write_log(run, repeated(run, "%late: [FAIL] ", 'x', MIB + MIB / 2));
    assert_true(text_has(same_outcome(run), "\"status\": \"fail\""));
}

static void a_parsers_failure_comes_before_the_sources_later_one(void **state)
{
    struct run *run = *state;
    write_log(run, repeated(run, "{\"a\": ", '[', LIMIT_DEPTH + 10));
    run->log.size = text_find(buffer_text(&run->log), "[[[[") + MIB / 4;
    run->error_at_end = -EIO;
    assert_true(text_has(same_outcome(run), "the JSON nests deeper"));
}

static void the_sources_failure_comes_back_whole(void **state)
{
    struct run *run = *state;
    write_log(run, "noise");
    run->error_at_end = -EIO;
    assert_true(text_is(same_outcome(run), "-5: cannot read log: Input/output error"));
}

static int call_back_in(struct run *run)
{
    assert_string_equal(gpureport_error(run->report), "");
    assert_int_equal(gpureport_set(run->report, "node", "n0"), 0);
    assert_int_equal(gpureport_warn(run->report, "from the callback"), 0);
    return 0;
}

static void a_read_callback_may_use_the_handle(void **state)
{
    struct run *run = *state;
    write_log(run, "noise");
    run->on_read = call_back_in;
    assert_true(text_has(same_outcome(run), "from the callback"));
}

static int fail_near_the_end(struct run *run)
{
    return run->rest.size < MIB ? gpureport_fail(run->report, -EPIPE, "the line dropped") : 0;
}

static void a_read_callbacks_own_message_is_kept(void **state)
{
    struct run *run = *state;
    write_log(run, "noise");
    run->on_read = fail_near_the_end;
    assert_true(text_is(same_outcome(run), "-32: the line dropped"));
}

static int count_if_on_callers_thread(gpureport *report, void *state,
                                      const struct gpureport_record *line)
{
    (void)report, (void)line;
    struct run *run = state;
    run->fed_lines += pthread_equal(pthread_self(), run->caller) != 0;
    return 0;
}

static int emit_nothing(gpureport *report, void *state, const char *argument, gpureport_block *out)
{
    (void)report, (void)state, (void)argument, (void)out;
    return GPUREPORT_NO_DATA;
}

static const struct gpureport_section counter = {.size = sizeof counter,
                                                 .name = "count",
                                                 .title = "Count",
                                                 .feed = count_if_on_callers_thread,
                                                 .emit = emit_nothing};

static void a_section_is_fed_every_line_on_the_callers_thread(void **state)
{
    struct run *run = *state;
    write_log(run, "noise");
    run->caller = pthread_self();
    outcome_of(run, &counter);
    assert_int_equal(run->fed_lines, NODES * 18 + NODES / 500 + 1);
}

/* A section that is fed makes the parsers take each line at once. */
static void batches_lose_no_line_that_only_its_place_explains(void **state)
{
    struct run *run = *state;
    write_log(run, "$ sinfo -h -N -o '%N %T'\n[node-n3000] spare9 idle\n"
                   "[node-late] [\n[node-late] {\"gpu\": 0, \"asic\":\n"
                   "[node-late] {\"market_name\": \"MI210\"}}\n[node-late] ]\n"
                   "[node-late] Transition SUCCESS: 0 -> end");
    const struct text batched = same_outcome(run);
    assert_true(text_has(batched, "MI210") && text_has(batched, "spare9"));
    assert_string_equal(outcome_of(run, &counter), batched.data);
}

static void a_nodelist_narrows_every_section(void **state)
{
    struct run *run = *state;
    write_log(run, "%late: [WARN] seen");
    run->nodelist = "n[1-7]";
    const struct text report = same_outcome(run);
    assert_true(text_has(report, "\"NVIDIA\": 7,") && text_has(report, "\"succeeded\": 7,"));
    assert_false(text_has(report, "\"seen\""));
}

/* Each node has a header and a card of its own, far more than are remembered. */
static void bursts_and_memos_change_nothing_in_a_labelled_log(void **state)
{
    struct run *run = *state;
    run->log.arena = &run->arena;
    for (int node = 0; node < NODES; node++) {
        buffer_printf(&run->log, "n%d: name, memory.total [MiB], driver_version, x%d\n", node,
                      node);
        for (int line = 0; line < 8; line++)
            buffer_printf(&run->log, "n%d: NVIDIA A40, 46068 MiB, 550.54.15, 1\n", node);
        buffer_printf(&run->log, "n%d: 17:00.0 Display controller: Intel Corporation X%d\n", node,
                      node);
        buffer_printf(&run->log, "n%d: %%glued: [OK] yes.n%d: %%kernel: 6.%d\n", node, node / 2,
                      node);
        if (node % 500 == 7)
            buffer_printf(&run->log, "n%d: Connection to n%d closed by remote host.\n", node, node);
    }
    const struct text batched = same_outcome(run);
    assert_true(text_has(batched, "\"NVIDIA\": 32000,") && text_has(batched, "Corporation X3999"));
    assert_string_equal(outcome_of(run, &counter), batched.data);
}

static void write_links(struct run *run, int node, int gpu)
{
    buffer_printf(&run->log, "n%d: GPU %d: NVIDIA A40 (UUID: GPU-%032d%d)\n", node, gpu, node, gpu);
    for (int link = 0; link < 12; link++) {
        const bool is_down = node == LATE_NODE && gpu == 1 && link >= 3 && link < 8;
        buffer_printf(&run->log, "n%d: \t Link %d: %s\n", node, link,
                      is_down ? "<inactive>" : "25 GB/s");
        if (node % 7 == 0 && link == node % 12) /* the same line, of a node that has no such GPU */
            buffer_printf(&run->log, "spare%d: \t Link %d: 25 GB/s\n", node % 2, link);
    }
}

static void links_that_are_taken_together_all_count(void **state)
{
    struct run *run = *state;
    run->log.arena = &run->arena;
    for (int node = 0; node < NODES; node++)
        for (int gpu = 0; gpu < 2; gpu++)
            write_links(run, node, gpu);
    const struct text batched = same_outcome(run);
    assert_true(text_has(batched, "5 of 12 links") && text_has(batched, "\"NVIDIA\": 8000,"));
    assert_string_equal(outcome_of(run, &counter), batched.data);
}

/* Merging drops a probe's GPUs, grows lists too long for an arena's chunks, and words faults. */
static void nodes_are_merged_the_same_on_either_thread(void **state)
{
    struct run *run = *state;
    run->log.arena = &run->arena;
    for (int node = 0; node < NODES; node++) {
        for (int probe = 0; probe < 2; probe++) {
            buffer_printf(&run->log, "n%d: ===== GPU INFO =====\nn%d: index, name, %s\n", node,
                          node, probe ? "temperature.gpu" : "memory.total [MiB]");
            for (int gpu = 0; gpu < (node % 100 ? 2 : 200); gpu++)
                buffer_printf(&run->log, "n%d: %d, NVIDIA A40, %s\n", node, gpu,
                              !probe            ? "46068 MiB"
                              : node % 9 || gpu ? "40"
                                                : "[GPU is lost]");
        }
    }
    const struct text report = same_outcome(run);
    assert_true(text_has(report, "\"NVIDIA\": 15920,") &&
                text_has(report, "GPU 0 reads GPU is lost"));
    assert_false(text_has(report, "\"vram_mib\": null"));
}

static int new_run(void **state)
{
    *state = test_calloc(1, sizeof(struct run));
    return 0;
}

static int free_run(void **state)
{
    struct run *run = *state;
    arena_free(&run->arena);
    test_free(run);
    return 0;
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, new_run, free_run)

int main(void)
{
    const struct CMUnitTest tests[] = {
        TEST(the_report_and_the_order_of_its_warnings_are_the_same),
        TEST(a_line_larger_than_a_batch_keeps_its_place),
        TEST(a_parsers_failure_comes_before_the_sources_later_one),
        TEST(the_sources_failure_comes_back_whole),
        TEST(a_read_callback_may_use_the_handle),
        TEST(a_read_callbacks_own_message_is_kept),
        TEST(a_section_is_fed_every_line_on_the_callers_thread),
        TEST(batches_lose_no_line_that_only_its_place_explains),
        TEST(a_nodelist_narrows_every_section),
        TEST(bursts_and_memos_change_nothing_in_a_labelled_log),
        TEST(links_that_are_taken_together_all_count),
        TEST(nodes_are_merged_the_same_on_either_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
