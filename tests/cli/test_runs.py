"""Which run is the newest, when two ingests are one run, and exports that hold several."""
import shutil

import pytest
from support import make_log
from support.log_table import (collected, facts, failure, ingest, ingest_at_once, nodes_of,
                               line_count, session_ids, sessions, sql)
from support.program import FIXTURES, report, section


def starts(db):
    return [(row["id"], row["started_at"]) for row in sessions(db)]


def test_a_backfill_is_not_the_newest(db):
    for node, day in [("new", 30), ("old", 10), ("mid", 20)]:
        ingest(db, stdin=collected(node, f"2026-01-{day}T19:00:00+09:00"))
    assert starts(db) == [(1, "2026-01-30 10:00:00"), (3, "2026-01-20 10:00:00"),
                          (2, "2026-01-10 10:00:00")]
    assert nodes_of(db) == nodes_of(db, "--session", "latest") == ["new"]
    assert nodes_of(db, "--session", "previous") == ["mid"]
    assert nodes_of(db, "--at", "2026-01-31") == ["new"]
    changes = report("diff", db)["sections"]["changes"]["changes"]
    assert {row["what"]: row["node"] for row in changes} == {"node-new": "new", "node-gone": "mid"}
    assert session_ids(db, "--keep", "1", command="prune") == [3, 2]
    assert nodes_of(db) == ["new"]


def test_a_backfill_that_the_first_release_stored_is_not_the_newest(tmp_path):
    db = shutil.copy(FIXTURES / "log-table/backfill.db", tmp_path)
    assert report(db)["status"] == "fail"
    assert [row["run"] for row in sessions(db, "--keep", "1", command="prune")] == ["old"]


def test_equal_and_unknown_starts_go_by_id(db):
    for node in "abcd":
        ingest(db, "--started", "2026-01-10", stdin=collected(node, None))
    assert session_ids(db) == [4, 3, 2, 1]
    sql(db, "UPDATE sessions SET started_at = '2026-01-10T09:00' WHERE id = 1;"
            "UPDATE sessions SET started_at = NULL WHERE id = 2;"
            "UPDATE sessions SET started_at = '2026-01-10 10:00' WHERE id = 3")
    assert session_ids(db) == [3, 2, 1, 4]


def test_a_run_lasts_from_its_first_node_to_its_last_unless_told(db):
    log = collected("a", "2026-01-30T10:00:07Z") + collected("b", "2026-01-30T10:00:02Z")
    assert ingest(db, stdin=log).stderr == ""
    ingest(db, "--started", "2026-01-29", stdin=log)
    assert [(row["started_at"], row["ended_at"]) for row in sessions(db)] == [
        ("2026-01-30 10:00:02", "2026-01-30 10:00:07"), ("2026-01-29 00:00:00",) * 2]
    assert "slow was" in ingest(db, stdin=log + collected("slow", "2001-01-01T00:00:00Z")).stderr


@pytest.mark.parametrize("writers, start", [
    ([("10:05", None), ("10:01", None), (None, None)], "10:01"),
    ([("10:01", None), ("10:02", "10:30"), ("10:03", "10:20")], "10:20"),
])
def test_a_runs_start_does_not_depend_on_which_writer_came_first(db, writers, start):
    for run, order in [("forward", writers), ("backward", writers[::-1])]:
        for i, (time, given) in enumerate(order):
            ingest(db, "--run", run, *(["--started", f"2026-01-30 {given}"] if given else []),
                   stdin=collected(f"n{i}", time and f"2026-01-30T{time}:00Z"))
    assert starts(db) == [(2, f"2026-01-30 {start}:00"), (1, f"2026-01-30 {start}:00")]


def test_a_relapse_is_a_new_run_and_a_retry_is_not(db):
    for session, check in enumerate(["FAIL", "OK", "FAIL", "OK", "FAIL"], 1):
        for outcome in ("Stored 4 rows", "Already stored"):
            assert ingest(db, stdin=collected("a", None, check)).stdout.startswith(
                f"{outcome} in session {session}")
        assert report(db)["status"] == check.lower()


def test_writers_that_repeat_a_relapse_at_once_store_it_once(db, tmp_path):
    (tmp_path / "bad.log").write_text(collected("a", None, "FAIL"))
    ingest(db, tmp_path / "bad.log")
    ingest(db, stdin=collected("a", None))
    ingest_at_once(db, [tmp_path / "bad.log"] * 6)
    assert len(sessions(db)) == 3


@pytest.mark.parametrize("args, log", [
    ([], collected("a", "2026-01-30T10:00:00Z")),
    (["--started", "2026-01-30"], collected("a", None)),
    ([], (FIXTURES / "engine/lab.csv").read_text()),
    ([], "timestamp,project,gpus,utilization\n1767225600,a,2,10\n"),
], ids=["collector", "given", "rows", "samples"])
def test_content_with_a_time_is_the_same_run_whenever_it_comes(db, args, log):
    ingest(db, *args, stdin=log)
    ingest(db, stdin=collected("b", None))
    assert ingest(db, *args, stdin=log).stdout.startswith("Already stored in session 1")


def test_a_log_table_gives_one_session_and_says_so(db, tmp_path):
    copy = tmp_path / "copy.db"
    for day, check in enumerate(["FAIL", "OK", "FAIL"], 1):
        ingest(db, "--started", f"2026-01-0{day}", stdin=collected("a", None, check))
    assert ingest(copy, db, "--session", "1").stderr == ""
    assert "took only session 3 of its 3" in ingest(copy, db).stderr
    assert starts(copy) == [(2, "2026-01-03 00:00:00"), (1, "2026-01-01 00:00:00")]


def export(*rows):
    """From rows of (session, day of January or None, node, line)."""
    return make_log.CSV_HEADER + "".join(make_log.csv_line(
        (i, session, day and f"2026-01-{day} 10:00:00", f"node-{node}", "stdout", "output", "INFO",
         f"[node-{node}] {line}", 0, 0)) for i, (session, day, node, line) in enumerate(rows, 1))


def checked(*args, **options):
    return [row["node"] for row in section("check-results", *args, **options)["checks"]]


BACKFILLED = export((1, 20, "mid", "%[OK] 1"), (2, 30, "new", "%[OK] 2"), (3, 10, "old", "%[OK] 3"),
                    (1, 31, "late", "%[FAIL] 4"), (3, 31, "last", "%[OK] 5"))


def test_an_exports_sessions_go_by_their_first_rows_time():
    assert checked(stdin=BACKFILLED) == ["new"]
    assert checked("--session", "previous", stdin=BACKFILLED) == ["late", "mid"]
    assert checked(stdin=export((1, 20, "a", "%[OK] 1"), (2, None, "b", "%[OK] 2"))) == ["b"]


def test_each_session_of_an_export_is_stored_once(db):
    done = ingest(db, stdin=BACKFILLED)
    assert done.stdout == "Stored 1 row in session 3.\n" and "2 earlier sessions" in done.stderr
    assert [(row["started_at"][8:10], row["nodes"]) for row in sessions(db)] == [
        ("30", 1), ("20", 2), ("10", 2)]
    for stored, exported in [(1, 3), (2, 1), (3, 2)]:
        assert facts(db, "--session", stored) == facts("--session", exported, stdin=BACKFILLED)
    done = ingest(db, stdin=BACKFILLED)
    assert (done.stdout[:7], done.stderr, line_count(db)) == ("Already", "", 5)


def test_session_takes_one_session_of_an_export(db):
    assert ingest(db, "--session", "latest", stdin=BACKFILLED).stderr == ""
    assert (session_ids(db), checked(db)) == ([1], ["new"])


def test_run_started_and_other_inputs_go_with_an_exports_newest_session(db, tmp_path):
    days = [(day, day, f"n{day}", "%[OK] fine") for day in (10, 11, 12)]
    (tmp_path / "more.log").write_text(collected("more", None))
    ingest(db, "--run", "first", stdin=export(*days[:2]))
    ingest(db, "--run", "second", "--started", "2026-02-01", tmp_path / "more.log", "-",
           stdin=export(*days))
    assert [(row["run"], row["started_at"][5:10], row["nodes"]) for row in sessions(db)] == [
        ("second", "02-01", 2), ("first", "01-11", 1), (None, "01-10", 1)]
    assert checked(db) == ["more", "n12"]


def test_an_export_with_no_times_keeps_its_order_and_its_relapse(db):
    text = export(*((i, None, "a", f"%[{check}] x")
                    for i, check in enumerate(["FAIL", "OK", "FAIL", "OK", "FAIL"])))
    for _ in range(2):
        ingest(db, stdin=text)
        assert (session_ids(db), report(db)["status"]) == ([5, 4, 3, 2, 1], "fail")


def test_large_sessions_that_interleave_are_stored_apart(tmp_path):
    text = export(*((session, 10 + session, f"n{session}", f"%c{i}: [OK] {'x' * 900}")
                    for i in range(3000) for session in [i // 7 % 2 if i < 2000 else 2]))
    ingest(tmp_path / "runs.db", stdin=text)
    for session in range(3):
        assert facts(tmp_path / "runs.db", "--session", session + 1) == facts(
            "--session", session, stdin=text)


def test_a_bad_earlier_session_stores_nothing(tmp_path):
    text = export((1, 10, "n" * 300, "%[OK] 1"), (2, 20, "b", "%[OK] 2"))
    assert "session 1 of" in failure("ingest", "--db", tmp_path / "runs.db", stdin=text)
    assert list(tmp_path.iterdir()) == []
