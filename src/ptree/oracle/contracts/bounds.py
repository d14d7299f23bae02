"""Which split may win: one whose highest possible score reaches the lowest possible score of every competitor.

These are functions of arrays. The last axis lists candidates or features, and any axes before it list nodes.
"""

from collections.abc import Callable, Mapping
from types import MappingProxyType
from typing import NamedTuple, TypeAlias

import numpy as np

from ptree.arrays import Floats, Mask
from ptree.spec.leaves import Stop

Reasons: TypeAlias = Mapping[Stop, Mask | bool]
"""Each reason, with the candidates to which it applies. The first reason that applies is reported."""

Competitors: TypeAlias = Callable[[Floats], Floats]
"""Takes the score that each feature is sure to reach, and gives the score that the winner had to reach."""


class Bounds(NamedTuple):
    """How a program may have scored some candidates, and what it may then have done with the winner."""

    low: Floats
    """Each score minus its error. Minus infinity if the program may have skipped the candidate."""
    high: Floats
    """Each score plus its error. Minus infinity if the candidate does not compete."""
    stops: Reasons = MappingProxyType({})
    """Why the program may make a leaf even though this candidate wins, such as too small a gain."""
    may_split: Mask | bool = True
    """False if the program is sure to make a leaf when this candidate wins."""
    obstacles: Reasons = MappingProxyType({})
    """For reports only: why a candidate cannot be taken, whatever its score."""


def within(scores: Floats, tolerance: Floats | float) -> Bounds:
    """The bounds under which two scores tie if they are no further apart than the tolerance (rule 8.1)."""
    return Bounds(scores - tolerance, scores)


def all_features(lows: Floats) -> Floats:
    """The winner had to beat every feature."""
    highest: Floats = lows.max(axis=-1, initial=-np.inf)
    return highest


def any_drawn(k: int) -> Competitors:
    """The winner had to beat only the `k` features that were drawn, and those may have been the weakest.

    >>> any_drawn(2)(np.array([0.2, 0.5, 0.1])).item()
    0.2
    """
    return lambda lows: np.sort(lows, axis=-1)[..., min(k, lows.shape[-1]) - 1]


def bars(lows: Floats, competitors: Competitors) -> Floats:
    """For each feature, the *bar*: the score that a split on that feature must reach in order to win.

    A split must beat the competing features, and also the other splits of its own feature. `lows` has the greatest
    `low` of each feature, or minus infinity if the feature has no candidate.

    >>> bars(np.array([0.2, 0.5, -np.inf]), all_features)
    array([0.5, 0.5, 0.5])
    """
    return np.maximum(lows, np.expand_dims(competitors(lows), -1))


def may_win(high: Floats, bar: Floats | float) -> Mask:
    """Which candidates may have won?

    >>> may_win(np.array([0.4, 0.5, 0.6]), 0.5)
    array([False,  True,  True])
    """
    return (high >= bar) & (high > -np.inf)
