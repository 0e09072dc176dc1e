"""A coordinator whose logs table lies on two other servers, set up by the scripts in sql/."""
import contextlib

import pytest
from support import make_log
from support.log_table import (NO_PLACES, facts, facts_anywhere, failure, ingest, ingest_at_once,
                               node_log, sessions)
from support.postgres import SUPERUSER, Postgres, psql
from support.program import ROOT, report, run


@pytest.fixture(scope="module")
def servers():
    with contextlib.ExitStack() as stack:
        yield [stack.enter_context(Postgres()) for _ in range(3)]


@pytest.fixture
def cluster(servers):
    """The URIs of the coordinator and of its shards."""
    db, *shards = [server.create_database() for server in servers]
    for number, (server, shard) in enumerate(zip(servers[1:], shards)):
        psql(shard, "", "-f", ROOT / "sql/shard.sql")
        values = {"shards": 2, "shard": number, "host": server.folder, "port": server.port,
                  "dbname": psql(shard, "SELECT current_database()"), "user": SUPERUSER}
        psql(db, "", "-f", ROOT / "sql/coordinator.sql",
             *(f"--set={name}={value}" for name, value in values.items()))
    return db, shards


@pytest.fixture
def logs(tmp_path):
    return [node_log(tmp_path, f"gpu{i}") for i in range(8)]


def rows_on(shards):
    return [int(psql(shard, f"SELECT count(*) FROM logs_shard WHERE {NO_PLACES}"))
            for shard in shards]


def test_two_shards_give_the_report_of_one_server(servers, cluster, tmp_path):
    db, shards = cluster
    single, log = servers[0].create_database(), tmp_path / "fleet.csv"
    truth = make_log.write(make_log.Session(50, 1, 3, False, False), "csv", log)
    ingest(db, log)
    ingest(single, log)
    assert facts(db) == facts(single) == facts(log)
    assert sessions(db) == sessions(single)
    assert min(rows_on(shards)) > 0 and sum(rows_on(shards)) == truth["rows"]
    run("prune", "--db", db, "--keep", "0")
    assert rows_on(shards) == [0, 0]


def test_writers_join_one_run_across_shards(cluster, logs):
    ingest_at_once(cluster[0], logs, "--run", "r")
    assert facts_anywhere(cluster[0]) == facts_anywhere(*logs)


def test_a_shard_that_is_down_is_an_error(servers, cluster, logs):
    db, shards = cluster
    ingest(db, *logs)
    servers[2].stop()
    try:
        assert "gpureport_shard_1" in failure(db)
        assert "gpureport_shard_1" in failure("ingest", "--db", db, "--run", "r", *logs)
    finally:
        servers[2].start()
    assert sum(rows_on(shards)) == 8 and len(sessions(db)) == 1


def test_a_shard_that_lost_rows_makes_the_run_incomplete(cluster, logs):
    db, shards = cluster
    ingest(db, *logs)
    psql(shards[0], "TRUNCATE logs_shard")
    assert "incomplete" in run(db, "--fail-on", "fail", exit=1).stdout
    assert sessions(db)[0]["state"] == "INCOMPLETE"


def test_an_ingest_that_one_shard_committed_is_incomplete_until_sent_again(cluster, logs):
    db, shards = cluster
    ingest(db, "--run", "r", logs[0])
    for shard in shards:  # Whichever commits last fails after the other has committed.
        psql(shard, "CREATE FUNCTION refuse() RETURNS trigger LANGUAGE plpgsql AS "
                    "'BEGIN RAISE disk_full; END';"
                    "CREATE CONSTRAINT TRIGGER refuse AFTER INSERT ON logs_shard INITIALLY "
                    "DEFERRED FOR EACH ROW EXECUTE FUNCTION refuse()")
        failure("ingest", "--db", db, "--run", "r", *logs)
        psql(shard, "DROP TRIGGER refuse ON logs_shard")
    assert sum(rows_on(shards)) > 1
    assert facts(db, "-s", "gpu-summary") == ("unknown", facts(logs[0], "-s", "gpu-summary")[1])

    ingest(db, "--run", "r", *logs)
    assert facts(db) == facts(*logs)
    assert "no finished ingest" in report(db)["warnings"][0]["message"]
