"""Each way to install gpureport, tried outside the checkout on the main job."""
import re
import shutil

import pytest
from support.installation import assert_makes_the_reference_report, command
from support.program import BUILD, ROOT, SANITIZE

pytestmark = pytest.mark.skipif(bool(SANITIZE), reason="packaging is the same with sanitizers")


def build_and_run_the_engine(folder, *options):
    command("cmake", "-S", ROOT / "examples/engine", "-B", folder, *options)
    command("cmake", "--build", folder, "--parallel", "2")
    assert "Summary: 2 NVIDIA" in command(folder / "engine", exit=1).stdout


def test_the_command_finds_its_library_wherever_the_prefix_moves(installed, tmp_path):
    moved = shutil.copytree(installed.prefix, tmp_path / "moved", symlinks=True)
    assert_makes_the_reference_report(moved / "bin/gpureport")
    assert f"libgpureport.so.1 => {moved}" in command("ldd", moved / "bin/gpureport").stdout


def test_find_package(installed, tmp_path):
    build_and_run_the_engine(tmp_path, f"-DCMAKE_PREFIX_PATH={installed.prefix}")


def test_a_program_that_fetches_either_library_runs_after_its_own_install(tmp_path):
    clone = tmp_path / "repository"
    shutil.copytree(ROOT, clone, ignore=shutil.ignore_patterns(
        "build", "build-*", ".git", "node_modules", "fixtures", "tests"))
    for step in ("init -b main", "add .", "-c user.name=test -c user.email= commit -m copy"):
        command("git", *step.split(), cwd=clone)
    build = tmp_path / "engine"

    def install_and_run(prefix, *options):
        build_and_run_the_engine(build, f"-DGPUREPORT_GIT=file://{clone}", *options)
        command("cmake", "--install", build, "--prefix", prefix)
        hidden = build.rename(tmp_path / "hidden")
        assert "Summary: 2 NVIDIA" in command(prefix / "bin/engine", exit=1).stdout
        hidden.rename(build)

    install_and_run(tmp_path / "shared", "-DBUILD_SHARED_LIBS=ON")
    install_and_run(tmp_path / "static", "-DBUILD_SHARED_LIBS=OFF", "-DGPUREPORT_INSTALL=ON")
    [archive] = (tmp_path / "static").rglob("libgpureport.*[ao]")
    exported = command("nm", "--extern-only", "--defined-only", "-j", archive).stdout.split()
    assert "gpureport_new" in exported
    assert [name for name in exported if not name.startswith("gpureport")] == []
    build_and_run_the_engine(tmp_path / "found", f"-DCMAKE_PREFIX_PATH={tmp_path}/static")


def test_debian_packages(tmp_path):
    command("cpack", "-B", tmp_path / "packages", cwd=BUILD)
    depends = {}
    for package in (tmp_path / "packages").glob("*.deb"):
        command("dpkg-deb", "--extract", package, tmp_path / "root")
        field = command("dpkg-deb", "--field", package, "Depends").stdout
        depends[package.name.split("_")[0]] = {item.split()[0] for item in field.split(",")}
    assert {"libc6", "libpq5", "libsqlite3-0", "libyaml-0-2"} <= depends["libgpureport1"]
    assert not any("curl" in name for name in depends["libgpureport1"])
    assert depends["libgpureport-dev"] == {"libgpureport1"}
    assert {"libgpureport1", "libcurl4"} <= depends["gpureport"]
    command("apt-get", "install", "--simulate", *(tmp_path / "packages").glob("*.deb"))

    assert_makes_the_reference_report(tmp_path / "root/usr/bin/gpureport")
    build_and_run_the_engine(tmp_path / "engine", f"-DCMAKE_PREFIX_PATH={tmp_path}/root/usr")


def commands_and_flags(program):
    overview = command(program, "--help").stdout.split("\nCommands")[1].split("\n\n")[0]
    return {name: set(re.findall(r"^  (?:-., |    )(--[a-z0-9-]+)",
                                 command(program, name, "--help").stdout, re.M))
            for name in re.findall(r"^  ([a-z]+) ", overview, re.M)}


def test_the_man_pages_cover_every_command_flag_and_function(installed):
    def page(name):
        return next(installed.prefix.rglob(name)).read_text().replace("\\-", "-")
    for name, flags in commands_and_flags(installed.program).items():
        assert [word for word in (name, *flags) if word not in page("gpureport.1")] == []
    exported = re.findall(r"gpureport_\w+", (ROOT / "libgpureport/gpureport.map").read_text())
    library = page("gpureport.3") + page("gpureport-section.3")
    assert [name for name in exported if name not in library] == []


@pytest.mark.parametrize("line, wanted", [
    ("gpureport top", "topology"), ("gpureport topology --seg", "--segment"),
    ("gpureport -f ju", "junit"), ("gpureport --fail-on wa", "warn"),
    ("gpureport -s fleet,gpu-s", "fleet,gpu-summary"), ("gpureport list ru", "rules")])
class TestCompletion:
    def test_bash(self, installed, line, wanted):
        script = """source "$1"; COMP_WORDS=($2); COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
            _gpureport "$3" "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"; echo "${COMPREPLY[0]}" """
        completion = installed.prefix / "share/bash-completion/completions/gpureport"
        done = command("bash", "-c", script, "bash", completion, line, installed.program)
        assert done.stdout == wanted + "\n"

    def test_zsh(self, installed, line, wanted, tmp_path):
        # Types the line and a tab into a real shell, then has it print what the line became.
        script = r"""zmodload zsh/zpty; zpty shell zsh -f -i
            zpty -w shell "path=($1/bin \$path) fpath=($1/share/zsh/site-functions \$fpath)"
            zpty -w shell 'autoload compinit; compinit -u -D; bindkey -e'
            zpty -w shell 'show() { print -r -- $BUFFER > line; exit }; zle -N show'
            zpty -w shell 'bindkey ^X show; echo re""ady'; zpty -r shell out '*ready*'
            zpty -n -w shell "$2"$'\t\C-x'; zpty -r shell >/dev/null; cat line"""
        done = command("zsh", "-fc", script, "zsh", installed.prefix, line, cwd=tmp_path)
        assert done.stdout.split()[-1].rstrip(",") == wanted
