"""Columns of few values need no sorting: each node has a counter for each class and value."""

from collections.abc import Iterator
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.columns import Counted
from ptree.splits.fast.exact import Sums
from ptree.splits.fast.segments import blocks, owners, ranges, uneven_blocks
from ptree.splits.level import Level

Rough: TypeAlias = NDArray[np.float32]

MARGIN = 1e-3
"""Several times the error of a gain worked out in float32 from `MOST_COUNTED` counters."""

FEW_COUNTERS = 512
"""Screening no more counters than this costs more than it saves."""

MANY_COUNTERS = 100_000
"""Past this many at a level, it pays to give small nodes counters only for the classes that they have."""


def count(level: Level[object], group: Counted, screen: Screen | None) -> Iterator[Bins]:
    """The bins of some counted columns."""
    for nodes, classes in _alike(level, group):
        for block in uneven_blocks(
            (level.sizes[nodes] * group.slots.shape[1] + classes.shape[1] * group.values.size) // 2
        ):
            sums = _counters(level, group, nodes[block], classes[block])
            weights = sums if level.digits.places is None else sums[:-1]
            wanted = np.ones((sums.shape[1], len(group.features)), bool)
            if screen and not screen.each_feature and sums[0].size > FEW_COUNTERS:
                wanted = _promising(level, group, nodes[block], weights, screen)

            node, column = wanted.nonzero()
            kept = sums[:, node, :, :, column]  # pairs x digits x classes x ranks
            rows = kept[:, -1].sum(axis=1)
            pair, rank = rows.nonzero()
            by_bin = np.zeros((len(weights), len(level.data.classes), len(pair)), np.int64)
            by_bin[:, classes[block][node[pair]], np.arange(len(pair))[:, None]] = kept[
                pair, : len(weights), :, rank
            ].swapaxes(0, 1)
            values = group.values[rank, column[pair]]
            yield Bins(nodes[block][node[pair]], group.features[column[pair]], values, values, by_bin, rows[pair, rank])


def _alike(level: Level[object], group: Counted) -> Iterator[tuple[Indices, Indices]]:
    """Nodes with about as many classes present, and for each the classes to count: those, and others to fill up."""
    classes = len(level.data.classes)
    if classes <= 2 or len(level) * classes * group.values.size <= MANY_COUNTERS:
        yield np.arange(len(level)), np.arange(classes)[None].repeat(len(level), axis=0)
        return
    absent = level.counts.T == 0
    present_first, present = absent.argsort(axis=1, kind="stable"), classes - absent.sum(axis=1)
    size_class = np.frexp(np.maximum(present, 2) - 1)[1]
    for each in set(size_class.tolist()):
        (nodes,) = (size_class == each).nonzero()
        yield nodes, present_first[nodes, : max(1, present[nodes].max())]


def _counters(level: Level[object], group: Counted, nodes: Indices, classes: Indices) -> Sums:
    """Digits x nodes x classes x ranks x columns. Unless all weights are 1, a last digit counts the rows."""

    def add_up(keys: Indices, size: int, entries: Indices) -> Sums:
        sums = level.digits.tally(keys, size, entries)
        if level.digits.places is None:
            return sums
        return np.concatenate([sums, np.bincount(keys.ravel(), minlength=size)[None]])

    sizes = level.sizes[nodes]
    entries = ranges(level.starts[nodes], sizes)
    place = np.zeros((len(nodes), len(level.data.classes)), np.intp)
    place[np.arange(len(nodes))[:, None], classes] = np.arange(classes.size).reshape(classes.shape)
    node_and_class = place.take(owners(sizes) * place.shape[1] + level.targets.take(entries))

    sums = np.zeros((1, classes.size * group.values.size), np.int64)
    for part in blocks(len(entries), group.slots.shape[1] // 2):
        keys = group.slots.take(level.rows.take(entries[part]), axis=0).astype(np.intp)
        keys += (node_and_class[part] * group.values.size)[:, None]
        more = add_up(keys, sums.shape[1], entries[part])
        sums = more + sums if part.start else more

    sums = sums.reshape(-1, *classes.shape, *group.values.shape)
    whole = add_up(node_and_class, classes.size, entries).reshape(-1, *classes.shape, 1)
    sums[:, :, :, 0] = whole - np.einsum("dnkrc->dnkc", sums[:, :, :, 1:])  # einsum: quicker than sum on short axes
    return sums


def _promising(level: Level[object], group: Counted, nodes: Indices, sums: Sums, screen: Screen) -> NDArray[np.bool_]:
    """Nodes x columns: whether the column may have the node's best candidate."""
    if group.discrete and screen.discrete == "subset":
        return np.ones((len(nodes), len(group.features)), bool)
    known = sums[:, :, :, :-1] if group.gaps else sums
    weight = level.counts[:, nodes].sum(axis=0)[:, None]
    least = np.minimum(screen.least_weight, weight) / weight + MARGIN
    if level.digits.places is None:
        counts, unit = known[0], weight
    else:  # as shares, which float32 can hold however large or small the weights
        counts, unit = level.digits.rounded(known) / weight[:, :, None, None], np.ones_like(weight)
    first = counts.transpose(1, 2, 0, 3).astype(np.float32, order="C")  # classes x ranks x nodes x columns

    def cost(counts: Rough) -> tuple[Rough, Rough]:
        total = counts.sum(axis=0)
        return total * screen.impurity(counts / (total + np.float32(1e-30))), total

    if group.discrete:
        whole = first.sum(axis=1, keepdims=True)
    else:
        for rank in range(1, first.shape[1]):  # quicker than cumsum along an outer axis
            first[:, rank] += first[:, rank - 1]
        first, whole = first[:, :-1], first[:, -1:]

    left_over, lighter = cost(first)
    if group.discrete and screen.discrete == "multiway":
        left_over = left_over.sum(axis=0, keepdims=True)
        sure = (lighter >= least * unit).sum(axis=0) >= 2 if screen.least_weight else None
    else:
        second_cost, second_weight = cost(whole - first)  # a float sum is no less than any of its terms
        left_over += second_cost
        sure = np.minimum(lighter, second_weight) >= least * unit if screen.least_weight else None
    gain = cost(whole)[0] - left_over
    best_of_column = gain.max(axis=0)
    best = (best_of_column if sure is None else (gain * sure).max(axis=0)).max(axis=1, keepdims=True)
    wanted: NDArray[np.bool_] = best_of_column >= best - (MARGIN + screen.tolerance) * unit
    return wanted
