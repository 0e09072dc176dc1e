"""What a benchmark row is, and the clock, scales and input cache that it may use.

Each tests/bench/rows_AREA.py defines ROWS, a list of Row. A row checks the program's answer
first, then times it beside its baseline, and yields one or more Results.
"""
import ctypes
import json
import os
import shlex
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

ROOT = Path(__file__).resolve().parents[2]
MEMORY_TARGET_MIB = 64

Command = Sequence[str | Path]


class BenchError(Exception):
    """A wrong answer or a failed command: the row has no figure."""


class Skip(Exception):
    """The row cannot run here; the message says what to install."""


@dataclass(frozen=True)
class Result:
    name: str
    measured: str
    baseline: str = ""
    target: str = ""
    met: bool | None = None  # None where there is no target


def expect(what: str, got: object, wanted: object) -> None:
    if got != wanted:
        raise BenchError(f"{what} is {got!r}, not {wanted!r}")


def tool(name: str) -> str:
    path = shutil.which(name)
    if not path:
        raise Skip(f"{name} is not installed")
    return path


def run(command: Command, capture: bool = False) -> bytes:
    done = subprocess.run(command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE,
                          stdout=subprocess.PIPE if capture else subprocess.DEVNULL)
    if done.returncode:
        raise BenchError(f"{shlex.join(map(str, command))} exited with {done.returncode}: "
                         + done.stderr.decode(errors="replace").strip()[-300:])
    return done.stdout or b""


def peak_mib(command: Command) -> float:
    """Through GNU time, because a child of Python starts with Python's own peak."""
    with tempfile.NamedTemporaryFile("r") as out:
        run([tool("time"), "-f", "%M", "-o", out.name, *command])
        return int(out.read()) / 1024


def exact_peak_mib(command: Command) -> float:
    """Without huge pages, which round the peak up in steps of 2 MiB and so hide small growth."""
    set_thp_disable, prctl = 41, ctypes.CDLL(None).prctl
    prctl(set_thp_disable, 1, 0, 0, 0)  # children inherit it
    try:
        return peak_mib(command)
    finally:
        prctl(set_thp_disable, 0, 0, 0, 0)


def seconds(duration: float) -> str:
    return f"{duration * 1000:.1f} ms" if duration < 0.1 else f"{duration:.2f} s"


class Bench:
    def __init__(self, quick: bool) -> None:
        build = Path(os.environ.get("GPUREPORT_BUILD", ROOT / "build")).resolve()
        self.quick = quick  # inputs a tenth the size, run once: tries the rows, proves no target
        self.program = build / "gpureport"
        self.folder = build / "bench"
        self.nodes = 1000 if quick else 10000

    def cached(self, name: str, make: Callable[[Path], object]) -> Path:
        """An input that `make` writes once. `name` must hold whatever it depends on."""
        path = self.folder / name
        if not path.exists():
            print(f"generating {name}", file=sys.stderr)
            self.folder.mkdir(parents=True, exist_ok=True)
            partial = path.with_name(path.name + ".part")
            make(partial)
            partial.rename(path)
        return path

    def command(self, *args: str | Path) -> Command:
        return [self.program, *args]

    def report(self, *args: str | Path) -> Any:
        """The JSON report, for checking."""
        return json.loads(run(self.command(*args, "-f", "json"), capture=True))

    def time(self, *commands: Command, rounds: int = 9) -> list[float]:
        """The median wall time of each. They take turns, so that a busy spell slows all alike.

        The least would favour a short command, which can fit between two busy spells.
        """
        times: list[list[float]] = [[] for _ in commands]
        for _ in range(1 if self.quick else rounds):
            for own, command in zip(times, commands):
                start = time.perf_counter()
                run(command)
                own.append(time.perf_counter() - start)
        return [statistics.median(own) for own in times]

    def race(self, name: str, command: Command, baseline_name: str, baseline: Command,
             at_most: float, floor: Command | None = None,
             memory_mib: int = MEMORY_TARGET_MIB) -> Result:
        """A row of the throughput table. `floor` is `wc -l` over the same bytes."""
        own, other, *least = self.time(command, baseline, *([floor] if floor else []))
        peak = peak_mib(command)
        return Result(name, f"{seconds(own)} ({own / other:.2f} x), {peak:.0f} MiB",
                      f"{baseline_name} {seconds(other)}"
                      + "".join(f"; wc -l {seconds(duration)}" for duration in least),
                      f"{at_most} x, {memory_mib} MiB",
                      own <= at_most * other and peak < memory_mib)

    def scale(self, name: str, small: Command, large: Command,
              memory_mib: int | None = None) -> Result:
        """`large` has ten times the nodes of `small`."""
        # One short run falls in a single quiet or busy spell, where a long one spans several.
        *bases, grown = self.time(*[small] * (1 if self.quick else 5), large, rounds=3)
        base = statistics.mean(bases)
        base_peak, grown_peak = peak_mib(small), peak_mib(large)
        return Result(name, f"{seconds(grown)} ({grown / base:.1f} x), "
                            f"{grown_peak:.0f} MiB ({grown_peak / base_peak:.1f} x)",
                      f"a tenth of the nodes: {seconds(base)}, {base_peak:.0f} MiB",
                      f"12 x, {memory_mib} MiB" if memory_mib else "12 x",
                      grown <= 12 * base and grown_peak <= 12 * base_peak
                      and not (memory_mib and grown_peak >= memory_mib))


@dataclass(frozen=True)
class Row:
    name: str  # what the command line's filters match
    measure: Callable[[Bench], Iterable[Result]]
