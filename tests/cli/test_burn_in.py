"""dcgmi, gpu-burn, nccl-tests and nvbandwidth, and the errors of CUDA and NCCL."""
import json

import pytest
from support.fleet import H100, brief, found, judge, labelled
from support.program import report, run, section

RULE = "+---------------------------+------------------------------------------------+"


def verdicts(log, *args):
    return [(row["severity"], *row["nodes"], row["message"])
            for row in judge(log, *args)["findings"] if row["rule"] == "test-failed"]


def figures(log):
    return {(row["node"], row["subject"], row["name"]): row["value"]
            for row in section("measurements", stdin=log)["measurements"]}


def assert_unknown(log, *nodes):
    whole = report("-s", "findings", stdin=log)
    assert (whole["status"], whole["complete"]) == ("unknown", False)
    assert ("test-failed", "unknown", *nodes) in brief(whole["sections"]["findings"]["unknown"])


def table(*rows):
    return [f"| {name:<26}| {cell:<47}|" for name, cell in rows]


def diag(*rows):
    return ["Successfully ran diagnostic for group.", RULE, *table(("Diagnostic", "Result")),
            RULE.replace("-", "="), "|-----  Deployment  --------+" + "-" * 48 + "|",
            *table(*rows), RULE]


def test_diag_joins_a_wrapped_message_to_its_test():
    text = "GPU 2 Error using CUDA API cudaDeviceGetByPCIBusId 'initialization error' for GPU 2"
    log = labelled("n1", *diag(
        ("Inforom", "Pass"), ("PCIe", "Pass - GPUs: 0, 1"), ("", "Fail - GPUs: 2, 3"),
        ("Warning", text[:45]), ("", text[45:]), ("Info", "Fail safe"), ("", "Fail over"),
        ("GPU Memory", "Skip - All"), ("Targeted Power", "Warn - GPU: 1")))
    assert verdicts(log) == [("fail", "n1", f"dcgmi diag: PCIe failed (GPU 2, GPU 3: {text})"),
                             ("warn", "n1", "dcgmi diag: Targeted Power warns (GPU 1)")]
    assert figures(log) == {("n1", None, "dcgmi_diag_passed"): 1,
                            ("n1", None, "dcgmi_diag_failed"): 1}


def test_diag_4_has_a_row_for_each_gpu():
    log = labelled("n1", *diag(("software", "Pass"), ("", "GPU0: Pass"), ("memory", "Fail"),
                               ("", "GPU0: Pass"), ("", "GPU1: Fail"),
                               ("Warning: GPU1", "A memory mismatch"), ("", "GPU2: Fail")))
    assert verdicts(log) == [
        ("fail", "n1", "dcgmi diag: memory failed (GPU 1, GPU 2: A memory mismatch)")]


def test_nodes_tables_may_interleave_and_a_grep_keeps_a_failure():
    good, bad = diag(("PCIe", "Pass - All")), diag(("PCIe", "Fail - All"))
    log = "".join(labelled("n1", a) + labelled("n2", b) for a, b in zip(good, bad))
    assert verdicts(log + labelled("n3", bad[-2])) == [
        ("fail", "n2", "n3", "dcgmi diag: PCIe failed")]


@pytest.mark.parametrize("indent", [None, 1])
@pytest.mark.parametrize("key, result", [
    ("DCGM GPU Diagnostic", {"gpu_ids": "1", "status": "Fail", "warnings": "bad"}),
    ("DCGM GPU Diagnostic", {"gpu_id": "1", "status": "FAIL", "warnings": [{"warning": "bad"}]}),
    ("DCGM Diagnostic",
     {"entity_group": "GPU", "entity_id": 1, "status": "Fail", "warnings": ["bad"]})])
def test_diag_as_json(key, result, indent):
    tests = [{"name": "pcie", "results": [{"gpu_id": "0", "status": "Pass"}, result]}]
    text = json.dumps({key: {"test_categories": [{"tests": tests}]}}, indent=indent)
    assert verdicts(labelled("n1", *text.splitlines())) == [
        ("fail", "n1", "dcgmi diag: pcie failed (GPU 1: bad)")]


@pytest.mark.parametrize("status, wanted",
                         [("Warning", "warn"), ("Failure", "fail"), ("Healthy", None)])
def test_health_as_text_and_json(status, wanted):
    tree = [("GPU", ""), ("-> 3", status), ("   -> Errors", ""), ("      -> PCIe system", status),
            ("", "Detected more than"), ("", "8 replays")]
    text = [RULE, "| Health Monitor Report" + " " * 54 + "|", RULE.replace("-", "="),
            *table(("Overall Health", status), *(tree if wanted else [])), RULE]
    errors = {"PCIe system": {"value": status, "overflow": ["Detected more than", "8 replays"]}}
    gpu = {"value": status, "children": {"Errors": {"children": errors}}}
    gpus = {"GPU": {"children": {"3": gpu}}}
    body = {"Overall Health": {"value": status}, **(gpus if wanted else {})}
    for lines in (text, [json.dumps({"body": body, "header": ["Health Monitor Report"]})]):
        result = judge(labelled("n1", *lines))
        assert result["status"] == (wanted or "ok")
        assert all(row["message"].endswith("(GPU 3: Detected more than 8 replays)")
                   for row in result["findings"])


def progress(percent, rates, errors=("0 ", "0 ")):
    return (f"\r{percent}%  proc'd: " + "- ".join(f"99 ({rate} Gflop/s) " for rate in rates)
            + "  errors: " + "- ".join(errors) + "  temps: 61 C - -- ")


def burn(rates=(50000, 50100), errors=("0 ", "0 "), second="OK"):
    return [f"GPU 0: {H100} (UUID: GPU-a)", f"GPU 1: {H100} (UUID: GPU-b)",
            "Burning for 60 seconds.", progress(10.0, (7000, 0)) + progress(100.0, rates, errors),
            "Killing processes.. done", "", "Tested 2 GPUs:", "\tGPU 0: OK", f"\tGPU 1: {second}"]


def burn_on(node, **options):
    return labelled(node, *burn(**options)).replace("GPU-", f"GPU-{node}")


def test_gpu_burn_gives_each_gpus_last_figures_behind_a_label():
    assert figures(burn_on("n1") + burn_on("n2", rates=(1, 2))) == {
        ("n1", "gpu0", "gpu_burn"): 50000, ("n1", "gpu1", "gpu_burn"): 50100,
        ("n2", "gpu0", "gpu_burn"): 1, ("n2", "gpu1", "gpu_burn"): 2,
        ("n1", "gpu0", "gpu_burn_temperature"): 61, ("n2", "gpu0", "gpu_burn_temperature"): 61}


def test_gpu_burns_verdicts_and_its_straggler():
    log = "".join(burn_on(f"n{i}") for i in range(4)) + burn_on("slow", rates=(50000, 30000))
    log += burn_on("faulty", second="FAULTY") + burn_on("died", errors=("-1  (DIED!)", "0 "))
    assert [(*row["nodes"], row["message"]) for row in judge(log)["findings"]] == [
        ("died", "gpu-burn died (GPU 0 [GPU-dieda])"),
        ("faulty", "gpu-burn: FAULTY (GPU 1 [GPU-faultyb])"),
        ("slow", "gpu_burn 30000 Gflop/s, 40% below the median of 7 nodes (GPU 1 [GPU-slowb])")]


def test_gpu_burns_errors_count_though_it_was_killed():
    log = labelled("n1", *burn(errors=("0 ", "12  (WARNING!)"))[:4])
    assert verdicts(log) == [("fail", "n1", "gpu-burn: FAULTY (GPU 1 [GPU-b])")]


def test_gpu_burn_on_one_device_names_that_device():
    log = labelled("n1", "Initialized device 5 with 81251 MB of memory (80493 MB available, using "
                   "72443 MB of it), using FLOATS", "Tested 1 GPUs:", "\tGPU 0: FAULTY")
    assert verdicts(log) == [("fail", "n1", "gpu-burn: FAULTY (GPU 5)")]


def nccl(hosts, busbw=478.0, wrong=0, redop="sum", root=-1, ratio=1.75, in_place="0", name=None):
    def row(size, rate):
        rates = f"  100.0 {rate / ratio:7.2f} {rate:7.2f}"
        return f"{size:12} {size // 4:12}  float  {redop}  {root}{rates} {wrong}{rates} {in_place}"
    return [*([f"# Collective test starting: {name}_perf"] if name else []),
            "# nThread 1 nGpus 1 minBytes 1024 maxBytes 8589934592 validation: 1",
            "# Using devices",
            *(f"#  Rank {i:2} Group  0 Pid 41 on {host:>10} device  {i} [0x18] {H100}"
              for i, host in enumerate(host for host in hosts for _ in range(4))),
            "#       size    count   type   redop    root" + "   time   algbw   busbw #wrong" * 2,
            row(1024, 999.0), row(2**33, busbw),
            f"# Out of bounds values : {wrong} {'FAILED' if wrong else 'OK'}",
            "# Avg bus bandwidth    : 70.5"]


@pytest.mark.parametrize("name, options", [
    ("all_reduce", {}), ("reduce_scatter", {"ratio": 0.75}), ("reduce", {"root": 0, "ratio": 1}),
    ("broadcast", {"root": 0, "ratio": 1, "redop": "none"}),
    ("all_gather", {"ratio": 0.75, "redop": "none"}),
    ("alltoall", {"ratio": 0.75, "redop": "none", "in_place": "N/A"}),
    ("sendrecv", {"ratio": 1, "in_place": "N/A"}), ("hypercube", {"name": "hypercube"})])
def test_nccl_tests_give_each_collectives_bandwidth_at_the_largest_size(name, options):
    assert figures(labelled("n1", *nccl(["n1"], **options))) == {
        ("n1", None, f"{name}_busbw"): 478, ("n1", None, f"{name}_busbw_in_place"): 478,
        ("n1", None, f"{name}_busbw_average"): 70.5}


def test_a_test_across_nodes_is_not_pinned_on_the_one_that_printed_it():
    alone = "".join(labelled(f"n{i}", *nccl([f"n{i}"])) for i in range(6))
    slow = alone + labelled("n0", *nccl(["n0", "n1"], busbw=90))
    assert found(slow) == [] and figures(slow)[None, "n[0-1]", "all_reduce_busbw"] == 90
    assert verdicts(alone + labelled("n0", *nccl(["n0", "n1"], wrong=3))) == [
        ("fail", "nccl-tests across n[0-1] computed wrong values (3 out of bounds)")]


def test_the_average_is_compared_where_a_grep_kept_nothing_else():
    log = "".join(labelled(f"n{i}", f"# Avg bus bandwidth : {70 if i else 30}") for i in range(5))
    assert found(log) == [("outlier", "warn", "n0")]


def test_pairs_are_compared_with_pairs():
    log = "".join(labelled(f"a{i}", *nccl([f"a{i}", f"b{i}"], 90 if i == 2 else 380))
                  for i in range(5))
    [row] = judge(log)["findings"]
    assert row["nodes"] == [] and row["message"].endswith("of 5 such tests (a2,b2)")


@pytest.mark.parametrize("hosts", [["gpu07"], ["gpu07", "gpu08"]])
def test_a_jobs_log_is_about_the_hosts_of_its_ranks(hosts):
    result = judge("\n".join(nccl(hosts)) + "\n")
    assert (result["status"], result["summary"]["ok"]) == ("ok", len(hosts))


def test_a_failure_in_a_jobs_log_keeps_the_other_lines():
    log = "\n".join([*nccl(["gpu07", "gpu08"])[:2],
                     "gpu08: Test CUDA failure common.cu:941 'system not yet initialized'",
                     " .. gpu08 pid 20417: Test failure common.cu:891"]) + "\n"
    result = judge(log)
    assert brief(result["findings"]) == [("test-failed", "fail", "gpu08")]
    assert result["summary"]["nodes"] == 1


def nvbandwidth(second=55.0):
    return ["nvbandwidth Version: v0.7", f"Device 0: {H100} (00000000:18:00)",
            f"Device 1: {H100} (00000000:2a:00)", "", "Running host_to_device_memcpy_ce.",
            "memcpy CE CPU(row) -> GPU(column) bandwidth (GB/s)", "           0         1",
            f" 0     55.00     {second:.2f}", "",
            f"SUM host_to_device_memcpy_ce {55 + second:.2f}", "",
            "Running device_to_device_latency_sm.",
            "Device to Device Latency SM GPU(row) <-> GPU(column) (ns)",
            "           0         1", " 0       N/A    800.00", " 1    810.00       N/A", "",
            "SUM device_to_device_latency_sm 1610.00"]


def test_nvbandwidth_gives_sums_and_finds_the_slow_gpu():
    log = "".join(labelled(f"n{i}", *nvbandwidth(46 if i == 3 else 55)) for i in range(5))
    assert figures(log)["n0", None, "host_to_device_memcpy_ce"] == 110
    assert figures(log)["n0", "gpu0", "device_to_device_latency_sm_per_gpu"] == 810
    assert [(*row["nodes"], row["message"]) for row in judge(log)["findings"]] == [
        ("n3", "host_to_device_memcpy_ce_per_gpu 46 GB/s, 16% below the median of 5 nodes (gpu1)")]


def test_nvbandwidth_as_json():
    text = json.dumps({"nvbandwidth": {"testcases": [
        {"name": "host_to_device_memcpy_ce", "status": "Passed", "sum": 110.5},
        {"name": "device_to_device_memcpy_read_ce", "status": "Waived"}]}})
    assert figures(labelled("n1", text)) == {("n1", None, "host_to_device_memcpy_ce"): 110.5}


@pytest.mark.parametrize("lines", [
    diag(("PCIe", "Pass - All"))[:-1], diag()[:1], burn()[:4], burn()[:-1], nccl(["n1"])[:-2],
    nccl(["n1"])[:1], nccl(["n1"])[:-2] + nccl(["n1"]), nvbandwidth()[:-1],
    ["{", '"DCGM Diagnostic" :', "{"],
    [json.dumps({"DCGM Diagnostic": {"runtime_error": "no host engine"}})],
    ["Error: Unable to complete diagnostic for group 2. Return: (-30)"],
    [*nccl(["n1"])[:2], "n1: Test CUDA failure common.cu:941 'out of memory'"]])
def test_a_test_that_started_and_never_ended_is_unknown(lines):
    assert_unknown(labelled("n1", *lines), "n1")


@pytest.mark.parametrize("line", [
    "Unexpected error from cudaGetDeviceCount(). Error 802: system not yet initialized",
    "CUDA error at bandwidthTest.cu:256 code=802(cudaErrorSystemNotReady)",
    "Error 803: system has unsupported display driver / cuda driver combination",
    "RuntimeError: CUDA error: uncorrectable ECC error encountered",
    "3f2a9c01b7de: Test CUDA failure common.cu:941 'unknown error'"])
def test_cuda_errors_that_mean_that_the_node_cannot_work(line):
    assert found(labelled("n1", line)) == [("test-failed", "fail", "n1")]


@pytest.mark.parametrize("line", [
    "RuntimeError: CUDA error: an illegal memory access was encountered",
    "n1:41:43 [3] graph/search.cc:890 NCCL WARN Could not find a path for pattern 4",
    "n1:41:43 [3] net_ib.cc:115 NCCL WARN NET/IB : mlx5_0:1 Got async event : port active",
    "audio: system not yet initialized"])
def test_other_errors_blame_no_node(line):
    assert found(labelled("n1", "%[OK] up", line)) == []


def test_a_network_error_is_on_the_host_that_the_line_names():
    log = labelled("n1.example.org", "n2:41:43 [3] net_ib.cc:1295 NCCL WARN NET/IB : Got "
                   "completion with error 12") + labelled("n2.example.org", "%[OK] up")
    assert found(log) == [("test-failed", "warn", "n2.example.org")]


def test_a_gpu_that_did_no_work_is_not_ok():
    log = "".join(burn_on(f"n{i}") for i in range(4)) + burn_on("n4", rates=(50000, 0))
    assert brief(judge(log)["unknown"]) == [("outlier", "unknown", "n4")]


def test_only_the_same_test_clears_a_failure(tmp_path):
    nights = [burn_on("n1", second="FAULTY"), labelled("n1", *nccl(["n1"] * 8)), burn_on("n1")]
    paths = [tmp_path / f"{night}.log" for night in range(3)]
    for path, log in zip(paths, nights):
        path.write_text(log)
    for later, is_cleared in ((paths[1], False), (paths[2], True)):
        [episode] = report("history", paths[0], later)["sections"]["history"]["episodes"]
        resolved = report("diff", paths[0], later)["sections"]["changes"]["resolved_findings"]
        assert (episode["open"], bool(resolved)) == (not is_cleared, is_cleared)


def test_a_policy_gives_no_range_to_a_test_that_ran_in_two_ways():
    done = run("policy", stdin=labelled("n1", f"{H100}, 81559 MiB", *nccl(["n1"] * 8),
                                        *nccl(["n1"] * 4, busbw=250)))
    assert "busbw" not in done.stdout and "all_reduce_busbw was run in several" in done.stderr
