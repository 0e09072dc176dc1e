"""What --fail-on lets through, and what is not healthy although it printed GPUs."""
import pytest
from support.program import FIXTURES, report, run

GPUS = "g1: GPU INFO:\ng1: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"
TASK = "0: ===== GPU INFO =====\n0: GPUREPORT_NODE: g1\n0: NVIDIA A40, 46068 MiB, 550.54.15\n"


def rules(result):
    return [(row["rule"], row["nodes"]) for row in result["sections"]["findings"]["findings"]]


def test_a_warning_does_not_hide_that_the_report_is_incomplete():
    cut = FIXTURES / "safety/lab-cut.csv"
    result = report(cut)
    assert (result["status"], result["complete"]) == ("warn", False)
    assert "incomplete" in run("--fail-on", "fail", cut, exit=1).stderr
    for format, words in [("text", "incomplete"), ("markdown", "incomplete"), ("junit", "<error"),
                          ("prometheus", "gpureport_complete 0")]:
        assert words in run("-f", format, cut).stdout


def test_a_whole_log_with_a_warning_passes():
    result = report("--fail-on", "fail", stdin=GPUS + "g1: %disk: [WARN] 91%\n")
    assert (result["status"], result["complete"]) == ("warn", True)


@pytest.mark.parametrize("ending", ["clush: g1: exited with exit code 139",
                                    "pdsh@head: g1: ssh exited with exit code 1",
                                    "pdsh@head: g1: read: Connection reset by peer"])
def test_a_bad_exit_after_output_is_unknown(ending):
    result = report("--fail-on", "fail", stdin=f"{GPUS}{ending}\n", exit=1)
    assert result["status"] == "unknown"
    assert result["sections"]["findings"]["unknown"][0]["nodes"] == ["g1"]


def test_another_vendors_missing_tool_explains_its_exit_code():
    log = GPUS + "g1: bash: rocm-smi: command not found\nclush: g1: exited with exit code 127\n"
    assert report(stdin=log)["status"] == "ok"


@pytest.mark.parametrize("line", [
    "g2: Timeout, server g2 not responding.",
    "g2: packet_write_wait: Connection to 192.0.2.2 port 22: Broken pipe",
    "g2: Read from remote host g2: Connection timed out",
    "pdsh@head: g2: rcmd: socket: Permission denied",
    "pdsh@head: g2: mcmd: connect failed: No route to host",
    "pdsh@head: g2: mcmd: Bad read of expected verification number off of stderr socket",
    'pdsh@head: gethostbyname("g2") failed'])
def test_a_lost_connection_is_unreachable(line):
    assert rules(report(stdin=f"{GPUS}{line}\n")) == [("unreachable", ["g2"])]


@pytest.mark.parametrize("labelled", [True, False])
@pytest.mark.parametrize("line", [
    "srun: Job step aborted: Waiting up to 32 seconds for job step to finish.",
    "0: slurmstepd: error: *** STEP 7.0 ON g1 CANCELLED AT 2026-01-30T10:00:00 ***",
    "srun: forcing job termination"])
def test_a_cancelled_step_is_incomplete(labelled, line):
    log = f"{TASK}0: GPUREPORT_END: complete\n{line}\n"
    result = report(stdin=log if labelled else log.replace("\n0: ", "\n")[3:])
    assert (result["status"], result["complete"]) == ("unknown", False)


@pytest.mark.parametrize("tag", ["FAILED", "fatal", "CRIT", "FAILURE", "ERR"])
def test_the_kin_of_fail_fail(tag):
    assert rules(report(stdin=f"{GPUS}g1: %ib: [{tag}] down\n")) == [("check-failed", ["g1"])]
