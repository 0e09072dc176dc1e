"""The Python package, installed outside the checkout, and its callback under real Ansible."""
import json
import shutil
import sys
import textwrap

import pytest
from support.installation import command, manual_blocks
from support.program import ROOT, SANITIZE

pytestmark = pytest.mark.skipif(bool(SANITIZE), reason="Python cannot load a sanitized library")

GPU = "NVIDIA H100 80GB HBM3, 81559 MiB, 550.54.15, 9.0"


@pytest.fixture(scope="module")
def environment(installed, tmp_path_factory):
    folder = tmp_path_factory.mktemp("python")
    source = shutil.copytree(ROOT / "bindings/python", folder / "source")
    command(sys.executable, "-m", "pip", "install", "--no-index", "--no-build-isolation",
            "--target", folder / "site", source)
    shutil.rmtree(source)
    assert (folder / "site/gpureport/py.typed").exists()
    return {**installed.on_path(), "PYTHONPATH": str(folder / "site")}


@pytest.fixture
def python(environment, tmp_path):
    def run(code, env=None, exit=0):
        start = f"import io, json, pytest\nfrom gpureport import *\nGPU = '{GPU}\\n'\n"
        done = command(sys.executable, "-c", start + textwrap.dedent(code), cwd=tmp_path,
                       env={**environment, **(env or {})}, exit=exit)
        assert exit or done.stderr == ""
        return done.stderr if exit else done.stdout
    return run


def test_the_manuals_example(python):
    assert "drain gpu02: unreachable" in python(manual_blocks("embedding", "python")[0])


def test_rows_are_pushed_under_their_own_names_and_read_back_typed(python):
    shown = json.loads(python("""
        with Report(expect_nodes="node-a,cli,nodeGroup") as report:
            report.push("node-a", GPU * 8, exit_code=1, command="probe", attempt=1)
            report.push("node-a", GPU * 8, exit_code=0, command="probe", attempt=2)
            report.push("cli", GPU.encode())
            report.push("nodeGroup", "no answer in 60 s", timed_out=True)
            print(json.dumps([report.verdict().name, report.rows("nodes"), report.rows("gpus")[0],
                              json.loads(report.render("json"))["status"]]))"""))
    verdict, nodes, gpu, rendered = shown
    assert (verdict, rendered) == ("FAIL", "fail")
    assert [(node["node"], node["status"], node["gpus"]) for node in nodes] == [
        ("cli", "ok", 1), ("node-a", "ok", 8), ("nodeGroup", "fail", None)]
    assert (gpu["vram_mib"], gpu["driver"], gpu["serial"], gpu["line"]) == (
        81559, "550.54.15", None, 3)


def test_an_ingest_stores_only_what_is_committed(python):
    assert python("""
        for node, commits in ("a", False), ("b", True):
            with Report() as report:
                report.ingest("runs.db")
                report.read(io.BytesIO(GPU.encode()), name=node)
                if commits:
                    print(report.commit().session)
        with Report() as report:
            report.read("runs.db")
            print([row["node"] for row in report.rows("gpus")], report.complete())
        """) == "1\n['b'] True\n"


def test_errors_carry_the_message_and_a_callbacks_exception_comes_back(python):
    assert python("""
        class Broken(io.RawIOBase):
            def read(self, size):
                raise KeyboardInterrupt("stop")
        def show(kind, work):
            with pytest.raises(kind) as raised:
                work(Report())
            print(raised.value)
        def cancel(report):
            report.on_progress(lambda unit, done, total: 1 / 0)
            report.read(io.BytesIO(b"noise\\n" * 10**7))
        show(Error, lambda report: report.read("absent.log"))
        show(KeyboardInterrupt, lambda report: report.read(Broken()))
        show(ZeroDivisionError, cancel)
        show(ValueError, lambda report: report.push("a\\0b", GPU))
        show(ValueError, lambda report: (report.close(), report.verdict()))
        """).splitlines() == [
        "cannot open absent.log: no such file; check the path", "stop", "division by zero",
        r"'a\x00b' holds a NUL", "the report is closed"]


def test_a_plugin_works_with_the_library_loaded_privately(python, installed):
    plugin = installed.plugin(ROOT / "examples/plugin/bmc.c", "bmc.so")
    assert python(f"""
        with Report(plugins=["{plugin}"], sections=["bmc"]) as report:
            report.read("{ROOT}/examples/plugin/rack.log")
            print(report.rows("bmc.nodes")[4]["inlet_c"])""") == "34\n"


def test_the_collector_is_the_commands(python, installed):
    assert python("print(collector_script(), end='')") == command(
        installed.program, "collect", "--script").stdout


def test_a_missing_or_old_library_is_named(python, installed):
    def failure(library):
        return python("Report()", env={"GPUREPORT_LIBRARY": str(library)}, exit=1)
    assert "cannot load libgpureport" in failure("/absent/libgpureport.so.1")
    assert "libgpureport 1.0.0, which is too old" in failure(installed.old_library())


@pytest.mark.skipif(not shutil.which("ansible-playbook"), reason="needs Ansible")
def test_ansible_prints_the_report_when_a_playbook_ends(environment, tmp_path):
    (tmp_path / "hosts").write_text(
        "node-a ansible_connection=local\nb ansible_connection=local\n"
        "down ansible_ssh_executable=./ssh\n")
    (tmp_path / "ssh").write_text("#!/bin/sh\necho 'ssh: No route to host' >&2\nexit 255\n")
    (tmp_path / "ssh").chmod(0o755)
    (tmp_path / "play.yml").write_text(json.dumps([{
        "hosts": "all", "gather_facts": False, "tasks": [
            {"name": "Probe - GPUs", "raw": f"echo '{GPU}'; echo '{GPU}'"},
            {"name": "May fail", "raw": "false", "ignore_errors": True},
            {"name": "Check", "raw": "echo '%{{ item }}: [OK] fine'", "loop": ["disk", "ntp"]},
            {"name": "Mount", "raw": "echo stale handle >&2; false",
             "when": "inventory_hostname == 'b'"}]}]))
    done = command("ansible-playbook", "-i", "hosts", "play.yml", cwd=tmp_path, input="", exit=4,
                   env={**environment, "LC_ALL": "C.UTF-8", "HOME": str(tmp_path),
                        "ANSIBLE_CALLBACKS_ENABLED": "gpureport.fleet.report",
                        "GPUREPORT_OPTIONS": "title=Sweep", "GPUREPORT_OUTPUT": "report.json"})
    assert "Summary: 4 NVIDIA" in done.stdout.split("SWEEP")[1] and done.stderr == ""
    sections = json.loads((tmp_path / "report.json").read_text())["sections"]
    assert [(row["rule"], row["nodes"]) for row in sections["findings"]["findings"]] == [
        ("unreachable", ["down"]), ("step-failed", ["b"])]
    assert {row["actor"] for row in sections["transitions"]["transitions"]} == {"b", "node-a"}
    assert [(check["node"], check["name"]) for check in sections["check-results"]["checks"]] == [
        ("b", "disk"), ("b", "ntp"), ("node-a", "disk"), ("node-a", "ntp")]


def test_a_callback_can_read_rows(python):
    assert python("""
        report, seen = Report(), []
        report.on_progress(lambda *_: seen.append(report.rows("formats")[0]["name"]))
        report.read(io.BytesIO(GPU.encode()))
        print(seen[0], report.verdict().name)
        """) == "text OK\n"


@pytest.mark.skipif(not shutil.which("ansible-playbook"), reason="needs Ansible")
def test_a_host_whose_probe_fails_in_silence_stays_in_the_report(environment, tmp_path):
    (tmp_path / "play.yml").write_text(json.dumps([{
        "hosts": "all", "gather_facts": False, "connection": "local", "tasks": [{
            "raw": f"test {{{{ inventory_hostname }}}} != n3 && echo '{GPU}'",
            "ignore_errors": True}]}]))
    done = command("ansible-playbook", "-i", "n1,n2,n3", "play.yml", cwd=tmp_path, input="",
                   env={**environment, "LC_ALL": "C.UTF-8", "HOME": str(tmp_path),
                        "ANSIBLE_CALLBACKS_ENABLED": "gpureport.fleet.report"})
    assert "3 nodes: 1 unknown, 2 ok" in done.stdout
