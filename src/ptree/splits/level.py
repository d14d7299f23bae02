"""The `(rows, weights)` of a node, and of all the nodes at one depth."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import repeat, tee
from typing import Generic, NamedTuple

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.data.labelled import Dataset
from ptree.splits.fast import exact, order
from ptree.splits.fast.columns import Columns
from ptree.splits.fast.segments import offsets, owners, ranges
from ptree.tree.nodes import Counts
from ptree.tree.schema import L, L_co, Schema


@frozen(eq=False, slots=False)
class Level(Generic[L_co]):
    """Nodes of one depth, end to end. An *entry* is one row at one node; a divided row has several."""

    data: Dataset[L_co]
    columns: Columns
    rows: Indices
    """By entry: its row in `data`."""
    weights: Floats
    """By entry: what is left of that row's weight. Always positive."""
    sizes: Indices
    """By node: its number of entries."""
    depth: int = 0
    nodes_above: int = 0
    """The number of nodes that the tree is known to have besides these."""
    lineage: order.Lineage | None = None
    whole: bool = False
    """Whether it is known that no row has been divided."""
    parents: Floats | None = None
    """Classes x nodes: the counts of each node's parent."""

    def __len__(self) -> int:
        return len(self.sizes)

    @cached_property
    def starts(self) -> Indices:
        """Node `i` has the entries from `starts[i]` up to `starts[i + 1]`."""
        return offsets(self.sizes)

    @cached_property
    def node(self) -> Indices:
        """By entry: its node."""
        return owners(self.sizes)

    @cached_property
    def targets(self) -> Indices:
        """By entry: its class."""
        return self.columns.targets.take(self.rows).astype(np.intp)

    @cached_property
    def digits(self) -> exact.Digits:
        """The weights, ready to be added exactly."""
        return exact.digits(self.weights)

    @cached_property
    def sums(self) -> exact.Sums:
        """Digits x classes x nodes: the exact weight of each class."""
        classes = len(self.data.classes)
        sums = self.digits.tally(self.targets * len(self) + self.node, classes * len(self))
        return sums.reshape(len(sums), classes, len(self))

    @cached_property
    def counts(self) -> Floats:
        """Classes x nodes: the weight of each class."""
        return self.digits.rounded(self.sums)

    @cached_property
    def order(self) -> order.Order:
        """The entries of each node sorted by each swept feature."""
        if self.lineage:
            return order.inherit(self.lineage, self.node)
        if len(self) == 1 and np.array_equal(self.rows, np.arange(len(self.data))):
            return self.columns.swept.order
        return order.resort(self.columns.swept.order, self.rows, self.node)

    def select(self, nodes: Indices) -> "Level[L_co]":
        """Only these nodes, which must be in rising order."""
        if len(nodes) == len(self):
            return self
        sizes = self.sizes[nodes]
        entries = ranges(self.starts[nodes], sizes)
        lineage = self.lineage and self.lineage.select(entries)
        above = self.nodes_above + len(self) - len(nodes)
        parents = None if self.parents is None else self.parents.take(nodes, axis=1)
        rows, weights = self.rows.take(entries), self.weights.take(entries)
        chosen = Level(self.data, self.columns, rows, weights, sizes, self.depth, above, lineage, self.whole, parents)
        vars(chosen).update(digits=self.digits.take(entries), sums=self.sums.take(nodes, axis=2))  # known already
        return chosen

    def nodes(self, positions: Indices) -> "Iterator[Node[L_co]]":
        """These nodes, one by one."""
        sizes = self.sizes
        if not self.whole:
            sizes = np.bincount(self.node, self.weights / self.data.weights.take(self.rows), len(self))
        counts: Iterator[Counts] = zip(*self.counts.take(positions, axis=1).tolist(), strict=True)
        if self.digits.places is None:  # most small nodes have the same counts as another; fewer objects collect faster
            counts = map(dict[Counts, Counts]().setdefault, *tee(counts))
        own = positions.tolist(), counts, sizes[positions].tolist(), self.sizes[positions].tolist()
        fields = zip(repeat(self), *own, repeat(self.depth), repeat(self.data.schema))
        return map(tuple.__new__, repeat(Node), fields)  # Node(...) is twice as slow


class Node(NamedTuple, Generic[L_co]):
    """A node of a tree that is being grown: some rows, and what is left of each one's weight."""

    level: Level[L_co]
    position: int
    counts: Counts
    size: float
    """Its number of rows, where a divided row counts its fraction (rule 7.2)."""
    entries: int
    """Its number of rows, whole or divided."""
    depth: int
    schema: Schema[L_co]

    @property
    def parent(self) -> Counts:
        """The counts of its parent; none for the root."""
        return () if self.level.parents is None else tuple(self.level.parents[:, self.position].tolist())

    @property
    def rows(self) -> Indices:
        return self.level.rows[self.level.starts[self.position] : self.level.starts[self.position + 1]]

    @property
    def weights(self) -> Floats:
        return self.level.weights[self.level.starts[self.position] : self.level.starts[self.position + 1]]


def root(data: Dataset[L]) -> Node[L]:
    """The node that holds every row of positive weight (rule 1.2)."""
    (rows,) = data.weights.nonzero()
    top = Level(data, Columns(data), rows, data.weights[rows], np.array([len(rows)]), whole=True)
    return next(top.nodes(np.arange(1)))


def gather(nodes: Sequence[Node[L]]) -> tuple[Level[L], list[int]]:
    """Some nodes of one level as a level of their own, and the position of each in it."""
    positions = np.array([node.position for node in nodes])
    wanted = np.zeros(len(nodes[0].level), bool)
    wanted[positions] = True
    renumbered = np.add.accumulate(wanted, dtype=np.intp) - 1
    return nodes[0].level.select(wanted.nonzero()[0]), renumbered[positions].tolist()
