"""Which leaf is split next, when a tree may have only so many leaves (rule 18)."""

from collections.abc import Callable, Iterable
from typing import NamedTuple, Protocol

import numpy as np

from ptree.arrays import Floats
from ptree.spec.medians import Medians
from ptree.spec.numeric import Moments
from ptree.spec.ties import reaches


class Waiting(NamedTuple):
    """A leaf that the other rules would split."""

    priority: float
    branches: int
    """How many branches of its split have rows."""
    split: Callable[[], Iterable["Waiting"]]
    """Makes the split, and gives the children that the other rules would split too."""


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


class HasImpurity(Protocol):
    """One node, or all those of a depth."""

    @property
    def moments(self) -> Moments | None: ...
    @property
    def medians(self) -> Medians | None: ...


def impurity_shares(criterion: str | None, nodes: HasImpurity, root: HasImpurity) -> Floats:
    """What a score of 1 at some nodes is worth at the root (rule 15.3)."""
    if nodes.medians and root.medians:
        return nodes.medians.impurity / (root.medians.impurity.item() or 1)
    if not nodes.moments or not root.moments:
        return np.ones(1)
    # The impurities themselves might underflow.
    units = (nodes.moments.unit / root.moments.unit) ** (1 if criterion == "poisson" else 2)
    shares: Floats = nodes.moments.spread / (root.moments.spread.item() or 1) * units
    return shares
