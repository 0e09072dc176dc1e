"""A history of nightly sweeps in a log table: its time, its memory and the table's size."""
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

from harness import ROOT, Bench, Result, Row, exact_peak_mib, expect, run, tool

sys.path.append(str(ROOT / "tests"))
from support.sweeps import Fleet, day  # noqa: E402

RUNS, FEW_RUNS = 60, 6
MEMORY_ALLOWANCE_MIB = 2  # for the episodes, and the rows that show them


def write_sweeps(fleet: Fleet, folder: Path) -> None:
    folder.mkdir(exist_ok=True)
    for number in range(RUNS):
        (folder / f"{day(number)}.log").write_text(fleet.sweep(number))


def store(bench: Bench, logs: list[Path], db: Path) -> None:
    for log in logs:
        run(bench.command("ingest", "--db", db, log))


def history(bench: Bench) -> Iterator[Result]:
    nodes = bench.nodes // 20
    fleet = Fleet(nodes, RUNS, 1)
    logs = sorted(bench.cached(f"sweeps-{nodes}", partial(write_sweeps, fleet)).iterdir())
    few, every = (bench.cached(f"sweeps-{nodes}-{count}.db", partial(store, bench, logs[:count]))
                  for count in (FEW_RUNS, RUNS))
    found = bench.report("history", every)["sections"]["history"]["episodes"]
    expect("the list of episodes",
           sorted(tuple(row[key] for key in ("node", "rule", "first", "last", "runs"))
                  for row in found), fleet.episodes())

    name = f"history, {RUNS} stored runs of {nodes} nodes"
    yield bench.race(name, bench.command("history", every), "mawk",
                     [tool("mawk"), "{n[$1]++}", *logs], 1.5)
    base, grown = (exact_peak_mib(bench.command("history", db)) for db in (few, every))
    yield Result(f"{name}, memory", f"{grown:.1f} MiB", f"{FEW_RUNS} runs: {base:.1f} MiB",
                 f"+{MEMORY_ALLOWANCE_MIB} MiB", grown <= base + MEMORY_ALLOWANCE_MIB)
    text, stored = sum(log.stat().st_size for log in logs), every.stat().st_size
    yield Result(f"{name}, SQLite file", f"{stored / 1e6:.0f} MB ({stored / text:.2f} x)",
                 f"text: {text / 1e6:.0f} MB", "1.3 x", stored <= 1.3 * text)


ROWS = [Row("history", history)]
