"""Columns of many values are kept sorted, so a bin is a run of neighbouring *places*: flat positions in the order."""

from collections.abc import Iterator

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.exact import Sums
from ptree.splits.fast.screen_cuts import promising_cuts
from ptree.splits.fast.segments import begins, first_by, offsets, owners, ranges, uneven_blocks
from ptree.splits.level import Level

FEW_CUTS = 800
"""Screening no more cuts than this costs more than it saves."""

FEW_ENTRIES = 4000
"""With no more entries than this, subtracting costs more than it saves."""


def sweep(level: Level[object], discrete: bool, screen: Screen | None) -> Iterator[Bins]:
    """The bins of the swept columns of one kind. Under a screen, values part only at the cuts that it leaves."""
    (columns,) = (level.columns.swept.discrete == discrete).nonzero()
    length = len(level.rows)
    if not len(columns) or not length:
        return
    if screen is None or discrete or len(columns) * length <= FEW_CUTS:
        (filled,) = level.sizes.nonzero()
        cuts, column, node = None, columns.repeat(len(filled)), np.concatenate([filled] * len(columns))
    else:
        cuts = promising_cuts(level, columns, screen)
        column = cuts // length
        node = level.node[cuts - column * length]
        first = begins(column * len(level) + node)
        column, node = column[first], node[first]
    for block in uneven_blocks(level.sizes[node]):
        yield _bins(level, column[block], node[block], cuts)


def _bins(level: Level[object], column: Indices, node: Indices, cuts: Indices | None) -> Bins:
    feature, sizes = level.columns.swept.features[column], level.sizes[node]
    firsts = column * len(level.rows) + level.starts[node]

    def values(features: Indices, places: Indices) -> Floats:
        return level.data.cells.take(features * len(level.data) + level.rows.take(level.order.take(places)))

    if cuts is None:
        places = ranges(firsts, sizes)
        in_order = values(feature.repeat(sizes), places)
        opens = np.empty(len(places), bool)
        opens[1:] = (in_order[1:] != in_order[:-1]) & ~np.isnan(in_order[:-1])  # the gaps are one bin
        opens[offsets(sizes)[:-1]] = True
        starts = places[opens]
    else:
        inner = cuts[slice(*cuts.searchsorted([firsts[0], firsts[-1] + sizes[-1]]))]
        starts = np.sort(np.concatenate([firsts, inner + 1]), kind="stable")

    bounds = np.concatenate([starts.searchsorted(firsts), [len(starts)]])
    pair, ends = owners(bounds[1:] - bounds[:-1]), np.concatenate([starts[1:], [0]])
    ends[bounds[1:] - 1] = firsts + sizes
    rows, feature = ends - starts, feature[pair]
    if cuts is None or sizes.sum() <= FEW_ENTRIES:
        sums = _add_up(level, starts, rows)
    else:  # most cuts lie near an end, so most entries are in one bin, which is what the others leave of the node
        largest = first_by(pair, rows == np.maximum.reduceat(rows, bounds[:-1])[pair])
        others = rows.copy()
        others[largest] = 0
        sums = _add_up(level, starts, others)
        sums[:, :, largest] = level.sums.take(node, axis=2) - np.add.reduceat(sums, bounds[:-1], axis=2)
    return Bins(node[pair], feature, values(feature, starts), values(feature, ends - 1), sums, rows)


def _add_up(level: Level[object], starts: Indices, rows: Indices) -> Sums:
    entries = level.order.take(ranges(starts, rows)).astype(np.intp)
    classes, size = len(level.data.classes), len(rows)
    sums = level.digits.tally(level.targets.take(entries) * size + owners(rows), classes * size, entries)
    return sums.reshape(-1, classes, size)
