"""Columns of few values need no sorting: each node has a counter for each class and value."""

from collections.abc import Iterator

import numpy as np

from ptree.arrays import Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.columns import Counted
from ptree.splits.fast.exact import ONES, Sums
from ptree.splits.fast.screen_counters import promising_columns
from ptree.splits.fast.segments import blocks, owners, ranges, uneven_blocks
from ptree.splits.level import Level

FEW_COUNTERS = 512
"""Screening no more counters than this costs more than it saves."""

MANY_COUNTERS = 100_000
"""Past this many at a level, it pays to give small nodes counters only for the classes that they have."""


def count(level: Level[object], group: Counted, screen: Screen | None) -> Iterator[Bins]:
    """The bins of some counted columns."""
    for nodes, classes in _alike(level, group):
        work = level.sizes[nodes] * group.slots.shape[1] + len(classes) * group.values.size
        for block in uneven_blocks(work // 3):
            yield _bins(level, group, nodes[block], classes[:, block], screen)


def _skips_classes(level: Level[object], group: Counted) -> bool:
    classes = len(level.data.classes)
    return classes > 2 and len(level) * classes * group.values.size > MANY_COUNTERS


def _alike(level: Level[object], group: Counted) -> Iterator[tuple[Indices, Indices]]:
    """Nodes with about as many classes present, and under each the classes to count: those, and others to fill up."""
    classes = len(level.data.classes)
    if not _skips_classes(level, group):
        yield np.arange(len(level)), np.arange(classes)[:, None].repeat(len(level), axis=1)
        return
    absent = level.counts == 0
    present_first, present = absent.argsort(axis=0, kind="stable"), classes - absent.sum(axis=0)
    size_class = np.frexp(np.maximum(present, 2) - 1)[1]
    for each in set(size_class.tolist()):
        (nodes,) = (size_class == each).nonzero()
        yield nodes, present_first[: max(1, present[nodes].max()), nodes]


def _bins(level: Level[object], group: Counted, nodes: Indices, classes: Indices, screen: Screen | None) -> Bins:
    counters, totals = _counters(level, group, nodes, classes)
    digits = len(level.digits.units)
    wanted = np.ones((len(nodes), len(group.features)), bool)
    if screen and counters[0].size > FEW_COUNTERS:
        by_rank = counters[:digits].transpose(0, 3, 1, 2, 4)
        wanted = promising_columns(level, group, nodes, by_rank, totals[:digits], screen)

    node, column = wanted.nonzero()
    slots = node * group.values.size + column + np.arange(0, group.values.size, len(group.features))[:, None]
    kept = counters.reshape(*totals.shape[:2], -1).take(slots, axis=2)  # digits x classes x ranks x pairs
    kept[:, :, 0] = totals.take(node, axis=2) - kept[:, :, 1:].sum(axis=2)
    rows = kept[-1].sum(axis=0)
    pair, rank = (rows.T > 0).nonzero()
    filled, node, column = rank * len(node) + pair, node[pair], column[pair]

    sums = kept[:digits].reshape(digits, len(classes), rows.size).take(filled, axis=2)
    if _skips_classes(level, group):
        sums, counted = np.zeros((digits, len(level.data.classes), len(pair)), np.int64), sums
        sums[:, classes.take(node, axis=1), np.arange(len(pair))] = counted
    values = group.values[rank, column]
    return Bins(nodes[node], group.features[column], values, values, sums, rows.take(filled))


def _counters(level: Level[object], group: Counted, nodes: Indices, classes: Indices) -> tuple[Sums, Sums]:
    """Digits x classes x nodes x ranks x columns, with rubbish at rank 0; and digits x classes x nodes, the totals.

    Unless all weights are 1, a last digit counts the rows.
    """

    def add_up(keys: Indices, size: int, entries: Indices) -> Sums:
        sums = level.digits.tally(keys, size, entries)
        if level.digits.places is None:
            return sums
        return np.concatenate([sums, ONES.tally(keys, size)])

    sizes, (ranks, columns), width = level.sizes[nodes], group.values.shape, group.slots.shape[1]
    entries = ranges(level.starts[nodes], sizes)
    place = np.zeros((len(level.data.classes), len(nodes)), np.intp)
    place[classes, np.arange(len(nodes))] = np.arange(classes.size).reshape(classes.shape)
    class_and_node = place.take(level.targets.take(entries) * len(nodes) + owners(sizes))

    sums = np.zeros((), np.int64)
    for part in blocks(len(entries), width // 3):
        keys = (class_and_node[part] * (ranks * columns)).repeat(width).reshape(-1, width)
        keys += group.slots.take(level.rows.take(entries[part]), axis=0)
        more = add_up(keys, ranks * classes.size * columns, entries[part])
        sums = more + sums if part.start else more
    totals = add_up(class_and_node, classes.size, entries).reshape(-1, *classes.shape)
    shape = len(totals), *classes.shape, ranks, columns
    return sums.reshape(shape) if len(entries) else np.zeros(shape, np.int64), totals
