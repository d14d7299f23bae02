"""Each swept column is sorted once. A partition keeps rows in order, so children inherit the sort from their parent."""

from itertools import pairwise
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Indices
from ptree.splits.fast.segments import blocks

Order: TypeAlias = NDArray[np.int32]
"""Swept features x entries: the entries of each node in turn, by rising value, gaps last. Narrow, to save memory."""

FEW_BRANCHES = 12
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
    divided: bool
    """Whether two entries may have one source."""

    def select(self, entries: Indices) -> "Lineage":
        return Lineage(self.order, self.source.take(entries), entries.searchsorted(self.bounds), self.divided)


def resort(above: Order, source: Indices, node: Indices) -> Order:
    """The order of any entries, from that of their sources."""
    order = np.empty((len(above), len(source)), np.int32)
    rank = np.empty(above.shape[1], np.intp)
    for column, parent in zip(order, above, strict=True):
        rank[parent] = np.arange(len(parent))
        column[:] = (node * len(parent) + rank[source]).argsort(kind="stable")
    return order


def inherit(lineage: Lineage, node: Indices) -> Order:
    """The order of one depth, from that of the depth above."""
    above, source = lineage.order, lineage.source
    branches = [(start, end) for start, end in pairwise(lineage.bounds.tolist()) if start < end]
    if len(branches) > FEW_BRANCHES or not len(above):
        return resort(above, source, node)

    # One map from the old entries to their heirs serves all the branches, unless a divided entry has several.
    maps = []
    for group in [[branch] for branch in branches] if lineage.divided else [branches]:
        start, end = group[0][0], group[-1][1]
        heir = np.full(above.shape[1], -1, np.int32)
        heir[source[start:end]] = np.arange(start, end, dtype=np.int32)
        maps.append((heir, group))

    order = np.empty((len(above), len(source)), np.int32)
    for block in blocks(*above.shape):
        filled = {start: start for start, _ in branches}
        for part in blocks(above.shape[1], 1):  # several only if one column is longer than a block
            parent = above[block, part].astype(np.intp)
            for heir, group in maps:
                heirs = heir.take(parent).ravel()
                for start, end in group:
                    wanted = heirs >= start
                    if end < group[-1][1]:
                        wanted &= heirs < end
                    taken = heirs.take(wanted.nonzero()[0]).reshape(len(parent), -1)
                    order[block, filled[start] : filled[start] + taken.shape[1]] = taken
                    filled[start] += taken.shape[1]
    return order
