"""The examples and other plugins, built and run against the installed library."""
import json
import os
import re
import shutil

import pytest
import yaml
from support.installation import command
from support.program import FIXTURES, ROOT

EXAMPLES = ROOT / "examples"
RACK = EXAMPLES / "plugin/rack.log"
RELEASED = FIXTURES / "released-1.0"


@pytest.fixture(scope="module")
def plugin(installed):
    return installed.plugin(EXAMPLES / "plugin/bmc.c", "bmc.so")


@pytest.fixture
def with_plugin(installed, plugin):
    def run(*arguments, **options):
        return command(installed.program, *arguments, "--plugin", plugin, **options)
    return run


def sections_of(done):
    return json.loads(done.stdout)["sections"]


def findings_of(done):
    return [(row["rule"], row["severity"], row["nodes"])
            for row in sections_of(done)["findings"]["findings"]]


def test_an_engine_pushes_rows_and_reads_the_findings(installed):
    done = command(installed.compile(EXAMPLES / "engine/engine.c", "engine"), "json", exit=1)
    sections = json.loads(done.stdout)["sections"]
    assert sections["gpu-summary"]["totals"]["NVIDIA"] == 2
    assert [check["name"] for check in sections["check-results"]["checks"]] == ["scratch"]
    assert (sections["transitions"]["succeeded"], sections["transitions"]["failed"]) == (1, 1)
    assert "would drain gpu02 for probe-failed" in done.stderr


def test_a_plugins_attributes_get_drift_and_outliers_and_its_rule_a_place(with_plugin):
    done = with_plugin("-f", "json", RACK)
    assert findings_of(done) == [("bmc-sensor", "fail", ["gpu02"]),
                                 ("outlier", "warn", ["gpu05"]),
                                 ("config-drift", "warn", ["gpu04"])]
    assert sections_of(done)["bmc"]["nodes"][4] == {
        "node": "gpu05", "firmware": "24.01.05", "inlet_c": 34, "hottest_gpu_c": 47}
    assert [row["line"] for row in sections_of(done)["findings"]["evidence"]] == [12, 29, 22]


def test_a_plugins_attribute_is_in_facts_node_diff_and_the_policy(with_plugin, tmp_path):
    assert "bmc_firmware" in with_plugin("list", "attributes").stdout
    assert "23.09.20" in with_plugin("-s", "facts", RACK).stdout
    assert "23.09.20" in with_plugin("node", "gpu04", RACK).stdout
    (tmp_path / "later.log").write_text(RACK.read_text().replace("23.09.20", "24.01.05"))
    assert "bmc_firmware" in with_plugin("diff", RACK, tmp_path / "later.log").stdout
    assert "bmc_firmware" in with_plugin("policy", tmp_path / "later.log").stdout
    assert "config-drift" in with_plugin("history", RACK, tmp_path / "later.log").stdout


def test_a_node_that_lacks_a_plugins_lines_is_unknown_and_not_mended(with_plugin, tmp_path):
    later = tmp_path / "later.log"
    later.write_text(re.sub(r"(?m)^gpu02: [A-Z].*\n", "", RACK.read_text()))
    assert with_plugin("nodes", "--status", "unknown", later).stdout == "gpu02\n"
    episodes = sections_of(with_plugin("history", "-f", "json", RACK, later))["history"]["episodes"]
    assert [row["open"] for row in episodes if row["rule"] == "bmc-sensor"] == [True]


def test_a_plugins_number_that_keeps_getting_worse_is_in_the_history(with_plugin, tmp_path):
    logs = [tmp_path / f"{day}.log" for day in range(4)]
    for day, log in enumerate(logs):
        log.write_text(RACK.read_text().replace("| 34 degrees", f"| {25 + 3 * day} degrees"))
    declines = sections_of(with_plugin("history", "-f", "json", *logs))["history"]["declines"]
    assert [(row["node"], row["name"]) for row in declines] == [("gpu05", "inlet_c")]


def test_a_plugins_rule_is_listed_and_tuned_for_a_host_list(with_plugin, tmp_path):
    assert "One of the BMC's sensors" in with_plugin("list", "rules").stdout
    policy = tmp_path / "policy.yaml"
    for hosts, severity in ("gpu[01-02]", "warn"), ("gpu[03-06]", "fail"):
        policy.write_text(f"nodes:\n  - hosts: {hosts}\n    severity: {{bmc-sensor: warn}}\n")
        assert ("bmc-sensor", severity, ["gpu02"]) in findings_of(
            with_plugin("--policy", policy, "-f", "json", RACK))
    for name, message in ("bmc-sensors", "did you mean 'bmc-sensor'"), ("fans", "unknown rule"):
        policy.write_text(f"severity: {{{name}: warn}}\n")
        assert message in with_plugin("--policy", policy, RACK, exit=2).stderr


@pytest.mark.parametrize("name", ["text", "json", "markdown", "html", "junit", "csv", "prometheus"])
def test_a_plugin_shows_up_in_every_format(with_plugin, name):
    done = with_plugin("-s", "bmc", "-f", name, RACK)
    assert ("bmc-sensor" if name == "junit" else "23.09.20") in done.stdout.replace("\\", "")


def test_a_plugin_reaches_the_verdict_when_its_section_is_not_shown(with_plugin):
    with_plugin("-s", "fleet", "--fail-on", "fail", RACK, exit=1)


def test_a_plugins_warning_has_the_place_of_its_line(with_plugin):
    done = with_plugin(input="n1: GPU INFO:\nn1: Inlet Temp | warm | ok\n")
    assert "warning: stdin:2: this is no inlet temperature" in done.stderr


def test_lines_that_only_a_plugin_knows_survive_an_ingest(installed, with_plugin, tmp_path):
    command(installed.program, "ingest", "--db", tmp_path / "runs.db", RACK)
    assert (with_plugin("-s", "bmc", tmp_path / "runs.db").stdout ==
            with_plugin("-s", "bmc", RACK).stdout)


def test_programs_and_plugins_built_against_the_released_headers_still_work(installed):
    engine = installed.compile(RELEASED / "engine.c", "engine-1.0", "-I", RELEASED)
    assert "would drain gpu02 for probe-failed" in command(engine, exit=1).stderr

    old = [installed.program, RELEASED / "fabric.log", "-f", "json", "--plugin",
           installed.plugin(RELEASED / "infiniband.c", "infiniband.so", "-I", RELEASED)]
    done = command(*old)
    assert sections_of(done)["infiniband"]["ports"][3] == {
        "node": "gpu02", "port": "mlx5_1/1", "state": "DOWN", "gpus": 2}
    assert ("ib-port-down", "fail", ["gpu02"]) in findings_of(done)
    for setting, message in (("severty=warn", "infiniband has severity"),
                             ("severity=high", "takes warn or fail")):
        assert message in command(*old, "--set", f"infiniband.{setting}", exit=2).stderr


def test_four_built_in_sections_work_as_a_plugin(installed, tmp_path):
    names = ["gpu-summary", "check-results", "transitions", "fleet"]
    stems = [name.replace("-", "_") for name in names]
    (tmp_path / "sections").mkdir()
    for file in ("table.h", "table.c", "fleet_settings.h", "fleet_settings.c",
                 *(f"{stem}.c" for stem in stems)):
        text = (ROOT / "sections" / file).read_text()
        (tmp_path / "sections" / file).write_text(
            re.sub(rf'\.name = "({"|".join(names)})"', r'.name = "my-\1"', text))
    (tmp_path / "all.c").write_text("#include <gpureport/section.h>\n" + "".join(
        f"extern const struct gpureport_section {stem}_section;\n" for stem in stems) +
        "int gpureport_plugin_v1(gpureport *report) { return " + " || ".join(
        f"gpureport_add_section(report, &{stem}_section, 0)" for stem in stems) + "; }")
    copy = installed.plugin(tmp_path / "all.c", "all.so", "-D_GNU_SOURCE", "-I", tmp_path,
                            *(tmp_path / "sections").glob("*.c"), "-Wl,--no-as-needed", "-lm")
    ours, theirs = (command(installed.program, "--plugin", copy, EXAMPLES / "fleet/health.log",
                            "-s", ",".join(prefix + name for name in names)).stdout
                    for prefix in ("", "my-"))
    assert ours == theirs and "Summary: " in ours


def test_a_workflows_last_step_reports_on_the_engines_database(installed, tmp_path):
    workflow = shutil.copy(EXAMPLES / "workflow/report.yaml", tmp_path)
    shutil.copyfile(FIXTURES / "log-table/lab.mv.db", tmp_path / "actor-iac-logs.mv.db")
    with open(workflow) as file:
        [step] = yaml.safe_load(file)["steps"][-1]["actions"][0]["arguments"]["arguments"]
    command("sh", "-c", step, cwd=tmp_path, exit=1, env={
        "PATH": f"{installed.program.parent}:{os.environ['PATH']}",
        "H2_JAR": "/usr/share/java/h2.jar"})
    assert "Summary: 13 NVIDIA, 1 AMD" in (tmp_path / "report.txt").read_text()
    assert "gpu-fleet-report" in (tmp_path / "report.html").read_text()


@pytest.mark.parametrize("fault, status, message", [
    ("START_FAILS", 2, "START_FAILS.so: no sensor was found"),
    ("NEWER_STRUCT", 2, "upgrade the library"),
    ("TAKEN_NAME", 2, "already a section named fleet"),
    ("FEED_FAILS", 3, "the sensor log is garbled"),
    ("EMIT_FAILS", 3, "the section faulty failed"),
    ("UNKNOWN_COLUMN", 2, "no column 'colour'")])
def test_a_failing_plugin_gives_one_clear_line_and_no_report(installed, fault, status, message):
    plugin = installed.plugin(ROOT / "tests/library/faulty_plugin.c", f"{fault}.so",
                              f"-DFAULT={fault}")
    done = command(installed.program, "--plugin", plugin, RACK, exit=status)
    assert message in done.stderr and done.stderr.count("\n") == 1 and not done.stdout


@pytest.mark.parametrize("source, message", [
    ("int gpureport_plugin_v2(void *report) { return !report; }", "one for a newer libgpureport"),
    ("int gpureport_later(void *report);\n"
     "int gpureport_plugin_v1(void *report) { return gpureport_later(report); }",
     "needs a newer libgpureport")])
def test_a_plugin_that_is_too_new_says_so(installed, tmp_path, source, message):
    (tmp_path / "new.c").write_text(source)
    plugin = installed.plugin(tmp_path / "new.c", "new.so")
    assert message in command(installed.program, "--plugin", plugin, RACK, exit=2).stderr


def test_a_plugin_is_never_searched_for(installed):
    done = command(installed.program, "--plugin", "libz.so.1", FIXTURES / "engine/lab.csv", exit=2)
    assert "cannot load the plugin libz.so.1" in done.stderr and "No such file" in done.stderr
