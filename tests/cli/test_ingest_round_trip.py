"""For every input in fixtures/: the report from the stored session is the report from the input."""
import json

import pytest
from support.log_table import facts, ingest
from support.postgres import Postgres
from support.program import FIXTURES

FLAGS_OF_AN_INPUT = ("--node", "--input-format", "--h2-jar")
SWITCHES = ("--allow-running",)


def split(folder, args):
    """A case's arguments as those that say what to read, and those that say what to report."""
    reading, reporting, rest = [], [], list(args)
    while rest:
        word = rest.pop(0)
        if word in ("-f", "--format"):
            rest.pop(0)
        elif word.startswith("-") and word not in SWITCHES and "=" not in word:
            is_for_input = word in (*FLAGS_OF_AN_INPUT, "--session")
            (reading if is_for_input else reporting).extend([word, rest.pop(0)])
        else:
            (reading if (folder / word).exists() else reporting).append(word)
    return reading, reporting


def cases():
    seen = set()
    for path in sorted(FIXTURES.glob("*/checks.json")):
        for check in json.loads(path.read_text(encoding="utf-8")):
            if check.get("exit", 0) or check["args"][0] in ("diff", "list", "sessions", "prune"):
                continue
            reading, reporting = split(path.parent, check["args"])
            if (path, *reading) not in seen:
                seen.add((path, *reading))
                yield pytest.param(path.parent, reading, reporting,
                                   id=f"{path.parent.name}/{check['name']}")


@pytest.fixture(scope="module")
def postgres():
    with Postgres() as server:
        yield server.create_database()


@pytest.mark.parametrize("folder, reading, reporting", cases())
def test_ingest_then_report_equals_report(postgres, tmp_path, folder, reading, reporting):
    """Each case has tables of its own, since utilization would read the earlier sessions too."""
    direct = facts(*reporting, *reading, cwd=folder)
    for db in ([tmp_path / "runs.db"], [postgres, "--schema", tmp_path.name]):
        ingest(*db, *reading, cwd=folder)
        assert facts(*reporting, *db, cwd=folder) == direct
