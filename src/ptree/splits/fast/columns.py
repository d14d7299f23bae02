"""How each column is searched, decided once for a table.

A column with few values is *counted*: its rows are tallied by value at each node, and it needs no order. Any other is
*swept*: it is sorted once, kept sorted through the partitions, and read from low to high.
"""

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.splits.fast.segments import blocks
from ptree.tree.schema import Discrete

MOST_COUNTED = 64
"""Values x classes. Past this, the tallies of small nodes are mostly zeros, and sweeping is quicker."""


@frozen(eq=False)
class Columns:
    """The features of a table, by how they are searched."""

    discrete: Mask
    """By feature, as are `gaps` and `repeats`."""
    gaps: Mask
    repeats: Mask
    swept: Indices
    counted: Indices
    codes: NDArray[np.uint8]
    """Counted features x rows: the rank of each row's value. Gaps come last."""
    values: Floats
    """Counted features x ranks: the value of each rank, and NaN after them."""


def plan(data: Dataset[object]) -> Columns:
    """Decide how to search each column."""
    width, height = data.cells.shape
    discrete = np.array([isinstance(feature, Discrete) for feature in data.schema.features], bool)
    gaps, repeats, is_counted = np.zeros((3, width), bool)
    most = max(2, MOST_COUNTED // len(data.classes))
    values = np.full((width, most + 1), np.nan)
    for block in blocks(width, height):
        ordered = np.sort(data.cells[block], axis=1)
        first = ~np.isnan(ordered)
        gaps[block] = ~first[:, -1]
        first[:, 1:] &= ordered[:, 1:] != ordered[:, :-1]
        distinct = np.count_nonzero(first, axis=1)
        repeats[block] = distinct < height
        is_counted[block] = distinct <= np.where(discrete[block], most, min(most, height // 64))
        for j in is_counted[block].nonzero()[0]:
            values[block][j, : distinct[j]] = ordered[j, first[j]]

    (counted,), (swept,) = is_counted.nonzero(), (~is_counted).nonzero()
    codes = np.empty((len(counted), height), np.uint8)
    for row, feature in zip(codes, counted, strict=True):
        row[:] = values[feature].searchsorted(data.cells[feature])
    used = int(codes.max(initial=0)) + 1
    return Columns(discrete, gaps, repeats, swept, counted, codes, values[counted, :used])
