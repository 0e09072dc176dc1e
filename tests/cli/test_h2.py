"""The engine's H2 file, through H2's own tool and through its PostgreSQL-protocol server."""
import contextlib
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from support.log_table import LAB, LOG_SECTIONS, facts, failure, ingest
from support.postgres import free_port, wait_until
from support.program import FIXTURES, run, section

JAR = Path("/usr/share/java/h2.jar")
ORIGINAL = FIXTURES / "log-table" / "lab.mv.db"
JAVA = ["java", "-XX:TieredStopAtLevel=1", "-Dh2.bindAddress=127.0.0.1", "-cp", JAR]

pytestmark = pytest.mark.skipif(not (JAR.exists() and shutil.which("java")),
                                reason="needs Java and Debian's libh2-java")


@pytest.fixture
def h2(tmp_path):
    (tmp_path / "the engine's").mkdir()
    return shutil.copy(ORIGINAL, tmp_path / "the engine's" / "logs.mv.db")


def shell(url, user=""):
    return [*JAVA, "org.h2.tools.Shell", "-url", f"jdbc:h2:{url}", "-user", user, "-password", user]


@contextlib.contextmanager
def engine_holding(h2, statements):
    with subprocess.Popen(shell(f"{h2.parent}/logs;AUTO_SERVER=TRUE"), text=True,
                          stdin=subprocess.PIPE, stdout=subprocess.PIPE) as engine:
        engine.stdin.write(f"{statements}\nSELECT 'is' || 'open';\n")
        engine.stdin.flush()
        assert any("isopen" in line for line in engine.stdout)
        try:
            yield engine
        finally:
            engine.kill()


def test_the_file_gives_the_report_of_its_export_and_is_left_alone(h2, tmp_path):
    (tmp_path / "tmp").mkdir()
    found = facts(h2, "--h2-jar", JAR, *LOG_SECTIONS, env={"TMPDIR": str(tmp_path / "tmp")})
    assert found == facts(LAB, *LOG_SECTIONS)
    assert h2.read_bytes() == ORIGINAL.read_bytes()
    assert list(h2.parent.iterdir()) == [h2] and list((tmp_path / "tmp").iterdir()) == []


def test_it_is_read_while_the_engine_holds_it_and_after_a_crash(h2, tmp_path):
    with engine_holding(h2, "UPDATE sessions SET status = 'RUNNING'; CHECKPOINT SYNC;"):
        ingest(tmp_path / "runs.db", h2, "--h2-jar", JAR)
    assert facts(tmp_path / "runs.db", *LOG_SECTIONS) == facts(LAB, *LOG_SECTIONS)
    assert "still RUNNING" in run(tmp_path / "runs.db").stdout

    after_crash = h2.read_bytes()
    assert (h2.parent / "logs.lock.db").exists()
    assert run(h2, "--h2-jar", JAR, "--allow-running").stdout == run(LAB).stdout
    assert h2.read_bytes() == after_crash


def add_session(h2, started_at, check):
    subprocess.run([*shell(h2.parent / "logs"), "-sql",
                    "UPDATE sessions SET status = 'FAILED';"
                    "INSERT INTO sessions (id, status, started_at) "
                    f"VALUES (2, 'COMPLETED', {started_at});"
                    "INSERT INTO logs (id, session_id, timestamp, node_id, label, level, message) "
                    f"VALUES (999, 2, {started_at}, 'node-a', 'stdout', 'INFO', "
                    f"'[node-a] %[OK] {check}')"],
                   check=True, stdout=subprocess.DEVNULL)


def test_a_node_that_failed_only_in_node_results_fails(h2):
    subprocess.run([*shell(h2.parent / "logs"), "-sql",
                    "INSERT INTO node_results (id, session_id, node_id, status, reason) VALUES "
                    "(900, 1, 'node-lost', 'FAILED', 'SSH connection failed: No route to host')"],
                   check=True, stdout=subprocess.DEVNULL)
    found = section("findings", h2, "--h2-jar", JAR)["findings"]
    assert ("unreachable", ["lost"]) in [(row["rule"], row["nodes"]) for row in found]


def test_a_session_is_picked(h2):
    add_session(h2, "NULL", "second")
    latest, previous = (run(h2, "--h2-jar", JAR, "--session", which).stdout
                        for which in ("latest", "previous"))
    assert "second" in latest and "FAILED" not in latest
    assert "session 1 ended as FAILED" in previous and "Summary: 13 NVIDIA" in previous


def test_sessions_go_by_their_start_and_an_ingest_says_that_it_takes_one(h2, tmp_path):
    add_session(h2, "'2020-01-01 00:00:00'", "backfill")
    assert "backfill" in run(h2, "--h2-jar", JAR, "--session", "previous").stdout
    assert [row["session"] for row in section("history", h2, "--h2-jar", JAR)["runs"]] == [2, 1]
    assert "only its newest" in ingest(tmp_path / "runs.db", h2, "--h2-jar", JAR).stderr
    assert "Summary: 13 NVIDIA" in run(tmp_path / "runs.db").stdout


def test_without_a_jar_or_java_the_message_is_a_command_that_works(h2, tmp_path):
    assert "Java" in failure(h2, "--h2-jar", JAR, env={"PATH": str(tmp_path)})
    command = "java -cp" + failure(h2).split("java -cp")[1].replace("h2.jar", str(JAR), 1)
    subprocess.run(command, shell=True, check=True, cwd=tmp_path, stdout=subprocess.DEVNULL)
    assert facts(tmp_path / "logs.csv", *LOG_SECTIONS) == facts(LAB, *LOG_SECTIONS)


def test_what_cannot_be_exported_is_an_error(h2):
    assert "absent.jar" in failure(h2, "--h2-jar", "absent.jar")
    assert "session" in failure(h2, "--h2-jar", JAR, "--session", "9")
    assert "no previous" in failure(h2, "--h2-jar", JAR, "--session", "previous")
    assert "H2" in failure("sessions", "--db", h2)
    h2.write_bytes(ORIGINAL.read_bytes()[:100])
    assert "H2 could not export" in failure(h2, "--h2-jar", JAR)


def test_a_bridge_that_serves_only_the_logs_can_be_read(tmp_path):
    shutil.copy(ORIGINAL, tmp_path)
    link = (f"CREATE LINKED TABLE l('', 'jdbc:h2:{tmp_path}/lab;IFEXISTS=TRUE;ACCESS_MODE_DATA=r', "
            "'', '', 'PUBLIC', 'LOGS') READONLY; CREATE VIEW logs(id, session_id, timestamp, "
            "node_id, label, action_name, level, message, exit_code, duration_ms) "
            "AS SELECT * FROM l")
    subprocess.run([*shell(f"{tmp_path}/bridge;MODE=PostgreSQL;DATABASE_TO_LOWER=TRUE", "u"),
                    "-sql", link], check=True, stdout=subprocess.DEVNULL)
    port = free_port()

    def listens():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", port)) == 0
    with subprocess.Popen([*JAVA, "org.h2.tools.Server", "-pg", "-pgPort", str(port), "-baseDir",
                           tmp_path, "-ifExists"], stdout=subprocess.DEVNULL) as bridge:
        try:
            wait_until(listens, "H2 listens")
            uri = f"postgresql://u:u@127.0.0.1:{port}/bridge"
            assert facts(uri, *LOG_SECTIONS) == facts(LAB, *LOG_SECTIONS)
        finally:
            bridge.kill()
