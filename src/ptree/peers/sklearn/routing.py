"""The training rows that reach each node of a stored tree."""

from typing import NamedTuple

import numpy as np

from ptree.arrays import Indices
from ptree.data.dataset import Dataset
from ptree.engine.segments import owners, ranges
from ptree.peers.stored import StoredTree


class Routed(NamedTuple):
    """Nodes keep scikit-learn's numbers. Rows of weight 0 have a leaf, but belong to no node."""

    by_depth: Indices
    """The nodes, a depth at a time."""
    depth: Indices
    leaf_of_row: Indices
    rows: Indices
    """In an order in which the rows of each node lie together."""
    start: Indices
    size: Indices

    def rows_at(self, nodes: Indices) -> tuple[Indices, Indices]:
        """The rows of some nodes, end to end; and for each row, the position of its node among those nodes."""
        return self.rows.take(ranges(self.start[nodes], self.size[nodes])), owners(self.size[nodes])


def route(tree: StoredTree, data: Dataset[object]) -> Routed:
    """Send the whole table down a tree whose features are all continuous."""
    levels, splits = [np.zeros(1, np.intp)], []
    while len(parents := levels[-1][tree.left[levels[-1]] >= 0]):
        splits.append(parents)
        levels.append(np.column_stack([tree.left[parents], tree.right[parents]]).ravel())

    leaf_of_row, (counted,) = _leaves(tree, data), data.weights.nonzero()
    size = np.bincount(leaf_of_row[counted], minlength=len(tree.left))
    for parents in reversed(splits):
        size[parents] = size[tree.left[parents]] + size[tree.right[parents]]
    start, depth = np.zeros_like(size), np.zeros_like(size)
    for parents in splits:
        left, right = tree.left[parents], tree.right[parents]
        start[left], start[right] = start[parents], start[parents] + size[left]
        depth[left] = depth[right] = depth[parents] + 1
    rows = counted[start[leaf_of_row[counted]].argsort()]
    return Routed(np.concatenate(levels), depth, leaf_of_row, rows, start, size)


def _leaves(tree: StoredTree, data: Dataset[object]) -> Indices:
    at, going = np.zeros(len(data), np.intp), np.arange(len(data))
    children, column_start = np.column_stack([tree.right, tree.left]), tree.feature * len(data)
    cells = data.cells.ravel()
    while len(going := going[tree.left.take(at.take(going)) >= 0]):
        node = at.take(going)
        values = cells.take(column_start.take(node) + going)
        goes_left = (values <= tree.threshold.take(node)) | (np.isnan(values) & tree.missing_left.take(node))
        at[going] = children.take(2 * node + goes_left)
    return at
