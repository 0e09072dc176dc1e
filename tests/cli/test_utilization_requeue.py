"""Every run of a requeued job counts."""
import itertools

import pytest
from support.program import report, section
from support.prometheus import END, HOUR, gpu, matrix

UTIL = "DCGM_FI_DEV_GPU_UTIL"
SACCT = "JobID|Account|Partition|State|Start|End|NodeList|AllocTRES\n"
FIRST = "1|bio|spot|REQUEUED|2025-12-31T12:30:00|2025-12-31T18:30:00|n1|gres/gpu=1\n"
SECOND = "1|bio|spot|NODE_FAIL|2025-12-31T20:30:00|2026-01-01T00:30:00|n2|gres/gpu=1\n"
THIRD = "1|bio|gpu|RUNNING|2026-01-01T07:30:00|Unknown|n1|gres/gpu=1\n"
FIRST_WHILE_RUNNING = "1|bio|spot|RUNNING|2025-12-31T12:30:00|Unknown|n1|gres/gpu=1\n"


def idle(hours):
    return [(END - (24 - hour) * HOUR, 0) for hour in hours]


@pytest.fixture
def readings(tmp_path):
    path = tmp_path / "range.json"
    path.write_text(matrix([(UTIL, gpu(node), idle(range(1, 25))) for node in ("n1", "n2")]))
    return path


def hours(readings, text, *args):
    found = section("utilization", "--window", "24h", *args, readings, "-", stdin=text)
    return [(holder["idle_gpu_hours"], holder["current_gpus"]) for holder in found["holders"]]


@pytest.mark.parametrize("rows", itertools.permutations([FIRST, SECOND, THIRD]))
def test_runs_add_up_in_any_order(readings, rows):
    assert hours(readings, SACCT + "".join(rows)) == [(6 + 4 + 5, 1)]


@pytest.mark.parametrize("labelled", [False, True])
def test_each_run_counts_for_its_own_partition(readings, labelled):
    if labelled:
        readings.write_text(matrix([
            (UTIL, gpu("n1", hpc_job="1"), idle([*range(1, 7), *range(20, 25)])),
            (UTIL, gpu("n2", hpc_job="1"), idle(range(9, 13)))]))
    text = SACCT + FIRST + SECOND + THIRD
    assert hours(readings, text, "--scope", "pool", "--holder", "spot") == [(10, 0)]
    assert hours(readings, text, "--scope", "pool", "--holder", "gpu") == [(5, 1)]


@pytest.mark.parametrize("rows", [FIRST_WHILE_RUNNING + FIRST, FIRST + FIRST_WHILE_RUNNING,
                                  FIRST + FIRST])
def test_overlapping_exports_give_a_run_once_and_with_its_end(readings, rows):
    assert hours(readings, SACCT + rows + THIRD) == [(11, 1)]


def test_a_run_whose_end_nobody_saw_is_left_out_with_a_warning(readings):
    whole = report("utilization", "--window", "24h", readings, "-",
                   stdin=SACCT + FIRST_WHILE_RUNNING + THIRD)
    assert whole["sections"]["utilization"]["idle_gpu_hours"] == 5
    assert [(w["line"], "sacct -D" in w["message"]) for w in whole["warnings"]] == [(2, True)]


@pytest.mark.parametrize("rows", [FIRST, FIRST + THIRD])
def test_slurms_listing_of_the_present_run_hides_no_earlier_one(readings, tmp_path, rows):
    (tmp_path / "jobs").write_text(
        "JobId=1 JobName=fit\n   Account=bio JobState=RUNNING Partition=gpu\n"
        "   StartTime=2026-01-01T07:30:00\n   NodeList=n1\n"
        "   JOB_GRES=gpu:1\n     Nodes=n1 CPU_IDs=0-7 Mem=1 GRES=gpu:1(IDX:0)\n")
    assert hours(readings, SACCT + rows, tmp_path / "jobs") == [(11, 1)]


def test_the_inventory_shows_the_present_run_alone(readings):
    found = section("inventory", readings, "-", stdin=SACCT + THIRD + SECOND + FIRST)
    assert [(w["name"], w["state"], w["pool"], w["gpus"]) for w in found["workloads"]] == [
        ("1", "RUNNING", "gpu", 1)]
