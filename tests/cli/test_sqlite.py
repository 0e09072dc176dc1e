"""What can go wrong with a log table that is a file."""
import contextlib
import os
import resource
import shutil
import sqlite3
import subprocess

import pytest
from support.log_table import LAB, facts, facts_anywhere, failure, ingest, node_log, line_count, sql
from support.program import FIXTURES, PROGRAM, run

ENGINE = FIXTURES / "engine" / "lab.sqlite"


def test_an_engines_file_is_only_read(tmp_path):
    db = shutil.copy(ENGINE, tmp_path / "engine.db")
    run(db)
    run("sessions", "--db", db)
    failure("prune", "--db", db, "--keep", "0")
    ingest(tmp_path / "other.db", db)
    assert db.read_bytes() == ENGINE.read_bytes()
    assert [path.name for path in tmp_path.glob("engine*")] == ["engine.db"]


@pytest.mark.parametrize("damage", [
    lambda data: data[:50], lambda data: data[:len(data) // 2], lambda data: data[:-100],
    lambda data: data[:40960] + b"\xff" * 8192 + data[49152:],
], ids=["header", "half", "last-page", "overwritten"])
def test_a_damaged_file_gives_no_report(tmp_path, damage):
    (tmp_path / "bad.db").write_bytes(damage(ENGINE.read_bytes()))
    assert "bad.db" in failure(tmp_path / "bad.db")


def test_ids_that_sort_as_text_are_refused(tmp_path):
    db = shutil.copy(ENGINE, tmp_path / "engine.db")
    sql(db, "CREATE TABLE imported AS SELECT CAST(id AS TEXT) AS id, session_id, timestamp, "
            "node_id, label, action_name, level, message FROM logs")
    assert "integers" in failure(db, "--logs-table", "imported")


def test_a_database_in_utf16_reads_the_same(tmp_path):
    with contextlib.closing(sqlite3.connect(f"file:{ENGINE}?immutable=1", uri=True)) as source, \
            contextlib.closing(sqlite3.connect(tmp_path / "wide.db")) as wide:
        wide.executescript("PRAGMA encoding = 'UTF-16le';" + "\n".join(source.iterdump()))
    assert facts_anywhere(tmp_path / "wide.db") == facts_anywhere(ENGINE)


def test_another_kind_of_file_is_not_overwritten(tmp_path):
    other = shutil.copy(LAB, tmp_path / "lab.csv")
    assert "not a database" in failure("ingest", "--db", other, LAB)
    assert other.read_bytes() == LAB.read_bytes()


def test_only_a_successful_ingest_makes_the_file(tmp_path):
    db = tmp_path / "runs.db"
    assert "runs.db" in failure("sessions", "--db", db)
    assert "runs.db" in failure("prune", "--db", db, "--keep", "1")
    assert "missing.log" in failure("ingest", "--db", db, "missing.log")
    assert "folder" in failure("ingest", "--db", tmp_path / "no/runs.db", LAB)
    assert "secret" not in failure("ingest", "--db", "host=db password=secret", LAB, exit=2,
                                   cwd=tmp_path)
    assert list(tmp_path.iterdir()) == []


@pytest.mark.parametrize("name", [":memory:", "file:a?mode=memory", "100% #1.db"])
def test_a_path_is_only_a_path(tmp_path, name):
    ingest(name, LAB, cwd=tmp_path)
    assert facts(tmp_path / name) == facts(LAB)


@pytest.mark.parametrize("lines, named", [(10000, "runs.db"), (200000, "TMPDIR")],
                         ids=["database", "temporary-file"])
def test_a_disk_that_fills_up_leaves_nothing(tmp_path, lines, named):
    db, log = tmp_path / "runs.db", node_log(tmp_path, "a", lines)
    ingest(db, node_log(tmp_path, "b"))
    done = subprocess.run(
        [PROGRAM, "ingest", "--db", db, log], capture_output=True, text=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (200000, 200000)))
    assert done.returncode == 3 and named in done.stderr
    assert line_count(db) == 3
    ingest(db, log)
    assert line_count(db) == lines + 5


def test_a_writer_waits_for_another_only_so_long(tmp_path):
    db = tmp_path / "runs.db"
    ingest(db, node_log(tmp_path, "a"))
    with contextlib.closing(sqlite3.connect(db, isolation_level=None)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "locked" in failure("ingest", "--db", db, "--statement-timeout", "1", LAB)


def test_a_folder_that_cannot_be_written_to_can_be_reported_on(tmp_path):
    ingest(tmp_path / "runs.db", LAB)
    as_mortal = ["setpriv", "--bounding-set=-dac_override"] if os.geteuid() == 0 else []
    if subprocess.run([*as_mortal, "true"]).returncode:
        pytest.skip("root cannot give up overriding permissions here")
    tmp_path.chmod(0o555)
    done = subprocess.run([*as_mortal, PROGRAM, tmp_path / "runs.db"], capture_output=True)
    tmp_path.chmod(0o755)
    assert done.stdout.decode() == run(LAB).stdout
    assert [path.name for path in tmp_path.iterdir()] == ["runs.db"]


def test_a_long_session_is_read_whole_or_not_at_all(tmp_path):
    db, log = tmp_path / "runs.db", node_log(tmp_path, "a", 15000)
    ingest(db, log)
    sql(db, "UPDATE logs SET message = message || char(10) || hex(zeroblob(700000)) "
            "WHERE id IN (4097, 9000, 9001, 15002)")
    assert facts(db) == facts(log)

    ingest(tmp_path / "bad.db", log)
    with open(tmp_path / "bad.db", "r+b") as damaged:
        damaged.seek(damaged.seek(0, os.SEEK_END) // 8192 * 4096)
        damaged.write(b"\xff" * 16384)
    assert "damaged" in failure(tmp_path / "bad.db")
