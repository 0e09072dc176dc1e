"""The GPU explorer, checked against the JSON report of the same inputs."""
import math

import pytest

from support.program import run

Keys = pytest.importorskip("selenium.webdriver.common.keys", reason="needs python3-selenium").Keys

SEARCH = ".filters input"
SELECTED = "[role=treeitem][aria-selected=true]"


@pytest.fixture
def gpus(facts):
    return facts["inventory"]["gpus"]


def on_node(gpus, node):
    return [gpu for gpu in gpus if gpu["node"] == node]


def rounded(number):
    return f"{math.floor(number + 0.5):,}"


def test_the_cards_have_the_summary(browser, example, facts):
    summary = facts["inventory"]["summary"]
    values = list(browser.open(example).terms("#inventory .cards:not(.small)").values())
    keys = ["nodes", "gpus", "allocated", "idle", "unallocated"]
    assert values[:5] == [str(summary[key]) for key in keys]
    bar = browser.find("#inventory .cards .bar rect").get_dom_attribute("width")
    assert bar == f"{summary['operating_rate']:.2f}%"


def test_every_filter_starts_at_all(browser, example, gpus):
    browser.open(example)
    chosen = "[...document.querySelectorAll('.filters :checked')].map((option) => option.text)"
    assert browser.evaluate(chosen) == ["All"] * 4
    assert browser.texts(".filters .count") == [f"{len(gpus)} GPUs"]


@pytest.mark.parametrize("key, option, value", [
    ("cluster", "lyra", "lyra"), ("model", "NVIDIA L40S", "NVIDIA L40S"),
    ("state", "Allocated but idle", "idle"), ("mode", "Shared", "shared")])
def test_a_filter_applies_to_all_three_tabs(browser, example, gpus, key, option, value):
    wanted = [gpu for gpu in gpus if gpu[key] == value]
    nodes = list(dict.fromkeys(gpu["node"] for gpu in wanted))
    browser.open(example).choose(f".filters [name={key}]", option)
    assert browser.texts(".filters .count") == [f"{len(wanted)} of {len(gpus)} GPUs"]
    assert browser.texts("[aria-level='2'] [title]:not(.dot)") == nodes
    browser.click("[role=tab]", "Topology")
    assert browser.texts(".node strong") == nodes
    assert browser.count(".node .block") == len(wanted)
    browser.click("[role=tab]", "Inventory")
    assert [row[8] for row in browser.rows(".explorer")] == [gpu["uuid"] for gpu in wanted[:15]]


def test_the_search_finds_hosts_uuids_workloads_and_whole_values(browser, example, gpus):
    browser.open(example + "#inventory&inventory.tab=inventory")
    search = browser.find(SEARCH)
    for words, count in [("LYRA-H03", 8), (gpus[9]["uuid"][4:20], 1), ("nb-scratch", 2),
                         ("h03 asr-train", 4), ("nothing-has-this", 0),
                         ("alignment", 16), ("pretrain-70b", 96), ("lyra-l[01-02],lyra-h01", 16),
                         ('"lyra-h0"', 0), ('"LYRA-H01"', 8), ('"search/embed-0"', 3),
                         ("lyra.h03", 0), ("h0[3]", 0), ("(\\", 0)]:
        browser.evaluate("(arguments[0].value = arguments[1]) && "
                         "arguments[0].dispatchEvent(new Event('input'))", search, words)
        assert browser.texts(".filters .count") == [f"{count} of {len(gpus)} GPUs"], words
    browser.click(".filters button", "Clear filters")
    assert len(browser.rows(".explorer")) == 15


def test_a_cluster_lists_its_nodes_with_their_average(browser, example, gpus):
    lyra = [gpu for gpu in gpus if gpu["cluster"] == "lyra"]
    browser.open(example).click("[role=treeitem]", "lyra")
    counts = browser.terms(".pane .cards")
    assert (counts["Nodes"], counts["GPUs"]) == ("7", str(len(lyra)))
    assert counts["Idle"] == str(sum(gpu["state"] == "idle" for gpu in lyra))
    for row in browser.rows(".pane"):
        loads = [gpu["utilization"] for gpu in on_node(gpus, row[0])]
        assert (row[1], row[-1]) == (str(len(loads)), rounded(sum(loads) / len(loads)) + "%")
    assert len(browser.rows(".pane")) == 7


def test_the_tree_leads_to_a_node_with_its_errors(browser, example, gpus):
    browser.open(example).type(".tree input", "r2-14")
    assert browser.texts("[aria-level='2']") == ["orion-r2-14 4 GPUs"]
    browser.click("[role=treeitem]", "orion-r2-14")
    assert browser.texts(SELECTED) == ["orion-r2-14 4 GPUs"]
    assert browser.terms(".pane .cards")["Errors"] == "1"
    states = ["Fault" if gpu["state"] == "fault" else "Unavailable"
              for gpu in on_node(gpus, "orion-r2-14")]
    assert [row[3] for row in browser.rows(".pane")] == states
    assert browser.count("[aria-level='3'] .dot[aria-label=Critical]") == 1


def test_a_gpu_has_three_tabs(browser, example, gpus):
    gpu = on_node(gpus, "lyra-l01")[2]
    browser.open(example).click(".pane td button", "4")
    browser.click(".pane td button", "GPU 2")
    outline = browser.terms(".pane .facts")
    assert outline == outline | {"UUID": gpu["uuid"], "Model": "NVIDIA L40S", "State": "Running",
                                 "Mode": "Shared", "Location": "lyra / lyra-l01 / GPU 2"}
    browser.click(".pane [role=tab]", "Characteristics")
    assert browser.terms(".pane .facts") == {
        "Utilization": f"{rounded(gpu['utilization'])}%",
        "Memory": f"{gpu['memory_used_mib'] / 1024:.1f} of 45.0 GiB",
        "Temperature": f"{rounded(gpu['temperature_c'])} °C",
        "Power": f"{rounded(gpu['power_w'])} W"}
    browser.click(".pane [role=tab]", "Workloads")
    assert [row[:2] for row in browser.rows(".pane")] == [[name, "search"]
                                                          for name in gpu["workloads"]]


def test_blocks_differ_by_colour_and_by_symbol(browser, example):
    browser.open(example + "#inventory&inventory.tab=topology&inventory.cards.size=100")
    looks = [browser.evaluate("""[getComputedStyle(arguments[0]).borderBottomColor,
        getComputedStyle(arguments[0].firstChild, "::after").content]""",
                              browser.find(f".block.{state}"))
             for state in ("running", "idle", "unallocated", "fault")]
    assert [len(set(each)) for each in zip(*looks)] == [4, 4]


def test_a_block_and_a_row_open_the_same_panel(browser, example, gpus):
    gpu = gpus[0]
    browser.open(example + "#inventory&inventory.tab=topology").click(".block")
    panel = browser.terms("dialog")
    assert list(panel) == ["Model", "UUID", "Mode", "State", "Utilization", "Memory", "Node",
                           "Index", "Temperature", "Power", "Pool", "Namespace", "Workload"]
    assert panel == panel | {"UUID": gpu["uuid"], "Node": gpu["node"], "Index": "0",
                             "Namespace": gpu["namespace"], "Workload": gpu["workloads"][0]}
    browser.press(Keys.ESCAPE)
    browser.wait_for(lambda: "gpu=" not in browser.url)
    assert browser.evaluate("document.activeElement") == browser.find(".block")
    browser.click("[role=tab]", "Inventory")
    browser.click(".explorer td", gpu["model"])
    assert browser.terms("dialog") == panel
    browser.click("dialog button")
    assert browser.texts("dialog") == []


def test_the_table_sorts_both_ways_with_unknown_last(browser, example, gpus):
    loads = sorted(gpu["utilization"] for gpu in gpus if gpu["utilization"] is not None)
    browser.open(example + "#inventory&inventory.tab=inventory")
    for expected in (loads, loads[::-1]):
        browser.click(".explorer th button", "Utilization")
        assert [row[3] for row in browser.rows(".explorer")] == [
            f"{rounded(load)}%" for load in expected[:15]]
        browser.click(".explorer [aria-label='Last page']")
        assert browser.rows(".explorer")[-1][3] == "—"


def test_a_link_shows_the_same_view(browser, example):
    browser.open(example).choose(".filters [name=cluster]", "lyra")
    browser.type(SEARCH, "chat")
    browser.click("[role=treeitem]", "lyra-h02")
    browser.click("[aria-level='3']")
    browser.click(".pane [role=tab]", "Workloads")
    browser.click("nav a", "Verdict")
    seen = browser.texts(".explorer"), browser.texts(SELECTED)
    assert (browser.open(browser.url).texts(".explorer"), browser.texts(SELECTED)) == seen

    browser.click("[role=tab]", "Topology")
    browser.click(".block")
    seen = browser.texts(".explorer")
    assert browser.open(browser.url).texts(".explorer") == seen
    assert browser.terms("dialog")["Node"] == "lyra-h01"
    assert browser.evaluate("scrollY") > 0


def test_a_link_from_another_report_shows_the_first_view(browser, example):
    first = browser.open(example).texts(".explorer")
    keys = "tab cluster state at gpu detail nodes.sort nodes.page".split()
    link = example + "#%zz&" + "&".join(f"inventory.{key}=__proto__" for key in keys)
    assert browser.open(link).texts(".explorer") == first


def test_editing_the_address_changes_the_view(browser, example):
    browser.open(example).evaluate("location.hash = 'inventory.tab=topology&inventory.state=fault'")
    browser.wait_for(lambda: browser.texts(".node strong") == ["orion-r2-14"])


def test_the_keyboard_is_enough(browser, example):
    browser.open(example).type(SEARCH, Keys.TAB)
    browser.press(Keys.TAB, Keys.TAB, Keys.DOWN, Keys.RIGHT, Keys.RIGHT, Keys.DOWN)
    assert browser.terms(".pane .facts")["Location"] == "lyra / lyra-h01 / GPU 1"
    browser.press(Keys.LEFT, Keys.LEFT)
    assert browser.texts(SELECTED) == ["lyra-h01 8 GPUs"]
    assert browser.count("[aria-level='3']") == 0
    browser.press(Keys.END)
    assert browser.texts(".pane h3") == ["orion-r3-18"]
    browser.type("[role=tab]", Keys.RIGHT)
    browser.press(Keys.TAB, Keys.TAB, Keys.ENTER)
    assert browser.terms("dialog")["Node"] == "lyra-h01"


def test_what_a_plain_log_does_not_show_is_not_zero(browser, tmp_path):
    log = "n1: GPU INFO:\nn1: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"
    run("-o", tmp_path / "r.html", stdin=log)
    browser.open((tmp_path / "r.html").as_uri())
    assert browser.rows(".pane") == [["n1", "1", "—", "—", "—", "—", "—"]]


def test_a_large_fleet_draws_only_what_is_in_view(browser, tmp_path):
    gpu = "NVIDIA H200, 143771 MiB, 570.133.20, 9.0"
    log = "".join(f"n{node}: GPU INFO:\n" + f"n{node}: {gpu}\n" * 8 for node in range(2000))
    run("-s", "inventory", "-o", tmp_path / "r.html", stdin=log)
    browser.open((tmp_path / "r.html").as_uri())
    browser.evaluate("arguments[0].scrollTop = 1e9", browser.find("[role=tree]"))
    browser.wait_for(lambda: browser.texts("[role=treeitem]")[-1] == "n1999 8 GPUs")
    for tab in ("Explorer", "Topology", "Inventory"):
        browser.click("[role=tab]", tab)
        assert browser.count(".explorer *") < 2000
    assert "cut after 500 of its 16,000 rows" in (tmp_path / "r.html").read_text()


def test_a_fault_that_names_no_gpu_counts_for_its_node(browser, tmp_path):
    log = ("n1: GPU INFO:\nn1: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"
           "n1: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\n"
           "n1: NVRM: Xid (PCI:0000:17:00): 79, pid=4242, name=python3\n")
    run("-o", tmp_path / "r.html", stdin=log)
    assert browser.open((tmp_path / "r.html").as_uri()).terms(".pane .cards")["Errors"] == "1"
    assert browser.count("[aria-level='2'] .dot.fail") == 1


def test_the_cards_follow_the_filters_and_say_where_they_overlap(browser, example):
    browser.open(example + "#inventory.cluster=lyra&inventory.state=idle"
                           "&inventory.at=lyra/lyra-h03")
    cards = browser.terms("#inventory .cards:not(.small)")
    assert (cards["Allocated but idle"], cards["Total GPUs"]) == ("6 of 14", "6 of 264")
    assert browser.texts("[data-key=idle] .count") == ["Part of Allocated"]
    assert browser.terms(".pane .cards")["GPUs"] == "4 of 8"
    browser.click("[role=tab]", "Topology")
    assert browser.texts(".node p")[0].startswith("4 of 8 GPUs")
    browser.click(".filters button", "Clear filters")
    assert browser.terms("#inventory .cards:not(.small)")["Allocated but idle"] == "14"


def test_a_node_has_the_verdicts_mark_and_reason(browser, example):
    browser.open(example + "#inventory.at=orion/orion-r3-18&inventory.q=lyra-h05,orion-r3-18")
    counts = browser.terms(".pane .cards")
    assert (counts["Errors"], counts["Unallocated"], counts["Unavailable"]) == ("—", "—", "4")
    assert "SSH connection failed" in browser.texts(".pane .note.fail")[0]
    for tab in ("Explorer", "Topology", "Inventory"):
        browser.click("[role=tab]", tab)
        assert "driver 565.57.01" in browser.find(".explorer .dot.warn").get_attribute("title")


def test_a_node_whose_probe_failed_is_listed(browser, tmp_path):
    log = ("n1: GPU INFO:\nn1: NVIDIA A40, 46068 MiB, 550.54.15, 8.6\nn2: GPU INFO:\n"
           "n2: Failed to initialize NVML: Driver/library version mismatch\n")
    run("-o", tmp_path / "r.html", stdin=log)
    browser.open((tmp_path / "r.html").as_uri())
    assert browser.texts("[aria-level='2']:has(.dot.fail)") == ["n2 GPUs unknown"]
    assert browser.rows(".pane")[0] == ["n2"] + ["—"] * 6
    assert browser.texts(".filters .count") == ["1 GPU"]


def test_back_and_forward_retrace_each_step(browser, example):
    def view():
        return browser.texts(".explorer"), browser.texts("dialog"), browser.url

    browser.open(example).click("nav a", "GPU Inventory")
    views = [view()]
    for step in [lambda: browser.choose(".filters [name=cluster]", "lyra"),
                 lambda: browser.type(SEARCH, "chat"),
                 lambda: browser.click("[role=tab]", "Topology"), lambda: browser.click(".block")]:
        step()
        views.append(view())
    for expected in views[-2::-1]:
        browser.travel(-1)
        assert view() == expected
    browser.travel(-1)
    browser.wait_for(lambda: browser.evaluate("scrollY") == 0)
    browser.travel(len(views))
    assert view() == views[-1]
