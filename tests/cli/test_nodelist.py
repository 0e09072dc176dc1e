"""--nodelist narrows any report, while peers still come from the whole input."""
import pytest
from support.fleet import brief, healthy, judge, labelled, nvidia
from support.program import FIXTURES, report, run, section

FLEET = (healthy(3) + nvidia("short", 7) + nvidia("old.rack1", driver="535.104.05")
         + labelled("ok1", "%disk: [FAIL] full"))


def test_peers_outside_the_list_still_vote():
    found = judge(FLEET, "--nodelist", "short,ok2")
    assert brief(found["findings"]) == [("gpu-missing", "fail", "short")]
    assert found["summary"] == {"nodes": 2, "ok": 1, "unknown": 0, "warn": 0, "fail": 1}


def test_the_verdict_and_every_section_are_those_of_the_listed_nodes():
    done = run("-f", "json", "--nodelist", "ok[2-3]", "--fail-on", "warn", stdin=FLEET)
    assert not {"short", "old.rack1", "ok1"} & set(done.stdout.split('"'))
    assert '"ok3"' in done.stdout


def test_a_short_name_selects_a_full_one():
    assert brief(judge(FLEET, "--nodelist", "old")["findings"]) == [
        ("driver-drift", "warn", "old.rack1")]


def test_a_name_that_the_input_lacks_warns_and_alone_is_not_ok():
    whole = report("--nodelist", "ok9", "--fail-on", "fail", stdin=FLEET, exit=1)
    assert whole["status"] == "unknown"
    assert [w["message"] for w in whole["warnings"]] == ["nodelist: the input does not have ok9"]


@pytest.mark.parametrize("hosts", ["", "n[3-1]"])
def test_a_bad_list_is_refused(hosts):
    assert "not a host list" in run("--nodelist", hosts, stdin=FLEET, exit=2).stderr


def test_inventory_and_utilization_count_only_the_listed_nodes():
    reply = FIXTURES / "utilization/prometheus/range_all.json"
    whole = section("inventory", reply)
    node = whole["gpus"][0]["node"]
    gpus = [gpu for gpu in whole["gpus"] if gpu["node"] == node]
    assert section("inventory", "--nodelist", node, reply)["gpus"] == gpus != whole["gpus"]
    holders = section("utilization", "--nodelist", node, reply)["holders"]
    assert 0 < sum(holder["held"] for holder in holders) <= len(gpus)


def test_topology_counts_only_the_listed_nodes():
    text = "PARTITION STATE NODELIST\na idle n[1-4]\nBlockName=r Nodes=n[1-4]\n"
    assert section("topology", "--nodelist", "n[2-3]", "-", stdin=text)["idle_nodes"] == 2
