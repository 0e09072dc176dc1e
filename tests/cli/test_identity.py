"""Which names are one node, and which nodes share a name."""
import itertools

import pytest
from support.fleet import labelled
from support.nodes import (ROW, collected, health, nodes, nodes_in, save, slurm, stored_and_direct,
                           text)
from support.program import report, section

XID = "NVRM: Xid (PCI:0000:17:00): 79, pid=1"


@pytest.mark.parametrize("names", itertools.permutations(["gpu01", "gpu01.example", "10.0.0.1"]))
def test_the_same_uuids_under_three_names_are_one_node(tmp_path, names):
    log = "".join(labelled(name, *collected("gpu01", 1), "%disk: [FAIL] full") for name in names)
    log += labelled(names[0], XID)
    assert nodes_in(tmp_path, log) == {"gpu01": "2 xid check-failed"}
    assert len(section("check-results", stdin=log)["checks"]) == 1


def test_each_of_its_names_finds_the_node(tmp_path):
    log = labelled("gpu01", *health(1)) + labelled("10.0.0.1", *health(1), "oops")
    policy, = save(tmp_path, {"policy.yaml": "rules: [{name: own, pattern: oops, "
                                             "severity: warn, message: m}]\n"
                                             "nodes: [{hosts: 10.0.0.1, gpus: 4}]"})
    assert nodes("--policy", policy, stdin=log) == {"gpu01": "2 gpu-missing own"}


@pytest.mark.parametrize("label, host, slurms", [
    ("gpu01.example.org", "gpu01", "gpu01"), ("10.0.0.1", "gpu01.example.org", "gpu01"),
    ("gpu01", "gpu01", "gpu01.example.org"), ("alias", "gpu01", "gpu01")])
def test_a_node_takes_slurms_name(tmp_path, label, host, slurms):
    files = save(tmp_path, {"a.log": labelled(label, *collected(host, 1)),
                            "b.txt": slurm(slurms, "gpu:4")})
    assert stored_and_direct(tmp_path, *files) == {slurms: "2 gpu-missing"}
    assert section("inventory", *files)["summary"]["nodes"] == 1


def test_an_exporters_full_name_is_slurms_node():
    log = slurm("n1", "gpu:1") + 'DCGM_FI_DEV_GPU_UTIL{gpu="0",Hostname="n1.example.org"} 40\n'
    assert [row["node"] for row in section("inventory", stdin=log)["gpus"]] == ["n1"]


def test_a_name_with_and_without_its_domain_needs_no_uuid(tmp_path):
    log = labelled("n1.example.org", ROW) + labelled("n1", XID)
    assert nodes_in(tmp_path, log) == {"n1": "1 xid"}


def test_one_name_in_two_domains_is_two_nodes():
    log = labelled("n1.east", *health(1)) + labelled("n1.west", *health(2)) + slurm("n1", "gpu:2")
    assert nodes(stdin=log) == {"n1.east": "2", "n1.west": "2"}


@pytest.mark.parametrize("real, other", [("gpu02", "gpu01"), ("10.0.0.1", "10.0.0.2")])
def test_two_labels_that_reach_one_machine_leave_the_other_unseen(tmp_path, real, other):
    log = "".join(labelled(name, *collected("gpu02", 2)) for name in (other, real))
    assert nodes_in(tmp_path, log) == {real: "2", other: "unknown"}
    assert not report(stdin=log)["complete"]


def test_equal_uuids_on_machines_with_names_of_their_own_are_clones():
    log = "".join(labelled(name, *collected(name, 1)) for name in ("vm1", "vm2"))
    assert nodes(stdin=log) == {"vm1": "2", "vm2": "2"}


def test_labelled_machines_may_share_a_host_name():
    log = "".join(labelled(f"n{n}", *collected("ubuntu", n)) for n in (1, 2))
    assert nodes(stdin=log + slurm("ubuntu", "gpu:2")) == {"n1": "2", "n2": "2"}


@pytest.mark.parametrize("host", ["localhost", "gpu01"])
def test_two_machines_with_one_host_name_stay_two(tmp_path, host):
    log = "".join(text(collected(host, machine, ecc=int(machine == 1)))
                  for machine in (1, 2, 2, 1, 3))
    assert nodes_in(tmp_path, log) == {host: "2 ecc", f"{host}#2": "2", f"{host}#5": "2"}


@pytest.mark.parametrize("machine, time", [(1, "2026-03-02T10:05:00"), (2, "2026-03-02T18:00:00")])
def test_a_node_that_was_mended_or_given_new_gpus_is_still_one(machine, time):
    runs = [collected("gpu01", 1, ecc=3), *[collected("gpu01", machine, time=time)] * 3]
    for order in (runs, runs[::-1]):
        assert nodes(stdin="".join(map(text, order))) == {"gpu01": "2"}


@pytest.mark.parametrize("given", ["files", "their folders", "the top folder"])
@pytest.mark.parametrize("hosts", [["gpu01", "gpu02", "gpu03"], ["ada", "grace", "linus"]])
def test_files_of_one_name_are_their_folders(tmp_path, hosts, given):
    files = save(tmp_path, {
        f"hosts/{host}/{name}": content for n, host in enumerate(hosts) for name, content in
        [("dmesg.txt", text([XID if n == 1 else XID.replace("79", "13")])),
         ("smi.csv", text(health(n + 1, ecc=int(n == 0))))]})
    inputs = {"files": files, "their folders": [file.parent for file in files[::2]],
              "the top folder": [tmp_path / "hosts"]}[given]
    assert stored_and_direct(tmp_path, *inputs) == dict(zip(hosts, ["2 ecc", "2 xid", "2"]))


@pytest.mark.parametrize("folders", [["out", "err"], ["monday", "tuesday"], ["rack1", "rack2"]])
@pytest.mark.parametrize("hosts", [["gpu01", "gpu02"], ["ada", "grace"]])
def test_a_nodes_files_may_lie_in_two_folders(tmp_path, folders, hosts):
    save(tmp_path, {f"all/{folder}/{host}": content for host in hosts
                    for folder, content in zip(folders, [text([ROW]), text([XID])])})
    assert stored_and_direct(tmp_path, tmp_path / "all") == dict.fromkeys(hosts, "1 xid")


def test_two_racks_may_each_have_a_node01(tmp_path):
    files = save(tmp_path, {"rack1/node01": text(health(1, ecc=1)),
                            "rack2/node01": text(health(2))})
    assert stored_and_direct(tmp_path, *files) == {"node01": "2 ecc", "node01#2": "2"}


def test_a_file_with_a_labelled_nodes_uuids_is_that_nodes(tmp_path):
    files = save(tmp_path, {"fleet.log": labelled("gpu01", *health(1)),
                            "smi.csv": text(health(1, ecc=1))})
    assert stored_and_direct(tmp_path, *files) == {"gpu01": "2 ecc"}


def test_a_number_sign_in_the_users_names_joins_no_nodes(tmp_path):
    files = save(tmp_path, {"box#2": text([ROW]), "box#3": text([ROW, XID])})
    assert stored_and_direct(tmp_path, *files) == {"box#2": "1", "box#3": "1 xid"}


@pytest.mark.parametrize("counts, found", [
    ((4, 4), "4"), ((4, 3), "4 unknown"), ((3, 4), "4 unknown")])
def test_two_files_of_a_node_do_not_add_up(tmp_path, counts, found):
    save(tmp_path, {f"all/{day}/gpu01.log": text([ROW] * count)
                    for day, count in zip(["monday", "tuesday"], counts)})
    assert stored_and_direct(tmp_path, tmp_path / "all") == {"gpu01": found}


def test_a_files_topic_is_no_part_of_its_nodes_name(tmp_path):
    save(tmp_path, {"all/gpu01.smi.log": text([ROW]), "all/gpu01_dmesg.txt": text([XID])})
    assert stored_and_direct(tmp_path, tmp_path / "all") == {"gpu01": "1 xid"}


def test_a_card_that_was_replaced_between_two_inputs_counts_once(tmp_path):
    files = save(tmp_path, {"old.log": labelled("n1", *health(1)),
                            "new.log": labelled("n1", *health(1)[:2], health(2)[2])})
    assert stored_and_direct(tmp_path, *files) == {"n1": "2"}
