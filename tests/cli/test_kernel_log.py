"""The kernel log: its prefixes, the catalog of its messages, and what each Xid means."""
import pytest
from support.fleet import brief, judge, labelled, queried
from support.program import FIXTURES, report

XID = "NVRM: Xid (PCI:0000:3a:00): "
FALLEN = XID + "79, pid=1, GPU has fallen off the bus."
RECOVERY = XID + "154, GPU recovery action changed from "
SXID = "nvidia-nvswitch0: SXid (PCI:0000:05:00.0): 12028, "
AMDGPU = "amdgpu 0000:3a:00.0: amdgpu: "
FATAL_AER = "PCIe Bus Error: severity=Uncorrected (Fatal), type=Inaccessible"
TWO_GPUS = queried("n1", "pci.bus_id", "00000000:17:00.0", "00000000:3A:00.0")
WHEN = "2026-03-09T04:11:02Z"
PREFIXES = {
    "[  301.551902] ": None,
    "[90211.104000] ": None,
    "[  301.551902 <    0.000012>] ": None,
    "[  +0.000002] ": None,
    "<4>[  301.551902] ": None,
    "4,3964,301551902,-;": None,
    "kern  :warn  : [  301.551902] ": None,
    "Mar  9 04:11:02 n1 kernel: ": None,
    "[Mon Mar  9 04:11:02 2026] ": WHEN,
    "2026-03-09T05:11:02,118203+01:00 ": WHEN,
    "kern  :err   : 2026-03-09T04:11:02,118203+00:00 ": WHEN,
    "kern: warning: [2026-03-09T04:11:02.118202114Z]: ": WHEN,
    "2026-03-08T23:11:02-0500 n1 kernel: ": WHEN,
}


def on_n1(*lines):
    return judge(TWO_GPUS + labelled("n1", *lines))


def messages(*lines):
    return [row["message"] for row in on_n1(*lines)["evidence"]]


@pytest.mark.parametrize("prefix", PREFIXES)
def test_an_event_has_its_gpu_and_its_own_time_behind_any_prefix(prefix):
    [row] = on_n1(prefix + FALLEN)["evidence"]
    assert (row["rule"], row["subject"], row["time"]) == ("xid", "gpu1", PREFIXES[prefix])


@pytest.mark.parametrize("prefix", PREFIXES)
def test_a_clean_log_is_a_clean_result(prefix):
    log = f"{prefix}pcieport 0000:00:01.0: AER: enabled with IRQ 24\n"
    assert report("--node", "n1", stdin=log)["status"] == "ok"


@pytest.mark.parametrize("stamp, time", [("Mar  9 04:11:02", WHEN),
                                         ("Dec 31 23:00:00", "2025-12-31T23:00:00Z")])
def test_syslogs_date_takes_the_year_of_the_collection(stamp, time):
    found = on_n1("GPUREPORT_TIME: 2026-03-10T02:00:00Z", f"{stamp} n1 kernel: {FALLEN}")
    assert [row["time"] for row in found["evidence"]] == [time]


@pytest.mark.parametrize("prefixes, times", [
    (["[  301.551902] ", "[  301.551903] "], ", 2 times"),
    (["", ""], ", 2 times"),
    (["[  301.551902] ", "4,3964,301551902,-;", "Mar  9 04:11:02 n1 kernel: [  301.551902] "], ""),
    (["2026-03-09T05:11:02,118203+01:00 ", "2026-03-09T04:11:02+0000 n1 kernel: "], ""),
])
def test_repeats_are_counted_but_a_line_read_twice_is_not(prefixes, times):
    echo = "[  301.551910] NVRM: GPU 0000:3a:00.0: GPU has fallen off the bus."
    assert messages(*(prefix + FALLEN for prefix in prefixes), echo) == [
        f"Xid 79: the GPU has fallen off the bus (GPU 1 [0000:3a:00]{times})"]


@pytest.mark.parametrize("lines, expected", [
    ([XID + "8, x", XID + "69, x", XID + "106, x", XID + "109, x", XID + "131, x"], None),
    ([XID + "46, x"], ("xid", "fail")),
    ([XID + "92, x"], ("xid", "warn")),
    ([XID + "145, RLW Nonfatal XC0"], ("xid", "warn")),
    ([XID + "145, RLW Fatal XC1", XID + "145, RLW Nonfatal XC0"], ("xid", "fail")),
    ([RECOVERY + "0x0 (None) to 0x4 (Drain and Reset)"], ("xid", "fail")),
    ([RECOVERY + "0x0 (None) to 0x1 (GPU Reset Required)",
      RECOVERY + "0x1 (GPU Reset Required) to 0x0 (None)"], None),
    ([XID + "45, pid=1, channel 0x8 caused by previous Xid 31"], None),
    (["[ 1.000001] " + XID + "45, pid=1, channel 0x8 caused by previous Xid 95"], ("xid", "fail")),
    ([SXID + "Non-fatal, Link 3", SXID + "Severity 0 Engine", SXID + "Data {0}"], ("sxid", "warn")),
    ([SXID + "Fatal, Link 3", SXID + "Data {0}"], ("sxid", "fail")),
    (["NVRM: RmInitAdapter failed! (0x26:0xffff:1266)"], ("kernel-error", "fail")),
    (["nvidia 0000:99:00.0: " + FATAL_AER], ("kernel-error", "fail")),
    (["vfio-pci 0000:3a:00.0: " + FATAL_AER], ("kernel-error", "fail")),
    (["pcieport 0000:39:01.0: AER: Uncorrectable (Fatal) error message received from 0000:3a:00.0"],
     ("kernel-error", "fail")),
    (["nvme 0000:c1:00.0: " + FATAL_AER], None),
    (["nvidia 0000:3a:00.0: PCIe Bus Error: severity=Corrected, type=Physical Layer"], None),
    ([AMDGPU + "{1}2 uncorrectable hardware errors detected in umc"], ("kernel-error", "fail")),
    ([AMDGPU + "0 uncorrectable hardware errors detected in umc block",
      AMDGPU + "3 correctable hardware errors detected in umc block"], None),
    ([AMDGPU + "GPU reset begin!", AMDGPU + "GPU reset(1) succeeded!"], ("kernel-error", "warn")),
    ([AMDGPU + "GPU reset(2) failed", AMDGPU + "GPU reset end with ret = -62"],
     ("kernel-error", "fail")),
])
def test_the_catalog(lines, expected):
    assert brief(on_n1(*lines)["findings"]) == ([(*expected, "n1")] if expected else [])


def test_a_denied_log_is_not_a_clean_one():
    assert on_n1("dmesg: read kernel buffer failed: Operation not permitted")["status"] == "unknown"


def test_the_policy_sets_a_codes_severity_over_its_rules(tmp_path):
    policy = tmp_path / "policy.yaml"
    policy.write_text("severity: {xid: warn, xid-109: fail, xid-79: off, sxid-12028: off}\n")
    log = labelled("n1", XID + "109, x") + labelled("n2", FALLEN, SXID + "Fatal") + labelled(
        "n3", XID + "48, x", XID + "13, x")
    assert brief(judge(log, "--policy", policy)["findings"]) == [
        ("xid", "fail", "n1"), ("xid", "warn", "n3")]


def test_a_gpu_with_a_fatal_error_is_a_fault_in_the_inventory():
    gpus = report("inventory", FIXTURES / "findings/kernel.log")["sections"]["inventory"]["gpus"]
    assert [gpu["state"] == "fault" for gpu in gpus if gpu["node"] == "gpu01"] == [False, True]
