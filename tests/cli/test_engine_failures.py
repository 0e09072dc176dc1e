"""Failures as the real engine logs them, in each form of its log."""
import csv
import io
import sqlite3

import pytest
from support.program import FIXTURES, report, section

RUNS = FIXTURES / "engine-runs"
STAMP = "2026-12-29T10:25:29Z"
H100 = "NVIDIA H100 80GB HBM3, 81559 MiB, 580.95.05, 9.0"


def found(result):
    return [(row["rule"], row["nodes"], row["message"])
            for row in result["sections"]["findings"]["findings"]]


def console(*lines):
    return "".join(f"{line}\n" for line in (
        *["[node-a] GPU INFO:", f"[node-a] {H100}"] * 2, *lines))


@pytest.mark.parametrize("path", sorted(RUNS.glob("*.console.log")), ids=lambda path: path.name)
def test_the_engines_own_lines_cost_no_warning(path):
    assert report(path)["warnings"] == []


@pytest.mark.parametrize("form", ["console.log", "file.log", "search.log", "csv"])
def test_a_failed_steps_cause_is_its_error(form):
    steps = section("transitions", RUNS / f"sub-workflow.{form}")["transitions"]
    causes = {row["actor"]: row["error"] for row in steps if not row["ok"]}
    assert causes["node-gpu04"] == "Failed to initialize NVML: Driver/library version mismatch"
    assert causes["node-gpu05"] == "bash: line 1: nvidia-smi: command not found"


@pytest.mark.parametrize("dropped", ["Failed on", "Applied to 2/3"])
def test_either_of_the_groups_rows_is_enough(dropped):
    rows = [row for row in csv.reader((RUNS / "report-unreachable.csv").open(newline=""))
            if dropped not in row[7]]
    export = io.StringIO()
    csv.writer(export).writerows(rows)
    assert [row[:2] for row in found(report(stdin=export.getvalue()))] == [
        ("unreachable", ["gpu06"])]


@pytest.mark.parametrize("reason, rule", [("SSH connection failed to c: timeout", "unreachable"),
                                          ("GPU INFO:\nsh: probe: not found", "probe-failed")])
def test_node_results_alone_fail_a_node(tmp_path, reason, rule):
    path = tmp_path / "lab.sqlite"
    path.write_bytes((FIXTURES / "engine/lab.sqlite").read_bytes())
    with sqlite3.connect(path) as database:
        database.execute("INSERT INTO node_results (session_id, node_id, status, reason) "
                         "SELECT max(id), 'node-c', 'FAILED', ? FROM sessions", [reason])
    assert (rule, ["c"], reason.split("\n")[-1]) in found(report(path))


def test_a_command_that_fails_after_its_gpus_fails_the_node():
    result = report(stdin=console(
        f"[nodeGroup] {STAMP} WARNING Failed on node-a: GPU INFO:", f"[nodeGroup] {H100}",
        "[nodeGroup] %disk: [OK] quoted", "[nodeGroup] [stderr]", "[nodeGroup] core dumped"))
    assert found(result) == [("step-failed", ["a"], "the workflow's command failed (core dumped)")]
    assert "check-results" not in result["sections"]


def test_a_node_that_prints_an_ssh_failure_was_reached():
    words = "SSH connection failed to its peer"
    result = report(stdin=console(*[f"[node-b] {words}"] * 2,
                                  f"[nodeGroup] {STAMP} WARNING Failed on node-b: {words}"))
    assert found(result) == [("probe-failed", ["b"], words)]


def test_an_exception_on_a_node_fails_it():
    result = report(stdin=console(f"[nodeGroup] {STAMP} WARNING Exception on node-b",
                                  "[nodeGroup] java.lang.IllegalStateException: closed"))
    assert [row[:2] for row in found(result)] == [("probe-failed", ["b"])]


def test_a_failed_workflow_is_a_failed_run():
    result = report(stdin=console(f"[cli] {STAMP} SEVERE Workflow failed: no matching state"))
    assert found(result) == [("step-failed", [], "the workflow failed (no matching state)")]
