"""The node view, the links that open it, and the fleet map."""
import pytest

from support.fleet import labelled, listing, nvidia
from support.program import page_of, report, run

Keys = pytest.importorskip("selenium.webdriver.common.keys", reason="needs python3-selenium").Keys

XID = "NVRM: Xid (PCI:0000:17:00): 79, pid=4242, name=<b>python3</b>"
VIEW = ".node-view"


def table(browser, title):
    """The rows of the view's table of that title."""
    browser.evaluate("arguments[0].parentNode.id = arguments[1]",
                     browser.find(f"{VIEW} .table > h3", title), title)
    return browser.rows(f"#{title}")


def test_the_view_has_what_the_node_command_has(browser, example, example_arguments):
    node = report("node", "orion-r2-14", *example_arguments[4:])["sections"]["node"]
    browser.open(example + "#node=orion-r2-14")
    assert browser.texts(f"{VIEW} header > :is(h2, .badge)") == ["orion-r2-14", "Failed"]
    lead = browser.terms(".lead")
    assert (lead["Action"].lower(), lead["Reason"]) == (node["action"], node["reason"])
    assert [row[2] for row in table(browser, "Findings")] == [
        finding["message"] for finding in node["findings"]]
    assert [row[-1] for row in table(browser, "GPUs")] == [gpu["uuid"] for gpu in node["gpus"]]
    for title in ("Events", "Checks", "Steps"):
        assert len(table(browser, title)) == len(node[title.lower()]) > 0


def test_a_finding_quotes_its_line_as_text(browser, tmp_path):
    browser.open(page_of(tmp_path, stdin=listing(["n1"]) + f"n1: {XID}\n") + "#node=n1")
    finding, quote = table(browser, "Findings")
    assert (finding[1], finding[-1][-2:], quote) == ("xid", ":4", [XID])


def test_a_name_opens_its_node_from_every_section(browser, example):
    browser.open(example + "#checks.q=orion-r2-14&gpus.q=r2-14&nodes.q=r2-14&transitions.q=r2-14"
                           "&inventory.q=r2-14")
    sections = """[...document.querySelectorAll("section")].filter((section) =>
        section.querySelector("a[href='#node=orion-r2-14']")).map((section) => section.id)"""
    assert set(browser.evaluate(sections)) >= {
        "verdict", "findings", "check-results", "transitions", "gpu-summary", "cluster", "topology",
        "inventory"}
    before = browser.url
    browser.click("#findings a", "orion-r2-14")
    scrolled = browser.evaluate("scrollY")
    assert browser.url.endswith("&node=orion-r2-14") and "checks.q" in browser.url
    browser.travel(-1)
    assert (browser.texts("dialog"), browser.url) == ([], before)
    browser.travel(1)
    assert browser.texts(f"{VIEW} h2") == ["orion-r2-14"]
    browser.press(Keys.ESCAPE)
    browser.wait_for(lambda: "node=" not in browser.url)
    assert browser.evaluate("scrollY") == scrolled


def test_a_folded_host_list_opens_its_nodes(browser, tmp_path):
    browser.open(page_of(tmp_path, stdin=listing(["n01", "n02", "n03", "n07"])))
    assert browser.rows("#fleet")[0][0] == "n[01-03,07]"
    browser.click("#fleet a", "07")
    assert browser.texts(f"{VIEW} h2") == ["n07"]
    browser.travel(-1)
    browser.click("#fleet a", "01-03")
    assert [row[0] for row in browser.rows(VIEW)] == ["n01", "n02", "n03"]
    browser.click(f"{VIEW} a", "n02")
    assert browser.texts(f"{VIEW} h2") == ["n02"]
    browser.travel(-1)
    assert browser.texts(f"{VIEW} h2") == ["3 nodes"]


def test_a_node_that_only_slurm_knows_has_a_view_and_a_stranger_none(browser, tmp_path):
    slurm = "NodeName=s1 CPUAlloc=0 CPUTot=8 RealMemory=9 AllocMem=0 State=IDLE Partitions=batch\n"
    page = page_of(tmp_path, stdin=slurm)
    browser.open(page).click("#cluster a", "s1")
    assert browser.terms(".lead")["Scheduler"] == "IDLE"
    assert browser.open(page + "#node=__proto__").texts(f"{VIEW} .empty") == [
        "This report has no such node."]


def test_the_map_groups_nodes_by_rack_and_moves_by_key(browser, example):
    browser.open(example)
    assert browser.texts(".patch > p") == ["lyra", "rack1", "rack2", "rack3"]
    assert [browser.count(f".tile.{status}") for status in ("ok", "warn", "fail")] == [57, 2, 2]
    browser.hover(".tile.fail")
    assert browser.texts(".tip")[0].startswith("orion-r2-14: Failed. Xid 79")
    browser.type(".tile", Keys.DOWN)
    browser.press(Keys.DOWN, Keys.ENTER)
    assert browser.texts(f"{VIEW} h2") == ["lyra-h05"]


def test_beside_the_map_are_the_time_the_areas_and_each_actions_hosts(browser, example):
    browser.open(example)
    assert browser.texts(".collected")[0].startswith("2026-10-08 12:00")
    assert "GPUs" in browser.texts(".areas")[0] and "NVLink" in browser.texts(".areas")[1]
    browser.click("[aria-label='Copy the host list for Inspect']")
    browser.wait_for(lambda: "Copied" in browser.texts(".copy"))
    browser.type(".filters input", Keys.CONTROL + "v")
    assert browser.find(".filters input").get_attribute("value") == "lyra-h02,orion-r3-18"


def test_one_failure_stands_out_among_thousands_of_nodes_that_share_their_blocks(browser, tmp_path):
    log = listing(f"n{number}" for number in range(4000)) + f"n77: {XID}\n"
    browser.open(page_of(tmp_path, "-s", "findings", stdin=log))
    assert (tmp_path / "report.html").stat().st_size < 4000 * 300
    assert browser.box(".dense")["height"] < 500
    assert browser.box(".dense path.fail")["width"] >= 9
    browser.hover(".dense path.ok")
    assert browser.texts(".tip")[0].endswith(": OK")
    browser.click(".dense path.fail")
    assert browser.texts(f"{VIEW} h2") == ["n77"]
    browser.press(Keys.ESCAPE)
    browser.type(".tile", Keys.RIGHT + Keys.ENTER)
    assert browser.texts(f"{VIEW} h2") == ["n78"]
    browser.press(Keys.ESCAPE)
    browser.click(".standing .toggle")
    assert browser.texts(".tile") == ["77"]


def test_one_nodes_page_holds_no_other_dossier(tmp_path, example_arguments):
    page_of(tmp_path, "node", "lyra-h05", *example_arguments[4:])
    assert "orion-r1-01" not in (tmp_path / "report.html").read_text()


def test_from_a_database_the_view_has_the_nodes_history(browser, tmp_path):
    database = tmp_path / "runs.db"
    for day, check in enumerate(["OK", "ERROR", "OK"], 1):
        log = nvidia("n1", 1) + labelled("n1", f"GPUREPORT_TIME: 2026-09-0{day}T02:00:00+00:00",
                                         f"%fan: [{check}] speed")
        run("ingest", "--db", database, stdin=log)
    browser.open(page_of(tmp_path, database) + "#node=n1").hover(".runs")
    assert browser.texts(".tip") == ["2026-09-02 02:00 UTC: Failed"]
    assert table(browser, "Episodes")[0][1] == "check-failed"

    browser.open(page_of(tmp_path, "history", database)).hover(".heat svg", right=170)
    assert browser.texts(".tip") == ["2026-09-03 02:00 UTC: OK"]
    assert browser.find(".heat path.bad").get_attribute("d").startswith("M1 0")


def test_the_history_that_a_page_adds_changes_no_other_output(tmp_path):
    database, data = tmp_path / "runs.db", tmp_path / "after.json"
    for log in (listing(["n1"]) + f"n1: {XID}\nn1: 0, garbled\n", listing(["n1"])):
        run("ingest", "--db", database, stdin=log)
    done = run(database, "--fail-on", "warn", "-o", tmp_path / "r.html", "-o", data)
    assert "Xid 79" in (tmp_path / "r.html").read_text()
    alone = run(database, "-f", "json")
    assert (data.read_text(), done.stderr) == (alone.stdout, alone.stderr)
