"""A tree that is being pruned, and the way training rows go down it.

Error-based pruning sends rows down a subtree at nearly every split. To do that for many splits in one array call, it
works on a draft: a few private arrays, changed in place and read back as a tree at the end.
"""

from collections.abc import Iterator
from typing import Generic, NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.align import align
from ptree.data.labelled import Dataset
from ptree.prediction.flat import flat
from ptree.splits.fast.exact import sums_by
from ptree.splits.fast.segments import offsets, owners, ranges
from ptree.splits.partition import divide
from ptree.tree.nodes import Tree
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import L


class Entries(NamedTuple):
    """Rows, or fragments of rows, each `at` a position in some list of nodes."""

    at: Indices
    row: Indices
    weight: Floats

    def take(self, which: Indices) -> "Entries":
        return Entries(self.at.take(which), self.row.take(which), self.weight.take(which))


def joined(*parts: Entries) -> Entries:
    """Entries, end to end."""
    return Entries._make(map(np.concatenate, zip(*parts, strict=True)))


class Visit(NamedTuple):
    """Nodes that are one depth below the tops that some rows were sent to. All but `entries` is by node."""

    node: Indices
    top: Indices
    """The position, among the tops, of the one that it is below."""
    adds: Mask
    """Whether its entries come on top of the rows that it has, instead of taking their place."""
    width: Indices
    """0 for a leaf, and for a split that gets no rows (rule 12.2)."""
    divides: Mask
    """Whether a row has a gap at its test."""
    entries: Entries


class Draft(Generic[L]):
    """Nodes keep the numbers that they have in the `original`."""

    def __init__(self, tree: Tree[L], data: Dataset[object]) -> None:
        self.original, self.data = flat(tree), _training_data(data, tree)
        self.classes = len(tree.schema.classes)
        self.test = np.arange(len(self.original.nodes))
        """The node of the original whose test, and whose children, each node has now."""
        self.width = self.original.routes.width.copy()
        self.divides = np.zeros(len(self.test), bool)
        self.held: dict[int, tuple[Indices, Floats]] = {}
        """The rows and weights of the leaves and of the splits that divide. Any other split has its children's."""

    def children(self, nodes: Indices, widths: Indices) -> Indices:
        """The children of some nodes, end to end."""
        return ranges(self.original.first_child[self.test[nodes]], widths)

    def count(self, entries: Entries, nodes: int) -> Floats:
        """Nodes x classes: the weight of these entries."""
        keys = entries.at * self.classes + self.data.targets.take(entries.row)
        return sums_by(keys, entries.weight, nodes * self.classes).reshape(nodes, self.classes)

    def rows_of(self, nodes: Indices, at: Indices) -> Entries:
        """The rows that some nodes have, as entries `at` the given positions."""
        positions, rows, weights = [], [np.empty(0, np.intp)], [np.empty(0)]
        pending = list(zip(nodes.tolist(), at.tolist(), strict=True))
        for node, position in pending:
            if held := self.held.get(node):
                positions.append(position)
                rows.append(held[0])
                weights.append(held[1])
            else:
                first = self.original.first_child.item(self.test.item(node))
                pending += [(child, position) for child in range(first, first + self.width.item(node))]
        sizes = np.array(list(map(len, rows[1:])), np.intp)
        return Entries(np.array(positions, np.intp).repeat(sizes), np.concatenate(rows), np.concatenate(weights))

    def hold(self, nodes: Indices, entries: Entries) -> None:
        """Make these entries the rows of these nodes."""
        _, rows, weights = entries.take(entries.at.astype(np.min_scalar_type(len(nodes))).argsort(kind="stable"))
        bounds = offsets(np.bincount(entries.at, minlength=len(nodes))).tolist()
        for node, start, end in zip(nodes.tolist(), bounds, bounds[1:], strict=False):
            self.held[node] = rows[start:end], weights[start:end]

    def send_all(self) -> Iterator[Visit]:
        """Send every row down from the root."""
        (rows,) = self.data.weights.nonzero()
        entries = Entries(np.zeros_like(rows), rows, self.data.weights[rows])
        return self.send(np.zeros(1, np.intp), np.zeros(1, bool), entries)

    def send(self, node: Indices, adds: Mask, entries: Entries) -> Iterator[Visit]:
        """Send entries down from some tops by rule 6, a depth at a time. The draft is not changed.

        Where the entries only add to a node's rows, those need not go down again, and a child that gets no entry is not
        visited. That ends where a row is divided, because each row there has a say in the shares.
        """
        top = np.arange(len(node))
        while len(node):
            width = self.width[node] * (adds | (np.bincount(entries.at, minlength=len(node)) > 0))
            going, branch = self._route(node, width, entries)
            divides = adds & self.divides[node]
            divides[going.at[branch == NO_BRANCH]] = True
            (again,) = (adds & divides).nonzero()
            if len(again):
                entries, adds = joined(entries, self.rows_of(node[again], again)), adds & ~divides
                going, branch = self._route(node, width, entries)
            yield Visit(node, top, adds, width, divides, entries)

            source, child, weight = divide(width, going.at, branch, going.weight, least_share=self.data.least_share)
            parent = owners(width)
            visited = ~adds[parent]
            visited[child] = True
            node, parent = self.children(node, width)[visited], parent[visited]
            entries = Entries((visited.cumsum() - 1).take(child), going.row.take(source), weight)
            top, adds = top[parent], adds[parent]

    def _route(self, node: Indices, width: Indices, entries: Entries) -> tuple[Entries, Indices]:
        """The entries that are at splits, and the branch of each."""
        going = entries if width.all() else entries.take(width.take(entries.at).nonzero()[0])
        routes, test = self.original.routes, self.test[node].take(going.at)
        cells = self.data.cells.take(routes.feature.take(test) * len(self.data) + going.row)
        return going, routes.branches(test, cells)


def _training_data(data: Dataset[object], tree: Tree[L]) -> Dataset[L]:
    aligned = align(data, tree.schema)
    foreign = (aligned.targets >= len(tree.schema.classes)) & (aligned.weights > 0)
    if foreign.any():
        row = int(foreign.argmax())
        problem = f"the tree has no class {aligned.classes[aligned.targets[row]]!r}, so the row cannot be counted"
        raise data.places.error("y", row, problem)
    return aligned
