"""`ccp_alpha`: cost-complexity pruning with impurity as the cost (rule 13), and the audit of a tree so pruned."""

from collections.abc import Iterator

import numpy as np
from attrs import frozen

from ptree.arrays import Indices
from ptree.data.labelled import Dataset
from ptree.growing.builder import grow
from ptree.growing.dialect import Dialect, Stop
from ptree.peers.best import lost_splits
from ptree.peers.sklearn.floats import ROUNDING
from ptree.pruning import Cost, prune_cost_complexity
from ptree.recursion import run_all
from ptree.splits.candidates import Candidates
from ptree.splits.level import Level, Node, root
from ptree.splits.partition import Choice, partition
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path

WOULD_BE_CUT = Stop("ccp_alpha", "this split saves no more than ccp_alpha for each leaf that it adds")
WOULD_BE_KEPT = Stop("ccp_alpha", "the splits that belong below this leaf save more than ccp_alpha each")


def wrongly_kept(tree: Tree[L], alpha: float, cost: Cost) -> Iterator[tuple[Path, Stop]]:
    """The splits that this alpha cuts, whatever rounding does."""
    if alpha > ROUNDING:
        pruned = prune_cost_complexity(tree, alpha - ROUNDING, cost)
        yield from ((path, WOULD_BE_CUT) for path in lost_splits(tree, pruned))


def wrongly_cut(
    tree: Tree[L], data: Dataset[L], unpruned: Dialect, alpha: float, cost: Cost
) -> Iterator[tuple[Path, Stop]]:
    """The leaves that this alpha leaves as splits, however the ties below them fall.

    What grew below a leaf is gone, and depended on chance. But it began with all the splits that no tie decides, and if
    those alone are worth keeping, so was the whole.
    """
    forced, whole = _Forced(unpruned), data.weights.sum()
    visits: list[tuple[Path, Tree[L], Node[L]]] = [((), tree, root(data))]
    while visits:
        leaves = [(path, node) for path, given, node in visits if isinstance(given, Leaf) and node.size]
        grown: list[Tree[L]] = run_all(grow(node, forced) for _, node in leaves)
        for (path, _), below in zip(leaves, grown, strict=True):
            if prune_cost_complexity(below, (alpha + ROUNDING) * whole / below.weight, cost).children:
                yield path, WOULD_BE_KEPT
        splits = [(path, given, node) for path, given, node in visits if not isinstance(given, Leaf)]
        choices = [Choice(given.test, node.level, node.position) for _, given, node in splits]
        visits = [
            ((*path, branch), child, part)
            for (path, given, _), parts in zip(splits, partition(choices) if choices else [], strict=True)
            for branch, (child, part) in enumerate(zip(given.children, parts, strict=True))
        ]


@frozen
class _Forced(Dialect):
    """Splits a node only where another dialect has no choice."""

    free: Dialect

    def stop(self, node: Node[object]) -> Stop | None:
        return self.free.stop(node)

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        return self.free.candidates(level, TOLERANCE)

    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        ruling = self.free.ruling(level, candidates, TOLERANCE)
        choices = np.bincount(candidates.node, ruling.may_win, len(level)) + sum(ruling.may_stop.values())
        return np.flatnonzero(ruling.may_win & (choices[candidates.node] == 1))
