"""No output replaces anything that is read, or lies in an input folder."""
import os
import subprocess

import pytest
from support.log_table import ingest, node_log
from support.program import PROGRAM, run


@pytest.fixture
def folder(tmp_path):
    """A folder of inputs, with links that lead into it and out of it."""
    for name in ("logs/rack/deep", "outside", "linked"):
        (tmp_path / name).mkdir(parents=True)
    node_log(tmp_path / "logs", "a")
    node_log(tmp_path, "fleet")
    for name in ("kept.txt", "outside/b.txt", "outside/c.txt"):
        (tmp_path / name).write_text("%a: [OK] kept")
    for link, target in [("soft.txt", "kept.txt"), ("door", "logs/rack"), ("in.txt", "logs/a.log"),
                         ("logs/b.txt", "../outside/b.txt"), ("logs/rack/more", "../../linked"),
                         ("logs/rack/loop", ".."), ("outside/unborn.txt", "../logs/new.txt")]:
        (tmp_path / link).symlink_to(target)
    os.link(tmp_path / "kept.txt", tmp_path / "hard.txt")
    return tmp_path


def contents(folder):
    return {os.path.join(path, name): (folder / path / name).read_bytes()
            for path, _, names in os.walk(folder) for name in names
            if (folder / path / name).exists()}


def refusal(folder, *args):
    before = contents(folder)
    message = run(*args, exit=2, cwd=folder).stderr
    assert contents(folder) == before
    return message


@pytest.mark.parametrize("reading", [
    ["kept.txt"], ["--db", "kept.txt"], ["--json-state", "actor=kept.txt"],
    *([f"--{flag}", "kept.txt"] for flag in (
        "pools", "departments", "policy", "workflow", "h2-jar", "prometheus-token-file",
        "prometheus-ca")),
    *(["--set", f"{key}=kept.txt"] for key in (
        "policy", "workflow", "utilization.pools", "utilization.departments")),
], ids=" ".join)
def test_a_file_that_is_read_is_not_replaced(folder, reading):
    for writing in (["-o", "kept.txt"], ["-o", "soft.txt"], ["-o", "logs/../hard.txt"],
                    ["-o", "a.html", "--stylesheet", "kept.txt"]):
        assert "kept.txt is an input" in refusal(folder, "fleet.log", *reading, *writing)


def test_nor_is_a_plugin_or_what_it_may_read(folder):
    for reading in (["--plugin", "kept.txt"], ["--plugin", "a.so", "--set", "a.limits=kept.txt"]):
        assert "is an input" in refusal(folder, "ingest", "--db", "kept.txt", *reading, "fleet.log")


def test_nor_is_stdin(folder):
    with open(folder / "kept.txt") as stdin:
        done = subprocess.run([PROGRAM, "-o", folder / "soft.txt"], stdin=stdin,
                              capture_output=True)
    assert done.returncode == 2 and (folder / "kept.txt").read_text() == "%a: [OK] kept"


def test_nor_is_any_part_of_a_database(folder):
    ingest(folder / "runs.db", folder / "fleet.log")
    (folder / "new-journal").write_text("%a: [OK] kept")
    for args in (["sessions", "runs.db", "-f", "json", "-o", "runs.db"],
                 ["prune", "--db", "runs.db", "--keep", "0", "-f", "json", "-o", "runs.db"],
                 ["diff", "runs.db", "-f", "json", "-o", "runs.db-wal"],
                 ["ingest", "--db", "runs.db", "./runs.db"],
                 ["ingest", "--db", "new", "new-journal"]):
        assert "is an input" in refusal(folder, *args)


@pytest.mark.parametrize("output", [
    "logs/a.log", "logs/new.txt", "logs/rack/deep/new.txt", "door/new.txt", "in.txt", "logs/b.txt",
    "outside/b.txt", "linked/new.txt", "outside/unborn.txt"])
def test_no_output_is_part_of_an_input_folder(folder, output):
    for args in (["-o", output], ["ingest", "--db", output]):
        assert "input folder logs" in refusal(folder, *args, "logs")


def test_an_output_beside_the_inputs_is_written(folder):
    for output in ("logs.txt", "outside/c.txt", "kept.txt"):
        run("logs", "--set", f"title={output}", "-o", output, cwd=folder)
        assert output.upper() in (folder / output).read_text()
