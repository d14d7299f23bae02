"""A tree as arrays, so that a whole table can go down it in a few NumPy calls a depth."""

from collections.abc import Callable, Iterator
from functools import cached_property
from typing import Generic, NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.routes import Cells, routes_of
from ptree.engine.segments import blocks, offsets, owners, ranges
from ptree.spec.partition import branch_shares, no_counts
from ptree.spec.weights import sums_by
from ptree.tree.ensemble import Ensemble
from ptree.tree.nodes import Leaf, Tree, derived, require_tree
from ptree.tree.questions import NO_BRANCH
from ptree.tree.schema import Discrete, L

BATCH = 2**14
"""Rows to send down together: few enough that their cells stay in the processor's cache."""

STRIDE = 4
"""Steps to take before setting aside the rows that have arrived."""

FEATURE_BITS = 32
"""Enough for the position of any feature."""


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


def flat_ensemble(ensemble: Ensemble[object]) -> "Flat[object]":
    """The arrays of all an ensemble's trees, which are worked out once."""
    return derived(ensemble, _all_trees)


def _all_trees(ensemble: Ensemble[object]) -> "Flat[object]":
    return Flat[object](*ensemble.trees)


class Flat(Generic[L]):
    """The nodes of a tree in the order of `by_depth`, so that the children of each lie side by side.

    The trees of an ensemble share one `Flat`, in which all the roots come first.
    """

    def __init__(self, *trees: Tree[L]) -> None:
        self.nodes, self.schema, self.roots = list(trees), trees[0].schema, len(trees)
        for node in self.nodes:
            self.nodes += node.children
        self.routes = routes_of(self.nodes, self.schema)
        self.first_child = offsets(self.routes.width)[:-1] + self.roots
        self.parent = np.concatenate([np.arange(self.roots), owners(self.routes.width)])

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
        weights, parent = (
            np.array([node.weight for node in self.nodes[self.roots :]], np.float64),
            self.parent[self.roots :],
        )
        shares = branch_shares(weights, np.bincount(parent, weights)[parent], 1) * (weights > 0)
        return np.concatenate([np.ones(self.roots), shares])

    def readable(self, cells: Floats) -> Cells:
        """Features x rows, with the values that training never saw as missing ones (rule 9.2)."""
        known = [len(each.values) if isinstance(each, Discrete) else np.inf for each in self.schema.features]
        if not self.schema.all_continuous and (unseen := cells >= np.array(known)[:, None]).any():
            cells = np.where(unseen, np.nan, cells)
        return Cells.of(cells)

    def descend(self, cells: Floats) -> Iterator[Arrivals]:
        """Where the rows end up, in batches. `cells` is features x rows; a divided row arrives at several leaves."""
        for block, descent in self.descents(cells):
            leaves = descent.leaves()
            whole = None if leaves is None else [Arrivals(np.arange(descent.count), leaves, np.ones(descent.count))]
            for row, leaf, share in whole or descent.arrivals():
                yield Arrivals(row + block.start, leaf, share)

    def descents(self, cells: Floats) -> Iterator[tuple[slice, "Descent"]]:
        """The rows in blocks, each ready to go down the trees."""
        for start in range(0, cells.shape[1], BATCH):
            block = slice(start, start + BATCH)
            yield block, Descent(self, cells[:, block])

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

    @cached_property
    def is_split(self) -> Mask:
        return self.routes.width > 0

    @cached_property
    def onward(self) -> Indices:
        """Each node's first child. A leaf is its own, so rows can wait there."""
        return np.where(self.is_split, self.first_child, np.arange(len(self.nodes)))

    @cached_property
    def steps(self) -> Indices:
        """By node: `onward` in the high bits and the feature in the low bits, so that one look-up gives both."""
        return self.onward << FEATURE_BITS | self.routes.feature

    @cached_property
    def missing_goes_second(self) -> Mask | None:
        """By node: whether a missing value takes the second branch. `None` if some split has no one branch for it."""
        missing = self.routes.missing
        return None if missing is None or self.routes.surrogates or (missing == NO_BRANCH).any() else missing == 1

    def divide(self, at: Arrivals) -> Arrivals:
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


class Descent:
    """Up to a `BATCH` of rows on their way down some of the trees. With n rows, row i of the k-th tree is k n + i."""

    def __init__(self, trees: Flat[L], cells: Floats) -> None:
        self.trees, self.cells, self.table, self.count = trees, cells, trees.readable(cells), cells.shape[1]
        # To look for missing values also brings the cells into the processor's cache.
        self.has_missing = bool(np.isnan(self.table.flat.max(initial=0)))

    def groups(self) -> Iterator[slice]:
        """The trees in groups that make about a `BATCH` of rows between them."""
        step = max(1, BATCH // self.count)
        return (slice(start, min(start + step, self.trees.roots)) for start in range(0, self.trees.roots, step))

    def leaves(self, roots: slice = slice(0, 1)) -> Indices | None:
        """Each row's leaf in each of these trees, if all tests are thresholds and no row can be divided."""
        trees, table, high, count = self.trees, self.table, self.trees.routes.high, roots.stop - roots.start
        may_divide = self.has_missing and trees.missing_goes_second is None
        if may_divide or not trees.schema.all_continuous or not trees.schema.features:
            return None
        places = np.arange(0, self.count * table.row_step, table.row_step)
        if count > 1:
            node, places = np.arange(roots.start, roots.stop).repeat(self.count), np.tile(places, count)
        else:  # all the rows take their first step at one node, which needs no look-ups
            root, values = np.array([roots.start]), self.cells[trees.routes.feature.item(roots.start)]
            node = self._goes_second(values, root, high[root]) + trees.onward[root]

        leaves, going = node, None
        while len(node):
            sample = trees.is_split.take(node[:: 1 + len(node) // 64])
            if 3 * np.count_nonzero(sample) < 2 * len(sample):  # many rows have arrived, so set them aside
                leaves[slice(None) if going is None else going] = node
                (left,) = trees.is_split.take(node).nonzero()
                going, node, places = left if going is None else going.take(left), node.take(left), places.take(left)
            # The indices are in range, and the mode "wrap" has the quickest check of that.
            step = trees.steps.take(node, mode="wrap")
            cell = step & (1 << FEATURE_BITS) - 1
            if table.feature_step > 1:
                cell *= table.feature_step
            cell += places
            step >>= FEATURE_BITS
            step += self._goes_second(table.flat.take(cell, mode="wrap"), node, high.take(node, mode="wrap"))
            node = step
        return leaves

    def _goes_second(self, values: Floats, node: Indices, thresholds: Floats) -> Mask:
        second = values > thresholds
        if self.has_missing and self.trees.missing_goes_second is not None:
            second |= np.isnan(values) & self.trees.missing_goes_second.take(node)
        return second

    def arrivals(self, roots: slice = slice(0, 1)) -> Iterator[Arrivals]:
        """Where the rows end up in these trees, in batches. A divided row arrives at several leaves."""
        trees, node = self.trees, np.arange(roots.start, roots.stop).repeat(self.count)
        pending = [Arrivals(np.arange(len(node)), node, np.ones(len(node)))]
        while pending:
            (row, node, share), fragments = _next_batch(pending), []
            in_table = row % self.count if roots.stop - roots.start > 1 else row
            for _ in range(STRIDE if len(trees.nodes) > trees.roots else 0):
                branch = trees.routes.branches(node, in_table, self.table)
                if branch.min(initial=0) == NO_BRANCH:
                    (divided,) = (branch == NO_BRANCH).nonzero()
                    fragments.append(trees.divide(Arrivals(row, node, share).take(divided)))
                    # Nothing is left of these rows but their fragments, so they wait at a leaf with no share.
                    node[divided], branch[divided], share[divided] = len(trees.nodes) - 1, 0, 0
                node = trees.onward.take(node)
                node += branch
            at, is_split = Arrivals(row, node, share), trees.is_split.take(node)
            if len(done := (~is_split & (share > 0)).nonzero()[0]):
                yield at.take(done)
            pending += [each for each in (at.take(is_split.nonzero()[0]), *fragments) if len(each.row)]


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
