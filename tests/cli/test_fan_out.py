"""Logs of fan-out tools: real ones over a stand-in probe, rearranged ones, and unreadable ones."""
import os
import random
import shutil
import subprocess

import pytest
from support.program import FIXTURES, report, run

CASES = FIXTURES / "fan-out"
NODES = ["amd01", "bad01", "cpu01", "gpu01", "gpu02", "gpu03", "gpu04"]
CLUSH = f"clush --worker=exec -w {','.join(NODES)}"
PDSH = f"pdsh -R exec -w {','.join(NODES)}"
SHELL = "ansible nodes -m shell -a \"$PWD/probe.sh {{ inventory_hostname }}\""


def fleet(*args, **options):
    """What must not depend on a log's shape. Ansible glues stderr to a failed node's last check."""
    whole = report("-s", "gpu-summary,check-results", *args, **options)
    summary, checks = whole["sections"]["gpu-summary"], whole["sections"]["check-results"]
    return {
        "status": whole["status"],
        "gpus": summary["gpus"],
        "problems": [(row["node"], row["kind"], row["severity"]) for row in summary["problems"]],
        "checks": [(row["node"], row["status"]) for row in checks["checks"]],
    }


@pytest.fixture(scope="module")
def expected():
    """fixtures/fan-out/checks.json holds this report to the right values."""
    return fleet(CASES / "clush.log")


@pytest.fixture
def fan_out(tmp_path):
    """Runs a shell command beside the stand-in probe and returns all that it printed."""
    shutil.copytree(CASES / "inputs", tmp_path, dirs_exist_ok=True)
    (tmp_path / "hosts.ini").write_text("\n".join([
        "[nodes]", *NODES, "[nodes:vars]", "ansible_connection=local", "ansible_pipelining=true",
        "ansible_python_interpreter=/usr/bin/python3", f"ansible_remote_tmp={tmp_path}/remote"]))
    env = {**os.environ, "PATH": "/usr/bin:/bin", "HOME": str(tmp_path), "LC_ALL": "C.UTF-8",
           "ANSIBLE_INVENTORY": "hosts.ini", "ANSIBLE_FORKS": str(len(NODES))}

    def run_tool(tool, command):
        if not shutil.which(tool, path=env["PATH"]):
            pytest.skip(f"{tool} is not installed")
        return subprocess.run(command, shell=True, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL,
                              stdout=subprocess.PIPE, stderr=subprocess.STDOUT, timeout=300).stdout
    return run_tool


@pytest.mark.parametrize("tool, command", [
    ("clush", f"{CLUSH} ./probe.sh %h"),
    ("clush", f"{CLUSH} -b --color=always ./probe.sh %h"),
    ("clush", f"{CLUSH} -bL ./probe.sh %h"),
    ("clubak", f"{CLUSH} ./probe.sh %h 2>&1 | clubak -b"),
    ("pdsh", f"{PDSH} ./probe.sh %h"),
    ("dshbak", f"{PDSH} ./probe.sh %h 2>&1 | dshbak -c"),
])
def test_a_real_tool_gives_the_same_report(fan_out, expected, tool, command):
    assert fleet(stdin=fan_out(tool, command)) == expected


def test_real_ansible_prints_and_saves_the_same_report(fan_out, expected, tmp_path):
    assert fleet(stdin=fan_out("ansible", f"{SHELL} --tree tree")) == expected
    assert fleet(tmp_path / "tree") == expected


def test_a_real_playbook_prints_and_logs_the_same_report(fan_out, expected, tmp_path):
    log = fan_out("ansible-playbook", "ANSIBLE_CALLBACK_RESULT_FORMAT=yaml "
                  "ANSIBLE_LOG_PATH=run.log ansible-playbook -vvv msg.yml")
    assert fleet(stdin=log) == expected
    assert fleet(tmp_path / "run.log") == expected


def test_real_pdsh_glues_output_that_lacks_a_final_newline(fan_out):
    # One node at a time: side by side, pdsh can also part a last line from its label.
    log = fan_out("pdsh", "pdsh -f 1 -R exec -w gpu[01-03] printf 'GPU INFO:\\nNVIDIA A40, '"
                  "'46068 MiB, 550.54.15, 8.6'")
    assert [(gpu["node"], gpu["count"], gpu["arch"]) for gpu in fleet(stdin=log)["gpus"]] == [
        (node, 1, "8.6") for node in ("gpu01", "gpu02", "gpu03")]


def lines_by_node():
    lines = {node: [] for node in NODES}
    for line in (CASES / "clush.log").read_text().splitlines():
        node, _, text = line.partition(": ")
        if node in lines:
            lines[node].append(text)
    return lines


def interleave(lines, seed):
    turns = [node for node in lines for _ in lines[node]]
    random.Random(seed).shuffle(turns)
    unread = {node: iter(texts) for node, texts in lines.items()}
    return [(node, next(unread[node])) for node in turns]


SHAPES = {
    "clush": "{node}: {text}",
    "parallel": "{node}\t{text}",
    "kubectl": "[pod/{node}/probe] {text}",
    "journal": "2026-01-30T10:00:00+0000 {node} probe[7]: {text}",
    "srun": "{task:2}: {text}",
    "engine": "[node-{node}] {text}",
}
JOBS = {
    "bare": "",
    "github": "2026-01-30T10:00:00.1234567Z ",
    "gitlab": "2026-01-30T10:00:00.123456Z 01O ",
}


@pytest.mark.parametrize("job", JOBS)
@pytest.mark.parametrize("shape", SHAPES)
def test_any_interleaving_in_any_job_log_gives_the_same_report(expected, shape, job):
    lines = lines_by_node()
    if shape == "srun":
        for node, texts in lines.items():
            texts.insert(1, f"GPUREPORT_NODE: {node}")
            texts.append("GPUREPORT_END: complete")
    for seed in range(3):
        log = "".join(
            JOBS[job] + SHAPES[shape].format(node=node, task=NODES.index(node) * 2, text=text)
            + "\n" for node, text in interleave(lines, seed))
        assert fleet(stdin=log) == expected, f"seed {seed}"


@pytest.mark.parametrize("job", ["github", "gitlab"])
@pytest.mark.parametrize("name", ["clush-b.log", "ansible-playbook-yaml.log",
                                  "ansible-playbook-json.log", "../engine/lab.console.log"])
def test_a_job_log_reads_as_the_log_inside_it(name, job):
    lines = (CASES / name).read_text().splitlines(keepends=True)
    assert fleet(stdin="".join(JOBS[job] + line for line in lines)) == fleet(CASES / name)


def test_salt_gives_the_same_report(expected):
    log = "".join(f"{node}:\n" + "".join(f"    {text}\n" for text in texts)
                  for node, texts in lines_by_node().items())
    assert fleet(stdin=log) == expected


@pytest.mark.parametrize("name", ["clush.log", "pdsh-dshbak.log", "ansible-shell.log"])
def test_a_long_preamble_changes_nothing(expected, name):
    preamble = "Setting up a package (1.0) ...\nnote: nothing to do\n" * 40000
    assert fleet(stdin=preamble + (CASES / name).read_text()) == expected


@pytest.mark.parametrize("name, remedy", [("clush-N.log", "without -N"),
                                          ("clush-diff.log", "-b in place of --diff")])
def test_lines_that_belong_to_no_node_are_refused(name, remedy):
    done = run(CASES / name, exit=3)
    assert remedy in done.stderr
    assert done.stdout == ""


def test_a_playbook_that_hid_its_output_is_never_ok():
    lines = (CASES / "ansible-playbook-quiet.log").read_text().splitlines(keepends=True)
    log = "".join(line for line in lines if "bad01" not in line)
    done = run("--fail-on", "fail", stdin=log, exit=1)
    assert "hid the output of amd01,cpu01,gpu[01-04]; rerun with -v" in done.stdout + done.stderr


def test_ansible_tasks_are_transitions():
    found = report("-s", "transitions", CASES / "ansible-playbook-logpath.log")
    rows = found["sections"]["transitions"]["transitions"]
    assert [(row["label"], row["ok"], row["error"], row["time"])
            for row in rows if row["actor"] == "bad01"] == [
        ("Collect GPU information", False, "non-zero return code", "2026-12-25 11:44:13"),
        ("Show GPU information", True, None, "2026-12-25 11:44:14")]
    assert len(rows) == 2 * len(NODES)


A40 = "NVIDIA A40, 46068 MiB, 550.54.15, 8.6"
RULE = "-" * 15


def counts(log):
    return [(gpu["node"], gpu["count"], gpu["arch"]) for gpu in fleet(stdin=log)["gpus"]]


@pytest.mark.parametrize("shape", ["{}: {}\n", "{}\t{}\n", "{}:\n    {}\n"])
@pytest.mark.parametrize("nodes", [["ada"], ["gpu01"], ["ALPHA", "Beta"], ["a.test", "b.test"]])
@pytest.mark.parametrize("output", [A40, "GPU[0]\t\t: Card Series: \t\tMI210", "%x, [OK] fine",
                                    "No devices were found", "bash: nvidia-smi: command not found",
                                    "17:00.0 3D controller: NVIDIA Corporation GA102GL [A40]"])
def test_any_name_before_a_tools_line_is_a_node(shape, nodes, output):
    found = fleet(stdin="Welcome to the cluster\n" + "".join(
        shape.format(node, output) for node in nodes))
    assert [gpu["node"] for gpu in found["gpus"]] + [
        row[0] for row in found["problems"] + found["checks"]] == nodes


@pytest.mark.parametrize("step", [
    "$ clush -a probe\n{}", "ops@head:~$ pdsh -a probe\n{}",
    "Running with gitlab-runner 17.0.0\n$ ./fan-out\n{}",
    "##[group]Run ./fan-out\n##[endgroup]\n{}"])
@pytest.mark.parametrize("output", [f"gpu01: {A40}\n" * 2,
                                    f"{RULE}\ngpu01\n{RULE}\n{A40}\n{A40}\n"])
def test_a_command_that_is_run_again_adds_no_gpus(step, output):
    assert counts(step.format(output) * 2) == [("gpu01", 2, "8.6")]


def test_the_command_at_the_prompt_gives_each_node_its_columns():
    log = ("$ clush -a nvidia-smi --query-gpu=name,memory.free --format=csv,noheader\n"
           "gpu01: NVIDIA A40, 45000 MiB\ngpu02: NVIDIA A40, 45000 MiB\n")
    assert [gpu["vram_mib"] for gpu in fleet(stdin=log)["gpus"]] == [None, None]


def test_a_labelled_failure_after_a_block_is_not_the_blocks():
    log = f"{RULE}\ngpu[01-02] (2)\n{RULE}\n{A40}\ngpu03: No devices were found\n"
    assert fleet(stdin=log)["problems"] == [("gpu03", "probe", "fail")]


@pytest.mark.parametrize("stderr", ["bash: warning: setlocale: LC_ALL: cannot change locale",
                                    "/bin/sh: 1: nvcc: not found"])
@pytest.mark.parametrize("rows, arch", [
    (f"{A40}\n{A40}", "8.6"), ("NVIDIA A40, 46068 MiB\nNVIDIA A40, 46068 MiB", None),
    ("GPU 0: Tesla T4 (UUID: GPU-0)\nGPU 1: Tesla T4 (UUID: GPU-1)", None)])
def test_stderr_that_ansible_joins_to_the_last_row_costs_nothing(rows, arch, stderr):
    assert counts(f"gpu01 | CHANGED | rc=0 >>\n{rows}{stderr}\n") == [("gpu01", 2, arch)]


def test_whole_outputs_without_labels_are_never_ok():
    log = f"GPU INFO:\n{A40}\n" * 3
    done = run("--fail-on", "fail", stdin=log, exit=1)
    assert "without -N" in done.stdout + done.stderr
    assert fleet("--node", "gpu01", stdin=log)["status"] == "ok"


@pytest.mark.parametrize("nodes", [["n9", "n10"], ["amd1", "gpu01"], ["ada", "grace"]])
def test_glued_records_are_parted_whatever_the_names(nodes):
    log = "".join(f"{node}: GPU INFO:\n" for node in nodes if node.isalpha())
    log += "".join(f"{node}: {A40}" for node in nodes)
    assert counts(log) == [(node, 1, "8.6") for node in nodes]


def test_what_follows_the_operators_prompt_is_not_the_last_hosts():
    log = f"gpu01 | CHANGED | rc=0 >>\n{A40}\nops@head:~$ ./probe\n{A40}\n{A40}\n"
    assert counts(log) == [("gpu01", 1, "8.6"), ("stdin", 2, "8.6")]
