"""What each GPU tool's output says about a node. fixtures/gpu has one whole capture per form."""
import json

import pytest
from support.program import FIXTURES, report, run, section

MARK = "===== GPU INFO =====\n"
A40 = "NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"
A40_KIND = ("NVIDIA A40", 46068, "550.54.15", None, "8.6")
UUID = "GPU-9531985d-5d9d-c9f8-1818-e811892f902"
LIST = "".join(f"GPU {i}: NVIDIA A40 (UUID: {UUID}{i})\n" for i in range(2))
PCI_A40 = "17:00.0 3D controller: NVIDIA Corporation GA102GL [A40] (rev a1)\n"
BMC = "03:00.0 VGA compatible controller: ASPEED Technology, Inc. ASPEED Graphics Family\n"
AMD = "AMD_GPU:\nGPU_NAME: MI210\nVRAM_BYTES: 68702699520\nGFX_ARCH: gfx90a\n"
MISMATCH = "Failed to initialize NVML: Driver/library version mismatch\n"
TABLE = """\
| NVIDIA-SMI 610.43.02    KMD Version: 610.43.02    CUDA UMD Version: 13.3 |
|===============================+======================+======================|
|   0  NVIDIA RTX 4000 Ada Gene...    Off | 00000000:31:00.0 Off |   0 |
| 30%   29C    P8    14W / 130W |     12MiB / 20475MiB |      7%      Default |
+-------------------------------+----------------------+----------------------+
| Processes:                                                                  |
|    0   N/A  N/A      4101      C   python3                            10MiB |
"""


def fixture(name, marker=True):
    text = (FIXTURES / "gpu" / name).read_text()
    return text if marker else text.split("\n", 1)[1]


def summary(log):
    return section("gpu-summary", "--node", "n1", stdin=log)


def gpus(log):
    """(count, name, memory, driver, toolkit, arch) for each kind, from a log with no problem."""
    whole = report("-s", "gpu-summary", "--node", "n1", stdin=log)
    found = whole["sections"]["gpu-summary"]
    assert found["problems"] == [] and whole["warnings"] == []
    return [tuple(row[key] for key in ["count", "name", "vram_mib", "driver", "toolkit", "arch"])
            for row in found["gpus"]]


def cases(table):
    return [pytest.param(*values, id=name) for name, values in table.items()]


@pytest.mark.parametrize("log, expected", cases({
    "no marker": (A40 * 2, (2, *A40_KIND)),
    "any order": ("8.6, 550.54.15, NVIDIA A40, 46068 MiB\n", (1, *A40_KIND)),
    "no spaces": (A40.replace(", ", ",") * 2, (2, *A40_KIND)),
    "no units": ("0, NVIDIA A40, 46068, 550.54.15, 8.6\n", (1, *A40_KIND)),
    "no vendor word": ("A100-SXM4-40GB, 40536 MiB, 460.73.01\n",
                       (1, "A100-SXM4-40GB", 40536, "460.73.01", None, None)),
    "vGPU": (MARK + "GRID T4-8C, 8192\n", (1, "GRID T4-8C", 8192, None, None, None)),
    "two-part driver": ("NVIDIA L4, 23034, 595.80\n",
                        (1, "NVIDIA L4", 23034, "595.80", None, None)),
    "watts are no driver": ("0, NVIDIA B200, 183359, 54, 631.95\n",
                            (1, "NVIDIA B200", 183359, None, None, None)),
    "used and total": ("NVIDIA A40, 300 MiB, 46068 MiB, 0 %, P8, Enabled, 550.54.15, 8.6\n",
                       (1, *A40_KIND)),
    "a count is no index": (("2, " + A40) * 2, (2, *A40_KIND)),
    "no permission": ("NVIDIA A40, [Insufficient Permissions], 550.54.15, 8.6\n",
                      (1, "NVIDIA A40", None, "550.54.15", None, "8.6")),
    "names alone": (MARK + "Tesla T4\nTesla T4\nNVIDIA driver 5 is fine\n",
                    (2, "Tesla T4", None, None, None, None)),
    "one column": (MARK + "name\nTITAN Xp\nTITAN Xp\ndone\n",
                   (2, "TITAN Xp", None, None, None, None)),
    "columns from the command": (
        "$ nvidia-smi --query-gpu=name,memory.used --format=csv,noheader\nNVIDIA A40, 9000 MiB\n",
        (1, "NVIDIA A40", None, None, None, None)),
    "a loop by index": (("0, " + A40 + "1, " + A40) * 3, (2, *A40_KIND)),
    "a loop by time": ("".join(f"2026/10/08 11:57:0{second}.10{gpu}, {A40}"
                               for second in range(3) for gpu in range(2)), (2, *A40_KIND)),
    "a loop of readings": (A40 + "utilization.gpu [%], memory.used [MiB]\n" + "5 %, 9 MiB\n" * 9,
                           (1, *A40_KIND)),
    "processes": (A40 + f"{UUID}0, 4101, Xorg, 900 MiB\n4102, python3, 900 MiB\n"
                  "pid, process_name, used_gpu_memory [MiB]\n7, NVIDIA Share, v2, 900 MiB\n",
                  (1, *A40_KIND)),
    "three tools": (LIST + A40 * 2 + f"uuid, temperature.gpu\n{UUID}1, 40\n{UUID}0, 41\n" + PCI_A40,
                    (2, *A40_KIND)),
    "two queries": (MARK + "NVIDIA A40, 46068 MiB\n" * 2 + "NVIDIA A40, 550.54.15, 8.6\n" * 2,
                    (2, *A40_KIND)),
    "a retry": (MARK + 'Field "x" is not a valid field to query.\n' + A40, (1, *A40_KIND)),
    "driver 610's table": (TABLE, (1, "NVIDIA RTX 4000 Ada Gene...", 20475, "610.43.02",
                                   "CUDA 13.3", None)),
    "the whole name and nvcc win": (
        f"GPU 0: NVIDIA RTX 4000 Ada Generation (UUID: {UUID}0)\n"
        "Cuda compilation tools, release 12.6, V12.6.68\n" + TABLE,
        (1, "NVIDIA RTX 4000 Ada Generation", 20475, "610.43.02", "CUDA 12.6", None)),
    "a later block replaces": (MARK + A40 * 4 + MARK + A40, (1, *A40_KIND)),
    "a later block erases no value": (MARK + A40 + "CUDA_VERSION: 12.2\n" + MARK + A40,
                                      (1, *A40_KIND[:3], "CUDA 12.2", "8.6")),
    "a later block heals": (MARK + MISMATCH + MARK + A40, (1, *A40_KIND)),
    "a smaller last reading": ("NVIDIA A40, 46068, 45\nNVIDIA A40, 46068, 4\n",
                               (2, "NVIDIA A40", 46068, None, None, None)),
    "Jetson": (MARK + "Orin (nvgpu), [N/A], N/A, 8.7\nCUDA_VERSION: CUDA Version 10.2.89\n",
               (1, "Orin (nvgpu)", None, None, "CUDA 10.2.89", "8.7")),
    "names with no marker": ("NVIDIA H200\n" * 2, (2, "NVIDIA H200", None, None, None, None)),
    "old names alone": ("A100-PCIE-40GB\n" * 2, (2, "A100-PCIE-40GB", None, None, None, None)),
    "unified memory": ("NVIDIA GB10, [N/A]\n", (1, "NVIDIA GB10", None, None, None, None)),
    "columns that are not kept": ("index, name, serial\n0, Tesla T4, 132\n1, Tesla T4, 133\n",
                                  (2, "Tesla T4", None, None, None, None)),
    "an index and a two-part driver": ("0, NVIDIA L4, 23034, 595.80\n",
                                       (1, "NVIDIA L4", 23034, "595.80", None, None)),
    "a power limit is no driver": ("NVIDIA H200, 143771, 700.00\n",
                                   (1, "NVIDIA H200", 143771, None, None, None)),
    "no card has that size": ("NVIDIA A40, 97 %, 35120 MiB\n",
                              (1, "NVIDIA A40", None, None, None, None)),
    "like cards have like sizes": ("0, NVIDIA A40, 40123 MiB\n1, NVIDIA A40, 4 MiB\n",
                                   (2, "NVIDIA A40", None, None, None, None)),
    "used memory after the total": (A40 * 2 + "0, NVIDIA A40, 8000 MiB, 45\n"
                                    "1, NVIDIA A40, 8000 MiB, 47\n", (2, *A40_KIND)),
    "a narrower query": (A40 * 2 + "NVIDIA A40, 46068 MiB\n" * 2 + A40 * 2, (2, *A40_KIND)),
    "a shell's own prompts": (f"ops@n1:~$ ./probe\n{A40 * 2}[root@n1 ~]# ./probe\n{A40 * 2}",
                              (2, *A40_KIND)),
    "set -x": ("".join(f"+ nvidia-smi --query-gpu=name,memory.{field} --format=csv,noheader\n"
                       f"NVIDIA A40, {mib} MiB\n"
                       for field, mib in [("total", 46068), ("free", 45)]),
               (1, "NVIDIA A40", 46068, None, None, None)),
    "version.json": (A40 + json.dumps({"cuda": {"version": "13.0.2"}}, indent=3),
                     (1, "NVIDIA A40", 46068, "550.54.15", "CUDA 13.0.2", "8.6")),
    "Gaudi": (MARK + "HL-225, 98304, 0\nHL-225, 98304, 1\n",
              (2, "HL-225", 98304, None, None, None)),
}))
def test_nvidia_smi(log, expected):
    assert gpus(log) == [expected]


def amd_smi_gpu(index, function=0):
    return {"gpu": index, "ASIC": {"MARKET_NAME": "AMD Radeon Graphics"},
            "board": {"product_name": "MI300X"}, "driver": {"driver_version": "6.8.5"},
            "bus": {"bdf": f"0000:1b:00.{function}"}, "vram": {"size": "196592 MB"}}


@pytest.mark.parametrize("log, expected", cases({
    "a block for each card": (AMD * 3, (3, "MI210", 65520, None, None, "gfx90a")),
    "a key for each card": ("AMD_GPU:\n" + "GPU_NAME: MI210\n" * 2 + "VRAM_BYTES: Total\n" * 2
                            + "GFX_ARCH: gfx90a:sramecc+:xnack-\n",
                            (2, "MI210", None, None, None, "gfx90a")),
    "an id is no name": ("GPU[0]\t\t: Card series: 0x1002\nGPU[0]\t\t: GFX Version: gfx9010\n",
                         (1, None, None, None, None, "gfx90a")),
    "release 6.2's CSV": (
        'name, value\n"Driver version", "6.8.5"\ndevice,Card Series\ncard0,MI210\n',
        (1, "MI210", None, "6.8.5", None, None)),
    "rocm-smi and rocminfo": (
        "GPU[1]\t: VRAM Total Memory (B): 1073741824\nGPU[0]\t: VRAM Total Memory (B): 1073741824\n"
        + fixture("amd-rocminfo.log", marker=False),
        (2, "AMD Instinct MI250X/MI250", 1024, None, None, "gfx90a")),
    "the concise table's partitions": (
        "=========== Concise Info ===========\n" + "".join(
            f"{i}  {i + 2}  0x74a1,  28851  45.0°C  135.0W  NPS1, DPX, {i % 2}  132Mhz  900Mhz  "
            "0%  auto  750.0W  0%  9%\n" for i in range(4)), (2, None, None, None, None, None)),
    "the concise table's names": (
        "=========== Concise Info ===========\n" + "".join(
            f"{i}  [0x74a1 : 0x00]  45.0°C  135.0W  NPS1, SPX  0%  auto  750.0W  0%  9%\n"
            "   AMD Instinct MI300X\n" for i in range(2)),
        (2, "AMD Instinct MI300X", None, None, None, None)),
    "partitions with no device id": (fixture("amd-rocm-id-partitions.log"),
                                     (4, "AMD Instinct MI300X", None, None, None, None)),
    "cards with no device id": ("GPU[0]\t: Device ID: N/A\nGPU[1]\t: Device ID: N/A\n",
                                (2, None, None, None, None, None)),
    "plain amd-smi": (fixture("amd-smi-overview.log"),
                      (2, "AMD Instinct MI300X", 196592, "6.14.14", "ROCm 7.0.2", None)),
    "amd-smi monitor": (fixture("amd-smi-monitor.log"), (2, None, 196608, None, None, None)),
    "plain hl-smi": (fixture("intel-hl-smi-table.log"),
                     (8, "HL-225", 98304, "1.20.1-1a2b3c4", None, None)),
    "ROCm 7's JSON, partitioned": (
        "/opt/rocm/x.py:1: SyntaxWarning: invalid escape\n"
        + json.dumps({"gpu_data": [amd_smi_gpu(0), amd_smi_gpu(1, 1)]}, indent=2),
        (1, "MI300X", 196592, "6.8.5", None, None)),
    "rocm-smi without its banners": ("Driver version: 6.8.5\nGPU[0]\t\t: Card Series: \t\tMI210\n",
                                     (1, "MI210", None, "6.8.5", None, None)),
    "amd-smi in capitals": ('[{"GPU": 0, "VRAM": {"SIZE": {"VALUE": 196592, "UNIT": "MB"}}}]',
                            (1, None, 196592, None, None, None)),
    "xpu-smi's virtual functions": ("| Device ID | Device Information |\n" + "".join(
        f"| {i} | Device Name: Flex 170 |\n| | PCI BDF Address: 0000:29:00.{i} |\n"
        for i in range(3)), (1, "Flex 170", None, None, None, None)),
    "amd-smi's sizes": ("GPU: 0\n  VRAM:\n    SIZE: 32752 MB\n  CACHE_INFO:\n    SIZE: 16 MB\n",
                        (1, None, 32752, None, None, None)),
    "amd-smi's CSV": ("gpu,gfx,gfx_clock,vram_used,vram_total\n0,9,132,283,196300\n",
                      (1, None, 196300, None, None, None)),
    "xpu-smi's JSON": (json.dumps({"device_list": [
        {"device_id": i, "device_name": "Intel(R) Graphics [0xe211]",
         "memory_physical_size_byte": "25669140480"} for i in range(2)]}),
        (2, "Intel(R) Graphics [0xe211]", 24480, None, None, None)),
    "xpu-smi's JSON for one card": (
        json.dumps({"device_id": 0, "device_name": "Intel(R) Arc", "driver_version": "3C1D"}),
        (1, "Intel(R) Arc", None, "3C1D", None, None)),
}))
def test_amd_and_intel_tools(log, expected):
    assert gpus(log) == [expected]


@pytest.mark.parametrize("name, old, new, status", [
    ("amd-smi-overview.log", "°C   0", "°C   2", "fail"),
    ("amd-smi-monitor.log", "0    8.8", "2    8.8", "fail"),
    ("amd-smi-overview.log", "N/A/0 W |", "N/", "unknown"),
    ("amd-smi-overview.log", "283/196592 MB |", "283/1", "unknown"),
    ("amd-smi-monitor.log", "0    0.3/192.0 GB", "", "unknown"),
])
def test_amd_smis_tables_hide_no_fault(name, old, new, status):
    assert report("--node", "n1", stdin=fixture(name).replace(old, new))["status"] == status


@pytest.mark.parametrize("devices, count", [
    (["85:00.0 1200: 1002:74a1", "85:02.0 1200: 1002:74b5", "86:00.0 1200: 1002:74a1"], 2),
    ([f"85:0{i}.0 Processing accelerators: ATI Technologies [Instinct MI300X{suffix}]"
      for i, suffix in [(0, ""), (2, " VF")]], 1),
    (["05:01.0 1200: 1002:74b5", "05:02.0 1200: 1002:74b5"], 2),
])
def test_a_virtual_function_counts_only_in_a_guest(devices, count):
    assert summary("\n".join(devices) + "\n")["totals"]["AMD"] == count


@pytest.mark.parametrize("name", [
    path.name for path in sorted((FIXTURES / "gpu").glob("*.log"))
    if path.read_text().count("GPU INFO") == 1 and not path.name.startswith("collector")])
def test_the_marker_is_optional(name):
    assert summary(fixture(name, marker=False)) == summary(fixture(name))


@pytest.mark.parametrize("line, vendor, name", [
    ("0000:18:00.0 3D controller [0302]: NVIDIA Corporation Device [10de:2330] (rev a1)",
     "NVIDIA", "NVIDIA Corporation Device 2330"),
    ("01:00.0 VGA compatible controller: NVIDIA Corporation AD102 (rev a1) (prog-if 00 [VGA])",
     "NVIDIA", "NVIDIA Corporation AD102"),
    ('18:00.0 "Display controller [0380]" "Intel Corporation [8086]" "Max 1100 [0bda]" -r2f "" ""',
     "Intel", "Intel Corporation Max 1100"),
    ("19:00.0 Processing accelerators [1200]: Device [1da3:1060]", "Intel", "Device 1da3:1060"),
    ("0000:c1:00.0 1200: 1002:74a1", "AMD", None),
    (fixture("pci-vmm.log"), "NVIDIA", "NVIDIA Corporation GA102GL [A40]"),
    ("18:00.0 3D controller: Moore Threads MTT S4000", "Other", "Moore Threads MTT S4000"),
    ("\n".join(PCI_A40.replace("00.0", slot) for slot in ["00.0", "00.4", "01.0", "00.0"]),
     "NVIDIA", "NVIDIA Corporation GA102GL [A40]"),
])
def test_lspci_names_a_card_once(line, vendor, name):
    [row] = summary(line)["gpus"]
    assert (row["vendor"], row["name"], row["count"]) == (vendor, name, 1)


@pytest.mark.parametrize("device", [
    "VGA compatible controller: Huawei Technologies Co., Ltd. Hi171x Series [iBMC Intelligent]",
    "VGA compatible controller: Advanced Micro Devices, Inc. [AMD/ATI] ES1000 (rev 02)",
    "VGA compatible controller: Cirrus Logic GD 5446",
    "VGA compatible controller: VMware SVGA II Adapter",
    "VGA compatible controller: Red Hat, Inc. Virtio GPU (rev 01)",
    "VGA compatible controller: InnoTek Systemberatung GmbH VirtualBox Graphics Adapter",
    "VGA compatible controller: Amazon.com, Inc. Device 1111",
    "VGA compatible controller: Device 1234:1111 (rev 02)",
    "0300: 1a03:2000 (rev 52)",
    "Processing accelerators: Intel Corporation Meteor Lake NPU (rev 04)",
    "Audio device: NVIDIA Corporation GA102 High Definition Audio Controller (rev a1)",
])
def test_lspci_lookalikes_are_no_gpus(device):
    assert gpus(f"{MARK}3d:00.0 {device}\n") == []


@pytest.mark.parametrize("log, severity, cause", [
    (MISMATCH + "nvidia-smi query failed\n", "fail", "Driver/library version mismatch"),
    (MISMATCH + MARK + AMD, "fail", "mismatch"),
    (A40 + "ERROR:root:Driver not initialized (amdgpu not found)\n" + PCI_A40, "fail", "amdgpu"),
    (TABLE.replace("13.3", "ERR!"), "fail", "ERR!"),
    (TABLE.replace("00.0 Off", "00.0 ERR!"), "fail", "ERR!"),
    ("[Errno 2] No such file or directory: b'nvidia-smi'\n", "warn", "nvidia-smi"),
    ('OCI runtime exec failed: exec: "nvidia-smi": executable file not found in $PATH: unknown\n',
     "warn", "nvidia-smi"),
    (MISMATCH + BMC, "fail", "mismatch"),
    ("Unable to determine the device handle for GPU0000:A1:00.0: Unknown Error\n", "fail", "A1:00"),
    ('Field "compute_cap" is not a valid field to query.\n', "fail", "compute_cap"),
    (A40 + 'Field "gpu_recovery_action" is not a valid field to query.\n', "warn", "recovery"),
    ("NVIDIA A40, 46068 MiB, [GPU is lost]\n", "fail", "GPU is lost"),
    (TABLE.replace(" 30%", "ERR!"), "fail", "ERR!"),
    (A40 + "WARNING: infoROM is corrupted at gpu 0000:86:00.0\n", "warn", "infoROM"),
    ("NVIDIA A40, 46068 MiB, [Unknown Error]\n", "warn", "Unknown Error"),
    (A40 + "[Unknown Error], [Unknown Error], [N/A], [N/A]\n", "warn", "Unknown Error"),
    ("sh: 1: nvidia-smi: not found\n", "warn", "nvidia-smi"),
    ("zsh:1: command not found: rocm-smi\n", "warn", "rocm-smi"),
    ("Command 'nvidia-smi' not found, but can be installed with:\n", "warn", "nvidia-smi"),
    ("bash: /opt/rocm/bin/rocm-smi: No such file or directory\n", "warn", "rocm-smi"),
    ("AMD_GPU: true\nROCM_VERSION: 6.2.2\n", "warn", "AMD"),
    ("No NVIDIA GPU\n" + PCI_A40 + AMD, "warn", "No NVIDIA GPU"),
    (A40 + MARK + "No NVIDIA GPU\n", "warn", "No NVIDIA GPU"),
    ("Segmentation fault\n", "warn", "printed no GPU"),
])
def test_a_failed_probe_is_a_named_problem(log, severity, cause):
    [problem] = summary(MARK + log)["problems"]
    assert (problem["kind"], problem["severity"]) == ("probe", severity)
    assert cause in problem["message"]


@pytest.mark.parametrize("log, count", [
    (A40 + MARK + "AMD_GPU:\nsh: rocm-smi: not found\nROCM_VERSION:\nGFX_ARCH:\n", 1),
    ("nvidia-smi query failed\nCUDA_VERSION: N/A\n" + AMD + BMC, 1),
    ("No NVIDIA GPU\n" + BMC, 0),
])
def test_another_vendors_probe_finding_nothing_is_no_problem(log, count):
    assert len(gpus(MARK + log)) == count


@pytest.mark.parametrize("garbled", [
    A40[:9], A40[:15], A40[:28], A40[:-2], "NVIDIA A40, 4\x01#?", A40.strip() * 2,
    "x#" + A40[4:-1], A40[:10], A40[:11], A40[:21], A40[:22], A40[:32]])
def test_a_garbled_row_costs_one_warning_and_no_other_row(garbled):
    whole = report("-s", "gpu-summary", stdin=f"{MARK}{A40 * 2}{garbled}\n{A40 * 2}")
    assert [warning["line"] for warning in whole["warnings"]] == [4]
    assert [row["count"] for row in whole["sections"]["gpu-summary"]["gpus"]] == [4]


def test_a_numbered_row_that_is_cut_at_a_cell_costs_one_warning():
    whole = report("-s", "gpu-summary", stdin=f"0, {A40}1, NVIDIA A40\n2, {A40}3, {A40}")
    assert [warning["line"] for warning in whole["warnings"]] == [2]
    assert [row["count"] for row in whole["sections"]["gpu-summary"]["gpus"]] == [3]


@pytest.mark.parametrize("header", [True, False])
@pytest.mark.parametrize("save", [
    lambda row: row.replace(", ", ";").replace("8.6", "8,6"),
    lambda row: row.replace(", ", "\t "),
    lambda row: '"' + row.replace(", ", '";" ') + '"',
    lambda row: row.replace(", ", ",") + ",,\n,,,,,",
    lambda row: row.replace(", ", ";") + ";\n;;;;",
    lambda row: row.replace(" ", "\N{NO-BREAK SPACE}"),
])
def test_a_query_that_went_through_a_spreadsheet_reads_the_same(save, header):
    rows = ["Name, Memory.Total [MiB], Driver_Version, Compute_Cap"] * header + [A40.strip()] * 3
    assert gpus("Our GPUs\n" + "".join(save(row) + "\n" for row in rows)) == [(3, *A40_KIND)]


def test_a_header_with_no_readable_row_is_not_healthy():
    whole = report("-s", "gpu-summary", stdin="index, name, memory.total [MiB]\nx, A40, 9 MiB\n")
    assert (whole["status"], [warning["line"] for warning in whole["warnings"]]) == ("warn", [2])


def test_a_loop_ends_with_its_latest_readings():
    log = (f"timestamp, uuid, temperature.gpu\n2026/10/08 11:57:00.104, {UUID}0, "
           f"[GPU requires reset]\n2026/10/08 11:58:00.104, {UUID}0, 41\n")
    assert gpus(log) == [(1, None, None, None, None, None)]


@pytest.mark.parametrize("log", [
    "Filesystem, 46068 MiB, 12 %\n", "name,uuid,size\ndisk,1,2\n", "GPU: 0\n  fine: yes\n",
    "18:00.0 Ethernet controller: Mellanox Technologies MT2892\n", "DRIVER_VERSION: 5.8\n",
    "CUDA Version : 12.4\n", "n1, gpu, NVIDIA A40\n", '[{"gpu": 0, "price": 3}]\n',
    "NVIDIA DGX H100\n", "NVIDIA ConnectX-7\n", "Tesla Model 3\n", "Driver version: 6.8.5\n",
    "host,name,memory.total [MiB]\nn1,NVIDIA A40,46068 MiB\nn2,NVIDIA A40,46068 MiB\n",
    "GPU: NVIDIA A40, 46068 MiB\n", "name: NVIDIA A40\n",
])
def test_lookalike_text_is_not_recognised(log):
    assert run(stdin=log, exit=3).stdout == ""


@pytest.mark.parametrize("log, rules", [
    ("Jan 30 10:00:00 n1 kernel: NVRM: Xid (0000:17:00): 119, pid=1, Timeout\n", ["xid"]),
    ("[Fri Jan 30 10:00:00 2026] NVRM: GPU 0000:17:00.0: GPU has fallen off the bus.\n", ["xid"]),
    ("[1.0] nvidia-nvswitch0: SXid (PCI:0000:c1:00.0): 28006, Non-fatal\n", ["sxid"]),
    ("ecc.errors.uncorrected.volatile.total\n3\n", ["ecc"]),
    ("index, ecc.errors.uncorrected.volatile.dram\n0, 3\n", ["ecc"]),
    ("index, ecc.errors.uncorrected.aggregate.total\n0, 3\n", []),
    ("remapped_rows.pending, remapped_rows.failure\n0, 1\n", ["row-remap"]),
    ("index, retired_pages.pending\n0, Yes\n", ["row-remap"]),
    ("index, reset_status.reset_required\n0, Yes\n", ["reset-required"]),
    ("index, clocks_throttle_reasons.sw_thermal_slowdown\n0, Active\n", ["slowdown"]),
    ("index, clocks_event_reasons.active\n0, 0x0000000000000005\n", []),
    ("GPU: 0\n    ECC:\n        TOTAL_UNCORRECTABLE_COUNT: 4\n", ["ecc"]),
])
def test_health_reaches_the_rules(log, rules):
    findings = section("findings", stdin=MARK + A40 + log)["findings"]
    assert [finding["rule"] for finding in findings] == rules


def test_more_gpus_than_the_limit_are_refused():
    assert "more than 4096 GPUs" in run(stdin=A40 * 4097, exit=3).stderr


def test_a_banner_with_no_version_at_all_is_a_failure():
    log = "gpu02: | NVIDIA-SMI ERR!     Driver Version: ERR!     CUDA Version: ERR!  |\n"
    found = report(stdin=f"gpu01: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n{log}")
    assert found["status"] == "fail"
    assert "banner reads ERR!" in found["sections"]["findings"]["findings"][0]["message"]


@pytest.mark.parametrize("word", ["Done", '"Done"', "OK", "All done", "Exit 0"])
def test_a_scripts_word_after_a_query_of_names_is_no_gpu(word):
    for name in ("NVIDIA A40", "Orin (nvgpu)"):
        assert [kind[:2] for kind in gpus(f"{MARK}name\n{name}\n{name}\n{word}\n")] == [(2, name)]


@pytest.mark.parametrize("name", ["P106-100", "CMP 30HX", "Graphics Device"])
def test_a_card_with_no_brand_counts_among_others(name):
    found = gpus(f"{MARK}name\nTesla T4\n{name}\n")
    assert [kind[:2] for kind in found] == [(1, "Tesla T4"), (1, name)]
