"""The faults that the collector must bring home, and what it says of each area."""
import json
import re
import time

import pytest
from support.collector import add_tool, collect, make_node
from support.program import ROOT, report, run, section

DENIED = "echo 'dmesg: read kernel buffer failed: Operation not permitted' >&2; exit 1"
XID = "NVRM: Xid (PCI:0000:1a:00): "
BOOTED = 1772000000  # 2026-02-25T06:13:20Z


@pytest.fixture(scope="module")
def script():
    return run("collect", "--script").stdout


def findings(output):
    return {(row["rule"], row["severity"]) for row in section("findings", stdin=output)["findings"]}


def areas(output):
    return dict(re.findall(r"^GPUREPORT_AREA: (\S+) (\S+)$", output, re.M))


def events(output):
    return report("node", "n1", stdin=output)["sections"]["node"]["events"]


def prints(node, name, lines):
    path = f"{node['PATH']}/{name}.txt"
    with open(path, "w") as file:
        file.writelines(line + "\n" for line in lines)
    add_tool(node, name, f"sed '' {path}")


def with_files(script, folder, files):
    """The script, reading these in place of the machine's /proc and /sys/class."""
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(content + "\n")
    return re.sub(r'"/(proc|sys/class)/', rf'"{folder}/\1/', script)


def up_for(script, folder, seconds):
    return with_files(script, folder,
                      {"proc/uptime": f"{seconds}.52 1.0", "proc/stat": f"btime {BOOTED}"})


@pytest.mark.parametrize("shell", ["dash", "busybox"])
def test_every_attribute_is_gathered_and_every_area_is_read(script, tmp_path, shell):
    node = make_node(tmp_path, shell, NVIDIA="healthy", NVSWITCH="yes")
    add_tool(node, "systemctl", "echo active")
    port = {"state": "4: ACTIVE", "phys_state": "5: LinkUp", "rate": "400 Gb/sec (4X NDR)",
            "link_layer": "InfiniBand", "../../fw_ver": "28.39.1002"}
    output = collect(with_files(script, tmp_path, {
        f"sys/class/infiniband/mlx5_0/ports/1/{name}": value for name, value in port.items()}),
                     node)
    whole = report("-s", "facts", stdin=output)
    facts = {(row["subject"], row["attribute"]): row["value"]
             for row in whole["sections"]["facts"]["facts"]}
    assert (whole["status"], whole["warnings"]) == ("ok", [])
    assert {key for subject, key in facts if subject == "gpu1"} >= set("""
        name uuid bus_id serial vbios driver vram_mib power_limit_w ecc_mode persistence_mode
        mig_mode pcie_gen_max pcie_width pcie_width_max ecc_uncorrected ecc_corrected
        remapped_rows_uncorrectable remapped_rows_correctable nvlinks_active nvlinks_total
        fabric_state fabric_status clique_id temperature_c""".split())
    assert {key for subject, key in facts if subject is None} >= {"kernel", "os", "fabric_manager"}
    assert {key: value for (subject, key), value in facts.items() if subject == "mlx5_0/1"} == {
        "state": "Active", "physical_state": "LinkUp", "rate_gbps": 400, "link_layer": "InfiniBand",
        "firmware": "28.39.1002"}
    assert areas(output) == dict.fromkeys(
        ["ecc", "row-remap", "clocks", "pcie", "fabric", "nvlink", "kernel-log", "network"], "read")


def test_what_a_node_does_not_have_is_absent_and_no_doubt(script, tmp_path):
    output = collect(with_files(script, tmp_path, {}), make_node(tmp_path))
    assert {name for name, state in areas(output).items() if state != "absent"} == {"kernel-log"}
    assert len(areas(output)) == 8 and report(stdin=output)["status"] == "ok"


@pytest.mark.parametrize("driver, says, expected", [
    ("old", "remapped_rows.failure=1", ("row-remap", "fail")),
    ("healthy", "ecc.errors.uncorrected.aggregate.sram.thresholdExceeded=Yes", ("ecc", "fail")),
    ("healthy", "fabric.state=In Progress", ("fabric", "fail")),
    ("healthy", "link=<inactive>", ("nvlink", "fail")),
    ("healthy", "recoveries=3", ("nvlink", "warn")),
])
def test_a_fault_of_a_gpu_is_found(script, tmp_path, driver, says, expected):
    assert findings(collect(script, make_node(tmp_path, NVIDIA=driver, SAYS=says))) == {expected}


def test_a_column_that_is_denied_leaves_the_node_unknown(script, tmp_path):
    output = collect(script, make_node(
        tmp_path, NVIDIA="healthy",
        SAYS="ecc.errors.uncorrected.volatile.total=[Insufficient Permissions]"))
    assert (areas(output)["ecc"], report(stdin=output)["status"]) == ("denied", "unknown")


@pytest.mark.parametrize("command",
                         ["--query-gpu=index", "--query-remapped", "nvlink -s", "nvlink -e"])
def test_a_tool_that_hangs_is_not_asked_again(script, tmp_path, command):
    node = make_node(tmp_path, NVIDIA="old", HANGS_ON=command, GPUREPORT_TIMEOUT="2")
    stand_in = (tmp_path / "bin/nvidia-smi").resolve()
    add_tool(node, "nvidia-smi", f'echo "$*" >{tmp_path}/last; exec {stand_in} "$@"')
    assert findings(collect(script, node)) == {("probe-failed", "fail")}
    assert (tmp_path / "last").read_text().startswith(command)


def test_amd_smi_gives_the_ecc_counts_beside_rocm_smi(script, tmp_path):
    node = make_node(tmp_path, AMD="healthy", AMD_SMI="healthy", AMD_ECC="4")
    found = section("findings", stdin=collect(script, node))
    assert [(row["rule"], row["subject"]) for row in found["evidence"]] == [("ecc", "gpu1")]


@pytest.mark.parametrize("tool", ["AMD", "AMD_SMI"])
def test_amds_settings_are_gathered(script, tmp_path, tool):
    facts = section("facts",
                    stdin=collect(script, make_node(tmp_path, **{tool: "healthy"})))["facts"]
    gpu = {row["attribute"]: row["value"] for row in facts if row["subject"] == "gpu2"}
    assert gpu["power_limit_w"] == 750 and gpu["vbios"]


@pytest.mark.parametrize("switches, load_state, expected", [
    ("yes", "loaded", {("fabric", "fail")}), ("", "loaded", set()), ("yes", "not-found", set())])
def test_a_dead_fabric_manager_counts_where_there_are_switches(script, tmp_path, switches,
                                                               load_state, expected):
    node = make_node(tmp_path, NVIDIA="healthy", NVSWITCH=switches)
    add_tool(node, "systemctl",
             f"[ $1 = show ] && echo LoadState={load_state} && exit; echo failed; exit 3")
    assert findings(collect(script, node)) == expected


def test_ibstat_stands_in_for_sysfs(script, tmp_path):
    node = make_node(tmp_path)
    prints(node, "ibstat", ["CA 'mlx5_3'", "\tNode GUID: 0x1", "\tPort 2:", "\t\tState: Down"])
    facts = section("facts", stdin=collect(with_files(script, tmp_path, {}), node))["facts"]
    assert [(row["subject"], row["value"]) for row in facts
            if row["subject"]] == [("mlx5_3/2", "Down")]


@pytest.mark.parametrize("dmesg",
                         [DENIED, "echo '[    9.000000] audit: it has pushed the rest out'"])
def test_the_journal_has_what_dmesg_lacks(script, tmp_path, dmesg):
    node = make_node(tmp_path, NVIDIA="healthy")
    add_tool(node, "dmesg", dmesg)
    prints(node, "journalctl", [f"[  500.000000] n1 kernel: {XID}95, pid=77, Uncontained"])
    output = collect(up_for(script, tmp_path, 600), node)
    assert (findings(output), areas(output)["kernel-log"]) == ({("xid", "fail")}, "read")


def test_a_denied_kernel_log_leaves_the_node_unknown_with_the_remedy(script, tmp_path):
    node = make_node(tmp_path, NVIDIA="healthy")
    add_tool(node, "dmesg", DENIED)
    add_tool(node, "journalctl", ":")  # all that it prints for a user outside its groups
    whole = report("-s", "findings", stdin=collect(script, node))
    assert (whole["status"], whole["complete"]) == ("unknown", False)
    assert "dmesg_restrict" in json.dumps(whole)


@pytest.mark.parametrize("shell", ["dash", "busybox"])
def test_a_line_keeps_its_time_and_count_and_comes_once_from_both_logs(script, tmp_path, shell):
    node = make_node(tmp_path, shell, NVIDIA="healthy")
    lines = [f"[    5.000000] {XID}48, pid=1, of the day before last"] + [
        f"[{200000 + n}.250000] {XID}79, pid={n}, GPU has fallen off the bus." for n in range(3)]
    prints(node, "dmesg", lines[2:])
    prints(node, "journalctl", [line.replace("] ", "] n1 kernel: ") for line in lines])
    [event] = events(collect(up_for(script, tmp_path, 200100), node))
    assert (event["code"], event["subject"], event["count"], event["time"]) == (
        79, "gpu1", 3, time.strftime("%Y-%m-%dT%H:%M:%SZ", time.gmtime(BOOTED + 200002)))


@pytest.mark.parametrize("harmless, fatal", [
    (XID + "145, RLW_RXPIPE Nonfatal XC0 i0 Link 02", XID +
     "145, RLW_SRC_TRACK Fatal XC1 i0 Link 02"),
    (XID + "45, pid=7, Ch 01", XID + "45, pid=7, caused by previous Xid 79"),
    ("SXid (PCI:0000:c6:00.0): 20034, Non-fatal, Link 1",
     "SXid (PCI:0000:c6:00.0): 20034, Fatal, Link 1"),
    ("amdgpu 0000:0b:00.0: 0 uncorrectable hardware errors detected in umc block",
     "amdgpu 0000:0b:00.0: 2 uncorrectable hardware errors detected in umc block"),
])
def test_a_flood_of_harmless_lines_is_folded_and_hides_no_fatal_one(script, tmp_path, harmless,
                                                                    fatal):
    node = make_node(tmp_path)
    prints(node, "dmesg", [harmless] * 2000 + [fatal] + [harmless] * 2000)
    output = collect(script, node)
    assert len(output.splitlines()) < 30 and report(stdin=output)["status"] == "fail"


def test_more_kinds_of_line_than_the_bound_leave_the_log_unread(script, tmp_path):
    node = make_node(tmp_path)
    prints(node, "dmesg",
           [f"NVRM: Xid (PCI:{n:04x}:1a:00): 13, Graphics Exception" for n in range(600)])
    output = collect(script, node)
    assert (output.count("NVRM"), report(stdin=output)["status"]) == (500, "unknown")


@pytest.mark.parametrize("shell", ["dash", "busybox"])
def test_every_line_of_the_kernel_catalog_is_passed_on(script, tmp_path, shell):
    catalog = (ROOT / "libgpureport/parse/kernel/messages.c").read_text()
    samples = re.findall(r'HOLDS\(\s*"[^"]*",\s*"([^"]*)"', catalog)
    assert len(samples) == catalog.count("HOLDS(") > 20
    # Each on a device of its own, so that none is folded into another.
    samples = [re.sub(r"0000:\w\w:", f"0000:{n:02x}:", sample) for n, sample in enumerate(samples)]
    node = make_node(tmp_path, shell)
    prints(node, "dmesg", [f"[   90.000000] {sample}" for sample in samples])
    output = collect(up_for(script, tmp_path, 100), node)
    assert re.findall(r"^\[   90.000000\] \[2026-02-25T06:14:50\S*\] (.*)", output, re.M) == samples
