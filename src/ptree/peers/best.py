"""What scikit-learn and rpart share: the candidate of most gain wins, and pruning only cuts splits."""

from collections.abc import Iterator

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.recursion import preorder
from ptree.splits.candidates import Candidates
from ptree.splits.level import Level
from ptree.tree.nodes import Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path


def best_gain(level: Level[object], candidates: Candidates, among: Mask | slice = slice(None)) -> Floats:
    """By node; minus infinity where there is no candidate."""
    best = np.full(len(level), -np.inf)
    np.maximum.at(best, candidates.node[among], candidates.gain[among])
    return best


def near_best(level: Level[object], candidates: Candidates, reach: float, among: Mask | slice = slice(None)) -> Mask:
    """Who is within reach of the best at its node, or above it."""
    return candidates.gain >= best_gain(level, candidates, among)[candidates.node] - reach


def lost_splits(tree: Tree[L], pruned: Tree[L]) -> Iterator[Path]:
    """Where pruning has put a leaf in place of a split."""

    def below(visit: tuple[Path, Tree[L], Tree[L]]) -> list[tuple[Path, Tree[L], Tree[L]]]:
        path, before, after = visit
        return [((*path, i), before.children[i], child) for i, child in enumerate(after.children)]

    start: Path = ()
    return (path for path, old, new in preorder((start, tree, pruned), below) if old.children and not new.children)
