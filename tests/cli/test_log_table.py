"""Reading, ingesting, listing and pruning: each claim holds for SQLite and for PostgreSQL."""
import csv
import io
import json
import signal

import pytest
from support import make_log
from support.log_table import (LAB, NO_PLACES, collected, facts, facts_anywhere, failure, ingest,
                               ingest_at_once, is_postgres, line_count, load_engine_log, node_log,
                               nodes_of, session_ids, sessions, sql, stalled_ingest)
from support.postgres import psql
from support.program import FIXTURES, report, run


@pytest.fixture
def history(db, tmp_path):
    """Sessions 1 to 4, of the nodes a to d, one a day."""
    for day, (node, workflow) in enumerate(zip("abcd", ["flows/health.yaml", "burn.yaml"] * 2), 1):
        ingest(db, "--run", f"run-{node}", "--started", f"2026-01-0{day} 10:00",
               "--workflow-name", workflow, node_log(tmp_path, node))
    return db


def test_a_fleet_has_its_true_totals_and_the_same_report_as_its_export(db, tmp_path):
    truth = load_engine_log(db, tmp_path, nodes=1000)
    make_log.write(make_log.Session(1000, 1, 3, False, False), "csv", tmp_path / "fleet.csv")
    status, found = facts_anywhere(db)
    assert (status, found) == facts_anywhere(tmp_path / "fleet.csv")
    totals = found["gpu-summary"]["totals"]
    assert {vendor: count for vendor, count in totals.items() if count} == truth["gpus_by_vendor"]
    assert len(found["check-results"]["checks"]) == truth["checks_total"]
    assert found["transitions"]["failed"] == truth["transitions"]["failed"]
    assert sessions(db)[0]["nodes"] == 1000


def healthy_engine_log(db, folder):
    load_engine_log(db, folder)
    sql(db, "DELETE FROM logs WHERE node_id <> 'node-192.168.5.13'; DELETE FROM node_results")
    assert report(db)["status"] == "ok"


@pytest.mark.parametrize("state", ["RUNNING", "CANCELLED", "FAILED"])
def test_a_session_that_did_not_complete_says_so_and_is_not_ok(db, tmp_path, state):
    healthy_engine_log(db, tmp_path)
    sql(db, f"UPDATE sessions SET status = '{state}'")
    assert state in run(db, "--fail-on", "fail", exit=1).stdout
    assert report(db, "--allow-running")["status"] == ("ok" if state == "RUNNING" else "unknown")
    ingest(tmp_path / "copy.db", db)
    assert report(tmp_path / "copy.db")["status"] == "unknown"


def test_a_failure_that_only_node_results_knows_of_counts(db, tmp_path):
    healthy_engine_log(db, tmp_path)
    sql(db, "INSERT INTO node_results VALUES (1, 1, 'node-192.168.5.13', 'FAILED', 'exit code 9')")
    whole = report(db)
    assert whole["status"] != "ok" and "exit code 9" in json.dumps(whole)


@pytest.mark.parametrize("damage, named", [
    ("ALTER TABLE logs RENAME TO other", "logs"),
    ("ALTER TABLE sessions RENAME TO other", "sessions"),
    ("ALTER TABLE logs RENAME COLUMN message TO other", "message"),
    ("DELETE FROM logs; DELETE FROM node_results; DELETE FROM sessions", "no sessions"),
])
def test_what_is_absent_is_named(db, tmp_path, damage, named):
    load_engine_log(db, tmp_path)
    sql(db, damage)
    assert named in failure(db)


def test_names_and_values_stay_what_they_are(db, tmp_path):
    odd = "a\"b'; DROP TABLE x; $1 {logs}"
    names = ["--schema", odd, "--sessions-table", odd + "s", "--logs-table", odd + "l",
             "--results-table", odd + "r"]
    ingest(db, *names, "--run", odd, "--workflow-name", odd, LAB)
    assert [(row["run"], row["workflow"]) for row in sessions(db, *names)] == [(odd, odd)]
    assert facts(db, *names, "--run", odd) == facts(LAB)
    assert "sessions" in failure(db)


CHOICES = [
    ([], "d"), (["--session", "latest"], "d"), (["--session", "previous"], "c"),
    (["--session", "2"], "b"), (["--run", "run-a"], "a"), (["--workflow-name", "health"], "c"),
    (["--workflow-name", "health.yaml", "--session", "previous"], "a"),
    (["--at", "2026-01-02"], "b"), (["--at", "2026-01-02 09:59"], "a"),
    (["--at", "2026-01-02T10:00:00"], "b"),
]


def test_a_session_is_picked(history):
    assert [(choice, *nodes_of(history, *choice)) for choice, _ in CHOICES] == CHOICES


def test_a_choice_that_fits_no_session_is_an_error(history):
    assert "no session 9" in failure(history, "--session", "9")
    assert "gpureport sessions" in failure(history, "--at", "2025-12-31")
    assert "before the latest" in failure(history, "--run", "run-a", "--session", "previous")
    assert "nightly" in failure(history, "--session", "nightly", exit=2)
    assert "soon" in failure(history, "--at", "soon", exit=2)


def test_sessions_are_listed_newest_first_in_every_format(history):
    assert sessions(history)[0] == {
        "id": 4, "started_at": "2026-01-04 10:00:00", "ended_at": "2026-01-04 10:00:00",
        "workflow": "burn.yaml", "run": "run-d", "nodes": 1, "state": "COMPLETED"}
    assert session_ids(history, "--workflow-name", "burn") == [4, 2]
    for form in ("text", "markdown", "html"):
        assert "run-c" in run("sessions", "--db", history, "-f", form).stdout
    table = csv.DictReader(io.StringIO(run("sessions", "--db", history, "-f", "csv").stdout))
    assert [row["id"] for row in table] == ["4", "3", "2", "1"]


@pytest.mark.parametrize("rule, removed", [
    (["--keep", "3"], [1]), (["--older-than", "2026-01-03"], [2, 1]),
    (["--older-than", "1d", "--keep", "1"], [3, 2, 1]), (["--older-than", "9000w"], []),
    (["--keep", "1", "--workflow-name", "health"], [1]), (["--session", "3"], [3]),
])
def test_prune_removes_what_its_dry_run_lists(history, rule, removed):
    assert session_ids(history, *rule, "--dry-run", command="prune") == removed
    assert line_count(history) == 12
    assert session_ids(history, *rule, command="prune") == removed
    assert session_ids(history) == [i for i in (4, 3, 2, 1) if i not in removed]
    assert line_count(history) == 3 * (4 - len(removed))


def test_prune_needs_a_rule_and_spares_what_is_the_engines(db, tmp_path):
    load_engine_log(db, tmp_path)
    sql(db, "UPDATE sessions SET status = 'RUNNING'")
    assert "--older-than" in failure("prune", "--db", db, exit=2)
    assert "only reads" in failure("prune", "--db", db, "--session", "1")
    ingest(db, node_log(tmp_path, "a"))
    assert "RUNNING" in run("prune", "--db", db, "--keep", "0").stderr
    assert session_ids(db, "--keep", "0", "--allow-running", command="prune") == [1]
    assert line_count(db) == 0


@pytest.mark.parametrize("rule", [["--older-than", "6m"], ["--older-than", "6M"],
                                  ["--keep", "0", "--at", "6m"]])
def test_prune_does_not_take_months_for_minutes(tmp_path, rule):
    ingest(tmp_path / "runs.db", LAB)
    assert "180d for 6 months" in failure("prune", "--db", tmp_path / "runs.db", *rule, exit=2)
    assert session_ids(tmp_path / "runs.db") == [1]


def test_a_pruned_input_can_be_stored_again(db):
    ingest(db, LAB)
    run("prune", "--db", db, "--keep", "0")
    ingest(db, LAB)
    assert facts(db) == facts(LAB)


def test_an_engines_rows_are_stored_as_they_are(db):
    ingest(db, LAB)
    columns = "node_id, label, action_name, level, message, exit_code, duration_ms"
    query = f"SELECT {columns} FROM logs WHERE {NO_PLACES} ORDER BY id"
    assert sql(db, query).rstrip("|") == sql(FIXTURES / "engine/lab.sqlite", query).rstrip("|")
    assert [(row["workflow"], row["nodes"], row["started_at"]) for row in sessions(db)] == [
        ("gpu-cluster-report.yaml", 6, "2026-01-30 10:00:00")]


def test_an_ingest_can_share_the_engines_own_tables(db, tmp_path):
    load_engine_log(db, tmp_path)
    ingest(db, node_log(tmp_path, "a"))
    assert nodes_of(db) == ["a"]
    assert facts_anywhere(db, "--session", "1") == facts_anywhere(LAB)


def test_the_same_input_is_stored_once(db, tmp_path):
    a, b = node_log(tmp_path, "a"), node_log(tmp_path, "b")
    assert ingest(db, a).stdout == "Stored 3 rows in session 1.\n"
    assert ingest(db, stdin=a.read_text()).stdout.startswith("Already stored in session 1")
    assert ingest(db, "--run", "r", a).stdout == "Stored 3 rows in session 2.\n"
    assert ingest(db, "--run", "r", b, a, b).stdout == "Stored 3 rows in session 2.\n"
    assert ingest(db, "--started", "2026-02-01", a).stdout == "Stored 3 rows in session 3.\n"
    assert line_count(db) == 12


def test_first_writers_join_one_run_with_every_row_once(db, tmp_path):
    count = 64 if is_postgres(db) else 8
    paths = [node_log(tmp_path, f"gpu{i}", lines=50) for i in range(count)]
    ingest_at_once(db, paths + paths[:4], "--run", "nightly")
    assert [(row["run"], row["nodes"]) for row in sessions(db)] == [("nightly", count)]
    assert line_count(db) == count * 52
    assert facts_anywhere(db) == facts_anywhere(*paths)


def test_any_bytes_can_be_stored(db, tmp_path):
    lines, export = tmp_path / "lines.log", tmp_path / "export.csv"
    odd = b"bad\xff\xc3 \xed\xa0\x80 tab\t \\N \\. \xe2\x82\xac nul\0"
    lines.write_bytes(node_log(tmp_path, "a").read_bytes() + b"a: %odd: [WARN] " + odd + b"\n")
    export.write_bytes(LAB.read_bytes().replace(b"GPU healthy", odd))
    for path in (lines, export):
        ingest(db, "--started", "2026-01-30", path)
        assert "\\N \\. € nul" in run(db).stdout
        assert run(db).stdout == run(path).stdout


def test_a_bad_input_stores_nothing_of_the_good_ones(db, tmp_path):
    ingest(db, LAB)
    before = line_count(db)
    assert "missing.log" in failure("ingest", "--db", db, node_log(tmp_path, "a"),
                                    tmp_path / "missing.log")
    assert "empty" in failure("ingest", "--db", db, "-")
    assert (line_count(db), session_ids(db)) == (before, [1])


def test_lines_that_nothing_knows_are_kept(db):
    assert "plugin" in ingest(db, "--node", "a", stdin="fan 3: 9000 rpm\n").stderr
    assert "fan 3: 9000 rpm" in sql(db, "SELECT message FROM logs")


@pytest.mark.parametrize("how", [signal.SIGKILL, signal.SIGINT], ids=["kill", "ctrl-c"])
def test_an_unfinished_ingest_is_never_seen_and_can_be_sent_again(db, tmp_path, how):
    ingest(db, node_log(tmp_path, "early"))
    with stalled_ingest(db, tmp_path) as job:
        assert nodes_of(db) == ["early"]
        job.send_signal(how)
        assert job.wait(timeout=30) != 0
    assert (line_count(db), len(sessions(db))) == (3, 1)
    ingest(db, tmp_path / "late.log")
    assert (line_count(db), nodes_of(db, "-s", "gpu-summary")) == (4006, ["late"])


def test_lost_rows_make_the_run_incomplete(db, tmp_path):
    log = "".join(collected(node, None, "FAIL") for node in "abc")
    ingest(db, stdin=log)
    sql(db, "DELETE FROM logs WHERE node_id = 'node-b'")
    assert "of its rows are missing" in run(db, "--fail-on", "fail", exit=1).stdout
    direct = facts(stdin=log)[1]["findings"]["evidence"]
    assert facts(db)[1]["findings"]["evidence"] == [direct[0], direct[2]]


def test_a_newer_schema_is_refused_untouched(db, tmp_path):
    ingest(db, node_log(tmp_path, "a"))
    sql(db, "UPDATE gpureport_schema SET version = 3")
    if not is_postgres(db):
        sql(db, "PRAGMA journal_mode = DELETE")
    state = (lambda: psql(db, "TABLE logs; TABLE logs_id_seq")) if is_postgres(db) else (
        db.read_bytes)
    before = state()
    for command in ([db], ["sessions", "--db", db], ["ingest", "--db", db, LAB],
                    ["prune", "--db", db, "--keep", "0"]):
        assert "upgrade gpureport" in failure(*command)
    assert state() == before
