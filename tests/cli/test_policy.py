"""What a policy expects, overrides, ignores and adds, and how its mistakes are reported."""
import subprocess

import pytest
from support.fleet import (A100, amd_one_liner, banner, brief, healthy, judge, labelled, lspci,
                           nvidia, queried)
from support.program import BUILD, ROOT, run

IGNORE = "ignore:\n- {%s, reason: Known, expires: 2026-03-01}\n"
RULE = "rules:\n- {name: link, pattern: '%s', severity: warn, message: a link is down}\n"


@pytest.fixture(name="under")
def under_policy(tmp_path):
    def under(policy, log, today="2026-03-01"):
        (tmp_path / "policy.yaml").write_text(policy)
        return judge(log, "--policy", tmp_path / "policy.yaml", "--set", f"today={today}")
    return under


def test_the_policys_count_replaces_the_peers(under):
    result = under("nodes:\n- {hosts: half, gpus: 8}\n- {hosts: odd, gpus: 7}\n",
                   healthy() + nvidia("half", 4) + nvidia("odd", 7))
    assert brief(result["findings"]) == [("gpu-missing", "fail", "half")]


def test_a_later_entry_wins_key_by_key_and_a_default_never_does(under):
    result = under("nodes:\n- {hosts: 'n[1-2]', gpus: 8, driver: 535}\n- {hosts: n2, gpus: 4}\n"
                   "- {gpus: 16}\n", nvidia("n1") + nvidia("n2", 4) + nvidia("n3"))
    assert brief(result["findings"]) == [("gpu-missing", "fail", "n3"),
                                         ("driver-drift", "warn", "n1", "n2")]


def test_nodes_that_the_policy_pins_do_not_outvote_the_rest(under):
    canaries = "".join(nvidia(f"c{i}", driver="570.104") for i in range(4))
    result = under("nodes:\n- {hosts: 'c[0-3]', driver: 570}\n", healthy() + canaries)
    assert result["status"] == "ok"


def test_a_failed_probe_has_no_count_to_fall_short(under):
    result = under("nodes:\n- {gpus: 8, model: H100, driver: 550}\n",
                   labelled("x1", "No devices were found"))
    assert [row["rule"] for row in result["findings"] + result["unknown"]] == ["probe-failed"]


@pytest.mark.parametrize("model, status", [
    ("a100", "ok"), ("A100-SXM4", "ok"), (A100, "ok"), ("A10", "fail"), ("100", "fail")])
def test_a_model_matches_by_whole_words(under, model, status):
    result = under(f"nodes:\n- {{gpus: 8, model: '{model}'}}\n", nvidia("x1", name=A100))
    assert result["status"] == status
    assert {row["rule"] for row in result["findings"]} <= {"wrong-model"}


@pytest.mark.parametrize("key, versions, holds", [
    ("driver", "550", True), ("driver", "550.*", True), ("driver", "55", False),
    ("driver", "550.54.15", True), ("driver", "550.54.14", False), ("driver", "'>550'", False),
    ("driver", "'<=550'", True), ("driver", "'>=550.100'", False), ("driver", "'!= 535'", True),
    ("driver", "'>= 535.104, < 560'", True), ("driver", "'>=535, <550'", False),
    ("driver", "[535, 550]", True), ("driver", "[535, 570]", False),
    ("toolkit", "12.4", True), ("toolkit", "12.40", False), ("toolkit", "CUDA >=12", True),
    ("toolkit", "ROCm 12.4", False)])
def test_version_ranges(under, key, versions, holds):
    result = under(f"nodes:\n- {key}: {versions}\n", nvidia("x1"))
    assert brief(result["findings"]) == ([] if holds else [(f"{key}-drift", "warn", "x1")])


def test_the_policys_link_width_holds_for_an_idle_gpu_too(under):
    log = queried("x1", "utilization.gpu [%], pcie.link.width.current, pcie.link.width.max",
                  "0 %, 8, 16", "90 %, 8, 16")
    assert "GPU 0: x8 of x16" in under("nodes:\n- pcie_width: 16\n", log)["findings"][0]["message"]
    assert under("nodes:\n- pcie_width: 8\n", log)["status"] == "ok"


@pytest.mark.parametrize("expectation, log, rule", [
    ("toolkit: 12.2", banner("x1", "12.4"), "toolkit-drift"),
    ("gpus: 8", amd_one_liner("x1"), "gpu-missing"),
    ("driver: 550", lspci("x1", 8), "driver-drift"),
    ("model: H100 80GB HBM3", lspci("x1", 8), "wrong-model")])
def test_what_the_log_cannot_confirm_is_unknown(under, expectation, log, rule):
    result = under(f"nodes:\n- {expectation}\n", log)
    assert (result["status"], brief(result["unknown"])) == ("unknown", [(rule, "unknown", "x1")])


def test_a_node_that_needs_no_gpus_needs_no_probe(under):
    assert under("nodes:\n- {driver: 550}\n- {hosts: login1, gpus: 0}\n",
                 healthy() + labelled("login1", "Linux 6.8.0"))["status"] == "ok"


@pytest.mark.parametrize("severity, status", [("FAIL", "fail"), ("off", "ok")])
def test_severity_changes_a_rule(under, severity, status):
    assert under(f"severity:\n  driver-drift: {severity}\n",
                 healthy() + nvidia("x1", driver="535.104"))["status"] == status


def test_a_link_width_that_the_log_lacks_is_not_taken_as_met(under):
    result = under("nodes:\n- pcie_width: 16\n", nvidia("x1"))
    assert (result["status"], brief(result["unknown"])) == (
        "unknown", [("pcie-width", "unknown", "x1")])


@pytest.mark.parametrize("least, findings", [(1, [("gpu-missing", "fail", "x1")]), (7, [])])
def test_lspci_still_counts_unless_the_policy_gives_the_very_number(under, least, findings):
    result = under(f"nodes:\n- gpus: {least}\n", nvidia("x1", 7) + lspci("x1", 8))
    assert brief(result["findings"]) == findings


def test_an_ignored_node_is_mentioned_and_leaves_the_verdict_green_without_being_ok(under):
    result = under(IGNORE % "hosts: x1", healthy() + labelled(
        "x1", "No devices were found", "%x1: [FAIL] no GPUs"))
    assert (result["status"], result["findings"], result["warnings"]) == ("ok", [], [])
    assert [row["reason"] for row in result["ignored"]] == ["Known", "Known"]
    assert result["summary"] == {"nodes": 4, "ok": 3, "unknown": 1, "warn": 0, "fail": 0}


def test_an_ignore_covers_only_what_it_names(under):
    log = "".join(labelled(node, "%disk: [FAIL] full", "%fan: [WARN] slow") for node in "ab")
    result = under(IGNORE % "rule: check-failed, hosts: a, contains: disk", log)
    assert brief(result["findings"]) == [("check-failed", "fail", "b"),
                                         ("check-failed", "warn", "a", "b")]


def test_an_expired_ignore_warns_and_its_finding_counts_again(under):
    result = under(IGNORE % "rule: check-failed", labelled("x1", "%x1: [FAIL] no"), "2026-03-02")
    assert (result["status"], result["ignored"]) == ("fail", [])
    assert [(w["line"], "expired" in w["message"]) for w in result["warnings"]] == [(2, True)]


@pytest.mark.parametrize("expires, exit", [("2001-01-01", 1), ("9001-01-01", 0)])
def test_expiry_follows_the_system_clock_by_default(tmp_path, expires, exit):
    (tmp_path / "p").write_text(f"ignore:\n- {{hosts: x1, reason: Known, expires: {expires}}}\n")
    run("--policy", tmp_path / "p", "--fail-on", "warn", stdin="x1: %x1: [FAIL] no\n", exit=exit)


def test_a_site_rule_quotes_a_nodes_first_match_even_beside_broken_utf8(under):
    log = healthy().encode() + b"ok1: \xff ib0 is Down\nok1: ib1 is Down\nok2: ib0 is Up\n"
    assert under(RULE % r"ib\d is Down", log)["evidence"] == [
        {"node": "ok1", "rule": "link", "severity": "warn",
         "message": "a link is down (\ufffd ib0 is Down)",
         "subject": None, "time": None, "source": "stdin", "line": 31}]


def test_an_ignored_match_does_not_hide_a_later_one(under):
    result = under(RULE % "Down" + IGNORE % "contains: ib0",
                   healthy() + labelled("ok1", "ib0 is Down", "ib1 is Down"))
    assert [row["message"] for row in result["findings"]] == ["a link is down (ib1 is Down)"]


def test_a_pattern_that_gives_up_is_not_taken_for_a_miss(under):
    result = under(RULE % "^(a+)+$", healthy() + labelled("ok1", "a" * 60 + "!"))
    assert (result["status"], len(result["warnings"])) == ("unknown", 1)


@pytest.mark.parametrize("policy, line, words", [
    ("version: 2\nfuture: 1\n", 1, "version 1"),
    ("nodes: []\nnode: []\n", 2, "unknown key 'node'"),
    ("nodes:\n- hosts: a\n  gpu: 8\n", 3, "unknown key 'gpu'"),
    ("nodes:\n- gpus: 8\n  gpus: 4\n", 3, "twice"),
    ("nodes:\n  hosts: a\n", 1, "is a list"),
    ("nodes:\n- gpu01\n", 2, "key: value"),
    ("nodes:\n- hosts: a[1-\n", 2, "host list"),
    ("nodes:\n- hosts:\n  gpus: 8\n", 2, "'hosts' needs"),
    ("nodes:\n- hosts: []\n", 2, "'hosts' needs"),
    ("nodes:\n- gpus: eight\n", 2, "whole number"),
    ("nodes:\n- gpus: -1\n", 2, "whole number"),
    ("nodes:\n- driver: latest\n", 2, "not a version"),
    ("nodes:\n- driver: '535 - 550'\n", 2, "not a version"),
    ("nodes:\n- model: a\n  driver: >=550\n", 3, ""),
    ("severity:\n  xid: error\n", 2, "fail, warn or off"),
    ("severity:\n  driver_drift: fail\n", 2, "did you mean 'driver-drift'"),
    ("severity:\n  drift: fail\n", 2, "gpureport list rules"),
    ("ignore:\n- rule: xid\n  expires: 2026-03-01\n", 2, "'reason'"),
    ("ignore:\n- rule: xid\n  reason: r\n", 2, "'expires'"),
    ("ignore:\n- rule: xid\n  reason: r\n  expires: 01/03/2026\n", 4, "not a date"),
    ("ignore:\n- rule: xid\n  reason: r\n  expires: 2026-02-30\n", 4, "not a date"),
    ("ignore:\n- reason: r\n  expires: 2026-03-01\n", 2, "everything"),
    ("rules:\n- name: a\n  pattern: '('\n  severity: warn\n  message: m\n", 3, "parenthesis"),
    ("rules:\n- name: xid\n  pattern: x\n  severity: warn\n  message: m\n", 2, "built-in"),
    ("version: 1\n---\nnodes: []\n", 2, "one document"),
    ("just words\n", 1, "key: value")])
def test_a_mistake_gives_the_file_and_line(tmp_path, policy, line, words):
    (tmp_path / "p.yaml").write_text(policy)
    done = run("--policy", "p.yaml", stdin=healthy(), cwd=tmp_path, exit=2)
    assert f"p.yaml:{line}: " in done.stderr and words in done.stderr and not done.stdout


def test_a_policy_that_is_not_there_is_named(tmp_path):
    assert "p.yaml" in run("--policy", "p.yaml", stdin=healthy(), cwd=tmp_path, exit=3).stderr


def test_a_plugins_rule_can_be_named_once_the_plugin_is_loaded(tmp_path):
    plugin, policy = tmp_path / "infiniband.so", tmp_path / "policy.yaml"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/libgpureport/include", "-o", plugin,
                    ROOT / "fixtures/released-1.0/infiniband.c", f"-L{BUILD}", "-lgpureport"],
                   check=True)
    policy.write_text("severity:\n  ib-port-down: warn\n")
    log = (ROOT / "fixtures/released-1.0/fabric.log").read_text()
    assert judge(log, "--plugin", plugin, "--policy", policy)["status"] == "warn"
    assert "load its plugin" in run("--policy", policy, stdin=log, exit=2).stderr
