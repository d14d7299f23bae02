"""scikit-learn's arithmetic: cells are rounded to float32, to fit and to predict, and weights are added in float64."""

import sys

import numpy as np

from ptree.arrays import Floats, Mask

NO_LIMIT = sys.float_info.max
"""The threshold that parts the known values from the gaps; scikit-learn writes infinity (rule 14.2)."""

FEATURE_THRESHOLD = np.float32(1e-7)
"""No cut falls between neighbours as near as this."""

EPSILON = sys.float_info.epsilon
"""An impurity this small is 0, and a decrease this much short of `min_impurity_decrease` is enough."""

ROUNDING = 1e-10
"""How far scikit-learn's running sums of inexact weights can move a gain, or a weight relative to the whole."""


def sums_exactly(weights: Floats) -> bool:
    """Are all float64 sums of these weights exact? They are for whole numbers, halves, quarters and the like.

    >>> sums_exactly(np.array([1, 300, 0.25])), sums_exactly(np.array([0.1, 0.2]))
    (True, False)
    """
    return bool(weights.sum() < 2.0**43 and ((scaled := weights * 2**10) == np.floor(scaled)).all())


def can_part(below: Floats, above: Floats) -> Mask:
    """May a cut fall between these neighbours? The sum is made in float32.

    >>> can_part(np.array([0.0, 0.0, 1.0]), np.array([5e-8, 2e-7, 1 + 2**-23])).tolist()
    [False, True, False]
    """
    return above > below.astype(np.float32) + FEATURE_THRESHOLD


def last_to_go_left(thresholds: Floats) -> Floats:
    """The largest float64 that is at most the threshold once it has been rounded to float32.

    With that as its threshold, a plain `x <= t` sends every number where scikit-learn does.

    >>> last_to_go_left(np.array([2.5, np.inf])).tolist()
    [2.5000001192092896, 1.7976931348623157e+308]
    """
    with np.errstate(over="ignore", invalid="ignore"):
        nearest = thresholds.astype(np.float32)
        last = np.where(nearest > thresholds, np.nextafter(nearest, np.float32(-np.inf)), nearest)
        halfway = (last.astype(np.float64) + np.nextafter(last, np.float32(np.inf))) / 2
        limit = np.where(halfway.astype(np.float32) == last, halfway, np.nextafter(halfway, -np.inf))
    result: Floats = np.minimum(limit, NO_LIMIT)
    return result
