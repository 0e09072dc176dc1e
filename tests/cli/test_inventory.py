"""The inventory: what each source says of a GPU, and how sources merge."""
import json

import pytest
from support.fleet import nvidia, queried
from support.program import FIXTURES, report, run, section
from support.prometheus import END, HOUR, gpu, line, matrix

CASES = FIXTURES / "inventory"
UTIL = "DCGM_FI_DEV_GPU_UTIL"


def inventory(text, *args):
    return section("inventory", *args, stdin=text)


def column(found, *keys):
    rows = [tuple(row[key] for key in keys) for row in found["gpus"]]
    return rows if len(keys) > 1 else [row[0] for row in rows]


def files(folder, **texts):
    for name, text in texts.items():
        (folder / name).write_text(text)
    return [folder / name for name in texts]


def case(name):
    answers = json.loads((CASES / f"{name}.answers.json").read_text())
    return answers, section("inventory", "--node", "finch-01",
                            *(CASES / path for path in answers["inputs"]))


@pytest.mark.parametrize("name", ["03_dcgm_mig", "04_dcgm_timeslice", "09_kubectl",
                                  "10_kai_fractions", "12_slurm"])
def test_workloads_add_up_to_what_each_project_holds(name):
    answers, found = case(name)
    held = {}
    for workload in found["workloads"]:
        held[workload["project"]] = held.get(workload["project"], 0) + workload["gpus"]
    assert held == pytest.approx(answers["held_gpus"], abs=1e-5)


def test_garbage_is_counted_and_left_out_of_the_average():
    answers, found = case("06_dcgm_blank_xid")
    assert found["summary"]["dropped_readings"] == answers["invalid_values"]
    assert found["summary"]["average_utilization"] == answers["average_utilization"]
    assert column(found, "last_xid") == [gpu.get("last_xid") for gpu in answers["gpus"]]


def test_kubernetes_units_become_physical_gpus():
    answers, found = case("09_kubectl")
    assert [(n["node"], n["gpus"], n["errors"]) for n in found["nodes"]] == [
        (n["node"], n["physical_gpus"], n.get("unhealthy_units", 0)) for n in answers["nodes"]]
    assert {(n["node"], n["model"], n["mode"]) for n in answers["nodes"]} <= set(
        column(found, "node", "model", "mode"))


def test_jobs_alone_leave_the_number_of_gpus_unknown():
    answers, found = case("12_slurm")
    assert found["summary"]["gpus"] is None
    assert {(job, node, index) for node, index, (job,) in column(found, "node", "index",
                                                                 "workloads")} == {
        (job, node, index) for job, nodes in answers["indexes"].items()
        for node, indexes in nodes.items() for index in indexes}


def test_a_plain_log_leaves_the_rest_unknown():
    found = inventory(nvidia("n1", count=2))
    assert column(found, "state", "mode", "utilization", "memory_total_mib") == [
        ("unknown", None, None, 81559)] * 2
    assert (found["summary"]["allocated"], found["summary"]["operating_rate"]) == (None, None)


def test_a_gpu_is_unallocated_only_where_owners_are_reported():
    free = line(UTIL, gpu("n1"), 0)
    assert column(inventory(free), "state") == ["idle"]
    assert column(inventory(free + line(UTIL, gpu("n2", 0, "a/b"), 50)), "state") == [
        "unallocated", "running"]


def test_after_a_scrape_the_plain_labels_name_no_owner():
    text = (line(UTIL, gpu("n1", 0, "monitoring/agent-1"), 0)
            + line(UTIL, gpu("n1", 1, "monitoring/agent-1", exported_namespace="a",
                             exported_pod="b"), 9))
    assert column(inventory(text), "state", "workloads") == [("unallocated", []),
                                                             ("running", ["a/b"])]


def test_a_pods_own_share_of_a_time_sliced_gpu_is_not_the_devices():
    text = "".join(line(UTIL, gpu("n1", 0, owner, vgpu=owner and owner[-1]), value)
                   for owner, value in [("a/p0", 45), ("b/p1", 30), (None, 40)])
    assert column(inventory(text), "mode", "utilization", "workloads") == [
        ("shared", 40, ["a/p0", "b/p1"])]


@pytest.mark.parametrize("text", [
    'dcgm_gpu_utilization{gpu="0",uuid="GPU-1",pod_name="b",pod_namespace="a"} 40\n',
    'dcgm_fi_dev_gpu_util{gpu="0",uuid="GPU-1",hostname="n1",pod="b",namespace="a",} 4e1\n',
    'DCGM_FI_DEV_GPU_UTIL_RATIO{gpu="0", UUID="GPU-1", x="}\\",", pod="b", namespace="a"} 0.4\n',
    'my_gpu_gfx_activity{gpu_id="0",gpu_uuid="0000-00",pod="b",namespace="a"} 40 1767268800000\n',
])
def test_every_spelling_of_a_series_is_read(text):
    switch = 'DCGM_FI_DEV_NVSWITCH_TEMPERATURE_CURRENT{nvswitch="0",Hostname="n9"} 40\n'
    assert column(inventory(text + switch), "utilization", "workloads") == [(40, ["a/b"])]


@pytest.mark.parametrize("labels, node", [
    ({"Hostname": "localhost", "instance": "n7:9400"}, "n7"),
    ({"Hostname": "nvidia-dcgm-exporter-x", "node": "n8"}, "n8"),
    ({}, "given"),
])
def test_the_node_is_the_best_name_that_the_series_has(labels, node):
    text = line(UTIL, {"gpu": "0", "UUID": "GPU-1", **labels}, 1)
    assert column(inventory(text, "--node", "given"), "node") == [node]


def test_a_fan_out_tools_name_for_the_node_stands_in_for_a_poor_one():
    log = "".join(f"{node}: " + line(UTIL, gpu(node, Hostname=hostname), 1)
                  for node, hostname in [("n1", "n1.example"), ("n2", "localhost"), ("n3", "n9")])
    assert column(inventory(log), "node") == ["n1", "n2", "n9"]


def test_a_transcripts_command_names_the_columns():
    uuid = "GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95"
    found = inventory(
        "$ nvidia-smi --query-gpu=uuid,name,utilization.gpu --format=csv,noheader\n"
        f"{uuid}, NVIDIA L4, 70 %\n"
        "$ nvidia-smi --query-compute-apps=gpu_uuid,pid,process_name --format=csv,noheader\n"
        f"{uuid}, 41, serve\n")
    assert column(found, "state", "workloads") == [("running", ["serve"])]


def test_of_appended_scrapes_the_last_is_the_present():
    text = "".join(line(UTIL, gpu("n1", 0, owner), value) + line("DCGM_FI_DEV_FB_USED",
                                                                 gpu("n1", 0, owner), 1)
                   for owner, value in [("a/old", 90), ("a/new", 1)])
    assert column(inventory(text), "state", "workloads") == [("idle", ["a/new"])]


def test_a_gpu_that_fell_silent_is_unknown_and_one_that_was_replaced_is_gone():
    found = inventory(matrix([
        (UTIL, gpu("n1", 0, "a/b"), [(END - HOUR, 90)]),
        (UTIL, gpu("n1", 1, "a/b", UUID="GPU-old"), [(END - HOUR, 90)]),
        (UTIL, gpu("n1", 1, "a/c"), [(END, 90)])]))
    assert column(found, "uuid", "state", "workloads") == [("GPU-n1-0", "unknown", []),
                                                           ("GPU-n1-1", "running", ["a/c"])]


def test_sources_merge_by_uuid_or_else_by_index(tmp_path):
    uuid = "GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95"
    found = inventory("", *files(
        tmp_path, log=queried("n1", "uuid, temperature.gpu", f"{uuid}, 61") + nvidia("n2", count=2),
        metrics=line(UTIL, gpu("n1.example", 0, "a/b", UUID=uuid), 70)
        + line(UTIL, gpu("n2", 1, "a/c"), 1) + line(UTIL, gpu("n2", 0), 0)))
    assert column(found, "node", "index", "state", "temperature_c", "memory_total_mib") == [
        ("n1", 0, "running", 61, 81559), ("n2", 0, "unallocated", None, 81559),
        ("n2", 1, "idle", None, 81559)]


def test_slurm_names_the_owners_of_an_exporters_gpus(tmp_path):
    metrics = "".join(line(UTIL, gpu("owl10", index), 0) for index in range(5))
    found = inventory("", CASES / "12_slurm.scontrol.txt", *files(tmp_path, metrics=metrics),
                      "--search", "owl10")
    assert column(found, "workloads", "state") == [
        (["8801"], "idle"), (["8801"], "idle"), (["8802"], "idle"), (["8801"], "idle"),
        ([], "unallocated")]
    assert "Slurm's index" in found["gpus"][0]["note"]


def test_slurms_indexes_yield_to_the_job_that_an_exporter_names(tmp_path):
    metrics = "".join(line(UTIL, gpu("owl08", index, hpc_job="8801" if index > 1 else None), 0)
                      for index in range(4))
    found = inventory("", CASES / "12_slurm.scontrol.txt", *files(tmp_path, metrics=metrics),
                      "--search", "owl08")
    assert column(found, "workloads") == [[], [], ["8801"], ["8801"]]


def test_a_single_kubernetes_object_is_read():
    node = json.loads((CASES / "09_kubectl.nodes.json").read_text())["items"][1]
    assert column(inventory(json.dumps(node)), "mode", "state") == [("shared", "unknown")] * 2


@pytest.mark.parametrize("text, rule", [
    (line("DCGM_FI_DEV_XID_ERRORS", gpu(), 79), "xid"),
    (line("DCGM_FI_DEV_ROW_REMAP_FAILURE", gpu(), 1), "row-remap"),
    (line("DCGM_FI_DEV_ECC_DBE_VOL_TOTAL", gpu(), 2), "ecc"),
    (line("DCGM_FI_DEV_ROW_REMAP_FAILED", gpu(), 1), "row-remap"),
    (line("DCGM_FI_DEV_PAGE_RETIRED_PENDING", gpu(), 1), "row-remap"),
    (line("DCGM_FI_DEV_GPU_RECOVERY_ACTION", gpu(), 2), "reset-required"),
    ("".join(line("DCGM_EXP_XID_ERRORS_COUNT", gpu(xid=xid), 1) for xid in ("79", "13")), "xid"),
    ("".join(line("DCGM_EXP_GPU_HEALTH_STATUS", gpu(health_watch=watch), status)
             for watch, status in [("MEM", 20), ("PCIE", 0)]), "gpu-fault"),
    (line("amd_gpu_ecc_uncorrect_total", {"gpu_id": "0"}, 3), "ecc"),
    (line("nvidia_smi_remapped_rows_failure", {"uuid": "9531985d"}, 1), "row-remap"),
    ((CASES / "11_describe.txt").read_text().replace("gpu:  4\nSystem", "gpu:  3\nSystem"),
     "gpu-fault"),
    ((CASES / "08_amd_exporter.prom").read_text(), "gpu-fault"),
    ((CASES / "09_kubectl.nodes.json").read_text(), "gpu-fault"),
    (queried("n1", "ecc.errors.uncorrected.volatile.total", "3"), "ecc"),
    (queried("n1", "remapped_rows.pending", "Yes"), "row-remap"),
    (queried("n1", "gpu_recovery_action", "Reset"), "reset-required"),
    (queried("n1", "pci.bus_id", "00000000:3B:00.0")
     + "n1: NVRM: Xid (PCI:0000:3b:00): 79, pid=1, GPU has fallen off the bus.\n", "xid"),
], ids=lambda value: value[:24])
def test_a_red_gpu_fails_the_verdict(text, rule):
    whole = report("-s", "inventory,findings", stdin=text)
    assert whole["sections"]["inventory"]["summary"]["fault"] == 1
    assert (rule, "fail") in [(finding["rule"], finding["severity"])
                              for finding in whole["sections"]["findings"]["findings"]]
    assert report("-s", "check-results", stdin=text)["status"] == "fail"


@pytest.mark.parametrize("name, labels, value, status", [
    ("DCGM_EXP_XID_ERRORS_COUNT", {"xid": "79"}, 0, "ok"),
    ("DCGM_FI_DEV_GPU_RECOVERY_ACTION", {}, 0, "ok"),
    ("DCGM_EXP_GPU_HEALTH_STATUS", {"health_error_code": "DCGM_FR_CLOCKS_EVENT_POWER"}, 10, "ok"),
    ("DCGM_EXP_GPU_HEALTH_STATUS", {"health_error_code": "DCGM_FR_PCI_REPLAY_RATE"}, 10, "warn"),
])
def test_milder_news_from_an_exporter(name, labels, value, status):
    assert report(stdin=line(name, gpu(**labels), value))["status"] == status


def test_nvidia_gpu_exporter_and_amds_early_names():
    found = section("inventory", "--node", "n1", CASES / "12_other_exporters.prom")
    assert column(found, "index", "uuid", "model", "utilization", "memory_total_mib") == [
        (3, "GPU-9531985d-5d9d-c9f8-1818-e811892f9021", "NVIDIA A40", 25, 46068),
        (None, "7a10c0a8-0001", None, 80, pytest.approx(65520, abs=1))]


def test_a_partial_reply_is_not_complete():
    reply = {**json.loads(matrix([(UTIL, gpu(), [(END, 50)])])), "isPartial": True}
    whole = report("inventory", stdin=json.dumps(reply))
    assert (whole["complete"], len(whole["warnings"])) == (False, 1)


def test_an_applications_xid_is_no_fault():
    whole = report(stdin=line("DCGM_FI_DEV_XID_ERRORS", gpu(), 31) + line(UTIL, gpu(), 50))
    assert (whole["status"], list(whole["sections"])) == ("ok", ["inventory"])


@pytest.mark.parametrize("flags, nodes", [
    (["--cluster", "west"], ["n1"]), (["--model", "l4"], ["n2"]), (["--state", "idle"], ["n1"]),
    (["--mode", "mig"], ["n2"]), (["--search", "FIT"], ["n1"]), (["--search", "GPU-w"], ["n1"]),
    (["--state", "fault"], []), ([], ["n1", "n2", "n1"]),
])
def test_filters_narrow_the_rows_and_the_counts(flags, nodes):
    found = inventory(
        line(UTIL, gpu("n1", 0, "a/fit-0", cluster="east"), 90)
        + line(UTIL, gpu("n1", 0, "a/lab-0", cluster="west", UUID="GPU-w"), 0)
        + line("DCGM_FI_PROF_GR_ENGINE_ACTIVE", gpu("n2", 0, cluster="east", modelName="NVIDIA L4",
                                                    GPU_I_ID="1", GPU_I_PROFILE="1g.5gb"), 0),
        *flags)
    assert column(found, "node") == nodes
    assert found["summary"]["gpus"] == sum(row["gpus"] for row in found["clusters"]) == len(nodes)


def test_a_mapping_gives_pool_cluster_and_interconnect(tmp_path):
    pools = files(tmp_path, pools="Node;Pool;Cluster;Interconnect\nn[1-2];train;east;NVLink\n")
    assert column(inventory(line(UTIL, gpu("n2"), 0), "--pools", *pools), "pool", "cluster",
                  "interconnect") == [("train", "east", "NVLink")]


def test_a_cut_line_warns_with_its_place():
    whole = report(stdin=line(UTIL, gpu(), 1) + UTIL + '{gpu="1",UUID="GPU')
    assert [warning["line"] for warning in whole["warnings"]] == [2]


def test_an_unknown_state_is_wrong_usage():
    assert "unallocated" in run("inventory", "--state", "asleep", stdin=nvidia("n1"), exit=2).stderr


def amd(name, index, value, **labels):
    return line(f"gpu_{name}", {"hostname": "n1", "gpu_id": str(index), **labels}, value)


def test_a_sensor_that_an_amd_card_lacks_does_not_hide_the_one_it_has():
    text = "".join(amd(name, 0, value, job_id="0") for name, value in [
        ("average_package_power", 90), ("edge_temperature", 40), ("junction_temperature", 0),
        ("package_power", 0)])
    assert column(inventory(text), "power_w", "temperature_c", "workloads") == [(90, 40, [])]


@pytest.mark.parametrize("serial", ["", "N/A", "0"])
def test_partitions_with_no_serial_number_stay_with_their_own_card(serial):
    text = "".join(amd("gfx_activity", index, value, serial_number=serial,
                       gpu_partition_id=str(index % 2), gpu_compute_partition_type="dpx")
                   for index, value in enumerate([50, 0, 2, 0]))
    assert column(inventory(text), "index", "utilization") == [(0, 50), (2, 2)]


def test_an_empty_exported_pod_shows_a_scrape_too():
    text = line(UTIL, gpu("n1", 0, "monitoring/agent-1", exported_pod=""), 0)
    assert column(inventory(text), "state", "workloads") == [("unallocated", [])]


def test_the_newer_spelling_of_hostname_wins_in_any_order():
    assert column(inventory(line(UTIL, {"hostname": "new", **gpu("old")}, 0)), "node") == ["new"]


def test_the_devices_own_series_needs_no_vgpu_label_beside_it():
    text = "".join(line(UTIL, gpu("n1", 0, owner), value)
                   for owner, value in [(None, 40), ("a/p0", 45), ("b/p1", 3)])
    assert column(inventory(text), "mode", "utilization") == [("shared", 40)]


def kubernetes(resource, capacity, pods, **labels):
    """The node n1, and a running pod of the namespace `a` for each name and amount."""
    node = {"kind": "Node", "status": {"capacity": {resource: str(capacity)}}, "metadata": {
        "name": "n1", "labels": {f"nvidia.com/gpu.{key}": text for key, text in labels.items()}}}
    return json.dumps({"kind": "List", "items": [node] + [
        {"kind": "Pod", "metadata": {"name": name, "namespace": "a"},
         "status": {"phase": "Running"},
         "spec": {"nodeName": "n1", "containers": [{"resources": {"limits": {resource: units}}}]}}
        for name, units in pods.items()]})


@pytest.mark.parametrize("units, pods, owners, wanted", [
    (4, {"x": "1", "y": "1"}, ["a/x"], [("running", ["a/x", "a/y"])]),
    (4, {"x": "1", "y": "1"}, ["/"], [("running", ["a/x", "a/y"])]),
    (8, {"x": "1"}, ["/", "/"], [("running", [])] * 2),
    (2, {"x": "2"}, ["/", "/"], [("running", ["a/x"])] * 2),
    (2, {"x": "1"}, ["a/x", "/"], [("running", ["a/x"]), ("unallocated", [])]),
])
def test_pods_that_an_exporter_leaves_out_still_hold_gpus(tmp_path, units, pods, owners, wanted):
    found = inventory("", *files(
        tmp_path, listing=kubernetes("nvidia.com/gpu", units, pods, count=str(len(owners))),
        metrics="".join(line(UTIL, gpu("n1", index, owner), 50)
                        for index, owner in enumerate(owners))))
    assert column(found, "state", "workloads") == wanted


def test_a_unit_of_a_time_sliced_mig_instance_is_a_part_of_it():
    found = inventory(kubernetes("nvidia.com/mig-1g.10gb.shared", 28, {"x": "1"}, count="1"))
    assert found["workloads"][0]["gpus"] == pytest.approx(1 / 28)


def test_a_node_whose_labels_count_no_gpus_is_named():
    listing = kubernetes("nvidia.com/gpu", 0, {}, count="0", product="A100-MIG-INVALID")
    assert "n1 has an invalid MIG" in run("inventory", stdin=listing).stderr


@pytest.mark.parametrize("header, row", [
    ("process_name, pid, gpu_uuid", "/srv/a, b, 41, {}"),
    ("used_gpu_memory [MiB], process_name, gpu_uuid, pid", "5 MiB, /srv/a, b, {}, 41"),
    ("gpu_uuid, process_name", "{}, /srv/a, b"),
])
def test_processes_are_read_in_any_order_of_columns(header, row):
    found = inventory(f"{header}\n{row.format('GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95')}\n")
    assert column(found, "workloads") == [["/srv/a, b"]]


def test_a_garbled_process_warns_and_keeps_its_gpu_from_looking_free():
    uuid = "GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95"
    whole = report("-s", "inventory", stdin=f"pid, process_name, gpu_uuid\nfit, 41, {uuid}\n")
    assert column(whole["sections"]["inventory"], "workloads") == [["(unnamed)"]]
    assert [warning["line"] for warning in whole["warnings"]] == [2]


def test_a_table_of_gpus_after_the_processes_is_not_more_of_them():
    uuid = "GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95"
    whole = report("-s", "inventory", stdin=(
        f"gpu_uuid, pid, process_name, used_gpu_memory [MiB]\n{uuid}, 41, fit, 5 MiB\n"
        f"uuid, name, utilization.gpu [%]\n{uuid}, NVIDIA L4, 70 %\n"))
    assert column(whole["sections"]["inventory"], "state", "workloads") == [("running", ["fit"])]
    assert whole["warnings"] == []


def test_an_empty_list_of_pods_warns_and_frees_no_gpu(tmp_path):
    whole = report("-s", "inventory", *files(
        tmp_path, nodes=kubernetes("nvidia.com/gpu", 1, {}),
        pods='{"apiVersion": "v1", "items": [], "kind": "List", "metadata": {}}'))
    assert column(whole["sections"]["inventory"], "state") == ["unknown"]
    assert "-A" in whole["warnings"][0]["message"]
    run("inventory", stdin='{"items": [{"kind": "Service"}], "kind": "List"}', exit=3)


def loop(rounds, bus_ids=True):
    """`nvidia-smi -l 60`, with the indexes that each round has a row for."""
    return f"timestamp, index, name{', pci.bus_id' * bus_ids}, utilization.gpu [%]\n" + "".join(
        f"2026/01/01 11:0{minute}:0{index}.100, {index}, NVIDIA L4"
        f"{f', 00000000:3{index}:00.0' * bus_ids}, 50 %\n"
        for minute, indexes in enumerate(rounds) for index in indexes)


LOST = "Unable to determine the device handle for GPU0000:31:00.0: Unknown Error\n"


@pytest.mark.parametrize("text, second, errors", [
    (loop([(0, 1), (0, 1), (0,)]), ("running", 50), 0),
    (loop([(0, 1), (0,), (0,)]), ("unknown", None), 0),
    (loop([(0, 1), (0, 1)]) + LOST, ("fault", None), 1),
    (loop([(0, 1), (0,)], bus_ids=False) + LOST, ("fault", None), 1),
    (loop([(0, 1), (0, 1)], bus_ids=False) + LOST, ("running", 50), 1),
], ids=["cut", "silent", "named", "missing", "unplaced"])
def test_a_gpu_that_a_loop_lost_does_not_keep_its_last_reading(text, second, errors):
    found = inventory(text)
    assert column(found, "state", "utilization") == [("running", 50), second]
    assert found["summary"]["errors"] == errors


def test_a_suspended_job_keeps_its_gpus():
    found = inventory("JobID|State|NodeList|AllocTRES\n7|SUSPENDED|n1|gres/gpu=2\n")
    assert column(found, "workloads") == [["7"], ["7"]]


@pytest.mark.parametrize("order", [1, -1])
def test_a_gpu_is_where_its_newest_series_says(order):
    series = [(UTIL, gpu("n1", 0, UUID="GPU-1"), [(END - HOUR, 90)]),
              (UTIL, gpu("n2", 3, UUID="GPU-1"), [(END, 7)])]
    assert column(inventory(matrix(series[::order])), "node", "index", "utilization") == [
        ("n2", 3, 7)]
