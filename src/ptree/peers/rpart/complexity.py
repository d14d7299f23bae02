"""What rpart's `cp` does. It is close to cost-complexity pruning (rule 13), with alpha = `cp` times the root's risk.

There are two differences. First, a subtree reports to its parent only those of its splits that save most on average.
Second, rpart prunes while it grows. It gives each node a *cap*, which is an estimate of the most that a split there
could save, and stops if the cap is at most alpha. R's `prune()` works on a finished tree, so it uses no caps.
"""

from math import inf
from operator import attrgetter
from typing import Generic, NamedTuple

from attrs import frozen

from ptree.errors import PtreeError
from ptree.growing.learners import Learner
from ptree.peers.rpart.missing import guarded
from ptree.peers.rpart.surrogates import lefts
from ptree.spec.costs import errors
from ptree.spec.leaves import cut
from ptree.spec.partition import Node
from ptree.tree.nodes import Leaf, Tree, with_children
from ptree.tree.schema import L, L_co
from ptree.tree.traverse import depth

MAX_DEPTH = 30
"""rpart grows no deeper than this, so plain recursion is safe in this package."""


def require_shallow(tree: Tree[object]) -> None:
    if depth(tree) > 2 * MAX_DEPTH:  # each split may have a guard
        raise PtreeError(f"the tree is deeper than {MAX_DEPTH}, so it is not one of rpart's")


def risk(node: Node[object]) -> float:
    """The expected loss of a node as a leaf, or its sum of squares."""
    if node.moments:
        return node.weight * node.moments.impurity.item()
    return float(errors(node.counts, node.data.schema.costs)[1])


class Report(NamedTuple):
    """A node's risk as a leaf, and what some splits below it save."""

    risk: float
    saved: float = 0
    splits: int = 0

    @property
    def complexity(self) -> float:
        return self.saved / self.splits if self.splits else -inf


class End(NamedTuple):
    """A leaf of the pruned tree."""

    node: Node[object]
    cap: float
    was_split: bool


class Pruned(NamedTuple, Generic[L_co]):
    tree: Tree[L_co]
    report: Report
    leaves: list[End]


@frozen
class Pruner:
    learner: Learner
    alpha: float

    def prune(self, tree: Tree[L], node: Node[object], cap: float = inf) -> Pruned[L]:
        """The part of a tree that rpart keeps. The root's cap is its risk."""
        own = risk(node)
        as_leaf = Pruned(cut(tree), Report(own), [End(node, cap, bool(tree.children))])
        if isinstance(tree, Leaf) or min(own, cap) <= self.alpha:
            return as_leaf
        parts = {v: part for v, part in enumerate(self.learner.partition(node, tree.test)) if part}
        if len(parts) == 1:  # a guard, which `guarded` puts back
            return self.prune(tree.children[min(parts)], parts[min(parts)], cap)
        if len(parts) != 2:
            raise PtreeError(f"a split on {tree.feature!r} sends rows {len(parts)} ways, so it is not one of rpart's")

        first, second = sorted(parts, reverse=max(parts) == 1 and lefts(node, tree.test)[0] == 1)
        left = self.prune(tree.children[first], parts[first], self.cap_below(cap, own))
        right = self.prune(tree.children[second], parts[second], self.cap_below(cap, own, left.report))
        if not (report := self.joined(own, left.report, right.report)).splits:
            return as_leaf
        children = list(tree.children)
        children[first], children[second] = left.tree, right.tree
        return Pruned(guarded(with_children(tree, tuple(children))), report, left.leaves + right.leaves)

    def cap_below(self, cap: float, own: float, left: Report | None = None) -> float:
        """The left child's cap or, given the left child's report, the right child's cap."""
        guess = own if left is None else max((own - left.risk + left.saved) / (left.splits + 1), own - left.risk)
        return cap if cap == inf else min(cap, guess) - self.alpha

    def joined(self, own: float, left: Report, right: Report) -> Report:
        """A split's report. A child of lower complexity would be pruned first, so it counts as a leaf but is kept."""
        report = Report(own, own - (left.risk + right.risk), 1)
        for child in sorted([left, right], key=attrgetter("complexity"), reverse=True):
            if child.complexity >= report.complexity:
                report = Report(own, report.saved + child.saved, report.splits + child.splits)
        return report if report.complexity > self.alpha else Report(own)
