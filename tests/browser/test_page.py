"""The page around the explorer: its order, tables and pictures, Jenkins, and hostile text."""
import json
import re

import pytest

from support.program import page_of, run

browsers = pytest.importorskip("support.browser", reason="needs python3-selenium")

MARKUP = "</script><img src=x onerror=alert(1)>\"'&amp;<!--<script>"
HEALTHY = "n1: GPU INFO:\nn1: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"


def causes(facts):
    """The example's one failed step only follows from its node being unreachable."""
    return [row for row in facts["findings"]["findings"] if row["rule"] != "step-failed"]


def test_the_verdict_findings_and_fleet_come_first(browser, example, facts):
    ids = browser.open(example).evaluate("[...document.querySelectorAll('section')].map(s => s.id)")
    assert ids[:3] == ["verdict", "findings", "fleet"]
    assert [name for name in facts if not browser.count(f"#{name}")] == []
    assert {"check-results", "transitions", "gpu-summary", "cluster", "topology", "utilization",
            "inventory"} <= set(ids)
    assert browser.texts(".headline strong") == ["Failed"]
    shown = browser.texts("#findings")[0]
    assert all(finding["advice"] in shown for finding in causes(facts))


@pytest.mark.parametrize("log, word", [
    (HEALTHY, "OK"), (HEALTHY + "n1: %[WARN] hot\n", "Warning"),
    ("timestamp,project,gpus,utilization\n2026-10-01T18:00:00Z,blue,12,3\n", "Unknown")])
def test_the_verdict_is_a_word(browser, tmp_path, log, word):
    assert browser.open(page_of(tmp_path, stdin=log)).texts(".headline strong") == [word]


def test_the_verdict_gives_its_reasons_whichever_sections_are_shown(browser, tmp_path):
    browser.open(page_of(tmp_path, "-s", "fleet", stdin=HEALTHY + "n1: %[ERROR] fan stopped\n"))
    assert re.fullmatch("Failed n1 .*fan stopped.*", browser.texts(".reasons li")[0])


def test_a_link_in_the_navigation_goes_to_its_section(browser, example):
    browser.open(example).click("nav a[href='#topology']")
    assert 0 <= browser.evaluate("arguments[0].getBoundingClientRect().top",
                                 browser.find("#topology")) < 100
    browser.wait_for(lambda: browser.count("nav [aria-current][href='#topology']"))


@pytest.mark.parametrize("section, nodes", [("check-results", ["lyra-h02", "orion-r2-14"]),
                                            ("transitions", ["orion-r3-18"])])
def test_checks_and_transitions_filter_to_failures(browser, example, section, nodes):
    assert len(browser.open(example).rows(f"#{section}")) == 15
    browser.click(f"#{section} .toggle")
    for _ in ("now", "from the link"):
        shown = [re.search(r"(lyra|orion)-[\w-]+", " ".join(row))[0]
                 for row in browser.rows(f"#{section}")]
        assert shown == nodes
        browser.open(browser.url)


def test_the_selector_redraws_the_topology(browser, example, example_arguments, tmp_path):
    """Choosing a size gives the page that --segment would have."""
    for size in ("4", "16"):
        direct = page_of(tmp_path, "-s", "topology", "--segment", size, *example_arguments)
        expected = browser.open(direct).texts("#topology .choices")
        before = browser.open(example).texts("#topology .choices")
        browser.choose("#topology select", size)
        assert browser.texts("#topology .choices") == expected != before
        assert browser.open(browser.url).texts("#topology .choices") == expected


def test_the_topology_has_nine_charts_and_a_rack_view(browser, example, facts):
    assert browser.open(example).count("#topology .chart") == 9
    blocks = facts["topology"]["blocks"]
    assert browser.texts(".rack strong") == [block["block"] for block in blocks]
    assert browser.count(".rack li") == sum(block["nodes"] for block in blocks)
    assert browser.count(".rack li.good") == sum(block["idle"] for block in blocks)


def test_the_cluster_summary_and_the_holders_have_bars(browser, example, facts):
    assert browser.open(example).count("#cluster .stacked") == len(facts["cluster"]["summary"])
    holders = facts["utilization"]["holders"]
    assert browser.count("#utilization .stacked") == len(holders)
    assert browser.count("#utilization .sparkline") == len(holders)


def test_a_gap_in_a_sparkline_stays_a_gap(browser, plugin_page):
    path = browser.open(plugin_page).find("#edges .sparkline path").get_attribute("d")
    assert re.findall(r"([ML])[\d.]+ (\d+)", path) == [
        ("M", "28"), ("L", "2"), ("M", "15"), ("M", "15"), ("L", "15")]


def test_bars_are_to_scale_and_unknown_has_none(browser, plugin_page):
    widths = """[...document.querySelectorAll(arguments[0])].slice(0, 3).map((row) =>
        [...row.querySelectorAll("rect")].map((rect) => rect.getAttribute("width")))"""
    browser.open(plugin_page)
    assert browser.evaluate(widths, "#edges .bars tbody tr") == [[], ["0.00%"], ["50.00%"]]
    assert browser.evaluate(widths, "#edges td.stack") == [["25.00%", "75.00%"], []]


def test_a_cut_chart_offers_all_its_rows(browser, plugin_page):
    cuts = browser.open(plugin_page).texts("#edges .cut")
    assert cuts == ["This picture is cut after 100 of its 703 rows."]
    browser.click("#edges summary", "All rows")
    browser.wait_for(lambda: browser.texts("#edges .chart .pager > span") == ["1–15 of 703 rows"])


def test_a_long_table_pages_sorts_and_searches(browser, plugin_page):
    table = "[data-name=long]"
    browser.open(plugin_page).click(f"{table} [aria-label='Next page']")
    assert browser.rows(table)[0][1] == "n16"
    browser.click(f"{table} th button", "Amount")
    browser.click(f"{table} th button", "Amount")
    assert [row[1] for row in browser.rows(table)[:2]] == ["n700", "n699"]
    browser.type(f"{table} input", "n650")
    assert browser.rows(table) == [["Failed", "n650", MARKUP, "650"]]


def test_hints_choose_what_is_for_the_page(browser, plugin_page):
    assert browser.open(plugin_page).texts("#edges .blocks > p") == [
        "only on the page: GPU 4711 failed, 1,200 fail on 2,400 nodes"]


def test_markup_in_any_block_stays_text(browser, plugin_page):
    browser.open(plugin_page + "#markup&markup_2.tab=topology")
    browser.click("#markup .block")
    for place in ["h2", "h3", ".fields dt", ".fields dd", ".select span", ".bars tbody th",
                  ".rack strong", ".rack b", ".grid th", ".grid td", ".node strong", "dialog dd",
                  "dialog .note"]:
        assert MARKUP in browser.texts(f"#markup {place}"), place
    assert browser.texts("#markup pre") == ["broken \ufffd\ufffd \ufffd."]
    assert MARKUP in browser.open(browser.url).texts("dialog dd")
    assert browser.count("img, [onerror]") == 0


def test_a_hostile_node_and_workload_show_as_they_are_named(browser, tmp_path):
    labels = {"gpu": "0", "UUID": "GPU-1", "Hostname": MARKUP, "namespace": "n", "pod": MARKUP}
    series = ",".join(f"{name}={json.dumps(value)}" for name, value in labels.items())
    page = page_of(tmp_path, stdin=f"DCGM_FI_DEV_GPU_UTIL{{{series}}} 50\n"
                                   f"DCGM_FI_DEV_XID_ERRORS{{{series}}} 79\n")
    browser.open(page).click("[aria-level='2']")
    browser.click("[aria-level='3']")
    browser.click(".pane [role=tab]", "Workloads")
    assert browser.open(browser.url).rows(".pane")[0][0] == f"n/{MARKUP}"
    assert browser.texts("[aria-level='2'] [title]:not(.dot)") == [MARKUP]
    browser.click(".tile")
    assert browser.open(browser.url).texts(".node-view h2") == [MARKUP]
    assert f"n/{MARKUP}" in browser.texts(".node-view td")
    assert browser.count("img, [onerror]") == 0


def test_dark_is_dark_and_print_is_light(browser, example):
    def brightness(**how):
        colour = browser.emulate(**how).style("#findings", "backgroundColor")
        return sum(map(int, re.findall(r"\d+", colour))) / 3

    browser.open(example)
    assert brightness(scheme="dark") < 64 < 192 < brightness(scheme="light")
    assert brightness(scheme="dark", media="print") > 192


def test_print_has_every_row_and_no_controls(browser, example, facts):
    browser.open(example, media="print")
    assert len(browser.rows("#transitions")) == len(facts["transitions"]["transitions"])
    assert browser.texts("nav, button, input") == []


def test_the_page_fits_a_phone(browser, example):
    browser.open(example, size=browsers.PHONE)
    for tab in ("Explorer", "Topology", "Inventory"):
        browser.click("[role=tab]", tab)
        assert browser.evaluate("document.documentElement.scrollWidth") <= browsers.PHONE[0], tab


@pytest.mark.parametrize("styled", [False, True])
def test_jenkins_shows_the_verdict_findings_and_tables(chromium, tmp_path, example_arguments,
                                                       facts, styled):
    sheet = ["--stylesheet", "a #1.css"]
    page_of(tmp_path, *example_arguments, *(sheet if styled else []))
    with browsers.jenkins(tmp_path) as url:
        chromium.open(f"{url}/report.html")
        assert chromium.count(".live") == 0, "the policy let the script run"
        assert chromium.texts(".headline strong") == ["Failed"]
        assert len(chromium.rows("#findings")) == len(causes(facts))
        assert len(chromium.rows("#check-results")) == len(facts["check-results"]["checks"])
        assert len(chromium.rows("[data-widget=explorer]")) == len(facts["inventory"]["gpus"])
        assert chromium.count("[style], [hidden]") == 0
        assert (chromium.style(".sidebar", "position") == "fixed") == styled
        chromium.click("#topology summary", "Other values")
        assert "Segment size: 7" in chromium.texts("#topology .choice")
    chromium.open("about:blank")


def test_without_the_script_a_cut_table_says_so_and_keeps_its_failures(chromium, plugin_page):
    folder = plugin_page.removeprefix("file://").removesuffix("/report.html")
    with browsers.jenkins(folder) as url:
        rows = chromium.open(f"{url}/report.html").rows("[data-name=long]")
        assert (len(rows), rows[0][:2]) == (500, ["Failed", "n650"])
        assert "cut after 500 of its 700 rows" in chromium.texts("[data-name=long] .cut")[0]
    chromium.open("about:blank")


def test_a_linked_stylesheet_also_loads_from_disk(chromium, tmp_path):
    page = page_of(tmp_path, "--set", "html.stylesheet=r.css", "-o", tmp_path / "r.css",
                   stdin=HEALTHY)
    chromium.requests()
    assert chromium.open(page).style(".sidebar", "position") == "fixed"
    assert (chromium.count("style"), chromium.requests()) == (0, [(tmp_path / "r.css").as_uri()])


def test_the_stylesheet_cannot_be_on_another_host():
    done = run("-f", "html", "--set", "html.stylesheet=//host/a.css", stdin=HEALTHY, exit=2)
    assert "relative to the page" in done.stderr
