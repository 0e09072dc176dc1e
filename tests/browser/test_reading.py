"""Whether what the page holds can be found and read: searches, sorting, wording and widths."""
import pytest

from support.fleet import listing, queried
from support.program import page_of, report

browsers = pytest.importorskip("support.browser", reason="needs python3-selenium")
Keys = pytest.importorskip("selenium.webdriver.common.keys").Keys


def test_a_search_finds_a_row_by_its_status(browser, example):
    """The row's cause says "timed out"; only its Status column says "Failed"."""
    browser.open(example + '#transitions.q="failed"')
    assert [row[:2] for row in browser.rows("#transitions")] == [["Failed", "node-orion-r3-18"]]


def test_a_host_list_finds_the_engines_steps(browser, example):
    browser.open(example + "#transitions.q=orion-r1-[01-02]")
    assert [row[1] for row in browser.rows("#transitions")] == [
        "node-orion-r1-01", "node-orion-r1-02"]


def test_a_diff_does_not_call_a_failing_node_ok(browser, tmp_path):
    for name in ("old.log", "new.log"):
        (tmp_path / name).write_text(listing(["n1"]) + "n1: %disk: [FAIL] full\n")
    browser.open(page_of(tmp_path, "diff", tmp_path / "old.log", tmp_path / "new.log") + "#node=n1")
    assert browser.texts("dialog .badge")[0] == "No worse than before"


def test_the_cluster_offers_the_nodes_that_the_command_does(browser, example, example_arguments):
    fitting = report("-s", "cluster", "--set", "cluster.gpus=4", *example_arguments)
    names = [node["name"] for node in fitting["sections"]["cluster"]["nodes"]]
    browser.open(example + "#nodes.sort=-free_gpus&nodes.size=100")
    assert [row[0] for row in browser.rows("#cluster .grid")][:len(names)] == names
    browser.choose("#cluster [name=fits]", "4 GPUs")
    assert [row[0] for row in browser.rows("#cluster .grid")] == names


def test_a_laptop_shows_whole_bars_and_workload_names(browser, example):
    browser.open(example + "#inventory.tab=inventory&inventory.q=chat", size=browsers.LAPTOP)
    for section, inner in [("#utilization", ".stacked"), (".explorer", "td[data-title=Workload]")]:
        right = browser.box(f"{section} .scroller")["right"]
        assert browser.box(f"{section} {inner}")["right"] <= right
    assert {row[4] for row in browser.rows(".explorer")} == {"serving/chat-70b-0",
                                                             "serving/chat-70b-1"}


def test_a_phone_shows_the_gpu_of_a_link_and_every_column(browser, example):
    width, height = browsers.PHONE
    browser.open(example + "#inventory&inventory.at=lyra/lyra-h02/3", size=browsers.PHONE)
    assert 0 < browser.box(".pane h3")["top"] < height / 2
    for title in ("Status", "Free GPUs"):
        assert browser.box(f"#cluster .grid td[data-title='{title}']")["right"] < width


def test_a_sparkline_has_a_scale_dates_and_values(browser, example):
    browser.open(example)
    assert (browser.texts(".scale")[0], browser.texts(".axis")) == ("100% 0", ["10-01 10-08"])
    points = browser.find(".sparkline").get_attribute("data-points").split("|")
    browser.hover(".sparkline", right=-59)
    assert browser.texts(".tip") == [f"2026-10-01 18:00 UTC: {points[0]}"]
    browser.evaluate("arguments[0].focus()", browser.find(".sparkline"))
    browser.press(Keys.END, Keys.LEFT)
    assert browser.texts(".tip") == [f"2026-10-08 06:00 UTC: {points[-2]}"]


def test_a_histogram_shows_one_straggler_among_many(browser, tmp_path):
    log = "".join(f"n{node}: %busbw = {480 if node else 240} GB/s\n" for node in range(200))
    browser.open(page_of(tmp_path, stdin=log)).hover(".histogram", right=-55)
    assert browser.texts(".tip") == ["1 value from 240 to 260"]
    assert "v-3.00" in browser.find(".histogram path").get_attribute("d")


def test_a_diff_names_its_runs_and_speaks_in_words(browser, tmp_path):
    nodes = [f"n{number}" for number in range(2400)]
    (tmp_path / "old.log").write_text(listing(nodes))
    (tmp_path / "new.log").write_text(listing(nodes[::2]))
    browser.open(page_of(tmp_path, "diff", tmp_path / "old.log", tmp_path / "new.log"))
    about = browser.terms(".about")
    assert (about["Older run"][-7:], about["Newer run"][-7:]) == ("old.log", "new.log")
    hosts, change = browser.rows("#changes")[0][:2]
    assert (hosts[:11], change) == ("1,200 nodes", "Node gone")
    assert browser.texts("#changes .note")[0].startswith("OK: 1,200 changes")
    assert max(map(len, browser.texts("main")[0].split())) < 200


def test_no_raw_key_shows_and_numbers_are_grouped(browser, example):
    text = browser.open(example).texts("body")[0]
    assert [key for key in ("JsonState", "UNDER_UTILIZED", "7776") if key in text] == []
    assert "Under utilized, bursty" in text and "7,776" in text


def test_a_setting_that_varies_shows_each_values_share(browser, tmp_path):
    log = "".join(queried(f"n{node}", "vbios_version", "96.00.99",
                          "96.00.99" if node else "96.00.74")
                  for node in range(10))
    browser.open(page_of(tmp_path, stdin=log))
    assert [(row[0], row[-2]) for row in browser.rows("#fleet :has(> tbody .meter)")] == [
        ("VBIOS", "10 of 10"), ("VBIOS", "1 of 10")]
    assert browser.find("tr + tr .meter rect").get_dom_attribute("width") == "10.00%"
