"""Runs the collector in a real shell, on a node whose tools are stand-ins."""
import shutil
import subprocess
from pathlib import Path

import pytest

STAND_INS = Path(__file__).parent / "gpu_tools"
UTILITIES = ["awk", "date", "grep", "id", "sed", "sleep", "uname"]
TOOL_OF = {"NVIDIA": "nvidia-smi", "AMD": "rocm-smi", "AMD_SMI": "amd-smi", "INTEL": "xpu-smi",
           "GAUDI": "hl-smi"}


def need(program):
    return shutil.which(program) or pytest.skip(f"{program} is not installed")


def make_node(folder, shell="dash", **settings):
    """The environment of a node that has only the stand-ins that `settings` name."""
    tools = folder / "bin"
    tools.mkdir(parents=True)
    (tools / "sh").symlink_to(need(shell))
    for name in UTILITIES:
        (tools / name).symlink_to(need("busybox" if shell == "busybox" else name))
    for name in ["lspci", "dmesg", "rocminfo", *filter(None, map(TOOL_OF.get, settings))]:
        (tools / name).symlink_to(STAND_INS / f"{name}.sh")
    (folder / "rocm/.info").mkdir(parents=True)
    (folder / "rocm/.info/version").write_text("6.2.2-116\n")
    return {"PATH": str(tools), "ROCM_PATH": str(folder / "rocm"),
            "CUDA_HOME": str(folder / "cuda"), "SLURMD_NODENAME": "n1", **settings}


def collect(script, node):
    done = subprocess.run([f"{node['PATH']}/sh", "-c", script], env=node, capture_output=True,
                          text=True, timeout=50, check=True)
    assert done.stderr == ""
    return done.stdout


def add_tool(node, name, body):
    """Gives the node a shell script of that name, in place of any stand-in."""
    path = Path(node["PATH"]) / name
    path.unlink(missing_ok=True)
    path.write_text(f"#!/bin/sh\n{body}\n")
    path.chmod(0o755)
