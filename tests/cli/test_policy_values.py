"""A policy's expected values and its own patterns, and the policy that a good run gives."""
import pytest
from support.fleet import A100, brief, judge, labelled, nvidia, queried
from support.program import FIXTURES, ROOT, report, run, section

SITE = r"""
attributes:
- pattern: '^BIOS (?<bios>.+)'
- {pattern: '^fan (?<gpu>\d+): (?<fans>\d+)', type: number}
- {pattern: '^asset (?<asset>\S+)', agreed: no}
measurements:
- pattern: '^read (?<fio_read>\S+) (?<unit>\S+)'
"""


@pytest.fixture(name="policy")
def policy_flags(tmp_path):
    def policy(text):
        (tmp_path / "policy.yaml").write_text(text)
        return "--policy", tmp_path / "policy.yaml"
    return policy


def node(name, vbios="96.00.99", limit=700, busbw=478):
    return (queried(name, "vbios_version, power.limit [W]", *[f"{vbios}, {limit} W"] * 2)
            + labelled(name, f"%busbw = {busbw} GB/s"))


def rack(prefix, **options):
    return "".join(node(f"{prefix}{i}", **options) for i in range(6))


@pytest.mark.parametrize("line, rule", [
    ("vbios: 96.00.99", None), ("vbios: 96.*", None), ("vbios: '>=96.00.74'", None),
    ("vbios: [95, 96.00.99]", None), ("vbios: 96.00.9", "config-drift"),
    ("vbios: '!=96.00.99'", "config-drift"), ("power_limit_w: 700.0 W", None),
    ("power_limit_w: '>=500, <700'", "config-drift"), ("gpu1 power_limit_w: 500", "config-drift"),
    ("busbw: '>=450 GB/s'", None), ("busbw: '>500'", "outlier")])
def test_a_value_or_range(policy, line, rule):
    result = judge(node("n1"), *policy(f"nodes:\n- expect:\n    {line}\n"))
    assert brief(result["findings"]) == [(rule, "warn", "n1")] * bool(rule)
    assert result["unknown"] == []


@pytest.mark.parametrize("line", ["ecc_mode: Enabled", "bus_bw: '>1'", "busbw: '>1 MB/s'"])
def test_what_the_log_does_not_show_is_unknown(policy, line):
    assert judge(node("n1"), *policy(f"nodes:\n- expect:\n    {line}\n"))["status"] == "unknown"


def test_a_host_list_takes_the_place_of_the_default_and_of_the_peers(policy):
    log = rack("n") + node("capped", limit=500, busbw=300) + nvidia("plain", count=2)
    result = judge(log, *policy("""nodes:
- {hosts: capped, expect: {power_limit_w: 500, busbw: '>=280'}}
- {hosts: plain, expect: {busbw: any}}
- {expect: {busbw: '>=450'}}
"""))
    assert result["status"] == "ok"


@pytest.mark.parametrize("text, message", [
    ("nodes:\n- expect: {power_limit_w: high}", "'power_limit_w' takes a number"),
    ("nodes:\n- expect: {power_limit_w: 1 kW}", "not counted in kW"),
    ("nodes:\n- expect: {busbw: '>=1,000'}", "not '>=1,000'"),
    ("nodes:\n- expect: {vbois: 96.00.99}", "'vbois' is no attribute"),
    ("nodes:\n- expect: {remap_failed: 2}", "takes yes or no"),
    ("nodes:\n- expect: [vbios]", "'expect' takes lines"),
    ("attributes:\n- pattern: 'BIOS (.+)'", "needs a named group"),
    ("attributes:\n- pattern: '(?<vbios>.+)'", "the name is taken"),
    ("measurements:\n- {pattern: '(?<x>.+)', bad: down}", "'bad' is one of")])
def test_a_mistake_names_its_line(policy, text, message):
    error = run(*policy(text), stdin=node("n1"), exit=2).stderr
    assert "policy.yaml:2: " in error and message in error


def site_node(name, bios="2.1", fans=2, read=6000):
    return labelled(name, f"BIOS {bios}", f"fan 0: {fans}", f"asset {name}", f"read {read} MB/s")


def test_a_sites_own_values_have_a_table_drift_and_outliers(policy):
    log = "".join(site_node(f"n{i}") for i in range(5)) + site_node("odd", "1.9", 1, 2000)
    assert run(stdin=log, exit=3).stdout == ""
    assert [row["message"] for row in judge(log, *policy(SITE))["findings"]] == [
        "fio_read 2000 MB/s, 67% below the median of 6 nodes",
        "bios 1.9, where most such nodes have 2.1", "fans 1, where most such nodes have 2 (GPU 0)"]
    rows = section("facts", *policy(SITE), stdin=log)["facts"]
    assert [(row["subject"], row["attribute"], row["value"])
            for row in rows if row["node"] == "odd"] == [
        (None, "bios", "1.9"), (None, "asset", "odd"), ("gpu0", "fans", 1)]


def test_a_sites_value_joins_the_gpu_that_a_tool_lists_later(policy):
    rows = section("facts", *policy(SITE), stdin=site_node("n1") + node("n1"))["facts"]
    assert [row["attribute"] for row in rows if row["subject"] == "gpu0"].count("fans") == 1
    assert section("node", *policy(SITE), "--set", "node.name=n1",
                   stdin=site_node("n1") + node("n1"))["gpus"][0]["fans"] == 2


def test_a_sites_values_have_a_history(policy, tmp_path):
    for day, bios in enumerate(["2.1", "1.9", "1.9", "2.1"], 1):
        (tmp_path / f"2026-09-0{day}.log").write_text("".join(
            labelled(name, f"GPUREPORT_TIME: 2026-09-0{day}T02:00:00Z")
            + site_node(name, bios if name == "odd" else "2.1") for name in ("n1", "n2", "odd")))
    logs = sorted(tmp_path.glob("*.log"))
    episodes = report("history", *policy(SITE), *logs)["sections"]["history"]["episodes"]
    assert [(row["node"], row["rule"], row["runs"], row["open"]) for row in episodes] == [
        ("odd", "config-drift", 2, False)]


def test_a_figure_that_is_no_number_warns_and_is_not_zero(policy):
    whole = report("-s", "measurements", *policy(SITE), stdin=site_node("n1", read="n/a"))
    assert whole["sections"]["measurements"]["measurements"] == []
    assert "fio_read 'n/a', which is no number" in whole["warnings"][0]["message"]


def test_a_good_racks_policy_catches_a_rack_that_is_all_wrong(policy):
    baseline = policy(run("policy", stdin=rack("a")).stdout)
    wrong = rack("b", vbios="96.00.74", limit=500, busbw=300)
    assert judge(wrong)["status"] == judge(rack("c", busbw=460), *baseline)["status"] == "ok"
    assert [(row["rule"], len(row["nodes"])) for row in judge(wrong, *baseline)["findings"]] == [
        ("outlier", 6), ("config-drift", 6), ("config-drift", 6)]


def test_an_odd_node_gives_the_policy_no_value(policy):
    log = rack("a") + node("odd", limit=500) + nvidia("other", name=A100)
    done = run("policy", stdin=log)
    assert "500" not in done.stdout and done.stderr.endswith("findings: odd\n")
    assert brief(judge(log, *policy(done.stdout))["findings"]) == [("config-drift", "warn", "odd")]


def test_the_policy_keeps_the_sites_patterns_and_any_text(policy):
    log = "".join(site_node(f"n{i}", bios) for i, bios in enumerate(['>"a\\": #é*', "any"] * 3))
    baseline = run("policy", *policy(SITE), stdin=log).stdout
    assert judge(log, *policy(baseline))["status"] == "ok"
    assert brief(judge(site_node("x"), *policy(baseline))["findings"]) == [
        ("config-drift", "warn", "x")]


def test_every_fixture_meets_the_policy_that_it_gives(policy):
    tried = 0
    for path in sorted(FIXTURES.glob("gpu/*.log")):
        done = run("policy", path, exit=None)
        if done.returncode == 0:
            tried += 1
            assert report(*policy(done.stdout), path)["status"] == report(path)["status"], path
    assert tried > 20


def test_the_manuals_policy_is_valid(policy):
    text = (ROOT / "docs/acceptance.md").read_text().split("```yaml")[1].split("```")[0]
    findings = judge(labelled("gpu01", "BIOS version: 1.9"), *policy(text))["findings"]
    assert findings[-1]["message"] == "bios 1.9, where the policy expects 2.1.*"


def test_a_run_with_no_sound_node_gives_no_policy():
    assert "no sound node" in run("policy", stdin="n1: %[FAIL] down\n", exit=3).stderr
