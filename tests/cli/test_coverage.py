"""What was checked, what makes a node unknown, and the net under unknown tools."""
import pytest
from support.fleet import A100, H100, brief, healthy, judge, labelled, nvidia, queried
from support.program import FIXTURES, report, run, section

ECC = "ecc.errors.uncorrected.volatile.total"
BARE = f"GPU INFO:\n{H100}, 81559 MiB, 580.95.05, 9.0\nCUDA_VERSION: 12.8\n"
LITTLE = ("Checked: GPUs. Not in the log: ECC, row remaps, clocks, PCIe, kernel log, NVLink, "
          "fabric, network, checks.")
DENIED = "dmesg: read kernel buffer failed: Operation not permitted"
BOOT_LOG = [
    "[    0.000000] Command line: BOOT_IMAGE=/vmlinuz ro panic=30 oops=panic_on_warn",
    "[    0.011002] Scanning for low memory corruption every 60 seconds",
    "[    0.512311] acpi PNP0A08:00: _OSC failed (AE_ERROR); disabling ASPM",
    "[    1.100231] ERST: Error Record Serialization Table (ERST) support is initialized.",
    "[    1.200873] RAS: Correctable Errors collector initialized.",
    "[    3.900112] ast 0000:03:00.0: [drm] Registered 1 planes with drm panic",
    "[    5.000417] nvidia: module verification failed: signature missing - tainting kernel",
    "[    5.300999] i915 0000:00:02.0: [drm] *ERROR* Failed to load the DMC firmware",
    "[    6.000123] systemd-journald[801]: File system.journal corrupted or uncleanly shut down",
]


def with_ecc(*nodes):
    return "".join(queried(node, ECC, "0", "0") for node in nodes)


def areas(log, *args):
    return {row["area"]: (row["checked"], row["unread"])
            for row in section("coverage", *args, stdin=log)["areas"]}


def unknown(log, *args):
    found = judge(log, *args)
    assert found["findings"] == []
    return sorted({node for row in found["unknown"] for node in row["nodes"]}), found["status"]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "junit", "prometheus"])
def test_a_bare_log_is_ok_and_says_once_how_little_that_covers(form):
    assert run("-f", form, "--fail-on", "warn", stdin=BARE).stdout.count(LITTLE) == 1


def test_the_line_follows_the_verdict_and_counts_what_only_some_nodes_show():
    log = queried("a1", ECC, "0") + nvidia("b1", name=A100) + labelled("b1", DENIED)
    lines = run("-s", "findings", "--title", "", stdin=log).stdout.splitlines()
    assert lines[1].startswith("UNKNOWN") and lines[2].startswith(
        "Checked: GPUs, ECC (1 of 2 nodes). Unread: kernel log (1 of 2 nodes). Not in the log: row")
    assert areas(log)["kernel-log"] == (0, ["b1"]) and areas(log)["gpus"] == (2, [])


def test_each_input_says_what_it_was_taken_for_and_how_much_was_understood(tmp_path):
    (tmp_path / "a").write_text(BARE + "up 4 days\n")
    (tmp_path / "b").write_text(nvidia("n1", 2) + labelled("n1", "hello", "world"))
    inputs = section("coverage", "a", "b", FIXTURES / "engine/lab.sqlite", cwd=tmp_path)["inputs"]
    assert [tuple(row.values()) for row in inputs[:2]] == [
        ("a", "plain", 4, 3), ("b", "clush", 6, 4)]
    assert inputs[2]["format"] == "log-table" and inputs[2]["lines_read"] > 0


HEADER = f"index, name, {ECC}, remapped_rows.pending"
UNREAD = {
    "a denied kernel log": [f"{H100}, 81559 MiB", DENIED],
    "a denied query": [HEADER, *[f"{i}, {H100}, [Insufficient Permissions], No" for i in (0, 1)]],
    "a header with no row": [f"{H100}, 81559 MiB", HEADER],
    "a cut row": [HEADER, f"0, {H100}, 0, No", f"1, {H100}"],
    "a cut flag": [HEADER, f"0, {H100}, 0, No", f"1, {H100}, 0, Ye"],
    "a lost row": [f"{H100}, 81559 MiB"] * 2 + [HEADER, f"0, {H100}, 0, No"],
    "a wrapped header": [HEADER[:30], HEADER[30:], f"0, {H100}, 4, No"],
    "a retyped header": ["index, name, memory.total, ECC Errors", f"0, {H100}, 81559 MiB, 4"],
    "a cut Xid": [f"{H100}, 81559 MiB", "[  301.551902] NVRM: Xid (PCI:0000:17:00): 13"],
}


@pytest.mark.parametrize("lines", UNREAD.values(), ids=UNREAD)
def test_what_was_attempted_but_unread_is_unknown_and_says_how_to_mend_it(lines):
    whole = report("--fail-on", "fail", stdin=labelled("n1", "GPU INFO:", *lines), exit=1)
    rows = whole["sections"]["findings"]["unknown"]
    assert (whole["status"], whole["complete"]) == ("unknown", False)
    assert rows and all(row["nodes"] == ["n1"] and row["advice"] for row in rows)


@pytest.mark.parametrize("log", [
    with_ecc("n1", "n2") + queried("n3", ECC, "0", "[Insufficient Permissions]"),
    "".join(queried(f"n{i}", ECC, cell) for i, cell in enumerate(["0", "0", "[N/A]"])),
    with_ecc("n1", "n2", "n3") + nvidia("other", name=A100),
    nvidia("n1") + labelled("n1", DENIED, "Mar  9 04:11:02 n1 kernel: Linux version 6.8.0"),
    healthy() + "".join(labelled(f"ok{i}", "[1.000000] NVRM: Xid (PCI:0000:17:00): 13, pid=1")
                        for i in (1, 2)),
], ids=["one denied cell", "one placeholder", "another model", "the journal after dmesg",
        "a kernel log that was searched"])
def test_these_hide_nothing(log):
    assert unknown(log) == ([], "ok")


def test_a_node_that_lacks_what_its_peers_have_is_unknown_unless_that_is_waived():
    log = with_ecc("n1", "n2") + nvidia("n3", 2)
    assert unknown(log) == (["n3"], "unknown")
    assert unknown(log, "--optional", "ecc") == ([], "ok")
    assert report("nodes", stdin=log)["sections"]["nodes"]["nodes"][0]["action"] == "rerun"


def test_a_node_named_like_those_with_gpus_must_show_its_own():
    assert unknown(healthy() + labelled("ok4", "%disk: [OK] fine")) == (["ok4"], "unknown")


def test_require_and_optional_come_from_flags_and_per_host_from_the_policy(tmp_path):
    log = nvidia("a1") + nvidia("b1") + labelled("b1", DENIED)
    policy = tmp_path / "policy"
    assert unknown(log, "--optional", "kernel-log") == ([], "ok")
    assert unknown(log, "--optional", "kernel-log", "--require", "ECC, pcie")[0] == ["a1", "b1"]
    policy.write_text("require: [ecc]\nnodes:\n- {hosts: b1, optional: [ecc, kernel-log]}\n")
    assert unknown(log, "--policy", policy) == (["a1"], "unknown")
    assert unknown(log, "--policy", policy, "--optional", "ecc") == ([], "ok")
    policy.write_text("nodes:\n- require: eec\n")
    refusal = run("--policy", policy, stdin=log, exit=2).stderr
    assert "policy:2: require: 'eec' is no area" in refusal


@pytest.mark.parametrize("args", [["--require", "eec"], ["--optional", ""],
                                  ["--require", "ecc", "--optional", "ecc"]])
def test_a_mistake_in_the_areas_is_refused(args):
    assert "area" in run(*args, stdin=BARE, exit=2).stderr


@pytest.mark.parametrize("line", [
    "accel0: FATAL: device did not come out of reset", "psu2 is faulty",
    "DIMM B2: 3 uncorrectable errors", "link errors: 12", "fatal=0 uncorrectable=3",
    "selftest: FAILED", "Kernel panic - not syncing", "raid md0 (degraded)",
    "[  812.000111] blk_update_request: I/O error, dev sda, sector 2048"])
def test_a_line_that_sounds_like_a_fault_on_a_few_nodes_is_quoted(line):
    [row] = judge(healthy() + labelled("ok2", line))["findings"]
    assert brief([row]) == [("unusual-output", "warn", "ok2")]
    assert row["message"] == line.removeprefix("[  812.000111] ")


@pytest.mark.parametrize("line", [
    "errors: 0", "No fatal errors found", "0 uncorrectable errors", "Uncorrectable errors: 0",
    "fatal=0 uncorrectable=0", "Uncorrectable ECC : N/A", "kernel.panic = 10", "FAILED: 0",
    "DevSta: CorrErr- NonFatalErr- Fatal-", "X11 forwarding request failed", "default: on",
    "12 passed, 0 FAILED", "degraded: false", "a non-fatal notice", "ERROR_COUNT=0"])
def test_a_line_that_only_has_such_a_word_raises_nothing(line):
    assert judge(healthy() + labelled("ok2", line))["findings"] == []


def test_a_clean_boot_log_raises_nothing():
    assert judge(healthy() + labelled("ok2", *BOOT_LOG))["findings"] == []


def test_what_most_nodes_print_is_usual_whatever_its_stamp_and_figures():
    log = healthy() + labelled("ok1", "[    9.000001] fan 1 on ok1 is degraded") + labelled(
        "ok2", "[Mon Mar  9 04:11:02 2026] fan 22 on ok2 is degraded")
    assert judge(log)["findings"] == []


def test_a_line_that_a_rule_of_the_policy_takes_is_told_once(tmp_path):
    (tmp_path / "p").write_text(
        "rules:\n- {name: psu, pattern: faulty, severity: fail, message: x}")
    found = judge(healthy() + labelled("ok2", "psu2 is faulty"), "--policy", tmp_path / "p")
    assert brief(found["findings"]) == [("psu", "fail", "ok2")]


def test_with_fewer_nodes_coverage_lists_such_lines():
    log = healthy(2) + labelled("ok2", "psu2 is faulty")
    whole = report(stdin=log)
    [row] = whole["sections"]["coverage"]["unusual_lines"]
    assert (whole["status"], row["node"], row["text"]) == ("ok", "ok2", "psu2 is faulty")
    assert "psu2 is faulty" in run(stdin=log).stdout
    assert "[Coverage]" not in run(stdin=healthy(2)).stdout


@pytest.mark.parametrize("args", [
    ["--partition", "gpu"], ["--segment", "4"], ["--window", "24h"],
    ["-s", "fleet", "--cluster", "east"],
    ["-s", "findings", "--state", "idle"], ["--session", "3"], ["--schema", "logs"],
    ["--node", "n9"], ["--date-order", "dmy"], ["--since", "2026-01-01"],
    ["--prometheus-tenant", "a"], ["--h2-jar", FIXTURES / "README.md"], ["--color", "always"],
], ids=lambda args: args[-2])
def test_a_flag_that_can_have_no_effect_warns_once(args):
    [warning] = report(*args, stdin=healthy())["warnings"]
    assert warning["message"].startswith(f"{args[-2]} has no effect: ")


def test_a_flag_that_has_an_effect_does_not_warn():
    slurm = FIXTURES / "cluster/slurm-22.05/node-d.txt"
    assert report("--partition", "gpu", slurm)["warnings"] == []
    assert report("--node", "n9", stdin=BARE)["warnings"] == []
    whole = report("--model", "H100", stdin=healthy())
    assert "inventory" in whole["sections"] and whole["warnings"] == []


@pytest.mark.parametrize("peers, args", [("n1 n2 n3", []), ("n1", ["--expect-nodes", "n[1,9]"])])
def test_a_node_that_printed_only_an_error_is_unknown_where_none_lists_gpus(peers, args):
    log = "".join(labelled(node, "[    0.100000] Linux version 6.8") for node in peers.split())
    assert unknown(log + labelled("n9", "sudo: a password is required"), *args) == (
        ["n9"], "unknown")


@pytest.mark.parametrize("line", ["GPU 0 fatal error", "Fan 0 faulty", "fatal error on device 0",
                                  "uncorrectable_errors=5", "DIMM_A1 status=FATAL_ERROR"])
def test_a_devices_number_is_no_count_of_zero(line):
    log = nvidia("n1") + nvidia("n2") + nvidia("n3") + labelled("n3", line)
    assert [row["message"] for row in judge(log)["findings"]] == [line]
