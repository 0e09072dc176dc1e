"""The Java binding, built with plain javac and run against the installed library."""
import re
import shutil
from pathlib import Path
from xml.etree import ElementTree

import pytest
from support.installation import command, manual_blocks
from support.program import ROOT, SANITIZE

JNA = Path("/usr/share/java/jna.jar")

pytestmark = [
    pytest.mark.skipif(bool(SANITIZE), reason="Java cannot load a sanitized library"),
    pytest.mark.skipif(not (JNA.exists() and shutil.which("javac")), reason="needs javac and JNA")]


@pytest.fixture(scope="module")
def java(installed, tmp_path_factory):
    classes = tmp_path_factory.mktemp("classes")
    [example] = manual_blocks("embedding", "java")
    imports = "".join(re.findall(r"^import .*\n", example, re.M))
    (classes / "Manual.java").write_text(
        f"{imports}class Manual {{ public static void main(String[] a) {{\n"
        f"{example.replace(imports, '')}}} }}")
    command("javac", "--release", "17", "-encoding", "UTF-8", "-Xlint:all,-path,-try", "-Werror",
            "-cp", JNA, "-d", classes, *(ROOT / "bindings/java").rglob("*.java"),
            ROOT / "tests/library/Engine.java", classes / "Manual.java")

    def run(*arguments, env=None, **options):
        return command("java", "-XX:TieredStopAtLevel=1", "-cp", f"{classes}:{JNA}", *arguments,
                       env={**installed.on_path(), "LC_ALL": "C", **(env or {})}, **options)
    return run


def test_an_engine_pushes_rows_and_acts_on_the_verdict(java, tmp_path):
    done = java("Engine", "runs.db", cwd=tmp_path, exit=1)
    assert done.stdout.splitlines() == [
        "session 1", "stored true", "2 cannot open absent.log: no such file; check the path",
        "the pipe broke", "a callback cannot close its report", "node-a ok 8.0", "nœud fail null",
        "22 °C", "script true"]
    assert done.stderr == ""


def test_the_manuals_example(java):
    assert "drain gpu02: unreachable" in java("Manual").stdout


def test_a_missing_or_old_library_is_named(java, installed):
    def failure(library):
        return java("Manual", env={"GPUREPORT_LIBRARY": str(library)}, exit=1).stderr
    assert "cannot load libgpureport" in failure("/absent/libgpureport.so.1")
    assert "libgpureport 1.0.0, which is too old" in failure(installed.old_library())


def test_the_pom_has_the_librarys_version(installed):
    version = ElementTree.parse(ROOT / "bindings/java/pom.xml").find("{*}version").text
    assert command(installed.program, "--version").stdout == f"gpureport {version}\n"
