"""Which nodes of a scikit-learn tree are plainly right, found for a whole tree at a time. It is for speed only.

A node that is not cleared here goes to the audit proper, which alone can find a fault.
"""

from typing import NamedTuple

import numpy as np

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.engine.segments import ranges, rough_sums, uneven_blocks
from ptree.peers.sklearn.draws import Growing, midway
from ptree.peers.sklearn.rounding import EPSILON, totals
from ptree.peers.sklearn.routing import Routed
from ptree.peers.sklearn.sweeping import UNSURE, Nodes, SortedColumns, cuts_of
from ptree.peers.stored import StoredTree
from ptree.spec.gain import proportions
from ptree.spec.numeric import moments

AMOUNTS_AT_ONCE = 2**15
"""Rows x classes to sweep together: few enough that all the arrays of a sweep stay in the processor's cache."""

FEW_CUTS = 16
"""With random thresholds, one poor cut shows that a feature can lose, and it is usually among this many."""

CLOSE = 1e-10
"""Relative. It is well within what an audit allows for a node's figures (rule A4)."""


class Clearing(NamedTuple):
    """One tree, and the table that it was grown on."""

    growing: Growing
    tree: StoredTree
    data: Dataset[object]
    columns: SortedColumns
    tolerance: float

    def cleared(self, routed: Routed) -> Mask:
        """For each node: are its figures right, and is its split or its being a leaf a choice that was open?"""
        nodes, agrees, is_mixed = self._figures(routed)
        is_split, is_stopped = self.tree.left >= 0, np.zeros(len(agrees), bool)
        for applies in self.growing.peer.stops(self.data, routed.depth, nodes.size).values():
            is_stopped |= applies
        goes_on = agrees & is_mixed & (nodes.impurity > EPSILON) & ~is_stopped

        # The weakest gain that reaches min_impurity_decrease. A leaf's winner must have been below it.
        least, score = np.zeros(len(agrees)), np.full(len(agrees), -np.inf)
        if decrease := self.growing.peer.least_decrease(self.data) * totals(self.data).weight:
            unit = nodes.impurity if self.data.schema.regression else 1
            least[goes_on] = decrease / (nodes.weight * unit)[goes_on]
            score = least * (1 - UNSURE) - 2 * self.tolerance
        (splits,) = (goes_on & is_split).nonzero()
        score[splits] = self._own_scores(nodes, splits)
        goes_on &= ~is_split | (score >= least * (1 + UNSURE) - self.tolerance)

        cleared: Mask = agrees & ~is_split & (is_stopped | ~is_mixed | (nodes.impurity <= EPSILON))
        cleared |= agrees & is_split & ~is_mixed & ~is_stopped & self.data.schema.regression  # rounding splits those
        if self.growing.random_thresholds:
            cleared |= self._wins_some_draw(nodes, goes_on, score, FEW_CUTS)
        return cleared | self._wins_some_draw(nodes, goes_on & ~cleared, score)

    def _figures(self, routed: Routed) -> tuple[Nodes, Mask, Mask]:
        """The nodes' sums. Then, for each node: do the tree's own figures agree, and do its targets differ?"""
        tree, data, classes = self.tree, self.data, len(self.data.classes)
        nodes = Nodes(routed.rows, routed.start, routed.size, *np.zeros((5, len(tree.left))))
        agrees, is_mixed = np.zeros((2, len(tree.left)), bool)
        (reached,) = routed.size.nonzero()
        for block in uneven_blocks(routed.size[reached] + classes):
            here = reached[block]
            rows, node = routed.rows_at(here)
            nodes.weight[here] = weight = rough_sums(node, data.weights.take(rows))
            if data.schema.regression:
                targets = data.numbers.take(rows)
                own = moments(data.schema.criterion == "poisson", targets, data.weights.take(rows), node, weight)
                nodes.mean[here], nodes.unit[here], nodes.spread[here] = own.mean, own.unit, own.spread
                nodes.impurity[here], is_mixed[here] = own.impurity, own.varies
                in_mean = CLOSE * np.bincount(node, np.abs(own.terms)) * own.unit
                in_mean += np.minimum(4 * EPSILON * routed.size[here], 1e-12) * np.abs(own.mean)
                in_impurity = CLOSE * own.impurity + totals(data).error * totals(data).weight / weight
                assert tree.impurity is not None
                agrees[here] = np.abs(tree.weight[here] - weight) <= CLOSE * weight
                agrees[here] &= np.abs(tree.value[here, 0] - own.mean) <= in_mean
                agrees[here] &= np.abs(tree.impurity[here] - own.impurity) <= in_impurity
            else:
                keys = node * classes + data.targets.take(rows)
                counts = rough_sums(keys, data.weights.take(rows), len(here) * classes).reshape(-1, classes)
                nodes.impurity[here] = self.growing.peer.class_impurity(proportions(counts))
                is_mixed[here] = np.count_nonzero(counts, axis=1) > 1
                theirs = tree.value[here] * tree.weight[here, None]
                agrees[here] = (np.abs(theirs - counts) <= CLOSE * counts).all(axis=1)
        return nodes, agrees, is_mixed

    def _blocks(self, nodes: Nodes, node: Indices) -> list[slice]:
        return list(uneven_blocks(nodes.size[node], max(1, AMOUNTS_AT_ONCE // max(2, len(self.data.classes)))))

    def _own_scores(self, nodes: Nodes, splits: Indices) -> Floats:
        """The gain of each split, or minus infinity if the splitter would not have chosen that cut of its feature."""
        tree, scores = self.tree, np.full(len(splits), -np.inf)
        for block in self._blocks(nodes, splits):
            here = splits[block]
            only_at = tree.threshold[here] if self.growing.random_thresholds else None
            cuts = cuts_of(self.growing, self.data, self.columns, nodes, here, tree.feature[here], only_at)
            threshold = tree.threshold[here].take(cuts.pair)
            is_own = (cuts.below <= threshold) & ~(threshold >= cuts.above)
            (own,) = (is_own & (cuts.missing_left == tree.missing_left[here].take(cuts.pair))).nonzero()
            if not self.growing.random_thresholds:
                best = _by_pair(np.maximum, cuts.pair, cuts.score, len(here), -np.inf)
                is_best = cuts.score[own] + self.tolerance >= best[cuts.pair[own]]
                own = own[is_best & (threshold[own] == midway(cuts.below[own], cuts.above[own]))]
            scores[block][cuts.pair[own]] = cuts.score[own]
        return scores

    def _wins_some_draw(self, nodes: Nodes, wanted: Mask, score: Floats, at_most: int | None = None) -> Mask:
        """Is there a draw in which no feature is sure to beat the node's score?

        The draw needs enough such weak features, and one of them must vary. A split's own feature is the first. The
        others are tried in turn, and only as many as the node still needs. `at_most` limits the cuts of each.
        """
        tree, features = self.tree, self.growing.features
        tried = (tree.left >= 0).astype(np.intp)
        weak, varying, first = tried.copy(), tried.copy(), np.maximum(tree.feature, 0)
        while True:
            needed = np.maximum(self.growing.drawn - weak, (varying == 0) & (weak < features)) * wanted
            (asking,) = ((needed > 0) & (needed <= features - tried)).nonzero()
            if not len(asking):
                return np.asarray(wanted & (needed == 0))
            # A node that has already tried many features in vain tries more at once.
            more = np.minimum(needed + (tried - weak) // 2 + (varying == 0) * tried, features - tried)[asking]
            node, feature = asking.repeat(more), ranges((first + tried)[asking], more) % features
            for block in self._blocks(nodes, node):
                sure, is_constant = self._sure_scores(nodes, node[block], feature[block], at_most)
                is_weak = sure <= score[node[block]] + self.tolerance
                np.add.at(weak, node[block], is_weak)
                np.add.at(varying, node[block], is_weak & ~is_constant)
            tried[asking] += more

    def _sure_scores(self, nodes: Nodes, node: Indices, feature: Indices, at_most: int | None) -> tuple[Floats, Mask]:
        """The score that each feature is sure to reach at its node if it is drawn, and whether it is constant there."""
        cuts = cuts_of(self.growing, self.data, self.columns, nodes, node, feature, at_most=at_most)
        if not self.growing.random_thresholds:
            return _by_pair(np.maximum, cuts.pair, cuts.score, len(node), -np.inf), cuts.is_constant
        # A draw may be lost on a column with one value. If that explains a leaf, the audit proper makes a note of it.
        may_be_lost = cuts.has_one_value & (self.tree.left[node] >= 0)
        worst = _by_pair(np.minimum, cuts.pair, cuts.score, len(node), np.inf)
        return np.where(cuts.is_constant | may_be_lost, -np.inf, worst), cuts.is_constant


def _by_pair(extreme: np.ufunc, pair: Indices, scores: Floats, pairs: int, initial: float) -> Floats:
    found = np.full(pairs, initial)
    with np.errstate(invalid="ignore"):  # a score of NaN is meant to spread
        extreme.at(found, pair, scores)
    return found
