"""The candidate splits of all the nodes of a tree, from histograms of the gradients."""

from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.peers.boosting.bins import Bins
from ptree.peers.boosting.nodes import Nodes, Sums


@frozen(eq=False)
class Histograms:
    """One entry for each bin that holds some of a node's rows, in order of node, feature and bin."""

    node: Indices
    feature: Indices
    edge: Floats
    """The largest value that the bin can hold."""
    is_missing: Mask
    sums: Sums
    starts: Indices
    """Where each histogram starts. There is one for each node and feature, and its missing values come first."""

    @cached_property
    def sizes(self) -> Indices:
        return np.diff(self.starts, append=len(self.node))

    @cached_property
    def has_missing(self) -> Mask:
        """By entry: does its histogram have an entry for missing values?"""
        return self.is_missing[self.starts].repeat(self.sizes)

    def totals(self, values: Floats) -> Floats:
        """By entry: the sum of `values` over its whole histogram."""
        totals: Floats = np.add.reduceat(values, self.starts).repeat(self.sizes)
        return totals

    def on_the_left(self, values: Floats, missing_left: bool) -> Floats:
        """By entry: the sum of `values` on the left of a cut that comes just after it."""
        steps = values.copy() if missing_left else np.where(self.is_missing, 0, values)
        firsts = steps[self.starts]
        # The running sum goes back to about 0 at each start, so that its rounding error does not grow with the tree.
        steps[self.starts[1:]] -= np.add.reduceat(steps, self.starts)[:-1]
        sums: Floats = steps.cumsum()
        sums -= (sums[self.starts] - firsts).repeat(self.sizes)
        return sums


@frozen(eq=False)
class Cuts:
    """Candidate splits. Each puts the bins of a histogram up to some entry on the left, and the others on the right."""

    histograms: Histograms
    missing_left: bool
    """Where all these cuts send a missing value. The other fields are by cut."""
    last_on_the_left: Indices
    node: Indices
    left: Sums
    right: Sums
    is_certain: Mask
    """The library is sure to consider this cut, so its own split must be as good."""
    is_possible: Mask
    """The library may consider this cut. Rounding decides that for a branch that is just at a minimum size."""

    @property
    def feature(self) -> Indices:
        return self.histograms.feature[self.last_on_the_left]

    @property
    def has_missing(self) -> Mask:
        """Does a row of the node lack a value for the feature?"""
        return self.histograms.has_missing[self.last_on_the_left]

    def take(self, chosen: Indices) -> "Cuts":
        by_cut = self.last_on_the_left[chosen], self.node[chosen], self.left.take(chosen), self.right.take(chosen)
        return Cuts(self.histograms, self.missing_left, *by_cut, self.is_certain[chosen], self.is_possible[chosen])

    def limited(self, certainly: Mask, possibly: Mask) -> "Cuts":
        """The same cuts under one more condition, which each of them certainly or possibly meets."""
        return evolve(self, is_certain=self.is_certain & certainly, is_possible=self.is_possible & possibly)


def histograms(nodes: Nodes, bins: Bins, wanted: Mask) -> Histograms:
    """Those of the `wanted` nodes. The rows are counted once, at their leaves, and a split adds up its leaves."""
    width, size = len(bins.feature), len(nodes) * len(bins.feature)
    keys = (bins.of_cells + nodes.leaf_of_row * width).ravel()
    keys, sums = _tally(keys, size, [np.tile(column, len(bins.of_cells)) for column in nodes.by_row])

    leaf, ancestor = _leaves_and_ancestors(nodes, wanted)
    first, stop = keys.searchsorted(leaf * width), keys.searchsorted((leaf + 1) * width)
    lengths = stop - first
    entries = np.arange(lengths.sum()) + (stop - lengths.cumsum()).repeat(lengths)
    keys = keys[entries] + ((ancestor - leaf) * width).repeat(lengths)
    keys, sums = _tally(keys, size, sums.take(entries))

    node, bin_ = np.divmod(keys, width)
    feature = bins.feature[bin_]
    starts = np.flatnonzero(np.diff(node, prepend=-1) | np.diff(feature, prepend=-1))
    return Histograms(node, feature, bins.edge[bin_], bins.is_missing[bin_], sums, starts)


def _tally(keys: Indices, size: int, columns: Sequence[Floats]) -> tuple[Indices, Sums]:
    """The keys that occur, in order, and the sums of the rows that have each."""
    if size > 16 * len(keys):  # counting into a nearly empty array would take longer than sorting
        found, positions = np.unique(keys, return_inverse=True)
        return found, Sums(*(np.asarray(np.bincount(positions, column), np.float64) for column in columns))
    sums = Sums(*(np.asarray(np.bincount(keys, column), np.float64) for column in columns))
    found = np.flatnonzero(sums.rows > 0)
    return found, sums.take(found)


def _leaves_and_ancestors(nodes: Nodes, wanted: Mask) -> tuple[Indices, Indices]:
    """Each leaf, paired with each wanted node on the way from it to the root."""
    leaf = ancestor = nodes.leaves
    pairs = []
    while len(leaf):
        pairs.append(np.array([leaf, ancestor])[:, wanted[ancestor]])
        leaf, ancestor = leaf[ancestor > 0], nodes.parent[ancestor[ancestor > 0]]
    leaves, ancestors = np.concatenate(pairs, axis=1)
    return leaves, ancestors


def cuts_of(nodes: Nodes, found: Histograms) -> Iterator[Cuts]:
    """A cut after each bin with the missing values on the left and, if a node has any, with those on the right."""
    is_last = np.zeros(len(found.node), bool)
    is_last[found.starts - 1] = True
    for missing_left, is_cut in (True, ~is_last), (False, found.has_missing & ~found.is_missing):
        if len(last := np.flatnonzero(is_cut)):
            left = Sums(*(found.on_the_left(column, missing_left)[last] for column in found.sums))
            node, everything = found.node[last], np.ones(len(last), bool)
            yield Cuts(found, missing_left, last, node, left, nodes.sums.take(node).minus(left), everything, everything)
