"""Each feature's values in bins. A booster tries one split between each two bins, and none inside a bin."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask

MISSING = 0
"""The bin of a missing value. The known values follow, from low to high."""

MOST_CELLS = 2**18
"""Features are binned in blocks of about this many cells, which bounds the memory that one tree's audit takes."""


class Bins(NamedTuple):
    """The bins of a block of features, numbered in one sequence."""

    of_cells: Indices
    """Features of the block x rows: the bin of each cell."""
    feature: Indices
    """By bin: the position of its feature in the whole table."""
    edge: Floats
    """By bin: the largest value that it can hold, or NaN for the bin of a missing value."""

    @property
    def is_missing(self) -> Mask:
        return np.isnan(self.edge)


def in_bins(cells: Floats, edges: Sequence[Floats | None]) -> list[Bins]:
    """A value that equals an edge is in the bin below it. A feature with `None` for its edges is left out.

    >>> (bins,) = in_bins(np.array([[1, 2, 3, np.nan]]), [np.array([2.0])])
    >>> bins.of_cells.tolist(), bins.is_missing.tolist()
    ([[1, 1, 2, 0]], [True, False, False])
    """
    listed = [(feature, each) for feature, each in enumerate(edges) if each is not None]
    width = max(1, MOST_CELLS // cells.shape[1])
    return [_block(cells, listed[first : first + width]) for first in range(0, len(listed), width)]


def _block(cells: Floats, edges: Sequence[tuple[int, Floats]]) -> Bins:
    sizes = np.array([len(each) + 2 for _, each in edges])
    starts = sizes.cumsum() - sizes
    codes = [np.where(np.isnan(cells[j]), MISSING, 1 + each.searchsorted(cells[j])) for j, each in edges]
    features = np.repeat([feature for feature, _ in edges], sizes)
    bounds = np.concatenate([np.concatenate([[np.nan], each, [np.inf]]) for _, each in edges])
    return Bins(np.array(codes) + starts[:, None], features, bounds)


def distinct_values(column: Floats) -> Floats:
    """Edges that give each value a bin of its own, for a library that tries every split."""
    return np.unique(column[~np.isnan(column)])
