"""The collector, run by real shells and fan-out tools against stand-ins for the GPU tools."""
import getpass
import os
import re
import shlex
import shutil
import subprocess

import pytest
import yaml
from support.collector import collect, make_node, need
from support.program import FIXTURES, PROGRAM, ROOT, report, run, section

H100 = {"vendor": "NVIDIA", "name": "NVIDIA H100 80GB HBM3", "count": 2, "vram_mib": 81559,
        "driver": "580.95.05", "toolkit": "CUDA 13.0", "arch": "9.0"}
MI300X = {"vendor": "AMD", "name": "AMD Instinct MI300X", "count": 3, "vram_mib": 196592,
          "driver": "6.8.5", "toolkit": "ROCm 6.2.2-116", "arch": "gfx942"}


@pytest.fixture(scope="module")
def script():
    return run("collect", "--script").stdout


def kinds(summary, node="n1"):
    return [{key: value for key, value in row.items() if key in H100}
            for row in summary["gpus"] if row["node"] == node]


@pytest.mark.parametrize("shell", ["dash", "busybox", "bash"])
@pytest.mark.parametrize("settings, expected", [
    ({"NVIDIA": "healthy"}, [H100]),
    ({"NVIDIA": "old"}, [{**H100, "driver": "470.256.02", "arch": None}]),
    ({"AMD": "healthy"}, [MI300X]),
    ({"AMD": "partitioned"}, [MI300X]),
    ({"AMD": "old"}, [MI300X]),
    ({"AMD_SMI": "healthy"}, [MI300X]),
    ({"GAUDI": "healthy"}, [{"vendor": "Intel", "name": "HL-225", "count": 2, "vram_mib": 98304,
                             "driver": None, "toolkit": None, "arch": None}]),
    ({"NVIDIA": "healthy", "AMD": ""}, [H100]),  # rocm-smi is there, and would fail
    ({"INTEL": "healthy"}, [{"vendor": "Intel", "name": "Intel(R) Data Center GPU Max 1550",
                             "count": 2, "vram_mib": 131072, "driver": "I915_23.10.32",
                             "toolkit": None, "arch": None}]),
    ({"NVIDIA": "healthy", "AMD": "healthy"}, [H100, MI300X]),
    ({}, []),
])
def test_a_healthy_node_reports_its_gpus(script, tmp_path, shell, settings, expected):
    output = collect(script, make_node(tmp_path, shell, **settings))
    whole = report("-s", "gpu-summary", stdin=output)
    assert kinds(whole["sections"]["gpu-summary"]) == expected
    assert (whole["status"], whole["warnings"]) == ("ok", [])


@pytest.mark.parametrize("shell", ["dash", "busybox"])
@pytest.mark.parametrize("settings, cause", [
    ({"NVIDIA": "hanging", "GPUREPORT_TIMEOUT": "1"}, "nvidia-smi did not answer within 1 s"),
    ({"NVIDIA": "mismatch"}, "Driver/library version mismatch"),
    ({"AMD": "unloaded"}, "Driver not initialized"),
])
def test_a_failed_tool_fails_the_node_and_lspci_fills_in(script, tmp_path, shell, settings, cause):
    output = collect(script, make_node(tmp_path, shell, **settings))
    assert output.endswith("GPUREPORT_END: complete\n")
    summary = section("gpu-summary", stdin=output)
    [problem] = summary["problems"]
    assert (problem["kind"], problem["severity"]) == ("probe", "fail")
    assert cause in problem["message"]
    assert [row["count"] for row in summary["gpus"]] == [3 if "AMD" in settings else 2]


def test_a_tool_still_runs_when_no_gpu_is_on_the_bus(script, tmp_path):
    output = collect(script, make_node(tmp_path, AMD=""))
    [problem] = section("gpu-summary", stdin=output)["problems"]
    assert problem["severity"] == "fail"


def test_amd_smi_gives_readings(script, tmp_path):
    gpus = section("inventory", stdin=collect(script, make_node(tmp_path, AMD_SMI="yes")))["gpus"]
    assert [gpu["utilization"] for gpu in gpus] == [50, 51, 52]


def test_gpus_on_the_bus_without_their_tool_warn(script, tmp_path):
    node = make_node(tmp_path, NVIDIA="healthy")
    (tmp_path / "bin/nvidia-smi").unlink()
    if shutil.which("nvidia-smi", path="/usr/sbin:/sbin:/usr/lib/wsl/lib"):
        pytest.skip("the collector would find this machine's own nvidia-smi")
    [problem] = section("gpu-summary", stdin=collect(script, node))["problems"]
    assert (problem["severity"], problem["message"]) == ("warn", "nvidia-smi: command not found")


@pytest.mark.parametrize("name, content", [
    ("version.json", '{\n "cuda" : {\n  "name" : "CUDA SDK",\n  "version" : "12.4.1"\n },\n'
                     ' "cuda_cudart" : {\n  "version" : "1.2.3"\n }\n}\n'),
    ("version.txt", "CUDA Version 12.4.131\n"),
    ("bin/nvcc", "#!/bin/sh\necho 'Cuda compilation tools, release 12.4, V12.4.131'\n"),
])
def test_an_installed_toolkit_comes_before_the_drivers(script, tmp_path, name, content):
    node = make_node(tmp_path, NVIDIA="healthy")
    (tmp_path / "cuda/bin").mkdir(parents=True)
    (tmp_path / "cuda" / name).write_text(content)
    (tmp_path / "cuda" / name).chmod(0o755)
    assert kinds(section("gpu-summary", stdin=collect(script, node)))[0]["toolkit"] == "CUDA 12.4"


def test_health_readings_and_xids_become_findings(script, tmp_path):
    output = collect(script, make_node(tmp_path, NVIDIA="sick"))
    assert output.count("NVRM: Xid") == 1
    assert {row["rule"] for row in section("findings", stdin=output)["findings"]} == {
        "ecc", "row-remap", "reset-required", "xid", "slowdown", "pcie-width"}


@pytest.mark.parametrize("settings, index", [
    ({"NVIDIA": "healthy"}, 1), ({"AMD": "healthy"}, 2), ({"AMD": "partitioned"}, 4)])
def test_a_process_is_given_to_its_gpu_without_its_arguments(script, tmp_path, settings, index):
    output = collect(script, make_node(tmp_path, GPU_PID=str(os.getpid()), **settings))
    assert f" pid={os.getpid()} " in output and f" user={getpass.getuser()} " in output
    assert "hunter2" not in output and "train.py" not in output
    gpus = section("inventory", stdin=output)["gpus"]
    assert [(gpu["index"], gpu["state"]) for gpu in gpus if gpu["workloads"]] == [
        (index, "running")]


@pytest.mark.parametrize("cgroup, expected", [
    ("0::/system.slice/slurmstepd.scope/job_812/step_0/user/task_0",
     "job=812 pod= partition=gpu account=physics"),
    ("0::/system.slice/slurmstepd.scope/s8FJ2M4T7QWA00/step_0/user/task_0",
     "job=812 pod= partition=gpu account=physics"),
    ("0::/kubepods.slice/kubepods-pod0f1e2d3c_4b5a_6978_8796_a5b4c3d2e1f0.slice/cri-1.scope",
     "job= pod=0f1e2d3c-4b5a-6978-8796-a5b4c3d2e1f0 partition= account="),
])
def test_a_cgroup_names_the_job_or_the_pod(script, tmp_path, cgroup, expected):
    node = make_node(tmp_path, NVIDIA="healthy", GPU_PID="7")
    (tmp_path / "proc/7").mkdir(parents=True)
    (tmp_path / "proc/7/cgroup").write_text(cgroup + "\n")
    (tmp_path / "bin/squeue").write_text(
        "#!/bin/sh\ncase $3 in 812 | s8FJ2M4T7QWA00) echo 'gpu    physics  812 ' ;; esac\n")
    (tmp_path / "bin/squeue").chmod(0o755)
    assert expected in collect(script.replace('"/proc/', f'"{tmp_path}/proc/'), node)


def test_output_that_stops_before_the_end_marker_is_a_timeout():
    lines = (FIXTURES / "gpu/collector-v1.log").read_text().splitlines(keepends=True)
    for count in range(2, len(lines)):
        [problem] = section("gpu-summary", stdin="".join(lines[:count]))["problems"]
        assert (problem["kind"], problem["severity"]) == ("timeout", "fail")


def test_format_1_stays_readable():
    whole = report("-s", "gpu-summary,inventory", FIXTURES / "gpu/collector-v1.log")
    assert (whole["status"], whole["complete"], whole["warnings"]) == ("ok", True, [])
    assert kinds(whole["sections"]["gpu-summary"], "gpu01") == [H100, MI300X]
    [busy] = [gpu for gpu in whole["sections"]["inventory"]["gpus"] if gpu["utilization"] == 97]
    assert (busy["uuid"], busy["memory_used_mib"], busy["temperature_c"], busy["power_w"]) == (
        "GPU-9531985d-5d9d-c9f8-1818-e811892f9021", 61000, 67, 590.25)


def test_format_2_stays_readable():
    whole = report("node", "gpu01", FIXTURES / "gpu/collector-v2.log")
    node = whole["sections"]["node"]
    assert (whole["status"], whole["complete"], whole["warnings"]) == ("ok", True, [])
    assert [(gpu["serial"], gpu["nvlinks_active"]) for gpu in node["gpus"]] == [
        ("1650824001130", 18), ("1650824001131", 18)]
    assert [(port["subject"], port["rate_gbps"]) for port in node["ports"]] == [("mlx5_0/1", 400)]
    assert [(event["code"], event["time"]) for event in node["events"]] == [
        (13, "2026-12-30T22:39:53Z")]


def test_collect_runs_the_script_here_and_the_node_option_wins(tmp_path):
    output = run("collect", env=make_node(tmp_path, NVIDIA="healthy")).stdout
    assert kinds(section("gpu-summary", stdin=output)) == [H100]
    assert kinds(section("gpu-summary", "--node", "other", stdin=output), "other") == [H100]


def test_collect_takes_no_hosts():
    assert "ssh, clush or pdsh" in run("collect", "gpu01", exit=2).stderr


def test_the_script_can_come_on_stdin(script, tmp_path):
    node = make_node(tmp_path, NVIDIA="healthy")
    done = subprocess.run([f"{node['PATH']}/sh"], input=script, env=node, capture_output=True,
                          text=True, timeout=50)
    assert kinds(section("gpu-summary", stdin=done.stdout)) == [H100]


def test_the_script_holds_nothing_that_a_fan_out_tool_rewrites(script):
    assert not re.search(r"%|\{\{|\}\}|\{#|#\}|\\\n", script)


@pytest.fixture
def fleet(tmp_path):
    """A folder with an sh and an ssh for each of three nodes, which both run it here."""
    for name, settings in {"gpu01": {"NVIDIA": "healthy"}, "amd01": {"AMD": "healthy"},
                           "bad01": {"NVIDIA": "mismatch"}}.items():
        node = {**make_node(tmp_path / name, **settings), "SLURMD_NODENAME": name}
        variables = shlex.join(f"{key}={value}" for key, value in node.items())
        (tmp_path / name / "sh").write_text(f'#!/bin/sh\nexec env -i {variables} sh "$@"\n')
        (tmp_path / name / "ssh").write_text(
            f'#!/bin/sh\nfor command; do :; done\nexec {tmp_path}/{name}/sh -c "$command"\n')
        for program in ["sh", "ssh"]:
            (tmp_path / name / program).chmod(0o755)
        with open(tmp_path / "hosts", "a") as hosts:
            print(name, f"ansible_ssh_executable={tmp_path}/{name}/ssh", file=hosts)
    return tmp_path


def check_fleet(fleet, *command):
    env = {**os.environ, "PATH": f"{PROGRAM.parent}:{os.environ['PATH']}", "HOME": str(fleet),
           "LC_ALL": "C.UTF-8"}
    log = subprocess.run([need(command[0]), *map(str, command[1:])], stdin=subprocess.DEVNULL,
                         stdout=subprocess.PIPE, stderr=subprocess.STDOUT, env=env, timeout=60)
    summary = section("gpu-summary", stdin=log.stdout)
    assert (kinds(summary, "gpu01"), kinds(summary, "amd01")) == ([H100], [MI300X])
    assert [(row["node"], row["kind"]) for row in summary["problems"]] == [("bad01", "probe")]


@pytest.mark.parametrize("gather", [[], ["-b"]])
def test_through_clush(script, fleet, gather):
    check_fleet(fleet, "clush", *gather, "-R", "exec", "-w", "gpu01,amd01,bad01",
                f"{fleet}/%h/sh -c {shlex.quote(script)}")


def test_through_pdsh(script, fleet):
    check_fleet(fleet, "pdsh", "-R", "exec", "-w", "gpu01,amd01,bad01", "sh", f"{fleet}/%h/sh",
                "-c", script)


def test_through_an_ansible_command(script, fleet):
    check_fleet(fleet, "ansible", "all", "-i", fleet / "hosts", "-m", "raw", "-a", script)


def test_through_the_example_playbook(fleet):
    check_fleet(fleet, "ansible-playbook", "-i", fleet / "hosts",
                ROOT / "examples/collect/playbook.yml")


def test_the_example_workflow_names_the_report():
    path = ROOT / "examples/collect/workflow.yaml"
    output = run("--workflow", path, FIXTURES / "gpu/collector-v1.log").stdout
    assert yaml.safe_load(path.read_text())["name"] in output and "[GPU Summary]" in output
