"""A nightly sweep: the collector's full output, every NVLink, and one measurement a node."""
import random
import uuid
from collections.abc import Iterator
from pathlib import Path

from harness import Bench, Result, Row, expect, tool

MODEL = "NVIDIA H100 80GB HBM3"
BUSES = ["18", "2A", "3A", "5D", "9A", "AB", "BA", "DB"]
HEALTH = ("index, uuid, pci.bus_id, utilization.gpu [%], memory.used [MiB], temperature.gpu, "
          "power.draw [W], ecc.errors.uncorrected.volatile.total, remapped_rows.pending, "
          "remapped_rows.failure, clocks_event_reasons.active, pcie.link.width.current, "
          "pcie.link.width.max")
SETTINGS = ("index, uuid, serial, vbios_version, power.limit [W], persistence_mode, "
            "ecc.mode.current, pcie.link.gen.max")
OLD_VBIOS, CAPPED, SLOW, LINK_DOWN = "gpu00101", "gpu00202", "gpu00303", "gpu00404"


def node_lines(node: str, dice: random.Random) -> Iterator[str]:
    uuids = [f"GPU-{uuid.UUID(int=dice.getrandbits(128))}" for _ in BUSES]
    yield from ["===== GPU INFO =====", f"GPUREPORT_NODE: {node}", "GPUREPORT_FORMAT: 1",
                "GPUREPORT_TIME: 2026-09-01T02:00:00+00:00",
                *[f"{MODEL}, 81559 MiB, 570.133.20, 9.0"] * len(BUSES),
                "CUDA_VERSION: 12.8", HEALTH]
    for i, card in enumerate(uuids):
        yield (f"{i}, {card}, 00000000:{BUSES[i]}:00.0, 0 %, 0 MiB, {dice.randint(27, 36)}, "
               f"{dice.uniform(66, 79):.2f} W, 0, No, No, 0x0000000000000001, 16, 16")
    yield SETTINGS
    for i, card in enumerate(uuids):
        yield (f"{i}, {card}, 165{dice.randrange(10**10):010}, "
               f"96.00.{74 if node == OLD_VBIOS else 99}.00.0D, "
               f"{500 if (node, i) == (CAPPED, 3) else 700}.00 W, Enabled, Enabled, 5")
    for i, card in enumerate(uuids):
        yield f"GPU {i}: {MODEL} (UUID: {card})"
        for link in range(18):
            down = (node, i, link) == (LINK_DOWN, 6, 4)
            yield f"\t Link {link}: {'<inactive>' if down else '26.562 GB/s'}"
    yield "GPUREPORT_OWNERS: listed"
    for bus in BUSES:
        yield (f"0000:{bus.lower()}:00.0 3D controller [0302]: NVIDIA Corporation GH100 "
               "[H100 SXM5 80GB] [10de:2330] (rev a1)")
    yield "GPUREPORT_END: complete"
    yield f"%busbw = {(262 if node == SLOW else 478) * dice.uniform(0.985, 1.015):.1f} GB/s"


def write_sweep(path: Path, nodes: int) -> None:
    dice = random.Random(1)
    with path.open("w") as file:
        for node in (f"gpu{i:05}" for i in range(1, nodes + 1)):
            file.writelines(f"{node}: {line}\n" for line in node_lines(node, dice))


def sweep(bench: Bench) -> Iterator[Result]:
    log = bench.cached(f"sweep-{bench.nodes}.log", lambda path: write_sweep(path, bench.nodes))
    findings = bench.report("-s", "findings", log)["sections"]["findings"]["findings"]
    expect("the list of findings", [(row["rule"], *row["nodes"]) for row in findings],
           [("nvlink", LINK_DOWN), ("outlier", SLOW), ("config-drift", OLD_VBIOS),
            ("config-drift", CAPPED)])
    yield bench.race(f"sweep, {bench.nodes:,} nodes, {log.stat().st_size / 1e6:.0f} MB",
                     bench.command(log), "mawk", [tool("mawk"), "{n[$1]++}", log], 1.0,
                     floor=[tool("wc"), "-l", log], memory_mib=128)


ROWS = [Row("sweep", sweep)]
