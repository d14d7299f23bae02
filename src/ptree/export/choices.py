"""A tree as nested lists of conditions, which become `CASE` expressions or `if` statements.

Languages limit nesting. So in a deep tree, the deepest branch of a split is not nested: its conditions continue the
list of its parent. Each further level of nesting then needs twice as many leaves, and depth alone is no limit.
"""

from typing import NamedTuple, TypeAlias

from ptree.data.moments import iso_text
from ptree.export.conditions import Syntax, branch_conditions, is_divided, missing_branch
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree
from ptree.tree.schema import Continuous
from ptree.tree.traverse import by_depth

PLAIN_DEPTH = 8
"""Up to this depth, the code is nested just as the tree is."""


class Arm(NamedTuple):
    """A row takes the first arm whose condition holds."""

    condition: str | None
    """`None` for the last arm, which takes all the other rows."""
    outcome: "Outcome"
    note: str = ""
    """The date that the threshold stands for, if it is one."""


class Divided(NamedTuple):
    """The row takes no single branch of this split."""

    split: Split[object]


Outcome: TypeAlias = Leaf[object] | Divided | list[Arm]


def choices(tree: Tree[object], syntax: Syntax) -> Outcome:
    """The conditions that lead a row to its leaf, or to the first split that divides it."""
    depth, nesting = _measures(tree)

    def outcome(node: Tree[object], level: int) -> Outcome:
        if isinstance(node, Leaf):
            return node
        arms: list[Arm] = []
        while not isinstance(node, Leaf) and level + depth[id(node)] > PLAIN_DEPTH:
            needs = [nesting[id(child)] for child in node.children]
            deepest = max(reversed(range(len(needs))), key=needs.__getitem__)
            if missing_branch(node) is None:
                arms.append(Arm(is_divided(node, syntax), Divided(node)))
            arms += arms_of(node, level, without=deepest)
            node = node.children[deepest]
        if isinstance(node, Leaf):
            return [*arms, Arm(None, node)]
        *first, last = arms_of(node, level)
        if missing_branch(node) is None:
            return [*arms, *first, last, Arm(None, Divided(node))]
        return [*arms, *first, Arm(None, last.outcome)]

    def arms_of(split: Split[object], level: int, without: int | None = None) -> list[Arm]:
        return [
            Arm(condition, outcome(split.children[branch], level + 1), _date(split))
            for branch, condition in enumerate(branch_conditions(split, syntax))
            if branch != without
        ]

    return outcome(tree, 0)


def can_divide(tree: Tree[object]) -> bool:
    """Does any split of the tree divide a row among its branches?"""
    return any(not isinstance(node, Leaf) and missing_branch(node) is None for node in by_depth(tree))


def _measures(tree: Tree[object]) -> tuple[dict[int, int], dict[int, int]]:
    """By the `id` of each node: the depth of its subtree, and the least nesting that the subtree needs."""
    depth: dict[int, int] = {}
    nesting: dict[int, int] = {}
    for node in reversed(by_depth(tree)):
        depth[id(node)] = max((depth[id(child)] + 1 for child in node.children), default=0)
        *others, deepest = sorted(nesting[id(child)] for child in node.children) or [0]
        nesting[id(node)] = max(deepest, others[-1] + 1) if others else deepest
    return depth, nesting


def _date(split: Split[object]) -> str:
    feature = split.schema[split.feature]
    if isinstance(split, ThresholdSplit) and isinstance(feature, Continuous) and feature.dates:
        return iso_text(split.threshold, feature.dates) if abs(split.threshold) < 1e11 else ""
    return ""
