"""The distinct values of a column of numbers, without sorting it when they are few."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

N = TypeVar("N", bound=np.generic)

SAMPLE = 256
"""About this many cells are looked at to guess a column's values."""

FEW_VALUES = 100
"""Up to here, one comparison with each value is quicker than a sort."""


def sample(cells: NDArray[N]) -> NDArray[N]:
    """Some cells from all along the last axis."""
    return cells[..., :: cells.shape[-1] // SAMPLE | 1]


def ranks(cells: NDArray[N]) -> tuple[NDArray[N], NDArray[np.integer]]:
    """The distinct values in rising order, NaN last, and each cell's position among them.

    >>> ranks(np.array([7, np.nan, 2, 7]))
    (array([ 2.,  7., nan]), array([1, 2, 0, 1]))
    """
    if len(cells) <= 4 * SAMPLE and cells.dtype.kind == "f":
        values = np.unique(cells)
        return values, values.searchsorted(cells)
    values = np.unique(sample(cells))
    gaps = cells != cells
    while len(values) <= FEW_VALUES:
        codes = np.zeros(len(cells), np.uint8)
        for value in values[1:]:
            codes += (cells >= value).view(np.uint8)
        has_gap_code = len(values) and values[-1] != values[-1]
        if has_gap_code:
            codes[gaps] = len(values) - 1
        missed = (values.take(codes) != cells) & ~(gaps & bool(has_gap_code))
        if not missed.any():
            return values, codes
        values = np.union1d(values, cells[missed])
    return np.unique(cells, return_inverse=True)
