"""What a report says of each node, for tests of whose output is whose."""
import uuid

from support.fleet import H100
from support.log_table import ingest
from support.program import report

ROW = f"{H100}, 81559 MiB, 580.95.05, 9.0"
HEALTH = "index, uuid, name, ecc.errors.uncorrected.volatile.total"


def health(machine, gpus=2, ecc=0):
    """A query with UUIDs, which follow from the machine's number. GPU 0 has `ecc` errors."""
    return [HEALTH] + [f"{i}, GPU-{uuid.UUID(int=machine << 64 | i)}, {H100}, {0 if i else ecc}"
                       for i in range(gpus)]


def collected(host, machine, gpus=2, ecc=0, time="2026-03-02T10:00:00"):
    return ["===== GPU INFO =====", f"GPUREPORT_NODE: {host}", "GPUREPORT_FORMAT: 1",
            f"GPUREPORT_TIME: {time}+00:00", *[ROW] * gpus, *health(machine, gpus, ecc),
            "GPUREPORT_END: complete"]


def text(lines):
    return "".join(f"{line}\n" for line in lines)


def slurm(node, gres):
    return (f"NodeName={node} CPUAlloc=0 CPUTot=8 Gres={gres} RealMemory=1000 AllocMem=0 "
            "State=IDLE Partitions=gpu\n")


def save(folder, files):
    """Writes each text under its path, and returns the paths."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content)
    return [folder / name for name in files]


def nodes(*args, **options):
    """Each node's number of GPUs, then "unknown" or the rules that it breaks."""
    found = report("-s", "gpu-summary,findings", *args, **options)["sections"]
    words = {}
    for row in found["gpu-summary"]["gpus"]:
        words[row["node"]] = [str(row["count"])]
    for row in found["findings"]["findings"] + found["findings"]["unknown"]:
        word = row["rule"] if row["severity"] in ("warn", "fail") else "unknown"
        for node in row["nodes"]:
            if word not in words.setdefault(node, []):
                words[node].append(word)
    return {node: " ".join(said) for node, said in words.items()}


def stored_and_direct(folder, *inputs):
    """nodes() of the inputs, which must be the same after an ingest."""
    direct = nodes(*inputs)
    ingest(folder / ".runs.db", *inputs)
    assert nodes(folder / ".runs.db") == direct
    return direct


def nodes_in(folder, log):
    return stored_and_direct(folder, *save(folder, {"fleet.log": log}))
