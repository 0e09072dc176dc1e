"""Thousands and decimals in a CSV of samples."""
import pytest
from support.program import report, run
from support.prometheus import END, HOUR


def sheet(separator, *holders):
    """Four samples of each "gpus utilization". The first holder is `a`."""
    def join(*cells):
        return separator.join(f'"{c}"' if separator in c else c for c in cells) + "\n"

    return join("timestamp", "project", "gpus", "utilization") + "".join(
        join(str(END - hours * HOUR), name, *cells.split())
        for name, cells in zip("abc", holders) for hours in range(4))


def upside_down(text):
    header, *rows = text.splitlines(keepends=True)
    return header + "".join(reversed(rows))


def figures(text, *args):
    whole = report("utilization", "--window", "24h", "--holder", "a", *args, stdin=text)
    assert whole["warnings"] == []
    (holder,) = whole["sections"]["utilization"]["holders"]
    return pytest.approx([holder["held"], holder["avg"]])


@pytest.mark.parametrize("order", [str, upside_down])
@pytest.mark.parametrize("separator, holders, wanted", [
    (";", ["1.024 10,5"], [1024, 10.5]),
    (";", ["1.024 10", "2 10,5"], [1024, 10]),
    (";", ["1.024 10", "2 10.5"], [1.024, 10]),
    (";", ["1,024 10", "2 10,5"], [1.024, 10]),
    (";", ["1,024 10", "2 10.5"], [1024, 10]),
    ("\t", ["1.000 10", "0,125 10"], [1000, 10]),
    (",", ["1.024 10", "2 10,5"], [1024, 10]),
    (",", ["1,024 10", "2 10.5"], [1024, 10]),
    (",", ["1.125 10"], [1.125, 10]),
    (";", ["1.024 12,345"], [1024, 12.345]),
    (";", ["1.024 12.345"], [1.024, 12.345]),
    (";", ["1.125 10,5", "0.5 10,5"], [1.125, 10.5]),
    (";", ["2 1.024", "2 10,5"], [2, None]),
])
def test_the_column_or_else_the_file_shows_the_decimal_mark(order, separator, holders, wanted):
    assert figures(order(sheet(separator, *holders))) == wanted


@pytest.mark.parametrize("separator, holders", [
    (";", ["1.024 10"]), (";", ["1,024 10"]), ("\t", ["1.024 10"]), (",", ["1,024 10"]),
    (";", ["1.024 10", "1,5 10", "1.5 10"]), (",", ["1.024 10", "1 10,5", "1 10.5"])])
def test_gpus_that_could_be_two_numbers_are_not_guessed(separator, holders):
    text, gpus = sheet(separator, *holders), holders[0].split()[0]
    message = run("utilization", stdin=text, exit=3).stderr
    assert f"stdin:2: '{gpus}'" in message and "utilization.decimal-mark" in message
    for name, mark in [("point", "."), ("comma", ",")]:
        assert figures(text, "--set", f"utilization.decimal-mark={name}") == [
            1.024 if mark in gpus else 1024, 10]


def test_joined_exports_are_one_file():
    later = f"project;gpus;time;utilization\nb;2;{END};10,5\n"
    assert figures(sheet(";", "1.024 10") + later) == [1024, 10]


def test_a_row_can_wait_for_both_its_date_and_its_number():
    text = "timestamp;project;gpus;utilization\n" + "".join(
        f"12/01/2026 {hour}:00;a;1.024;10\n" for hour in range(20, 24))
    assert figures(text + "13/01/2026 0:00;b;1,5;1\n") == [1024, 10]


def test_memory_with_grouped_thousands_counts_in_a_loop_of_nvidia_smi():
    uuid = "GPU-0aa934e8-7cd3-512d-8aab-3bc7d4f94c95"
    times = [f"2026/01/01 {hour:02}:00:00" for hour in range(4)]
    text = ("timestamp,uuid,utilization.gpu [%],memory.used [MiB],memory.total [MiB]\n"
            + "".join(f'{time},{uuid},0,"70,000","81,559"\n' for time in times)
            + "timestamp,gpu_uuid,pid\n" + "".join(f"{time},{uuid},41\n" for time in times))
    found = report("utilization", "--window", "24h", stdin=text)["sections"]["utilization"]
    assert [holder["flags"] for holder in found["holders"]] == [["memory_loaded"]]
