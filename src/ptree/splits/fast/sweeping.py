"""Columns of many values are kept sorted, so a bin is a run of neighbouring *places*: flat positions in the order."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.exact import Sums
from ptree.splits.fast.screen_cuts import promising_cuts
from ptree.splits.fast.segments import begins, blocks, first_by, owners, ranges, uneven_blocks
from ptree.splits.level import Level

FEW_CUTS = 800
"""Screening no more cuts than this costs more than it saves."""


def sweep(level: Level[object], discrete: bool, screen: Screen | None) -> Iterator[Bins]:
    """The bins of the swept columns of one kind. Under a screen, values part only at the cuts that it leaves."""
    (columns,) = (level.columns.swept.discrete == discrete).nonzero()
    length = len(level.rows)
    if not len(columns) or not length:
        return
    if screen is None or discrete or len(columns) * length <= FEW_CUTS:
        yield from (_bins_of_values(level, columns[block]) for block in blocks(len(columns), length))
        return
    cuts = promising_cuts(level, columns, screen)
    column, entry = np.divmod(cuts, length)
    node = level.node[entry]
    (pairs,) = begins(column * len(level) + node).nonzero()
    column, node, cuts_before = column[pairs], node[pairs], np.concatenate([pairs, [len(cuts)]])
    for block in uneven_blocks(level.sizes[node]):
        own = cuts[cuts_before[block.start] : cuts_before[block.stop]]
        yield _bins_between(level, column[block], node[block], own)


def _bins_of_values(level: Level[object], columns: Indices) -> Bins:
    """A bin for each value of these columns at each node."""
    features, entries = level.columns.swept.features[columns], level.order[columns].astype(np.intp)
    values = _values(level, features[:, None], entries)
    opens = np.ones(values.shape, bool)
    opens[:, 1:] = (values[:, 1:] != values[:, :-1]) & ~np.isnan(values[:, :-1])  # the gaps are one bin
    opens |= begins(level.node)
    (starts,) = opens.ravel().nonzero()
    rows = np.concatenate([starts[1:], [opens.size]]) - starts
    (column, entry), value = np.divmod(starts, len(level.rows)), values.take(starts)
    return Bins(level.node[entry], features[column], value, value, _add_up(level, entries.ravel(), rows), rows)


def _bins_between(level: Level[object], column: Indices, node: Indices, cuts: Indices) -> Bins:
    """The bins into which some cuts divide these pairs of a column and a node."""
    firsts = column * len(level.rows) + level.starts[node]
    starts = np.sort(np.concatenate([firsts, cuts + 1]), kind="stable")
    ends = np.sort(np.concatenate([cuts + 1, firsts + level.sizes[node]]), kind="stable")
    rows, pair = ends - starts, firsts.searchsorted(starts, "right") - 1
    (first_bin,) = begins(pair).nonzero()

    # Most cuts lie near an end. The largest bin need not be read: it is what the others leave of the node.
    largest = first_by(pair, rows == np.maximum.reduceat(rows, first_bin)[pair])
    read = rows.copy()
    read[largest] = 0
    sums = _add_up(level, level.order.take(ranges(starts, read)).astype(np.intp), read)
    sums[:, :, largest] = level.sums.take(node, axis=2) - np.add.reduceat(sums, first_bin, axis=2)

    feature = level.columns.swept.features[column][pair]
    low, high = (_values(level, feature, level.order.take(places)) for places in (starts, ends - 1))
    return Bins(node[pair], feature, low, high, sums, rows)


def _values(level: Level[object], features: Indices, entries: NDArray[np.signedinteger]) -> Floats:
    return level.data.cells.take(level.rows.take(entries) + features * len(level.data))


def _add_up(level: Level[object], entries: Indices, rows: Indices) -> Sums:
    """The sums of bins that have so many of these entries each."""
    classes, size = len(level.data.classes), len(rows)
    sums = level.digits.tally(level.targets.take(entries) * size + owners(rows), classes * size, entries)
    return sums.reshape(-1, classes, size)
