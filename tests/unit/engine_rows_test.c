/* Entries into rows and back. */
#include "unit.h"

#include "base/unicode.h"
#include "frame/engine/rows.h"

struct catcher {
    const struct entry *expected;
    size_t count;
};

static int compare(void *user, const struct entry *got)
{
    struct catcher *catcher = user;
    const struct entry *wanted = catcher->expected;
    catcher->count++;
    assert_int_equal(got->kind, wanted->kind);
    assert_true(text_equal(got->node, wanted->node) && text_equal(got->text, wanted->text));
    assert_true(text_equal(got->time, wanted->time) && text_equal(got->actor, wanted->actor));
    assert_true(text_equal(got->label, wanted->label) && text_equal(got->note, wanted->note));
    assert_true(got->node_implied == wanted->node_implied && got->is_stderr == wanted->is_stderr);
    assert_true(got->continues == wanted->continues && got->ok == wanted->ok);
    assert_true(got->ignored == wanted->ignored);
    return 0;
}

static void assert_storable(struct text text)
{
    while (text.size) {
        const uint32_t code_point = unicode_next(&text);
        assert_true(code_point == '\t' || (code_point >= ' ' && code_point != UNICODE_REPLACEMENT));
    }
}

static void assert_round_trip(const struct entry *entry)
{
    struct context context = {0};
    struct buffer scratch = {.arena = &context.arena};
    struct catcher catcher = {entry, 0};
    const struct sink sink = {.entry = compare, .user = &catcher};
    struct log_row row;
    engine_row_of_entry(entry, &scratch, &row);
    assert_storable(row.node_id);
    assert_storable(row.label);
    assert_storable(row.message);

    struct engine_rows *rows = engine_rows_new(&context, &sink);
    assert_int_equal(engine_rows_read(rows, &row), 0);
    assert_int_equal(engine_rows_end(rows), 0);
    assert_int_equal(catcher.count, 1);
    assert_int_equal(context.warnings.count, 0);
    engine_rows_free(rows);
    arena_free(&context.arena);
}

static size_t below(uint64_t *seed, size_t bound)
{
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return (size_t)(*seed >> 33) % bound;
}

static struct text awkward_text(uint64_t *seed)
{
    const struct text texts[] = {TEXT(""),
                                 TEXT("a"),
                                 TEXT("cli"),
                                 TEXT("nodeGroup"),
                                 TEXT("node-a"),
                                 TEXT("node-"),
                                 TEXT("0 -> 1"),
                                 TEXT("x [y] - z"),
                                 TEXT(" padded "),
                                 TEXT("a\0b\xFF"),
                                 TEXT("\\x41\t\\"),
                                 TEXT("two\nlines\r"),
                                 TEXT("\033[31m"),
                                 TEXT("[stderr]"),
                                 TEXT("[node-a] x"),
                                 TEXT("stdout"),
                                 TEXT("\xC3\xA9]"),
                                 TEXT("Transition SUCCESS: 0 -> 1"),
                                 TEXT("gpureport:event"),
                                 TEXT("SSH connection failed: timed out")};
    return texts[below(seed, COUNT_OF(texts))];
}

static void every_field_of_every_entry_survives(void **state)
{
    (void)state;
    const struct text times[] = {TEXT(""), TEXT("2026-01-30 10:00:00"), TEXT("10:00")};
    uint64_t seed = 1;
    for (int i = 0; i < 60000; i++) {
        /* Mostly lines and transitions as frames make them, since those have two encodings. */
        const size_t shape = below(&seed, 3);
        struct entry entry = {.kind = ENTRY_LINE, .node = awkward_text(&seed)};
        entry.text = awkward_text(&seed);
        entry.time = times[below(&seed, COUNT_OF(times))];
        entry.is_stderr = !below(&seed, 6);
        entry.node_implied = !below(&seed, 9);
        entry.continues = !below(&seed, 9);
        entry.ignored = !below(&seed, 9);
        if (shape) {
            entry.kind =
                shape == 1 ? ENTRY_TRANSITION : (enum entry_kind)below(&seed, ENTRY_GAP + 1);
            entry.actor = below(&seed, 2) ? entry.node : awkward_text(&seed);
            if (text_is(entry.actor, "nodeGroup"))
                entry.node.size = 0;
            entry.label = awkward_text(&seed);
            entry.note = awkward_text(&seed);
            entry.ok = below(&seed, 2);
        }
        assert_round_trip(&entry);
    }
}

static void assert_row(struct entry entry, const char *expected)
{
    struct arena arena = {0};
    struct buffer scratch = {.arena = &arena};
    struct log_row row;
    engine_row_of_entry(&entry, &scratch, &row);
    assert_string_equal(arena_printf(&arena, "%.*s|%.*s|%.*s|%.*s", TEXT_ARGS(row.node_id),
                                     TEXT_ARGS(row.label), TEXT_ARGS(row.level),
                                     TEXT_ARGS(row.message)),
                        expected);
    arena_free(&arena);
}

static void the_stored_format_does_not_change(void **state)
{
    (void)state;
    assert_row((struct entry){.node = TEXT("cli"), .text = TEXT("a\\b")},
               "node-cli|stdout|INFO|[node-cli] a\\b");
    assert_row((struct entry){.kind = ENTRY_TRANSITION,
                              .node = TEXT("a"),
                              .actor = TEXT("node-a"),
                              .label = TEXT("0 -> 1"),
                              .note = TEXT("Probe"),
                              .ok = true},
               "node-a|transition-success|INFO|[node-a] Transition SUCCESS: 0 -> 1 [Probe]");
    assert_row((struct entry){.kind = ENTRY_TRANSITION,
                              .actor = TEXT("nodeGroup"),
                              .label = TEXT("1 -> 2"),
                              .text = TEXT("boom")},
               "nodeGroup|1 -> 2|WARN|Transition FAILED: 1 -> 2 - boom");
    assert_row((struct entry){.node = TEXT("a"), .text = TEXT("x\0\\"), .node_implied = true},
               "node-a|gpureport:event|INFO|line\timplied\tnode=a\ttext=x\\x00\\x5c");
    assert_row((struct entry){.kind = ENTRY_GAP, .text = TEXT("cut")},
               "cli|gpureport:event|INFO|gap\ttext=cut");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_field_of_every_entry_survives),
        cmocka_unit_test(the_stored_format_does_not_change),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
