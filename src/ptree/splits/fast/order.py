"""Each swept column is sorted once. A partition keeps rows in order, so children inherit the sort from their parent."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.splits.fast.segments import blocks

Order: TypeAlias = NDArray[np.int32]
"""Swept features x entries: the entries of each node in turn, by rising value, gaps last. Narrow, to save memory."""

FEW_BRANCHES = 8
"""Up to here, one pass over the parent's order for each branch is quicker than sorting."""


@frozen(eq=False)
class Lineage:
    """Where the entries of one depth came from. They lie branch by branch: all first children, then all second ..."""

    order: Order
    """The order of the depth above."""
    source: Indices
    """Each entry's entry at the depth above."""
    bounds: Indices
    """Where the entries of each branch start, and where the last end."""

    def select(self, entries: Indices) -> "Lineage":
        return Lineage(self.order, self.source[entries], entries.searchsorted(self.bounds))


def sort(cells: Floats, features: Indices, rows: Indices, node: Indices) -> Order:
    """The order of nodes that have no parent to inherit it from."""
    order = np.empty((len(features), len(rows)), np.int32)
    for block in blocks(*order.shape):
        values = cells[features[block]].take(rows, axis=1)
        values[np.isnan(values)] = np.inf  # NaN would send NumPy to a slower sort
        order[block] = values.argsort(axis=1) if not node.any() else np.lexsort(np.broadcast_arrays(values, node))
    return order


def inherit(lineage: Lineage, node: Indices) -> Order:
    """The order of one depth, from that of the depth above."""
    above, source = lineage.order, lineage.source
    order = np.empty((len(above), len(source)), np.int32)
    if len(lineage.bounds) > FEW_BRANCHES + 1:
        rank = np.empty(above.shape[1], np.intp)
        for column, parent in zip(order, above, strict=True):
            rank[parent] = np.arange(len(parent))
            column[:] = (node * len(parent) + rank[source]).argsort()
        return order

    branches = []
    for start, end in pairwise(lineage.bounds.tolist()):
        heir = np.full(above.shape[1], -1, np.int32)
        heir[source[start:end]] = np.arange(start, end)
        branches.append((slice(start, end), heir))
    for block in blocks(*above.shape):
        parent = above[block].astype(np.intp)
        for part, heir in branches:
            heirs = heir.take(parent).ravel()
            order[block, part] = heirs.compress(heirs >= 0).reshape(len(parent), -1)
    return order
