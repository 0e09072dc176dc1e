"""The log table: reading a session, ingesting one, and reading the newest of many."""
import contextlib
import sys
import tempfile
from collections.abc import Iterator
from statistics import median
from typing import Any

from engine_logs import REFERENCE_NOISE, Log, check, generated
from harness import ROOT, Bench, Result, Row, exact_peak_mib, expect, run, seconds, tool

sys.path.append(str(ROOT / "tests"))
from support.log_table import NO_PLACES  # noqa: E402
from support.postgres import Postgres, psql, psql_command  # noqa: E402

SESSION_ROWS = "SELECT * FROM logs WHERE session_id = 1 ORDER BY id"
NOISE_ALLOWANCE_MIB = 1
HISTORY_RUNS = 100
HISTORY_ALLOWANCE = 1.15  # timing noise


def server() -> Any:
    """As durable as one that is installed: a load then includes writing its WAL."""
    return Postgres({"fsync": "on"})


@contextlib.contextmanager
def databases() -> Iterator[dict[str, list[str]]]:
    """Two empty databases of each kind."""
    with server() as postgres, tempfile.TemporaryDirectory() as folder:
        yield {"SQLite": [f"{folder}/{name}.db" for name in "ab"],
               "PostgreSQL": [postgres.create_database() for _ in "ab"]}


def read_sqlite(bench: Bench) -> Iterator[Result]:
    log = generated(bench, "sqlite")
    check(bench, log)
    yield bench.race(f"SQLite, {bench.nodes:,} nodes", bench.command(log.path), "sqlite3",
                     [tool("sqlite3"), "-readonly", log.path, SESSION_ROWS], 1.0)


def read_postgres(bench: Bench) -> Iterator[Result]:
    log = generated(bench, "csv")
    with server() as postgres:
        db = postgres.create_database()
        run(bench.command("ingest", "--db", db, log.path))
        psql(db, "VACUUM ANALYZE; CHECKPOINT")
        check(bench, log, db)
        yield bench.race(f"PostgreSQL, {bench.nodes:,} nodes", bench.command(db), "psql",
                         psql_command(db, "-c", f"COPY ({SESSION_ROWS}) TO STDOUT"), 1.0)


def empty_tables(bench: Bench, db: str) -> None:
    run(bench.command("ingest", "--db", db, ROOT / "fixtures/log-table/rack1.log"))
    psql(db, "TRUNCATE sessions, logs CASCADE; CHECKPOINT")


def ingest(bench: Bench) -> Iterator[Result]:
    """Both load the same table, which has fewer indexes than the engine's and no foreign key."""
    log = generated(bench, "csv")
    with server() as postgres:
        db = postgres.create_database()
        commands = [psql_command(db, "-c", f"\\copy logs FROM '{log.path}' CSV HEADER"),
                    bench.command("ingest", "--db", db, log.path)]
        times: list[list[float]] = [[], []]
        for _ in range(1 if bench.quick else 3):
            for i, command in enumerate(commands):
                empty_tables(bench, db)
                times[i] += bench.time(command, rounds=1)
                expect("the number of rows",
                       psql(db, f"SELECT count(*) FROM logs WHERE {NO_PLACES}"),
                       str(log.truth["rows"]))
        check(bench, log, db)
    copy, own = (median(each) for each in times)
    yield Result(f"ingest into PostgreSQL, {bench.nodes:,} nodes",
                 f"{seconds(own)} ({own / copy:.2f} x)", f"psql \\copy {seconds(copy)}", "1.5 x",
                 own <= 1.5 * copy)


def store(bench: Bench, db: str, log: Log, runs: int = 1) -> None:
    for number in range(runs):
        run(bench.command("ingest", "--db", db, "--run", str(number), log.path))
    check(bench, log, db)


def history(bench: Bench) -> Iterator[Result]:
    nodes = bench.nodes // 50
    log = generated(bench, "csv", nodes)
    with databases() as kinds:
        for kind, (one, many) in kinds.items():
            store(bench, one, log)
            store(bench, many, log, HISTORY_RUNS)
            alone, newest = bench.time(bench.command(one), bench.command(many), rounds=20)
            yield Result(f"{kind}, newest of {HISTORY_RUNS} runs of {nodes:,} nodes",
                         f"{seconds(newest)} ({newest / alone:.2f} x)",
                         f"one run stored: {seconds(alone)}", "1 x, within noise",
                         newest <= HISTORY_ALLOWANCE * alone)


def noise(bench: Bench) -> Iterator[Result]:
    nodes = bench.nodes // 5
    logs = [generated(bench, "csv", nodes, REFERENCE_NOISE * factor) for factor in (1, 10)]
    with databases() as kinds:
        for kind, pair in kinds.items():
            for db, log in zip(pair, logs):
                store(bench, db, log)
            base, noisy = (exact_peak_mib(bench.command(db)) for db in pair)
            yield Result(f"{kind}, {nodes:,} nodes, tenfold noise", f"{noisy:.1f} MiB",
                         f"usual noise: {base:.1f} MiB", f"+{NOISE_ALLOWANCE_MIB} MiB",
                         noisy <= base + NOISE_ALLOWANCE_MIB)


ROWS = [
    Row("sqlite", read_sqlite),
    Row("postgresql", read_postgres),
    Row("ingest", ingest),
    Row("table-history", history),
    Row("table-noise", noise),
]
