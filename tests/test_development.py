"""The walk in docs/development.md quotes the source as it is, and its new option and convention work."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parent.parent
PAGE = (ROOT / "docs" / "development.md").read_text(encoding="utf-8")
LINK = re.compile(r"\[`(\w+)`\]\(\.\./(src/.*?\.py)\)")

TRIAL = """
import attrs, ptree
from ptree.cli import main

data, id3 = ptree.textbook.load("watermelon-2.0a"), ptree.learner(ptree.ID3)
options = ptree.Options(max_purity=0.8)
mine = attrs.evolve(id3, stop=lambda node: node.counts.max() >= 0.8 * node.weight)
tree = ptree.build(data, options)
assert tree == ptree.grow(data, options) == ptree.build(data, mine) != ptree.build(data)
assert ptree.audit(tree, data, options, canonical=True).ok and not ptree.audit(ptree.build(data), data, options).ok
main(["explain", "textbook:watermelon-2.0a", "--max-purity", "0.8"])

data = ptree.textbook.load("weather")
mine = attrs.evolve(id3, candidates=lambda node, f: () if f.name == "outlook" else id3.candidates(node, f))
tree = ptree.build(data, mine)
assert {"skips_first": True} in ptree.audit(tree, data).passes_under
assert ptree.audit(tree, data, conventions={"skips_first": True}).ok
assert not ptree.audit(ptree.build(data), data, conventions={"skips_first": True}).ok
open("tree.json", "w").write(ptree.to_json(tree))
assert main(["audit", "tree.json", "textbook:weather", "--skips-first"]) == 0
"""


def source(path):
    return (ROOT / path).read_text(encoding="utf-8")


def test_each_function_is_in_the_file_that_it_links_to():
    links = LINK.findall(PAGE)
    assert links
    assert [(name, path) for name, path in links if f"\ndef {name}(" not in source(path)] == []


def test_quoted_code_is_in_the_file_last_linked_to():
    quotes = list(re.finditer(r"^```python(\n.*?\n)```$", PAGE, re.MULTILINE | re.DOTALL))
    assert quotes
    for quote in quotes:
        _, path = LINK.findall(PAGE, 0, quote.start())[-1]
        assert quote[1] in source(path)


def test_the_table_has_every_folder():
    folders = {file.parent.name for file in (ROOT / "src" / "ptree").glob("*/__init__.py")}
    assert set(re.findall(r"`(\w+)/`", PAGE.partition("## The folders")[2].partition("\n## ")[0])) == folders


def test_the_edits_add_the_option_and_the_convention(tmp_path):
    shutil.copytree(ROOT / "src", tmp_path / "src")
    for path, edit in re.findall(r"^--- (\S+)\n((?:[+ ].*\n)+)", PAGE, re.MULTILINE):
        lines = edit.splitlines(keepends=True)
        before, after = ("".join(line[1:] for line in lines if line[0] in marks) for marks in (" ", " +"))
        text = (tmp_path / path).read_text(encoding="utf-8")
        assert text.count(before) == 1, path
        (tmp_path / path).write_text(text.replace(before, after), encoding="utf-8")
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "src")}
    printed = subprocess.check_output([sys.executable, "-c", TRIAL], cwd=tmp_path, env=environment, encoding="utf-8")
    assert "one class has max_purity of its weight (rule 7.9)" in printed
