"""Many short lists kept end to end in one array, so that one NumPy call serves them all."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np

from ptree.arrays import Floats, Indices, Mask

BLOCK = 2**16
"""Array elements to work on at a time: few enough to stay in the processor's cache."""


def offsets(sizes: Indices) -> Indices:
    """Where each list starts, and at last where the last one ends.

    >>> offsets(np.array([2, 0, 3]))
    array([0, 2, 2, 5])
    """
    result = np.zeros(len(sizes) + 1, np.intp)
    np.add.accumulate(sizes, out=result[1:])
    return result


def running(values: Indices) -> Indices:
    """`offsets` along the last axis: the sum of all before each place."""
    result = np.zeros((*values.shape[:-1], values.shape[-1] + 1), np.int64)
    values.cumsum(axis=-1, out=result[..., 1:])
    return result


def owners(sizes: Indices) -> Indices:
    """The list that each element belongs to.

    >>> owners(np.array([2, 0, 3]))
    array([0, 0, 2, 2, 2])
    """
    return np.arange(len(sizes)).repeat(sizes)


def ranges(starts: Indices, sizes: Indices) -> Indices:
    """Several ranges, end to end.

    >>> ranges(np.array([10, 20]), np.array([2, 3]))
    array([10, 11, 20, 21, 22])
    """
    bounds = offsets(sizes)
    return np.arange(bounds.item(-1)) + (starts - bounds[:-1]).repeat(sizes)


def begins(keys: Indices) -> Mask:
    """Where each run of equal keys begins.

    >>> begins(np.array([4, 4, 7]))
    array([ True, False,  True])
    """
    result = np.empty(len(keys), bool)
    result[:1] = True
    np.not_equal(keys[1:], keys[:-1], out=result[1:])
    return result


def rough_sums(keys: Indices, terms: Floats, size: int = 0) -> Floats:
    """The sum of the terms that have each key, added one by one in the order that they have."""
    return np.bincount(keys, terms, size).astype(np.float64, copy=False)


def largest_by(keys: Indices, values: Floats) -> Floats:
    """For each element, the largest value that shares its key.

    >>> largest_by(np.array([0, 1, 0]), np.array([1.0, 2.0, 3.0]))
    array([3., 2., 3.])
    """
    largest = np.full(keys.max(initial=-1) + 1, -np.inf)
    np.maximum.at(largest, keys, values)
    return largest[keys]


def first_by(keys: Indices, wanted: Mask) -> Indices:
    """The position of the first wanted element in each run of equal keys.

    >>> first_by(np.array([0, 0, 0, 1, 2]), np.array([False, True, True, False, True]))
    array([1, 4])
    """
    (positions,) = wanted.nonzero()
    return positions[begins(keys[positions])]


def blocks(count: int, width: int) -> Iterator[slice]:
    """Slices of `count` lists of `width` elements, each about a `BLOCK` in all."""
    step = max(1, BLOCK // max(1, width))
    return (slice(start, start + step) for start in range(0, count, step))


def uneven_blocks(sizes: Indices, most: int | None = None) -> Iterator[slice]:
    """Slices of lists of these sizes, each about a `BLOCK` in all, or `most`."""
    bounds, most = offsets(sizes), most or BLOCK
    starts = begins(bounds[:-1] // most).nonzero()[0].tolist() if bounds[-1] > most else [0][: len(sizes)]
    return (slice(start, end) for start, end in pairwise([*starts, len(sizes)]))
