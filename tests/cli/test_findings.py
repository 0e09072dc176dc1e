"""The built-in rules, the verdict and the fleet view."""
import collections
import re

import pytest
from support import make_log
from support.fleet import (A100, H100, amd_one_liner, banner, brief, found, healthy, judge,
                           labelled, lspci, nvidia, queried)
from support.program import ROOT, report, run, section

MI300X = "Processing accelerators: Advanced Micro Devices, Inc. [AMD/ATI] Aqua Vanjaram [MI300X]"
T4 = "Tesla T4"
HEALTHY_FLEETS = {
    "two smaller machines": healthy() + nvidia("h1", 4) + nvidia("h2", 4),
    "a smaller machine beside two others": healthy(2) + nvidia("half", 4),
    "a larger machine": healthy(count=3) + nvidia("big", 16),
    "a tie on the count": healthy(2) + nvidia("a1", 7) + nvidia("a2", 7),
    "a tie on the driver": healthy(2) + nvidia("a1", driver="535.104")
    + nvidia("a2", driver="535.104"),
    "one peer": healthy(1) + nvidia("a1", 7, driver="535.104", cuda="12.2"),
    "no version that half have": "".join(
        nvidia(f"n{i}", driver=f"5{driver}0.10") for i, driver in enumerate("33344556")),
    "another model with its own versions": healthy() + nvidia("a1", 3, A100, "535.104", "12.2"),
    "another model in a slot": healthy() + nvidia("mixed", 7, more=[T4]),
    "a node known through lspci": healthy() + labelled("pci", "GPU INFO:") + lspci("pci", 7),
    "lspci agrees": nvidia("n1") + lspci("n1", 8),
    "the first AMD card of eight": amd_one_liner("amd") + lspci("amd", 8, MI300X),
    "ROCm build numbers": amd_one_liner("a1") + amd_one_liner("a2")
    + amd_one_liner("a3", "6.1.2-120"),
    "CUDA with a patch number": healthy() + nvidia("a1", cuda="12.4.1"),
    "an unknown toolkit": healthy() + nvidia("a1", cuda=""),
    "a banner beside installed toolkits": healthy(2, cuda="12.2") + banner("a1", "12.4"),
    "an application's Xid": healthy() + "".join(
        labelled("ok1", f"NVRM: Xid (PCI:0000:17:00): {code}, pid=1")
        for code in (13, 31, 43, 45, 68, 109)),
    "idling and the power cap": queried("n1", "clocks_event_reasons.active", "0x1", "0x4"),
    "a narrow link at rest": queried(
        "n1", "utilization.gpu [%], pcie.link.width.current, pcie.link.width.max", "0 %, 8, 16"),
    "a narrow link on a GPU whose clocks idle": queried(
        "n1", "clocks_event_reasons.active, pcie.link.width.current, pcie.link.width.max",
        "0x1, 8, 16", "[N/A], 8, 16"),
    "ECC that is not reported": queried("n1", "ecc.errors.uncorrected.volatile.total", "[N/A]"),
    "a login node that prints no check": healthy() + labelled("login1", "Linux 6.8.0"),
    "a login node with an untagged check": healthy() + labelled("login1", "%uptime: 4 days"),
    "as many smaller machines": healthy(2) + nvidia("h1", 4) + nvidia("h2", 4),
    "only checks": labelled("n1", "%[OK] fine") + labelled("n2", "%[SKIP] no tool"),
    "only steps": "[node-n1] Transition SUCCESS: 0 -> end [Restart the exporter]\n",
    "only steps, one retried": "[node-n1] Transition FAILED: 0 -> 1 [Try] - no\n"
    "[node-n1] Transition SUCCESS: 0 -> end [Fall back]\n",
    "a login node with a check": healthy() + labelled("login", "%login: [OK] fine"),
}


@pytest.mark.parametrize("log", HEALTHY_FLEETS.values(), ids=HEALTHY_FLEETS)
def test_a_healthy_fleet_has_no_findings(log):
    result = judge(log)
    assert (result["status"], result["findings"]) == ("ok", [])


FAULTS = {
    "seven of eight": (healthy(2) + nvidia("x1", 7), "gpu-missing", "fail"),
    "seven of eight among smaller machines": (
        healthy() + nvidia("h1", 4) + nvidia("h2", 4) + nvidia("x1", 7), "gpu-missing", "fail"),
    "the only one with half as many": (healthy() + nvidia("x1", 4), "gpu-missing", "warn"),
    "seven of eight among as many smaller machines": (
        healthy(2) + nvidia("h1", 4) + nvidia("h2", 4) + nvidia("x1", 7), "gpu-missing", "fail"),
    "a padded tag": (labelled("x1", "%disk: [ FAIL ] full"), "check-failed", "fail"),
    "seven of eight beside a display card": (
        healthy(more=[T4]) + nvidia("x1", 7, more=[T4]), "gpu-missing", "fail"),
    "half of what lspci shows": (nvidia("x1", 4) + lspci("x1", 8), "gpu-missing", "fail"),
    "an older driver": (healthy(2) + nvidia("x1", driver="535.104"), "driver-drift", "warn"),
    "a driver that names the model otherwise": (
        healthy(name=A100) + nvidia("x1", name="A100-SXM4-80GB", driver="460.104"),
        "driver-drift", "warn"),
    "another CUDA": (healthy() + nvidia("x1", cuda="12.2"), "toolkit-drift", "warn"),
    "another ROCm": (amd_one_liner("a1") + amd_one_liner("a2") + amd_one_liner("x1", "6.1.0-82"),
                     "toolkit-drift", "warn"),
    "another banner": (banner("a1", "12.4") + banner("a2", "12.4") + banner("x1", "12.2"),
                       "toolkit-drift", "warn"),
    "ECC errors": (queried("x1", "ecc.errors.uncorrected.volatile.total", "0", "2"), "ecc", "fail"),
    "a pending remap": (queried("x1", "remapped_rows.pending", "Yes"), "row-remap", "fail"),
    "a failed remap": (queried("x1", "remapped_rows.failure", "Yes"), "row-remap", "fail"),
    "a pending retirement": (queried("x1", "retired_pages.pending", "Yes"), "row-remap", "fail"),
    "a reset": (queried("x1", "gpu_recovery_action", "None", "Reset"), "reset-required", "fail"),
    "a narrow link under load": (queried(
        "x1", "utilization.gpu [%], pcie.link.width.current, pcie.link.width.max", "90 %, 8, 16"),
        "pcie-width", "warn"),
    "a narrow link at the power cap": (queried(
        "x1", "clocks_event_reasons.active, pcie.link.width.current, pcie.link.width.max",
        "0x4, 8, 16"), "pcie-width", "warn"),
    "a check that warns": (labelled("x1", "%disk: [WARN] 91% full"), "check-failed", "warn"),
    "a timeout part of the way": (healthy() + nvidia("x1", 3) + "clush: x1: command timeout\n",
                                  "unreachable", "fail"),
    **{f"slowdown {mask}": (queried("x1", "clocks_event_reasons.active", mask), "slowdown", "warn")
       for mask in ("0x8", "0x20", "0x40", "0x80")},
    **{f"Xid {code}": (nvidia("x1") + labelled("x1", f"NVRM: Xid (PCI:0000:17:00): {code}, pid=1"),
                       "xid", "warn" if code in (63, 94, 999) else "fail")
       for code in (48, 64, 74, 79, 95, 119, 120, 140, 63, 94, 999)},
}


@pytest.mark.parametrize("log, rule, severity", FAULTS.values(), ids=FAULTS)
def test_a_fault_is_one_finding_on_its_node(log, rule, severity):
    result = judge(log)
    assert brief(result["findings"]) == [(rule, severity, "x1")]
    assert result["status"] == severity
    assert result["findings"][0]["advice"]


@pytest.fixture(scope="module")
def thousand_nodes(tmp_path_factory):
    path = tmp_path_factory.mktemp("fleet") / "run.csv"
    return path, make_log.write(make_log.Session(1000, seed=7), "csv", path)


def test_findings_name_exactly_the_faulty_nodes_of_a_thousand(thousand_nodes):
    path, truth = thousand_nodes
    nodes = collections.defaultdict(set)
    for row in section("findings", path)["findings"]:
        nodes[row["rule"]].update(row["nodes"])
    assert nodes == {rule: set(names) for rule, names in truth["faults"].items()}


def test_findings_of_a_thousand_nodes_fit_a_screen_beside_their_host_lists(thousand_nodes):
    lines = run("-s", "findings", "--title", "", thousand_nodes[0]).stdout.splitlines()
    words = [line for line in lines if not re.match(r" +\d+ nodes: |Checked: ", line)]
    assert len(words) <= 24 and max(map(len, words)) <= 120


def test_a_shared_row_gives_no_node_another_nodes_figure():
    result = judge(labelled("n1", "%host-a1: [WARN] n1 has 7 links up")
                   + labelled("n2", "%host-b2: [WARN] n2 has 5 links up"))
    assert [row["message"] for row in result["findings"]] == ["* has * links up"]
    assert [row["message"] for row in result["evidence"]] == [
        "n1 has 7 links up (check host-a1)", "n2 has 5 links up (check host-b2)"]


def test_different_checks_with_one_message_keep_their_rows():
    rows = judge(labelled("n1", "%disk: [FAIL] broken", "%fan: [FAIL] broken"))["findings"]
    assert [row["message"] for row in rows] == ["broken (check disk)", "broken (check fan)"]


def test_a_few_nodes_are_listed_with_their_own_evidence():
    column = "ecc.errors.uncorrected.volatile.total"
    text = run(stdin=queried("n1", column, "0", "2") + queried("n2", column, "5", "1")).stdout
    assert "      n1: GPU 1: 2\n      n2: GPU 0: 5; GPU 1: 1\n" in text


def test_a_node_that_showed_no_gpus_is_unknown_and_leaves_the_verdict_alone():
    result = judge(healthy() + labelled("quiet1", "Linux 6.8.0"))
    assert (result["status"], result["summary"]["unknown"]) == ("ok", 1)
    assert brief(result["unknown"]) == [("no-data", "unknown", "quiet1")]


def test_a_list_that_an_unfinished_log_cut_short_has_lost_no_gpu(tmp_path):
    (tmp_path / "empty.log").write_text("")
    cut = nvidia("x1", 7).rpartition("x1: CUDA")[0]
    result = judge(healthy() + cut, "-", tmp_path / "empty.log")
    assert (result["status"], result["findings"]) == ("unknown", [])
    assert found(healthy() + nvidia("x1", 7), "-", tmp_path / "empty.log") == [
        ("gpu-missing", "fail", "x1")]


def test_a_long_host_list_is_not_printed_twice_running():
    old = "".join(nvidia(f"old{i}", driver="535.104", cuda="12.2") for i in range(1, 12))
    text = run("-s", "findings", stdin=healthy(12) + old).stdout
    assert text.count("11 nodes: old[1-11]\n") == text.count("The same 11 nodes\n") == 1


def test_a_check_is_shown_with_its_node_unless_its_name_holds_that():
    log = labelled("n1", "%nvlink: [ERROR] down", "%disk-n1: [OK] a", "%n10-fan: [OK] b", "%[OK] c")
    assert run("-s", "check-results", "--title", "", stdin=log).stdout == (
        "[Check Results]\nn1 nvlink: [ERROR] down\ndisk-n1: [OK] a\nn1 n10-fan: [OK] b\n"
        "n1: [OK] c\n")


def test_a_yaml_directive_is_no_check():
    checks = section("check-results", stdin=labelled("n1", "%YAML 1.1", "%YAML: [OK] valid"))
    assert [row["message"] for row in checks["checks"]] == ["valid"]


def test_the_summary_counts_nodes_that_left_no_trace():
    result = judge(healthy() + nvidia("x1", driver="535.104"), "--expect-nodes", "ok[1-5]")
    assert result["summary"] == {"nodes": 6, "ok": 3, "unknown": 0, "warn": 1, "fail": 2}


def test_an_expected_node_matches_with_and_without_its_domain():
    log = nvidia("a.example.test") + nvidia("b") + nvidia("c.example.test") + nvidia("10.0.0.1")
    assert found(log, "--expect-nodes", "a,b.example.test,c.other.test,10.0.0.2") == [
        ("no-data", "fail", "10.0.0.2", "c.other.test")]


@pytest.mark.parametrize("hosts", ["", "gpu[1-", "gpu[9-1]"])
def test_a_bad_list_of_expected_nodes_is_wrong_usage(hosts):
    assert "expect-nodes" in run("--expect-nodes", hosts, stdin=healthy(), exit=2).stderr


def steps(*outcomes):
    return "".join(f"[node-n1] Transition {outcome}: {i} -> {i + 1} [Step]\n"
                   for i, outcome in enumerate(outcomes)) + "[node-n1] %n1: [OK] fine\n"


def test_a_failed_step_counts_only_without_a_later_success():
    assert found(steps("SUCCESS", "FAILED")) == [("step-failed", "fail", "n1")]
    assert found(steps("FAILED", "SUCCESS")) == []


def test_a_heading_of_the_output_is_not_given_as_a_steps_cause():
    log = "[node-n1] Transition FAILED: 0 -> end [Probe] - ===== GPU INFO =====\n"
    assert [row["message"] for row in judge(log)["findings"]] == ["step 0 -> end [Probe] failed"]


def test_a_failure_that_the_playbook_ignored_is_no_finding():
    play = ('PLAY [all] ***\n\nTASK [Try] ***\n'
            'fatal: [n1]: FAILED! => {"msg": "no"}\n')
    assert ("step-failed", "fail", "n1") in found(play)
    assert found(play + "...ignoring\n") == []


def test_a_groups_failed_step_names_no_node():
    log = "".join(f"2026-01-30T10:00:00+09:00 {row}\n" for row in (
        "INFO node-n1 [stdout] [node-n1] %n1: [OK] fine",
        "WARN nodeGroup [1 -> 2] Transition FAILED: 1 -> 2 [Collect] - no inventory"))
    result = judge(log)
    assert brief(result["findings"]) == [("step-failed", "fail")]
    assert (result["status"], result["summary"]["ok"]) == ("fail", 1)


def test_every_rule_is_listed_and_documented():
    listed = set(re.findall(r"^([a-z][a-z-]+) ", run("list", "rules").stdout, re.M))
    table = (ROOT / "docs/findings.md").read_text().split("## Rules")[1].split("\n\nHow")[0]
    documented = {name for line in table.splitlines() if line.startswith("| `")
                  for name in re.findall(r"`([a-z-]+)`", line.split("|")[1])}
    assert listed == documented and len(listed) >= 18


def test_the_fleet_folds_equal_nodes_and_keeps_unknown_apart_from_none():
    log = (healthy() + nvidia("mixed", 2, more=[T4]) + labelled("bad", "No devices were found")
           + labelled("cpu", "GPU INFO:", "03:00.0 VGA compatible controller: ASPEED Technology"))
    fleet = section("fleet", stdin=log)
    assert [(g["nodes"], g["name"], g["gpus_per_node"]) for g in fleet["groups"]] == [
        (["ok1", "ok2", "ok3"], H100, 8), (["mixed"], H100, 2), (["mixed"], T4, 1)]
    assert (fleet["without_gpus"], fleet["unknown"]) == (["cpu"], ["bad"])
    assert f"ok[1-3]  8 x {H100}, 550.54.15, CUDA 12.4\n" in run("fleet", stdin=log).stdout


def test_two_groups_of_the_fleet_never_read_alike():
    text = run("fleet", stdin=amd_one_liner("a1") + amd_one_liner("a2", "6.1.0-82")).stdout
    assert "ROCm 6.1.2-119" in text and "ROCm 6.1.0-82" in text


def test_groups_that_differ_only_in_memory_show_it():
    log = "".join(labelled(node, "GPU INFO:", f"NVIDIA A40, {mib} MiB, 550.54.15, 8.6")
                  for node, mib in (("a1", 46068), ("a2", 49140)))
    assert run("fleet", stdin=log + healthy(1)).stdout.splitlines()[1:] == [
        "a1   1 x NVIDIA A40 (45GB), 550.54.15", "a2   1 x NVIDIA A40 (48GB), 550.54.15",
        f"ok1  8 x {H100}, 550.54.15, CUDA 12.4"]


def test_a_node_that_was_cut_off_is_not_folded_with_smaller_machines():
    log = nvidia("h1", 4) + nvidia("h2", 4) + "clush: h2: command timeout\n"
    whole, cut = run("fleet", stdin=log).stdout.splitlines()[1:]
    assert cut == whole.replace("h1", "h2") + " (or more: the list is not whole)"


def test_slurms_output_alone_gets_no_findings_section():
    sections = report(stdin="NodeName=n1 CPUAlloc=0 CPUTot=8 RealMemory=64000 AllocMem=0 "
                            "Gres=gpu:4 State=IDLE Partitions=main\n")["sections"]
    assert "cluster" in sections and not {"findings", "fleet"} & set(sections)


def exporter(node, **readings):
    labels = f'gpu="0",UUID="GPU-{node}",modelName="{H100}",Hostname="{node}"'
    return "".join(f"DCGM_FI_DEV_{name}{{{labels}}} {value}\n" for name, value in readings.items())


def test_an_exporters_node_needs_no_probe_and_its_xid_counts(tmp_path):
    (tmp_path / "metrics").write_text(exporter("e1", GPU_UTIL=50, XID_ERRORS=0)
                                      + exporter("e2", GPU_UTIL=0, XID_ERRORS=79))
    result = judge(healthy(), "-", tmp_path / "metrics")
    assert (brief(result["findings"]), result["unknown"]) == ([("xid", "fail", "e2")], [])


@pytest.mark.parametrize("metric, rule", [
    ("ECC_DBE_VOL_TOTAL", "ecc"), ("ROW_REMAP_FAILURE", "row-remap"),
    ("ROW_REMAP_PENDING", "row-remap")])
def test_an_exporters_fault_goes_under_the_rule_of_its_kind(metric, rule):
    assert found(exporter("e1", GPU_UTIL=0, **{metric: 1})) == [(rule, "fail", "e1")]


def test_a_healthy_exporter_alone_gets_no_findings_section():
    whole = report(stdin=exporter("e1", GPU_UTIL=50))
    assert whole["status"] == "ok" and not {"findings", "fleet"} & set(whole["sections"])


def test_an_exporters_other_fault_fails_its_node():
    metrics = 'gpu_health{gpu_id="0",hostname="amd1",card_model="MI300X",serial_number="1"} 0\n'
    assert found(metrics) == [("gpu-fault", "fail", "amd1")]


def test_a_doubt_whose_nodes_have_a_finding_and_an_earlier_doubt_waits_for_both():
    row = "NVIDIA A40, 46068 MiB, 550.54.15"
    log = labelled("a1", "GPU INFO:", row, "%disk: [WARN] full")
    log += "".join(labelled(node, "GPU INFO:", row, row[:-7]) for node in ("b1", "c1", "d1"))
    log += "clush: a1: exited with exit code 1\nclush: b1: exited with exit code 1\n"
    told = run("-s", "findings", stdin=log).stdout.split("its command ended badly")[1]
    assert "Next: Mend these nodes' other findings first." in told


def test_a_repeated_row_reads_the_same_among_another_nodes_rows():
    def rows(node, count):
        return labelled(node, *["NVIDIA A40,\t46068 MiB,\t550.54.15"] * count)
    together, in_turns = rows("a1", 3) + rows("a2", 3), (rows("a1", 1) + rows("a2", 1)) * 3
    for log in (together, in_turns):
        assert run("fleet", stdin=log).stdout.splitlines()[1:] == [
            "a[1-2]  3 x NVIDIA A40, 550.54.15"]
