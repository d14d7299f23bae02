"""Columns of few values need no sorting: each node has a counter for each class and value."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.columns import Counted
from ptree.splits.fast.exact import Sums
from ptree.splits.fast.segments import blocks, uneven_blocks
from ptree.splits.level import Level

Rough: TypeAlias = NDArray[np.float32]

MARGIN = 1e-3
"""Several times the error of a gain worked out in float32 from `MOST_COUNTED` counters."""

FEW_COUNTERS = 512
"""Screening no more counters than this costs more than it saves."""


def count(level: Level[object], group: Counted, screen: Screen | None) -> Iterator[Bins]:
    """The bins of some counted columns."""
    counters = len(level.data.classes) * group.values.size
    for nodes in uneven_blocks((level.sizes * len(group.slots) + counters) // 4):
        sums = _counters(level, group, nodes)
        columns, size = sums.shape[-2:]
        weights = sums if level.digits.places is None else sums[:-1]
        if screen and not screen.each_feature and sums[0].size > FEW_COUNTERS:
            pairs = _promising(level, group, nodes, weights, screen)
        else:
            pairs = np.arange(columns * size)

        kept = sums.reshape(*sums.shape[:3], -1).take(pairs, axis=3)
        rows = kept[-1].sum(axis=0)
        pair, rank = (rows.T > 0).nonzero()
        column, place = pairs[pair] // size, rank * len(pairs) + pair
        node, values = pairs[pair] - column * size + nodes.start, group.values[rank, column]
        by_bin = kept[: len(weights)].reshape(*weights.shape[:2], -1).take(place, axis=2)
        yield Bins(node, group.features[column], values, values, by_bin, rows.take(place))


def _counters(level: Level[object], group: Counted, nodes: slice) -> Sums:
    """Digits x classes x ranks x columns x nodes. Unless all weights are 1, a last digit counts the rows."""
    first, end, size = level.starts[nodes.start], level.starts[nodes.stop], nodes.stop - nodes.start
    classes = len(level.data.classes)

    def add_up(keys: Indices, counters: int, entries: slice) -> Sums:
        sums = level.digits.tally(keys, counters, entries)
        if level.digits.places is None:
            return sums
        return np.concatenate([sums, np.bincount(keys.ravel(), minlength=counters)[None]])

    sums = whole = np.zeros((), np.int64)
    for part in blocks(end - first, len(group.slots) // 4):
        entries = slice(first + part.start, min(first + part.stop, end))
        node = level.node[entries] - nodes.start
        keys = np.multiply(group.slots.take(level.rows[entries], axis=1), size, dtype=np.intp)
        keys += node
        more = add_up(keys, classes * group.values.size * size, entries)
        sums = more + sums if part.start else more
        whole = whole + add_up(level.targets[entries] * size + node, classes * size, entries)

    sums = sums.reshape(-1, classes, *group.values.shape, size)
    sums[:, :, 0] = whole.reshape(-1, classes, 1, size) - sums[:, :, 1:].sum(axis=2)
    return sums


def _promising(level: Level[object], group: Counted, nodes: slice, sums: Sums, screen: Screen) -> Indices:
    """The columns x nodes, flattened, at which a column may have the node's best candidate."""
    if group.discrete and screen.discrete == "subset":
        return np.arange(sums[0, 0, 0].size)
    weight = level.counts[:, nodes].sum(axis=0)
    known = sums[:, :, :-1] if group.gaps else sums
    if level.digits.places is None:
        shares = known[0].astype(np.float32)
        shares *= (1 / weight).astype(np.float32)
    else:
        shares = (level.digits.rounded(known) / weight).astype(np.float32)

    def cost(shares: Rough) -> tuple[Rough, Rough]:
        total = shares.sum(axis=0)
        return total * screen.impurity(shares / (total + np.float32(1e-30))), total

    if group.discrete:
        whole = shares.sum(axis=1, keepdims=True)
    else:
        for rank in range(1, shares.shape[1]):  # quicker than cumsum along an outer axis
            shares[:, rank] += shares[:, rank - 1]
        shares, whole = shares[:, :-1], shares[:, -1:]

    least = (np.minimum(screen.least_weight, weight) / weight + MARGIN).astype(np.float32)
    first_cost, first_weight = cost(shares)
    if group.discrete and screen.discrete == "multiway":
        gain, sure = cost(whole)[0] - first_cost.sum(axis=0), (first_weight >= least).sum(axis=0) >= 2
    else:
        second_cost, second_weight = cost(np.maximum(whole - shares, 0))
        gain = cost(whole)[0] - first_cost - second_cost
        sure = np.minimum(first_weight, second_weight) >= least if screen.least_weight else True
    best_of_column = gain.max(axis=0)
    best = (gain * sure).max(axis=(0, 1)) if screen.least_weight else best_of_column.max(axis=0)
    return np.flatnonzero(best_of_column >= best - (MARGIN + screen.tolerance))
