"""The newer observation wins, in any order of inputs."""
import itertools
import random
from datetime import datetime, timedelta

import pytest
from support.fleet import H100, brief, judge, labelled, nvidia
from support.program import report, run

NOON = datetime(2026, 3, 9, 12)


def collected(node, hours=0, ecc=0, gpus=2, more=(), whole=True, failure=None):
    rows = [f"{H100}, 81559 MiB, 580.95.05, 9.0"] * gpus
    if ecc is not None:
        rows += ["index, uuid, ecc.errors.uncorrected.volatile.total"]
        rows += [f"{i}, GPU-{node[1:]:0>8}-0000-0000-0000-{i:012}, {ecc}" for i in range(gpus)]
    return labelled(
        node, "===== GPU INFO =====", f"GPUREPORT_NODE: {node}", "GPUREPORT_FORMAT: 1",
        f"GPUREPORT_TIME: {(NOON + timedelta(hours=hours)).isoformat()}+00:00",
        *([failure] if failure else rows), *more, *["GPUREPORT_END: complete"] * whole)


def down(node):
    return (f"{node}: ssh: connect to host {node} port 22: No route to host\n"
            f"clush: {node}: exited with exit code 255\n")


@pytest.fixture(name="files")
def files_of_logs(tmp_path):
    def files(*logs):
        for i, log in enumerate(logs):
            (tmp_path / f"{i}.log").write_text(log)
        return [tmp_path / f"{i}.log" for i in range(len(logs))]
    return files


def test_the_report_shows_the_earliest_time_of_what_it_holds():
    log = collected("n1", 1) + collected("n2")
    assert report(stdin=log)["run"]["collected_at"] == "2026-03-09T12:00:00Z"
    for form in "text", "markdown":
        assert "Collected: 2026-03-09T12:00:00Z" in run("-f", form, stdin=log).stdout
    assert report(stdin=nvidia("n1"))["run"]["collected_at"] is None


@pytest.mark.parametrize("old, new, found", [
    (collected("n1", -168), collected("n1", ecc=3), [("ecc", "fail", "n1")]),
    (collected("n1", -1, ecc=3), collected("n1"), []),
    (collected("n1", -1, ecc=3), collected("n1", ecc=None), [("ecc", "fail", "n1")]),
    (collected("n1", -48, ecc=3), collected("n1", ecc=None), []),
    (collected("n1", -1, whole=False), collected("n1"), []),
    (collected("n1", -1), collected("n1", whole=False), [("unreachable", "fail", "n1")]),
    (collected("n2", -1) + down("n1"), collected("n1"), []),
    (collected("n1", -1), collected("n2") + down("n1"), [("unreachable", "fail", "n1")]),
    (collected("n1", -1, more=["%disk: [FAIL] full"]),
     collected("n1", more=["%disk: [OK] 4%"]), []),
], ids=["a rotated log", "a reset", "a narrower query", "an earlier run", "a cut run, then a whole",
        "a whole run, then a cut", "a retry", "down since", "a check that passes now"])
def test_the_newer_wins_in_either_order(files, old, new, found):
    for paths in itertools.permutations(files(old, new)):
        result = judge("", *paths)
        assert (brief(result["findings"]), result["unknown"]) == (found, [])


@pytest.mark.parametrize("answer", [collected("n1"), nvidia("n1")], ids=["collector", "plain"])
def test_without_times_a_later_answer_clears_unreachable(files, answer):
    first, retry = files(down("n1"), answer)
    assert judge("", first, retry)["status"] == judge(down("n1") + answer)["status"] == "ok"
    assert judge("", retry, first)["status"] == "fail"


def test_an_answer_that_broke_off_does_not_clear_unreachable(files):
    found = judge("", *files(down("n1"), collected("n1", whole=False)))["findings"]
    assert brief(found) == [("unreachable", "fail", "n1")]


@pytest.mark.parametrize("hours, stale", [([0, 0, -23], []), ([0, 0, -25], ["n2"]),
                                          ([0, 0, -48, -48, -48], ["n2", "n3", "n4"]),
                                          ([0, 0, 0, 9000], [])])
def test_a_node_a_day_older_than_its_run_is_unknown(hours, stale):
    result = judge("".join(collected(f"n{i}", hour) for i, hour in enumerate(hours)))
    assert [node for row in result["unknown"] for node in row["nodes"]] == stale
    assert result["status"] == ("unknown" if stale else "ok")


@pytest.mark.parametrize("args, count", [
    ([], 3), (["--since", "2026-03-02"], 2), (["--until", "2026-03-02"], 2),
    (["--since", "2026-03-02", "--until", "2026-03-02 09:00"], 1), (["--since", "2026-03-04"], 0)])
def test_since_and_until_choose_among_events(args, count):
    log = nvidia("n1") + labelled("n1", *(
        f"2026-03-0{day}T04:00:00+00:00 n1 kernel: NVRM: Xid (PCI:0000:17:00): 48, pid=1, DBE"
        for day in (1, 2, 3)))
    whole = report("node", "n1", *args, stdin=log)
    assert sum(event["count"] for event in whole["sections"]["node"]["events"]) == count
    assert (whole["status"], whole["warnings"]) == ("fail" if count else "ok", [])


@pytest.mark.parametrize("args", [["--since", "soon"],
                                  ["--since", "2026-03-02", "--until", "2026-03-01"]])
def test_a_bad_range_is_refused(args):
    assert "since" in run(*args, stdin=nvidia("n1"), exit=2).stderr


def random_run(rng, hours):
    log = collected("n0", hours)
    for node in rng.sample(["n1", "n2", "n3", "n4"], 3):
        log += down(node) if rng.random() < 0.15 else collected(
            node, hours, ecc=rng.choice([0, 0, None, rng.randint(1, 9)]),
            gpus=rng.choice([2, 2, 3]),
            whole=rng.random() > 0.1,
            failure=rng.choice([None] * 6 + ["No devices were found",
                                             "nvidia-smi: command not found"]),
            more=rng.choice([[], [], ["%disk: [OK] fine"], ["%disk: [FAIL] full"],
                             ["dmesg: read kernel buffer failed: Operation not permitted"],
                             [f"[{hours + 200}.000000] NVRM: Xid (PCI:0000:17:00): 48, pid=1"]]))
        log += f"clush: {node}: exited with exit code 1\n" * (rng.random() < 0.1)
    return log


@pytest.mark.parametrize("seed", range(40))
def test_the_order_of_timed_inputs_does_not_matter(files, seed):
    rng = random.Random(seed)
    paths = files(*(random_run(rng, hours) for hours in rng.sample([0, -1, -5, -20, -30, -168], 3)))
    reports = [report("-s", "findings,facts,gpu-summary", *order)
               for order in itertools.permutations(paths)]
    assert all(whole == reports[0] for whole in reports)


@pytest.mark.parametrize("old, new, status", [
    ("read", "denied", "unknown"), ("denied", "read", "ok")])
def test_the_newer_word_on_the_kernel_log_wins_in_either_order(files, old, new, status):
    paths = files(*(collected("n1", hours, more=[f"GPUREPORT_AREA: kernel-log {state}"])
                    for hours, state in ((-2, old), (0, new))))
    assert report(*paths)["status"] == report(*paths[::-1])["status"] == status


def test_one_node_far_ahead_of_its_run_is_named():
    log = collected("n1") + collected("n2") + collected("n3", 100)
    [warning] = report(stdin=log)["warnings"]
    assert warning["message"].startswith("n3 was collected over a day after")


@pytest.mark.parametrize("older, newer", [("Dec 30 08:00:00", "Dec 30 10:00:00"),
                                          ("Dec 31 23:00:00", "Jan  1 01:00:00")])
@pytest.mark.parametrize("step", [1, -1])
def test_the_newer_recovery_action_stands_in_a_reversed_journal(older, newer, step):
    xid = "n1 kernel: NVRM: Xid (PCI:0000:1a:00): 154, GPU recovery action changed from"
    lines = [f"{older} {xid} 0x1 (GPU Reset Required) to 0x0 (None)\n",
             f"{newer} {xid} 0x0 (None) to 0x2 (Node Reboot Required)\n"]
    assert report(stdin="".join(lines[::step]))["status"] == "fail"
