"""Measurements, their spread, and which of them stand out."""
import random

import pytest
from support.fleet import A100, found, judge, labelled, nvidia, queried
from support.program import run, section


def measured(values, line="%busbw = {} GB/s", prefix="n"):
    return "".join(labelled(f"{prefix}{i}", line.format(value)) for i, value in enumerate(values))


def odd(log):
    return [name for rule, _, *names in found(log) if rule == "outlier" for name in names]


@pytest.mark.parametrize("line, wanted", [
    ("%busbw = 478.5 GB/s", ("busbw", 478.5, "GB/s")), ("%busbw=478GB/s", ("busbw", 478, "GB/s")),
    ("%disk write = 1.2e3", ("disk write", 1200, None)), ("%skew = -3 ms  ", ("skew", -3, "ms")),
    ("%used = 91%", ("used", 91, "%")), ("%cuda = 12.4.1", None), ("%day = 2026-09-01", None),
    ("%id = 0x1f", None), ("%rate = 1,024 MB/s", None), ("%up = 3 of 4 links", None),
    ("%fan: [OK] rpm = 9000", None), ("%busbw =  GB/s", None), ("%busbw = 1e999", None)])
def test_a_check_of_the_form_name_equals_number_is_a_measurement_too(line, wanted):
    rows = section("measurements", stdin=f"n1: {line}\n")["measurements"]
    assert [(row["name"], row["value"], row["unit"]) for row in rows] == [wanted] * bool(wanted)
    assert len(section("check-results", stdin=f"n1: {line}\n")["checks"]) == 1


def test_the_spread_and_its_histogram():
    log = measured([100, 220, 218, 216, 160, 214])
    assert section("measurements", stdin=log)["spread"] == [
        {"name": "busbw", "setup": None, "unit": "GB/s", "nodes": 6, "median": 215, "min": 100,
         "max": 220, "histogram": [1, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 4]}]
    for form in ("text", "markdown"):
        assert "▂·····▂····█" in run("-f", form, stdin=log).stdout


def test_the_straggler_is_told_against_the_median():
    [row] = judge(measured([478] * 20 + [211] + [480] * 19))["findings"]
    assert (row["nodes"], row["severity"], row["message"]) == (
        ["n20"], "warn", "busbw 211 GB/s, 56% below the median of 40 nodes")


@pytest.mark.parametrize("values, line, wanted", [
    ([478, 480, 476, 479, 400], "%busbw = {} GB/s", ["n4"]),
    ([478, 480, 476, 200], "%busbw = {} GB/s", []),
    ([478, 478, 478, 478, 440], "%busbw = {} GB/s", []),
    ([478, 480, 476, 479, 700], "%busbw = {} GB/s", []),
    ([478, 480, 476, 479, 477, 0, 200], "%busbw = {} GB/s", ["n5", "n6"]),
    ([400, 450, 500, 550, 600, 330], "%busbw = {} GB/s", []),
    ([20, 21, 20, 20, 5, 40], "%step = {} ms", ["n5"]),
    ([20, 21, 20, 20, 20, 5, 40], "%score = {}", ["n5", "n6"]),
    ([20] * 6 + [40] * 4, "%score = {}", []),
    ([0, 0, 0, 0, 7], "%link_errors = {}", ["n4"]),
    ([0, 0, 0, 0, 1], "%users = {}", []),
    ([22, 22, 22, 22, 27, 41], "%inlet = {} C", ["n5"]),
    ([30, 31, 30, 30, 75], "%gpu_temp = {} C", []),
    ([70, 71, 70, 70, 690], "%draw = {} W", [])])
def test_what_is_an_outlier(values, line, wanted):
    assert odd(measured(values, line)) == wanted


@pytest.mark.parametrize("count, scatter", [(8, 0.04), (40, 0.08), (2000, 0.05)])
def test_ordinary_scatter_raises_nothing(count, scatter):
    dice = random.Random(count)
    assert odd("".join(measured([dice.gauss(478, 478 * scatter) for _ in range(count)],
                                f"%busbw{series} = {{:.1f}} GB/s") for series in range(10))) == []


def test_a_figure_that_its_script_left_blank_is_unknown():
    result = judge(measured([478, 480, ""]))
    assert (result["status"], result["unknown"][0]["nodes"]) == ("unknown", ["n2"])


def test_only_like_nodes_and_units_are_compared():
    log = "".join(nvidia(f"n{i}") for i in range(6)) + measured([478] * 5 + [4.78e5])
    log = log.replace("478000.0 GB/s", "0.478 TB/s")
    log += nvidia("a0", name=A100) + measured([230], prefix="a")
    log += nvidia("half0", count=4) + measured([300], prefix="half")
    assert odd(log) == []


@pytest.mark.parametrize("others, last, wanted", [
    ("100 %, 62, 690 W", "100 %, 86, 688 W", ["hot"]),
    ("0 %, 30, 70 W", "100 %, 75, 690 W", []),
    ("100 %, 45, 300 W", "100 %, 75, 690 W", []),
    ("100 %, 62, 690 W", "0 %, 30, 70 W", [])])
def test_temperatures_are_compared_only_under_one_load(others, last, wanted):
    columns = "utilization.gpu [%], temperature.gpu, power.draw [W]"
    log = "".join(queried(f"n{i}", columns, others, others) for i in range(6))
    assert odd(log + queried("hot", columns, others, last)) == wanted


def test_a_node_is_compared_with_all_its_peers_when_the_report_is_narrowed():
    assert found(measured([478] * 5 + [200]), "--nodelist", "n5") == [("outlier", "warn", "n5")]


@pytest.mark.parametrize("values", [[470, 472, 469, 430, 290], [470] * 5 + [430, 432, 345]])
def test_a_slightly_slow_node_does_not_hide_a_very_slow_one(values):
    assert odd(measured(values)) == [f"n{len(values) - 1}"]


@pytest.mark.parametrize("line", ["%other = 1", "%busbw = 900 MB/s"])
def test_a_node_without_its_peers_figure_is_unknown(line):
    log = measured([470] * 4) + labelled("n9", line)
    assert [(row["rule"], row["nodes"]) for row in judge(log)["unknown"]] == [("outlier", ["n9"])]
    assert judge(log, "--optional", "checks")["status"] == "ok"
