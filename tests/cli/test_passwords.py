"""No spelling of a location, wherever it is typed, gets its password printed."""
import re

import pytest
from support.log_table import LAB
from support.program import run

SECRET = "hunter2"
# None of these is a location that gpureport connects to.
SPELLINGS = [spelling.replace("PW", SECRET) for spelling in [
    "postgresql+psycopg2://me:PW@db/logs", "POSTGRESQL://me:PW@db/logs", " postgres://me:PW@db",
    "jdbc:postgresql://db/logs?user=me&password=PW", "postgresql:/me:PW@db/logs",
    "host=db password=PW", "port=5432 password = 'a PW'", "Server=db;Uid=me;Pwd=PW",
    "Host=db;Password=PW", "me:PW@db:5432/logs", "HTTP://me:PW@prometheus:9090",
    "mysql://me:a/b@PW@db/logs", "jdbc:oracle:thin:me/PW@db:1521",
]]


def refused(*args, cwd):
    done = run(*args, exit=None, cwd=cwd)
    assert done.returncode in (2, 3) and done.stderr, args
    assert SECRET not in (done.stdout + done.stderr).lower(), args
    assert list(cwd.iterdir()) == []


@pytest.mark.parametrize("location", SPELLINGS)
def test_a_location_that_is_not_ours_is_refused_unprinted(tmp_path, location):
    for args in ([location], ["--db", location], ["diff", location], ["diff", LAB, location],
                 ["sessions", location], ["prune", "--keep", "1", "--db", location],
                 ["ingest", "--db", location, LAB], ["ingest", "--db", location, "."],
                 ["ingest", "--db", "runs.db", location], ["--prometheus", location],
                 ["help", location], ["collect", location], ["list", location],
                 [f"--database={location}"], [f"--db {location}"], ["--set", location],
                 ["--set", f"policy={location}", LAB], ["--title", f"Runs of {location}", LAB],
                 ["--json-state", f"a={location}", LAB]):
        refused(*args, cwd=tmp_path)


@pytest.mark.parametrize("command", ["report", "diff", "cluster", "ingest", "prune"])
def test_no_other_flag_takes_one(tmp_path, command):
    flags = set(re.findall(r"^ +(?:-\w, )?(--[\w-]+) \S", run(command, "--help").stdout, re.M))
    assert len(flags) > 15
    for flag in flags - {"--db", "--prometheus"}:
        refused(command, flag, f"postgresql://me:{SECRET}@db/logs", LAB, cwd=tmp_path)


@pytest.mark.parametrize("rest", ["me:a@PW@127.0.0.1", "me:1/PW@127.0.0.1", "me:a@PW/b@127.0.0.1",
                                  "me:PW", "127.0.0.1/;password=PW", "127.0.0.1?password=PW"])
def test_a_prometheus_url_that_could_be_misread_is_not_tried(rest):
    done = run("--prometheus", "http://" + rest.replace("PW", SECRET), exit=2)
    assert SECRET not in done.stderr


def test_text_and_files_that_only_look_like_one_are_left_alone(tmp_path):
    title = "Owner: ops@example.org, 10:00 @ https://wiki.example:8443/gpus"
    (tmp_path / "10:00@rack1.csv").write_bytes(LAB.read_bytes())
    assert title in run("--title", title, "-f", "html", tmp_path / "10:00@rack1.csv").stdout
