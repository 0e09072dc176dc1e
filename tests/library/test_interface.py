"""What is pinned: exported symbols, the ABI, the headers, and the direction of includes."""
import graphlib
import re
from xml.etree import ElementTree

import pytest
from support.installation import command
from support.program import BUILD, ROOT, SANITIZE

pytestmark = pytest.mark.skipif(bool(SANITIZE), reason="sanitizers add symbols of their own")

LIBRARY = BUILD / "libgpureport.so.1"
INCLUDE = ROOT / "libgpureport/include"
HEADERS = sorted(INCLUDE.glob("gpureport/*.h"))
BASELINES = sorted(ROOT.glob("packaging/abi/*.abi"))
ABIDW_OPTIONS = """--drop-private-types --exported-interfaces-only --no-corpus-path
    --no-comp-dir-path --no-show-locs --no-architecture --no-elf-needed""".split()

MAY_INCLUDE = {
    "base": set(),
    "source": {"base"},
    "store": {"base"},
    "facts": {"base"},
    "parse": {"base", "facts"},
    "frame": {"base", "source", "parse"},
    "rules": {"base", "source", "facts"},
    "history": {"base", "facts", "rules"},
    "document": {"base"},
    "render": {"base", "document"},
    "sections": {"base", "facts", "history"},
    "report": {"base", "source", "store", "frame", "parse", "facts", "rules", "history", "document",
               "render", "sections"},
}


def symbols(*options):
    return {line.split()[-1].split("@")[0]
            for line in command("nm", "-D", *options, LIBRARY).stdout.splitlines()}


def test_exactly_the_public_functions_are_exported():
    declared = {name for header in HEADERS for name in re.findall(
        r"^GPUREPORT_API[^(]*\b(gpureport_\w+)\(", header.read_text(), re.M)}
    exported = {name for name in symbols("--defined-only") if not name.startswith("GPUREPORT_1.")}
    assert exported == declared - {"gpureport_plugin_v1"}
    assert "[libgpureport.so.1]" in command("readelf", "-d", LIBRARY).stdout


def compare_abi(baseline, folder, exit):
    if ".debug_info" not in command("readelf", "-SW", LIBRARY).stdout:
        pytest.skip("abidiff needs a build with debugging information")
    current = command("abidw", "--headers-dir", INCLUDE / "gpureport", *ABIDW_OPTIONS, LIBRARY)
    # Structs may grow at the end. abidiff's own suppression for that hides reordering too.
    sizes = {struct.get("name"): struct.get("size-in-bits")
             for struct in ElementTree.fromstring(baseline).findall(".//class-decl[data-member]")}
    dump = ElementTree.fromstring(current.stdout)
    for struct in dump.findall(".//class-decl[data-member]"):
        size = sizes.get(struct.get("name"), struct.get("size-in-bits"))
        struct.set("size-in-bits", size)
        struct[:] = [member for member in struct
                     if int(member.get("layout-offset-in-bits")) < int(size)]
    (folder / "old.abi").write_text(baseline)
    # abidiff knows its files by a first line with single quotes.
    (folder / "new.abi").write_text(ElementTree.tostring(dump, "unicode").replace('"', "'"))
    command("abidiff", "--no-added-syms", folder / "old.abi", folder / "new.abi", exit=exit)


@pytest.mark.parametrize("baseline", BASELINES, ids=lambda path: path.stem)
def test_the_abi_still_holds_what_was_released(baseline, tmp_path):
    compare_abi(baseline.read_text(), tmp_path, exit=0)


@pytest.mark.parametrize("changes, status", [
    ({"gpureport_verdict": "gpureport_gone"}, 12),
    ({"name='label'": "name='time'", "name='time'": "name='label'"}, 4)], ids=["removed", "moved"])
def test_the_abi_check_sees_a_break(changes, status, tmp_path):
    older = re.sub("|".join(changes), lambda found: changes[found[0]], BASELINES[0].read_text())
    compare_abi(older, tmp_path, exit=status)


def test_the_released_constants_keep_their_values(tmp_path):
    # No function's signature names these enums, so abidiff does not see them.
    values = {"OK": 1, "UNKNOWN": 2, "WARN": 3, "FAIL": 4, "LINE_USED": 1, "NO_DATA": 2,
              "SECTION_LONG": 1, "SECTION_TAKES_ARGUMENT": 2}
    (tmp_path / "values.c").write_text("#include <gpureport/section.h>\n" + "".join(
        f'_Static_assert(GPUREPORT_{name} == {value}, "");\n' for name, value in values.items()))
    command("cc", "-fsyntax-only", "-I", INCLUDE, tmp_path / "values.c")


@pytest.mark.parametrize("header", HEADERS, ids=lambda path: path.name)
@pytest.mark.parametrize("compiler", ["cc -x c -std=c11", "c++ -x c++ -std=c++11"])
def test_each_header_compiles_alone(header, compiler):
    command(*compiler.split(), "-Wall", "-Wextra", "-pedantic", "-Werror", "-fsyntax-only",
            "-I", INCLUDE, "-", input=f"#include <gpureport/{header.name}>\n")


def test_the_library_never_exits_prints_or_changes_the_process():
    forbidden = """exit _exit abort __assert_fail printf __printf_chk puts fprintf __fprintf_chk
        fputs perror stdout stderr signal sigaction raise setlocale setenv getenv chdir umask
        fork system popen rand srand strtok localtime strerror""".split()
    assert symbols("--undefined-only") & set(forbidden) == set()


def test_the_library_has_no_mutable_global():
    objects = [path for path in (BUILD / "libgpureport").rglob("*.o")]
    table = command("objdump", "-t", *objects).stdout
    assert len(objects) > 50
    assert re.findall(r" O \.(?:t?data|t?bss)(?!\.rel\.ro)\S*\s.*", table) == []


def includes(folder):
    for path in folder.rglob("*.[ch]"):
        for name in re.findall(r'^#include "([^"]+)"', path.read_text(), re.M):
            yield path, name


@pytest.mark.parametrize("folder", MAY_INCLUDE)
def test_folders_include_each_other_only_downstream(folder):
    path = ROOT / ("" if folder == "sections" else "libgpureport") / folder
    found = list(includes(path))
    assert found
    assert [(file.name, name) for file, name in found
            if name.split("/")[0] not in MAY_INCLUDE[folder] | {folder}] == []


def test_every_folder_has_its_place_in_that_order():
    folders = {path.name for path in (ROOT / "libgpureport").iterdir() if path.is_dir()}
    assert folders == set(MAY_INCLUDE) - {"sections"} | {"include"}


def test_no_files_call_each_other_in_a_circle():
    # report/runs/ reads each other run with a handle of its own, so it alone calls back.
    objects = [str(path) for folder in ("libgpureport", "cli")
               for path in (BUILD / folder).rglob("*.c.o") if "/runs/" not in str(path)]
    homes = {name: path for path, name in re.findall(
        r"^(.+):\w+ T (\w+)$", command("nm", "-A", *objects).stdout, re.M)}
    _, *listings = re.split(r"^(.+): +file format .*", command("objdump", "-r", *objects).stdout,
                            flags=re.M)
    callees = {path: {homes.get(name, path) for name in re.findall(
        r"64_(?:PLT32|GOTPCRELX|CALL26|JUMP26) +(\w+)", listing)} - {path}
        for path, listing in zip(listings[::2], listings[1::2])}
    if not any(callees.values()):
        pytest.skip("this machine's calls are not known")
    graphlib.TopologicalSorter(callees).prepare()  # raises CycleError, which names the files


def test_the_cli_sees_only_the_public_headers():
    assert [name for path, name in includes(ROOT / "cli")
            if ROOT / "cli" not in (path.parent / name).resolve(strict=True).parents] == []
