"""Growing a depth at a time for a learner that has steps of its own. Each such step is called once for each node."""

from collections.abc import Callable, Sequence
from typing import Generic, NamedTuple, TypeAlias

import numpy as np

from ptree.arrays import Indices
from ptree.data.dataset import Dataset
from ptree.engine.columns import Columns
from ptree.engine.growing import partition, roots_of
from ptree.engine.level import Children, Level, levels_of
from ptree.engine.nodes import nodes_of
from ptree.engine.routes import routes_of
from ptree.engine.sorting import Lineage
from ptree.spec.leaves import empty_leaf, split
from ptree.spec.partition import Node, Trail
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test
from ptree.tree.schema import L

Choose: TypeAlias = Callable[[Level, list[Node[L]]], Sequence[Test | None]]
"""Gives the test of each node of a level, or `None` for a leaf."""


class Steps(NamedTuple, Generic[L]):
    """What `grow` asks of a learner."""

    leaf: Callable[[Node[L]], Leaf[L]]
    stop: Callable[[Node[L]], object]
    choose: Choose[L]
    check: Callable[[Node[L], Test, Sequence[Node[L] | None]], None]
    """Sees each split with its children, and may refuse it."""


def grow(data: Dataset[L], steps: Steps[L]) -> Tree[L]:
    """The tree of `definition.tree_generate` under the textbook's `partition`. The data must have been prepared."""
    leaves: list[Leaf[L] | None] = []  # by node, in the order in which nodes are made; `None` for an empty one
    splits: list[tuple[int, Test, int]] = []  # the number of a node, its test, and the number of its first child
    pending: list[tuple[Level, list[Node[L]], list[int]]] = []

    def visit(nodes: list[Node[L] | None], made: Children, branch: Indices, above: Lineage | None, depth: int) -> None:
        first = len(leaves)
        leaves.extend(steps.leaf(node) if node else None for node in nodes)
        goes_on = np.array([node is not None and not steps.stop(node) for node in nodes])
        for positions, level in levels_of(made, goes_on, branch, above, depth):
            own = [node for i in positions.tolist() if (node := nodes[i])]
            pending.append((level, own, (first + positions).tolist()))

    roots, branch, lineage = roots_of(Columns(data), data.weights[None])
    visit(nodes_of(data, roots, [None], 0), roots, branch, lineage, 0)
    while pending:
        level, parents, numbers = pending.pop()
        tests = steps.choose(level, parents)
        if not any(tests):
            continue
        children, branch, lineage = partition(level, routes_of(tests, data.schema))
        asking = [(number, node, test) for number, node, test in zip(numbers, parents, tests, strict=True) if test]
        trails: list[Trail] = [(node.trail, test, v) for _, node, test in asking for v in range(test.width)]
        nodes, start = nodes_of(data, children, trails, level.depth + 1), 0
        for number, node, test in asking:
            steps.check(node, test, nodes[start : start + test.width])
            splits.append((number, test, len(leaves) + start))
            start += test.width
        visit(nodes, children, branch, lineage, level.depth + 1)
    return _assembled(leaves, splits)


def _assembled(leaves: list[Leaf[L] | None], splits: list[tuple[int, Test, int]]) -> Tree[L]:
    trees: list[Tree[L] | None] = list(leaves)
    for number, test, first in reversed(splits):  # children come before their parent
        leaf = leaves[number]
        assert leaf
        children = tuple([child or empty_leaf(leaf) for child in trees[first : first + test.width]])
        trees[number] = split(test, leaf, children)
    assert trees[0]
    return trees[0]
