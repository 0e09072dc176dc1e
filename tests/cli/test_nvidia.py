"""nvidia-smi's full queries, NVLink and the fabric."""
import gzip
import re

import pytest
from support.program import FIXTURES, report, section

TEXT = (FIXTURES / "gpu/nv-q.log").read_text()
XML = (FIXTURES / "gpu/nv-q-xml.log").read_text()
H100, CARD = "NVIDIA H100 80GB HBM3", "NVIDIA H100 PCIe"
UP, DOWN = "26.562 GB/s", "<inactive>"
NONE_UP = "NVML: Unable to retrieve NVLink information as all links are inActive\n"
UNIT = "nvidia-fabricmanager.service - NVIDIA fabric manager service"


def facts(log, subject="gpu1"):
    rows = section("facts", "--node", "n1", stdin=log)["facts"]
    return {row["attribute"]: row["value"] for row in rows if row["subject"] == subject}


def findings(log, *args):
    rows = section("findings", "--node", "n1", *args, stdin=log)["findings"]
    return [(row["rule"], row["severity"]) for row in rows]


def listed(index, name=H100):
    return f"GPU {index}: {name} (UUID: GPU-4be0c1d2-7a31-49f6-b8aa-05c3e19d7f4{index})\n"


def links(*states):
    return "".join(f"\t Link {number}: {state}\n" for number, state in enumerate(states))


def gpus(count, name=H100):
    return "".join(listed(index, name) for index in range(count))


def matrix(cell, size=8):
    return "".join(f"GPU{a}\t" + "\t".join(" X " if a == b else cell(a, b) for b in range(size)) +
                   "\tPIX\t0-47\n" for a in range(size))


@pytest.mark.parametrize("log", [
    TEXT, TEXT.replace("\n", " \r\n"), TEXT.replace("Event Reasons", "Throttle Reasons"),
    "".join(f"   {line}" for line in TEXT.splitlines(keepends=True)),
    TEXT.replace("    Remapped Rows", "Warning: something else printed this\n    Remapped Rows"),
    XML, XML.replace("\n", "").replace("\t", ""), XML.replace("_event_", "_throttle_"),
    XML.replace("<fabric>", "Warning: something else printed this\n<fabric>"),
    XML.replace("<fabric>", "<process_name>a<b && c</process_name>\n<fabric>"),
], ids=range(10))
def test_the_text_and_the_xml_give_the_cards_own_values(log):
    assert facts(log) == {
        "index": 1, "name": H100, "uuid": "GPU-4be0c1d2-7a31-49f6-b8aa-05c3e19d7f41",
        "bus_id": "00000000:3B:00.0", "serial": "1650824002261", "vram_mib": 81559,
        "driver": "570.172.08", "vbios": "96.00.99.00.0D", "power_limit_w": 700,
        "persistence_mode": "Enabled", "mig_mode": "Enabled", "memory_used_mib": 4,
        "recovery_action": "None", "ecc_corrected": 7, "ecc_uncorrected": 3,
        "sram_threshold_exceeded": False, "remapped_rows_uncorrectable": 1, "remap_pending": False,
        "remap_failed": False, "repair_pending": False, "clocks_idle": True, "hw_slowdown": False,
        "sw_thermal_slowdown": False, "pcie_width": 16, "pcie_width_max": 16, "pcie_gen_max": 5,
        "fabric_state": "Completed", "fabric_status": "Success", "clique_id": 7}


@pytest.mark.parametrize("text, element, value, rule", [
    ("SRAM Threshold Exceeded", "sram_threshold_exceeded", "Yes", "ecc"),
    ("Remapping Failure Occurred", "remapped_row_failure", "Yes", "row-remap"),
    ("Channel Repair Pending", "channel_repair_pending", "Yes", "row-remap"),
    ("GPU Recovery Action", "gpu_recovery_action", "Reboot", "reset-required"),
    ("SW Thermal Slowdown", "clocks_event_reason_sw_thermal_slowdown", "Active", "slowdown"),
    ("Status", "status", "Insufficient Resources", "fabric"),
    ("Used", "used", "GPU is lost", "probe-failed"),
    ("GPU Recovery Action", "gpu_recovery_action", "Insufficient Permissions", None),
])
def test_a_fault_is_the_same_in_both(text, element, value, rule):
    for log in (re.sub(f"({text} +: ).*", rf"\g<1>{value}", TEXT, count=1),
                re.sub(f"(<{element}>)[^<]*", rf"\g<1>{value}", XML, count=1)):
        evidence = section("findings", "--node", "n1", stdin=log)["evidence"]
        assert [row["rule"] for row in evidence if row["subject"] != "gpu1"] == [rule] * bool(rule)


def test_the_queries_of_interleaved_nodes_stay_apart():
    other = XML.replace("16508", "9").replace("GPU-4b", "GPU-5c")
    log = "".join(f"{node}: {line}\n" for pair in zip(XML.splitlines(), other.splitlines())
                  for node, line in zip(["gpu01", "gpu02"], pair))
    rows = section("facts", stdin=log)["facts"]
    assert [row["value"] for row in rows if row["attribute"] == "serial"] == [
        "1650824002260", "1650824002261", "924002260", "924002261"]


@pytest.mark.parametrize("log", [
    TEXT[:TEXT.index("GPU 00000000:3B")], XML[:XML.index('\t<gpu id="00000000:3B')],
    XML.replace("</uuid>", "</uid>")], ids=range(3))
def test_a_query_that_is_cut_or_garbled_is_neither_healthy_nor_short_of_gpus(log):
    fleet = "".join(f"{node}: {line}\n" for node,
                    text in [("n1", log), ("n2", gpus(2)), ("n3", gpus(2))]
                    for line in text.splitlines())
    whole = report("-s", "findings", stdin=fleet)
    assert (whole["status"], whole["sections"]["findings"]["findings"]) == ("unknown", [])


def test_xml_can_declare_no_entity():
    log = '<!DOCTYPE nvidia_smi_log [<!ENTITY name "expanded">]>\n' + XML.split("\n", 2)[2]
    assert facts(log.replace("96.00.99.00.0D", "&name;"), "gpu0").get("vbios") is None


def test_the_query_of_one_gpu_finds_it_by_its_uuid():
    log = gpus(2) + TEXT[:TEXT.index("GPU 00000000:19")] + TEXT[TEXT.index("GPU 00000000:3B"):]
    assert (facts(log)["ecc_uncorrected"], "serial" in facts(log, "gpu0")) == (3, False)


def test_sections_that_grep_cut_out_go_by_their_order():
    log = "--\n".join(f"    Fabric\n        State     : {state}\n"
                      for state in ["Completed", "In Progress"])
    assert facts(gpus(2) + log)["fabric_state"] == "In Progress"
    assert findings(log) == [("fabric", "fail")]


@pytest.mark.parametrize("log, fails", [
    (listed(0) + links(UP, UP), False),
    (listed(0) + links(UP, DOWN), True),
    (listed(0) + links(DOWN, DOWN), True),
    (listed(0) + NONE_UP, True),
    (listed(0, "Tesla V100-SXM2-32GB") + NONE_UP, True),
    (listed(0) + links(DOWN, UP).replace("\n", "\nsomething else\n", 1), True),
    (listed(0, CARD) + links(UP, DOWN), True),
    (listed(0, CARD) + links(DOWN, DOWN), False),
    (listed(0, "NVIDIA H200 NVL") + NONE_UP, False),
    (listed(0, "NVIDIA GH200 480GB") + NONE_UP, False),
    ("index, mig.mode.current\n0, Enabled\n" + listed(0, "NVIDIA A100-SXM4-40GB") + NONE_UP, False),
    (matrix(lambda a, b: "NV18"), False),
    (matrix(lambda a, b: "NV16" if 3 in (a, b) else "NV18"), True),
    (matrix(lambda a, b: "SYS" if 3 in (a, b) else "NV18"), True),
    (matrix(lambda a, b: "NV4" if a + b == 1 else "PHB"), False),
    (gpus(2, "Tesla V100-SXM2-32GB") + matrix(lambda a, b: "SYS", 2), False),
], ids=range(16))
def test_an_inactive_link_fails_where_it_should_be_up(log, fails):
    assert findings(log) == [("nvlink", "fail")] * fails


def test_a_link_finding_points_at_the_line_of_the_link():
    [row] = section("findings", "--node", "n1", stdin=listed(0) +
                    links(UP, UP, DOWN, UP))["evidence"]
    assert (row["subject"], row["line"]) == ("gpu0", 4)


@pytest.mark.parametrize("name, c2c, warns", [
    (H100, "Disabled", True), ("NVIDIA GH200 480GB", "[N/A]", False), ("Graphics Device", "Enabled",
                                                                       False)])
def test_a_gpu_on_c2c_has_no_pcie_width_to_judge(name, c2c, warns):
    log = ("index, name, c2c.mode, utilization.gpu, pcie.link.width.current, pcie.link.width.max\n"
           f"0, {name}, {c2c}, 99 %, 1, 16\n")
    assert findings(log) == [("pcie-width", "warn")] * warns


@pytest.mark.parametrize("state, status, fails", [
    ("Completed", "Success", False), ("[N/A]", "[N/A]", False), ("Not Started", "N/A", True),
    ("Completed", "[Insufficient Resources]", True)])
def test_a_gpu_must_have_joined_its_fabric(state, status, fails):
    assert findings(f"fabric.state, fabric.status\n{state}, {status}\n") == [("fabric",
                                                                              "fail")] * fails


@pytest.mark.parametrize("header, row", [
    ("index, pcie.link.gen.current", "{}, 5"), ("name, pstate", H100 + ", P0"),
    ("name, platform.chassis_serial_number", H100 + ", "),
    ("temperature.gpu, remapped_rows.failure", "40, No")])
def test_a_csv_may_have_any_columns(header, row):
    whole = report("-s", "gpu-summary", stdin=f"{header}\n{row.format(0)}\n{row.format(1)}\n")
    assert (whole["status"], whole["sections"]["gpu-summary"]["totals"]["NVIDIA"]) == ("ok", 2)


def status(active, *journal):
    return f"● {UNIT}\n     Loaded: loaded (x)\n     Active: {active}\n\n" + "".join(
        f"Mar 09 08:00:19 n1 systemd[1]: {line}\n" for line in journal)


NO_SWITCH = "request to query NVSwitch device information failed [NV_WARN_NOTHING_TO_DO]"


@pytest.mark.parametrize("log, severity", [
    (status("active (running)", f"Failed to start {UNIT}."), None),
    (status("failed (Result: exit-code)", f"Started {UNIT}."), "fail"),
    (status("activating (auto-restart) (Result: exit-code)"), "fail"),
    (status("inactive (dead)"), "warn"),
    (gpus(8) + status("inactive (dead)"), "fail"),
    (gpus(8, CARD) + status("failed"), None),
    (gpus(4, "NVIDIA GB200") + status("failed"), None),
    (gpus(4) + status("failed", NO_SWITCH, f"Failed to start {UNIT}."), None),
    (gpus(8) + status("failed", NO_SWITCH, f"Failed to start {UNIT}."), "fail"),
    (f"Failed to start {UNIT}.\nStarted {UNIT}.\n", None),
    ("$ systemctl is-active nvidia-fabricmanager\nfailed\n", "fail"),
], ids=range(11))
def test_the_fabric_manager_must_run_where_there_are_switches(log, severity):
    assert findings(log) == [("fabric", severity)] * bool(severity)


def test_the_fabric_managers_errors_are_the_kernels_sxids():
    log = ("[Mar 03 2026 04:11:02] [ERROR] [tid 9] detected NVSwitch fatal error 20034 on fid 0 "
           "on NVSwitch pci bus id 00000000:C6:00.0 physical id 2 port 9\n")
    for text in (log, log + "[    9.000000] SXid (PCI:0000:c6:00.0): 20034, Fatal, Link 9\n"):
        [event] = report("node", "n1", "--node", "n1", stdin=text)["sections"]["node"]["events"]
        assert (event["kind"], event["code"], event["count"]) == ("sxid", 20034, 1)
        assert findings(text) == [("sxid", "fail")]


def test_a_bug_report_gives_what_each_of_its_tools_says():
    log = gzip.compress((FIXTURES / "gpu/nv-bug-report.log").read_bytes())
    assert facts(log).items() >= {
        "name": H100, "serial": "1650824002261", "nvlinks_active": 1, "nvlinks_total": 2,
        "nvlink_replays": 3, "nvlink_crc_errors": 10, "utilization": 93, "power_w": 455}.items()
    assert facts(log, "gpu2") == {} and facts(log, "gpu0")["name"] == H100
    assert facts(log, None) == {"kernel": "6.8.0-45-generic", "os": "Ubuntu 24.04.1 LTS",
                                "fabric_manager": "active", "driver_cuda": "CUDA 12.8"}
    assert sorted(findings(log)) == [("nvlink", "fail"), ("sxid", "warn"), ("xid", "fail")]


def is_complete(log):
    return report("--node", "n1", stdin=log)["complete"]


@pytest.mark.parametrize("last, whole", [(18, True), (5, False), (0, False)])
def test_a_module_that_lists_too_few_links_is_unknown(last, whole):
    log = "".join(listed(i) + links(*[UP] * count) for i, count in enumerate([18, 18, last]))
    assert is_complete(log) == whole


def test_a_full_query_that_is_cut_in_its_last_gpu_is_unknown():
    assert is_complete(TEXT) and not is_complete(TEXT[:TEXT.rindex("    ECC Errors")])


@pytest.mark.parametrize("key, good, bad", [("Bandwidth", "Full", "Degraded"),
                                            ("Route Unhealthy", "False", "True")])
def test_the_fabrics_health_counts_without_its_summary(key, good, bad):
    head = f"GPU 00000000:17:00.0\n    Fabric\n        Health\n            {key} : "
    assert (findings(head + good), findings(head + bad)) == ([], [("fabric", "warn")])


def test_a_gpu_with_links_down_is_a_fault_in_the_inventory():
    [gpu] = section("inventory", stdin=listed(0) + links(UP, DOWN))["gpus"]
    assert gpu["state"] == "fault"


def test_a_link_with_a_garbled_number_is_not_counted():
    log = listed(1) + links(UP, UP) + f"\t Link -1: {DOWN}\n"
    assert facts(log)["nvlinks_total"] == 2


def test_a_skipped_row_leaves_nothing_behind_for_a_query_of_one_column():
    log = ("GPU INFO:\nname, temperature.gpu\nsome text, here\n"
           "temperature.gpu\n41\nindex, temperature.gpu\n0, 41\n")
    assert facts(log, "gpu0")["temperature_c"] == 41
