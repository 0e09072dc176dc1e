"""gpureport diff, between two logs and between two sessions."""
import json

import pytest
from support.fleet import A100, H100, banner, brief, healthy, labelled, lspci, nvidia, queried
from support.program import FIXTURES, run

MONDAY, TUESDAY = FIXTURES / "findings/monday.log", FIXTURES / "findings/tuesday.log"
UUID = [f"GPU-36f675cc-81e7-4ef5-e8e2-5d940ed9047{i}" for i in range(3)]
ECC = "ecc.errors.uncorrected.volatile.total"
DOWN = ("x1: ssh: connect to host x1 port 22: No route to host\n"
        "clush: x1: exited with exit code 255\n")


def compare(*args):
    whole = json.loads(run("diff", "-f", "json", *args).stdout)
    result = {**whole, **whole["sections"]["changes"]}
    return {**result, "changes": [tuple(row.values())[:4] for row in result["changes"]]}


@pytest.fixture(name="diff")
def diff_of_logs(tmp_path):
    def diff(old, new, *args):
        (tmp_path / "old.log").write_text(old)
        (tmp_path / "new.log").write_text(new)
        return compare(*args, tmp_path / "old.log", tmp_path / "new.log")
    return diff


@pytest.mark.parametrize("old, new, changes", [
    (nvidia("x1"), nvidia("x1", name=A100), [("x1", "model", H100, A100)]),
    (nvidia("x1"), nvidia("x1", cuda="12.6"), [("x1", "toolkit", "CUDA 12.4", "CUDA 12.6")]),
    (queried("x1", "uuid", UUID[0], UUID[1]), queried("x1", "uuid", UUID[0], UUID[2]),
     [("x1", "gpu-replaced", UUID[1], UUID[2])]),
    (queried("x1", "uuid", UUID[0], UUID[1]), queried("x1", "uuid", UUID[1]),
     [("x1", "gpu-count", "2", "1")]),
    (queried("x1", "uuid", UUID[0], UUID[1]), queried("x1", "uuid", UUID[1], UUID[0]), []),
    (nvidia("x1"), labelled("x1", "No devices were found"), []),
    (nvidia("x1"), DOWN, []),
    (nvidia("x1"), lspci("x1", 8), []),
    (nvidia("x1", 1, cuda="12.2"), banner("x1", "12.4"), [])], ids=lambda _: "")
def test_a_change_is_between_two_known_values(diff, old, new, changes):
    assert diff(old, new)["changes"] == changes


def test_fail_on_applies_to_what_is_new():
    run("diff", "--fail-on", "fail", MONDAY, TUESDAY, exit=1)
    run("diff", "--fail-on", "warn", TUESDAY, TUESDAY)
    assert brief(compare(TUESDAY, MONDAY)["resolved_findings"]) == [
        ("gpu-missing", "fail", "n02"), ("driver-drift", "warn", "n03")]


def test_a_finding_is_new_only_on_the_nodes_that_did_not_have_it(diff):
    result = diff(healthy() + nvidia("x1", 7) + nvidia("y"),
                  healthy() + nvidia("x1", 7) + nvidia("y", 7))
    assert brief(result["new_findings"]) == [("gpu-missing", "fail", "y")]


@pytest.mark.parametrize("old, new, status", [
    (nvidia("x1", 7), nvidia("x1", 6), "fail"), (nvidia("x1", 6), nvidia("x1", 7), "ok"),
    ("x1: %heat: [WARN] 85 C\n", "x1: %heat: [WARN] 87 C\n", "ok"),
    ("x1: %heat: [WARN] 85 C\n", "x1: %heat: [FAIL] 99 C\n", "fail"),
    (DOWN, DOWN, "ok"), (nvidia("x1"), "x1: Linux 6.8.0\n", "unknown")], ids=lambda _: "")
def test_a_finding_that_lasts_is_new_only_if_it_got_worse(diff, old, new, status):
    result = diff(healthy() + old, healthy() + new)
    assert (result["status"], result["resolved_findings"]) == (status, [])


@pytest.mark.parametrize("old, new, resolved", [
    (queried("x1", ECC, "2"), queried("x1", ECC, "0"), ["ecc"]),
    (queried("x1", ECC, "2"), nvidia("x1", 1), []),
    (queried("x1", ECC, "2"), DOWN, []),
    (queried("x1", ECC, "2"), "", []),
    (nvidia("x1") + "x1: %disk: [FAIL] full\n", nvidia("x1") + "x1: %disk: [OK] 5%\n",
     ["check-failed"]),
    (nvidia("x1") + "x1: %disk: [FAIL] full\n", nvidia("x1"), []),
    (DOWN, nvidia("x1"), ["unreachable"])], ids=lambda _: "")
def test_a_finding_is_resolved_only_by_a_run_that_could_have_shown_it(diff, old, new, resolved):
    rows = diff(healthy() + old, healthy() + new)["resolved_findings"]
    assert [row["rule"] for row in rows] == resolved


def test_an_expected_node_that_is_gone_fails(diff):
    assert diff(healthy(3), healthy(2), "--expect-nodes", "ok[1-3]")["status"] == "fail"


def test_two_outputs_of_one_machine_are_one_node(diff):
    assert diff(f"GPU INFO:\n{H100}, 81559 MiB, 550.104, 9.0\n",
                f"GPU INFO:\n{H100}, 81559 MiB, 570.104, 9.0\n")["changes"] == [
        ("node", "driver", "550.104", "570.104")]


def test_a_rollout_is_one_line(tmp_path):
    (tmp_path / "old.log").write_text(healthy(40))
    text = run("diff", tmp_path / "old.log", "-", stdin=healthy(40, driver="570.104")).stdout
    assert text.splitlines()[-1] == "driver        ok[1-40]: 550.54.15 -> 570.104"


def test_a_database_gives_its_last_two_sessions_unless_told_otherwise(tmp_path):
    database = tmp_path / "fleet.db"
    run("ingest", "--db", database, stdin=nvidia("x1", driver="535.104"))
    assert run("diff", database, exit=3).stderr
    for driver in ("550.104", "570.104"):
        run("ingest", "--db", database, stdin=nvidia("x1", driver=driver))
    for args, old, new in [([database], "550.104", "570.104"),
                           (["--db", database], "550.104", "570.104"),
                           (["--old", 1, database], "535.104", "570.104"),
                           (["--old", 1, "--new", 2, database], "535.104", "550.104")]:
        assert compare(*args)["changes"] == [("x1", "driver", old, new)]
    assert "--old" in run("diff", "--new", 2, database, exit=2).stderr


@pytest.mark.parametrize("args", [
    [], [MONDAY], ["-"], [MONDAY, TUESDAY, MONDAY], ["-", "-"], ["--session", 1, MONDAY, TUESDAY]])
def test_anything_but_two_runs_is_wrong_usage(args):
    assert run("diff", *args, exit=2).stderr


def exported(count):
    return "".join(f'DCGM_FI_DEV_GPU_UTIL{{gpu="{i}",UUID="{UUID[i]}",Hostname="x1"}} 50\n'
                   for i in range(count))


@pytest.mark.parametrize("old, new", [
    (nvidia("x1", 8), nvidia("x1", 4)), (healthy() + nvidia("x1", 7), healthy() + nvidia("x1", 4)),
    (healthy() + nvidia("x1", 7), nvidia("x1", 6)), (exported(2), exported(1))], ids=lambda _: "")
def test_fewer_gpus_than_before_are_a_new_finding(diff, old, new):
    result = diff(old, new)
    assert brief(result["new_findings"]) == [("gpu-missing", "fail", "x1")]
    assert (result["status"], result["resolved_findings"]) == ("fail", [])


XID = "[ 301.551902] NVRM: Xid (PCI:0000:17:00): 48, pid=1"
DISK = nvidia("x1") + labelled("x1", "%disk: [FAIL] full")


@pytest.mark.parametrize("old, unchecked, checked", [
    (DISK, nvidia("x1") + labelled("x1", "%ib: [OK] up", "%disk: [SKIP] no tool"),
     labelled("x1", "%disk: [OK] fine")),
    (queried("x1", ECC, "0", "4"), queried("x1", ECC, "0", "[N/A]"), queried("x1", ECC, "0", "0")),
    (nvidia("x1") + labelled("x1", XID), nvidia("x1"),
     nvidia("x1") + labelled("x1", "[    0.000000] Linux version 6.8.0")),
    (healthy() + nvidia("x1", 7), nvidia("x1", 7), nvidia("x1", 8)),
    (healthy() + nvidia("x1", cuda="12.1"), healthy() + nvidia("x1", cuda="N/A"),
     healthy() + nvidia("x1")),
], ids=["check", "ecc", "xid", "count", "toolkit"])
def test_only_a_run_that_checked_it_resolves_a_finding(diff, old, unchecked, checked):
    assert diff(old, unchecked)["resolved_findings"] == []
    assert len(diff(old, checked)["resolved_findings"]) == 1


def test_a_rising_count_of_errors_is_a_change(diff):
    corrected = "ecc.errors.corrected.volatile.total"
    assert diff(queried("x1", corrected, "5", "9"), queried("x1", corrected, "80", "0"))[
        "changes"] == [("x1", "ecc_corrected", "5", "80")]
    once = nvidia("x1") + labelled("x1", XID)
    assert diff(once, once + labelled("x1", XID.replace("301", "902")))["changes"] == [
        ("x1", "xid", "1", "2")]


def test_it_says_which_two_runs_are_compared():
    assert [(row["run"], row["inputs"]) for row in compare(MONDAY, TUESDAY)["runs"]] == [
        ("older", [str(MONDAY)]), ("newer", [str(TUESDAY)])]
    text = run("diff", MONDAY, TUESDAY).stdout
    assert f"The older run: {MONDAY}\nThe newer run: {TUESDAY}\n" in text
