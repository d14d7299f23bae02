"""A quick look at every cut of the swept columns, to find the few that are worth scoring exactly."""

from collections.abc import Iterator

import numpy as np

from ptree.arrays import Indices, Mask
from ptree.splits.fast.bins import Screen
from ptree.splits.fast.estimates import Estimator, Gains, estimator
from ptree.splits.fast.segments import blocks
from ptree.splits.level import Level


def promising_cuts(level: Level[object], columns: Indices, screen: Screen) -> Indices:
    """The positions in `level.order`, in rising order, after which a cut may be as good as the screen asks."""
    estimate = estimator(level, screen.impurity)
    margin, length = estimate.margin + screen.tolerance, len(level.rows)
    best = np.zeros(len(level))
    places, nodes, gains = [], [], []
    for block, gain, possible, sure in _estimates(level, columns, estimate, screen.least_weight):
        highest = np.maximum.reduceat(gain if sure is None else gain * sure, level.starts[:-1], axis=1)
        np.maximum(best, highest.max(axis=0), out=best)
        bar = ((highest if screen.each_feature else best[None]) - margin).astype(gain.dtype)
        (found,) = ((gain >= bar.repeat(level.sizes, axis=1)) & possible).ravel().nonzero()
        column = found // length
        entry = found - column * length
        places.append(block[column] * length + entry)
        nodes.append(level.node[entry])
        gains.append(gain.take(found))

    cuts, node, gain = np.concatenate(places), np.concatenate(nodes), np.concatenate(gains)
    if not screen.each_feature:
        wanted = gain >= best[node] - margin
        if screen.first_is_enough(level) and not level.columns.swept.gaps.any():
            perfect = gain > (screen.impurity(level.counts / level.sizes) - 1 / level.sizes + margin)[node]
            last = np.full(len(level), level.order.size)
            np.minimum.at(last, node[perfect], cuts[perfect])
            wanted &= cuts <= last[node]
        cuts = cuts[wanted]
    return np.sort(cuts, kind="stable")  # a merge: they are in a few sorted runs


def _estimates(
    level: Level[object], columns: Indices, estimate: Estimator, least_weight: float
) -> Iterator[tuple[Indices, Gains, Mask, Mask | None]]:
    """Blocks of columns; the gain of a cut after each entry; where there may be a candidate, and where there is."""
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
            possible, sure, known = inside, None, None
            if swept.repeats[block[0]]:
                places = level.rows.take(order)
                places += rank_starts[block, None]
                ranks = swept.ranks.take(places)
                possible = np.zeros(order.shape, bool)
                np.greater(ranks.ravel()[1:], ranks.ravel()[:-1], out=possible.ravel()[:-1])
                possible &= inside
                sure, known = possible, ranks > 0 if swept.gaps[block[0]] else None

            sides = estimate.sides(order, known)
            if least_share is not None:
                spare = np.minimum(sides.left, sides.right) - least_share
                possible, sure = possible & (spare >= -estimate.margin), possible & (spare >= estimate.margin)
            yield block, estimate.gains(order, known, sides), possible, sure
