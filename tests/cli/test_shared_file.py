"""An SQLite file that one user writes and another reads, in a folder that both can write to."""
import concurrent.futures
import contextlib
import json
import os
import shutil
import sqlite3
import subprocess
import tempfile
from pathlib import Path

import pytest
from support.installation import command
from support.log_table import collected, node_log
from support.program import BUILD, PROGRAM, ROOT

OWNER, OTHER, TEAM = 61001, 61002, 61003

pytestmark = pytest.mark.skipif(os.geteuid() != 0, reason="only root can act as two users")


@pytest.fixture(scope="module")
def tools():
    """The build may lie where other users cannot reach it."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        folder.chmod(0o755)
        for path in (PROGRAM, BUILD / "libgpureport.so.1"):
            shutil.copy(path, folder)
        command("cc", "-shared", "-fPIC", "-I", ROOT / "libgpureport/include",
                ROOT / "tests/support/pausing_plugin.c", "-o", folder / "pausing.so")
        (folder / "pausing.so").chmod(0o755)
        yield folder


class Share:
    def __init__(self, tools, folder):
        self.tools, self.folder, self.db = tools, folder, folder / "runs.db"

    def start(self, user, *args):
        return subprocess.Popen(
            [self.tools / "gpureport", *map(str, args)], user=user, group=user, extra_groups=[TEAM],
            umask=0o022, cwd=self.folder, env={"LD_LIBRARY_PATH": str(self.tools)}, text=True,
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.PIPE)

    def run(self, user, *args, stdin="", exit=0):
        with self.start(user, *args) as job:
            out, errors = job.communicate(stdin, timeout=120)
        assert job.returncode == exit, errors
        return errors if exit else out

    def ingest(self, user, log, *args, **options):
        return self.run(user, "ingest", "--db", self.db, "--statement-timeout", "30", *args,
                        stdin=log, **options)

    def files(self):
        return sorted(path.name for path in self.folder.iterdir())

    @contextlib.contextmanager
    def paused_report(self, user):
        """Stands at the first row until its stdin is closed."""
        with self.start(user, "--plugin", self.tools / "pausing.so", "-f", "json", self.db) as job:
            assert job.stderr.readline() == "paused\n"
            yield job


@pytest.fixture
def share(tools):
    with tempfile.TemporaryDirectory() as name:
        os.chmod(name, 0o1777)
        made = Share(tools, Path(name))
        made.ingest(OWNER, collected("first", None))
        yield made


def checks_of(text):
    return json.loads(text)["sections"]["check-results"]["checks"]


def test_another_user_leaves_no_file(share):
    (share.folder / "link").symlink_to("runs.db")
    for args in (["runs.db"], ["link"], ["sessions", "--db", "runs.db"],
                 ["prune", "--db", "runs.db", "--keep", "0", "--dry-run"]):
        share.run(OTHER, *args)
    assert "cannot write" in share.run(OTHER, "prune", "--db", "runs.db", "--keep", "0", exit=3)
    assert "cannot write" in share.ingest(OTHER, collected("b", None), exit=3)
    assert share.files() == ["link", "runs.db"]
    assert "session 2" in share.ingest(OWNER, collected("c", None))


def test_a_group_shares_the_files_that_one_member_leaves(share):
    os.chown(share.db, OWNER, TEAM)
    share.db.chmod(0o664)
    with share.paused_report(OTHER) as job:
        share.ingest(OTHER, collected("b", None))
        job.communicate()
    assert "runs.db-wal" in share.files()
    assert "session 3" in share.ingest(OWNER, collected("c", None))


@pytest.mark.parametrize("reader, has_wal", [(OTHER, False), (OTHER, True), (OWNER, False)])
def test_a_report_blocks_no_writer_and_keeps_its_snapshot(share, tmp_path, reader, has_wal):
    share.ingest(OWNER, node_log(tmp_path, "kept", 30000).read_text())
    if has_wal:
        share.run(OWNER, "sessions", "--db", share.db)
    assert ("runs.db-wal" in share.files()) == has_wal
    with share.paused_report(reader) as job:
        share.run(OWNER, "prune", "--db", share.db, "--keep", "0", "--statement-timeout", "30")
        share.ingest(OWNER, node_log(tmp_path, "later", 60000).read_text())
        checks = checks_of(job.communicate()[0])
    assert len(checks) == 30000 and {row["node"] for row in checks} == {"kept"}
    assert len(checks_of(share.run(reader, "-f", "json", share.db))) == 60000
    share.ingest(OWNER, collected("last", None))
    assert share.files() == ["runs.db"]


def test_a_file_that_another_program_writes_in_mid_read_gives_no_report(share):
    with share.paused_report(OTHER) as job:
        with contextlib.closing(sqlite3.connect(share.db)) as other:
            other.executescript("DELETE FROM logs; PRAGMA wal_checkpoint")
        out, errors = job.communicate()
    assert (job.returncode, out) == (3, "") and "while it was read" in errors


def test_reports_and_ingests_can_race(share):
    def write():
        for i in range(40):
            share.ingest(OWNER, collected(f"a{i}", None) + collected(f"b{i}", None))

    share.ingest(OWNER, collected("a", None) + collected("b", None))
    with concurrent.futures.ThreadPoolExecutor() as pool:
        writer = pool.submit(write)
        while not writer.done():
            assert len(checks_of(share.run(OTHER, "-f", "json", share.db))) == 2
        writer.result()
    assert {path.stat().st_uid for path in share.folder.iterdir()} == {OWNER}


def test_commits_that_cannot_be_read_without_making_a_file_are_not_left_out(share):
    with share.paused_report(OTHER) as job:
        share.ingest(OWNER, collected("b", None))
        job.communicate()
    os.remove(f"{share.db}-shm")
    assert "no -shm" in share.run(OTHER, share.db, exit=3)
    assert checks_of(share.run(OWNER, "-f", "json", share.db))[0]["node"] == "b"


def test_a_file_that_another_user_left_is_named(share):
    for ending, size in [("-wal", 0), ("-shm", 32768)]:
        Path(f"{share.db}{ending}").write_bytes(bytes(size))
        os.chown(f"{share.db}{ending}", OTHER, OTHER)
    assert "runs.db-wal; another user" in share.ingest(OWNER, collected("b", None), exit=3)
