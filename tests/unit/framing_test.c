/* Each log shape and its traps: which entries does a log become, with no parser in the way? */
#include <glob.h>

#include "unit.h"

#include "base/limits.h"
#include "frame/frame.h"

#define RULE "---------------\n"
#define GITHUB "2026-01-30T10:00:00.1234567Z "
#define GITLAB "2026-01-30T10:00:00.123456Z "
#define TASK(name) "TASK [" name "] *****\n"
#define RECAP "PLAY RECAP *****\n"
#define LOGGED "2026-01-30 10:00:01,123 p=1 u=ops n=ansible INFO| "
#define NO_ROUTE "ssh: connect to host n1 port 22: No route to host"
#define MARKER "===== GPU INFO =====\n"
#define COLLECTOR(node) MARKER "GPUREPORT_NODE: " node "\n"
#define PIECE_END '\v' /* in a test's log: the line goes on in another piece */

/*
 * Entries are written a line each. "NODE|text" is output ("NODE?" if implied, "NODE|2|" for
 * stderr, "+" after a piece), "NODE end" its end, and a refusal is "refused: message".
 */
struct claim {
    const char *name, *log, *entries;
};

static const struct claim claims[] = {
    {"clush labels are taken off and equal lines kept", "n1: a\nn2: a\nn1: a\nn1:\nn2:   b\n",
     "n1|a\nn2|a\nn1|a\nn1|\nn2|  b\n"},
    {"addresses are labels", "10.0.0.1: GPU INFO:\nfe80::1: GPU INFO:\n",
     "10.0.0.1|GPU INFO:\nfe80::1|GPU INFO:\n"},
    {"names without digits are nodes once they open a probe", "ada: GPU INFO:\nada: a\n",
     "ada|GPU INFO:\nada|a\n"},
    {"a stray key or message is no sure node", "date: today\nWarning: old\nn1: GPU INFO:\n",
     "date?|today\nn1|GPU INFO:\n"},
    {"a host may be named after a vendor", "nvidia01: a\nrocm-2: a\n", "nvidia01|a\nrocm-2|a\n"},
    {"each node hears of the prompt before it prints", "$ clush -a uptime\nn1: up\n",
     "n1|$ clush -a uptime\nn1|up\n"},
    {"labels after a preamble need no marker", "Welcome to\nthe cluster\nn1: a\nn2: a\n",
     "n1|a\nn2|a\n"},
    {"a folded label gives the line to each node", "a1,n[1-2]: x\n", "a1|x\nn1|x\nn2|x\n"},
    {"a folded header may have several ranges", RULE "r[1-2]n[1-2] (4)\n" RULE "x\n",
     "r1n1|x\nr1n2|x\nr2n1|x\nr2n2|x\n"},
    {"rules and keys in a block are output",
     RULE "n1\n" RULE "KEY: 1\n" RULE "a b\n" RULE RULE "n2\n" RULE "y\n",
     "n1|KEY: 1\nn1|" RULE "n1|a b\nn1|" RULE "n1 end\nn2|y\n"},
    {"a later command's labelled lines are not the last block's",
     RULE "n1\n" RULE "x\n" RULE "n2\n" RULE "y\nn1: z\n", "n1|x\nn1 end\nn2|y\nn1|z\n"},
    {"clubak's blank goes and its false node is read as status",
     RULE "clush\n" RULE " n1: exited with exit code 3\n" RULE "n1\n" RULE " a\n   b\n",
     "n1|a\nn1|  b\nn1 exit exited with exit code 3\n"},
    {"dshbak's false node may come before the cause",
     "-" RULE "pdsh@login\n-" RULE "n1: ssh exited with exit code 255\n-" RULE "n1\n-" RULE NO_ROUTE
     "\n",
     "n1 unreachable " NO_ROUTE "\n"},
    {"a folded status is each node's", "clush: n[1-2] (2): exited with exit code 255\n",
     "n1 unreachable exited with exit code 255\nn2 unreachable exited with exit code 255\n"},
    {"exit 255 from a node that answered is no ssh failure",
     "n1: a\nclush: n1: exited with exit code 255\n", "n1|a\nn1 exit exited with exit code 255\n"},
    {"a node's own ssh may fail", "n1: " NO_ROUTE "\nn1: a\n", "n1|a\n"},
    {"a timeout explains the kill that follows",
     "pdsh@login: n1: command timeout\nsending signal 15 to n1 [sh] pid 7\npdsh@login: n1: sh "
     "killed by signal 15\nn2: a\n",
     "n2|a\nn1 timeout command timeout\n"},
    {"pdsh's glued records come apart",
     "gpu01: GPU INFO:gpu02: 9.0pdsh@login: gpu03: command timeout",
     "gpu01|GPU INFO:\ngpu02|9.0\ngpu03 timeout command timeout\n"},
    {"a node that is only mentioned is not glued",
     "gpu02: a\ngpu01: to gpu02: ok\ngpu01: %gpu02: [OK]\n",
     "gpu02|a\ngpu01|to gpu02: ok\ngpu01|%gpu02: [OK]\n"},
    {"the pieces of a long line keep their node", "n1: GPU INFO:\nn2: a\vn1: b\nn1: c\n",
     "n1|GPU INFO:\nn2|a+\nn2|n1: b\nn1|c\n"},
    {"an interrupted clush is a gap", "n1: GPU INFO:\nKeyboard interrupt.\n",
     "n1|GPU INFO:\ngap clush was interrupted"},
    {"a group in a header is refused", RULE "@gpu (2)\n" RULE "GPU INFO:\n",
     "refused: log:2: a block is headed by a group"},
    {"a set past the limit is refused", "n[1-99999999]: GPU INFO:\n",
     "refused: log:1: cannot read the node set"},
    {"collectors that overlap without labels are refused", COLLECTOR("n1") COLLECTOR("n2"),
     "n1|" MARKER "n1|GPUREPORT_NODE: n1\nrefused: log:4: several nodes' lines have no labels"},
    {"whole collector runs may follow one another",
     COLLECTOR("n2") "GPUREPORT_END:\n" NO_ROUTE "\n" COLLECTOR("n3"),
     "n2|" MARKER "n2|GPUREPORT_NODE: n2\nn2|GPUREPORT_END:\nn3|" MARKER
     "n3|GPUREPORT_NODE: n3\nn1 unreachable " NO_ROUTE "\n"},

    {"an AMD block is plain", "GPU_NAME: x\nVRAM_BYTES: 1\n",
     "file?|GPU_NAME: x\nfile?|VRAM_BYTES: 1\n"},
    {"YAML is plain", "name: x\nsteps:\n    - a\n", "file?|name: x\nfile?|steps:\nfile?|    - a\n"},
    {"a shell's error is plain", "sh: 1: a: not found\nsh: 2: b: not found\n",
     "file?|sh: 1: a: not found\nfile?|sh: 2: b: not found\n"},
    {"the kernel's messages are plain", "nvidia-nvswitch0: SXid 1\nnvidia-nvswitch1: SXid 1\n",
     "file?|nvidia-nvswitch0: SXid 1\nfile?|nvidia-nvswitch1: SXid 1\n"},
    {"network interfaces are no nodes", "eth0: up\n  a\n  b\nib0: up\n  a\n",
     "file?|eth0: up\nfile?|  a\nfile?|  b\nfile?|ib0: up\nfile?|  a\n"},
    {"an image's layers are no nodes", "a1b2c3d4e5f6: Waiting\nb1b2c3d4e5f6: Waiting\n",
     "file?|a1b2c3d4e5f6: Waiting\nfile?|b1b2c3d4e5f6: Waiting\n"},
    {"a table with tabs is plain", "n1\t1\t2\nn2\t1\t2\n", "file?|n1\t1\t2\nfile?|n2\t1\t2\n"},
    {"a lone ssh failure is the input's node's", NO_ROUTE "\n", "file? unreachable " NO_ROUTE "\n"},

    {"parallel's tag may be a login", "ops@n1\t" NO_ROUTE "\nops@n2\ta\tb\n",
     "n2|a\tb\nn1 unreachable " NO_ROUTE "\n"},
    {"salt's body is indented",
     "n1:\n    a\n      b\nn2:\n    Minion did not return. [Not connected]\n    advice\n",
     "n1|a\nn1|  b\nn1 end\nn2 unreachable Minion did not return. [Not connected]\n"},
    {"salt's nameless failure is a gap",
     "n1:\n    GPU INFO:\nERROR: Minions returned with non-zero exit code\n",
     "n1|GPU INFO:\nn1 end\ngap salt says"},
    {"the journal names host and time",
     "2026-01-30T10:00:00+0000 n1 sh[1]: a\n                                   b\n-- Boot 1 "
     "--\n2026-01-30T10:00:01+00:00 n2 sshd: c\n",
     "n1|a @2026-01-30 10:00:00\nn1|b @2026-01-30 10:00:00\nn2|c @2026-01-30 10:00:01\n"},
    {"a pod stands in for its node",
     "[pod/p1/main] a\n[pod/p1/main] 2026-01-30T10:00:00.123456789Z b\n", "p1|a\np1|b\n"},
    {"a pod may name its node", "[pod/p1/main] GPU INFO:\n[pod/p1/main] GPUREPORT_NODE: n1\n",
     "n1|GPU INFO:\nn1|GPUREPORT_NODE: n1\n"},
    {"srun's tasks take the collector's name, one task a node",
     " 0: GPU INFO:\n10: GPU INFO:\n10: GPUREPORT_NODE: n1\n 0: GPUREPORT_NODE: n1\n 0: a\n10: a\n"
     "srun: error: n1: task 10: Exited with exit code 1\n",
     "n1|GPU INFO:\nn1|GPUREPORT_NODE: n1\nn1|a\nn1 exit Exited with exit code 1\n"},
    {"a second srun may put a task on another node",
     "0: GPU INFO:\n0: GPUREPORT_NODE: n1\n0: GPU INFO:\n0: GPUREPORT_NODE: n2\n",
     "n1|GPU INFO:\nn1|GPUREPORT_NODE: n1\nn2|GPU INFO:\nn2|GPUREPORT_NODE: n2\n"},
    {"srun's task numbers are not nodes", "0: a\n1: a\n",
     "refused: log: srun -l labels lines with task numbers"},
    {"a task with no name is a gap", "0: GPUREPORT_NODE: n1\n1: a\n",
     "n1|GPUREPORT_NODE: n1\ngap 1 of srun's 2 tasks"},

    {"an Ansible notice ends a body", "n1 | CHANGED | rc=0 >>\na\n[WARNING]: w\n%b\n",
     "n1|a\nn1 end\n"},
    {"Ansible's message is taken off a failed body",
     "n1 | FAILED | rc=2 >>\nanon-zero return code \n",
     "n1|a\nn1 end\nn1 exit exited with exit code 2\n"},
    {"an ad hoc timeout is a timeout", "n1 | FAILED | rc=-1 >>\nTimed out after 2 second(s).\n",
     "n1 timeout Timed out after 2 second(s).\n"},
    {"a failure that -o prints twice counts once",
     "n1 | FAILED | rc=1 | (stdout) a\\na (stderr) e\nn1 | FAILED! => {\"rc\": 1,\"stderr\": "
     "\"e\",\"stdout\": \"a\\na\"}\n",
     "n1|a\nn1|a\nn1|2|e\nn1 end\nn1 exit exited with exit code 1\n"},
    {"an ad hoc debug shows its message", "n1 | SUCCESS => {\n    \"msg\": \"a\"\n}\n",
     "n1|a\nn1 end\n"},
    {"a debug task's copy of -v output is dropped",
     TASK("run") "changed: [n1] => {\"changed\": true, \"stdout\": \"a\\na\", \"stdout_lines\": "
                 "[\"a\", \"a\"]}\n" TASK(
                     "show") "ok: [n1] => \n    r.stdout_lines:\n    - a\n    - 'a'\n" RECAP,
     "n1|a\nn1|a\nn1 end\nn1 o run\nn1 o show\n"},
    {"a debug task may show the whole result",
     TASK("show") "ok: [n1 -> localhost] => {\n    \"r\": {\"stdout\": \"a\"}\n}\n" RECAP,
     "n1|a\nn1 end\nn1 o show\n"},
    {"a loop over lines keeps equal ones, in one transition",
     TASK("show") "ok: [n1] => (item=a) => {\"msg\": \"a\"}\nok: [n1] => (item=a) => {\"msg\": "
                  "\"a\"}\n" RECAP,
     "n1|a\nn1|a\nn1 end\nn1 o show\n"},
    {"a loop over hosts shows each one's output",
     TASK("run") "changed: [n2]\n" TASK(
         "show") "ok: [localhost] => (item=n2) => {\"msg\": [\"a\"]}\n" RECAP,
     "n2|a\nn2 end\nn2 o run\nlocalhost o show\n"},
    {"an ignored failure is no exit",
     TASK("run") "fatal: [n1]: FAILED! => {\"msg\": \"no\", \"rc\": 1}\n...ignoring\n" RECAP,
     "n1 ignored run no\n"},
    {"a log file gives times, and its last playbook counts",
     LOGGED TASK("run") LOGGED
     "fatal: [n1]: UNREACHABLE! => {\"msg\": \"down\"}\n" LOGGED RECAP LOGGED TASK("run") LOGGED
     "changed: [n1] => {\"stdout\": \"a\"}\n" LOGGED RECAP,
     "n1 x run down @2026-01-30 10:00:01\nn1|a\nn1 end\nn1 o run @2026-01-30 10:00:01\n"},
    {"hidden output is a gap", TASK("run") "changed: [n1]\nchanged: [n2]\nskipping: [n3]\n" RECAP,
     "n1 o run\nn2 o run\ngap the playbook hid the output of n[1-2]; rerun with -v"},
    {"the recap alone shows an unreachable host",
     RECAP "n1   : ok=0  changed=0  unreachable=1  failed=0\n",
     "n1 unreachable Ansible's recap counts it as unreachable\n"},
    {"a playbook without its recap is a gap", TASK("run"),
     "gap the playbook's log ends before its recap"},
    {"a result that is cut off is a gap", "n1 | CHANGED => {\n    \"stdout\": \"a",
     "gap Ansible's result for n1 is cut off"},
    {"a long result is joined", "n1 | CHANGED => {\"stdout\": \"a\vb\"}\n", "n1|ab\nn1 end\n"},
    {"the JSON callback names a task after its results",
     "[WARNING]: w\n{\"plays\": [{\"tasks\": [{\"hosts\": {\"n1.example\": {\"failed\": true, "
     "\"msg\": \"no\", \"stdout\": \"a\"}},\n"
     "\"task\": {\"duration\": {\"end\": \"2026-01-30T10:00:02.5Z\"}, \"name\": \"run\"}}]}], "
     "\"stats\": {\"n1.example\": {\"ok\": 1}}}\n",
     "n1.example|a\nn1.example end\nn1.example ignored run no @2026-01-30 10:00:02\n"},
    {"JSON that is cut off is refused", "{\"plays\": [{\n",
     "refused: log:1: Ansible's JSON is cut off"},
    {"a --tree file is one node's",
     "{\"changed\": false, \"msg\": \"down\", \"unreachable\": true}", "file? unreachable down\n"},

    {"GitHub's echoed script is dropped and each step has its own shape",
     GITHUB "##[group]Run x\n" GITHUB "n9: GPU INFO:\n" GITHUB "##[endgroup]\n" GITHUB
            "n1: a\nn1: b\n" GITHUB "##[group]Run y\n" GITHUB "##[endgroup]\n" GITHUB
            "n2 | CHANGED | rc=0 >>\n" GITHUB "c\n" GITHUB "##[error]Process completed\n",
     "n1|a\nn1|b\nn1 end\nn2|c\nn2 end\n"},
    {"GitHub's export has job and step first",
     "job\tstep\t\xEF\xBB\xBF" GITHUB "n1: a\njob\tstep\tn1: b\n", "n1|a\nn1|b\nn1 end\n"},
    {"GitLab's streams are joined each by itself",
     GITLAB "01O n1: a\n" GITLAB "01E n2: e\n" GITLAB "01O+b\n" GITLAB
            "00O ERROR: Job failed: exit code 1\n",
     "n1|ab\nn2|e\nn1 end\nn2 end\n"},
    {"a GitLab command ends the block before it",
     "Running with gitlab-runner 17\n$ a\n" RULE "n1\n" RULE "x\n$ b\ny\n",
     "n1|$ a\nn1|x\nn1 end\nfile?|$ b\nfile?|y\nfile? end\n"},
};

static int write_entry(void *user, const struct entry *entry)
{
    static const char *const words[] = {
        [ENTRY_LINE] = "|",
        [ENTRY_OUTPUT_END] = " end",
        [ENTRY_UNREACHABLE] = " unreachable ",
        [ENTRY_TIMEOUT] = " timeout ",
        [ENTRY_EXIT] = " exit ",
        [ENTRY_WORKFLOW] = "workflow ",
        [ENTRY_GAP] = "gap ",
        [ENTRY_DOUBT] = " doubt ",
        [ENTRY_RENAME] = " rename ",
        [ENTRY_FAILURE] = " failure ",
    };
    struct buffer *out = user;
    buffer_printf(out, "%.*s%s", TEXT_ARGS(entry->node), entry->node_implied ? "?" : "");
    if (entry->kind == ENTRY_TRANSITION)
        buffer_printf(out, " %s %.*s%s",
                      entry->ok        ? "o"
                      : entry->ignored ? "ignored"
                                       : "x",
                      TEXT_ARGS(entry->label), entry->ok ? "" : " ");
    else
        buffer_add_string(out, words[entry->kind]);
    buffer_printf(out, "%s%.*s%s%s%.*s\n", entry->is_stderr ? "2|" : "", TEXT_ARGS(entry->text),
                  entry->continues ? "+" : "", entry->time.size ? " @" : "",
                  TEXT_ARGS(entry->time));
    return 0;
}

static int feed(struct framing *framing, struct text log, size_t lines_at_once)
{
    struct source_line lines[BURST_LINES_MAX], line = {0};
    int error = 0;
    for (size_t count = 0; log.size && !error;) {
        size_t size = 0;
        while (size < log.size && log.data[size] != '\n' && log.data[size] != PIECE_END)
            size++;
        line.number += !line.continues;
        line.text = text_head(log, size);
        line.continues = size < log.size && log.data[size] == PIECE_END;
        log = text_from(log, size + 1);
        lines[count++] = line;
        if (count == lines_at_once || !log.size) {
            error = framing_lines(framing, lines, count);
            count = 0;
        }
    }
    return error ? error : framing_end(framing);
}

static void write_events(struct buffer *out, struct text log, const char *format,
                         size_t lines_at_once)
{
    struct context context = {0};
    struct buffer padded = {.arena = &context.arena};
    const struct sink sink = {.entry = write_entry, .user = out};
    const struct frame_input input = {
        .context = &context, .sink = &sink, .source = "log", .node = TEXT("file")};
    struct framing *framing = framing_new(&input, format);

    assert_true(buffer_add_padded(&padded, log));
    if (!framing || feed(framing, buffer_text(&padded), lines_at_once))
        buffer_printf(out, "refused: %s", context.message);
    framing_free(framing);
    arena_free(&context.arena);
}

/* They must not depend on how many lines come at once. */
static const char *events_of(struct context *context, struct text log, const char *format)
{
    struct buffer singly = {.arena = &context->arena}, in_bursts = singly;

    write_events(&singly, log, format, 1);
    write_events(&in_bursts, log, format, BURST_LINES_MAX);
    assert_string_equal(buffer_string(&in_bursts), buffer_string(&singly));
    return buffer_string(&singly);
}

/* A frame that is named gets the first lines too as they come, and not from those held back. */
static void check_bursts(struct context *context, struct text log)
{
    events_of(context, log, "clush");
    events_of(context, log, "engine-console");
    events_of(context, log, "plain");
}

/* A claim that ends in the middle of a message leaves the rest of that message open. */
static void check_claim(void **state)
{
    const struct claim *claim = *state;
    struct context context = {0};
    struct text entries = text_of(events_of(&context, text_of(claim->log), NULL));
    if (!text_ends(text_of(claim->entries), "\n"))
        entries = text_head(entries, strlen(claim->entries));
    assert_string_equal(arena_copy(&context.arena, entries.data, entries.size), claim->entries);
    check_bursts(&context, text_of(claim->log));
    arena_free(&context.arena);
}

static void every_fixture_gives_the_same_entries_in_bursts(void **state)
{
    (void)state;
    glob_t paths;
    assert_int_equal(
        glob("fixtures/{fan-out,engine,findings}/*.{txt,log}", GLOB_BRACE, NULL, &paths), 0);
    assert_true(paths.gl_pathc > 20);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        struct context context = {0};
        struct buffer log = {.arena = &context.arena};
        assert_int_equal(source_load_file(&context, paths.gl_pathv[i], &log), 0);
        check_bursts(&context, buffer_text(&log));
        arena_free(&context.arena);
    }
    globfree(&paths);
}

static void what_follows_many_records_is_read_the_same_in_bursts(void **state)
{
    (void)state;
    static const struct {
        const char *lines, *entries;
    } endings[] = {
        {"   *** STEP 7.0 ON n1 CANCELLED AT 2026-01-30T10:00:00 ***\n", "to the end\n"},
        {"GPUREPORT_END: complete\n   a\n", "file?|   a\n"},
        {"n1: ===== GPU INFO =====\nn1: a\n", "n1|a\n"},
    };
    for (size_t i = 0; i < COUNT_OF(endings); i++) {
        struct context context = {0};
        struct buffer log = {.arena = &context.arena};
        for (int node = 0; node < 300; node++)
            buffer_printf(&log, "NodeName=n%d\n   CPUTot=8\n   State=IDLE\n", node);
        buffer_add_string(&log, endings[i].lines);
        const struct text entries = text_of(events_of(&context, buffer_text(&log), NULL));
        assert_true(text_ends(entries, endings[i].entries));
        check_bursts(&context, buffer_text(&log));
        arena_free(&context.arena);
    }
}

static void a_preamble_of_any_length_hides_no_line(void **state)
{
    (void)state;
    const size_t lengths[] = {1,   237,  238,          239,      240,   255,
                              256, 1000, MIB / 32 - 2, MIB / 32, 100000};
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        struct context context = {0};
        struct buffer log = {.arena = &context.arena};
        for (size_t line = 0; line < lengths[i]; line++)
            buffer_add_string(&log, "Loading.\n");
        buffer_add_string(&log, RULE "n1\n" RULE "a\n");
        assert_true(text_ends(text_of(events_of(&context, buffer_text(&log), NULL)), "n1|a\n"));
        arena_free(&context.arena);
    }
}

/* Labels are looked for 64 bytes at a time. */
static void a_glued_record_is_found_wherever_it_starts(void **state)
{
    (void)state;
    static const char filler[] = "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz"
                                 "abcdefghijklmnopqrstuvwxyzabcdefghijklmnopqrstuvwxyz"
                                 "abcdefghijklmnopqrstuvwxyz";
    for (int before = 1; before < 130; before++) {
        for (int after = 1; after < 70; after += 3) {
            struct context context = {0};
            const char *log = arena_printf(&context.arena, "n01: a\nn02: a\nn01: %.*sn02: %.*s\n",
                                           before, filler, after, filler);
            assert_string_equal(events_of(&context, text_of(log), "pdsh"),
                                arena_printf(&context.arena, "n01|a\nn02|a\nn01|%.*s\nn02|%.*s\n",
                                             before, filler, after, filler));
            arena_free(&context.arena);
        }
    }
}

static void a_label_that_a_set_brought_is_known_when_glued(void **state)
{
    (void)state;
    struct context context = {0};
    const struct text log = TEXT("gpu[01-02]: a\ngpu01: b\ngpu01: c.gpu02: d\n");
    assert_string_equal(events_of(&context, log, "pdsh"),
                        "gpu01|a\ngpu02|a\ngpu01|b\ngpu01|c.\ngpu02|d\n");
    arena_free(&context.arena);
}

static void a_burst_misses_neither_ssh_nor_pdsh(void **state)
{
    (void)state;
    struct context context = {0};
    const struct text log =
        TEXT("n1: a\nn1: " NO_ROUTE "\nn2: a\nn2: some outputpdsh@login: nb: command timeout\n");
    assert_string_equal(events_of(&context, log, "pdsh"),
                        "n1|a\nn2|a\nn2|some output\nn1 unreachable " NO_ROUTE
                        "\nnb timeout command timeout\n");
    arena_free(&context.arena);
}

static void ten_lines_of_a_pod_without_a_marker_are_a_gap(void **state)
{
    (void)state;
    struct context context = {0};
    struct buffer log = {.arena = &context.arena};
    for (int line = 0; line < 10; line++)
        buffer_add_string(&log, "[pod/p1/main] a\n");
    assert_true(text_ends(text_of(events_of(&context, buffer_text(&log), NULL)), "--tail=-1\n"));
    arena_free(&context.arena);
}

static void a_named_format_overrides_recognition(void **state)
{
    (void)state;
    struct context context = {0};
    assert_string_equal(events_of(&context, TEXT("n1: a\n"), "plain"), "file?|n1: a\n");
    assert_string_equal(events_of(&context, TEXT("ada: a\n"), "pdsh"), "ada?|a\n");
    assert_int_equal(framing_check_format(&context, "morse"), -EINVAL);
    assert_non_null(strstr(context.message, "clush, pdsh"));
    arena_free(&context.arena);
}

int main(void)
{
    const struct CMUnitTest others[] = {
        cmocka_unit_test(every_fixture_gives_the_same_entries_in_bursts),
        cmocka_unit_test(what_follows_many_records_is_read_the_same_in_bursts),
        cmocka_unit_test(a_preamble_of_any_length_hides_no_line),
        cmocka_unit_test(a_glued_record_is_found_wherever_it_starts),
        cmocka_unit_test(a_label_that_a_set_brought_is_known_when_glued),
        cmocka_unit_test(a_burst_misses_neither_ssh_nor_pdsh),
        cmocka_unit_test(ten_lines_of_a_pod_without_a_marker_are_a_gap),
        cmocka_unit_test(a_named_format_overrides_recognition),
    };
    struct CMUnitTest tests[COUNT_OF(claims) + COUNT_OF(others)];
    for (size_t i = 0; i < COUNT_OF(claims); i++)
        tests[i] = (struct CMUnitTest){claims[i].name, check_claim, NULL, NULL, (void *)&claims[i]};
    memcpy(tests + COUNT_OF(claims), others, sizeof others);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
