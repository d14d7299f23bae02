"""All the nodes of one tree, with the sums of the gradients of the training rows that reach each one."""

from typing import NamedTuple

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.peers.stored import StoredTree
from ptree.tree.traverse import Path

ADDITION_ERROR = 2.0**-41
"""Sums are in float64, and a node's are found by subtraction. So their error is a share of the whole table's sum."""


class Sums(NamedTuple):
    """What a group of rows adds up to. Each field has one entry for each group, which may be a single row."""

    gradient: Floats
    hessian: Floats
    rows: Floats

    def take(self, chosen: Indices | Mask) -> "Sums":
        return Sums(*(column[chosen] for column in self))

    def minus(self, other: "Sums") -> "Sums":
        return Sums(*(mine - theirs for mine, theirs in zip(self, other, strict=True)))


class Errors(NamedTuple):
    """How far a library's own sums can be from ours."""

    gradient: Floats
    hessian: Floats

    def take(self, chosen: Indices | Mask) -> "Errors":
        return Errors(self.gradient[chosen], self.hessian[chosen])


@frozen(eq=False)
class Nodes:
    """The arrays are by node, in the library's own numbering, unless they say otherwise."""

    tree: StoredTree
    cells: Floats
    """Features x rows."""
    from_the_top: Indices
    """The numbers of the nodes, parents first. A library may also store nodes that it has pruned away."""
    parent: Indices
    """The root is its own parent."""
    depth: Indices
    leaf_of_row: Indices
    by_row: Sums
    row_errors: Errors
    sums: Sums
    errors: Errors

    def __len__(self) -> int:
        return len(self.parent)

    @property
    def splits(self) -> Indices:
        return self.from_the_top[self.tree.left[self.from_the_top] >= 0]

    @property
    def leaves(self) -> Indices:
        return self.from_the_top[self.tree.left[self.from_the_top] < 0]

    def paths(self) -> dict[int, Path]:
        """For each node, the branches that lead to it from the root: 0 is left, and 1 is right."""
        paths: dict[int, Path] = {0: ()}
        for node in self.splits.tolist():
            paths[self.tree.left.item(node)], paths[self.tree.right.item(node)] = (*paths[node], 0), (*paths[node], 1)
        return paths

    def has_missing(self, chosen: Indices) -> Mask:
        """For some splits: does a row that reaches the split lack a value for its feature?"""
        features, columns = np.unique(self.tree.feature[chosen], return_inverse=True)
        found = np.zeros((len(self), len(features)), bool)
        for column, feature in enumerate(features):
            found[self.leaf_of_row[np.isnan(self.cells[feature])], column] = True
        for node in self.from_the_top[:0:-1]:
            found[self.parent[node]] |= found[node]
        return found[chosen, columns]


def nodes_of(tree: StoredTree, cells: Floats, by_row: Sums, row_errors: Errors) -> Nodes:
    """Send the rows down the tree, and add up their gradients from the leaves to the root."""
    size = len(tree.left)
    parent, depth, leaf_of_row = np.zeros(size, np.intp), np.zeros(size, np.intp), np.zeros(cells.shape[1], np.intp)
    from_the_top, rows_at = [0], {0: np.arange(cells.shape[1])}
    for node in from_the_top:
        rows, left, right = rows_at.pop(node), tree.left.item(node), tree.right.item(node)
        if left < 0:
            leaf_of_row[rows] = node
            continue
        goes_left = _goes_left(tree, node, cells[tree.feature[node]].take(rows))
        rows_at[left], rows_at[right] = rows.compress(goes_left), rows.compress(~goes_left)
        parent[left] = parent[right] = node
        depth[left] = depth[right] = depth[node] + 1
        from_the_top += left, right

    totals = np.array([np.bincount(leaf_of_row, column, size) for column in (*by_row, *row_errors)]).T
    for node in from_the_top[:0:-1]:
        totals[parent[node]] += totals[node]
    gradient, hessian, count, gradient_error, hessian_error = totals.T
    errors = Errors(gradient_error + _addition_error(by_row.gradient), hessian_error + _addition_error(by_row.hessian))
    sums = Sums(gradient, hessian, count)
    return Nodes(tree, cells, np.array(from_the_top), parent, depth, leaf_of_row, by_row, row_errors, sums, errors)


def lone_node(whole: Nodes, rows: Indices) -> Nodes:
    """A tree of one leaf, which holds some of the rows."""
    leaf = evolve(whole.tree, left=np.array([-1]), right=np.array([-1]))
    node = nodes_of(leaf, whole.cells[:, rows], whole.by_row.take(rows), whole.row_errors.take(rows))
    return evolve(node, errors=whole.errors.take(whole.leaf_of_row[rows[:1]]))


def _goes_left(tree: StoredTree, node: int, values: Floats) -> Mask:
    if node in tree.categories:
        return np.where(np.isnan(values), tree.missing_left[node], np.isin(values, tree.categories[node]))
    goes_left: Mask = ~(values > tree.threshold[node]) if tree.missing_left[node] else values <= tree.threshold[node]
    return goes_left


def _addition_error(terms: Floats) -> float:
    """Whole numbers add up exactly. That matters where a sum of weights is just at a library's minimum."""
    magnitude = float(np.abs(terms).sum())
    return 0.0 if magnitude < 1 / ADDITION_ERROR and (terms == terms.round()).all() else ADDITION_ERROR * magnitude
