"""The leaves that rows reach. A leaf is named by its position in `leaves(tree)`, as is its rule."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.data.align import cells_for
from ptree.data.dataset import Dataset
from ptree.data.table import Rows, Table
from ptree.engine.flat import flat
from ptree.engine.segments import first_by, largest_by
from ptree.spec.ties import at_least
from ptree.tree.nodes import Tree, derived, preorder


class LeafShares(NamedTuple):
    """A sparse matrix of rows x leaves, in order of row and then of leaf. The shares of a row add up to 1."""

    row: Indices
    leaf: Indices
    share: Floats


def leaf_indices(tree: Tree[object], X: Rows | Table | Dataset[object]) -> Indices:
    """The leaf that each row reaches. A divided row gets the leaf with its largest share, the first if tied.

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [2], [2]], list("abbb")))
    >>> leaf_indices(tree, [[0], [5], [None]]).tolist()
    [0, 1, 1]
    """
    found = [np.empty(0, np.intp)]
    for row, leaf, share in _shares_by_block(tree, X):
        found.append(leaf[first_by(row, at_least(share, largest_by(row - row[0], share)))])
    return np.concatenate(found)


def leaf_shares(tree: Tree[object], X: Rows | Table | Dataset[object]) -> LeafShares:
    """Every leaf that each row reaches, and the row's share there (rule 9.2).

    >>> import ptree
    >>> tree = ptree.build(ptree.dataset([[1], [2], [2], [2]], list("abbb")))
    >>> [part.tolist() for part in leaf_shares(tree, [[0], [None]])]
    [[0, 1, 1], [0, 0, 1], [1.0, 0.25, 0.75]]
    """
    none = LeafShares(np.empty(0, np.intp), np.empty(0, np.intp), np.empty(0))
    return LeafShares._make(map(np.concatenate, zip(none, *_shares_by_block(tree, X), strict=True)))


def _shares_by_block(tree: Tree[object], X: Rows | Table | Dataset[object]) -> Iterator[LeafShares]:
    arrays, position = flat(tree), derived(tree, _positions)
    for row, node, share in arrays.arrivals_by_block(cells_for(X, tree.schema), room=16):
        order = (row * len(position) + position[node]).argsort()
        yield LeafShares(row[order], position[node[order]], share[order])


def _positions(tree: Tree[object]) -> Indices:
    """By the number of a node: if it is a leaf, its position in `leaves(tree)`."""
    arrays = flat(tree)
    first, width = arrays.first_child.tolist(), arrays.routes.width.tolist()
    leaves = [
        node for node in preorder(0, lambda node: range(first[node], first[node] + width[node])) if not width[node]
    ]
    position = np.zeros(len(width), np.intp)
    position[leaves] = np.arange(len(leaves))
    return position
