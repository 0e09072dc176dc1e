"""Runs the built gpureport as a user would."""
import json
import os
import subprocess
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
FIXTURES = ROOT / "fixtures"
BUILD = Path(os.environ.get("GPUREPORT_BUILD", ROOT / "build"))
PROGRAM = BUILD / "gpureport"
SANITIZE = os.environ.get("GPUREPORT_SANITIZE", "")


def run(*args, stdin="", exit=0, env=None, cwd=None, timeout=120):
    """Checks the exit status, unless `exit` is None. Output that is not UTF-8 fails the test."""
    data = stdin.encode() if isinstance(stdin, str) else stdin
    done = subprocess.run([PROGRAM, *map(str, args)], input=data, capture_output=True, cwd=cwd,
                          env={**os.environ, **(env or {})}, timeout=timeout)
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    assert exit is None or done.returncode == exit, f"exit {done.returncode}: {done.stderr}"
    return done


def report(*args, **options):
    """The whole JSON report."""
    return json.loads(run(*args, "-f", "json", **options).stdout)


def without_places(whole):
    """The report, but for where each finding's evidence was read."""
    for row in whole["sections"].get("findings", {}).get("evidence", []):
        del row["source"], row["line"]
    whole["sections"].get("coverage", {}).pop("inputs", None)
    return whole


def section(name, *args, **options):
    """One section of the JSON report."""
    return report("-s", name, *args, **options)["sections"][name]


def page_of(folder, *arguments, **options):
    """The URL of the page of such a run."""
    run(*arguments, "-o", folder / "report.html", **options)
    return (folder / "report.html").as_uri()
