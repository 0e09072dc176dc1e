"""A plugin's section walks the runs, and its findings reach the history."""
from support.log_table import collected, ingest
from support.program import ROOT, report


def test_a_plugin_sees_each_run_in_order_and_judges_old_ones(installed, tmp_path):
    plugin = installed.plugin(ROOT / "tests/library/runs_plugin.c", "runs.so")
    db = tmp_path / "runs.db"
    for day, fan in (3, "turns"), (1, "stopped"), (2, "stopped"):
        ingest(db, stdin=collected("a", f"2026-01-0{day}T00:00:00Z") + f"a: fan {fan}\n")
    assert report("--plugin", plugin, db)["sections"]["seen"]["seen"].split() == [
        "2026-01-01T00:00:00Z=1", "2026-01-02T00:00:00Z=1", "2026-01-03T00:00:00Z=0"]
    episodes = report("history", "--plugin", plugin, db)["sections"]["history"]["episodes"]
    assert [(row["rule"], row["runs"], row["open"]) for row in episodes] == [("fan", 2, False)]
