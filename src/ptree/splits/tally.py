"""All that scoring needs to know about a feature at a node: the weight of each class at each value."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.splits.fast.exact import Sums
from ptree.splits.fast.segments import BLOCK, begins, blocks, offsets, owners, ranges, uneven_blocks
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


class Bins(NamedTuple):
    """A tally in the making: bins in order of pair and value, with a last one of NaN for a pair's gaps."""

    node: Indices
    feature: Indices
    low: Floats
    high: Floats
    sums: Sums
    rows: Indices


def tallies(level: Level[object], cuts: Indices | None = None) -> Iterator[Tally]:
    """Every feature at every node where it has two known values, a block at a time.

    `cuts`, if given, are the only places at which to part the swept continuous features: positions in `level.order`.
    """
    columns = level.columns
    for discrete in (False, True):
        (counted,) = (columns.discrete[columns.counted] == discrete).nonzero()
        (swept,) = (columns.discrete[columns.swept] == discrete).nonzero()
        pending: list[Bins] = []
        for source in _count(level, counted), _sweep(level, swept, None if discrete else cuts):
            for bins in source:
                pending.append(bins)
                if sum(each.sums.size for each in pending) >= BLOCK:
                    yield from _finish(level, discrete, pending)
                    pending = []
        if pending:
            yield from _finish(level, discrete, pending)


def _count(level: Level[object], counted: Indices) -> Iterator[Bins]:
    """Bins for features of few values: one counter for each node, class and value."""
    if not len(counted):
        return
    columns, classes = level.columns, len(level.data.classes)
    ranks = columns.values.shape[1]
    for block in blocks(len(counted), len(level.rows)):
        chosen = counted[block]
        size = len(chosen) * len(level) * ranks
        keys = columns.codes[chosen].take(level.rows, axis=1) + (level.targets * size + level.node * ranks)
        keys += np.arange(0, size, len(level) * ranks)[:, None]
        sums, rows = _weigh(level, keys, classes, size)
        (present,) = rows.nonzero()
        pair, rank = np.divmod(present, ranks)
        column, node = np.divmod(pair, len(level))
        values = columns.values[chosen[column], rank]
        yield Bins(node, columns.counted[chosen][column], values, values, sums.take(present, axis=2), rows[present])


def _sweep(level: Level[object], swept: Indices, cuts: Indices | None) -> Iterator[Bins]:
    """Bins for sorted features: runs of neighbouring entries."""
    if not len(swept):
        return
    length = len(level.rows)
    if cuts is None:
        columns, nodes = swept.repeat(len(level)), np.tile(np.arange(len(level)), len(swept))
    else:
        cut_column, cut_entry = np.divmod(cuts, length)
        cut_node = level.node[cut_entry]
        first = begins(cut_column * len(level) + cut_node)
        columns, nodes = cut_column[first], cut_node[first]

    for block in uneven_blocks(level.sizes[nodes]):
        node, feature, sizes = nodes[block], level.columns.swept[columns[block]], level.sizes[nodes[block]]
        places = ranges(columns[block] * length + level.starts[node], sizes)
        if not len(places):
            continue
        entries = level.order.take(places).astype(np.intp)
        values = level.data.cells.take((feature * len(level.data)).repeat(sizes) + level.rows.take(entries))
        gap = np.isnan(values)
        opens = np.zeros(len(places), bool)
        if cuts is None:
            opens[1:] = values[1:] > values[:-1]
        else:
            opens[places.searchsorted(cuts[slice(*cuts.searchsorted(places[[0, -1]]))]) + 1] = True
        opens[1:] |= gap[1:] != gap[:-1]
        bounds = offsets(sizes)
        opens[bounds[:-1][sizes > 0]] = True

        (starts,) = opens.nonzero()
        rows = np.diff(starts, append=len(places))
        classes, size = len(level.data.classes), len(starts)
        sums = level.digits.tally(level.targets.take(entries) * size + owners(rows), classes * size, entries)
        pair = bounds.searchsorted(starts, side="right") - 1
        low, high = values[starts], values[starts + rows - 1]
        yield Bins(node[pair], feature[pair], low, high, sums.reshape(-1, classes, size), rows)


def _weigh(level: Level[object], keys: Indices, classes: int, size: int) -> tuple[Sums, Indices]:
    sums = level.digits.tally(keys, classes * size).reshape(-1, classes, size)
    rows = sums[0] if level.digits.places is None else np.bincount(keys.ravel(), minlength=classes * size)
    return sums, rows.reshape(classes, size).sum(axis=0)


def _finish(level: Level[object], discrete: bool, pending: list[Bins]) -> Iterator[Tally]:
    """Set the gaps aside, and drop the pairs that have fewer than two known bins."""
    bins = pending[0] if len(pending) == 1 else Bins(*(np.concatenate(f, axis=-1) for f in zip(*pending, strict=True)))
    first = begins(bins.feature * len(level) + bins.node)
    (starts,) = first.nonzero()
    ends = np.append(starts[1:], len(first))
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
