"""InfiniBand and RoCE ports, and when one that is down is a finding."""
import pytest
from support.program import report, run, section

CLASS = "/sys/class/infiniband/mlx5_0"
FILES = {"ports/2/link_layer": "InfiniBand", "ports/2/phys_state": "5: LinkUp",
         "ports/2/rate": "200 Gb/sec (4X HDR)", "ports/2/state": "4: ACTIVE"}
PORT = {"state": "Active", "physical_state": "LinkUp", "rate_gbps": 200, "link_layer": "InfiniBand"}
IBSTAT = ("\tPort 2:\n\t\tState: Active\n\t\tPhysical state: LinkUp\n\t\tRate: 200\n"
          "\t\tBase lid: 7\n\t\tLink layer: InfiniBand\n")
FORMS = [
    "CA 'mlx5_0'\n\tCA type: MT4123\n" + IBSTAT,
    "CA: 'mlx5_0'\n" + IBSTAT.replace("\t", ""),
    "Infiniband device 'mlx5_0' port 2 status:\n\tsm lid:\t 0x1\n\tstate:\t\t 4: ACTIVE\n"
    "\tphys state:\t 5: LinkUp\n\trate:\t\t 200 Gb/sec (4X HDR)\n\tlink_layer:\t InfiniBand\n",
    "".join(f"{CLASS}/{name}:{value}\n" for name, value in FILES.items()),
    "".join(f"==> {CLASS}/{name} <==\n{value}\n\n" for name, value in FILES.items()),
    "".join(f"$ cat {CLASS}/{name}\n{value}\n" for name, value in FILES.items()),
]


def port(log):
    rows = section("facts", "--node", "n1", stdin=log)["facts"]
    return {row["attribute"]: row["value"] for row in rows if row["subject"] == "mlx5_0/2"}


def fleet(*nodes, model="NVIDIA A40", first=1):
    """A letter for each of a node's adapters: up, down, initializing, or - for none."""
    states = {"u": "Active", "d": "Down", "i": "Initializing"}
    return "".join(
        f"n{number}: GPU 0: {model} (UUID: GPU-{number})\n" + "".join(
            f"n{number}: CA 'mlx5_{index}'\nn{number}: \t\tState: {states[letter]}\n"
            for index, letter in enumerate(node) if letter != "-")
        for number, node in enumerate(nodes, first))


def found(log, *args):
    return [(row["node"], row["subject"])
            for row in section("findings", *args, stdin=log)["evidence"]
            if row["rule"] == "port-down"]


def policy(folder, ports):
    (folder / "policy.yaml").write_text(f"nodes:\n  - ports: {ports}\n")
    return "--policy", folder / "policy.yaml"


@pytest.mark.parametrize("log", FORMS, ids=range(len(FORMS)))
def test_every_form_gives_the_same_port(log):
    assert port(log) == PORT


@pytest.mark.parametrize("log", FORMS, ids=range(len(FORMS)))
def test_a_port_that_is_down_has_no_rate(log):
    down = port(log.replace("Active", "Down").replace("4: ACTIVE", "1: DOWN"))
    assert down["state"] == "Down" and "rate_gbps" not in down


@pytest.mark.parametrize("log", ["CA 'mlx5_0'\n\tFirmware version: 20.1\n" + IBSTAT,
                                 FORMS[3] + f"{CLASS}/fw_ver:20.1\n"])
def test_a_port_has_its_adapters_firmware(log):
    assert port(log)["firmware"] == "20.1"


@pytest.mark.parametrize("log, expected", [
    (fleet("ud"), []),
    (fleet("ud", "ud", "ud"), []),
    (fleet("uu", "ud", "ud", "ud"), []),
    (fleet("uu", "uu", "ud", "ud", "ud"), []),
    (fleet("uud", "uud", "udd"), [("n3", "mlx5_1/1")]),
    (fleet("uu", "uu", "iu"), [("n3", "mlx5_0/1")]),
    (fleet("uud", "uud", "u-d"), [("n3", None)]),
    (fleet("uu", "uu", "--uu"), []),
    (fleet("uu", "uu") + fleet("ud", model="NVIDIA L4", first=3), []),
    ("n1: ibpanic: [7] main: stat of IB device 'mlx5_8' failed: No such file\n",
     [("n1", "mlx5_8/1")]),
    ("n1: ibpanic: [7] main: stat of IB device 'mthca0' failed: No such file\n", []),
], ids=range(11))
def test_a_port_counts_if_most_peers_have_it_up(log, expected):
    assert found(log) == expected


@pytest.mark.parametrize("ports, expected", [
    ("2", []), ("3", [("n1", None)]), ("mlx5_[0-1]", []), ("[mlx5_0, mlx5_2/1]",
                                                           [("n1", "mlx5_2/1")]),
    ("mlx5_9", [("n1", None)])])
def test_the_policy_wants_a_count_or_names(tmp_path, ports, expected):
    assert found(fleet("uud"), *policy(tmp_path, ports)) == expected


def test_a_log_with_no_ports_cannot_meet_the_policy(tmp_path):
    assert report(*policy(tmp_path, 8), stdin=fleet("", ""))["status"] == "unknown"


@pytest.mark.parametrize("ports", ["-1", "''", "'mlx5_[3'", "{a: b}"])
def test_a_bad_list_of_ports_is_refused(tmp_path, ports):
    assert "ports" in run(*policy(tmp_path, ports), stdin=fleet("u"), exit=2).stderr


def test_too_many_ports_are_refused():
    assert "limit of 4096 ports" in run(stdin=fleet("u" * 4100), exit=3).stderr
