"""The check of a leaf at which a program may have grown splits and then pruned them."""

from collections.abc import Callable, Iterator
from math import inf
from typing import NamedTuple

from ptree.data.dataset import Dataset
from ptree.growing.definition import Recursion, run
from ptree.oracle.contracts.budget import Undecided
from ptree.oracle.contracts.contract import Faults
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.following import follow
from ptree.spec.candidates import Candidates
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, branches
from ptree.tree.nodes import Tree


class Division(NamedTuple):
    """A right split and its children. A leaf has neither."""

    split: Candidates | None
    children: tuple[Node[object], ...]


def divisions(trees: RightTrees, node: Node[object]) -> Iterator[Division]:
    """The right choices at a node, with only one of the splits that make the same groups of the rows."""
    seen = set[frozenset[bytes]]()
    for split in trees.right_choices(node):
        if split is None:
            yield Division(None, ())
            continue
        branch = branches(node, test := split.test(0))
        if (groups := frozenset((branch == v).tobytes() for v in range(test.width))) not in seen:
            seen.add(groups)
            yield Division(split, tuple(filter(None, trees.children(node, test))))


def wrongly_cut(
    trees: RightTrees,
    tree: Tree[object],
    data: Dataset[object],
    profit: Callable[[Node[object], Candidates], float],
    reason: Stop,
) -> Faults:
    """The leaves at which pruning would have kept a split, however the ties below them were settled.

    A split's `profit` is the impurity that it saves, minus the cost of the leaves that it adds. Pruning keeps a split
    if its profit, plus the profit of the splits that are kept below it, is more than 0.
    """
    known: dict[Node[object], tuple[float, bool]] = {}  # a node's least profit, and whether that is exact or a bound

    def least(node: Node[object], enough: float) -> Recursion[float]:
        """The least profit of any pruned subtree at a node. Once that is sure to exceed `enough`, the search stops."""
        lowest, is_exact = known.get(node, (0, False))
        if is_exact or lowest > enough:
            return lowest
        lowest = inf
        for split, children in divisions(trees, node):
            total = profit(node, split) if split else 0
            for child in children:
                if total <= min(enough, lowest):
                    total += yield least(child, min(enough, lowest) - total)
            if (lowest := max(0, min(lowest, total))) == 0:
                break
        known[node] = lowest, lowest <= enough
        return lowest

    for visit in follow(tree, data, trees.contract.learner):
        try:
            if visit.node and not visit.test and run(least(visit.node, 0)) > 0:
                yield visit.path, reason
        except Undecided as gave_up:
            yield visit.path, gave_up
