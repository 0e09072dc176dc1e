"""The manual's commands run, its programs compile, and its links lead somewhere."""
import os
import re

import pytest
from support.installation import command
from support.program import ROOT, run

PAGES = [ROOT / "README.md", ROOT / "fixtures/README.md", *sorted(ROOT.glob("docs/*.md"))]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", page.read_text(), re.M | re.S)


def pages_with(language):
    return pytest.mark.parametrize("page", [page for page in PAGES if blocks(page, language)],
                                   ids=lambda page: page.name)


@pages_with("sh")
def test_commands_run(installed, page, tmp_path):
    for name in ("fixtures", "examples"):
        (tmp_path / name).symlink_to(ROOT / name)
    for block in blocks(page, "sh"):
        command("bash", "-eo", "pipefail", "-c", block, cwd=tmp_path, input="",
                env={"PATH": f"{installed.program.parent}:{os.environ['PATH']}"})


@pages_with("console")
def test_commands_that_need_a_cluster_use_flags_that_exist(page):
    text = re.sub(r"\\\n>?", " ", "".join(blocks(page, "console")))
    assert re.search(r"^\$ ", text, re.M)
    calls = r"(?:^\$ |[|(] ?)(?:gpureport|\./dev run) ([^|)\n#]*)"
    for words in map(str.split, re.findall(calls, text, re.M)):
        shown = run("help", *words[:1], exit=None).stdout or run("help", "report").stdout
        flags = [word.split("=")[0] for word in words if word.startswith("--")]
        assert [flag for flag in flags if not re.search(rf" {flag}\s", shown)] == [], words


def test_the_programs_build_and_work(installed, tmp_path):
    for name in ("embedding", "writing-a-section"):
        (tmp_path / f"{name}.c").write_text(blocks(ROOT / f"docs/{name}.md", "c")[0])
    program = installed.compile(tmp_path / "embedding.c", "embedding")
    assert "gpu[01-03]" in command(program, cwd=ROOT).stdout
    plugin = installed.plugin(tmp_path / "writing-a-section.c", "drivers.so")
    done = command(installed.program, "--plugin", plugin, ROOT / "fixtures/findings/monday.log")
    assert re.search(r"\[Drivers\]\nNode +Driver\nn01 +550", done.stdout)


def test_the_architectures_diffs_are_in_the_source():
    hunks = "".join(blocks(ROOT / "docs/architecture.md", "diff")).split("+++ ")[1:]
    assert len(hunks) >= 6
    for path, *lines in map(str.splitlines, hunks):
        assert {line[1:] for line in lines} <= set((ROOT / path).read_text().splitlines())


def anchors(page):
    return {re.sub(r"[^\w -]", "", title).lower().replace(" ", "-")
            for title in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links_lead_somewhere():
    links = [(page, *target.partition("#")[::2]) for page in PAGES
             for target in re.findall(r"\]\((?!http)([^)]+)\)", page.read_text())]
    broken = [(page.name, path, anchor) for page, path, anchor in links
              for target in [page.parent / path if path else page]
              if not target.exists() or (anchor and anchor not in anchors(target))]
    assert broken == []
    assert {page.name for page in PAGES[2:]} <= {
        path.split("/")[-1] for page, path, _ in links if page == PAGES[0]}
