"""Small fleets as clush prints them, and the findings of a report on one."""
from support.program import report

H100, A100 = "NVIDIA H100 80GB HBM3", "NVIDIA A100-SXM4-80GB"


def labelled(node, *lines):
    return "".join(f"{node}: {line}\n" for line in lines)


def nvidia(node, count=8, name=H100, driver="550.54.15", cuda="12.4", more=()):
    rows = [f"{model}, 81559 MiB, {driver}, 9.0" for model in [name] * count + list(more)]
    return labelled(node, "GPU INFO:", *rows, f"CUDA_VERSION: {cuda}")


def healthy(count=3, **options):
    return "".join(nvidia(f"ok{i}", **options) for i in range(1, count + 1))


def listing(nodes):
    return "".join(nvidia(node, 1) for node in nodes)


def queried(node, columns, *rows):
    """A fuller query: each row gives `columns` for one more GPU."""
    return labelled(node, "GPU INFO:", f"index, name, memory.total [MiB], {columns}",
                    *(f"{i}, {H100}, 81559 MiB, {row}" for i, row in enumerate(rows)))


def amd_one_liner(node, rocm="6.1.2-119"):
    return labelled(node, "GPU INFO:", "AMD_GPU: true", "GPU_NAME: AMD Instinct MI300X",
                    "VRAM_BYTES: 206141652992", "DRIVER_VERSION: 6.7.0", f"ROCM_VERSION: {rocm}",
                    "GFX_ARCH: gfx942")


def lspci(node, count, card="3D controller: NVIDIA Corporation GH100 [H100 SXM5 80GB] (rev a1)"):
    return labelled(node, *(f"{0x17 + i:02x}:00.0 {card}" for i in range(count)))


def banner(node, cuda):
    return labelled(
        node,
        f"| NVIDIA-SMI 550.54.15      Driver Version: 550.54.15      CUDA Version: {cuda}     |",
        "|=========================================+========================+=================|",
        f"|   0  {H100}          On  |   00000000:18:00.0 Off |                0 |",
        "| N/A   30C    P0             70W /  700W |     0MiB /  81559MiB |   0%   Default |",
        "+-----------------------------------------+------------------------+-----------------+")


def judge(log, *args):
    """The findings section, with the report's status and warnings."""
    whole = report("-s", "findings", *args, stdin=log)
    return {**whole["sections"]["findings"], "status": whole["status"],
            "warnings": whole["warnings"]}


def brief(rows):
    return [(row["rule"], row["severity"], *row["nodes"]) for row in rows]


def found(log, *args):
    return brief(judge(log, *args)["findings"])
