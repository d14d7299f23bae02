"""A tree as arrays, so that a whole table can go down it in a few NumPy calls a depth."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Generic, NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices
from ptree.engine.routes import Cells, routes_of
from ptree.engine.segments import blocks, offsets, owners, ranges
from ptree.spec.partition import branch_shares, no_counts
from ptree.spec.weights import sums_by
from ptree.tree.nodes import Leaf, Tree, derived, require_tree
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import Discrete, L
from ptree.tree.traverse import by_depth

BATCH = 2**15
"""Rows to send down together: few enough that their cells stay in the processor's cache."""

STRIDE = 4
"""Steps to take before setting aside the rows that have arrived."""


class Arrivals(NamedTuple):
    """Rows, or fragments of rows, at nodes."""

    row: Indices
    node: Indices
    share: Floats

    def take(self, chosen: Indices) -> "Arrivals":
        return Arrivals(self.row.take(chosen), self.node.take(chosen), self.share.take(chosen))


def flat(tree: Tree[L]) -> "Flat[L]":
    """A tree's arrays, which are worked out once."""
    require_tree(tree)
    return derived(tree, Flat[L])


class Flat(Generic[L]):
    """The nodes of a tree in the order of `by_depth`, so that the children of each lie side by side."""

    def __init__(self, tree: Tree[L]) -> None:
        self.nodes, self.schema = by_depth(tree), tree.schema
        self.routes = routes_of(self.nodes, tree.schema)
        self.first_child = offsets(self.routes.width)[:-1] + 1
        self.parent = np.concatenate([[0], owners(self.routes.width)])

    @cached_property
    def labels(self) -> Indices:
        """The class of each leaf."""
        positions = {label: c for c, label in enumerate(self.schema.classes)}
        return np.array([positions[node.label] if isinstance(node, Leaf) else -1 for node in self.nodes])

    @cached_property
    def answers(self) -> Floats:
        """What is blended at each leaf: its probabilities, or its one number. Zeros at the splits."""
        if self.schema.regression:
            return np.array([[node.label if isinstance(node, Leaf) else 0] for node in self.nodes], np.float64)
        zeros = (0.0,) * len(self.schema.classes)
        return np.array([node.probabilities if isinstance(node, Leaf) else zeros for node in self.nodes])

    @cached_property
    def shares(self) -> Floats:
        """Each node's share of the training weight of its family (rule 9.2); 0 if the family has none."""
        weights, parent = np.array([node.weight for node in self.nodes[1:]], np.float64), self.parent[1:]
        return np.concatenate([[1], branch_shares(weights, np.bincount(parent, weights)[parent], 1) * (weights > 0)])

    def readable(self, cells: Floats) -> Cells:
        """Features x rows, with the values that training never saw as missing ones (rule 9.2)."""
        known = [len(each.values) if isinstance(each, Discrete) else np.inf for each in self.schema.features]
        if not self.schema.all_continuous and (unseen := cells >= np.array(known)[:, None]).any():
            cells = np.where(unseen, np.nan, cells)
        return Cells.of(cells)

    def descend(self, cells: Floats) -> Iterator[Arrivals]:
        """Where the rows end up, in batches. `cells` is features x rows; a divided row arrives at several leaves."""
        everyone, table, pending = np.arange(cells.shape[1]), self.readable(cells), []
        for start in range(0, len(everyone), BATCH):
            rows = everyone[start : start + BATCH]
            # To look for gaps also brings the cells into the cache.
            if self.schema.all_continuous and not np.isnan(cells[:, start : start + BATCH].max(initial=0)):
                yield Arrivals(rows, self._leaves(rows, table), np.ones(len(rows)))
            else:
                pending.append(Arrivals(rows, np.zeros_like(rows), np.ones(len(rows))))
        while pending:
            (row, node, share), fragments = _next_batch(pending), []
            for _ in range(STRIDE if len(self.nodes) > 1 else 0):
                branch = self.routes.branches(node, row, table)
                if branch.min(initial=0) == NO_BRANCH:
                    (gaps,) = (branch == NO_BRANCH).nonzero()
                    fragments.append(self._divide(Arrivals(row, node, share).take(gaps)))
                    node[gaps], branch[gaps], share[gaps] = len(self.nodes) - 1, 0, 0  # nothing is left; park at a leaf
                node = self._onward.take(node)
                node += branch
            at, is_split = Arrivals(row, node, share), self.routes.width.take(node) > 0
            if len(done := (~is_split & (share > 0)).nonzero()[0]):
                yield at.take(done)
            pending += [each for each in (at.take(is_split.nonzero()[0]), *fragments) if len(each.row)]

    def arrivals_by_block(self, cells: Floats, room: int) -> Iterator[Arrivals]:
        """All the arrivals of a few rows at a time, since fragments multiply. More `room` makes smaller blocks."""
        for block in blocks(cells.shape[1], room):
            row, node, share = map(np.concatenate, zip(*self.descend(cells[:, block]), strict=True))
            yield Arrivals._make((row + block.start, node, share))

    def add_up(self, cells: Floats, figure: Callable[[Indices, Indices], Floats]) -> Floats:
        """By node: the sum of a `figure` of a row and a node, over the rows and fragments that pass through it."""
        sums, nodes, terms = np.zeros(len(self.nodes)), [], []
        for row, node, share in self.arrivals_by_block(cells, room=8):
            while len(row):
                nodes.append(node)
                terms.append(share * figure(row, node))
                row, node, share = Arrivals(row, self.parent.take(node), share).take(node.nonzero()[0])
                if len(nodes) * BATCH > len(sums):  # so that adding to every node's sum is worth it
                    sums += sums_by(np.concatenate(nodes), np.concatenate(terms), len(sums))
                    nodes, terms = [], []
        return sums + sums_by(np.concatenate(nodes), np.concatenate(terms), len(sums)) if nodes else sums

    def _leaves(self, rows: Indices, table: Cells) -> Indices:
        """The leaf of each row, where no cell is missing and every test is a threshold."""
        leaves, going, places = np.zeros_like(rows), np.arange(len(rows)), rows * table.row_step
        node = leaves
        while len(going) and len(self.nodes) > 1:
            column = self.routes.feature.take(node)
            values = table.flat.take(places + (column if table.feature_step == 1 else column * table.feature_step))
            node, above = self._onward.take(node), values > self.routes.high.take(node)
            node += above
            sample = self.routes.width.take(node[:: 1 + len(node) // 64])
            if 2 * np.count_nonzero(sample) < len(sample):  # most have arrived
                leaves[going] = node
                (left,) = (self.routes.width.take(node) > 0).nonzero()
                going, node, places = going.take(left), node.take(left), places.take(left)
        return leaves

    @cached_property
    def _onward(self) -> Indices:
        """Each node's first child. A leaf is its own, so rows can wait there."""
        return np.where(self.routes.width > 0, self.first_child, np.arange(len(self.nodes)))

    def _divide(self, at: Arrivals) -> Arrivals:
        """One step down, for rows that take every branch."""
        takers, first_taker, taker_count = self._takers
        copies = taker_count[at.node]
        if not copies.all():
            raise no_counts(self.schema.names[self.routes.feature[at.node[copies.argmin()]]])
        child = takers[ranges(first_taker[at.node], copies)]
        return Arrivals(at.row.repeat(copies), child, at.share.repeat(copies) * self.shares[child])

    @cached_property
    def _takers(self) -> tuple[Indices, Indices, Indices]:
        """The nodes that take a share of a divided row; and by split, where its own start and how many they are."""
        (takers,) = self.shares.nonzero()
        first = takers.searchsorted(self.first_child)
        return takers, first, takers.searchsorted(self.first_child + self.routes.width) - first


def _next_batch(pending: list[Arrivals]) -> Arrivals:
    """Up to a `BATCH` of the latest to be put aside. Finishing those first bounds memory, as fragments multiply."""
    parts, room = [], BATCH
    while pending and room > BATCH // 2:
        latest = pending.pop()
        parts.append([column[:room] for column in latest])
        if len(latest.row) > room:
            pending.append(Arrivals._make(column[room:] for column in latest))
        room -= len(latest.row)
    return Arrivals._make(map(np.concatenate, zip(*parts, strict=True)))
