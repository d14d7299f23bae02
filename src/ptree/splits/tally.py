"""All that scoring needs to know about a feature at a node: the weight of each class at each value."""

from collections.abc import Iterator
from itertools import chain

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.counting import count
from ptree.splits.fast.exact import Sums
from ptree.splits.fast.segments import BLOCK, begins, ranges
from ptree.splits.fast.sweeping import sweep
from ptree.splits.level import Level


@frozen(eq=False)
class Tally:
    """Class weights by value, for several *pairs* of a node and a feature of one kind.

    Each pair has two or more *bins*, in rising order. A bin is one known value, or a run of values that no cut worth
    scoring falls between.
    """

    level: Level[object]
    discrete: bool
    node: Indices
    """By pair, as are `feature`, `sizes` (the number of bins), `missing` (classes x pairs) and `missing_rows`."""
    feature: Indices
    sizes: Indices
    missing: Floats
    missing_rows: Indices
    low: Floats
    """By bin, as are the rest: its lowest value. A discrete value is its code."""
    high: Floats
    sums: Sums
    """Digits x classes x bins; `level.digits.rounded` makes weights of them."""
    rows: Indices


def tallies(level: Level[object], screen: Screen | None = None) -> Iterator[Tally]:
    """Every feature at every node where it has two known values, a block at a time; or what a screen leaves of them."""
    for discrete in (False, True):
        counted = (count(level, group, screen) for group in level.columns.counted if group.discrete == discrete)
        pending: list[Bins] = []
        for bins in chain(*counted, sweep(level, discrete, screen)):
            pending.append(bins)
            if sum(each.sums.size for each in pending) >= BLOCK:
                yield from _finish(level, discrete, pending)
                pending = []
        if pending:
            yield from _finish(level, discrete, pending)


def _finish(level: Level[object], discrete: bool, pending: list[Bins]) -> Iterator[Tally]:
    """Set the gaps aside, and drop the pairs that have fewer than two known bins."""
    bins = pending[0] if len(pending) == 1 else Bins(*(np.concatenate(f, axis=-1) for f in zip(*pending, strict=True)))
    first = begins(bins.feature * len(level) + bins.node)
    (starts,) = first.nonzero()
    ends = np.concatenate([starts[1:], [len(first)]])[: len(starts)]
    has_gap = np.isnan(bins.low[ends - 1])
    sizes = ends - starts - has_gap
    (kept,) = (sizes > 1).nonzero()
    if not len(kept):
        return
    starts, sizes, last, has_gap = starts[kept], sizes[kept], ends[kept] - 1, has_gap[kept]
    missing = level.digits.rounded(bins.sums.take(last, axis=2)) * has_gap
    known = ranges(starts, sizes)
    by_pair = bins.node[starts], bins.feature[starts], sizes, missing, bins.rows[last] * has_gap
    by_bin = bins.low[known], bins.high[known], bins.sums.take(known, axis=2), bins.rows[known]
    yield Tally(level, discrete, *by_pair, *by_bin)
