"""Stable sorts in linear time. NumPy's general sort is two to ten times slower on these keys."""

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices

FEW_KEYS = 7
"""Up to here, one pass to pick out each key is quicker than a radix sort."""

SHORT = 512
"""Up to this length, sorting floats by radix does not pay."""


def by_key(keys: NDArray[np.integer], count: int) -> Indices:
    """For each row of keys below `count`, their flat positions: key 0 first, then key 1 ... Rows hold the same keys.

    >>> by_key(np.array([[1, 0, 1], [0, 1, 1]]), 2)
    array([[1, 0, 2],
           [3, 4, 5]])
    """
    if count <= FEW_KEYS:
        flat = keys.ravel()
        return np.concatenate([(flat == key).nonzero()[0].reshape(len(keys), -1) for key in range(count)], axis=1)
    positions = keys.astype(np.min_scalar_type(count), copy=False).argsort(axis=1, kind="stable")  # radix, to 16 bits
    positions += np.arange(len(keys))[:, None] * keys.shape[1]
    return positions


def by_value(values: Floats) -> tuple[Indices, Floats]:
    """The order that sorts each row, NaN last, and the sorted rows.

    >>> by_value(np.array([[2.0, np.nan, -1.0]]))
    (array([[2, 0, 1]]), array([[-1.,  2., nan]]))
    """
    starts = np.arange(len(values))[:, None] * values.shape[1]
    if values.shape[1] <= SHORT:
        order = values.argsort(axis=1, kind="stable")
        return order, values.take(order + starts)

    # Sort by the nearest float32, 16 bits at a time. Its bits sort like the number once a negative's are flipped.
    with np.errstate(over="ignore"):
        bits = values.astype(np.float32).view(np.int32)
    bits ^= (bits >> 31) | np.int32(-(2**31))
    order = bits.astype(np.uint16).argsort(axis=1, kind="stable") + starts
    order = order.take((bits >> 16).astype(np.uint16).take(order).argsort(axis=1, kind="stable") + starts)
    # A merge sort settles what float32 could not tell apart. It is quick on rows that are nearly in order.
    order = order.take(values.take(order).argsort(axis=1, kind="stable") + starts)
    return order - starts, values.take(order)
