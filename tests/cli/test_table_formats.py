"""The log table's formats: each opens whole and takes new runs, and the present one is small."""
import random
import shutil

import pytest
from support.fleet import nvidia
from support.log_table import (LAB, collected, facts, facts_anywhere, ingest,
                               is_postgres, node_log, session_ids, sessions, sql)
from support.postgres import psql
from support.program import FIXTURES, report
from support.sweeps import Fleet

RACKS = ["log-table/rack1.log", "log-table/rack2.log"]


@pytest.mark.parametrize("version, seen", [(1, facts_anywhere), (2, facts)])
def test_each_version_opens_whole_and_takes_more(db, tmp_path, version, seen):
    if is_postgres(db):
        psql(db, "", "-f", FIXTURES / f"log-table/version-{version}.sql")
    else:
        shutil.copy(FIXTURES / f"log-table/version-{version}.sqlite", db)
    for _ in "before", "after":
        assert seen(db, "--session", "1") == seen("engine/lab.csv", cwd=FIXTURES)
        assert seen(db, "--run", "nightly") == seen(*RACKS, cwd=FIXTURES)
        assert "Already" in ingest(db, "--run", "nightly", *RACKS, cwd=FIXTURES).stdout
        assert "Already stored in session 1" in ingest(db, LAB).stdout
        assert "session 3" in ingest(db, node_log(tmp_path, "a")).stdout
    assert sql(db, "SELECT version FROM gpureport_schema") == "2"
    assert len(report("history", db)["sections"]["history"]["runs"]) == 3


def test_version_1_knows_a_log_that_is_now_read_more_closely(tmp_path):
    db = shutil.copy(FIXTURES / "log-table/version-1-dshbak.db", tmp_path)
    log = FIXTURES / "fan-out/pdsh-dshbak.log"
    assert "Already stored in session 1" in ingest(db, log).stdout
    assert "in session 2" in ingest(db, stdin=log.read_text().replace("81559", "81558", 1)).stdout


def interleaved(log):
    """As nodes that print at the same time leave it."""
    nodes = {}
    for line in log.splitlines(keepends=True):
        nodes.setdefault(line.split(":")[0], []).append(line)
    turns = [name for name, lines in nodes.items() for _ in lines]
    random.Random(1).shuffle(turns)
    lines = {name: iter(lines) for name, lines in nodes.items()}
    return "".join(next(lines[name]) for name in turns)


def size_of(db):
    return int(psql(db, "SELECT pg_total_relation_size('logs')")) if is_postgres(db) else (
        db.stat().st_size)


@pytest.mark.parametrize("mix", [str, interleaved], ids=["in-turn", "interleaved"])
def test_a_sweep_takes_little_more_room_than_its_text_and_keeps_its_lines(db, tmp_path, mix):
    log = tmp_path / "sweep.log"
    log.write_text(mix(Fleet(100, 20, 1).sweep(6)))
    ingest(db, log)
    assert size_of(db) <= 1.3 * log.stat().st_size
    asked = ("-s", "findings,facts", "--nodelist", "gpu[001-003,050,100]")
    assert facts(db, *asked) == facts(log, *asked)


def test_the_engines_query_finds_a_nodes_gpus_in_the_row_that_has_its_heading(db):
    ingest(db, stdin=nvidia("a", 1) + nvidia("b", 1))
    row = sql(db, "SELECT label, message FROM logs WHERE message LIKE '%GPU INFO%' "
                  "AND node_id = 'node-b'")
    assert row.startswith("stdout|[node-b] GPU INFO:\nNVIDIA H100")


def test_lines_that_look_like_a_prefix_or_are_empty_come_back_as_they_were(db):
    log = "a: %one: [FAIL] x\na: \na: [node-a] %two: [FAIL] y\na: %three: [FAIL] z\na: \n"
    ingest(db, stdin=log)
    assert facts(db, "-s", "findings,check-results") == facts("-s", "findings,check-results",
                                                              stdin=log)


def test_a_copy_cites_the_original_and_is_known_as_it(db, tmp_path):
    log = tmp_path / "sweep.log"
    log.write_text(collected("a", "2026-01-30T10:00:00Z", "FAIL"))
    ingest(tmp_path / "first.db", log)
    ingest(db, tmp_path / "first.db")
    assert facts(db) == facts(log)
    assert "Already" in ingest(db, log).stdout


def test_inputs_of_one_name_stay_apart(db):
    for node in "ab":
        ingest(db, "--run", "r", stdin=collected(node, None, "FAIL"))
    assert [(row["source"], row["line"]) for row in facts(db)[1]["findings"]["evidence"]] == [
        ("stdin", 1), ("stdin (2)", 1)]


@pytest.mark.parametrize("odd", ["2001-01-01T00:00:00Z", "2037-01-01T00:00:00Z"])
def test_one_nodes_clock_does_not_date_the_run(db, odd):
    rack = collected("a", "2026-01-30T10:00:02Z") + collected("b", "2026-01-30T10:00:07Z")
    ingest(db, stdin=rack + collected("c", odd))
    for run, logs in ("last", [rack, collected("c", odd)]), ("first", [collected("c", odd), rack]):
        for log in logs:
            ingest(db, "--run", run, stdin=log)
    assert [(row["started_at"], row["ended_at"]) for row in sessions(db)] == [
        ("2026-01-30 10:00:02", "2026-01-30 10:00:07")] * 3


def test_a_backfill_in_format_1_is_ordered_by_its_logs_times(db):
    for day, check in [("03", "OK"), ("01", "FAIL"), ("02", "FAIL")]:
        ingest(db, stdin=collected("a", f"2026-01-{day}T10:00:00Z", check))
    # As format 1 left them: started when stored, and with no row of places.
    sql(db, "UPDATE logs SET label = 'stdout' WHERE label = 'gpureport:places'")
    sql(db, "UPDATE sessions SET started_at = '2026-02-01 09:00:00', command_line = NULL, "
            "ended_at = '2026-02-01 09:00:00'")
    assert session_ids(db) == [1, 3, 2]
    assert session_ids(db, "--keep", "1", "--dry-run", command="prune") == [3, 2]
    [episode] = report("history", db)["sections"]["history"]["episodes"]
    assert (episode["first"], episode["runs"], episode["open"]) == (
        "2026-01-01T10:00:00Z", 2, False)
