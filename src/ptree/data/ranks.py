"""Finds the distinct values of a column of numbers. If the values are few, the column is not sorted."""

from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

N = TypeVar("N", bound=np.generic)

SAMPLE = 256
"""About this many cells are looked at to guess a column's values."""

FEW_VALUES = 100
"""Up to this many values, comparing the column with each value is faster than sorting it."""


def sample(cells: NDArray[N]) -> NDArray[N]:
    """Evenly spaced cells along the last axis."""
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
    missing = cells != cells
    while len(values) <= FEW_VALUES:
        codes = np.zeros(len(cells), np.uint8)
        for value in values[1:]:
            codes += (cells >= value).view(np.uint8)
        has_missing_code = len(values) and values[-1] != values[-1]
        if has_missing_code:
            codes[missing] = len(values) - 1
        unmatched = (values.take(codes) != cells) & ~(missing & bool(has_missing_code))
        if not unmatched.any():
            return values, codes
        values = np.union1d(values, cells[unmatched])
    return np.unique(cells, return_inverse=True)
