"""The default text report of a large fleet is folded, and hides no failure."""
import re
import subprocess
import sys

import pytest
from support.fleet import healthy, labelled, nvidia
from support.program import FIXTURES, ROOT, run

HEALTH = ROOT / "examples/fleet/health.log"


def fleet(count, check):
    return "".join(nvidia(f"n{i}") + labelled(f"n{i}", check(i)) for i in range(1, count + 1))


def headings(text):
    return re.findall(r"^\[[A-Z].*\]$", text, re.M)


def part(text, heading):
    return text.split(f"[{heading}]\n")[1].split("\n\n")[0].splitlines()


def test_the_example_fits_a_hundred_lines_with_every_section_and_ends_with_the_verdict():
    short, long = run(HEALTH).stdout, run("--long", HEALTH).stdout
    assert len(short.splitlines()) <= 100 < len(long.splitlines())
    assert headings(short) == [*headings(long), "[Verdict]"]
    assert short.splitlines()[-1].startswith("FAIL: 4 findings. 61 nodes: 2 fail, 2 warn")


def test_a_fleet_of_thousands_fits_three_hundred_lines(tmp_path):
    log = tmp_path / "log.csv"
    subprocess.run([sys.executable, ROOT / "tests/support/make_log.py", "1500", "1", "0", "csv",
                    log, "--lines-only"], check=True)
    lines = run(log).stdout.splitlines()
    assert len(lines) <= 300 and max(map(len, lines)) < 1000


@pytest.mark.parametrize("args", [["--long"], ["-s", "gpu-summary"],
                                  ["--workflow", ROOT / "examples/fleet/workflow.yaml"]])
def test_a_chosen_layout_has_a_line_for_each_node(args):
    assert "\norion-r1-07, gpu, NVIDIA GB200\n" in run(*args, HEALTH).stdout


def test_sixteen_nodes_are_not_folded():
    assert "ok16, gpu, " in run(stdin=healthy(16)).stdout
    assert "ok16, gpu, " not in run(stdin=healthy(17)).stdout


@pytest.mark.parametrize("form", ["json", "csv", "markdown", "html", "junit", "prometheus"])
def test_other_formats_stay_whole(form):
    assert run("-f", form, HEALTH).stdout == run("--long", "-f", form, HEALTH).stdout


def test_passing_checks_are_counted_and_failing_ones_keep_their_figures():
    log = fleet(40, lambda i: f"%disk: [{'FAIL' if i in (7, 9) else 'OK'}] {i + 50}% full")
    assert [line.split() for line in part(run(stdin=log).stdout, "Check Results")[1:]] == [
        ["disk", "ok", "*%", "full", "38", "n[1-6,8,10-40]"],
        ["disk", "fail", "57%", "full", "1", "n7"], ["disk", "fail", "59%", "full", "1", "n9"]]


def test_of_many_different_rows_only_those_that_need_no_attention_are_left_out():
    def word(i):
        return "".join("abcdefghij"[int(digit)] for digit in str(i))
    log = fleet(100, lambda i: f"%c: [{'WARN' if i % 3 == 0 else 'OK'}] {word(i)}")
    lines = part(run(stdin=log).stdout, "Check Results")
    assert sum(" warn " in line for line in lines) == 33
    assert lines[-1] == "... and 51 more rows: gpureport -s check-results"


def test_a_long_host_list_is_cut_with_the_command_that_prints_it():
    log = fleet(400, lambda i: f"%fan: [{'FAIL' if i % 2 else 'OK'}] stopped")
    [(count, command)] = re.findall(r"200 nodes: n\[1,3,.*,\.\.\. \((\d+) in all: gpureport (.*)\)",
                                    run(stdin=log).stdout)
    assert run(*command.split(), stdin=log).stdout.count(",") + 1 == int(count) == 200


def test_a_long_list_of_figures_is_no_host_list():
    figures = ",".join(["41"] * 200)
    assert figures in run(stdin=healthy(20) + labelled("ok1", f"%fans: [OK] {figures}")).stdout


def test_slurms_nodes_are_folded_and_the_offline_ones_kept():
    text = run(ROOT / "examples/fleet/slurm.txt").stdout
    assert re.search(r"Offline.* sshd does not answer +1  orion-r3-18", text)
    assert len(part(text, "Cluster")) < 20


def test_only_a_workflows_log_is_headed_so():
    assert "WORKFLOW REPORT" in run(FIXTURES / "engine/lab.csv").stdout
    assert run(stdin=healthy()).stdout.splitlines()[1].strip() == "GPU REPORT"
