"""From runs of the real collector, through ingest, to the overview."""
import getpass
import os
import re
from datetime import datetime, timezone

import pytest
from support.fleet import labelled
from support.program import ROOT, report, run, section
from support.prometheus import END, HOUR, gpu, line


def iso(seconds):
    return datetime.fromtimestamp(seconds, timezone.utc).isoformat()


@pytest.fixture(scope="module")
def output(tmp_path_factory):
    """Two GPUs, with this process on the second, which is 97% busy."""
    tools = tmp_path_factory.mktemp("bin")
    for name in ["nvidia-smi", "lspci", "dmesg"]:
        (tools / name).symlink_to(ROOT / "tests/support/gpu_tools" / f"{name}.sh")
    return run("collect", env={"PATH": f"{tools}:{os.environ['PATH']}", "NVIDIA": "healthy",
                               "GPU_PID": str(os.getpid()), "SLURMD_NODENAME": "n1"}).stdout


def ingest(table, output, time, utilization=97, nodes=("n1",), job="", more=(), started=True):
    """Stores the run as if the node's clock had read `time`."""
    text = re.sub("GPUREPORT_TIME: .*", f"GPUREPORT_TIME: {iso(time)}", output)
    text = text.replace(", 97 %", f", {utilization} %")
    text = re.sub("job=.* account=\\S*", job or "job= pod= partition= account=", text)
    log = "".join(labelled(node, *text.replace("NODE: n1", f"NODE: {node}").splitlines())
                  for node in nodes)
    run("ingest", "--db", table, *["--started", iso(time)] * started, "-", *more, stdin=log)


@pytest.fixture(scope="module")
def table(tmp_path_factory, output):
    """Hourly runs that cron starts a few seconds late. One is missing, and one is long past."""
    path = tmp_path_factory.mktemp("history") / "runs.db"
    ingest(path, output, END - 100 * HOUR)
    for hours, late_s, utilization in [(7, 9, 90), (6, 1, 70), (4, 8, 80), (3, 1, 0), (2, 9, 0),
                                       (1, 1, 0), (0, 4, 0)]:
        ingest(path, output, END - hours * HOUR + late_s, utilization, nodes=("n1", "n2"))
    return path


def test_stored_runs_are_the_samples(table):
    found = section("utilization", "--window", "24h", table)
    (holder,) = found["holders"]
    assert (holder["name"], holder["n"], holder["held"]) == (getpass.getuser(), 7, 2)
    assert holder["avg"] == pytest.approx(240 / 7)
    assert holder["idle_since"] == "2026-01-01T09:00:04Z"
    assert [(row["workload"], row["idle_gpus"]) for row in found["idle_now"]] == [("python3", 2)]


def test_a_longer_window_reaches_older_runs_and_an_earlier_session_ends_it(table):
    assert section("utilization", table)["holders"][0]["n"] == 3
    earlier = section("utilization", "--window", "24h", "--session", "3", table)
    assert earlier["holders"][0]["n"] == 2


def test_the_history_goes_by_time_and_not_by_when_a_run_was_stored(tmp_path, output):
    table = tmp_path / "runs.db"
    for hours in (0, 2, 100, 1, 4, 3):
        ingest(table, output, END - hours * HOUR, utilization=hours * 10 % 100, started=False)
    for flags, expected in [([], (5, 20)), (["--session", "4"], (4, 25))]:
        (holder,) = section("utilization", "--window", "24h", *flags, table)["holders"]
        assert (holder["n"], holder["avg"]) == expected


def test_the_history_leaves_the_inventory_alone(table):
    alone = section("inventory", table)
    assert report("-s", "utilization,inventory", table)["sections"]["inventory"] == alone
    assert (alone["summary"]["idle"], alone["summary"]["unallocated"]) == (2, 2)


def test_an_ordinary_report_is_of_one_run(table):
    assert "utilization" not in report(table)["sections"]


def test_an_empty_window_says_what_the_table_covers(table):
    done = run("utilization", "--window", "1h", "--end", iso(END + 90 * HOUR), table, exit=3)
    assert "covers 2025-12-28T08:00:00Z to 2026-01-01T12:00:04Z" in done.stderr


def test_a_job_counts_for_its_account_and_partition(tmp_path, output):
    for hours in range(3, -1, -1):
        ingest(tmp_path / "runs.db", output, END - hours * HOUR,
               job=f"job={50 + hours} pod= partition=train account=bio")
    for scope, name in [("project", "bio"), ("pool", "train")]:
        found = section("utilization", "--window", "24h", "--scope", scope, tmp_path / "runs.db")
        assert [(h["name"], h["n"], h["avg"]) for h in found["holders"]] == [(name, 4, 97)]


def test_stored_scrapes_of_an_exporter_are_samples_too(tmp_path):
    for hours in range(3, -1, -1):
        run("ingest", "--db", tmp_path / "runs.db", "--started", iso(END - hours * HOUR),
            stdin=line("DCGM_FI_DEV_GPU_UTIL", gpu(owner="a/p"), 10 * hours))
    found = section("utilization", "--window", "24h", tmp_path / "runs.db")
    assert [(h["name"], h["n"], h["avg"]) for h in found["holders"]] == [("a", 4, 15)]


def test_slurms_listing_adds_the_gpus_that_a_job_never_touches(tmp_path, output):
    (tmp_path / "jobs").write_text(
        "JobId=50 JobName=fit\n   Account=bio JobState=RUNNING Partition=train\n   NodeList=n1\n"
        "   JOB_GRES=gpu:2\n     Nodes=n1 CPU_IDs=0-7 Mem=1 GRES=gpu:2(IDX:0-1)\n")
    for hours in range(3, -1, -1):
        ingest(tmp_path / "runs.db", output, END - hours * HOUR,
               job="job=50 pod= partition= account=", more=[tmp_path / "jobs"])
    found = section("utilization", "--window", "24h", tmp_path / "runs.db")
    assert [(h["name"], h["n"], h["held"], h["avg"]) for h in found["holders"]] == [
        ("bio", 4, 2, 48.5)]


def test_stored_csvs_are_one_history_in_which_the_later_row_counts(tmp_path):
    for hours in range(3, -1, -1):
        time = END - hours * HOUR
        run("ingest", "--db", tmp_path / "runs.db", "--started", iso(time),
            stdin=f"timestamp,project,gpus,utilization\n{time - HOUR},a,2,10\n{time},a,2,60\n")
    whole = report("-s", "utilization", "--window", "24h", tmp_path / "runs.db")
    assert [(h["n"], h["avg"]) for h in whole["sections"]["utilization"]["holders"]] == [(5, 20)]
    assert whole["warnings"] == []


def test_the_window_before_is_read_and_set_beside_it(tmp_path, output):
    table = tmp_path / "runs.db"
    for hours in [46, 44, 42, 40, 4, 3, 2, 1, 0]:
        ingest(table, output, END - hours * HOUR, 80 if hours > 24 else 20)
    found = section("utilization", "--window", "24h", "--compare", "previous", table)["comparison"]
    assert [(row["avg"], row["previous_avg"], row["avg_change"], row["n"], row["previous_n"])
            for row in found["holders"]] == [(20, 80, -60, 5, 4)]
    assert (found["steps_with_samples"], found["previous_steps_with_samples"]) == (5, 4)
    text = run("utilization", "--window", "30d", "--compare", "previous", table).stdout
    assert "has samples in 0 of 30 steps" in text


def test_users_are_a_scope_where_the_input_names_them(tmp_path, output):
    ingest(tmp_path / "runs.db", output, END, job="job=7 pod= partition=gpu account=physics")
    assert [[row["name"] for row in
             section("utilization", "--scope", scope, tmp_path / "runs.db")["holders"]]
            for scope in ("project", "user")] == [["physics"], [getpass.getuser()]]
    rows = "".join(f"{iso(END - hours * HOUR)},physics,{user},{gpus},50\n"
                   for hours in range(5) for user, gpus in [("ada", 3), ("bo", 1)])
    found = section("utilization", "--scope", "user", "--window", "24h",
                    stdin="timestamp,project,user,gpus,utilization\n" + rows)
    assert [(row["name"], row["held"]) for row in found["holders"]] == [("ada", 3), ("bo", 1)]
    assert "names no users" in run("utilization", "--scope", "user",
                                   ROOT / "examples/fleet/holders.csv", exit=3).stderr
