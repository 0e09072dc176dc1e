"""The utilization overview: its figures, its words and its refusals."""
import json

import pytest
from support.program import FIXTURES, report, run, section
from support.prometheus import END, HOUR, gpu, line, matrix

CASES = FIXTURES / "utilization"
REPLIES = CASES / "prometheus"
UTIL = "DCGM_FI_DEV_GPU_UTIL"
HEADER = "timestamp,project,department,pool,gpus,utilization,memory_utilization\n"
DAY = [END - hours * HOUR for hours in range(23, -1, -1)]


def overview(text, *args):
    return section("utilization", "--window", "24h", *args, stdin=text)


def holders(found, *keys):
    return {h["name"]: pytest.approx([h[key] for key in keys]) for h in found["holders"]}


def rows(project, utilizations, gpus=2):
    return "".join(f"{time},{project},,,{gpus},{value},\n"
                   for time, value in zip(DAY[-len(utilizations):], utilizations))


def reply(*args):
    return section("utilization", "--departments", REPLIES / "departments.csv", "--pools",
                   REPLIES / "pools.csv", *args, REPLIES / "range_all.json")


def test_the_text_fits_one_screen():
    assert run("utilization", CASES / "example.csv").stdout == """\
[GPU Utilization]
team-blue holds 12 GPUs at 2% average (p95 4%) over the last 7 days: \
≈11.8 idle GPUs, ≈1,976 idle GPU-hours.

Project     Held GPUs  Util avg  Util p95  Class                   Idle GPUs  Idle GPU-h  Samples
team-blue        12.0        2%        4%  IDLE                         11.8      ≈1,976  28 of 28
team-green        8.0       24%       71%  UNDER_UTILIZED, bursty        6.1      ≈1,021  28 of 28
team-gray         2.0         —         —  UNKNOWN                         —           —   0 of 28

Total: ≈17.8 idle GPUs, ≈2,997 idle GPU-hours across 2 projects with data.
Coverage: last 7 days, 6-hour step; checked 3 of 3 GPU-holding projects; \
team-gray utilization unavailable.
Window: 2026-10-01 12:00 to 2026-10-08 12:00 UTC.
"""


@pytest.mark.parametrize("scope", ["project", "department", "pool"])
def test_a_reply_gives_the_figures_of_exact_arithmetic(scope):
    wanted = json.loads((REPLIES / "expected.json").read_text())[scope]
    found = reply("--scope", scope, "--rank", "efficiency")
    keys = ["held", "avg", "p95", "idle_gpus", "idle_gpu_hours", "current_gpus", "unmeasured_gpus"]
    assert [h["name"] for h in found["holders"]] == wanted["efficiency_order"]
    assert found["biggest_waste"] == wanted["biggest_waste"]
    for holder in wanted["holders"]:
        got = next(h for h in found["holders"] if h["name"] == holder["name"])
        assert [got[key] for key in keys] == pytest.approx([holder[key] for key in keys], abs=1e-5)


def test_the_windows_start_is_left_out():
    found = section("utilization", REPLIES / "range_29_points.json")
    assert max(h["n"] for h in found["holders"]) == 28


def test_holders_that_went_idle_come_before_the_biggest_waste():
    lines = run("utilization", CASES / "legacy.csv").stdout.splitlines()
    assert lines[1].startswith("legacy-asr has been idle since 2026-10-06 12:00 UTC, with gaps")
    assert lines[2].startswith("legacy-cv holds 4 GPUs")
    assert "peak 95%" in lines[6]


def test_unchecked_holders_are_named_and_in_the_cluster_wide_total():
    found = section("utilization", CASES / "samples.csv")
    everyone = section("utilization", "--limit", "0", CASES / "samples.csv")
    assert found["unchecked"] == ["doc-ocr", "kb-search"] and everyone["checked"] == 12
    assert found["cluster_total"]["idle_gpus"] == pytest.approx(everyone["idle_gpus"])
    assert "not checked: 11 projects" in run("utilization", "--limit", "1",
                                             CASES / "samples.csv").stdout


@pytest.mark.parametrize("flags, names", [
    ([], {"birch-notebooks", "cedar-serve"}),
    (["--holder", "flint-rl"], {"flint-rl"}),
    (["--idle-now", "--limit", "1"], {"birch-notebooks", "cedar-serve", "flint-rl"}),
])
def test_idle_workloads_are_listed_for_the_worst_or_on_request(flags, names):
    assert {row["holder"] for row in reply(*flags)["idle_now"]} == names


def test_a_pool_or_department_limits_the_holders():
    assert set(holders(reply("--pool", "serving"))) == {"cedar-serve", "iris-mig"}
    assert set(holders(reply("--department", "models", "--pool", "hopper"))) == {
        "delta-sweeps", "flint-rl"}
    assert "--scope pool" in run("utilization", "--pool", "x", CASES / "example.csv", exit=3).stderr


def test_named_workloads_get_their_own_figures():
    found = reply("--workloads", "sweep-0,nothing")["workloads"]
    assert [(w["name"], w["n"], w["p95"]) for w in found] == [
        ("delta-sweeps/sweep-0", 27, 91.75), ("nothing", 0, None)]


def test_a_holder_that_holds_nothing_now_is_reported_only_by_name():
    text = HEADER + rows("stays", [60] * 24) + rows("left", [10] * 24).replace(
        f"{END},left,,,2", f"{END},left,,,0")
    assert overview(text)["released"] == ["left"]
    assert holders(overview(text, "--holder", "left"), "n", "avg") == {"left": [23, 10]}
    assert "typo holds no GPUs now" in run("utilization", "--holder", "typo", stdin=text).stdout


def released(project, utilizations, gpus):
    """Rows from the start of the day."""
    return "".join(f"{time},{project},{project},{project},{gpus},{value},\n"
                   for time, value in zip(DAY, utilizations))


def text_of(text, *args):
    return run("utilization", "--window", "24h", *args, stdin=text).stdout


@pytest.mark.parametrize("scope", ["project", "department", "pool"])
def test_a_released_holder_is_in_the_cluster_wide_hours_and_can_be_the_biggest_waste(scope):
    text = HEADER + rows("stays", [90] * 20 + [0] * 4, 10) + released("left", [0] * 12, 10)
    found = overview(text, "--scope", scope)
    assert (found["biggest_waste"], found["idle_gpu_hours"]) == ("left", pytest.approx(60))
    assert found["cluster_total"] == pytest.approx({"idle_gpus": 2.5, "idle_gpu_hours": 180})
    lines = text_of(text, "--scope", scope).splitlines()
    assert lines[1].startswith("left held 10 GPUs at 0%") and "has been idle since" in lines[2]
    assert (f"Cluster-wide: ≈2.5 idle GPUs still held, ≈180 idle GPU-hours across 2 {scope}s "
            "with data, checked or not.") in lines


@pytest.mark.parametrize("outside, biggest", [
    (released("out", [0] * 12, 5), "out"),
    (released("out", [0] * 12, 4), "brief"),
    (released("out", [0] * 4, 10), "brief"),
    (released("out", [60] * 12, 100), "brief"),
    (rows("out", [0] * 24, 2.5), "out"),
])
def test_a_holder_outside_the_table_must_waste_more_hours_than_any_in_it(outside, biggest):
    text = HEADER + rows("steady", [25] * 16, 4) + rows("brief", [0] * 4, 8) + outside
    assert overview(text, "--limit", "2")["biggest_waste"] == biggest
    assert overview(text, "--holder", "steady")["biggest_waste"] == "steady"


@pytest.mark.parametrize("last, start", [([0] * 24, "last holds 1 GPU at 0%"),
                                         ([90] * 20 + [0] * 4, "last has been idle since")])
def test_an_idle_eleventh_project_is_the_first_line(last, start):
    text = HEADER + "".join(rows(f"p{i}", [60] * 24, 64) for i in range(10)) + rows("last", last, 1)
    shown = text_of(text)
    assert shown.splitlines()[1].startswith(start) and "with data is idle" not in shown


def test_holders_that_the_cluster_wide_total_lacks_are_named():
    shown = text_of(HEADER + rows("stays", [60] * 24) + released("short", [1, 2], 64)
                    + released("dark", [""] * 9, 64))
    assert "dark utilization unavailable; too few samples for short (1%, 2%)" in shown


def test_thresholds_can_be_set_and_figures_are_classed_unrounded():
    text = HEADER + rows("a", [4.96] * 24) + rows("b", [49.96] * 24) + rows("c", [50] * 24)
    assert [h["class"] for h in overview(text)["holders"]] == [
        "IDLE", "UNDER_UTILIZED", "WELL_UTILIZED"]
    assert [h["class"] for h in overview(text, "--idle-below", "1", "--well-from", "40")[
        "holders"]] == ["UNDER_UTILIZED", "WELL_UTILIZED", "WELL_UTILIZED"]


def test_with_nothing_measured_the_total_is_unknown():
    found = overview(HEADER + rows("a", ["", "NaN", 101, -1]))
    assert (found["idle_gpus"], found["dropped_readings"]) == (None, 3)
    assert holders(found, "n", "held") == {"a": [0, 2]}


def test_a_burst_between_grid_points_is_averaged_in():
    points = [(time, 0 if time % HOUR == 0 else 100) for time in range(DAY[0] - 2700, END + 1, 900)]
    table = HEADER + "".join(f"{time},a,,,1,{value},\n" for time, value in points)
    for text in (table, matrix([(UTIL, gpu(owner="a/p"), points)])):
        assert holders(overview(text), "n", "held", "avg", "idle_gpu_hours") == {
            "a": [24, 1, 75, 6]}


def test_owners_who_take_turns_within_a_step_share_its_hours():
    found = overview(matrix([(UTIL, gpu(owner="a/p"), [(time - 1800, 0) for time in DAY]),
                             (UTIL, gpu(owner="b/p"), [(time, 0) for time in DAY])]))
    assert holders(found, "held", "idle_gpu_hours", "current_gpus") == {"b": [0.5, 12, 1]}
    assert (found["released"], found["holders"][0]["flags"]) == (["a"], [])
    assert found["cluster_total"]["idle_gpu_hours"] == 24


def test_gpus_that_are_busy_with_no_owner_are_noted():
    text = matrix([(UTIL, gpu("n1", 0, "a/p"), [(time, 1) for time in DAY]),
                   (UTIL, gpu("n1", 1), [(time, 80) for time in DAY])])
    assert "Busy with no owner: 1 GPU." in run("utilization", stdin=text).stdout


def test_clusters_are_listed_and_never_mixed():
    text = matrix([(UTIL, gpu(name, 0, "a/p", cluster=name), [(t - shift, value) for t in DAY])
                   for name, value, shift in [("east", 10, 0), ("west", 90, 50 * HOUR)]])
    found = overview(text)
    assert (found["clusters"], found["holders"], found["idle_gpus"]) == (["east", "west"], [], None)
    assert holders(overview(text, "--cluster", "west"), "n", "avg") == {"a": [24, 90]}
    assert "east, west" in run("utilization", "--cluster", "north", stdin=text, exit=2).stderr


def test_sacct_gives_jobs_their_account_and_whole_nodes_their_owner(tmp_path):
    (tmp_path / "sacct").write_text(
        "JobID|JobIDRaw|Account|Partition|State|Start|End|NodeList|AllocTRES\n"
        "7_1|71|bio|gpu|RUNNING|2025-12-01T00:00:00|Unknown|n1|gres/gpu=1\n"
        "8|8|astro|gpu|RUNNING|2026-01-01T00:30:00|Unknown|n2|gres/gpu:a100=1\n"
        "9|9|geo|gpu|RUNNING|2025-12-01T00:00:00|Unknown|n3|gres/gpu=4\n")
    found = overview(matrix([(UTIL, gpu("n1", hpc_job="71"), [(time, 20) for time in DAY]),
                             (UTIL, gpu("n2"), [(time, 60) for time in DAY])]),
                     tmp_path / "sacct", "-")
    assert holders(found, "n", "held", "avg") == {"bio": [24, 1, 20], "astro": [12, 1, 60],
                                                  "geo": [0, 4, None]}


def test_fractions_go_to_their_pods_and_never_to_the_reservation():
    labels = gpu("ibis-01", 0, "kai-resource-reservation/gpu-reservation-ibis-01-w7c2n",
                 UUID="GPU-a0ec7465-b662-5c08-99c7-623a6634a1fd")
    text = matrix([(UTIL, labels, [(time, 2) for time in DAY])])
    kubectl = sorted((FIXTURES / "inventory").glob("10_kai_fractions.*[de]s.json"))
    assert overview(text)["holders"] == []
    assert holders(overview(text, *kubectl, "-"), "held") == {"marsh": [0.5], "dune": [0.25]}


def test_a_loop_of_nvidia_smi_is_a_history_with_processes_for_owners(tmp_path):
    uuid = "GPU-3694640c-d342-5386-aad9-851b3d8ffc51"
    (tmp_path / "apps").write_text("timestamp, gpu_uuid, pid, process_name\n" + "".join(
        f"2026/01/01 {hour:02}:00:01.500, {uuid}, 41, serve, v2\n" for hour in range(7, 13)))
    loop = "timestamp, index, uuid, name, utilization.gpu [%]\n" + "".join(
        f"2026/01/01 {hour:02}:00:00.104, 0, {uuid}, NVIDIA L4, {hour} %\n" for hour in range(13))
    assert holders(overview(loop, tmp_path / "apps", "-"), "n", "avg") == {"serve, v2": [6, 9.5]}


def test_a_spreadsheets_csv_is_read():
    text = "\ufeffGPU use;;\r\n\r\nProject;Timestamp;GPUs;Utilization;\r\n;;;;\r\n" + "".join(
        f'"a;b";{day:02}.01.2026 12:00;1,5;12,5 %;\r\n' for day in range(10, 14))
    whole = report("utilization", "--window", "30d", stdin=text)
    assert holders(whole["sections"]["utilization"], "n", "held", "avg") == {"a;b": [4, 1.5, 12.5]}
    assert whole["warnings"] == []


def test_a_date_that_could_be_two_is_not_guessed():
    text = HEADER + "01/02/2026 12:00,a,,,1,5,\n"
    assert "stdin:2" in run("utilization", stdin=text, exit=3).stderr
    assert overview(text, "--date-order", "dmy")["end"] == "2026-02-01T12:00:00Z"


@pytest.mark.parametrize("row", ["soon,a,,,2,5,", f"{END},a,,,2,90,", f"{END},b,,,-1,5,",
                                 f"{END},b,,,1,5,2,5", f"{END},,,,1,5,", f'{END},"b,,,1,5,', "x"])
def test_a_bad_row_costs_one_warning_with_its_place(row):
    whole = report("utilization", "--window", "24h", stdin=HEADER + rows("a", [10] * 4) + row)
    assert [warning["line"] for warning in whole["warnings"]] == [6]
    assert holders(whole["sections"]["utilization"], "n", "avg") == {"a": [4, 10]}


def test_a_start_and_end_make_thirty_steps():
    found = section("utilization", "--start", "2026-10-01T00:00Z", "--end", "2026-10-08T12:00Z",
                    CASES / "example.csv")
    assert (found["samples"], found["idle_gpu_hours"]) == (30, pytest.approx(2997.12))


@pytest.mark.parametrize("args, status, message", [
    (["--end", "2026-01-01", CASES / "example.csv"], 3,
     "covers 2026-10-01T18:00:00Z to 2026-10-08T12:00:00Z"),
    ([REPLIES / "error_too_many_points.json"], 3, "11,000 points"),
    ([REPLIES / "range_avg_over_time.json"], 3, "no metric name"),
    ([REPLIES / "range_empty.json"], 3, "no series"),
    ([FIXTURES / "inventory" / "01_dcgm_basic.prom"], 3, "gpureport inventory"),
    (["--pools", CASES / "example.csv", CASES / "example.csv"], 3, "node,pool"),
    (["--window", "soon", CASES / "example.csv"], 2, "such as 24h"),
    (["--start", "2026-02-01", "--end", "2026-01-01", CASES / "example.csv"], 2, "before the end"),
])
def test_what_gives_no_overview_says_why(args, status, message):
    assert message in run("utilization", *args, exit=status).stderr


def test_a_replys_warning_is_shown():
    assert "store unavailable" in run("utilization", REPLIES / "range_with_warning.json").stderr


def test_a_history_is_a_default_section_and_a_snapshot_is_not():
    assert list(report(REPLIES / "range_all.json")["sections"]) == ["utilization"]
    assert list(report(REPLIES / "instant_all.json")["sections"]) == ["inventory"]


def test_scrapes_that_carry_their_time_are_a_history():
    text = "".join(line(UTIL, gpu(owner="a/p"), f"30 {time}000") for time in DAY)
    assert holders(overview(text), "n", "avg") == {"a": [24, 30]}


def test_workloads_that_follow_each_other_in_a_step_are_not_added_up():
    text = "timestamp,project,workload,gpus,utilization\n" + "".join(
        f"{END - k * 600},p,job{k // 3},8,10\n" for k in range(36))
    assert holders(overview(text), "n", "held", "current_gpus") == {"p": [6, 8, 8]}


@pytest.mark.parametrize("period_s", [600, HOUR])
def test_pools_that_are_sampled_seconds_apart_are_added_up(period_s):
    text = HEADER + "".join(f"{time - early_s},p,,{pool},4,10,\n"
                            for time in range(END, END - 6 * HOUR, -period_s)
                            for pool, early_s in [("x", 0), ("y", 20)])
    assert holders(overview(text), "n", "held", "current_gpus") == {"p": [6, 8, 8]}


def test_a_process_holds_nothing_in_the_rounds_that_print_no_row():
    uuid = "GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95"
    times = [f"2026/01/01 11:{minute:02}:00.120" for minute in range(60)]
    text = ("timestamp, uuid, utilization.gpu [%]\n"
            + "".join(f"{time}, {uuid}, 20 %\n" for time in times)
            + "timestamp, gpu_uuid, pid, process_name\n"
            + "".join(f"{time}, {uuid}, 41, fit\n" for time in times[:20] + times[40:]))
    found = section("utilization", "--window", "1h", stdin=text)
    assert holders(found, "n", "held") == {"fit": [8, 1]}


def test_an_amd_partition_has_the_load_of_its_own_dies():
    def series(name, part, value, **more):
        labels = {"hostname": "n1", "gpu_id": str(part), "gpu_partition_id": str(part),
                  "gpu_compute_partition_type": "dpx", "namespace": "ab"[part], "pod": "p", **more}
        return f"gpu_{name}", labels, [(time, value) for time in DAY]

    text = matrix([series("gfx_activity", 0, 36)] + [
        series("gfx_busy_instantaneous", part, value, xcc_index=str(die))
        for part, values in enumerate([(60, 80), (1, 3)]) for die, value in enumerate(values)])
    assert holders(overview(text), "held", "avg") == {"a": [0.5, 70], "b": [0.5, 2]}
    assert section("inventory", stdin=text)["gpus"][0]["utilization"] == 36
