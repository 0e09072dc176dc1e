"""A log table in either database, and what the tests of both do with one."""
import contextlib
import os
import sqlite3
import subprocess

from support import make_log
from support.fleet import labelled, nvidia
from support.postgres import psql, psql_command, wait_until
from support.program import FIXTURES, PROGRAM, report, run, without_places

LAB = FIXTURES / "engine" / "lab.csv"
NO_PLACES = "coalesce(label, '') <> 'gpureport:places'"
LOG_SECTIONS = ("-s", "gpu-summary,check-results,transitions")


def is_postgres(db):
    return str(db).startswith("postgresql://")


def sql(db, script):
    """Runs statements in either database, and returns the rows as psql -At prints them."""
    if is_postgres(db):
        return psql(db, script)
    with contextlib.closing(sqlite3.connect(db, isolation_level=None)) as connection:
        if not script.startswith("SELECT"):
            connection.executescript(script)
            return ""
        return "\n".join("|".join("" if cell is None else str(cell) for cell in row)
                         for row in connection.execute(script))


def line_count(db):
    """Of the messages that hold the log."""
    lines = "length(message) - length(replace(message, '\n', '')) + 1"
    return int(sql(db, f"SELECT coalesce(sum({lines}), 0) FROM logs WHERE {NO_PLACES}"))


def load_engine_log(db, folder, nodes=0):
    """Fills `db` as the engine would: with the six-node lab, or a fleet. Returns the truth."""
    session = make_log.Session(nodes, 1, 3, not nodes, False)
    if not is_postgres(db):
        return make_log.write(session, "sqlite", db)
    truth = make_log.write(session, "sql", folder / "engine.sql")
    psql(db, "", "-f", folder / "engine.sql")
    return truth


def node_log(folder, name, lines=1):
    """One node's clush output: a GPU, and `lines` numbered checks."""
    path = folder / f"{name}.log"
    path.write_text(f"{name}: ===== GPU INFO =====\n"
                    f"{name}: NVIDIA H100 80GB HBM3, 81559 MiB, 550.54.15, 9.0\n"
                    + "".join(f"{name}: %check{i}: [OK] fine\n" for i in range(lines)))
    return path


def collected(node, time, check="OK"):
    """One node's clush output, with the collector's time unless that is None."""
    stamp = [f"GPUREPORT_TIME: {time}"] if time else []
    return labelled(node, *stamp, f"%disk: [{check}] root") + nvidia(node, count=1)


def ingest(db, *args, **options):
    return run("ingest", "--db", db, *args, **options)


def sessions(db, *args, command="sessions"):
    return report(command, "--db", db, *args)["sections"]["sessions"]["sessions"]


def session_ids(db, *args, **options):
    return [session["id"] for session in sessions(db, *args, **options)]


def facts(*args, **options):
    """What a report says, with the input and line of each finding, but not the inputs' shape."""
    whole = report(*args, **options)
    for row in whole["sections"].get("coverage", {}).get("inputs", []):
        del row["format"], row["lines"]
    return whole["status"], whole["sections"]


def facts_anywhere(*args, **options):
    """The same without those, for one log in two forms, or in a table of format 1."""
    whole = without_places(report(*args, **options))
    return whole["status"], whole["sections"]


def nodes_of(*args):
    return [row["node"] for row in report(*args)["sections"]["gpu-summary"]["gpus"]]


def failure(*args, exit=3, **options):
    """The one line that a failing command prints, in place of any report."""
    done = run(*args, exit=exit, **options)
    assert done.stdout == "" and done.stderr.count("\n") == 1, done.stderr
    return done.stderr


@contextlib.contextmanager
def started(*args):
    process = subprocess.Popen([PROGRAM, *map(str, args)], stdin=subprocess.DEVNULL, text=True,
                               stdout=subprocess.PIPE, stderr=subprocess.PIPE)
    with process:
        try:
            yield process
        finally:
            process.kill()


def ingest_at_once(db, paths, *args):
    """Holds each writer at the end of its input until all have started."""
    writers = [subprocess.Popen([PROGRAM, "ingest", "--db", db, *args, "-"], stdin=subprocess.PIPE,
                                stdout=subprocess.DEVNULL) for _ in paths]
    for writer, path in zip(writers, paths):
        writer.stdin.write(path.read_bytes())
        writer.stdin.flush()
    for writer in writers:
        writer.stdin.close()
    assert [writer.wait() for writer in writers] == [0] * len(paths)


def backends(db, condition):
    """The process ids of gpureport's connections that meet the condition."""
    return psql(db, "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND "
                    f"application_name = 'gpureport' AND {condition}").split()


@contextlib.contextmanager
def locked(db, table, mode="ACCESS EXCLUSIVE"):
    with subprocess.Popen(psql_command(db), stdin=subprocess.PIPE, stdout=subprocess.PIPE,
                          text=True) as holder:
        holder.stdin.write(f"BEGIN; LOCK {table} IN {mode} MODE; SELECT 'held';\n")
        holder.stdin.flush()
        assert holder.stdout.readline() == "held\n"
        yield


@contextlib.contextmanager
def stalled_ingest(db, folder):
    """An ingest of the node "late" that has written all its rows and cannot go on to commit."""
    path = node_log(folder, "late")
    path.write_text(path.read_text() + f"late: {'noise ' * 200}\n" * 4000)
    if is_postgres(db):
        with locked(db, "gpureport_nodes", "EXCLUSIVE"), started("ingest", "--db", db, path) as job:
            wait_until(lambda: backends(db, "wait_event = 'relation'"), "the ingest stalls")
            yield job
        return
    sql(db, "CREATE TRIGGER stall BEFORE INSERT ON gpureport_nodes BEGIN "
            "SELECT count(*) FROM logs a, logs b, logs c, logs d, logs e, logs f, logs g, logs h "
            "WHERE a.id + b.id + c.id + d.id + e.id + f.id + g.id + h.id = 0; END")
    with started("ingest", "--db", db, path) as job:
        wait_until(lambda: os.path.exists(f"{db}-wal") and os.path.getsize(f"{db}-wal") > 1 << 19,
                   "uncommitted rows reach the disk")
        yield job
    sql(db, "DROP TRIGGER stall")
