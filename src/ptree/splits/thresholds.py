"""The candidates of a continuous feature: a threshold between each two neighbouring values (rule 2)."""

from math import isinf

import numpy as np

from ptree.splits.candidates import Candidates, from_tally, two_branches
from ptree.splits.fast.segments import offsets, owners
from ptree.splits.tally import Tally
from ptree.tree.questions import ThresholdTest


def midpoint(a: float, b: float) -> float:
    """The threshold between two values: a <= t < b, whatever rounding or overflow would do (rule 2.2).

    >>> midpoint(1, 2), midpoint(0.3, 0.1 + 0.2), midpoint(1e308, 1.7e308)
    (1.5, 0.3, 1.35e+308)
    """
    middle = a / 2 + b / 2 if isinf(a + b) else (a + b) / 2
    return (middle if middle < b else a) + 0.0  # adding 0 turns -0 into 0


def cuts(tally: Tally) -> Candidates:
    """One candidate after each bin but the last. All that lies before it takes the first branch."""
    pair = owners(tally.sizes - 1)
    bounds = offsets(tally.sizes)
    start, cut, end = bounds[pair], np.arange(len(pair)) + pair + 1, bounds[pair + 1]

    running = np.zeros((*tally.sums.shape[:2], bounds[-1] + 1), np.int64)
    tally.sums.cumsum(axis=2, out=running[:, :, 1:])
    at_cut, rounded = running.take(cut, axis=2), tally.level.digits.rounded
    first, second = rounded(at_cut - running.take(start, axis=2)), rounded(running.take(end, axis=2) - at_cut)
    rows = offsets(tally.rows)

    below, above = tally.high[cut - 1], tally.low[cut]
    names, features = tally.level.data.features, tally.feature[pair]

    def test(i: int) -> ThresholdTest:
        return ThresholdTest(names[features.item(i)], midpoint(below.item(i), above.item(i)))

    branches = two_branches(first, second, (rows[cut] - rows[start], rows[end] - rows[cut]))
    return from_tally(tally, pair, test, branches, (below, above))
