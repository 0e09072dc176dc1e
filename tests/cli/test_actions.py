"""From report to action: one action a node, host lists, drain commands and a node's dossier."""
import json
import shlex
import subprocess

import pytest
from support.fleet import H100, healthy, labelled, nvidia, queried
from support.program import ROOT, report, run

FLEET = ROOT / "examples/fleet"
HEALTH = ("pci.bus_id, serial, power.limit [W], ecc.errors.uncorrected.volatile.total, "
          "remapped_rows.pending, remapped_rows.failure")
XID_79 = ("2026-09-07T01:12:04,118203+00:00 NVRM: Xid (PCI:0000:2a:00): 79, pid='<unknown>', "
          "name=<unknown>, GPU has fallen off the bus.")


def probed(node, watts=700, errors=0, pending="No", failure="No"):
    """Two GPUs, of which the second may be ill."""
    return queried(node, HEALTH, f"00000000:18:00.0, {node}0, 700.00 W, 0, No, No",
                   f"00000000:2A:00.0, {node}1, {watts}.00 W, {errors}, {pending}, {failure}")


def unreachable(node):
    return (f"{node}: ssh: connect to host {node} port 22: No route to host\n"
            f"clush: {node}: exited with exit code 255\n")


SWEEP = ("".join(probed(f"n{i}") for i in (1, 2, 3)) + probed("n4", errors=3, pending="Yes")
         + probed("n5", errors=9, failure="Yes") + probed("n6", watts=500) + unreachable("n7")
         + probed("n8", errors=1) + labelled("n8", XID_79))


def slurm(**states):
    reason = "   Reason=bad fan [root@2026-09-01T10:00:00]\n"
    return "".join(
        f"NodeName={name} CoresPerSocket=8\n   CPUAlloc=0 CPUTot=16\n   Gres=gpu:H100:2\n"
        "   GresUsed=gpu:H100:0(IDX:N/A)\n   RealMemory=65536 AllocMem=0\n"
        f"   State={state} ThreadsPerCore=1\n   Partitions=main\n{reason * ('+' in state)}\n"
        for name, state in states.items())


@pytest.fixture(name="saved")
def save_as_file(tmp_path):
    def saved(text, name="state.txt"):
        (tmp_path / name).write_text(text)
        return tmp_path / name
    return saved


def data(command, *args, stdin=SWEEP):
    return json.loads(run(command, *args, "-f", "json", stdin=stdin).stdout)["sections"][command]


def test_each_node_has_the_strongest_action_and_its_cause():
    assert [(row["node"], row["status"], row["action"], row["reason"].split(":")[0])
            for row in data("nodes", "--expect-nodes", "n[1-9]")["nodes"]] == [
        ("n4", "fail", "reset-gpu", "ecc"), ("n5", "fail", "replace", "row-remap"),
        ("n6", "warn", "reconfigure", "config-drift"), ("n7", "fail", "inspect", "unreachable"),
        ("n8", "fail", "reboot", "xid"), ("n9", "fail", "inspect", "no-data")]


@pytest.mark.parametrize("lines, action", [
    (["Failed to initialize NVML: Driver/library version mismatch"], "reboot"),
    (["Unable to determine the device handle for GPU1: Unknown Error", XID_79], "reboot"),
    (["17:00.0 3D controller: NVIDIA Corporation GH100 [H100 SXM5 80GB] (rev a1)",
      "bash: line 1: nvidia-smi: command not found"], "inspect"),
    (["GPUREPORT_FORMAT: 1"], "rerun")])
def test_the_action_suits_what_went_wrong_with_the_probe(lines, action):
    [row] = data("nodes", stdin=healthy() + labelled("bad", *lines))["nodes"]
    assert row["action"] == action
    assert row["reason"].startswith("xid") == (XID_79 in lines)


@pytest.mark.parametrize("second, action", [("None", "reset-gpu"), ("Reboot", "reboot")])
def test_the_action_is_the_recovery_that_a_gpu_asks_for(second, action):
    log = queried("n1", "gpu_recovery_action", "Reset", second)
    assert data("nodes", stdin=log)["nodes"][0]["action"] == action


def test_one_bad_gpu_has_one_next_step_after_its_cause():
    log = probed("n1") + probed("n5", errors=9, pending="Yes", failure="Yes")
    text = run("-s", "findings", stdin=log).stdout
    assert text.count("Next:") == 1 and "replaced" in text.split("Next:")[1]
    assert text.index("a row remap has failed") < text.index("Also FAIL  ecc: uncorrected")
    assert len(report(stdin=log)["sections"]["findings"]["findings"]) == 3


def test_every_finding_names_a_gpu_alike():
    rows = report(stdin=probed("n8", errors=1) + labelled("n8", XID_79))["sections"]["findings"]
    assert [row["message"].split(" (")[-1] for row in rows["findings"]] == [
        "GPU 1 [0000:2a:00])", "GPU 1 [0000:2a:00]: 1)"]


@pytest.mark.parametrize("args", [[], ["--long"], ["-f", "markdown"], ["node", "orion-r3-18"]])
def test_an_unreachable_nodes_failed_step_is_only_data(args):
    assert "step-failed" not in run(*args, FLEET / "health.log").stdout
    assert "step-failed" in run(*args, FLEET / "health.log", "-f", "json").stdout


def test_a_step_that_failed_on_a_node_that_answered_is_told():
    log = "[node-a] %disk: [OK] fine\n[node-a] Transition FAILED: 0 -> 1 - disk full\n"
    assert "FAIL  step-failed" in run("-s", "findings", stdin=log).stdout


@pytest.mark.parametrize("args, hosts", [
    ([], "n[4-8]"), (["--status", "ok"], "n[1-3]"), (["--status", "WARN, ok"], "n[1-3,6]"),
    (["--rule", "ecc"], "n[4-5,8]"), (["--rule", "xid,unreachable"], "n[7-8]"),
    (["--action", "reboot,replace"], "n[5,8]"), (["--action", "none"], "n[1-3]"),
    (["--rule", "ecc", "--action", "reset-gpu"], "n4"), (["--rule", "nvlink"], ""),
    (["--color", "always", "--nodelist", "n[1-4]"], "n4")])
def test_the_text_is_one_host_list(args, hosts):
    assert run("nodes", *args, stdin=SWEEP).stdout == hosts + "\n"


@pytest.mark.parametrize("args", [["--status", "bad"], ["--rule", "eec"], ["--action", "drain"],
                                  ["--emit", "pbs"], ["--status", ""]])
def test_a_misspelt_choice_is_refused_rather_than_listing_nothing(args):
    assert not run("nodes", *args, stdin=SWEEP, exit=2).stdout


def test_an_empty_list_does_not_pass_for_a_healthy_fleet():
    done = run("nodes", stdin=slurm(n1="IDLE"))
    assert done.stdout == "\n" and "the report is incomplete" in done.stderr
    assert not run("nodes", stdin=healthy()).stderr


def drained(stdout):
    return [shlex.split(line)[2].removeprefix("NodeName=") for line in stdout.splitlines()]


def test_only_failing_nodes_are_drained_unless_more_are_asked_for():
    done = run("nodes", "--emit", "scontrol", stdin=SWEEP)
    assert drained(done.stdout) == ["n4", "n5", "n7", "n8"]
    assert "an earlier reason would be lost" in done.stderr
    done = run("nodes", "--emit", "scontrol", "--action", "reconfigure", stdin=SWEEP)
    assert not done.stdout and "not failing" in done.stderr
    done = run("nodes", "--emit", "kubectl", "--status", "warn", stdin=SWEEP)
    assert done.stdout == "kubectl cordon n6\n"


def test_a_reason_stays_one_argument_whatever_the_log_held(tmp_path):
    log = labelled("n1", "%a: [FAIL] it's \"bad\"; $(touch x) `touch y` \\ \x1b[2Kü " + "z" * 999)
    script = run("nodes", "--emit", "scontrol", stdin=log).stdout
    words = subprocess.run(["sh"], input='scontrol() { printf "%s\\n" "$@"; }\n' + script,
                           text=True, cwd=tmp_path, capture_output=True,
                           check=True).stdout.splitlines()
    assert words[:3] == ["update", "NodeName=n1", "State=DRAIN"] and len(words) == 4
    assert words[3].startswith("Reason=gpureport: inspect: check-failed: its bad;")
    assert len(words[3]) < 256 and not list(tmp_path.iterdir())


@pytest.mark.parametrize("name", ["ALL", "gpu[1-99]", "a,b", "@all", "--all", "x; y"])
@pytest.mark.parametrize("emit, printed", [([], "\n"), (["--emit", "scontrol"], ""),
                                           (["--emit", "kubectl"], "")])
def test_a_name_that_would_mean_other_nodes_is_left_out_aloud(name, emit, printed):
    done = run("nodes", *emit, f"--node={name}", stdin="%a: [FAIL] b\n")
    assert done.stdout == printed and "no command can safely name" in done.stderr


def test_drained_nodes_are_left_alone_and_disagreements_are_told(saved):
    state = saved(slurm(n1="IDLE+DRAIN", n2="IDLE", n4="MIXED+DRAIN", n5="IDLE",
                        n7="DOWN+NOT_RESPONDING", n8="IDLE"))
    done = run("nodes", "--emit", "scontrol", "-", state, stdin=SWEEP)
    assert drained(done.stdout) == ["n5", "n8"]
    assert "taking jobs: n[5,8]" in done.stderr and "looking healthy: n1" in done.stderr
    listed = data("nodes", "-", state)
    assert [row["scheduler_state"] for row in listed["nodes"]] == [
        "MIXED+DRAIN", "IDLE", None, "DOWN+NOT_RESPONDING", "IDLE"]
    text = run("-s", "findings", "-", state, stdin=SWEEP).stdout
    assert "Failing, yet taking jobs: n[5,8]" in text and "looking healthy: n1" in text


def test_commands_use_the_schedulers_own_name_for_a_node(saved):
    log = unreachable("a.lab.example") + unreachable("b.lab.example")
    state = saved(slurm(a="IDLE", b="IDLE+DRAIN"))
    assert drained(run("nodes", "--emit", "scontrol", "-", state, stdin=log).stdout) == ["a"]


def test_cordoned_nodes_are_left_alone(saved):
    state = saved(json.dumps({"kind": "List", "items": [
        {"kind": "Node", "metadata": {"name": name}, "spec": {"unschedulable": cordoned},
         "status": {"capacity": {"nvidia.com/gpu": "2"}, "allocatable": {"nvidia.com/gpu": "2"}}}
        for name, cordoned in {"n1": True, "n4": True, "n5.k8s.example": False}.items()]}))
    done = run("nodes", "--emit", "kubectl", "--nodelist", "n[1-5]", "-", state, stdin=SWEEP)
    assert done.stdout == "kubectl cordon n5.k8s.example\n"
    assert "left alone: n4" in done.stderr and "looking healthy: n1" in done.stderr


def test_a_failing_node_is_not_offered_for_a_job(saved):
    state = saved(slurm(n1="IDLE", n4="IDLE", n6="IDLE"))
    offered = data("cluster", "--gpus", "2", "-", state)["nodes"]
    assert [node["name"] for node in offered] == ["n1", "n6"]
    assert "fail in this input: n4" in run("cluster", "--gpus", "2", "-", state, stdin=SWEEP).stdout
    assert len(data("cluster", "-", state)["nodes"]) == 3


@pytest.mark.parametrize("command", ["cluster", "topology"])
def test_slurm_is_not_asked_when_a_log_table_is_named(command, tmp_path):
    run("ingest", "--db", tmp_path / "runs.db", FLEET / "slurm.txt")
    stored = run(command, "--db", tmp_path / "runs.db", env={"PATH": str(tmp_path)}).stdout
    assert stored == run(command, FLEET / "slurm.txt").stdout


def test_the_dossier_has_each_value_beside_its_peers_and_its_line():
    node = data("node", "n6")
    assert (node["name"], node["status"], node["action"]) == ("n6", "warn", "reconfigure")
    assert [(gpu["index"], gpu["name"], gpu["serial"], gpu["power_limit_w"])
            for gpu in node["gpus"]] == [(0, H100, "n60", 700), (1, H100, "n61", 500)]
    assert "ecc" in node["checked"] and "kernel-log" in node["unchecked"]
    [limit] = [fact for fact in node["facts"]
               if (fact["subject"], fact["attribute"]) == ("gpu1", "power_limit_w")]
    assert (limit["value"], limit["peers"]) == (500, 700)
    assert "n61, 500.00 W" in SWEEP.splitlines()[limit["line"] - 1]


def test_the_dossier_has_a_column_for_every_attribute_of_a_gpu():
    keys = {line.split()[0] for line in run("list", "attributes").stdout.splitlines()
            if line.split()[1].lower() == "gpu"}
    assert len(keys) > 30 and keys <= set(data("node", "n1")["gpus"][0])


def test_the_dossier_has_dated_events_on_their_gpu():
    [event] = data("node", "n8")["events"]
    assert (event["kind"], event["code"], event["subject"], event["time"]) == (
        "xid", 79, "gpu1", "2026-09-07T01:12:04Z")
    assert XID_79.endswith(event["text"])


def test_the_dossier_has_checks_steps_jobs_and_the_schedulers_word():
    inputs = [FLEET / name for name in ("health.log", "slurm.txt", "dcgm.txt")]
    node = data("node", "orion-r1-02", *inputs)
    assert [check["name"] for check in node["checks"]] == ["nvlink"]
    assert [step["note"] for step in node["steps"]] == ["Probe the GPUs"]
    assert [(job["name"], len(job["gpus"])) for job in node["jobs"]] == [("48211", 4)]
    assert node["scheduler_state"] == "ALLOCATED"
    assert "48211" in inputs[1].read_text().splitlines()[node["jobs"][0]["line"] - 1]


def test_the_dossier_has_the_jobs_that_hold_no_gpu(saved):
    jobs = saved("JOBID|STATE|USER|NODELIST\n77|RUNNING|ada|n[1-2]\n78|RUNNING|bob|n3\n")
    assert [(job["name"], job["project"], job["gpus"])
            for job in data("node", "n2", "-", jobs)["jobs"]] == [("77", "ada", [])]


@pytest.mark.parametrize("form", ["text", "json", "markdown", "html", "junit", "csv", "prometheus"])
def test_the_dossier_is_of_one_node_in_every_format(form):
    shown = run("node", "n4", "-f", form, stdin=SWEEP.replace("n5", "other5")).stdout
    assert "n4" in shown and "other5" not in shown


def test_the_dossier_has_the_nodes_past_if_each_file_is_a_run(saved):
    nights = [saved(probed("n1", errors=errors) + probed("n2"), f"{errors}.log")
              for errors in (4, 0)]
    node = data("node", "n1", "--history", *nights)
    assert node["status"] == "ok"
    assert [(row["rule"], row["open"]) for row in node["history"]["episodes"]] == [("ecc", False)]


def test_the_gate_of_a_dossier_is_that_nodes():
    run("node", "n1", "--fail-on", "warn", stdin=SWEEP)
    run("node", "n4", "--fail-on", "fail", stdin=SWEEP, exit=1)


@pytest.mark.parametrize("name, nearest", [("gpu7", "gpu007"), ("gup012", "gpu012"),
                                           ("GPU012", "gpu012"), ("lgoin", "login.lab.example")])
def test_a_misspelt_node_gets_the_nearest_names(name, nearest):
    log = "".join(nvidia(node) for node in ["gpu007", "gpu012", "gpu017", "login.lab.example"])
    assert f"did you mean {nearest}?" in run("node", name, stdin=log, exit=2).stderr


def test_a_node_can_be_named_without_its_domain_or_be_known_only_by_its_absence():
    assert data("node", "a", stdin=nvidia("a.lab.example"))["name"] == "a.lab.example"
    assert data("node", "n9", "--expect-nodes", "n[1-9]")["reason"].startswith("no-data")


def test_alerts_have_the_gpu_the_action_and_the_time():
    log = labelled("n4", "GPUREPORT_TIME: 2026-09-01T02:00:00+00:00") + SWEEP
    lines = run("-f", "prometheus", stdin=log).stdout.splitlines()
    assert {'gpureport_node_finding{node="n4",rule="ecc",severity="fail",gpu="1",'
            'action="reset-gpu"} 1', 'gpureport_node_action{node="n5",action="replace"} 1',
            'gpureport_node_collected_timestamp_seconds{node="n4"} 1788228000',
            "gpureport_collected_timestamp_seconds 1788228000"} <= set(lines)
