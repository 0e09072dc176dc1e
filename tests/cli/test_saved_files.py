"""Files as people save them give the same report as clean ones; broken ones give none."""
import csv
import datetime
import gzip
import io
import lzma
import os
import random
import shutil
import subprocess
import tarfile
import threading

import pytest
from support import program
from support.program import FIXTURES, PROGRAM, SANITIZE, run

LAB = FIXTURES / "engine"
needs_zstd = pytest.mark.skipif(not shutil.which("zstd"), reason="zstd is not installed")


def report(*args, **options):
    return program.without_places(program.report(*args, **options))


def zstd(data, *options):
    return subprocess.run(["zstd", "-c", *options], input=data, capture_output=True,
                          check=True).stdout


def in_halves(compress):
    return lambda text: b"".join(compress(half.encode()) for half in (text[:999], text[999:]))


SAVED = {
    "crlf": lambda text: text.replace("\n", "\r\n").encode(),
    "cr": lambda text: text.replace("\n", "\r").encode(),
    "bom": lambda text: text.encode("utf-8-sig"),
    "powershell": lambda text: text.replace("\n", "\r\n").encode("utf-16"),
    "utf-16-be": lambda text: ("\ufeff" + text).encode("utf-16-be"),
    "colour": lambda text: "".join(f"\033[0;32m{line}\033[0m\n"
                                   for line in text.splitlines()).encode(),
    "no-final-newline": lambda text: text.rstrip("\n").encode(),
    "trimmed": lambda text: "".join(line.rstrip() + "\n" for line in text.splitlines()).encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "gzip-members": in_halves(gzip.compress),
    "gzip-padded": lambda text: gzip.compress(text.encode()) + bytes(512),
    "gzip-utf-16": lambda text: gzip.compress(text.encode("utf-16")),
    "zstd": lambda text: zstd(text.encode()),
    "zstd-frames": in_halves(zstd),
}


@pytest.mark.parametrize("name", ["lab.csv", "lab.console.log", "lab.store.log"])
@pytest.mark.parametrize("form", [pytest.param(form, marks=needs_zstd if "zstd" in form else ())
                                  for form in SAVED])
def test_a_saved_log_gives_the_same_report(name, form):
    text = (LAB / name).read_text()
    assert report(stdin=SAVED[form](text)) == report(stdin=text)


@pytest.mark.parametrize("name", ["lab.csv", "lab.console.log"])
@pytest.mark.parametrize("form", ["crlf", "powershell", "gzip-members"])
def test_a_named_pipe_in_any_chunking_gives_the_same_report(tmp_path, name, form):
    text = (LAB / name).read_text()
    os.mkfifo(tmp_path / "pipe")

    def trickle():
        data, rng = io.BytesIO(SAVED[form](text)), random.Random(form)
        with open(tmp_path / "pipe", "wb", buffering=0) as pipe:
            while chunk := data.read(rng.choice([1, 2, 3, 50, 700])):
                pipe.write(chunk)
    threading.Thread(target=trickle, daemon=True).start()
    assert report(tmp_path / "pipe") == report(stdin=text)


@pytest.mark.parametrize("shift", ["", "x"])
def test_utf16_characters_survive_the_ends_of_blocks(shift):
    text = f"n1: %[OK] {shift}" + "\U0001F600" * 5000 + "\u4e00" * 20000 + "\n"
    assert report(stdin=text.encode("utf-16")) == report(stdin=text)


def lab_table():
    with open(LAB / "lab.csv", newline="") as lines:
        return list(csv.reader(lines))


def saved(table, above="", **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(table)
    return above + out.getvalue()


def with_times(spell):
    header, *rows = lab_table()
    return saved([header] + [
        [*row[:2], spell(datetime.datetime.fromisoformat(row[2][:19])), *row[3:]] for row in rows])


def serial(time):
    return f"{(time - datetime.datetime(1899, 12, 30)) / datetime.timedelta(days=1):.10f}"


SHEETS = {
    "psql": lambda table: saved([[name.lower() for name in table[0]]] + table[1:]),
    "semicolons": lambda table: saved(table, delimiter=";"),
    "tabs": lambda table: saved(table, delimiter="\t"),
    "sep-line": lambda table: saved(table, "sep=;\r\n", delimiter=";"),
    "title": lambda table: saved(table, "Nightly run, node log,,,\r\n,,,\r\n\r\n"),
    "header-words": lambda table: saved([[name.replace("_", " ").title() for name in table[0]]]
                                        + table[1:]),
    "empty-rows": lambda table: saved(part for row in table for part in (row, [""] * 10, [])),
    "columns-moved": lambda table: saved(["", *reversed(row), ""] for row in table),
    "grouped-ids": lambda table: saved(table[:1] + [[f"{int(row[0]) + 900:,}", "1.0", *row[2:]]
                                                    for row in table[1:]]),
}


@pytest.mark.parametrize("form", SHEETS)
def test_an_export_that_went_through_a_spreadsheet_gives_the_same_report(form):
    assert report(stdin=SHEETS[form](lab_table())) == report(LAB / "lab.csv")


@pytest.mark.parametrize("spelling", ["%d.%m.%Y %H:%M:%S", "%m/%d/%Y %I:%M:%S %p",
                                      "%Y/%m/%d %H:%M:%S", "%Y-%m-%dT%H:%M:%S+09:00",
                                      "%d %b %Y %H:%M:%S", None])
def test_other_date_spellings_give_the_same_times(spelling):
    text = with_times(lambda time: time.strftime(spelling) if spelling else serial(time))
    assert report(stdin=text) == report(LAB / "lab.csv")


@pytest.mark.parametrize("order, date", [("dmy", "2026-02-01"), ("mdy", "2026-01-02")])
def test_an_ambiguous_date_is_refused_until_its_order_is_given(order, date):
    text = with_times(lambda time: time.strftime("01/02/%Y %H:%M"))
    message = run(stdin=text, exit=3).stderr
    assert "01/02/2026" in message and ":2: " in message and f"date-order={order}" in message
    assert f"[{date} 10:00:00]" in run("--set", f"date-order={order}", stdin=text).stdout


def test_a_time_that_a_spreadsheet_ruined_is_left_out_with_one_warning():
    got = report(stdin=with_times(lambda time: time.strftime("%M:%S.0")))
    assert len(got["warnings"]) == 1
    assert {row["time"] for row in got["sections"]["transitions"]["transitions"]} == {None}


def assert_refused(data, cause):
    done = run(stdin=data, exit=3)
    assert cause in done.stderr
    assert (done.stdout, done.stderr.count("\n")) == ("", 1)


@pytest.mark.parametrize("compress", [
    gzip.compress, pytest.param(lambda data: zstd(data, "--check"), marks=needs_zstd)])
def test_damaged_compressed_data_gives_no_report(compress):
    data = compress((LAB / "lab.console.log").read_bytes())
    for size in (5, len(data) // 2, len(data) - 1):
        assert_refused(data[:size], "truncated")
    assert_refused(data[:-1] + bytes([data[-1] ^ 1]), "corrupt")
    assert_refused(data + b"and some text after it", "corrupt")
    assert_refused(data[:200] + bytes(50) + data[250:], "copy it again")


def tar_of(path):
    out = io.BytesIO()
    with tarfile.open(fileobj=out, mode="w:gz") as archive:
        archive.add(path, path.name)
    return out.getvalue()


@pytest.mark.parametrize("make, cause", [
    (lambda: random.Random(1).randbytes(5000), "binary data"),
    (lambda: lzma.compress(b"text"), "xz -dc"),
    (lambda: b"PK\3\4" + bytes(100), "save the sheet as CSV"),
    (lambda: tar_of(LAB / "lab.csv"), "tar archive"),
    (lambda: gzip.compress((LAB / "lab.sqlite").read_bytes()), "SQLite database"),
    (lambda: "[node-a] text".encode("utf-16-le"), "iconv -f UTF-16LE -t UTF-8"),
    (lambda: "[node-a] text".encode("utf-16-be"), "iconv -f UTF-16BE -t UTF-8"),
    (lambda: "[node-a] text".encode("utf-16")[:-1], "truncated in mid-character")])
def test_what_is_not_text_is_named(make, cause):
    assert_refused(make(), cause)


@needs_zstd
def test_a_zstd_window_past_the_limit_is_refused():
    assert_refused(zstd(b"text\n", "--long=28"), "window is past the limit")


@pytest.mark.parametrize("start, cause", [
    (b'"ID","NODE_ID","LABEL","MESSAGE"\n"1","node-a","stdout","', "record is past the limit"),
    (b"2026-01-30T10:00:00Z INFO node-a [stdout] [node-a] ", "row is past the limit"),
    (b"[node-a] ", "output is past the limit")])
def test_an_endless_row_is_refused_under_a_memory_cap(start, cause):
    bomb = gzip.compress(start) + gzip.compress(b"x" * 2**20) * 4096
    # The sanitizers reserve more address space than any cap allows.
    cap = "" if SANITIZE else "ulimit -v 800000; "
    done = subprocess.run(["sh", "-c", cap + 'exec "$0"', PROGRAM], input=bomb,
                          capture_output=True, timeout=60)
    assert (done.returncode, done.stdout) == (3, b"")
    assert cause in done.stderr.decode()


def test_an_index_that_was_saved_with_a_point_is_read():
    table = ("index, name, ecc.errors.uncorrected.volatile.total\n"
             "0.0, NVIDIA A40, 0\n1.0, NVIDIA A40, 2\n")
    [found] = program.section("findings", stdin=table)["evidence"]
    assert (found["rule"], found["subject"]) == ("ecc", "gpu1")


def test_a_pasted_policy_may_have_no_break_spaces(tmp_path):
    (tmp_path / "policy.yaml").write_text("nodes:\n  - {gpus: 1, model: H100\u00a080GB\u00a0}\n")
    assert program.report("--policy", tmp_path / "policy.yaml",
                          stdin="NVIDIA H100 80GB HBM3, 81559 MiB, 550.54.15\n")["status"] == "ok"
