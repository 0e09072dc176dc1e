"""The published JSON Schema describes every key of every section, on every kind of input."""
import json

import jsonschema
import pytest
from support.program import FIXTURES, ROOT, report, run


def closed(schema):
    """The schema allows for later releases' keys; this release must have none that it lacks."""
    if not isinstance(schema, dict):
        return schema
    strict = {"additionalProperties": False} if schema.get("type") == "object" else {}
    return {**{key: closed(value) for key, value in schema.items()}, **strict}


SCHEMA = json.loads((ROOT / "docs/report.schema.json").read_text())
VALIDATOR = jsonschema.Draft202012Validator(closed(SCHEMA))
EXAMPLE = [ROOT / "examples/fleet" / name
           for name in ("health.log", "slurm.txt", "dcgm.txt", "holders.csv")]


def sections():
    return [line.split()[0] for line in run("list", "sections").stdout.splitlines()
            if not line.startswith(" ")]


def assert_valid(result):
    assert [f"{list(error.path)}: {error.message[:200]}"
            for error in VALIDATOR.iter_errors(result)][:5] == []


def test_it_is_a_schema_that_can_fail():
    VALIDATOR.check_schema(SCHEMA)
    result = report(FIXTURES / "engine/lab.csv")
    result["sections"]["gpu-summary"]["gpus"][0]["count"] = "8"
    assert not VALIDATOR.is_valid(result)


@pytest.mark.parametrize("path", sorted(FIXTURES.glob("*/checks.json")),
                         ids=lambda path: path.parent.name)
def test_every_json_case(path):
    checks = [check for check in json.loads(path.read_text()) if "json" in check]
    assert checks
    for check in checks:
        assert_valid(json.loads(run(*check["args"], cwd=path.parent, exit=None).stdout))


def test_every_section_when_it_is_full():
    result = report("-s", ",".join([*sections(), "transitions:nodeGroup"]), "--job-nodes", "4",
                    "--idle-now", "--workloads", "48211", "--set", "node.name=orion-r2-14",
                    "--json-state", f"a={ROOT}/examples/fleet/state.json", *EXAMPLE)
    assert len(result["sections"]) == len(sections()) + 1
    assert_valid(result)


def test_every_section_when_it_is_empty():
    # Utilization with no samples is an error, not an empty section.
    names = [name for name in sections() if name != "utilization"]
    assert_valid(report("-s", ",".join(names), stdin="n1: %[OK] fine"))


def test_a_log_tables_report_and_lists(tmp_path):
    database = tmp_path / "runs.db"
    run("ingest", "--db", database, FIXTURES / "findings/monday.log")
    assert_valid(report(database))
    assert_valid(report("sessions", "--db", database))
    assert_valid(report("prune", "--db", database, "--session", "1", "--dry-run"))
