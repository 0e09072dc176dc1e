"""The engine's log in each of its forms: every command's output counts once, and nothing else."""
import collections
import random

import pytest
from support import make_log as engine
from support.make_log import MARK, direct, mux, node_step
from support.program import FIXTURES, report, run, without_places

SECTIONS = "gpu-summary,check-results,transitions"
H100 = "NVIDIA H100 80GB HBM3, 81559 MiB, 550.54.15, 9.0"
T4 = "Tesla T4, 15360 MiB, 550.54.15, 7.5"
CUDA = "CUDA_VERSION: 12.4"
YAML = engine.step_yaml(0, 1, "this", "executeCommand", "probe")


def search_line(row):
    time = row.timestamp[:19].replace(" ", "T")
    return f"\033[36m[{time}+09:00] {row.level:5} [{row.node_id}] {row.message}\033[0m\n"


FORMS = {**engine.TEXT_FORMS, "search": ("", search_line)}
TABLES = ["csv", "storetext"]
UNLABELLED = ["text", "search"]
every_form = pytest.mark.parametrize("form", TABLES + UNLABELLED)


def log(form, *parts):
    header, line = FORMS[form]
    return header + "".join(map(line, engine.rows(event for part in parts for event in part)))


def step(out, number=0, node="node-a", **options):
    return list(node_step(node, number, number + 1, "Probe", engine.GPU_CMD, out, **options))


def command(out, err=()):
    """The rows of one command, without its step's banner and transition."""
    return step(out, err=err)[1:-1]


def in_step(*parts, number=0):
    banner, transition = step([], number)
    return [banner, *(event for part in parts for event in part), transition]


def read(text, *args):
    whole = report("-s", SECTIONS, *args, stdin=text)
    sections = whole["sections"]
    return {**whole, **sections["gpu-summary"], **sections["check-results"],
            **sections["transitions"]}


def gpus(text):
    counts = collections.Counter()
    for row in read(text)["gpus"]:
        counts[row["name"].split()[1]] += row["count"]
    return counts


def assert_incomplete(text, reason):
    assert read(text)["status"] == "unknown"
    assert reason in run(stdin=text).stdout


@pytest.fixture(scope="module")
def fleet():
    session = engine.Session(1000, seed=7, noise_lines=5)
    return list(session.rows()), session.truth


def assert_true_totals(got, truth, has_group):
    assert {vendor: n for vendor, n in got["totals"].items() if n} == truth["gpus_by_vendor"]
    assert len(got["checks"]) == truth["checks_total"]
    prefix = "" if has_group else "node_"
    assert got["succeeded"] == truth["transitions"][prefix + "ok"]
    assert got["failed"] == truth["transitions"][prefix + "failed"]
    assert ({row["node"] for row in got["problems"] if row["kind"] == "unreachable"}
            == set(truth["faults"]["unreachable"]))
    assert got["warnings"] == []


@every_form
@pytest.mark.parametrize("copies", ["both", "lines", "whole"])
def test_a_thousand_nodes_give_their_true_totals(fleet, form, copies):
    rows, truth = fleet
    left_out = {"both": (), "lines": ("- states",), "whole": ("stdout", "stderr")}[copies]
    header, line = FORMS[form]
    text = header + "".join(line(row) for row in rows if not (row.label or "").startswith(left_out))
    assert_true_totals(read(text), truth, has_group=form != "text")


def test_the_table_forms_give_the_same_sections():
    lab = [report("-s", SECTIONS, FIXTURES / "engine" / name)["sections"]
           for name in ("lab.csv", "lab.sqlite")]
    assert lab[0] == lab[1]


@every_form
def test_any_interleaving_of_nodes_gives_the_same_report(form):
    by_source = collections.defaultdict(list)
    for row in engine.Session(120, seed=3, noise_lines=4).rows():
        by_source[row.node_id].append(row)
    header, line = FORMS[form]
    reports = set()
    for seed in range(3):
        turns = [source for source, rows in by_source.items() for _ in rows]
        random.Random(seed).shuffle(turns)
        queues = {source: iter(rows) for source, rows in by_source.items()}
        text = "".join(line(next(queues[source])._replace(id=i))
                       for i, source in enumerate(turns, 1))
        reports.add(str(without_places(report(stdin=header + text))))
    assert len(reports) == 1


@every_form
@pytest.mark.parametrize("lines_only", [False, True])
@pytest.mark.parametrize("out, expected", [
    ([MARK] + [H100] * 8, {"H100": 8}),
    ([MARK] + [H100] * 8 + [CUDA], {"H100": 8}),
    ([H100] * 8, {"H100": 8}),
    ([H100] * 7, {"H100": 7}),
    ([H100] * 8 + [CUDA], {"H100": 8}),
    ([H100] * 2 + [T4] * 2, {"H100": 2, "T4": 2}),
    ([MARK, H100, T4, H100, T4], {"H100": 2, "T4": 2}),
    (["  " + H100, "", H100 + "  "], {"H100": 2})])
def test_equal_rows_are_so_many_gpus(form, lines_only, out, expected):
    other = ["host a", "Ubuntu"]
    assert gpus(log(form, step(other, lines_only=lines_only),
                    step(out, 1, lines_only=lines_only))) == expected


@every_form
@pytest.mark.parametrize("lines_only", [False, True])
def test_a_later_step_settles_whether_a_first_run_of_equal_rows_was_doubled(form, lines_only):
    assert gpus(log(form, step([H100] * 8, lines_only=lines_only),
                    step(["%[OK] fine"], 1, lines_only=lines_only))) == {"H100": 8}


@every_form
def test_a_step_may_hold_several_commands(form):
    text = log(form, in_step(command(["a"]), command([H100] * 4, ["slow"]), command([], ["only"]),
                             command(["%[OK] fine", "b"])))
    assert gpus(text) == {"H100": 4}
    assert len(read(text)["checks"]) == 1


@every_form
def test_a_printed_line_has_no_second_copy(form):
    yaml = engine.step_yaml(0, 1, "this", "print", "probing")
    events = in_step([mux("node-a", "stdout", "probing")], command([H100] * 8))
    events[0] = mux("node-a", "cowsay", engine.banner("w", yaml))
    assert gpus(log(form, events)) == {"H100": 8}


@every_form
@pytest.mark.parametrize("stderr_at", [None, 0, 3, 8])
def test_stderr_may_be_missing_or_come_anywhere(form, stderr_at):
    *lines, stderr, whole = command([H100] * 8, ["a warning"])
    if stderr_at is not None:
        lines.insert(stderr_at, stderr)
    assert gpus(log(form, in_step(lines, [whole]))) == {"H100": 8}


def random_node(rng, node):
    """Steps of one to three commands, exactly one of which lists the node's GPUs."""
    words = ["a", "b", "  b", "", "---", "42", "%[OK] fine", "%[WARN] hot"]
    probe = (rng.choice([[], [MARK]]) + [H100] * rng.choice([1, 2, 4, 7, 8])
             + [T4] * rng.choice([0, 0, 2]) + rng.choice([[], [CUDA]]))
    steps = [[rng.choices(words, k=rng.randint(1, 4)) + [f"end {i}"] * rng.randint(0, 1)
              for i in range(rng.randint(1, 2))] for _ in range(3)]
    rng.choice(steps).insert(rng.randint(0, 1), probe)
    for number, outputs in enumerate(steps):
        for i, out in enumerate(outputs):
            err = rng.choice([[], [], ["warning"], ["w1", "w2"]])
            events = step(out, number, node, err=err, ok=rng.random() < 0.8)
            yield from events[0 if i == 0 else 1:None if i == len(outputs) - 1 else -1]


def test_the_console_agrees_with_the_table_on_random_steps():
    rng = random.Random(1)
    events = [event for i in range(1500) for event in random_node(rng, f"node-n{i}")]
    table, console = (read(log(form, events)) for form in ("csv", "text"))
    for key in ("gpus", "checks", "succeeded", "failed"):
        assert console[key] == table[key]


@every_form
@pytest.mark.parametrize("label", [None, "", YAML])
def test_a_command_called_through_apply_has_no_banner_and_any_label(form, label):
    events = command(["host a"]) + command([H100] * 8)
    events = [event if event.label == "stdout" else event._replace(label=label) for event in events]
    assert gpus(log(form, events)) == {"H100": 8}


@every_form
@pytest.mark.parametrize("bubble", [True, False])
def test_banners_logger_lines_and_an_earlier_report_are_not_data(form, bubble):
    yaml = engine.step_yaml(0, 1, "this", "executeCommand",
                            f"cat <<E\n{MARK}\n{T4}\n%[FAIL] in the banner\nE\n")
    events = step([MARK, H100])
    events[0] = mux("node-a", "cowsay", engine.banner("w", yaml) if bubble else "[w]\n" + yaml)
    got = read(log(form, [mux("nodeGroup", "verbose", yaml)], events, [
        engine.logger("node-a", "SEVERE", f"{T4}\njava.io.IOException: {T4}\n\tat a.B(B.java:1)"),
        mux("report-builder", "plugin-result", f"{MARK}\n{T4}\n%[FAIL] a\nTransition FAILED: x")]))
    assert [(row["name"], row["count"]) for row in got["gpus"]] == [("NVIDIA H100 80GB HBM3", 1)]
    assert (got["checks"], got["failed"], got["status"]) == ([], 0, "ok")


@every_form
@pytest.mark.parametrize("banners", [True, False])
@pytest.mark.parametrize("count", [2, 16])
def test_the_copy_in_a_failed_transition_is_not_output(form, banners, count):
    events = step([MARK] + [H100] * count, err=["oops"], ok=False) + step(["%[OK] next", "x"])
    text = log(form, [event for event in events if banners or event.label != "cowsay"])
    assert gpus(text) == {"H100": count}
    assert len(read(text)["checks"]) == 1


@every_form
def test_only_the_word_after_transition_decides(form):
    got = read(log(form, step(["no SUCCESS [here] - at all", "Transition SUCCESS: 7 -> 8"],
                              ok=False)))
    assert [(row["ok"], row["label"], row["note"], row["error"]) for row in got["transitions"]] == [
        (False, "0 -> 1", "Probe", "no SUCCESS [here] - at all")]


@pytest.mark.parametrize("form", TABLES)
def test_output_that_is_a_transition_word_for_word_is_output(form):
    got = read(log(form, step(["Transition FAILED: 0 -> 1 [Probe] - not really"])))
    assert (got["succeeded"], got["failed"]) == (1, 0)


@pytest.mark.parametrize("form", TABLES)
@pytest.mark.parametrize("label", ["log-collect", "error", "probe - all [fast]"])
def test_a_group_step_may_have_any_label(form, label):
    got = read(log(form, [direct("nodeGroup", label, f"Transition FAILED: {label} [n] - why")]))
    assert [(row["label"], row["note"], row["error"]) for row in got["transitions"]] == [
        (label, "n", "why")]


@every_form
def test_checks_off_a_nodes_stdout_count(form):
    got = read(log(form, in_step([mux("node-a", "error", "%a: [FAIL] SUDO_PASSWORD not set")]),
                   [mux("nodeGroup", "stdout", "%fleet: [WARN] printed by the group")]))
    assert sorted(row["status"] for row in got["checks"]) == ["fail", "warn"]


@every_form
@pytest.mark.parametrize("cause", ["SSH connection failed to a:22 - timeout",
                                   "SSH connection failed: Unknown host 'a'",
                                   "Error: SSH authentication failed for root@a"])
def test_an_ssh_failure_is_unreachable_unless_the_node_printed_it(form, cause):
    got = read(log(form, step([], ok=False, unreachable=cause),
                   step([cause], node="node-b", ok=False)))
    assert [(row["node"], row["kind"]) for row in got["problems"]] == [("a", "unreachable")]
    assert got["failed"] == 2


@every_form
def test_a_log_that_ends_in_mid_step_never_looks_healthy(form):
    text = log(form, step(["%[OK] fine"]), step([MARK] + [H100] * 8, 1)[:-1])
    assert gpus(text) == {"H100": 8}
    assert_incomplete(text, "mid-step on a")


@pytest.mark.parametrize("lines_cut", range(1, 10))
def test_a_second_copy_that_was_cut_short_changes_nothing(lines_cut):
    lines = log("text", step([MARK] + [H100] * 8 + [CUDA])[:-1]).splitlines(keepends=True)
    assert gpus("".join(lines[:-lines_cut])[:-3]) == {"H100": 8}


def test_a_torn_file_log_is_read_as_its_console_half():
    console, store = (log(form, engine.Session(small=True).events())
                      for form in ("text", "storetext"))
    expected = read(console)["sections"]
    for tear in random.Random(1).sample(range(len(console), len(store) - 2000), 25):
        got = read(console + store[tear:])
        assert got["sections"] == expected, tear
        assert "torn" in got["warnings"][-1]["message"]


@every_form
@pytest.mark.parametrize("garble", ["\x01 noise on the line", '"3","1","2026-01-30 10:0'])
def test_a_garbled_line_costs_one_warning_with_its_place(form, garble):
    lines = log(form, step([MARK] + [H100] * 8), step(["%[OK] fine"], 1)).splitlines()
    at = next(i for i, line in enumerate(lines) if H100 in line)
    got = read("\n".join(lines[:at] + [garble] + lines[at:]))
    assert [warning["line"] for warning in got["warnings"]] == [at + 1]
    assert (got["totals"]["NVIDIA"], len(got["checks"]), got["succeeded"]) == (8, 1, 2)


def sessions(*parts):
    """A CSV export of (session, events) pairs."""
    rows = [row._replace(session_id=session) for session, events in parts
            for row in engine.rows(events)]
    return engine.CSV_HEADER + "".join(engine.csv_line(row._replace(id=i))
                                       for i, row in enumerate(rows, 1))


def test_an_export_gives_its_newest_session_or_the_one_asked_for():
    text = sessions((9, step([T4])), (10, step([H100] * 2)), (9, step(["%[FAIL] late"], 1)))
    assert gpus(text) == {"H100": 2}
    assert read(text)["checks"] == []
    assert len(read(text, "--session", "9")["checks"]) == 1
    assert "no session 8" in run("--session", "8", stdin=text, exit=3).stderr


def test_an_export_knows_its_latest_and_previous_sessions():
    text = sessions(*((session, step([H100] * session)) for session in (2, 5, 1, 3, 7, 4)))
    assert read(text, "--session", "latest")["totals"]["NVIDIA"] == 7
    assert read(text, "--session", "previous")["totals"]["NVIDIA"] == 5
    done = run("--session", "previous", stdin=sessions((1, step([H100]))), exit=3)
    assert "no previous session" in done.stderr


def test_large_sessions_are_kept_apart_too():
    filler = [mux("node-a", "stdout", f"{i} {'x' * 1000}") for i in range(3000)]
    text = sessions((1, step([T4], node="node-old") + filler),
                    (2, step([H100], node="node-b") + filler + step([H100], node="node-c")))
    assert gpus(text) == {"H100": 2}


@pytest.mark.parametrize("reorder", [reversed, lambda rows: sorted(rows, key=lambda r: r.message)])
def test_an_export_is_read_in_id_order(reorder):
    rows = list(engine.Session(small=True).rows())
    assert (read(engine.CSV_HEADER + "".join(map(engine.csv_line, reorder(rows))))
            == read(engine.CSV_HEADER + "".join(map(engine.csv_line, rows))))


def test_an_export_with_no_header_has_the_tables_own_columns():
    rows = "".join(map(engine.csv_line, engine.Session(small=True).rows()))
    assert read(rows) == read(engine.CSV_HEADER + rows)


@pytest.mark.parametrize("form", ["INSERT INTO logs VALUES ('{}');", '"{}"', "message = {}"])
def test_rows_inside_another_syntax_are_refused_not_read_in_part(form):
    text = "".join(form.format(row.message) + "\n" for row in engine.Session(small=True).rows())
    assert "as CSV" in run(stdin=text, exit=3).stderr


def test_an_export_too_disordered_to_mend_says_so():
    first, *rest = engine.rows(step([H100]) + [mux("cli", "log-INFO", "x" * 2**19)] * 40)
    assert_incomplete(engine.CSV_HEADER + "".join(map(engine.csv_line, rest + [first])),
                      "ORDER BY id")


def test_an_export_cut_in_mid_row_never_looks_healthy():
    text = log("csv", step([H100]), step(["%[FAIL] lost"], node="node-b")[1:2])
    assert_incomplete(text[:-15], "cut off")


@pytest.mark.parametrize("column", ["NODE_ID", "LABEL", "MESSAGE"])
def test_an_absent_column_is_named(column):
    done = run(stdin=log("csv", step([H100])).replace(column, "OTHER", 1), exit=3)
    assert f"no '{column.lower()}' column" in done.stderr


@every_form
def test_a_line_of_several_pieces_does_not_disturb_the_others(form):
    assert gpus(log(form, step(["x" * 3 * 2**20, H100, H100]))) == {"H100": 2}


@pytest.mark.parametrize("torn", ["[node-gp", "[node-gpu01", "[node-gpu01]"])
@pytest.mark.parametrize("nodes", [1, 40])
def test_a_torn_prefix_is_a_warning_and_no_node(torn, nodes):
    text = log("text", *(step([H100], node=f"node-gpu{n:02}") for n in range(nodes, 0, -1)))
    found = report("-s", "findings", stdin=f"{text}{torn}[node-gpu02] {CUDA}\n")
    assert found["sections"]["findings"]["summary"]["nodes"] == nodes
    assert "does not start with [SOURCE]" in str(found["warnings"])
