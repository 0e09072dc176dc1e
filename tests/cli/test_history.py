"""The history of a fleet, from files and from log tables."""
import csv
import gzip
import os
import random
import signal
import threading

import pytest
from support.fleet import healthy, labelled, nvidia, queried
from support.log_table import LAB, failure, ingest, load_engine_log, sql, started
from support.program import report, run
from support.sweeps import Fleet, night

ECC = "ecc.errors.uncorrected.volatile.total"
XID = "[{:12.6f}] NVRM: Xid (PCI:0000:3a:00): 79, pid=1, GPU has fallen off the bus."


def history(*args, **options):
    return report("history", *args, **options)["sections"]["history"]


def spans(*args, **options):
    """Each episode as node, rule, its first and last day, its runs, and whether it is open."""
    return sorted((row["node"], row["rule"], int(row["first"][8:10]), int(row["last"][8:10]),
                   row["runs"], row["open"]) for row in history(*args, **options)["episodes"])


def dated(day, log):
    """Gives each node of the log the collector's time."""
    nodes = dict.fromkeys(line.split(":")[0] for line in log.splitlines() if "ssh:" not in line)
    return "".join(labelled(node, f"GPUREPORT_TIME: {night(day - 1)}") for node in nodes) + log


def write_days(folder, *logs):
    paths = [folder / f"night-{day}.log" for day in range(1, len(logs) + 1)]
    for day, (path, log) in enumerate(zip(paths, logs), 1):
        path.write_text(dated(day, log))
    return paths


def down(node):
    return labelled(node, f"ssh: connect to host {node} port 22: No route to host")


def check(node, tag, name="disk"):
    return labelled(node, f"%{name}: [{tag}] root")


@pytest.fixture(scope="module")
def fleet(tmp_path_factory):
    fleet, folder = Fleet(12, 20, 7), tmp_path_factory.mktemp("sweeps")
    fleet.logs = [folder / f"{number}.log" for number in range(fleet.runs)]
    for number, path in enumerate(fleet.logs):
        path.write_text(fleet.sweep(number))
    random.Random(3).shuffle(fleet.logs)
    return fleet


def test_sweeps_in_any_order_give_the_planted_episodes_from_files_and_tables(fleet, db):
    direct = history(*fleet.logs)
    assert sorted(tuple(row[key] for key in ("node", "rule", "first", "last", "runs"))
                  for row in direct["episodes"]) == fleet.episodes()
    for log in fleet.logs:
        ingest(db, log)
    stored = history(db)
    assert [row["time"] for row in stored.pop("runs")] == [
        row["time"] for row in direct.pop("runs")]
    assert stored == direct


def test_the_repeat_offender_comes_first_with_its_strip(fleet):
    found = history(fleet.logs[0].parent)
    assert found["nodes"][0] == {
        "node": fleet.at["flap"], "strip": "..xx...xx...xx......", "runs": 20, "failed_runs": 6,
        "availability": 70, "episodes": 3, "flapping": True, "rules": ["unreachable"]}
    assert [(row["node"], row["subject"], row["increase"]) for row in found["counters"]] == [
        (fleet.at["ecc"], "gpu5", 12)]
    assert found["declines"] == []
    assert [found["runs"][2][key] for key in ("nodes", "ok", "warn", "fail")] == [12, 8, 3, 1]


def test_a_card_is_traced_and_called_out_where_it_turns_up(fleet):
    card, sick, spare = fleet.sick_card, fleet.at["ecc"], fleet.at["spare"]
    found = history("--gpu", card.uuid[4:].upper(), *fleet.logs)
    assert [(row["node"], row["index"], row["first"], row["last"], row["rules"], row["failed_in"])
            for row in found["gpus"]] == [(sick, 5, night(0), night(10), ["ecc"], None),
                                          (spare, 2, night(13), night(19), [], sick)]
    text = run("history", "--gpu", card.serial, *fleet.logs).stdout
    assert f"GPU {card.serial} failed in {sick} (ecc," in text and f"up in {spare} on" in text
    assert "'404'" in failure("history", "--gpu", "404", fleet.logs[0])


def test_since_until_and_nodelist_choose(fleet):
    flap = fleet.at["flap"]
    found = history("--since", "2026-09-03", "--until", "2026-09-08", "--nodelist", flap,
                    *fleet.logs)
    assert [(row["node"], row["strip"]) for row in found["nodes"]] == [(flap, "xx...x")]
    assert "--since" in failure("history", "--since", "2030-01-01", *fleet.logs)


@pytest.mark.parametrize("bad, gap, good", [
    (queried("a", ECC, 3), nvidia("a", 1), queried("a", ECC, 0)),
    (queried("a", ECC, 3), nvidia("b", 1), queried("a", ECC, 0)),
    (check("a", "FAIL"), check("a", "OK", "nfs"), check("a", "OK")),
    (check("a", "FAIL"), check("a", "SKIP"), check("a", "OK")),
    (nvidia("a", driver="535.54.03") + healthy(), nvidia("a", driver="535.54.03"),
     nvidia("a") + healthy()),
    ("".join(queried(node, "vbios_version", "96.00.0" + vbios)
             for node, vbios in zip("abc", "122")),
     "".join(nvidia(node, 1) for node in "abc"),
     "".join(queried(node, "vbios_version", "96.00.02") for node in "abc")),
], ids=["area", "node", "check", "skipped", "peers", "setting"])
def test_a_run_that_could_not_show_a_fault_is_a_gap_and_no_recovery(tmp_path, bad, gap, good):
    paths = write_days(tmp_path, bad, gap, bad, gap, good, bad)
    assert [span[2:] for span in spans(*paths[:4])] == [(1, 3, 2, True)]
    assert [span[2:] for span in spans(*paths)] == [(1, 3, 2, False), (6, 6, 1, True)]


def test_an_outage_does_not_end_a_fault(tmp_path):
    bad = queried("a", ECC, 3) + nvidia("b", 1)
    assert spans(*write_days(tmp_path, bad, down("a") + nvidia("b", 1), bad)) == [
        ("a", "ecc", 1, 3, 2, True), ("a", "unreachable", 2, 2, 1, False)]


def test_a_kernel_line_that_sweeps_repeat_is_one_event(tmp_path):
    once, again = (nvidia("a", 1) + labelled("a", XID.format(time)) for time in (5.5, 99.25))
    clean = nvidia("a", 1) + labelled("a", "[    0.000000] Linux version 6.1.0")
    paths = write_days(tmp_path, once, once, clean, once, again, clean, again.replace("99.", "7."))
    assert [(row["first"], row["runs"], row["events"]) for row in history(*paths)["episodes"]] == [
        (night(6), 1, 1), (night(0), 4, 2)]


def test_racks_do_not_miss_each_other_but_a_rack_misses_its_own(tmp_path):
    def rack(*nodes):
        return "".join(check(node, "FAIL" if node == "a3" else "OK") for node in nodes)
    one, two = ("a1", "a2", "a3"), ("b1", "b2", "b3")
    paths = write_days(tmp_path, rack(*one), rack(*two[:2]), rack(*one), rack(*two))
    whole = report("history", "--expect-nodes", "a[1-3],b[1-3]", *paths)
    assert {row["node"]: (row["strip"], *row["rules"])
            for row in whole["sections"]["history"]["nodes"]} == {
        "a3": ("x-x-", "check-failed"), "b3": ("-x-.", "no-data")}
    rows = report("--history", "--expect-nodes", "a[1-3],b[1-3]", *paths)["sections"]["findings"]
    assert [(row["nodes"], row["since"]) for row in rows["findings"]] == [(["a3"], night(0))]
    assert whole["status"] == "fail"


def test_workflows_do_not_miss_each_others_nodes(db):
    for day, (workflow, nodes) in enumerate([("health", "abc"), ("burn", "ab")] * 2, 1):
        ingest(db, "--workflow-name", workflow,
               stdin=dated(day, "".join(check(node, "OK") for node in nodes)))
    assert spans("--expect-nodes", "a,b,c", db) == []
    assert len(history("--workflow-name", "burn", db)["runs"]) == 2


def test_todays_policy_judges_old_runs_even_from_a_pipe(tmp_path):
    for day in 1, 2:
        ingest(tmp_path / "runs.db", stdin=dated(day, nvidia("a", 4)))
    policy = "{version: 1, nodes: [{hosts: a, gpus: 8}]}"
    assert spans("--policy", "/dev/stdin", tmp_path / "runs.db", stdin=policy) == [
        ("a", "gpu-missing", 1, 2, 2, True)]


def test_a_decline_is_told_from_scatter(tmp_path):
    rates = {"falls": [480, 478, 470, 455, 440, 431, 420],
             "calm": [480, 476, 483, 479, 474, 481, 477],
             "noisy": [500, 400, 480, 330, 390, 320, 380], "rises": range(400, 470, 10)}
    paths = write_days(tmp_path, *("".join(labelled(node, f"%busbw = {values[day]} GB/s")
                                           for node, values in rates.items()) for day in range(7)))
    assert [(row["node"], row["from"], row["to"]) for row in history(*paths)["declines"]] == [
        ("falls", 478, 431)]


def test_a_counter_that_starts_again_has_not_fallen(tmp_path):
    paths = write_days(tmp_path, *(queried("a", "ecc.errors.corrected.volatile.total", rising, once)
                                   for rising, once in zip([4, 9, 0, 2], [0, 7, 7, 7])))
    assert [(row["subject"], row["increase"], row["rises"]) for row in history(*paths)["counters"]
            ] == [("gpu0", 7, 2)]


def test_a_run_that_cannot_be_read_is_a_gap_with_a_warning(tmp_path):
    paths = write_days(tmp_path, *[check("a", "WARN")] * 4)
    paths[1].write_bytes(gzip.compress(paths[1].read_bytes())[:-12])
    paths[3].write_text("nothing of ours\n")
    whole = report("history", *paths)
    assert not whole["complete"] and whole["sections"]["history"]["episodes"][0]["runs"] == 2
    assert sorted(row["source"] for row in whole["warnings"]) == [str(paths[1]), str(paths[3])]
    run("history", "--fail-on", "fail", *paths, exit=1)
    assert "no run can be read" in failure("history", paths[3])


def test_a_session_that_lost_its_rows_is_a_gap(db):
    for day in 1, 2, 3:
        ingest(db, stdin=dated(day, check("a", "WARN") + check("b", "OK")))
    sql(db, "DELETE FROM logs WHERE session_id = 2 AND node_id = 'node-a'")
    whole = report("history", db)
    assert not whole["complete"] and "session 2" in whole["warnings"][0]["message"]
    assert spans(db) == [("a", "check-failed", 1, 3, 2, True)]


def test_runs_with_no_time_stay_as_given_and_the_report_says_so(tmp_path):
    for name, tag in zip("cab", ["FAIL", "FAIL", "OK"]):
        (tmp_path / name).write_text(f"%disk: [{tag}] root, {name}\n")
        ingest(tmp_path / "runs.db", "--node", "node", tmp_path / name)
    for inputs in "cab", ["runs.db"]:
        done = run("history", *inputs, cwd=tmp_path)
        assert " xx. " in done.stdout and "3 of the 3 runs have no time" in done.stdout


def test_pipes_take_their_place_in_time(tmp_path):
    paths = write_days(tmp_path, check("a", "FAIL"), check("a", "OK"), check("a", "FAIL"))
    os.mkfifo(tmp_path / "pipe")
    threading.Thread(target=(tmp_path / "pipe").write_text, args=[paths[0].read_text()]).start()
    assert spans(paths[1], "-", tmp_path / "pipe", stdin=paths[2].read_text()) == spans(*paths)


def test_a_folder_of_nodes_is_one_run(tmp_path):
    for node in "gpu1", "gpu2":
        (tmp_path / node).write_text(f"GPUREPORT_TIME: {night(0)}\n%[OK] fine\n")
    assert [row["nodes"] for row in history(tmp_path)["runs"]] == [2]


def test_the_engines_tables_and_exports_have_a_history(db, tmp_path):
    load_engine_log(db, tmp_path)
    columns = "node_id, label, action_name, level, message"
    sql(db, "INSERT INTO sessions (id, started_at, workflow_name, status) SELECT 2, "
            "'2026-01-31 10:00:00', workflow_name, status FROM sessions;"
            f"INSERT INTO logs (id, session_id, timestamp, {columns}) "
            f"SELECT id + 1000, 2, '2026-01-31 10:00:00', {columns} FROM logs")
    with LAB.open(newline="") as file, (tmp_path / "two.csv").open("w", newline="") as export:
        rows = list(csv.reader(file))
        csv.writer(export).writerows(
            rows + [[int(row[0]) + 1000, 2, "2026-01-31 10:00:00", *row[3:]] for row in rows[1:]])
    assert {span[2:] for span in spans(db)} == {(30, 31, 2, True)}
    assert spans(tmp_path / "two.csv") == spans(db)


def test_a_node_has_its_history_and_a_finding_its_age(tmp_path):
    db = tmp_path / "runs.db"
    for day, tags in enumerate(["OK OK", "FAIL OK", "FAIL FAIL"], 1):
        ingest(db, stdin=dated(day, "".join(map(check, "ab", tags.split()))))
    assert report("node", "a", db)["sections"]["node"]["history"]["nodes"][0]["strip"] == ".xx"
    assert "Since 2026-09-02T02:00:00Z; new on b" in run("--history", db).stdout
    assert "\n      New\n" in run("--history", "--session", "2", db).stdout
    assert "Since" not in run(db).stdout
    ingest(db, stdin=dated(4, check("other", "OK")))
    assert "--session 3" in report("node", "a", db)["sections"]["node"]["reason"]


def test_ctrl_c_ends_a_walk_with_no_report(tmp_path):
    first, = write_days(tmp_path, check("a", "OK"))
    os.mkfifo(tmp_path / "pipe")
    with started("history", first, tmp_path / "pipe") as job:
        with (tmp_path / "pipe").open("w"):
            job.send_signal(signal.SIGINT)
        assert job.communicate(timeout=30) == ("", "gpureport: interrupted\n")


def test_quiet_for_spares_the_alert_what_the_node_had_lately(tmp_path):
    db = tmp_path / "runs.db"
    for day, tags in [(1, "FAIL FAIL OK"), (6, "FAIL OK WARN"), (9, "OK OK OK"),
                      (10, "FAIL FAIL FAIL")]:
        ingest(db, stdin=dated(day, "".join(map(check, "abc", tags.split()))))

    def new_and_recurring(*args):
        changes = report("diff", db, *args)["sections"]["changes"]
        return [[node for row in changes[key] for node in row["nodes"]]
                for key in ("new_findings", "recurring_findings")]
    assert new_and_recurring() == [["a", "b", "c"], []]
    assert new_and_recurring("--quiet-for", "7d") == [["b", "c"], ["a"]]
    run("diff", db, "--quiet-for", "2w", "--nodelist", "a,b", "--fail-on", "warn")
    assert "7d" in failure("diff", db, "--quiet-for", "soon", exit=2)
    assert "log table" in failure("diff", "--quiet-for", "7d", LAB, LAB, exit=2)


def test_only_the_gpu_that_had_a_fault_can_show_it_gone(tmp_path):
    logs = [queried("n1", ECC, *cells) for cells in (["0", "4"], ["0", "[N/A]"], ["0", "0"])]
    assert spans(*write_days(tmp_path, *logs[:2])) == [("n1", "ecc", 1, 1, 1, True)]
    assert spans(*write_days(tmp_path, *logs)) == [("n1", "ecc", 1, 1, 1, False)]


def test_a_fault_on_another_gpu_is_new(db):
    for day, cells in enumerate((["4", "0"], ["0", "0"], ["0", "4"]), 1):
        ingest(db, stdin=dated(day, queried("n1", ECC, *cells)))
    assert report("diff", "--quiet-for", "7d", db)["status"] == "fail"


def test_diff_passes_over_the_runs_of_other_racks(db):
    for day, (node, ecc) in enumerate([("a1", "0"), ("b1", "4"), ("a1", "0"), ("b1", "4")], 1):
        ingest(db, stdin=dated(day, queried(node, ECC, ecc)))
    whole = report("diff", db)
    assert (whole["status"], whole["sections"]["changes"]["changes"]) == ("ok", [])


def test_a_night_with_no_answer_keeps_its_place_in_a_backfill(db):
    for log in (dated(1, nvidia("n1")), down("n1"), dated(3, nvidia("n1"))):
        ingest(db, stdin=log)
    assert [node["strip"] for node in history(db)["nodes"]] == [".x."]


def test_a_new_card_is_not_blamed_for_an_old_kernel_line(tmp_path):
    xid = labelled("n1", f"{night(0)} kernel: " + XID.format(9).partition("] ")[2])
    cards = [f"GPU-{digit * 8}-0000-0000-0000-000000000000" for digit in "12"]
    logs = [queried("n1", "uuid, pci.bus_id", f"{card}, 00000000:3A:00.0") for card in cards]
    paths = write_days(tmp_path, *(log + xid for log in logs))
    assert [stay["rules"] for stay in history(*paths)["gpus"]] == [["xid"], []]
