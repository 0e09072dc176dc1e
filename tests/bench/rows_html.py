"""The HTML report of a large fleet in Chromium: its size, its start and its filters."""
import importlib
import random
import sys
import uuid
from collections.abc import Iterator
from pathlib import Path
from statistics import median
from typing import Any

from harness import ROOT, Bench, Result, Row, Skip, expect, run, seconds
from rows_sweep import LINK_DOWN, write_sweep

GPUS_PER_NODE, BLOCK_NODES = 8, 18
MODELS = ["NVIDIA H100 80GB HBM3", "NVIDIA H200"]
ROUNDS = 5

# Both report when the next frame has been drawn, so that layout and painting count.
AFTER_PAINT = """const done = arguments[arguments.length - 1];
    const report = (start) =>
        requestAnimationFrame(() => setTimeout(() => done((performance.now() - start) / 1000)));"""
STARTED = AFTER_PAINT + "report(0);"
SET_CONTROL = AFTER_PAINT + """const control = document.querySelector(arguments[0]);
    const start = performance.now();
    control.value = arguments[1];
    control.dispatchEvent(new Event(control.type === "search" ? "input" : "change"));
    report(start);"""
CLICK = AFTER_PAINT + """const start = performance.now();
    document.querySelector(arguments[0]).click();
    report(start);"""


def write_exporter(path: Path, nodes: int) -> None:
    """A fourth of the nodes is unallocated."""
    chance = random.Random(1)
    with path.open("w") as out:
        for node in range(nodes):
            for gpu in range(GPUS_PER_NODE):
                owner = (f"team-{node % 40}", f"train-{node}") if node % 4 else ("", "")
                labels = (f'gpu="{gpu}",UUID="GPU-{uuid.UUID(int=chance.getrandbits(128))}",'
                          f'modelName="{MODELS[node % 2]}",Hostname="gpu{node:05}",'
                          f'namespace="{owner[0]}",pod="{owner[1]}"')
                for name, top in (("GPU_UTIL", 100), ("FB_USED", 40000), ("FB_FREE", 40000),
                                  ("GPU_TEMP", 85), ("POWER_USAGE", 700)):
                    out.write(f"DCGM_FI_DEV_{name}{{{labels}}} {chance.randint(1, top)}\n")


def write_checks(path: Path, nodes: int) -> None:
    with path.open("w") as out:
        for node in range(nodes):
            gpu = f"{MODELS[node % 2]}, 81559 MiB, 570.133.20, 9.0"
            check = "%[OK] links are up" if node % 100 else "%[ERROR] a link is down"
            for line in ["GPU INFO:", *[gpu] * GPUS_PER_NODE, check]:
                out.write(f"gpu{node:05}: {line}\n")


def write_slurm(path: Path, nodes: int) -> None:
    with path.open("w") as out:
        for node in range(nodes):
            state, cpus, gpus = ("ALLOCATED", 64, 8) if node % 4 else ("IDLE", 0, 0)
            out.write(f"NodeName=gpu{node:05} CPUAlloc={cpus} CPUTot=64 Gres=gpu:8 "
                      f"GresUsed=gpu:{gpus} RealMemory=940000 AllocMem=0 State={state} "
                      "Partitions=batch\n")
        for block in range(nodes // BLOCK_NODES):
            first = block * BLOCK_NODES
            out.write(f"BlockName=rack{block} BlockIndex={block} "
                      f"Nodes=gpu[{first:05}-{first + BLOCK_NODES - 1:05}] "
                      f"BlockSize={BLOCK_NODES}\n")


def start_browser() -> Any:
    sys.path.append(str(ROOT / "tests"))
    try:
        support = importlib.import_module("support.browser")
    except ImportError as error:
        raise Skip("python3-selenium is not installed") from error
    if not support.CHROMIUM or not support.CHROMEDRIVER:
        raise Skip("chromium and chromedriver are not installed")
    return support.Browser()


def slowest_filter(browser: Any, gpus: int) -> float:
    """Of setting and clearing a selector and the search, on the tab that is open."""
    free = gpus // 4 - gpus // 100  # those of the nodes whose check fails are not offered
    steps = [("select[name=state]", "unallocated", free), ("select[name=state]", "", gpus),
             ("select[name=model]", MODELS[1], gpus // 2), ("select[name=model]", "", gpus),
             ("input", "gpu", gpus), ("input", "gpu00777", GPUS_PER_NODE), ("input", "", gpus)]
    times: list[float] = []
    for control, value, count in steps:
        times.append(browser.driver.execute_async_script(SET_CONTROL, f".filters {control}", value))
        expect(f"the count for {value!r}", browser.texts(".filters .count")[0].split()[0],
               f"{count:,}")
    return max(times)


def write_page(bench: Bench, name: str, inputs: list[Path], page: Path) -> Result:
    run(bench.command(*inputs, "-o", page))
    size_mb = page.stat().st_size / 1e6
    return Result(f"{name}, size", f"{size_mb:.1f} MB", "", "25 MB", size_mb < 25)


def large_page(bench: Bench) -> Iterator[Result]:
    nodes, gpus = bench.nodes, bench.nodes * GPUS_PER_NODE
    inputs = [bench.cached(f"page-{nodes}.prom", lambda path: write_exporter(path, nodes)),
              bench.cached(f"page-{nodes}.log", lambda path: write_checks(path, nodes)),
              bench.cached(f"page-{nodes}.slurm", lambda path: write_slurm(path, nodes))]
    name = f"page of {nodes:,} nodes and {gpus:,} GPUs"
    page = bench.folder / "page.html"
    yield write_page(bench, name, inputs, page)

    with start_browser() as browser:
        starts: list[float] = []
        filters: dict[str, list[float]] = {"explorer": [], "topology": [], "inventory": []}
        for _ in range(1 if bench.quick else ROUNDS):
            for tab, times in filters.items():
                browser.open(f"{page.as_uri()}#inventory&inventory.tab={tab}")
                starts.append(browser.driver.execute_async_script(STARTED))
                times.append(slowest_filter(browser, gpus))
        expect("the console", browser.console(), [])
    yield Result(f"{name}, usable", seconds(median(starts)), "", "2 s", median(starts) < 2)
    for tab, times in filters.items():
        yield Result(f"{name}, slowest filter in {tab}", seconds(median(times)), "", "200 ms",
                     median(times) < 0.2)


def sweep_page(bench: Bench) -> Iterator[Result]:
    """Every node has a full dossier, with UUIDs, serials and readings of its own."""
    log = bench.cached(f"sweep-{bench.nodes}.log", lambda path: write_sweep(path, bench.nodes))
    name, page = f"page of a sweep of {bench.nodes:,} nodes", bench.folder / "sweep.html"
    yield write_page(bench, name, [log], page)

    starts: list[float] = []
    openings: list[float] = []
    with start_browser() as browser:
        for _ in range(1 if bench.quick else ROUNDS):
            starts.append(browser.open(page.as_uri()).driver.execute_async_script(STARTED))
            openings.append(browser.driver.execute_async_script(CLICK, ".tile.fail"))
            expect("the node in view", browser.texts(".node-view h2"), [LINK_DOWN])
        expect("the console", browser.console(), [])
    yield Result(f"{name}, usable", seconds(median(starts)), "", "2 s", median(starts) < 2)
    yield Result(f"{name}, first node view", seconds(median(openings)))


ROWS = [Row("html-page", large_page), Row("html-sweep", sweep_page)]
