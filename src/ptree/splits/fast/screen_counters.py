"""A quick look at the counters of every counted column, to find the few that are worth scoring exactly."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.fast.bins import Screen
from ptree.splits.fast.columns import Counted
from ptree.splits.fast.exact import Sums
from ptree.splits.impurity import Impurity, gini, information
from ptree.splits.level import Level

Rough: TypeAlias = NDArray[np.float32]

MARGIN = 1e-3
"""Several times the error of a gain worked out in float32 from up to `MOST_COUNTED` values."""


def promising_columns(
    level: Level[object], group: Counted, nodes: Indices, counters: Sums, totals: Sums, screen: Screen
) -> Mask:
    """Nodes x columns: whether the column may have the node's best candidate.

    `counters` is digits x ranks x classes x nodes x columns, and `totals` is digits x classes x nodes.
    """
    kind = screen.discrete if group.discrete else "threshold"
    if screen.each_feature or kind == "subset":
        return np.ones(counters.shape[-2:], bool)

    weight = level.counts[:, nodes].sum(axis=0)[:, None]
    if level.digits.places is None:
        by_rank, whole, unit = _rough(counters[0]), _rough(totals[0, :, :, None]), weight
    else:  # as shares, which float32 can hold however large or small the weights
        by_rank, whole = (_rough(level.digits.rounded(s) / weight) for s in (counters, totals[..., None]))
        unit = np.ones_like(weight)
    if group.gaps:
        by_rank, whole = by_rank[:-1], np.maximum(whole - by_rank[-1], 0)

    if kind == "threshold":
        side = by_rank[1:]  # all that lies above each cut; the loop is quicker than cumsum along an outer axis
        for above, below in pairwise(side[::-1]):
            below += above
    else:
        side = by_rank
        side[0] = np.maximum(whole - side[1:].sum(axis=0), 0)

    least = (np.minimum(screen.least_weight, weight) / weight + MARGIN) * unit
    left_over, side_weight = _cost(side, screen.impurity)
    if kind == "multiway":
        left_over = left_over.sum(axis=0, keepdims=True)
        sure = (side_weight >= least).sum(axis=0) >= 2 if screen.least_weight else None
    else:
        np.subtract(whole, side, out=side)  # rounding can take this a little below 0
        other_cost, other_weight = _cost(np.abs(side, out=side), screen.impurity)
        left_over += other_cost
        sure = np.minimum(side_weight, other_weight) >= least if screen.least_weight else None

    before = _cost(whole[None], screen.impurity)[0]
    least_left = left_over.min(axis=0)
    best_of_column = before[0] - least_left
    best = best_of_column if sure is None else ((before - left_over) * sure).max(axis=0)
    wanted: Mask = best_of_column >= best.max(axis=1, keepdims=True) - (MARGIN + screen.tolerance) * unit
    if screen.first_is_enough(level) and not group.gaps:
        perfect = (least_left < 0.5) & (weight * MARGIN < 0.5)
        wanted[:, 1:] &= ~np.logical_or.accumulate(perfect[:, :-1], axis=1)
    return wanted


def _rough(weights: Sums | Floats) -> Rough:
    return weights.astype(np.float32, order="C")


def _cost(weights: Rough, impurity: Impurity) -> tuple[Rough, Rough]:
    """Weight x impurity, and weight, with the classes on axis 1. Multiplied out, there is no division by class."""
    total = weights.sum(axis=1)
    if impurity is gini:
        return total - np.einsum("rk...,rk...->r...", weights, weights) / (total + np.float32(1e-30)), total
    return information(weights).sum(axis=1) - information(total), total
