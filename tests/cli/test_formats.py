"""Markdown, JUnit, CSV and Prometheus text, each read back with a real parser."""
import csv
import io
import json
import random
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt
from support.fleet import H100, healthy, labelled, nvidia
from support.program import BUILD, FIXTURES, ROOT, run

CLUSH = FIXTURES / "findings/clush.log"
FORMATS = {"markdown": "md", "junit": "xml", "csv": "csv", "prometheus": "prom"}
MARKUP = ["<script>alert(1)</script>", "[a](http://example.test) ![b](c) [d]: e", "a | b \\| c \\",
          "**a** _b_ `c` ~~d~~ $e$", "&amp; &#27; ]]> <!-- \"a\" 'b'", "# a", "- a", "1. a", "---",
          "=1+1", "@SUM(A1)", "＝1", "::error::a", "a ##[error]b", "##vso[task.complete]", "```"]
BYTES = [b"\xff", b"\xc3", b"\xed\xa0\x80", b"\xef\xbf\xbe", b"\x07", b"\x7f", b"\xc2\x9b", b"\t",
         b"\xe2\x80\xa8", b"\xe2\x80\xae", "\u00a0".encode(), "漢".encode(), b",", b";", b" "]


def markdown_tokens(text):
    return MarkdownIt("commonmark").enable(["table", "strikethrough"]).parse(text)


def markdown_rows(text):
    """The cells of every table's rows, as a reader sees them."""
    rows, inside = [], False
    for token in markdown_tokens(text):
        inside = token.type == "tr_open" or (inside and token.type != "tr_close")
        if token.type == "tr_open":
            rows.append([])
        elif inside and token.type == "inline":
            assert {child.type for child in token.children} <= {"text"}, token.content
            rows[-1].append("".join(child.content for child in token.children))
    return rows


def junit_cases(text):
    """{(suite, name): the result's element or None}, once the counts and names are checked."""
    root, cases = ElementTree.fromstring(text), {}
    for holder in [root, *root]:
        for key, tag in dict(tests="testcase", failures="failure", errors="error",
                             skipped="skipped").items():
            assert int(holder.get(key)) == len(holder.findall(f".//{tag}"))
    for suite in root:
        for case in suite:
            assert case.get("name") and case.get("time") and case.get("classname").count(".") == 1
            assert (suite.get("name"), case.get("name")) not in cases and len(case) <= 1
            cases[suite.get("name"), case.get("name")] = next(iter(case), None)
    return cases


def results(cases, suite):
    return {name: "passed" if element is None or element.tag == "system-out" else element.tag
            for (in_suite, name), element in cases.items() if in_suite == suite}


def csv_rows(text):
    rows = list(csv.reader(io.StringIO(text), strict=True))
    assert len({len(row) for row in rows}) == 1
    return [dict(zip(rows[0], row)) for row in rows[1:]]


def check_with(tool, *args, text):
    if not shutil.which(tool):
        pytest.skip(f"{tool} is not installed")
    done = subprocess.run([tool, *args], input=text.encode(), capture_output=True)
    assert done.returncode == 0, done.stdout + done.stderr


def samples(text):
    check_with("promtool", "check", "metrics", text=text)
    pairs = [line.rsplit(" ", 1) for line in text.split("\n")[:-1] if not line.startswith("#")]
    assert len(dict(pairs)) == len(pairs)
    return {series: float(value) for series, value in pairs}


def in_every_format(folder, *args, command=(), **options):
    outputs = [f"-o{folder}/out.{extension}" for extension in FORMATS.values()]
    run(*command, *outputs, *args, **options)
    return {name: (folder / f"out.{extension}").read_bytes().decode()
            for name, extension in FORMATS.items()}


def assert_harmless_and_well_formed(outputs):
    for text in outputs.values():
        assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028\u202e\ufffe]", text)
        assert not re.search(r"##\w*\[|^\s*::\w+::", text, re.M)
    for token in markdown_tokens(outputs["markdown"]):
        assert token.type != "html_block" or re.fullmatch(
            r"<details><summary>[\w ]+</summary>\n|</details>\n", token.content)
        assert not {child.type for child in token.children or []} & {
            "html_inline", "link_open", "image", "code_inline", "s_open"}
    markdown_rows(outputs["markdown"])
    check_with("xmllint", "--noout", "-", text=outputs["junit"])
    junit_cases(outputs["junit"])
    for row in csv_rows(outputs["csv"]):
        assert not any(re.match(r" *[-=+@＝＋－＠](?![\d.]+$)", cell) for cell in row.values())
    samples(outputs["prometheus"])


@pytest.mark.parametrize("seed", range(8))
def test_any_bytes_in_a_name_leave_every_format_well_formed(tmp_path, seed):
    rng = random.Random(seed)
    pieces = [text.encode() for text in MARKUP] + BYTES

    def junk():
        return b"".join(rng.choice(pieces) if rng.random() < .8 else bytes([rng.randrange(14, 256)])
                        for _ in range(rng.randint(1, 5)))

    logs = tmp_path / "nodes"
    logs.mkdir()
    for i in range(30):
        name = junk().replace(b"/", b"").replace(b".", b"") + b"%d" % i
        (logs / name.decode(errors="surrogateescape")).write_bytes(
            b"GPU INFO:\nAMD_GPU: true\nGPU_NAME: %s\nDRIVER_VERSION: %s\n%%%s: [FAIL] %s\n"
            b"%%[WARN] %s\n" % (junk(), junk(), junk(), junk(), junk()))
    outputs = in_every_format(tmp_path, logs)
    assert_harmless_and_well_formed(outputs)
    assert len(results(junit_cases(outputs["junit"]), "nodes")) == 30


def test_markup_in_a_log_reads_back_as_it_was_written(tmp_path):
    log = "".join(labelled(f"n{i}", f"%[FAIL] {text}") for i, text in enumerate(MARKUP))
    outputs = in_every_format(tmp_path, "-s", "check-results", stdin=log)
    assert_harmless_and_well_formed(outputs)
    assert [row[-1] for row in markdown_rows(outputs["markdown"])[1:]] == MARKUP
    escaped = [text.replace("##", "# #") for text in MARKUP]
    assert [row["message"].removeprefix("'") for row in csv_rows(outputs["csv"])] == escaped
    cases = junit_cases(outputs["junit"])
    assert all(text in cases["nodes", f"n{i}"].text for i, text in enumerate(escaped))


@pytest.mark.parametrize("text", MARKUP)
def test_a_description_cannot_open_a_block_of_its_own(tmp_path, text):
    (tmp_path / "flow.yaml").write_text(f"name: |\n  {text}\ndescription: |\n  a\n  {text}\n  b\n")
    output = run("-f", "markdown", "-s", "workflow-name,description", "--title", "",
                 "--workflow", tmp_path / "flow.yaml", CLUSH).stdout
    kinds = [token.type for token in markdown_tokens(output)]
    assert kinds.count("heading_open") == 2
    assert not {"html_block", "hr", "bullet_list_open", "ordered_list_open"} & set(kinds)
    assert not re.search(r"##\w*\[|^\s*::\w+::", output, re.M)


def many_checks(count):
    return "".join(f"n{i}: %[{'FAIL' if i == count - 1 else 'OK'}] the check has run\n"
                   for i in range(count))


def test_markdown_puts_failures_before_the_fold_of_a_long_table():
    before, _, after = run("-f", "markdown", "-s", "check-results",
                           stdin=many_checks(100)).stdout.partition("<details>")
    assert "Status: fail" in before
    assert [row[0] for row in markdown_rows(before)[1:]] == ["n99"]
    assert len(markdown_rows("<details>" + after)[1:]) == 99


def test_markdown_stays_under_githubs_limit_and_says_what_it_cut():
    text = run("-f", "markdown", stdin=many_checks(30000) + nvidia("n0")).stdout
    left_out = int(re.search(r"Cut to fit: (\d+) of 30000 rows", text)[1])
    assert 900_000 < len(text.encode()) <= 1_000_000
    assert text.count("| the check has run |") == 30000 - left_out + 1  # once more as a finding
    assert "Summary: 8 NVIDIA" in text and text.count("<details>") == text.count("</details>")


@pytest.mark.parametrize("limit", [4096, 5000, 9000, 20000])
def test_markdown_keeps_to_any_limit(limit):
    log = "".join(nvidia(f"n{2 * i}", driver=f"550.{i + 10}")
                  + labelled(f"n{2 * i}", "%[FAIL] " + "<" * i) for i in range(300))
    text = run("-f", "markdown", "--set", f"markdown.max-bytes={limit}", stdin=log).stdout
    assert len(text.encode()) <= limit and "Cut to fit" in text and "Status: fail" in text
    assert text.count("<details>") == text.count("</details>")


def test_junit_has_a_case_per_node_whichever_sections_are_shown():
    cases = junit_cases(run("-f", "junit", "-s", "workflow-name", "--expect-nodes", "gpu05",
                            CLUSH).stdout)
    assert results(cases, "nodes") == {
        **dict.fromkeys(["amd01", "cpu01", "gpu01", "gpu02", "gpu03"], "passed"),
        **dict.fromkeys(["bad01", "gpu04", "gpu05"], "failure")}
    assert "gpu-missing" in cases["nodes", "gpu04"].get("message")
    assert "driver-drift" in cases["nodes", "gpu04"].text


def test_junit_names_do_not_depend_on_results():
    logs = [nvidia("n1") + f"n1: %disk: {check}\n" for check in ("[OK] 5% used", "[FAIL] full")]
    names = [set(junit_cases(run("-f", "junit", stdin=log).stdout)) for log in logs]
    assert names[0] == names[1]


def test_junit_names_differ_in_more_than_punctuation():
    cases = junit_cases(run("-f", "junit", stdin=nvidia("n-1") + nvidia("n.1")).stdout)
    assert list(results(cases, "nodes")) == ["n-1", "n.1 (2)"]


@pytest.mark.parametrize("args, result", [
    ([], "failure"), (["--set=junit.fail-on=fail"], "passed")])
def test_a_warning_is_a_junit_failure_unless_told_otherwise(args, result):
    cases = junit_cases(run("-f", "junit", *args, stdin="n1: %[WARN] warm\n").stdout)
    assert results(cases, "nodes") == {"n1": result} and "warm" in cases["nodes", "n1"].text


def test_junit_is_red_exactly_when_the_verdict_is(tmp_path):
    (tmp_path / "p").write_text("ignore:\n- {hosts: x1, reason: Known, expires: 9001-01-01}\n")
    ignored = run("-f", "junit", "--policy", tmp_path / "p", stdin="x1: %[FAIL] no\n").stdout
    assert not re.search("<failure|<error", ignored) and "<skipped" in ignored
    (tmp_path / "p").write_text("nodes:\n- gpus: 8\n")
    for args, result in ([], "skipped"), (["--policy", tmp_path / "p"], "error"):
        text = run("-f", "junit", *args, stdin=healthy() + "quiet1: Linux 6.8.0\n").stdout
        assert results(junit_cases(text), "nodes")["quiet1"] == result


def test_a_comparison_with_nothing_new_does_not_call_a_failing_fleet_healthy(tmp_path):
    outputs = in_every_format(tmp_path, CLUSH, CLUSH, command=["diff"])
    assert "**Status of what is new: ok**" in outputs["markdown"]
    cases = junit_cases(outputs["junit"])
    assert not results(cases, "nodes") and "gpu-missing" in cases["nothing-new", "gpu04"].text
    figures = samples(outputs["prometheus"])
    assert figures["gpureport_diff_status"] == 0
    assert not [name for name in figures if name.startswith(("gpureport_status", "gpureport_node"))]


def test_a_failed_steps_junit_message_is_its_cause():
    log = "[node-n1] Transition FAILED: 0 -> end [Probe] - no space left\n"
    cases = junit_cases(run("-f", "junit", stdin=log).stdout)
    assert "no space left" in cases["transitions", "node-n1 0 -> end"].get("message")


def test_warnings_past_the_limit_are_counted_exactly(tmp_path):
    (tmp_path / "p").write_text(
        "ignore:\n" + "- {hosts: x1, reason: Known, expires: 2001-01-01}\n" * 130)
    outputs = in_every_format(tmp_path, "--policy", tmp_path / "p", stdin=healthy())
    assert samples(outputs["prometheus"])["gpureport_warnings"] == 130
    assert "130 warnings" in outputs["markdown"] and "- and 30 more\n" in outputs["markdown"]


def test_notices_and_warnings_are_not_lost(tmp_path):
    (tmp_path / "p").write_text("ignore:\n- {hosts: x1, reason: Known, expires: 2001-01-01}\n")
    outputs = in_every_format(tmp_path, "--policy", tmp_path / "p",
                              stdin="PLAY [all] ***\n\nTASK [Probe] ***\nchanged: [n1]\n")
    run_case = junit_cases(outputs["junit"])["run", "the run as a whole"]
    assert run_case.tag == "error" and "expired" in run_case.text
    assert "**Note:**" in outputs["markdown"] and "expired" in outputs["markdown"]
    figures = samples(outputs["prometheus"])
    assert figures["gpureport_notices"] >= 1 and figures["gpureport_warnings"] >= 1


def test_csv_holds_a_sections_values_and_leaves_unknown_empty():
    rows = csv_rows(run("-f", "csv", "-s", "fleet", stdin=healthy(cuda="")).stdout)
    assert rows == [{"nodes": "ok[1-3]", "name": H100, "gpus_per_node": "8", "vram_mib": "81559",
                     "driver": "550.54.15", "toolkit": ""}]


def test_csv_stacks_several_sections():
    rows = csv_rows(run("-f", "csv", "-s", "fleet,check-results", CLUSH).stdout)
    assert [row["section"] for row in rows] == ["fleet"] * 3 + ["check-results"] * 7
    assert (rows[0]["gpus_per_node"], rows[0]["status"]) == ("8", "")


@pytest.mark.parametrize("name", ["problems", "gpu-summary.problems"])
def test_csv_writes_the_table_that_is_asked_for(name):
    rows = csv_rows(run("-f", "csv", "--set", f"csv.table={name}", CLUSH).stdout)
    assert [(row["node"], row["kind"]) for row in rows] == [("bad01", "probe")]


def test_a_wrong_csv_table_lists_the_right_ones():
    done = run("-f", "csv", "--set", "csv.table=lems", CLUSH, exit=2)
    assert "gpu-summary.problems" in done.stderr and not done.stdout


def test_prometheus_has_the_verdict_each_node_and_the_figures_in_base_units():
    figures = samples(run("-f", "prometheus", CLUSH).stdout)
    labels = f'node="gpu04",name="{H100}",driver="535.183.01",toolkit="CUDA 12.4"'
    assert figures.items() >= {
        "gpureport_status": 3, 'gpureport_node_status{node="gpu01"}': 0,
        'gpureport_node_status{node="gpu04"}': 3, 'gpureport_nodes{status="fail"}': 2,
        'gpureport_node_finding{node="gpu04",rule="driver-drift",severity="warn",'
        'action="reconfigure"}': 1,
        f"gpureport_fleet_groups_gpus_per_node{{{labels}}}": 7,
        f"gpureport_fleet_groups_vram_bytes{{{labels}}}": 81559 << 20}.items()


def test_prometheus_has_no_sample_for_an_unknown_figure():
    text = run("-f", "prometheus", stdin="GPU INFO:\nNVIDIA GB10, [N/A], 580.95.05, 12.1\n").stdout
    assert "GB10" in text and "vram" not in text


def first_cases():
    """One report of each suite of fixtures, without its format."""
    for path in sorted(FIXTURES.glob("*/checks.json")):
        for check in json.loads(path.read_text(encoding="utf-8")):
            if "json" in check and not check.get("exit") and "-f" in check["args"]:
                at = check["args"].index("-f")
                yield pytest.param(path.parent, check["args"][:at] + check["args"][at + 2:],
                                   id=path.parent.name)
                break


@pytest.mark.parametrize("folder, args", first_cases())
def test_every_section_is_well_formed_in_every_format(tmp_path, folder, args):
    command = args[:1] if not args[0].startswith("-") and not (folder / args[0]).exists() else []
    outputs = in_every_format(tmp_path, *args[len(command):], command=command, cwd=folder)
    assert_harmless_and_well_formed(outputs)


def test_a_plugins_section_reaches_every_format_whatever_its_keys(tmp_path):
    plugin = tmp_path / "awkward.so"
    subprocess.run(["cc", "-shared", "-fPIC", f"-I{ROOT}/libgpureport/include", "-o", plugin,
                    ROOT / "tests/support/awkward_plugin.c", f"-L{BUILD}", "-lgpureport"],
                   check=True)
    outputs = in_every_format(tmp_path, "--plugin", plugin, "-s", "awkward", stdin=healthy())
    assert_harmless_and_well_formed(outputs)
    assert markdown_rows(outputs["markdown"])[1][:3] == ["ok1", "<a|b>", "-2"]
    assert results(junit_cases(outputs["junit"]), "awkward") == {
        "awkward section": "passed", "ok1 <a|b>": "passed", "ok1 <a|b> (2)": "passed"}
    assert [row["wait_ms"] for row in csv_rows(outputs["csv"])] == ["-2", "-2"]
    figures = samples(outputs["prometheus"])
    assert figures[
        'gpureport_awkward_gaugeval_wait_seconds{node="ok1",report_le="<a|b>",repeat="2"}'] == -.002
    assert sum(name.startswith("gpureport_awkward_gaugeval") for name in figures) == 2 * 11
