"""Reading trees as the textbook draws them, and checking a tree against one.

    纹理 [0.380592]                 a split, and its gain
      清晰: 根蒂 [0.458106 =脐部]    a branch to a split, its gain, and all the features tied with it
        蜷缩:是(5) 硬挺:否∅          branches to leaves: a weight in parentheses, and ∅ for an empty leaf

The order of the branches does not matter.
"""

import re
from fractions import Fraction

import attrs
import pytest

import ptree

SPLIT = re.compile(r"(?:(\S+): )?([^\s:]+)(?: \[([\d.]+)(?: =(\S+))?\])?")
LEAF = re.compile(r"(\S+):([^\s(∅]+)(∅)?(?:\(([\d/]+)(?:, ([\d/]+) wrong)?\))?")


def six_places(expected):
    return pytest.approx(expected, abs=5e-7)


def words(text, weights=None):
    """Each word is a row: the values of A, B and C, then the class. `?` is a gap, and a digit is a number."""
    lines = text.split()
    rows = [[None if cell == "?" else int(cell) if cell.isdigit() else cell for cell in line[:-1]] for line in lines]
    return ptree.dataset(rows, [line[-1] for line in lines], weights, names=list("ABC"[: len(rows[0])]))


def blanked(data, **rows_by_feature):
    """The table with some cells missing. Rows count from 1."""
    rows = [list(row) for row in data.rows]
    for name, numbers in rows_by_feature.items():
        for number in numbers:
            rows[number - 1][data.features.index(name)] = None
    return ptree.dataset(rows, data.labels, names=data.features, classes=data.classes)


def right_answers(tree, data):
    return sum(guess == label for guess, label in zip(ptree.predict(tree, data), data.labels, strict=True))


def part(data, *steps):
    """The `(rows, weights)` at the end of some steps, each a feature and one of its values."""
    at = None
    for name, value in steps:
        at = ptree.partition(data, name, at)[data.schema[name].values.index(value)]
    return at


def question(test):
    return f"{test.feature}≤{test.threshold:.10g}" if isinstance(test, ptree.ThresholdTest) else test.feature


def gains(data, at=None):
    """The gain of every multiway test and every threshold at a node."""
    found = {}
    for feature in data.schema.features:
        if isinstance(feature, ptree.Discrete):
            found[feature.name] = ptree.gain(data, feature.name, at)
        else:
            tests = [ptree.ThresholdTest(feature.name, t) for t in ptree.thresholds(data, feature.name, at)]
            found |= {question(test): ptree.gain(data, test, at) for test in tests}
    return found


@attrs.frozen
class Drawn:
    says: str
    gain: str | None = None
    tied: str | None = None
    weight: str | None = None
    wrong: str | None = None


def read(figure):
    """Each node of a figure, by the branches that lead to it."""
    nodes, path = {}, ()
    lines = figure.strip("\n").rstrip().splitlines()
    margin = len(lines[0]) - len(lines[0].lstrip())
    for line in lines:
        depth = (len(line) - len(line.lstrip()) - margin) // 2
        if split := SPLIT.fullmatch(line.strip()):
            branch, says, gain, tied = split.groups()
            path = (*path[: depth - 1], branch) if depth else ()
            nodes[path] = Drawn(says, gain, tied)
        else:
            assert not LEAF.sub("", line).strip(), f"cannot read {line!r}"
            for branch, label, empty, weight, wrong in LEAF.findall(line):
                nodes[*path[: depth - 1], branch] = Drawn(label + empty, weight=weight, wrong=wrong)
    return nodes


def branches(node):
    return ("≤", ">") if isinstance(node, ptree.ThresholdSplit) else [",".join(group) for group in node.values]


def by_path(tree, path=()):
    nodes = {path: tree}
    if tree.children:
        for branch, child in zip(branches(tree), tree.children, strict=True):
            nodes |= by_path(child, (*path, branch))
    return nodes


def says(node):
    return question(node.test) if node.children else node.label + ("" if node.weight else "∅")


def outline(tree):
    """What each node of a tree or a figure says, without the numbers."""
    if isinstance(tree, str):
        return {path: drawn.says for path, drawn in read(tree).items()}
    return {path: says(node) for path, node in by_path(tree).items()}


def assert_is_figure(tree, figure, data=None):
    """The tree has the figure's tests, leaves and weights; and on `data`, its gains and ties."""
    assert outline(tree) == outline(figure)
    drawing, parts = read(figure), {(): None}
    for path, node in by_path(tree).items():
        drawn = drawing[path]
        if drawn.weight:
            assert node.weight == pytest.approx(Fraction(drawn.weight), rel=1e-12), path
            assert node.weight - max(node.counts) == pytest.approx(Fraction(drawn.wrong or 0), abs=1e-12), path
        if drawn.gain:
            scores = gains(data, parts[path])
            assert scores[drawn.says] == six_places(float(drawn.gain)), path
            best = {test for test, gain in scores.items() if gain > max(scores.values()) - 1e-12}
            assert best == {drawn.says, *(drawn.tied.split("=") if drawn.tied else ())}, path
            below = ptree.partition(data, node.test, parts[path])
            parts |= {(*path, branch): at for branch, at in zip(branches(node), below, strict=True)}
