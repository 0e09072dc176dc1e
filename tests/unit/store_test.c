/* The log table through the C interface, and the spool beneath an ingest. */
#include <gpureport/log_table.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/limits.h"
#include "store/driver.h"
#include "store/spool.h"
#include "unit.h"

struct scratch {
    char folder[32], database[48];
};

static int make_scratch(void **state)
{
    struct scratch *scratch = *state = calloc(1, sizeof *scratch);
    assert_non_null(scratch);
    (void)snprintf(scratch->folder, sizeof scratch->folder, "/tmp/gpureport-test-XXXXXX");
    assert_non_null(mkdtemp(scratch->folder));
    (void)snprintf(scratch->database, sizeof scratch->database, "%s/runs.db", scratch->folder);
    return 0;
}

static int remove_scratch(void **state)
{
    static const char *const endings[] = {"", "-wal", "-shm"};
    struct scratch *scratch = *state;
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        char path[64];
        (void)snprintf(path, sizeof path, "%s%s", scratch->database, endings[i]);
        unlink(path);
    }
    const int result = rmdir(scratch->folder);
    free(scratch);
    return result;
}

static gpureport *pushed_ingest(const char *database, const char *node)
{
    gpureport *report = gpureport_new();
    const struct gpureport_record record = {.size = sizeof record,
                                            .node = node,
                                            .time = "2026-01-30 10:00:00",
                                            .message = "%disk: [WARN] 93% used"};
    assert_int_equal(gpureport_set(report, "ingest.run", "nightly"), 0);
    assert_int_equal(gpureport_ingest_begin(report, database), 0);
    assert_int_equal(gpureport_push(report, &record), 0);
    return report;
}

static uint64_t store_node(const char *database, const char *node)
{
    gpureport *report = pushed_ingest(database, node);
    int64_t session = 0;
    uint64_t rows = UINT64_MAX;
    assert_int_equal(gpureport_ingest_commit(report, &session, &rows), 0);
    assert_int_equal(session, 1);
    gpureport_free(report);
    return rows;
}

static void an_engine_stores_lists_reads_and_prunes_its_rows(void **state)
{
    const char *database = ((struct scratch *)*state)->database;
    assert_int_equal(store_node(database, "gpu01"), 1);
    assert_int_equal(store_node(database, "gpu02"), 1);
    assert_int_equal(store_node(database, "gpu01"), 0);

    gpureport *report = gpureport_new();
    assert_int_equal(gpureport_read(report, database), 0);
    assert_int_equal(gpureport_build(report), 0);
    assert_int_equal(gpureport_fact_count(report, "checks"), 2);
    gpureport_free(report);

    double nodes = 0;
    report = gpureport_new();
    assert_int_equal(gpureport_set(report, "prune.keep", "0"), 0);
    assert_int_equal(gpureport_prune(report, database), 0);
    assert_int_equal(gpureport_build(report), 0);
    assert_string_equal(gpureport_fact_text(report, "sessions", 0, "run"), "nightly");
    assert_int_equal(gpureport_fact_number(report, "sessions", 0, "nodes", &nodes), 0);
    assert_true(nodes == 2);
    gpureport_free(report);

    report = gpureport_new();
    assert_int_equal(gpureport_list_sessions(report, database), 0);
    assert_int_equal(gpureport_build(report), 0);
    assert_int_equal(gpureport_fact_count(report, "sessions"), 0);
    gpureport_free(report);
}

static int cancel(void *user, const char *unit, uint64_t done, uint64_t total)
{
    (void)user;
    (void)done;
    (void)total;
    return strcmp(unit, "rows") == 0 ? -ECANCELED : 0;
}

static void an_ingest_that_is_dropped_failed_or_cancelled_stores_nothing(void **state)
{
    const char *database = ((struct scratch *)*state)->database;
    gpureport_free(pushed_ingest(database, "gpu01"));
    gpureport *report = pushed_ingest(database, "gpu01");
    assert_int_equal(gpureport_read(report, "fixtures/absent.log"), -ENOENT);
    assert_int_equal(gpureport_ingest_commit(report, NULL, NULL), -ENOENT);
    gpureport_free(report);
    assert_int_not_equal(access(database, F_OK), 0);

    report = gpureport_new();
    assert_int_equal(gpureport_on_progress(report, cancel, NULL), 0);
    assert_int_equal(gpureport_set(report, "ingest.run", "other"), 0);
    assert_int_equal(gpureport_ingest_begin(report, database), 0);
    assert_int_equal(gpureport_read(report, "fixtures/log-table/rack1.log"), 0);
    assert_int_equal(gpureport_ingest_commit(report, NULL, NULL), -ECANCELED);
    gpureport_free(report);
    assert_int_equal(store_node(database, "gpu01"), 1);
}

static void calls_out_of_order_are_the_callers_mistake(void **state)
{
    const char *database = ((struct scratch *)*state)->database;
    gpureport *report = gpureport_new();
    assert_int_equal(gpureport_ingest_commit(report, NULL, NULL), -EINVAL);
    assert_int_equal(gpureport_ingest_begin(report, NULL), -EINVAL);
    assert_int_equal(gpureport_list_sessions(report, NULL), -EINVAL);
    assert_int_equal(gpureport_prune(NULL, database), -EINVAL);
    gpureport_free(report);

    report = pushed_ingest(database, "gpu01");
    assert_int_equal(gpureport_ingest_begin(report, database), -EINVAL);
    assert_int_equal(gpureport_ingest_commit(report, NULL, NULL), 0);
    assert_int_equal(gpureport_ingest_commit(report, NULL, NULL), -EINVAL);
    assert_int_equal(gpureport_read(report, "fixtures/log-table/rack1.log"), -EINVAL);
    gpureport_free(report);
}

/* The expected value is from `openssl mac`, with c-rounds:1, d-rounds:3 and a zero key. */
static void the_digest_is_siphash(void **state)
{
    (void)state;
    struct digest digest = digest_start();
    char hex[DIGEST_HEX_BYTES + 1];
    digest_add(&digest, TEXT("\0\1\2\3\4\5\6\7\10\11\12\13\14\15\16\17"));
    digest_finish(digest, hex);
    assert_string_equal(hex, "beb069d4deec35a80ba0bee51b3a4cc6");
}

static int join_cells(void *out, const struct text *cells)
{
    for (size_t i = 0; i < COLUMN_COUNT; i++) {
        buffer_add(out, cells[i].data ? cells[i] : TEXT("NULL"));
        buffer_add_byte(out, '|');
    }
    return 0;
}

static void a_spooled_row_fits_any_table(void **state)
{
    struct context context = {0};
    struct buffer out = {.arena = &context.arena};
    struct spool *spool = spool_new(&context, ((struct scratch *)*state)->folder);
    const struct log_row rows[] = {
        {.timestamp = TEXT("2026-01-30T10:00:00.25+09:00"),
         .node_id = TEXT("a"),
         .label = TEXT(""),
         .message = TEXT("12345678\0\xff\xe2\x82\xac"),
         .exit_code = TEXT("-1")},
        {.timestamp = TEXT("2026-02-30 10:00:00"),
         .exit_code = TEXT("4294967296"),
         .duration_ms = TEXT("soon")},
    };
    for (size_t i = 0; i < COUNT_OF(rows); i++)
        assert_int_equal(spool_add(spool, &rows[i]), 0);
    spooled_inputs inputs = {0};
    assert_int_equal(spool_end_input(spool, &inputs), 0);
    assert_int_equal(spool_replay(spool, inputs.items, join_cells, &out), 0);
    assert_string_equal(
        buffer_string(&out),
        "2026-01-30 10:00:00.250000|a||NULL|INFO|12345678\uFFFD\uFFFD\u20AC|-1|NULL|"
        "NULL||NULL|NULL|INFO|NULL|NULL|NULL|");
    spool_free(spool);
    arena_free(&context.arena);
}

static int add_message(void *out, const struct text *cells)
{
    buffer_add(out, cells[COLUMN_MESSAGE]);
    return 0;
}

static void rows_of_any_size_come_back_from_the_file(void **state)
{
    struct context context = {0};
    struct buffer sent = {.arena = &context.arena};
    struct buffer back = {.arena = &context.arena};
    struct spool *spool = spool_new(&context, ((struct scratch *)*state)->folder);
    spooled_inputs inputs = {0};
    for (size_t size = 1; size < 8 * MIB; size = size * 3 + 1) {
        buffer_repeat(&sent, (char)('a' + size % 26), size);
        const struct log_row row = {.message = text_from(buffer_text(&sent), sent.size - size)};
        assert_int_equal(spool_add(spool, &row), 0);
        if (size % 2)
            assert_int_equal(spool_end_input(spool, &inputs), 0);
    }
    assert_int_equal(spool_end_input(spool, &inputs), 0);
    assert_true(spool->file.is_open);
    for (size_t i = 0; i < inputs.count; i++)
        assert_int_equal(spool_replay(spool, &inputs.items[i], add_message, &back), 0);
    assert_true(text_equal(buffer_text(&back), buffer_text(&sent)));
    spool_free(spool);
    arena_free(&context.arena);
}

#define WITH_SCRATCH(test) cmocka_unit_test_setup_teardown(test, make_scratch, remove_scratch)

int main(void)
{
    const struct CMUnitTest tests[] = {
        WITH_SCRATCH(an_engine_stores_lists_reads_and_prunes_its_rows),
        WITH_SCRATCH(an_ingest_that_is_dropped_failed_or_cancelled_stores_nothing),
        WITH_SCRATCH(calls_out_of_order_are_the_callers_mistake),
        WITH_SCRATCH(a_spooled_row_fits_any_table),
        WITH_SCRATCH(rows_of_any_size_come_back_from_the_file),
        cmocka_unit_test(the_digest_is_siphash),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
