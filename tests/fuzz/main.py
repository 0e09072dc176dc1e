"""Runs the fuzzer on each group of targets, seeded from the fixtures: ./dev fuzz [GROUP...]"""
import argparse
import gzip
import itertools
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Iterator

ROOT = Path(__file__).resolve().parents[2]
LONGEST_INPUT = 6000
FORMATS = ["json", "text", "json", "markdown", "html", "junit", "csv", "prometheus"]


@dataclass(frozen=True)
class Group:
    targets: str  # see fuzzer.c
    seeds: str  # patterns under the repository's root
    sources: str  # whose string literals make the dictionary
    sections: tuple[str, ...] = ("",)


# Every parser is offered the lines of the plain frame, so its group's seeds are what aim at it.
GROUPS = {
    "engine": Group("auto engine-csv engine-console engine-store engine-search",
                    "fixtures/engine/*.csv fixtures/engine/*.log fixtures/fuzz/engine/*",
                    "frame/engine/* source/* base/csv*"),
    "fan-out": Group("auto github gitlab kubectl ansible ansible-json ansible-tree journal salt "
                     "srun clush pdsh dshbak clubak parallel compose headings",
                     "fixtures/fan-out/*.log fixtures/fan-out/*/gpu01 fixtures/fuzz/fan-out/*",
                     "frame/**/*"),
    "gpu": Group("plain auto", "fixtures/gpu/*.log fixtures/findings/*.log fixtures/fuzz/gpu/*",
                 "parse/nvidia/* parse/amd/* parse/intel/* parse/probe/* parse/kernel/* "
                 "parse/network/* parse/check*", ("", "findings,fleet,gpu-summary,inventory")),
    "burn-in": Group("plain auto", "fixtures/burn-in/*.log fixtures/fuzz/gpu/burn-in.log",
                     "parse/burn_in/* parse/check*", ("findings,measurements",)),
    "slurm": Group("plain", "fixtures/cluster/**/*.* fixtures/topology/**/*.*",
                   "parse/slurm/* facts/slurm/*", ("cluster", "topology", "inventory")),
    "telemetry": Group("plain", "fixtures/inventory/*.* fixtures/utilization/**/*.* "
                       "fixtures/fuzz/telemetry/*",
                       "parse/exporters/* parse/kubernetes/*",
                       ("findings,inventory", "utilization")),
    "settings": Group("policy workflow utilization.departments utilization.pools expect-nodes "
                      "json-state.actor.a utilization.end",
                      "examples/**/*.yaml examples/fleet/state.json fixtures/policy/*.yaml "
                      "fixtures/engine/*.yaml fixtures/fuzz/settings/* "
                      "fixtures/utilization/**/departments.csv fixtures/utilization/**/pools.csv",
                      "rules/policy/* report/workflow* report/mappings* base/timestamp*"),
}


def files(folder: Path, patterns: str) -> list[Path]:
    return sorted(path for pattern in patterns.split() for path in folder.glob(pattern)
                  if path.is_file() and path.name != "checks.json")


def bodies(group: Group) -> Iterator[bytes]:
    """Each seed file's start and, of a long one, its first line joined to its end."""
    room = LONGEST_INPUT - 100
    for number, path in enumerate(files(ROOT, group.seeds)):
        data = path.read_bytes()
        yield data[:room]
        if len(data) > room:
            yield (data[:data.find(b"\n") + 1][:300] + data[-room + 300:].partition(b"\n")[2])
        if number % 8 == 0:
            yield gzip.compress(data[:room], mtime=0)
            yield data[:room // 2 - 1].decode(errors="replace").encode("utf-16")


def prepare(folder: Path, group: Group) -> None:
    (folder / "corpus").mkdir(parents=True, exist_ok=True)
    formats = itertools.cycle(FORMATS)
    cases = itertools.product(bodies(group), group.targets.split(), group.sections)
    for number, (body, target, sections) in enumerate(cases):
        header = f"{target} {next(formats)} {sections}\n".encode()
        (folder / "corpus" / f"seed-{number}").write_bytes(header + body)
    words = {word for path in files(ROOT / "libgpureport", group.sources)
             for word in re.findall(r'"([ !#-\[\]-~]{2,40})"', path.read_text(encoding="utf-8"))}
    words |= {"9223372036854775807", "4294967296", "2147483648", "1e308", "-1", "NaN", "[1-999]"}
    (folder / "dictionary").write_text("".join(f'"{word}"\n' for word in sorted(words)))


def fuzz(build: Path, name: str, seconds: int) -> bool:
    folder = build / "runs" / name
    prepare(folder, GROUPS[name])
    with open(folder / "log", "wb") as log:
        done = subprocess.run(
            [build / "tests/fuzz/fuzzer", f"-max_total_time={seconds}", f"-max_len={LONGEST_INPUT}",
             "-entropic=0",  # weighing the corpus takes longer than running an input
             "-timeout=10", "-dict=dictionary", "corpus"], cwd=folder, stdout=log, stderr=log,
            env={**os.environ, "UBSAN_OPTIONS": "print_stacktrace=1"})
    lines = (folder / "log").read_text(errors="replace").splitlines()
    if done.returncode:
        print(f"{name}: FOUND A FAULT; the input and the log are in {folder}", flush=True)
    else:
        print(f"{name}: {next(line for line in reversed(lines) if 'DONE' in line)}", flush=True)
    return done.returncode == 0


def main() -> int:
    parser = argparse.ArgumentParser(prog="./dev fuzz", description=__doc__)
    parser.add_argument("build", type=Path, help=argparse.SUPPRESS)
    parser.add_argument("groups", nargs="*", metavar="GROUP", help=", ".join(GROUPS))
    parser.add_argument("--seconds", type=int, default=600, help="for each group (default 600)")
    args = parser.parse_intermixed_args()
    if not set(args.groups) <= set(GROUPS):
        parser.error(f"the groups are {', '.join(GROUPS)}")
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        clean = list(pool.map(lambda name: fuzz(args.build.resolve(), name, args.seconds),
                              args.groups or GROUPS))
    return 0 if all(clean) else 1


if __name__ == "__main__":
    sys.exit(main())
