"""Arguments, exit codes, output files, and what happens when the output fails."""
import json
import os
import pty
import resource
import signal
import subprocess
import time

import pytest
from support.program import FIXTURES, PROGRAM, report, run

HEALTHY = FIXTURES / "findings/monday.log"
FAILING = FIXTURES / "findings/clush.log"
MANY_CHECKS = "".join(f"n{i}: %disk: [OK] fine\n" for i in range(20000)).encode()


@pytest.mark.parametrize("args, message", [
    (["--bogus"], "--bogus is no option"), (["-x"], "-x is no option"),
    (["--form", "json"], "--form is no option"), (["--format"], "--format needs a value"),
    (["--help=me"], "takes no value"), (["-f", "pdf"], "unknown format 'pdf'"),
    (["-o", "report.pdf"], "gives no format"), (["--fail-on", "ok"], "warn or fail"),
    (["--color", "red"], "auto, always or never"), (["--set", "segment"], "KEY=VALUE"),
    (["-s", "fleet:a"], "write the section"), (["-s", ""], "unknown section"),
    (["--expect-nodes", "a", "--expect-nodes", "b"], "only once"), (["--node", ""], "empty"),
    (["--segment", "many"], "whole number"),
    (["list", "nodes"], "sections, formats, rules or attributes")])
def test_wrong_usage_is_one_line_and_exit_2(args, message):
    done = run(*args, exit=2)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


def test_every_command_has_help_with_examples():
    names = [line.split()[0] for line in
             run("--help").stdout.split("\nCommands")[1].split("\n\n")[0].splitlines()[1:]]
    assert {"report", "nodes", "node", "collect", "list"} <= set(names)
    for name in names:
        examples = run(name, "--help").stdout.split("Examples:\n")[1].split("\n\n")[0]
        assert "gpureport" + ("" if name == "report" else f" {name}") in examples
    assert run("--version").stdout.startswith("gpureport 1.")


def test_the_top_help_fits_a_screen_and_leads_to_every_flag():
    overview, whole = run("--help").stdout, run("report", "--help").stdout
    assert len(overview.splitlines()) < 60 and run("help").stdout == overview
    assert "--fail-on" in overview and "gpureport report --help" in overview
    assert "--idle-below" in whole and "--idle-below" not in overview


@pytest.mark.parametrize("args, advice", [
    (["ndoes", "--emit", "scontrol"], "'gpureport nodes'"), (["clutser"], "'gpureport cluster'"),
    (["util", "--window", "1d"], "'gpureport utilization'"), (["Fleet"], "'gpureport fleet'"),
    (["help", "topolgy"], "'topology'"), (["-f", "json", "fleet"], "the command comes first")])
def test_a_mistyped_command_gets_a_suggestion(args, advice, tmp_path):
    assert advice in run(*args, exit=2, cwd=tmp_path).stderr


def test_a_file_that_is_named_like_a_command_is_still_a_file(tmp_path):
    (tmp_path / "fleet2").write_text("n1: %a: [OK] b")
    assert report("fleet2", cwd=tmp_path)["status"] == "ok"
    assert "no such file" in run("fleet.log", exit=3, cwd=tmp_path).stderr


@pytest.mark.parametrize("log, status, on_warn, on_fail", [
    ("n1: %a: [OK] b", "ok", 0, 0), ("n1: %a: [WARN] b", "warn", 1, 0),
    ("n1: %a: [FAIL] b", "fail", 1, 1),
    ("[nodeGroup] Transition SUCCESS: 0 -> 1", "unknown", 1, 1)])
def test_fail_on(log, status, on_warn, on_fail):
    assert report(stdin=log)["status"] == status
    assert report("--fail-on", "warn", stdin=log, exit=on_warn)["status"] == status
    run("--fail-on", "fail", stdin=log, exit=on_fail)


def test_one_unrecognisable_input_among_good_ones_is_an_error(tmp_path):
    (tmp_path / "notes.txt").write_text("nothing to see here\n")
    assert "notes.txt holds no" in run(HEALTHY, tmp_path / "notes.txt", exit=3).stderr


def test_an_empty_input_among_good_ones_keeps_the_verdict_from_ok(tmp_path):
    (tmp_path / "rack2.log").touch()
    result = report(HEALTHY, tmp_path / "rack2.log")
    assert result["status"] == "unknown" and "rack2.log is empty" in result["notices"][0]
    assert "rack2.log is empty" in run("-f", "csv", HEALTHY, tmp_path / "rack2.log").stderr


def test_a_file_that_names_no_node_lends_it_its_own_name(tmp_path):
    (tmp_path / "gpu7.example.log").write_text("%a: [OK] b\n")
    checks = report(tmp_path / "gpu7.example.log")["sections"]["check-results"]["checks"]
    assert checks[0]["node"] == "gpu7.example"


def test_a_folders_stderr_files_belong_to_their_nodes(tmp_path):
    (tmp_path / "gpu05.out").write_text("GPU INFO:\nNVIDIA A40, 46068 MiB, 550.54.15, 8.6\n")
    (tmp_path / "gpu05.err").touch()
    result = report(tmp_path)
    assert result["status"] == "ok" and result["sections"]["findings"]["summary"]["nodes"] == 1


def on_a_terminal(*args, env=None):
    ours, theirs = pty.openpty()
    with subprocess.Popen([PROGRAM, *args], stdin=theirs, stdout=theirs, stderr=theirs,
                          env={**os.environ, "TERM": "xterm", "NO_COLOR": "", **(env or {})}) as p:
        os.close(theirs)
        shown = b""
        try:
            while chunk := os.read(ours, 4096):
                shown += chunk
        except OSError:  # how Linux says that the other end closed
            os.close(ours)
    return p.returncode, shown.decode()


def test_a_terminal_for_stdin_gets_the_usage():
    status, shown = on_a_terminal()
    assert status == 2 and shown.startswith("Usage: gpureport")


def test_colour_is_for_terminals_unless_told_otherwise():
    assert "\033[31m" in on_a_terminal(FAILING)[1]
    assert "\033" not in on_a_terminal(FAILING, env={"NO_COLOR": "1"})[1]
    assert "\033" not in on_a_terminal("--color", "never", FAILING)[1]
    assert "\033" not in run(FAILING).stdout
    assert "\033[31m" in run("--color", "always", FAILING).stdout


def test_wide_characters_are_aligned():
    log = "".join(f'DCGM_FI_DEV_GPU_UTIL{{gpu="0",UUID="GPU-{i}",modelName="A40",'
                  f'Hostname="{name}"}} 50\n' for i, name in enumerate(["計算機", "gpu001"]))
    rows = [line for line in run("inventory", "-", stdin=log).stdout.splitlines() if "A40" in line]
    assert len(rows) == 2 and rows[0].index("A40") == rows[1].index("A40") + 3


def test_several_outputs_come_from_one_read(tmp_path):
    (tmp_path / "kept.json").write_text("old")
    (tmp_path / "kept.json").chmod(0o640)
    (tmp_path / "link.json").symlink_to("kept.json")
    done = run("-o", "link.json", "-o", "a.xml", "-o", "summary", "-o", "-", "-f", "markdown",
               stdin=HEALTHY.read_text(), cwd=tmp_path)
    assert json.loads((tmp_path / "kept.json").read_text())["status"] == "ok"
    assert (tmp_path / "kept.json").stat().st_mode & 0o777 == 0o640
    assert (tmp_path / "a.xml").read_text().startswith("<?xml")
    assert (tmp_path / "summary").read_text() == done.stdout
    assert len(list(tmp_path.iterdir())) == 4


@pytest.fixture
def good_report(tmp_path):
    """A report from an earlier run, which the test must leave whole and alone in its folder."""
    (tmp_path / "report.json").write_text("good")
    yield tmp_path / "report.json"
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [
        ("report.json", "good")]


def test_one_unwritable_output_replaces_none(good_report):
    done = run("-o", good_report, "-o", good_report.parent / "absent/a.txt", HEALTHY, exit=3)
    assert "cannot write" in done.stderr and "No such file" in done.stderr


def test_a_bad_input_replaces_no_output(good_report):
    run("-o", good_report, stdin='{"status":"success","data":{"result":[{"metric":', exit=3)


def test_db_names_an_input():
    database = FIXTURES / "engine/lab.sqlite"
    assert run("--db", database).stdout == run(database).stdout


def test_a_disk_that_fills_up_leaves_the_old_report(good_report):
    done = subprocess.run(
        [PROGRAM, "-o", good_report], input=MANY_CHECKS, capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (100000, 100000)))
    assert done.returncode == 3 and b"cannot write" in done.stderr
    assert "No space left" in run("-o", "/dev/full", HEALTHY, exit=3).stderr


def test_a_closed_pipe_is_an_error():
    reading, writing = os.pipe()
    os.close(reading)
    done = subprocess.run([PROGRAM, HEALTHY], stdout=writing, stderr=subprocess.PIPE)
    os.close(writing)
    assert done.returncode == 3 and b"cannot write to stdout: Broken pipe" in done.stderr


def test_ctrl_c_in_mid_read_writes_nothing(good_report):
    with subprocess.Popen([PROGRAM, "-o", good_report], stdin=subprocess.PIPE,
                          stderr=subprocess.PIPE,
                          preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)) as p:
        p.stdin.write(MANY_CHECKS)  # more than a pipe holds, so it is reading by the end
        p.stdin.flush()
        p.send_signal(signal.SIGINT)
        time.sleep(0.1)
        p.stdin.close()
        assert p.stderr.read() == b"gpureport: interrupted\n"
    assert p.returncode == -signal.SIGINT
