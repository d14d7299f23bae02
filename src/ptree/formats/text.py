"""A tree as text: one line a branch."""

from collections.abc import Iterator, Mapping
from math import fsum
from numbers import Integral
from typing import NamedTuple, cast

import numpy as np

from ptree.errors import PtreeError
from ptree.formats.thresholds import exact_features
from ptree.formats.wording import (
    describe_branch,
    describe_surrogates,
    known_at_root,
    known_below,
    show,
    show_apart,
    show_weight,
)
from ptree.spec.costs import expected_costs
from ptree.tree.nodes import Leaf, Tree, preorder, require_tree
from ptree.tree.schema import CostMatrix
from ptree.tree.traverse import by_depth, leaves

MAX_INDENT = 24
"""Below this depth a line gives its depth as a number. Indenting on would make a deep tree's text quadratic in size."""


class _Line(NamedTuple):
    node: Tree[object]
    depth: int
    start: str
    """The margin and the condition that leads to the node."""
    margin: str
    """The margin of the lines below it."""
    known: frozenset[str]
    """The features that cannot be missing here."""


def to_text(tree: Tree[object], *, max_depth: int | None = None) -> str:
    """The tree for people to read, with no line break at the end. Its weights are rounded.

    A leaf gives its label or number, its number of training rows, and how many of them are of other classes. If the
    rows had weights, it gives their weight and says so. A subtree at `max_depth` is summed up in one line.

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
    exact, labels = exact_features(tree), leaf_labels(tree)

    def below(line: _Line) -> Iterator[_Line]:
        node, depth = line.node, line.depth + 1
        if isinstance(node, Leaf) or line.depth == max_depth:
            return
        for branch, child in enumerate(node.children):
            joint, rail = ("└─ ", "   ") if branch == len(node.children) - 1 else ("├─ ", "│  ")
            if not 1 < depth <= MAX_INDENT:
                joint, rail = f"[{depth}] " * (depth > 1), ""
            test, is_known = node.test, node.feature in line.known
            condition = describe_branch(test, branch, node.schema, exact=node.feature in exact, known=is_known)
            known = known_below(test, branch, line.known)
            yield _Line(child, depth, line.margin + joint + condition, line.margin + rail, known)

    def texts(line: _Line) -> Iterator[str]:
        node = line.node
        if isinstance(node, Leaf) or line.depth == max_depth:
            yield f"{line.start}: {outcome(node, labels)}" if line.depth else outcome(node, labels)
            return
        if line.depth:
            yield line.start
        if node.surrogates:
            yield f"{line.margin}{'│  ' * (line.depth > 0)}({describe_surrogates(node.test, node.schema)})"

    lines = preorder(_Line(tree, 0, "", "", known_at_root(tree.schema)), lambda line: list(below(line)))
    return "\n".join(text for line in lines for text in texts(line))


def check_max_depth(max_depth: object, name: str = "max_depth") -> None:
    is_whole = isinstance(max_depth, Integral) and not isinstance(max_depth, bool) and int(max_depth) >= 0
    if max_depth is not None and not is_whole:
        raise PtreeError(f"{name} must be a whole number, 0 or more, not {max_depth!r}")


def leaf_labels(tree: Tree[object]) -> Mapping[object, str]:
    """How each label of the tree's leaves is written. Numbers are rounded, but never so that two look the same."""
    schema, labels = tree.schema, {node.label for node in by_depth(tree) if isinstance(node, Leaf)}
    if schema.regression:
        return dict(show_apart(cast(set[float], labels), schema.reading.unit).items())
    classes = set(schema.classes)
    return {label: show(label, classes) for label in labels}


def outcome(node: Tree[object], labels: Mapping[object, str]) -> str:
    """What a leaf says and how its training rows fared, or how much there is below a split."""
    answer = labels[node.label] if isinstance(node, Leaf) else f"... {len(leaves(node))} leaves"
    if not node.counts:
        return answer
    facts = ["weight " * node.schema.reading.weighted + show_weight(node.weight) if node.weight else "empty"]
    if isinstance(node, Leaf) and not node.schema.regression:
        pairs = zip(node.schema.classes, node.counts, strict=True)
        if wrong := fsum(count for label, count in pairs if label != node.label):
            facts.append(f"{show_weight(wrong)} wrong")
            if node.schema.costs:
                facts.append(f"cost {show_weight(cost(node))}")
    return f"{answer} ({', '.join(facts)})"


def cost(leaf: Leaf[object]) -> float:
    """The cost of a leaf's mistakes on its training rows, in a tree that has costs (rule 17.2)."""
    costs = expected_costs(np.array(leaf.counts, float), cast(CostMatrix, leaf.schema.costs))
    return costs.item(leaf.schema.classes.index(leaf.label))
