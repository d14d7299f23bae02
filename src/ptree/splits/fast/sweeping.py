"""Columns of many values are kept sorted, so a bin is a run of neighbouring entries."""

from collections.abc import Iterator

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.splits.fast.bins import Bins, Screen
from ptree.splits.fast.screen_cuts import promising_cuts
from ptree.splits.fast.segments import begins, offsets, owners, ranges, uneven_blocks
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
    swept, sizes = level.columns.swept, level.sizes[node]
    feature, bounds = swept.features[column], offsets(sizes)
    places = ranges(column * len(level.rows) + level.starts[node], sizes)
    entries = level.order.take(places).astype(np.intp)

    def values(features: Indices, entries: Indices) -> Floats:
        return level.data.cells.take(features * len(level.data) + level.rows.take(entries))

    opens = np.zeros(len(places) + 1, bool)
    if cuts is None or swept.gaps[column].any():
        in_order = values(feature.repeat(sizes), entries)
        opens[1:-1] = (in_order[1:] != in_order[:-1]) if cuts is None else np.isnan(in_order[1:])
        opens[1:] &= ~np.isnan(in_order)  # the gaps are one bin
    if cuts is not None:
        opens[places.searchsorted(cuts[slice(*cuts.searchsorted(places[[0, -1]]))]) + 1] = True
    opens[bounds] = True

    (edges,) = opens.nonzero()
    rows, firsts = edges[1:] - edges[:-1], edges.searchsorted(bounds)
    pair = owners(firsts[1:] - firsts[:-1])
    classes, size = len(level.data.classes), len(rows)
    sums = level.digits.tally(level.targets.take(entries) * size + owners(rows), classes * size, entries)
    low, high = values(feature[pair], entries[edges[:-1]]), values(feature[pair], entries[edges[1:] - 1])
    return Bins(node[pair], feature[pair], low, high, sums.reshape(-1, classes, size), rows)
