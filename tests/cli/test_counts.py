"""How many GPUs a node should have, and counts that are only a guess."""
import random

import pytest
from support.fleet import H100, healthy, labelled, nvidia
from support.nodes import ROW, health, nodes, nodes_in, save, slurm, text
from support.program import FIXTURES, report, section


def exported(node, gpus):
    return text(f'DCGM_FI_DEV_GPU_UTIL{{gpu="{i}",UUID="GPU-{node}-{i}",modelName="{H100}",'
                f'Hostname="{node}"}} 50' for i in range(gpus))


def missing(log, *args):
    return [(row["severity"], *row["nodes"], row["message"].split(" (")[0])
            for row in section("findings", *args, stdin=log)["findings"]]


@pytest.mark.parametrize("log", [nvidia("n1", 4), exported("n1", 4)], ids=["probe", "exporter"])
def test_slurm_says_how_many_a_node_should_have(log):
    assert missing(log + slurm("n1", "gpu:h100:4(S:0),gpu:h100:4(S:1),shard:64")) == [
        ("fail", "n1", "4 GPUs, where Slurm expects 8")]
    for gres in ["gpu:4", "gpu:2", "gpu:1g.10gb:28", "(null)"]:
        assert missing(log + slurm("n1", gres)) == []


def test_a_lone_smaller_node_warns_unless_it_is_expected(tmp_path):
    log = healthy() + nvidia("n1", 1)
    policy, = save(tmp_path, {"policy.yaml": "nodes: [{hosts: n1, gpus: 1}]"})
    assert missing(log) == [("warn", "n1", "1 GPU, where most such nodes have 8")]
    assert missing(log + slurm("n1", "gpu:1")) == missing(log, "--policy", policy) == []


@pytest.mark.parametrize("gpus, severity", [(7, "fail"), (4, "warn")])
def test_an_exporters_nodes_are_each_others_peers(gpus, severity):
    log = "".join(exported(f"n{i}", 8) for i in range(3)) + exported("x1", gpus)
    assert missing(log) == [(severity, "x1", f"{gpus} GPUs, where most such nodes have 8")]


@pytest.mark.parametrize("runs", [[4, 4], [4, 3], [2, 2, 2], [8, 8]])
def test_appended_bare_rows_are_never_a_healthy_count(tmp_path, runs):
    log = "".join(labelled(node, *[ROW] * rows) for rows in runs for node in ("n1", "n2"))
    assert nodes_in(tmp_path, log) == dict.fromkeys(["n1", "n2"], f"{sum(runs)} unknown")


@pytest.mark.parametrize("log, count", [
    ((labelled("n1", ROW) + labelled("n2", ROW)) * 8, "8"),
    (labelled("n[1-2]", *[ROW] * 4), "4"),
    ("".join(labelled(node, "GPU INFO:", *[ROW] * 16) for node in ("n1", "n2")), "16"),
    ("".join(labelled(f"n{n}", *[ROW] * 10, *health(n, 10)) for n in (1, 2)), "10"),
    ((labelled("n1", ROW, ROW, "CUDA_VERSION: 12.8") + labelled("n2", ROW, ROW)), "2"),
], ids=["interleaved", "folded", "in a block", "confirmed by ids", "one run"])
def test_rows_that_are_plainly_one_run_count(log, count):
    assert nodes(stdin=log) == {"n1": count, "n2": count}


def test_equal_rows_in_a_console_log_need_some_sign_of_its_copies(tmp_path):
    rows = text([f"[node-a] {ROW}"] * 8)
    assert nodes_in(tmp_path, rows) == {"a": "4 unknown"}
    twice = text(["[node-b] GPU INFO:", *[f"[node-b] {ROW}"] * 4] * 2)
    assert nodes(stdin=rows + twice) == {"a": "4", "b": "4"}


@pytest.mark.parametrize("mode, devices, said", [
    ("CPX", 8, "1 unknown"), ("CPX", 64, "8"), ("DPX", 16, "8"), ("QPX", 30, "8 unknown"),
    ("SPX", 8, "8"), ("CPX", 1, "1")])
def test_partitions_are_not_cards(mode, devices, said):
    log = text(f"GPU[{i}]\t\t: {key}" for key in
               ["Card Series: \t\tAMD Instinct MI300X", f"Compute Partition: {mode}"]
               for i in range(devices))
    assert nodes(stdin=log) == {"stdin": said}


@pytest.mark.parametrize("path", sorted((FIXTURES / "inventory").glob("*.prom")),
                         ids=lambda path: path.stem)
def test_exporter_text_in_any_order_keeps_its_owners(path):
    def owners(lines):
        gpus = report("-s", "inventory", stdin=text(lines))["sections"]["inventory"]["gpus"]
        return [(gpu["node"], gpu["index"], gpu["state"], gpu["workloads"]) for gpu in gpus]

    lines = path.read_text().splitlines()
    expected = owners(lines)
    series = [line for line in lines if not line.startswith("#")]
    assert owners(lines * 2) == owners(sorted(series, key=lambda line: line[::-1])) == expected
    for seed in range(3):
        for some in (lines, series):
            assert owners(random.Random(seed).sample(some, len(some))) == expected, f"seed {seed}"


@pytest.mark.parametrize("between", ["", "Mon Mar  2 10:00:00 UTC 2026"])
def test_one_nodes_runs_may_be_parted_by_any_line(tmp_path, between):
    assert nodes_in(tmp_path, text([between, ROW, ROW] * 2)) == {"fleet": "4 unknown"}
