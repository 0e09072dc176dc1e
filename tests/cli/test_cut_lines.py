"""Cutting or wrapping the line with the fault never gives a complete ok."""
import random

import pytest
from support.collector import add_tool, collect, make_node
from support.program import FIXTURES, report, run

VERSION_1 = (FIXTURES / "gpu/collector-v1.log").read_text()
OWNERS = "GPUREPORT_OWNERS: listed\n"
XID = "[ 8123.456789] NVRM: Xid (PCI:0000:1a:00): "
# What is replaced, and by what, in the output of a healthy node.
FAULTS_OF_VERSION_1 = {
    "ecc": ("W, Disabled, 0,", "W, Disabled, 12,"),
    "remap": ("No, No, 0x", "No, Yes, 0x"),
    "slowdown": ("0x0000000000000001", "0x0000000000000040"),
    "width": ("16, 16, None", "4, 16, None"),
    "recovery": ("16, None", "16, Reset"),
    "xid": (OWNERS, f"{OWNERS}{XID}79, pid=1, GPU has fallen off the bus.\n"),
    "xid that starts like a harmless one": (OWNERS, f"{OWNERS}{XID}140, pid=1, ECC\n"),
    "hang": (OWNERS, f"GPUREPORT_FAILED: nvidia-smi did not answer within 20 s\n{OWNERS}"),
    "lost": (OWNERS, f"Unable to determine the device handle for GPU1: Unknown Error\n{OWNERS}"),
}
FAULTS_OF_STAND_INS = {
    "mismatch": ({"NVIDIA": "mismatch"}, None),
    "unloaded": ({"AMD": "unloaded"}, None),
    "dated xid": ({"NVIDIA": "healthy"}, f"{XID}48, pid=1, DBE"),
    "switch": ({"NVIDIA": "healthy"},
               "[ 8123.456789] nvidia-nvswitch0: SXid (PCI:0000:c1:00.0): 20034, Fatal, Link 3"),
}


def damaged(log, rng):
    """The log with one line of the evidence cut or wrapped, with and without labels."""
    whole = report("-s", "findings", stdin=log)
    assert whole["status"] in ("warn", "fail")
    lines = log.splitlines()
    for number in {row["line"] for row in whole["sections"]["findings"]["evidence"]}:
        line = lines[number - 1]
        columns = range(1, len(line))
        for column in {*rng.sample(columns, min(12, len(columns))), *columns[-4:]}:
            label = rng.choice(["", "n1: "])
            rest = rng.choice([[], [line[column:]]])
            labelled = [label + text for text in lines]
            labelled[number - 1:number] = [label + line[:column], *rest]
            yield "\n".join(labelled) + "\n", line[:column], rest


def assert_never_ok(log, seed):
    tried = 0
    for text, *damage in damaged(log, random.Random(seed)):
        whole = report("-s", "findings", stdin=text)
        assert (whole["status"], whole["complete"]) != ("ok", True), damage
        tried += 1
    assert tried


@pytest.mark.parametrize("fault", FAULTS_OF_VERSION_1)
def test_in_the_first_format(fault):
    assert report(stdin=VERSION_1)["status"] == "ok"
    assert_never_ok(FAULTS_OF_VERSION_1[fault][1].join(
        VERSION_1.rsplit(FAULTS_OF_VERSION_1[fault][0], 1)), fault)


@pytest.mark.parametrize("fault", FAULTS_OF_STAND_INS)
def test_in_what_the_collector_prints(tmp_path, fault):
    settings, kernel_line = FAULTS_OF_STAND_INS[fault]
    node = make_node(tmp_path, **settings)
    script = run("collect", "--script").stdout
    if kernel_line:
        add_tool(node, "dmesg", f"echo '{kernel_line}'")
        (tmp_path / "uptime").write_text("9000.00 1.00\n")
        script = script.replace("/proc/uptime", str(tmp_path / "uptime"))
    assert_never_ok(collect(script, node), fault)


def test_a_terminal_that_wraps_every_line_never_gives_ok():
    log = VERSION_1.replace(*FAULTS_OF_VERSION_1["ecc"])
    for width in random.Random(1).sample(range(60, 300), 25):
        wrapped = "".join(f"n1: {line}"[at:at + width] + "\n" for line in log.splitlines()
                          for at in range(0, len(line) + 4, width))
        assert report("-s", "findings", stdin=wrapped)["status"] != "ok", width
