"""Comparisons with a tolerance, so that rounding never decides a tie (rule 8)."""

from collections.abc import Sequence
from typing import overload

from ptree.arrays import Floats, Indices, Mask

TOLERANCE = 1e-12
"""Absolute for scores (rule 8.1), relative for weights (rule 8.2)."""


@overload
def reaches(score: float, best: float, tolerance: float = ...) -> bool: ...
@overload
def reaches(score: Floats, best: Floats | float, tolerance: float = ...) -> Mask: ...
def reaches(score: Floats | float, best: Floats | float, tolerance: float = TOLERANCE) -> Mask | bool:
    """Is one score higher than another, or tied with it? (Rule 8.1.)

    >>> 0.3 >= 0.1 + 0.2, reaches(0.3, 0.1 + 0.2)
    (False, True)
    """
    return score >= best - tolerance


@overload
def at_least(weight: float, other: float) -> bool: ...
@overload
def at_least(weight: Floats, other: Floats | float) -> Mask: ...
@overload
def at_least(weight: float, other: Floats) -> Mask: ...
def at_least(weight: Floats | float, other: Floats | float) -> Mask | bool:
    """Is one weight greater than another, or tied with it? (Rule 8.2.)

    >>> at_least(3e-20, 1e-20 + 2e-20), at_least(1e-20, 2e-20)
    (True, False)
    """
    return weight >= other * (1 - TOLERANCE)


def heaviest(weights: Floats) -> Indices:
    """The position of the first weight that ties with the largest (rule 8.4).

    >>> import numpy as np
    >>> heaviest(np.array([[0.1, 0.3, 0.1 + 0.2], [2, 1, 0]]))
    array([1, 0])
    """
    positions: Indices = at_least(weights, weights.max(axis=-1, keepdims=True)).argmax(axis=-1)
    return positions


def first_heaviest(weights: Sequence[float]) -> int:
    """`heaviest` for one short list, where an array would cost more than it saves.

    >>> first_heaviest([0.1, 0.3, 0.1 + 0.2])
    1
    """
    largest = max(weights)
    return next(position for position, weight in enumerate(weights) if at_least(weight, largest))
