"""Nightly clush sweeps of an H100 fleet, with each planted fault on a node of its own."""
import random
import uuid
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

MODEL = "NVIDIA H100 80GB HBM3"
BUSES = ["18", "2A", "3A", "5D", "9A", "AB", "BA", "DB"]
HEALTH = ("index, uuid, pci.bus_id, utilization.gpu [%], memory.used [MiB], temperature.gpu, "
          "power.draw [W], ecc.errors.uncorrected.volatile.total, remapped_rows.pending, "
          "remapped_rows.failure, clocks_event_reasons.active, pcie.link.width.current, "
          "pcie.link.width.max")
SETTINGS = ("index, uuid, serial, vbios_version, power.limit [W], persistence_mode, "
            "ecc.mode.current, pcie.link.gen.max")
FAULTS = ["vbios", "power", "slow", "link", "ecc", "flap", "xid", "spare"]


@dataclass(frozen=True)
class Card:
    uuid: str
    serial: str


def day(run: int) -> str:
    return str(date(2026, 9, 1) + timedelta(days=run))


def night(run: int) -> str:
    return f"{day(run)}T02:00:00Z"


class Fleet:
    def __init__(self, nodes: int, runs: int, seed: int) -> None:
        self.random = random.Random(seed)
        self.runs = runs
        self.names = [f"gpu{i:0{max(3, len(str(nodes)))}}" for i in range(1, nodes + 1)]
        self.at = dict(zip(FAULTS, self.random.sample(self.names, len(FAULTS))))
        self.cards = {name: [self.card() for _ in BUSES] for name in self.names}
        self.sick_card, self.new_card = self.cards[self.at["ecc"]][5], self.card()
        self.ecc_runs = range(runs // 4, runs // 2 + 1)
        self.link_runs = range(runs * 2 // 3, runs)
        self.moved_runs = range(self.ecc_runs.stop + 2, runs)
        self.outages = [range(start, start + 2) for start in range(2, runs - 3, 5)]
        self.xid_run = runs // 3

    def card(self) -> Card:
        return Card(f"GPU-{uuid.UUID(int=self.random.getrandbits(128))}",
                    f"165{self.random.randrange(10**10):010}")

    def cards_of(self, name: str, run: int) -> list[Card]:
        cards = list(self.cards[name])
        if name == self.at["ecc"] and run >= self.ecc_runs.stop:
            cards[5] = self.new_card
        if name == self.at["spare"] and run in self.moved_runs:
            cards[2] = self.sick_card
        return cards

    def lines(self, name: str, run: int) -> Iterator[str]:
        at, cards, dice = self.at, self.cards_of(name, run), self.random
        yield from ["===== GPU INFO =====", f"GPUREPORT_NODE: {name}", "GPUREPORT_FORMAT: 1",
                    f"GPUREPORT_TIME: {day(run)}T02:00:00+00:00",
                    *[f"{MODEL}, 81559 MiB, 570.133.20, 9.0"] * len(cards),
                    "CUDA_VERSION: 12.8", HEALTH]
        for i, card in enumerate(cards):
            errors = 2 + run if (name, i) == (at["ecc"], 5) and run in self.ecc_runs else 0
            yield (f"{i}, {card.uuid}, 00000000:{BUSES[i]}:00.0, 0 %, 0 MiB, "
                   f"{dice.randint(27, 36)}, {dice.uniform(66, 79):.2f} W, {errors}, No, No, "
                   "0x0000000000000001, 16, 16")
        yield SETTINGS
        for i, card in enumerate(cards):
            yield (f"{i}, {card.uuid}, {card.serial}, "
                   f"96.00.{74 if name == at['vbios'] else 99}.00.0D, "
                   f"{500 if (name, i) == (at['power'], 3) else 700}.00 W, Enabled, Enabled, 5")
        for i, card in enumerate(cards):
            yield f"GPU {i}: {MODEL} (UUID: {card.uuid})"
            for link in range(18):
                down = (name, i) == (at["link"], 6) and link in (4, 5) and run in self.link_runs
                yield f"\t Link {link}: {'<inactive>' if down else '26.562 GB/s'}"
        if (name, run) == (at["xid"], self.xid_run):
            yield (f"{day(run)}T01:12:04,118203+00:00 NVRM: Xid (PCI:0000:3a:00): 79, "
                   "pid='<unknown>', name=<unknown>, GPU has fallen off the bus.")
        yield "GPUREPORT_OWNERS: listed"
        for bus in BUSES:
            yield (f"0000:{bus.lower()}:00.0 3D controller [0302]: NVIDIA Corporation GH100 "
                   "[H100 SXM5 80GB] [10de:2330] (rev a1)")
        yield "GPUREPORT_END: complete"
        rate = (262 if name == at["slow"] else 478) * dice.uniform(0.985, 1.015)
        yield f"%busbw = {rate:.1f} GB/s"

    def output(self, name: str, run: int) -> str:
        if name == self.at["flap"] and any(run in outage for outage in self.outages):
            return (f"{name}: ssh: connect to host {name} port 22: No route to host\n"
                    f"clush: {name}: exited with exit code 255\n")
        return "".join(f"{name}: {line}\n" for line in self.lines(name, run))

    def sweep(self, run: int) -> str:
        return "".join(self.output(name, run) for name in self.names)

    def episodes(self) -> list[tuple[str, str, str, str, int]]:
        """What a history must find: node, rule, first, last and runs."""
        always = range(self.runs)
        planted = [("vbios", "config-drift", always), ("power", "config-drift", always),
                   ("slow", "outlier", always), ("link", "nvlink", self.link_runs),
                   ("ecc", "ecc", self.ecc_runs),
                   ("xid", "xid", range(self.xid_run, self.xid_run + 1)),
                   *(("flap", "unreachable", outage) for outage in self.outages)]
        return sorted((self.at[fault], rule, night(runs[0]), night(runs[-1]), len(runs))
                      for fault, rule, runs in planted)
