"""Reading logs: throughput, memory against noise, growth with the fleet, and start-up."""
import os
from collections.abc import Iterator

from engine_logs import REFERENCE_NOISE, Log, as_clush, check, generated, tenfold
from harness import ROOT, Bench, Result, Row, exact_peak_mib, expect, seconds, tool

SECTIONS = ["findings", "fleet", "check-results", "transitions", "gpu-summary", "inventory"]
FORMATS = ["text", "json", "markdown", "html", "junit", "csv", "prometheus"]
COUNT_LINES = "{n[$1]++}"
NOISE_ALLOWANCE_MIB = 1  # two runs on one log differ by up to half of this


def throughput(bench: Bench, name: str, log: Log, at_most: float) -> Iterator[Result]:
    check(bench, log)
    yield bench.race(f"{name}, {bench.nodes:,} nodes, {log.path.stat().st_size / 1e6:.0f} MB",
                     bench.command(log.path), "mawk", [tool("mawk"), COUNT_LINES, log.path],
                     at_most, floor=[tool("wc"), "-l", log.path])


def on_one_processor(bench: Bench) -> Iterator[Result]:
    """The same work without the second thread, which the targets do not ask for."""
    console = generated(bench, "text")
    pin = [tool("taskset"), "--cpu-list", str(min(os.sched_getaffinity(0)))]
    for name, log in (("console log", console), ("clush", as_clush(bench, console))):
        own, other = bench.time([*pin, *bench.command(log.path)],
                                [*pin, tool("mawk"), COUNT_LINES, log.path])
        yield Result(f"{name}, on one processor", f"{seconds(own)} ({own / other:.2f} x)",
                     f"mawk {seconds(other)}")


def noise(bench: Bench) -> Iterator[Result]:
    nodes = bench.nodes // 5
    console = [generated(bench, "text", nodes, REFERENCE_NOISE * factor) for factor in (1, 10)]
    export = [generated(bench, "csv", nodes, REFERENCE_NOISE * factor) for factor in (1, 10)]
    for name, logs in (("console log", console), ("CSV export", export),
                       ("clush", [as_clush(bench, log) for log in console])):
        for log in logs:
            check(bench, log)
        base, noisy = (exact_peak_mib(bench.command(log.path)) for log in logs)
        yield Result(f"{name}, {nodes:,} nodes, tenfold noise", f"{noisy:.1f} MiB",
                     f"usual noise: {base:.1f} MiB", f"+{NOISE_ALLOWANCE_MIB} MiB",
                     noisy <= base + NOISE_ALLOWANCE_MIB)


def fleets(bench: Bench) -> tuple[Log, Log]:
    """Without noise, whose linear cost would hide a quadratic one."""
    small = generated(bench, "text", noise=0)
    large = tenfold(bench, small)
    check(bench, large)
    return small, large


def scale_sections(bench: Bench) -> Iterator[Result]:
    small, large = fleets(bench)
    for name in SECTIONS:
        yield bench.scale(f"{bench.nodes * 10:,} nodes, section {name}",
                          bench.command("-s", name, small.path),
                          bench.command("-s", name, large.path),
                          memory_mib=400 if name == "inventory" else None)


def scale_formats(bench: Bench) -> Iterator[Result]:
    small, large = fleets(bench)
    for name in FORMATS:
        # CSV holds one table.
        options = ["-f", name, *(["-s", "gpu-summary"] if name == "csv" else [])]
        yield bench.scale(f"{bench.nodes * 10:,} nodes, format {name}",
                          bench.command(*options, small.path), bench.command(*options, large.path))


def start_up(bench: Bench) -> Iterator[Result]:
    lab = ROOT / "fixtures/engine/lab.csv"
    expect("the NVIDIA total", bench.report(lab)["sections"]["gpu-summary"]["totals"]["NVIDIA"], 13)
    own, empty = bench.time(bench.command(lab), [tool("true")], rounds=30)
    yield Result("six-node report", seconds(own), f"true {seconds(empty)}", "+20 ms",
                 own - empty < 0.020)


ROWS = [
    Row("console", lambda bench: throughput(bench, "console log", generated(bench, "text"), 0.6)),
    Row("clush", lambda bench: throughput(bench, "the same lines from clush",
                                          as_clush(bench, generated(bench, "text")), 0.6)),
    Row("csv", lambda bench: throughput(bench, "CSV export", generated(bench, "csv"), 1.0)),
    Row("one-processor", on_one_processor),
    Row("noise", noise),
    Row("scale-sections", scale_sections),
    Row("scale-formats", scale_formats),
    Row("start-up", start_up),
]
