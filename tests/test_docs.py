"""The examples in the README and the docs run, and print what the page says."""

import doctest
import os
import re
import subprocess
import sys
from pathlib import Path

import pytest

import ptree

ROOT = Path(__file__).parent.parent
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE


def blocks(page):
    """The language, first line and text of each example."""
    text = page.read_text(encoding="utf-8")
    for found in re.finditer(r"^```(pycon|console)\n(.*?)^```$", text, re.MULTILINE | re.DOTALL):
        yield found[1], text.count("\n", 0, found.start()) + 1, found[2]


def commands(block):
    """Each `$ ` command, with its continuation lines and here-document, and the output shown after it."""
    pattern = r"^\$ ([^\n]*<< ?'?(\w+)'?\n.*?^\2$|(?:[^\n]*\\\n)*[^\n]*)\n(.*?)(?=^\$ |\Z)"
    return [(found[1], found[3]) for found in re.finditer(pattern, block, re.MULTILINE | re.DOTALL)]


def anchors(page):
    titles = re.findall(r"^#+ (.*)", page.read_text(encoding="utf-8"), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    """An empty folder with `examples` in it, where `ptree` and `python` are this environment's."""
    folder, programs = tmp_path / "work", tmp_path / "bin"
    folder.mkdir()
    programs.mkdir()
    (folder / "examples").symlink_to(ROOT / "examples")
    for name, arguments in ("python", ""), ("ptree", "-m ptree"):
        (programs / name).write_text(f'#!/bin/sh\nexec "{sys.executable}" {arguments} "$@"\n')
        (programs / name).chmod(0o755)
    monkeypatch.setenv("PATH", f"{programs}{os.pathsep}{os.environ['PATH']}")
    monkeypatch.chdir(folder)


@pytest.mark.usefixtures("scratch")
@pytest.mark.parametrize("page", [page for page in PAGES if any(blocks(page))], ids=lambda page: page.name)
def test_the_examples_print_what_the_page_says(page):
    names = {"__name__": "__main__"}
    for language, line, text in blocks(page):
        if language == "pycon":
            examples = doctest.DocTestParser().get_doctest(text, names, page.name, str(page), line)
            assert not doctest.DocTestRunner(optionflags=FLAGS).run(examples, clear_globs=False).failed
            names = examples.globs
            continue
        for command, shown in commands(text):
            done = subprocess.run(["bash", "-c", command], capture_output=True, encoding="utf-8", timeout=300)
            assert done.returncode == 0, f"{command}\n{done.stdout}{done.stderr}"
            assert doctest.OutputChecker().check_output(shown, done.stdout, FLAGS), f"{command}\n{done.stdout}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    prose = re.sub(r"^```.*?^```$|`[^`\n]*`", "", page.read_text(encoding="utf-8"), flags=re.MULTILINE | re.DOTALL)
    for name, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_api_reference_has_every_public_name_once():
    page = (ROOT / "docs" / "reference" / "api.rst").read_text(encoding="utf-8")
    entries = re.findall(r"^\.\. auto(?:function|class|exception):: ptree\.(\w+)$", page, re.MULTILINE)
    entries += re.findall(r"^\.\. autodata:: .*\.(\w+)$", page, re.MULTILINE)
    assert sorted(entries) == sorted(ptree.__all__)
