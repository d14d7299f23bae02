"""Which leaf is split next, when a tree may have only so many leaves (rule 18)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats
from ptree.spec.numeric import Moments
from ptree.spec.ties import reaches


class Waiting(NamedTuple):
    """A leaf that the other rules would split."""

    priority: float
    branches: int
    """Those of its split that have rows."""
    split: Callable[[], Iterable["Waiting"]]
    """Makes the split, and gives those of the children that wait in their turn."""


def split_in_turn(root: Iterable[Waiting], max_leaves: int) -> None:
    """Split the leaf of highest priority, for as long as any split fits (rule 18.2)."""
    waiting, room = list(root), max_leaves - 1  # always in the order of the printed tree
    while waiting and room:
        priorities = np.array([leaf.priority for leaf in waiting])
        first = reaches(priorities, priorities.max()).argmax()
        leaf = waiting.pop(first)
        if leaf.branches - 1 <= room:
            room -= leaf.branches - 1
            children = leaf.split()
            waiting[first:first] = children if room else []


def impurity_shares(criterion: str | None, nodes: Moments | None, root: Moments | None) -> Floats:
    """What a score of 1 at some nodes is worth at the root (rule 15.3). The impurities themselves might underflow."""
    if nodes is None or root is None:
        return np.ones(1)
    power = 1 if criterion == "poisson" else 2
    shares: Floats = nodes.spread / (root.spread.item() or 1) * (nodes.unit / root.unit) ** power
    return shares
