"""A tree as text: one line a branch."""

from collections.abc import Iterator
from math import fsum
from numbers import Integral
from typing import NamedTuple

from ptree.errors import PtreeError
from ptree.formats.thresholds import exact_features
from ptree.formats.wording import describe_branch, show, show_weight
from ptree.tree.nodes import Leaf, Tree, preorder, require_tree
from ptree.tree.traverse import leaves

MAX_INDENT = 24
"""Below this depth a line gives its depth as a number. Indenting on would make a deep tree's text quadratic in size."""


class _Line(NamedTuple):
    node: Tree[object]
    depth: int
    start: str
    """The margin and the condition that leads to the node."""
    margin: str
    """The margin of the lines below it."""


def to_text(tree: Tree[object], *, max_depth: int | None = None) -> str:
    """The tree for people to read, with no line break at the end. Its weights are rounded.

    A leaf gives its label, its training weight and how much of that is of other classes. Splits at `max_depth` are
    summed up in one line.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [3], [3], [3]], list("abaab"), names=["size"]))
    >>> print(to_text(tree))
    size <= 1.5: a (1)
    size > 1.5
    ├─ size <= 2.5: b (1)
    └─ size > 2.5: a (3, 1 wrong)
    >>> print(to_text(tree, max_depth=1))
    size <= 1.5: a (1)
    size > 1.5: ... 2 leaves (4)
    """
    require_tree(tree)
    check_max_depth(max_depth)

    def ends_here(line: _Line) -> bool:
        return isinstance(line.node, Leaf) or line.depth == max_depth

    root = _Line(tree, 0, "", "")
    if ends_here(root):
        return _outcome(tree)
    exact = exact_features(tree)
    _, *lines = preorder(root, lambda line: [] if ends_here(line) else list(_branches(line, exact)))
    return "\n".join(f"{line.start}: {_outcome(line.node)}" if ends_here(line) else line.start for line in lines)


def check_max_depth(max_depth: object) -> None:
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool) and int(max_depth) >= 0
    if max_depth is not None and not is_whole:
        raise PtreeError(f"max_depth must be a whole number of at least 0, or None, not {max_depth!r}")


def _branches(parent: _Line, exact: frozenset[str]) -> Iterator[_Line]:
    node, depth = parent.node, parent.depth + 1
    assert not isinstance(node, Leaf)
    test = node.test
    for branch, child in enumerate(node.children):
        if depth == 1:
            joint, rail = "", ""
        elif depth > MAX_INDENT:
            joint, rail = f"[{depth}] ", ""
        else:
            joint, rail = ("└─ ", "   ") if branch == test.width - 1 else ("├─ ", "│  ")
        condition = describe_branch(test, branch, node.schema, exact=node.feature in exact)
        yield _Line(child, depth, parent.margin + joint + condition, parent.margin + rail)


def _outcome(node: Tree[object]) -> str:
    classes = node.schema.classes
    answer = show(node.label, classes) if isinstance(node, Leaf) else f"... {len(leaves(node))} leaves"
    if not node.counts:
        return answer
    if not node.weight:
        return f"{answer} (empty)"
    if isinstance(node, Leaf):
        wrong = fsum(count for label, count in zip(classes, node.counts, strict=True) if label != node.label)
        if wrong:
            return f"{answer} ({show_weight(node.weight)}, {show_weight(wrong)} wrong)"
    return f"{answer} ({show_weight(node.weight)})"
