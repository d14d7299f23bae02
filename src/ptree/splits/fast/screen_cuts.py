"""A quick look at every cut of the swept columns, to find the few that are worth scoring exactly."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Indices, Mask
from ptree.splits.fast.bins import Screen
from ptree.splits.fast.estimates import Estimator, Gains, estimator
from ptree.splits.fast.segments import blocks
from ptree.splits.level import Level


def promising_cuts(level: Level[object], columns: Indices, screen: Screen) -> Indices:
    """The places in `level.order`, in rising order, after which a cut may be as good as the screen asks.

    Where a column has such a cut at a node, the place before its gaps there is given too.
    """
    estimate = estimator(level, screen.impurity)
    margin, length = estimate.margin + screen.tolerance, len(level.rows)
    best = np.zeros(len(level))
    found, gains, before_gaps = [], [], []
    for block, gain, possible, sure, last_known in _estimates(level, columns, estimate, screen.least_weight):
        highest = np.maximum.reduceat(gain if sure is None else gain * sure, level.starts[:-1], axis=1)
        np.maximum(best, highest.max(axis=0), out=best)
        bar = ((highest if screen.each_feature else best[None]) - margin).astype(gain.dtype)
        (good,) = ((gain >= bar.repeat(level.sizes, axis=1)) & possible).ravel().nonzero()
        found.append(_places(block, good, length))
        gains.append(gain.take(good))
        if last_known is not None:
            before_gaps.append(_places(block, last_known.ravel().nonzero()[0], length))

    cuts = np.concatenate(found)
    if not screen.each_feature:
        node, gain = level.node[cuts % length], np.concatenate(gains)
        wanted = gain >= best[node] - margin
        if screen.first_is_enough(level) and not level.columns.swept.gaps.any():
            perfect = gain > (screen.impurity(level.counts / level.sizes) - 1 / level.sizes + margin)[node]
            last = np.full(len(level), level.order.size)
            np.minimum.at(last, node[perfect], cuts[perfect])
            wanted &= cuts <= last[node]
        cuts = cuts[wanted]
    if before_gaps:
        edges = np.concatenate(before_gaps)
        has_cut = np.zeros((len(level.order), len(level)), bool)
        has_cut[cuts // length, level.node[cuts % length]] = True
        cuts = np.concatenate([cuts, edges[has_cut[edges // length, level.node[edges % length]]]])
    return np.sort(cuts, kind="stable")  # a merge: they are in a few sorted runs


def _places(block: Indices, in_block: Indices, length: int) -> Indices:
    return in_block + ((block - np.arange(len(block))) * length)[in_block // length]


class _Estimates(NamedTuple):
    """A block of columns, and for a cut after each of their entries:"""

    block: Indices
    gain: Gains
    possible: Mask
    """Whether it may be a candidate."""
    sure: Mask | None
    """Whether it is one; `None` if all are that are possible."""
    last_known: Mask | None
    """Whether the node's gaps come next; `None` if there are none."""


def _estimates(
    level: Level[object], columns: Indices, estimate: Estimator, least_weight: float
) -> Iterator[_Estimates]:
    swept = level.columns.swept
    inside = np.ones((1, len(level.rows)), bool)
    inside[0, level.starts[1:] - 1] = False  # the gain after a node's last entry is 0, so it sets no bar
    rank_starts = (swept.repeats.cumsum() - 1) * len(level.data)
    least_share = estimate.share_of(least_weight) if least_weight else None

    kinds = swept.repeats[columns].astype(np.intp) + swept.gaps[columns]
    for kind in set(kinds.tolist()):
        alike = columns[kinds == kind]
        for part in blocks(len(alike), len(level.rows)):
            block = alike[part]
            order = level.order[block].astype(np.intp)
            possible, sure, known, last_known = inside, None, None, None
            if swept.repeats[block[0]]:
                places = level.rows.take(order)
                places += rank_starts[block, None]
                ranks = swept.ranks.take(places)
                possible = sure = _rises(ranks) & inside
                if swept.gaps[block[0]]:
                    known = ranks > 0
                    last_known = _rises(~known) & inside

            sides = estimate.sides(order, known)
            if least_share is not None:
                spare = np.minimum(sides.left, sides.right) - least_share
                possible, sure = possible & (spare >= -estimate.margin), possible & (spare >= estimate.margin)
            yield _Estimates(block, estimate.gains(order, known, sides), possible, sure, last_known)


def _rises(values: NDArray[np.int32] | Mask) -> Mask:
    """Whether the next value is greater."""
    rises = np.zeros(values.shape, bool)
    np.greater(values.ravel()[1:], values.ravel()[:-1], out=rises.ravel()[:-1])
    return rises
