"""PostgreSQL as its users run it, and as it fails."""
import os
import signal
import socket
import subprocess

import pytest
from support.log_table import (LAB, backends, facts, facts_anywhere, failure, ingest,
                               ingest_at_once, load_engine_log, locked, node_log, line_count,
                               session_ids, stalled_ingest, started)
from support.postgres import PgBouncer, Postgres, psql, wait_until
from support.program import PROGRAM, run

PASSWORD = "s3cr@t/:pw"


@pytest.fixture(scope="module")
def server():
    with Postgres(tls=True) as running:
        psql(running.uri(), f"CREATE ROLE reader LOGIN PASSWORD '{PASSWORD}'")
        yield running


@pytest.fixture
def db(server):
    """Holds the lab as session 1, which the role `reader` may select."""
    uri = server.create_database()
    ingest(uri, LAB)
    psql(uri, "GRANT SELECT ON ALL TABLES IN SCHEMA public TO reader")
    return uri


def name_of(db):
    return psql(db, "SELECT current_database()")


def test_select_is_enough_to_report_and_not_to_write(server, db):
    reader = server.uri(name_of(db), "reader", PASSWORD)
    assert facts(reader) == facts(LAB)
    assert session_ids(reader, "--keep", "0", "--dry-run", command="prune") == [1]
    assert "permission denied" in failure("ingest", "--db", reader, "--run", "r", LAB)
    assert "permission denied" in failure("prune", "--db", reader, "--keep", "0")
    assert "s3cr" not in run(reader, "-f", "html").stdout + run(reader, "-f", "json").stdout


def test_the_documented_grants_are_enough_to_write(server, db, tmp_path):
    psql(db, "CREATE ROLE writer LOGIN PASSWORD 'w';"
             "GRANT SELECT, INSERT, UPDATE ON ALL TABLES IN SCHEMA public TO writer;"
             "GRANT USAGE, UPDATE ON ALL SEQUENCES IN SCHEMA public TO writer")
    assert "session 2" in ingest(server.uri(name_of(db), "writer", "w"),
                                 node_log(tmp_path, "a")).stdout


def test_libpqs_own_settings_apply(server, db, tmp_path):
    passfile, services = tmp_path / "pgpass", tmp_path / "services"
    passfile.write_text("*:*:*:reader:" + PASSWORD.replace(":", "\\:") + "\n")
    passfile.chmod(0o600)
    services.write_text(f"[logs]\nhost={server.folder}\nport={server.port}\n"
                        f"dbname={name_of(db)}\nuser=reader\n")
    files = {"PGPASSFILE": str(passfile), "PGSERVICEFILE": str(services)}
    variables = {"PGHOST": str(server.folder), "PGPORT": str(server.port), "PGUSER": "reader",
                 "PGDATABASE": name_of(db), "PGPASSWORD": PASSWORD, "PGDATESTYLE": "German"}
    assert facts("postgresql://?service=logs", env=files) == facts(LAB)
    assert facts("postgres://", env=variables) == facts(LAB)


def test_the_second_host_is_tried(server, db):
    assert facts(db.replace("host=", f"host={server.folder}/none,")) == facts(LAB)


def test_tls_checks_the_certificate(server, db):
    uri = (f"postgresql://reader@localhost:{server.port}/{name_of(db)}?hostaddr=127.0.0.1"
           f"&sslmode=verify-full&sslrootcert={server.certificate}")
    assert facts(uri, env={"PGPASSWORD": PASSWORD}) == facts(LAB)
    assert "certificate" in failure(uri.replace("localhost", "other"))


@pytest.mark.parametrize("form, cause", [
    ("reader:hunter2@/postgres?{server}", "password authentication failed"),
    ("reader@/postgres?password=hunter2&{server}", "password authentication failed"),
    ("admin:hunter2@/absent?{server}", '"absent" does not exist'),
    ("reader:hunter2@/postgres?{server}&port=1", "server is running"),
    ("reader:x@hunter2@/postgres?{server}", "%40"),
    ("reader:hunter2/x@/postgres?{server}", "%2F"),
    ("reader:hunter2%zz@/postgres?{server}", "%25"),
    ("reader:hunter2@[::1/postgres?{server}", "malformed"),
    ("reader:hunter2/postgres?host={folder}", "malformed"),
    ("reader:hunter2%40localhost/postgres?host={folder}", "malformed"),
    ("reader@/postgres&password=hunter2?{server}", "malformed"),
    ("reader@/postgres;Password=hunter2?{server}", "malformed"),
    ("localhost?PASSWORD=hunter2@x?{server}", "malformed"),
    ("/?{server}&dbname=postgresql://reader:hunter2@/postgres", "malformed"),
])
def test_a_password_is_never_printed(server, form, cause):
    uri = "postgresql://" + form.format(server=f"host={server.folder}&port={server.port}",
                                        folder=server.folder)
    for command in ([uri], ["sessions", "--db", uri], ["ingest", "--db", uri, LAB]):
        message = failure(*command)
        assert cause in message and "hunter2" not in message


@pytest.mark.parametrize("args, env", [(["--connect-timeout", "1"], {}),
                                       ([], {"PGCONNECT_TIMEOUT": "1"})])
def test_a_silent_server_is_given_up_on(args, env):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        uri = f"postgresql://127.0.0.1:{silent.getsockname()[1]}/logs"
        assert "--connect-timeout" in failure(uri, *args, env=env, timeout=8)


def test_a_statement_has_its_time_limit(db):
    with locked(db, "logs"):
        assert "--statement-timeout" in failure(db, "--statement-timeout", "1")


def test_ctrl_c_cancels_the_query(db):
    with locked(db, "logs"), started(db) as job:
        wait_until(lambda: backends(db, "wait_event = 'relation'"), "the query waits")
        job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=30)[0] == "" and job.returncode != 0
        wait_until(lambda: not backends(db, "true"), "the server drops the query")


def test_writers_and_reports_work_through_pgbouncer(server, tmp_path):
    paths = [node_log(tmp_path, f"gpu{i}") for i in range(8)]
    with PgBouncer(server) as pooler:
        pooled = pooler.uri_of(server.create_database())
        ingest_at_once(pooled, paths, "--run", "r", "--statement-timeout", "60")
        assert facts_anywhere(pooled) == facts_anywhere(*paths)
        assert psql(pooled, "SHOW statement_timeout") == "0"
        assert session_ids(pooled, "--keep", "0", command="prune") == [1]


def test_a_dropped_connection_stores_nothing(db, tmp_path):
    before = line_count(db)
    with stalled_ingest(db, tmp_path) as job:
        psql(db, f"SELECT pg_terminate_backend({backends(db, 'true')[0]})")
        assert "try again" in job.communicate(timeout=30)[1] and job.returncode == 3
    assert (line_count(db), session_ids(db)) == (before, [1])


def test_a_server_that_reports_a_full_disk_in_mid_load_stores_nothing(db, tmp_path):
    before = line_count(db)
    psql(db, "CREATE FUNCTION fill() RETURNS trigger LANGUAGE plpgsql AS "
             "'BEGIN RAISE disk_full; END';"
             "CREATE TRIGGER fill BEFORE INSERT ON logs FOR EACH ROW "
             "WHEN (NEW.message LIKE '%check5000:%') EXECUTE FUNCTION fill()")
    assert "free some space" in failure("ingest", "--db", db, node_log(tmp_path, "a", 20000))
    assert (line_count(db), session_ids(db)) == (before, [1])


def test_a_server_killed_in_mid_read_gives_no_report(server, db, tmp_path):
    psql(db, "CREATE VIEW slow AS SELECT id, session_id, timestamp, node_id, label, action_name, "
             "level, CASE id WHEN 250 THEN pg_sleep(600)::text ELSE message END AS message "
             "FROM (SELECT * FROM logs ORDER BY id) logs")
    (tmp_path / "out.txt").write_text("the last good report")
    with started(db, "--logs-table", "slow", "-o", tmp_path / "out.txt") as job:
        wait_until(lambda: backends(db, "wait_event = 'PgSleep'"), "the read is under way")
        server.stop()
        server.start()
        assert job.communicate(timeout=30)[1].count("\n") == 1 and job.returncode == 3
    assert (tmp_path / "out.txt").read_text() == "the last good report"


def test_a_database_without_an_encoding_may_hold_any_bytes(server, tmp_path):
    db = server.create_database("ENCODING SQL_ASCII TEMPLATE template0")
    load_engine_log(db, tmp_path)
    psql(db, r"UPDATE logs SET message = replace(message, 'healthy', E'caf\xe9')")
    assert "GPU caf\ufffd" in run(db).stdout


def test_a_long_wait_shows_progress_on_a_terminal(db):
    screen, terminal = os.openpty()
    with locked(db, "logs"):
        job = subprocess.Popen([PROGRAM, db], stdout=subprocess.DEVNULL, stderr=terminal)
        os.close(terminal)
        shown = b""
        while b"rows" not in shown:
            shown += os.read(screen, 100)
    assert job.wait() == 0
    os.close(screen)
