"""How far scikit-learn's float64 arithmetic can be from the exact figures that ptree works with.

scikit-learn adds up the rows one by one, and gets a right child's sums by subtraction. It takes a variance as the mean
square minus the squared mean. So its errors grow with the size of the targets, and ptree's only with their spread.
"""

from functools import lru_cache
from math import log
from sys import float_info
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.data.dataset import Dataset
from ptree.spec.partition import Node, steps_back
from ptree.tree.questions import ThresholdTest

EPSILON = float_info.epsilon

GRID = 2.0**-10
"""Sums and products of multiples of this number are exact in float64, unless they are large."""


class Totals(NamedTuple):
    """The figures of the whole table that every node needs."""

    weight: float
    has_missing: bool
    error_in_share: float
    """The largest possible error in a branch's share of the table's weight."""
    is_exact: bool
    """Whether every sum that scikit-learn makes of the table is exact, as with whole weights and targets."""
    error: float
    """The largest possible error in a decrease in impurity, at any node."""


def totals(data: Dataset[object]) -> Totals:
    return _totals(id(data), data)  # the id spares the cache a comparison of two whole tables


@lru_cache(maxsize=1)
def _totals(_: int, data: Dataset[object]) -> Totals:
    rows, highest = data.weights.nonzero()[0], {None: 0, "squared_error": 2}.get(data.schema.criterion, 1)
    with np.errstate(over="ignore"):
        sums = [data.weights[rows], *(data.weights[rows] * data.numbers[rows] ** (n + 1) for n in range(highest))]
        exact = [np.abs(terms).sum() < GRID * 2**53 and not (terms % GRID).any() for terms in sums]
    error_in_share = 0 if exact[0] else EPSILON * (len(rows) + 8)
    weight, has_missing = float(data.weights.sum()), bool(np.isnan(data.cells).any())
    return Totals(weight, has_missing, error_in_share, all(exact), _error(data, rows, all(exact)))


def share(node: Node[object]) -> float:
    """A node's share of the whole weight."""
    return node.weight / totals(node.data).weight


def error_in_gain(node: Node[object]) -> float:
    """The largest difference between two gains at a node that rounding can reverse."""
    return _error(node.data, node.rows, totals(node.data).is_exact)


def error_in_decrease(node: Node[object]) -> float:
    """The error in a node's decrease. A node's impurity is worked out at its parent, so the parent's sums set it."""
    data, rows = node.data, node.data.weights.nonzero()[0]
    for test, branch in [*steps_back(node.trail)][:0:-1]:
        assert isinstance(test, ThresholdTest)
        cells = data.cells[data.schema.positions[test.feature]][rows]
        rows = rows[np.where(np.isnan(cells), test.missing in (None, branch), (cells > test.threshold) == branch)]
    whole = totals(data)
    return _error(data, rows, whole.is_exact) * float(data.weights[rows].sum()) / whole.weight


def error_in_sum(node: Node[object]) -> float:
    """The error in the sum of a branch's weighted targets, as a share of the node's sum."""
    return 0 if totals(node.data).is_exact else EPSILON * (len(node.rows) + 8)


def _error(data: Dataset[object], rows: Indices, is_exact: bool) -> float:
    """The number of roundings, times the last digit of the largest term."""
    criterion, roundings = data.schema.criterion, 8 if is_exact else 8 + len(rows)
    if not criterion:
        return EPSILON * roundings * (8 if is_exact else 64)
    targets = data.numbers[rows]
    largest = float(np.abs(targets).max())
    if criterion == "poisson":  # its logarithms are never exact
        return EPSILON * (8 + len(rows)) * largest * (40 + abs(log(largest or 1)))
    if criterion == "absolute_error":
        return EPSILON * roundings * (float(np.ptp(targets)) if is_exact else 4 * largest)
    return EPSILON * roundings * largest**2


def have_few_digits(figures: Floats) -> bool:
    """Do these figures have so few binary digits that a decrease in impurity is worked out from them exactly?

    >>> have_few_digits(np.array([0.5, 3.25])), have_few_digits(np.array([1 / 3]))
    (True, False)
    """
    return bool(((np.abs(figures) < 2**16) & (np.abs(figures - (figures / GRID).round() * GRID) < 1e-12)).all())
