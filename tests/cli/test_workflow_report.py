"""The workflow report: its sections, their order, checks, transitions and JSON state."""
import json

import pytest
import yaml
from support.program import FIXTURES, report, run, section

ENGINE = FIXTURES / "engine"
REFERENCE = ENGINE / "reference.csv"


def workflow(tmp_path, *children):
    actions = [{"actor": "loader", "method": "createChild", "arguments": list(arguments)}
               for arguments in [("ROOT", "builder", "x.ReportBuilderIIAR"), *children]]
    path = tmp_path / "flow.yaml"
    path.write_text(yaml.safe_dump({"name": "flow", "steps": [{"actions": actions}]}))
    return path


def test_without_a_list_sections_with_data_come_in_ascending_order():
    assert list(report(ENGINE / "lab.sqlite")["sections"]) == [
        "workflow-name", "workflow-file", "findings", "fleet", "check-results", "transitions",
        "gpu-summary", "coverage"]


def test_named_sections_come_in_their_order_even_when_empty():
    sections = report("-s", "gpu-summary, description,check-results,gpu-summary",
                      ENGINE / "eight.csv")["sections"]
    assert list(sections) == ["gpu-summary", "description", "check-results"]
    assert sections["description"] == {"description": None}
    assert sections["check-results"] == {"checks": []}


def test_a_workflow_lists_sections_by_class_with_options_in_the_actors_name(tmp_path):
    (tmp_path / "state.json").write_text('{"disk": {"free": 3}}')
    path = workflow(tmp_path,
                    ("builder", "gpus", "a.GpuSummarySectionActor"),
                    ("builder", "t:node-192.168.5.14", "a.TransitionHistorySectionIIAR"),
                    ("builder", "s:nodeGroup:disk", "a.JsonStateSectionIIAR"),
                    ("builder", "pie", "a.PieChartSectionIIAR"),
                    ("elsewhere", "c", "a.CheckResultsSectionIIAR"))
    result = report("--workflow", path, "--json-state", f"nodeGroup={tmp_path}/state.json",
                    REFERENCE)
    assert list(result["sections"]) == [
        "gpu-summary", "transitions:node-192.168.5.14", "json-state:nodeGroup:disk"]
    assert result["sections"]["transitions:node-192.168.5.14"]["succeeded"] == 2
    [warning] = result["warnings"]
    assert "PieChartSectionIIAR" in warning["message"] and warning["source"] == str(path)


def test_the_sections_flag_wins_over_the_workflow():
    assert report("--workflow", ENGINE / "reference.yaml", "-s", "workflow-name", REFERENCE)[
        "sections"] == {"workflow-name": {"name": "gpu-cluster-report"}}


def test_a_workflow_that_is_not_yaml_gives_its_line(tmp_path):
    (tmp_path / "bad.yaml").write_text("name: a\nsteps: [\n  }\n")
    assert "bad.yaml:3: " in run("--workflow", tmp_path / "bad.yaml", REFERENCE, exit=2).stderr


@pytest.mark.parametrize("line, name, status, message, shown", [
    ("%disk, [OK] fine", "disk", "ok", "fine", "disk: [OK] fine"),
    ("%disk: [pass] a: [b]", "disk", "ok", "a: [b]", "disk: [pass] a: [b]"),
    ("%[WARNING] hot", "n1", "warn", "hot", "n1: [WARNING] hot"),
    ("%disk space: [CRITICAL] full", "disk space", "fail", "full", "disk space: [CRITICAL] full"),
    ("%fe80::1: [ERROR]", "fe80::1", "fail", "", "fe80::1: [ERROR]"),
    ("% ib0 [FAIL] down", "ib0", "fail", "down", "ib0: [FAIL] down"),
    ("%gpu: [SKIP] no tool", "gpu", "skip", "no tool", "gpu: [SKIP] no tool"),
    ("%gpu: [NOTE] FAIL later", "gpu", "info", "FAIL later", "gpu: [NOTE] FAIL later"),
    ("%kernel: 6.8.0", "kernel", "info", "6.8.0", "kernel: 6.8.0"),
    ("%all is well", "n1", "info", "all is well", "n1: all is well")])
def test_check_lines(line, name, status, message, shown):
    assert section("check-results", "--node", "n1", stdin=line)["checks"] == [
        {"node": "n1", "name": name, "status": status, "message": message}]
    assert f"]\n{shown}\n" in run("-s", "check-results", "--node", "n1", stdin=line).stdout.replace(
        f"n1 {name}:", f"{name}:")


def test_an_xid_inside_json_is_seen():
    log = ('n01: GPU INFO:\nn01: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\nn01: {"MESSAGE": [\n'
           'n01: "NVRM: Xid (PCI:0000:17:00): 79, pid=1"]}\n')
    assert [row["rule"] for row in section("findings", stdin=log)["findings"]] == ["xid"]


def test_equal_checks_merge_within_a_node_only_and_nodes_sort_by_number():
    log = "".join(f"{node}: %disk: [OK] fine\n" for node in ("gpu10", "gpu2", "gpu10"))
    assert [row["node"] for row in section("check-results", stdin=log)["checks"]] == [
        "gpu2", "gpu10"]


def test_a_failed_step_shows_the_first_line_of_its_cause():
    log = ("[node-a] Transition FAILED: 0 -> 1 [Probe] - no SUCCESS here\n[node-a] second line\n"
           "[node-a] Transition SUCCESS: 0 -> 2\n")
    assert ("[Transition History: node-a]\nx 0 -> 1 [Probe] - no SUCCESS here\no 0 -> 2\n\n"
            "Summary: 2 transitions, 1 succeeded, 1 failed\n"
            ) in run("-s", "transitions:node-a", stdin=log).stdout


def test_json_state_reads_back_as_the_same_values(tmp_path):
    state = {"hosts": [{"up": True, "ip": "10.0.0.1"}], "version": "12.4", "no": "no", "": None,
             "count": 8, "text": "a: b\n#c", "time": "10:30", "empty": {}, "wide": "計算"}
    (tmp_path / "state.json").write_text(json.dumps(state))
    options = ["--json-state", f"nodeGroup={tmp_path}/state.json", "--title", "", REFERENCE]
    heading, body = run("-s", "json-state", *options).stdout.split("\n", 1)
    assert heading == "[JsonState: nodeGroup]" and yaml.safe_load(body) == state
    assert run("-s", "json-state:nodeGroup:$.hosts[0]", *options).stdout.endswith(
        "]\nup: true\nip: 10.0.0.1\n")
    assert "nothing at 'hosts.1'" in run("-s", "json-state:nodeGroup:hosts.1", *options).stderr
    assert "no state was given for other" in run("-s", "json-state:other", *options).stderr


def test_state_that_is_not_json_is_wrong_usage():
    assert "not JSON" in run("--set", "json-state.actor.a={", REFERENCE, exit=2).stderr
