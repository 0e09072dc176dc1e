"""Every value is an attribute with its time and its place."""
import pytest
from support.program import report, run, section

UUID = "GPU-00000000-0000-0000-0000-00000000000"
LOG = f"""\
n1: ===== GPU INFO =====
n1: GPUREPORT_TIME: 2026-09-01T02:00:00Z
n1: index, uuid, name, ecc.errors.uncorrected.volatile.total, remapped_rows.failure
n1: 0, {UUID}0, NVIDIA A40, 0, No
n1: 1, {UUID}1, NVIDIA A40, 3, [N/A]
n1: index, serial, vbios_version, power.limit [W]
n1: 0, 0123, 94.02.5C.00.03, 300.00 W
n1: 1, 0124, 94.02.5C.00.03, 250.50 W
n1: CUDA_VERSION: 12.4
n2: NVIDIA A40, 46068 MiB, 550.54.15, 8.6
"""


def facts(*args, **options):
    return {(row["node"], row["subject"], row["attribute"]): row
            for row in section("facts", *args, **options)["facts"]}


def values(*args, **options):
    return {key: row["value"] for key, row in facts(*args, **options).items()}


def test_a_value_keeps_its_type_time_and_line():
    rows = facts(stdin=LOG)
    assert rows["n1", "gpu1", "power_limit_w"] == {
        "node": "n1", "subject": "gpu1", "attribute": "power_limit_w", "value": 250.5,
        "time": "2026-09-01T02:00:00Z", "source": "stdin", "line": 8}
    assert rows["n1", "gpu0", "serial"]["value"] == "0123"
    assert rows["n1", "gpu0", "vbios"]["value"] == "94.02.5C.00.03"
    assert rows["n1", None, "cuda_toolkit"]["line"] == 9
    assert rows["n2", "gpu0", "vram_mib"]["time"] is None


def test_a_flag_that_was_not_read_is_not_one_that_is_off():
    found = values(stdin=LOG)
    assert found["n1", "gpu0", "remap_failed"] is False
    assert ("n1", "gpu1", "remap_failed") not in found


def test_evidence_names_its_gpu_and_line():
    [row] = section("findings", stdin=LOG)["evidence"]
    assert [row[key] for key in ("rule", "subject", "time", "source", "line")] == [
        "ecc", "gpu1", "2026-09-01T02:00:00Z", "stdin", 5]


def test_facts_are_shown_only_on_request():
    assert "facts" not in report(stdin=LOG)["sections"]
    assert 'id="facts"' not in run("-f", "html", stdin=LOG).stdout
    assert 'id="facts"' in run("-f", "html", "-s", "facts", stdin=LOG).stdout


def test_list_attributes_explains_each():
    listed = {line.split()[0] for line in run("list", "attributes").stdout.splitlines()}
    assert {attribute for _, _, attribute in facts(stdin=LOG)} < listed


def test_an_exporter_and_nvidia_smi_give_one_finding_for_one_fault():
    exporter = f'DCGM_FI_DEV_ROW_REMAP_FAILURE{{gpu="0",UUID="{UUID}0",Hostname="n1"}} 1\n'
    query = f"n1: index, uuid, remapped_rows.failure\nn1: 0, {UUID}0, Yes\n"
    [finding] = section("findings", stdin=query)["findings"]
    assert section("findings", stdin=exporter)["findings"] == [finding]
    assert "replaced" in finding["advice"]


def test_nvidia_smis_own_hostname_column_is_no_reason_to_skip_a_table():
    found = values("--node", "n1", stdin="timestamp, hostname, name, index, power.limit [W]\n"
                   "2026/09/01 02:00:00.000, [N/A], NVIDIA L40S, 0, 350.00 W\n")
    assert found["n1", "gpu0", "power_limit_w"] == 350


def test_a_loop_may_start_with_any_column():
    rows = "".join(f"0123, 2026/09/01 02:0{minute}:00.000, 0, NVIDIA A40, {minute} %\n"
                   for minute in range(3))
    found = values("--node", "n1",
                   stdin="serial, timestamp, index, name, utilization.gpu [%]\n" + rows)
    assert (found["n1", "gpu0", "serial"], found["n1", "gpu0", "utilization"]) == ("0123", 2)


@pytest.mark.parametrize("line", ["mksh: nvidia-smi: not found",
                                  "/bin/ash: 1: nvidia-smi: not found"])
def test_any_shell_can_miss_a_tool(line):
    [problem] = section("gpu-summary", stdin=f"gpu01: {line}\n")["problems"]
    assert (problem["node"], problem["message"]) == ("gpu01", "nvidia-smi: command not found")


def test_a_spreadsheets_thousands_point_is_no_fraction_of_a_mebibyte():
    found = values("--node", "n1", stdin="index;name;memory.total [MiB]\n0;NVIDIA H100;81.559\n")
    assert found["n1", "gpu0", "vram_mib"] == 81559
