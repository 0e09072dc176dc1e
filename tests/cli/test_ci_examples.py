"""The shell steps of examples/ci/, against a clush that replays a log."""
import os
import re
import subprocess
from xml.etree import ElementTree

import pytest
import yaml
from support.fleet import nvidia
from support.program import BUILD, ROOT

EXAMPLES = ROOT / "examples/ci"


def github_actions():
    workflow = yaml.safe_load((EXAMPLES / "github-actions.yml").read_text())
    *steps, upload = workflow["jobs"]["fleet"]["steps"]
    return (workflow["env"]["NODES"], [step["run"] for step in steps],
            [*upload["with"]["path"].split(), "step-summary"])


def gitlab_ci():
    job = yaml.safe_load((EXAMPLES / "gitlab-ci.yml").read_text())["gpu-fleet"]
    return (job["variables"]["NODES"], job["script"],
            [*job["artifacts"]["paths"], job["artifacts"]["reports"]["junit"]])


def jenkins():
    text = (EXAMPLES / "Jenkinsfile").read_text()
    return (re.search(r"NODES = '(.*)'", text)[1], re.findall(r"sh '''(.*?)'''", text, re.S),
            re.search(r"artifacts: '(.*)'", text)[1].split(", "))


@pytest.mark.parametrize("example", [github_actions, gitlab_ci, jenkins])
@pytest.mark.parametrize("answering, exit", [(4, 0), (3, 1)])
def test_a_job_leaves_its_artifacts_and_is_red_when_a_node_is_silent(tmp_path, example, answering,
                                                                     exit):
    nodes, steps, artifacts = example()
    (tmp_path / "replay").write_text("".join(nvidia(f"gpu0{i + 1}") for i in range(answering)))
    (tmp_path / "clush").write_text("#!/bin/sh\ncat replay\n")
    (tmp_path / "clush").chmod(0o755)
    env = {**os.environ, "PATH": f"{tmp_path}:{BUILD}:{os.environ['PATH']}", "NODES": nodes,
           "GITHUB_STEP_SUMMARY": "step-summary"}
    done = subprocess.run(["sh", "-ec", "\n".join(steps)], cwd=tmp_path, env=env,
                          capture_output=True, text=True)
    assert done.returncode == exit, done.stderr
    assert "[Findings]" in done.stdout
    assert all((tmp_path / name).stat().st_size for name in artifacts)
    assert ElementTree.parse(tmp_path / "junit.xml").getroot().get("failures") == str(exit)


@pytest.mark.parametrize("path", sorted(EXAMPLES.iterdir()), ids=lambda path: path.name)
def test_the_manual_leads_to_the_example(path):
    assert f"(../examples/ci/{path.name})" in (ROOT / "docs/ci.md").read_text()
