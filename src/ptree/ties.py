"""Comparisons with a tolerance, so that rounding never decides a tie (rule 8)."""

from collections.abc import Sequence
from typing import overload

from ptree.arrays import Floats, Indices, Mask

TOLERANCE = 1e-12
"""Absolute for scores (rule 8.1), relative for weights (rule 8.2)."""

_TIED = 1 - TOLERANCE


@overload
def at_least(weight: float, other: float) -> bool: ...
@overload
def at_least(weight: Floats, other: Floats | float) -> Mask: ...
@overload
def at_least(weight: float, other: Floats) -> Mask: ...
def at_least(weight: Floats | float, other: Floats | float) -> Mask | bool:
    """Is one weight greater than another, or tied with it? (Rule 8.2.)

    >>> 0.3 >= 0.1 + 0.2, at_least(0.3, 0.1 + 0.2)
    (False, True)
    """
    return weight >= other * _TIED


def first_heaviest(weights: Sequence[float]) -> int:
    """The position of the first weight that ties with the largest (rule 8.4).

    >>> first_heaviest([0.1, 0.3, 0.1 + 0.2])
    1
    """
    bar = max(weights) * _TIED
    for position, weight in enumerate(weights):
        if weight >= bar:
            return position
    raise AssertionError("the largest weight ties with itself")


def first_heaviest_in_rows(weights: Floats) -> Indices:
    """`first_heaviest` for each row of a matrix."""
    positions: Indices = at_least(weights, weights.max(axis=1, keepdims=True)).argmax(axis=1)
    return positions
