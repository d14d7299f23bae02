"""A tree as arrays, so that a whole table can go down it in a few NumPy calls a depth."""

from collections.abc import Iterator
from functools import cached_property
from typing import Generic, NamedTuple

import numpy as np
from attrs import frozen

from ptree.arrays import Floats, Indices
from ptree.errors import PtreeError
from ptree.splits.fast.segments import offsets, ranges
from ptree.splits.partition import branch_shares
from ptree.splits.routing import Routes, routes
from ptree.tree.nodes import Leaf, Tree, derived, require_tree
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import L, L_co

NO_COUNTS = "a row must be divided at a split on {!r}, but the tree has no counts there; use ptree.recount"

BATCH = 2**14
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


@frozen(eq=False, slots=False)
class Flat(Generic[L_co]):
    """The nodes of a tree, depth by depth, so that the children of each lie side by side."""

    nodes: tuple[Tree[L_co], ...]
    routes: Routes
    first_child: Indices

    @cached_property
    def labels(self) -> Indices:
        """The class of each leaf."""
        positions = {label: c for c, label in enumerate(self.nodes[0].schema.classes)}
        return np.array([positions[node.label] if isinstance(node, Leaf) else -1 for node in self.nodes])

    @cached_property
    def probabilities(self) -> Floats:
        """Nodes x classes; zeros at the splits."""
        zeros = (0.0,) * len(self.nodes[0].schema.classes)
        return np.array([node.probabilities if isinstance(node, Leaf) else zeros for node in self.nodes])

    @cached_property
    def shares(self) -> Floats:
        """Each node's share of the training weight of its family (rule 9.2); 0 if the family has none."""
        weights = np.array([node.weight for node in self.nodes[1:]], np.float64)
        return np.concatenate([[1], branch_shares(self.routes.width, weights) * (weights > 0)])

    def descend(self, cells: Floats) -> Iterator[Arrivals]:
        """Where the rows end up, in batches. `cells` is features x rows; a divided row arrives at several leaves."""
        row_step, feature_step = (stride // cells.itemsize for stride in cells.strides[::-1])
        if not (cells.flags.c_contiguous or cells.flags.f_contiguous):
            cells, row_step, feature_step = np.ascontiguousarray(cells), 1, cells.shape[1]
        flat, offset = cells.ravel(order="K"), self.routes.feature * feature_step

        everyone = np.arange(cells.shape[1])
        pending = [Arrivals(everyone, np.zeros_like(everyone), np.ones(len(everyone)))]
        while pending:
            row, node, share = _next_batch(pending)
            row_start, fragments = row * row_step, []
            for _ in range(STRIDE if len(self.nodes) > 1 else 0):
                places = offset.take(node)
                places += row_start
                branch = self.routes.branches(node, flat.take(places))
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

    @cached_property
    def _onward(self) -> Indices:
        """Each node's first child. A leaf is its own, so rows can wait there."""
        return np.where(self.routes.width > 0, self.first_child, np.arange(len(self.nodes)))

    def _divide(self, at: Arrivals) -> Arrivals:
        """One step down, for rows that take every branch."""
        takers, first_taker, taker_count = self._takers
        copies = taker_count[at.node]
        if not copies.all():
            split = self.nodes[at.node[copies.argmin()]]
            raise PtreeError(NO_COUNTS.format(getattr(split, "feature", None)))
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


def flat(tree: Tree[L]) -> Flat[L]:
    """A tree's arrays, which are worked out once."""
    require_tree(tree)
    return derived(tree, _flatten)


def _flatten(tree: Tree[L]) -> Flat[L]:
    nodes = [tree]
    for node in nodes:
        nodes += node.children
    ways = routes([None if isinstance(node, Leaf) else node.test for node in nodes], tree.schema)
    return Flat(tuple(nodes), ways, offsets(ways.width)[:-1] + 1)
