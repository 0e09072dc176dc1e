"""Nothing is dropped in silence: prefixes, headings, several shapes in a file, and subfolders."""
import itertools

import pytest
from support.fleet import labelled
from support.nodes import (ROW, collected, health, nodes, nodes_in, save, slurm, stored_and_direct,
                           text)
from support.program import FIXTURES, report, section

RULE = "-" * 15
SHAPES = {
    "clush": lambda node, lines: labelled(node, *lines),
    "clush -b": lambda node, lines: text([RULE, node, RULE, *lines]),
    "ansible": lambda node, lines: text([f"{node} | CHANGED | rc=0 >>", *lines]),
    "parallel": lambda node, lines: text(f"{node}\t{line}" for line in lines),
    "salt": lambda node, lines: text([f"{node}:", *(f"    {line}" for line in lines)]),
    "headings": lambda node, lines: text([f"== {node} ==", *lines]),
    "kubectl": lambda node, lines: text(f"[pod/{node}/probe] {line}" for line in lines),
    "engine": lambda node, lines: text(f"[node-{node}] {line}" for line in lines),
    "journal": lambda node, lines: text(f"Mar  2 10:00:01 {node} sh[7]: {line}" for line in lines),
    "srun": lambda node, lines: text(f"{node[-1]}: {line}" for line in lines),
    "compose": lambda node, lines: text(f"probe-{node[-1]}  | {line}" for line in lines),
    "plain": lambda node, lines: text(lines),
}
PREFIXES = {
    "ts": "Mar 02 10:00:01 ", "ts %.s": "1772445601.250000 ", "ts -s": "00:00:01 ",
    "Jenkins": "10:00:01  ", "pipeline": "[2026-03-02T10:00:01.250Z] ",
    "docker": "2026-03-02T10:00:01.123456789Z ", "compose": "head-1  | ",
    "compose -t": "head_1  | 2026-03-02T10:00:01.123456789Z ",
    "syslog": "Mar  2 10:00:01 head sweep[7]: ",
    "indent": "    ", "tab": "\t", "quote": "> ", "quoted twice": "> > ",
}


def sweep(shape, first):
    """Two nodes, of which the second has ECC errors."""
    return "".join(SHAPES[shape](f"gpu0{n}", collected(f"gpu0{n}", n, ecc=n - first))
                   for n in (first, first + 1))


def prefixed(prefix, log):
    return text((prefix + line).rstrip() for line in log.splitlines())


@pytest.mark.parametrize("shape", SHAPES)
def test_a_uniform_prefix_changes_nothing(shape):
    for name, prefix in PREFIXES.items():
        if (name, shape) == ("syslog", "plain"):  # then the host is a label
            continue
        assert nodes(stdin=prefixed(prefix, sweep(shape, 1))) == {
            "gpu01": "2", "gpu02": "2 ecc"}, name


@pytest.mark.parametrize("name", PREFIXES)
def test_a_prefixed_paste_may_have_words_around_it(name):
    rows = labelled("gpu01", ROW, ROW) + labelled("gpu02", "No devices were found")
    log = "Hello,\nthis is what I get:\n\n" + prefixed(PREFIXES[name], rows) + "Thanks\n"
    assert nodes(stdin=log) == {"gpu01": "2", "gpu02": "probe-failed"}


def test_a_prefix_with_a_date_says_which_output_is_newer(tmp_path):
    files = save(tmp_path, {
        f"{day}.log": prefixed(f"2026-03-02T{hour}:00:00Z ", labelled("gpu01", "GPU INFO:", *lines))
        for day, hour, lines in [("late", 11, health(1, ecc=5)), ("early", 10, health(1))]})
    assert stored_and_direct(tmp_path, *files) == {"gpu01": "2 ecc"}


@pytest.mark.parametrize("first", SHAPES)
def test_any_shape_may_follow_any_other(first):
    for second in SHAPES:
        assert nodes(stdin=sweep(first, 1) + sweep(second, 3)) == {
            "gpu01": "2", "gpu02": "2 ecc", "gpu03": "2", "gpu04": "2 ecc"}, second


@pytest.mark.parametrize("first, second", itertools.permutations(
    ["clush", "clush -b", "ansible", "parallel", "salt", "headings"], 2))
def test_bare_rows_count_once_in_each_of_two_shapes(first, second):
    log = SHAPES[first]("gpu01", [ROW] * 2) + SHAPES[second]("gpu01", [ROW] * 2)
    assert nodes(stdin=log + SHAPES[second]("gpu02", [ROW] * 2)) == {"gpu01": "2", "gpu02": "2"}


def test_a_shape_may_start_long_after_the_first_was_recognised(tmp_path):
    log = sweep("clush", 1) + labelled("gpu01", *["more"] * 999) + sweep("ansible", 3)
    assert nodes_in(tmp_path, log + sweep("clush", 5) + prefixed("> ", sweep("clush", 7))) == {
        f"gpu0{n}": "2" if n % 2 else "2 ecc" for n in range(1, 9)}


def test_slurms_listing_may_stand_before_or_after_a_sweep(tmp_path):
    log = slurm("gpu01", "gpu:4") + sweep("clush", 1) + slurm("gpu02", "gpu:4")
    assert nodes_in(tmp_path, log) == {"gpu01": "2 gpu-missing", "gpu02": "2 gpu-missing ecc"}


@pytest.mark.parametrize("heading", ["== {} ==", "### {}", "==> logs/{}.log <==", "--- {} ---",
                                     "[{}]", "Host: {}", "===== Node: ops@{} ====="])
@pytest.mark.parametrize("names", [["gpu01", "gpu02", "gpu03"], ["ada", "grace", "linus"],
                                   ["gpu1", "gpu2", "10.0.0.3"]])
def test_a_loops_headings_name_nodes(heading, names):
    outputs = [[ROW] * 4, ["", ROW, ROW, "== disks ==", "sda ok"],
               ["ssh: connect to host x port 22: No route to host"]]
    log = "".join(text([heading.format(name), *lines]) for name, lines in zip(names, outputs))
    assert nodes(stdin=log) == dict(zip(names, ["4", "2", "unreachable"]))


def test_a_node_with_nothing_under_its_heading_is_unknown(tmp_path):
    assert nodes_in(tmp_path, text(["### gpu01", ROW, "### gpu02", "### gpu03", ROW])) == {
        "gpu01": "1", "gpu02": "unknown", "gpu03": "1"}


@pytest.mark.parametrize("titles", [["gpu0", "gpu1"], ["before", "after"], ["step1", "step2"],
                                    ["H100", "A100"], ["nvidia-smi", "lspci"]])
def test_a_nodes_own_titles_name_no_node(titles):
    log = "".join(text([f"=== {title} ===", *health(1)]) for title in titles)
    assert nodes("--node", "n1", stdin=log) == {"n1": "2"}


def test_a_nodes_own_journal_stays_in_its_output():
    xid = "Mar  2 10:00:01 vm-7 kernel: NVRM: Xid (PCI:0000:17:00): 79, pid=1"
    assert nodes("--node", "n1", stdin=text([ROW, *[xid] * 9])) == {"n1": "1 xid"}
    assert nodes(stdin=SHAPES["ansible"]("n1", [ROW, xid])) == {"n1": "1 xid"}
    assert nodes(stdin=text([xid, xid.replace("vm-7", "vm-8")])).keys() == {"vm-7", "vm-8"}


def test_subfolders_are_read_once_whatever_links_to_them(tmp_path):
    save(tmp_path, {"racks/gpu01": text(health(1)), "racks/r2/deep/gpu02": text(health(2, ecc=1)),
                    "racks/.old/gpu03": text(health(3))})
    (tmp_path / "racks/r2/up").symlink_to("..")
    assert stored_and_direct(tmp_path, tmp_path / "racks") == {"gpu01": "2", "gpu02": "2 ecc"}


def test_output_before_a_sweep_is_the_files_own():
    found = report("-s", "gpu-summary", stdin=text(["GPU INFO:", ROW]) + sweep("clush", 1))
    assert [row["node"] for row in found["sections"]["gpu-summary"]["gpus"]] == [
        "gpu01", "gpu02", "stdin"]


def test_an_exporters_text_may_be_quoted():
    metrics = 'DCGM_FI_DEV_GPU_UTIL{gpu="0",UUID="GPU-1",Hostname="n1"} 40\n'
    assert [(gpu["node"], gpu["utilization"]) for gpu in section(
        "inventory", stdin=prefixed("> ", metrics))["gpus"]] == [("n1", 40)]


@pytest.mark.parametrize("heading", ["{}", "{}:"])
def test_a_bare_host_name_may_head_each_output(heading):
    log = "".join(text([heading.format(f"gpu0{n}"), *[ROW] * n]) for n in (1, 2))
    assert nodes(stdin=log) == {"gpu01": "1", "gpu02": "2"}


def test_ssh_names_the_nodes_that_a_loop_of_collectors_missed(tmp_path):
    log = text(["ssh: connect to host n1 port 22: No route to host", *collected("n2", 2),
                "ssh: Could not resolve hostname n3: Name or service not known"])
    assert nodes_in(tmp_path, log) == {"n1": "unreachable", "n2": "2", "n3": "unreachable"}


@pytest.mark.parametrize("line, said", [("No devices were found", "probe-failed"),
                                        ("[1.000000] NVRM: Xid (PCI:0000:17:00): 79, x", "xid")])
def test_one_unlabelled_fault_after_a_sweep_is_kept(line, said):
    assert said in nodes(stdin=sweep("clush", 1) + text([line]))["stdin"]


@pytest.mark.parametrize("name", ["engine/eight.csv", "engine/lab.store.log",
                                  "engine-runs/sub-workflow.search.log",
                                  "fan-out/ansible-playbook-json.log", "fan-out/gitlab-job.log"])
def test_a_sweep_may_stand_before_or_after_a_stored_or_ci_log(name):
    log, more = (FIXTURES / name).read_text(), labelled("x1", "GPU INFO:", "No devices were found")
    assert nodes(stdin=log + more) == nodes(stdin=more + log) == {
        **nodes(stdin=log), "x1": "probe-failed"}


@pytest.mark.parametrize("shape", ["clush -b", "headings", "plain"])
@pytest.mark.parametrize("name", ["engine/eight.csv", "engine/lab.store.log",
                                  "engine-runs/sub-workflow.search.log",
                                  "fan-out/ansible-playbook-logpath.log"])
def test_a_stored_log_ends_the_block_before_it(tmp_path, shape, name):
    blocks = "".join(SHAPES[shape](f"x{n}", [*collected(f"x{n}", n), *["more"] * 300])
                     for n in (1, 2))
    apart = nodes(*save(tmp_path, {"blocks.log": blocks}), FIXTURES / name)
    assert nodes(stdin=blocks + (FIXTURES / name).read_text()) == apart
    assert apart["x2"].startswith("2") and len(apart) > 2


@pytest.mark.parametrize("shape", ["clush -b", "headings"])
@pytest.mark.parametrize("line", ["2026-03-02T10:00:01Z INFO system started", "node_id,message",
                                  "[2026-03-02T10:00:01+00:00] WARN [cli] slow"])
def test_a_nodes_own_log_is_not_the_engines(shape, line):
    log = "".join(SHAPES[shape](f"x{n}", ["GPU INFO:", line, ROW]) for n in (1, 2))
    assert nodes(stdin=log) == {"x1": "1", "x2": "1"}


@pytest.mark.parametrize("shape", ["clush -b", "ansible"])
@pytest.mark.parametrize("heading", ["Hostname: ip-10-0-0-{}", "Server: nfs01",
                                     "== ip-10-0-0-{} ==", "### Host: ip-10-0-0-{}"])
def test_a_heading_that_a_nodes_script_printed_names_no_other_node(shape, heading):
    log = "".join(SHAPES[shape](f"gpu0{n}", ["Mon Mar  2 10:00:01", heading.format(n), ROW, ROW,
                                             heading.format(n), *health(n, ecc=n - 1)])
                  for n in (1, 2))
    assert nodes(stdin=log) == {"gpu01": "2", "gpu02": "2 ecc"}


def test_an_engines_failure_counts_with_no_row_of_a_node():
    rows = text(["2026-03-02T10:00:01Z INFO cli Creating node actors for group: all",
                 "2026-03-02T10:00:02Z ERROR cli Workflow failed: no inventory"])
    for log in (rows, sweep("clush", 1) + rows, sweep("clush -b", 1) + rows):
        assert "step-failed" in [row["rule"] for row in section("findings", stdin=log)["findings"]]


def test_a_journal_of_other_nodes_ends_the_block_before_it(tmp_path):
    log = (f"== gpu01 ==\n{ROW}\n== gpu02 ==\n{ROW}\nDec 30 10:00:00 gpu03 probe[7]: {ROW}\n"
           "Dec 30 10:00:01 gpu03 kernel: NVRM: Xid (PCI:0000:1a:00): 79, pid=1\n")
    assert nodes_in(tmp_path, log) == {"gpu01": "1", "gpu02": "1", "gpu03": "1 xid"}
