"""A sweep through the real clush, and its drain commands through the real Slurm."""
import shlex
import subprocess

import pytest
from support.collector import make_node, need
from support.program import PROGRAM, run
from support.slurm import running_slurm


STAND_INS = {"g1": "healthy", "g2": "mismatch", "g3": "mismatch", "g4": "healthy", "g5": "healthy",
             "g6": "healthy"}


def test_the_failing_nodes_are_drained_and_an_earlier_reason_is_kept(tmp_path):
    for name, state in STAND_INS.items():
        node = {**make_node(tmp_path / name, NVIDIA=state), "SLURMD_NODENAME": name}
        variables = shlex.join(f"{key}={value}" for key, value in node.items())
        (tmp_path / name / "run").write_text(f"env -i {variables} sh {tmp_path}/collect.sh\n")
    with open(tmp_path / "g5/run", "a") as script:
        print("echo", shlex.quote("%fan: [FAIL] it's \"off\"; State=RESUME $HOME"), file=script)
    (tmp_path / "collect.sh").write_text(run("collect", "--script").stdout)

    with running_slurm(dict.fromkeys(STAND_INS, "gpu:H100:2")) as slurm:
        slurm.run("scontrol", "update", "nodename=g[3-4]", "state=drain", "reason=ticket 4711")
        done = slurm.run("bash", "-eo", "pipefail", "-c", f"""
            {need("clush")} -R exec -w 'g[1-6]' sh {tmp_path}/%h/run > sweep.log 2>&1
            scontrol show node | {PROGRAM} nodes --emit scontrol sweep.log - | sh -e
            scontrol show hostnames "$({PROGRAM} nodes --status fail sweep.log)" """)
        reasons = dict(line.split("|") for line in
                       slurm.run("sinfo", "-hN", "-t", "drain", "-o", "%N|%E").stdout.splitlines())

    assert done.stdout.split() == ["g2", "g3", "g5"]
    assert reasons == {
        "g2": "gpureport: reboot: probe-failed: Failed to initialize NVML: Driver/library version "
              "mismatch",
        "g3": "ticket 4711", "g4": "ticket 4711",
        "g5": "gpureport: inspect: check-failed: its off; State=RESUME ?HOME (check fan)"}
    assert "taking jobs: g[2,5]" in done.stderr and "looking healthy: g4" in done.stderr


@pytest.mark.parametrize("name", ["rack{}-node{}", "rack{}-node{}-ib", "rack{}-node{}.ib0"])
def test_both_tools_read_a_long_host_list(name, tmp_path):
    names = sorted(name.format(rack, node) for rack in range(1, 7) for node in range(1, 4))
    hosts = run("nodes", stdin="".join(f"{node}: %a: [FAIL] b\n" for node in names)).stdout.strip()
    (tmp_path / "slurm.conf").write_text("ClusterName=none\nSlurmctldHost=localhost\n")
    for command in [need("scontrol"), "show", "hostnames"], [need("nodeset"), "-e"]:
        expanded = subprocess.run([*command, hosts], env={"SLURM_CONF": tmp_path / "slurm.conf"},
                                  capture_output=True, text=True, check=True).stdout
        assert sorted(expanded.split()) == names
