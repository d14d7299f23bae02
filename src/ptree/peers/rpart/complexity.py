"""What rpart's `cp` does to a tree. It is near to cost-complexity pruning (rule 13), but not the same.

rpart prunes as it grows, and hands each node a *cap*: a bound on the complexity that it could reach. Nothing else that
it grows depends on `cp`, so the same steps can be run over the whole tree afterwards.
"""

from math import inf
from typing import Generic, NamedTuple

import numpy as np
from attrs import evolve

from ptree.errors import PtreeError
from ptree.spec.leaves import leaf
from ptree.tree.nodes import Leaf, Split, ThresholdSplit, Tree
from ptree.tree.schema import L, L_co
from ptree.tree.traverse import depth

MAX_DEPTH = 30
"""rpart grows no deeper, so here the call stack will do."""


class _Pruned(NamedTuple, Generic[L_co]):
    """A subtree, and what it reports to its parent."""

    tree: Tree[L_co]
    errors: float
    splits: int
    complexity: float
    """The errors that it saves for each split."""


def prune(tree: Tree[L], cp: float) -> Tree[L]:
    """The tree that rpart grows with this `cp`, from the whole one."""
    if depth(tree) > MAX_DEPTH:
        raise PtreeError(f"the tree is deeper than {MAX_DEPTH}, so it is not one of rpart's")
    return _prune(tree, cp * _errors(tree), _errors(tree)).tree


def prune_uncapped(tree: Tree[L], cp: float) -> Tree[L]:
    """The same without the caps, which can only cut more."""
    return _prune(tree, cp * _errors(tree), inf).tree


def _prune(node: Tree[L], alpha: float, cap: float) -> _Pruned[L]:
    errors = _errors(node)
    if isinstance(node, Leaf):
        return _Pruned(node, errors, 0, alpha)
    cut = _Pruned(leaf(node.counts, node.schema), errors, 0, alpha)
    if min(errors, cap) <= alpha:
        return cut

    first, second = _left_and_right(node)
    left = _prune(node.children[first], alpha, inf if cap == inf else min(errors, cap) - alpha)
    estimate = max((errors - left.errors) / (left.splits + 1), errors - _errors(left.tree))
    right = _prune(node.children[second], alpha, inf if cap == inf else min(estimate, cap) - alpha)

    def joined(a: _Pruned[L], b: _Pruned[L]) -> _Pruned[L]:
        below, splits = a.errors + b.errors, a.splits + b.splits + 1
        return _Pruned(node, below, splits, (errors - below) / splits)

    # A child of less complexity would be cut first, so it counts as a leaf, though it stays.
    sides = sorted([right, left], key=lambda side: side.complexity)
    for position, side in enumerate(sides):
        if joined(*sides).complexity <= side.complexity:
            break
        sides[position] = side._replace(errors=_errors(side.tree), splits=0)
    whole = joined(*sides)
    if whole.complexity <= alpha:
        return cut
    children = list(node.children)
    children[first], children[second] = left.tree, right.tree
    return whole._replace(tree=evolve(node, children=tuple(children)))


def _left_and_right(node: Split[L]) -> tuple[int, int]:
    """rpart's left child has the lower mean class number; on a tie, the higher values."""
    means = {i: np.average(range(len(c.counts)), weights=c.counts) for i, c in enumerate(node.children) if c.weight}
    first, second = means
    swap = means[first] > means[second] or (means[first] == means[second] and isinstance(node, ThresholdSplit))
    return (second, first) if swap else (first, second)


def _errors(node: Tree[L]) -> float:
    return node.weight - max(node.counts)
