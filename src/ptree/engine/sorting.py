"""Each swept column is sorted once. A partition keeps rows in order, so children inherit the sort from their parent."""

from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.engine.segments import blocks

Order: TypeAlias = NDArray[np.int32]
"""Swept features x entries: the entries of each node in turn, by rising value, with missing values last."""

FEW_BRANCHES = 12
"""Up to this many branches, a pass over the parent's order for each branch is quicker than sorting."""

FEW_KEYS = 7
"""Up to this many keys, one pass to pick out each key is quicker than a radix sort."""

SHORT = 512
"""Up to this length, sorting floats by radix does not pay."""


def by_key(keys: NDArray[np.integer], count: int) -> Indices:
    """The flat positions of some keys below `count`: key 0 first, then key 1 ... Each row must hold the same keys.

    >>> by_key(np.array([[1, 0, 1], [0, 1, 1]]), 2)
    array([[1, 0, 2],
           [3, 4, 5]])
    """
    if count <= FEW_KEYS and keys.size > 4 * SHORT:
        flat = keys.ravel()
        places = [(flat == key).nonzero()[0].reshape(*keys.shape[:-1], -1) for key in range(count)]
        return np.concatenate(places, axis=-1)
    positions = keys.astype(np.min_scalar_type(count), copy=False).argsort(kind="stable")  # radix, to 16 bits
    return positions if keys.ndim == 1 else positions + np.arange(0, keys.size, keys.shape[1])[:, None]


def by_value(values: Floats) -> tuple[Indices, Floats]:
    """The order that sorts each row, NaN last, and the sorted rows.

    >>> by_value(np.array([[2.0, np.nan, -1.0]]))
    (array([[2, 0, 1]]), array([[-1.,  2., nan]]))
    """
    starts = np.arange(len(values))[:, None] * values.shape[1]
    if values.shape[1] <= 8 * SHORT:
        order = values.argsort(axis=1)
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


class Lineage(NamedTuple):
    """Where the entries of one depth came from. They lie branch by branch: all first children, then all second ..."""

    order: Order | None
    """The order of the depth above; `None` for that of the whole table."""
    source: Indices
    """Each entry's entry at the depth above."""
    bounds: list[int]
    """Where the entries of each branch start, and where the last end."""
    divided: bool
    """Whether two entries may have one source."""


def resort(above: Order, source: Indices, node: Indices) -> Order:
    """The order of any entries, from that of their sources."""
    order = np.empty((len(above), len(source)), np.int32)
    rank = np.empty(above.shape[1], np.intp)
    for column, parent in zip(order, above, strict=True):
        rank[parent] = np.arange(len(parent))
        column[:] = (node * len(parent) + rank[source]).argsort()
    return order


def inherit(lineage: Lineage, node: Indices, table: Order) -> Order:
    """The order of one depth, from that of the depth above."""
    above, source = table if lineage.order is None else lineage.order, lineage.source
    branches = [(start, end) for start, end in pairwise(lineage.bounds) if start < end]
    if lineage.order is None and len(source) == table.shape[1] and len(branches) == 1:
        return table
    if len(branches) > FEW_BRANCHES and lineage.order is not None:
        return resort(above, source, node)

    # One map from the old entries to the new ones serves all the branches, unless an entry was divided.
    maps = []
    for group in [[branch] for branch in branches] if lineage.divided else [branches]:
        start, end = group[0][0], group[-1][1]
        new_entry = np.full(above.shape[1], -1, np.int32)
        new_entry[source[start:end]] = np.arange(start, end, dtype=np.int32)
        maps.append((new_entry, group))

    order = np.empty((len(above), len(source)), np.int32)
    for block in blocks(*above.shape):
        filled = {start: start for start, _ in branches}
        for part in blocks(above.shape[1], 1):  # several only if one column is longer than a block
            parent = above[block, part].astype(np.intp)
            for new_entry, group in maps:
                new_entries = new_entry.take(parent, mode="wrap").ravel()  # "wrap" checks the indices fastest
                for start, end in group:
                    wanted = new_entries >= start
                    if end < group[-1][1]:
                        wanted &= new_entries < end
                    taken = new_entries.take(wanted.nonzero()[0], mode="wrap").reshape(len(parent), -1)
                    order[block, filled[start] : filled[start] + taken.shape[1]] = taken
                    filled[start] += taken.shape[1]
    return order
