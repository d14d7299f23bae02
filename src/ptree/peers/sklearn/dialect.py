"""scikit-learn's `DecisionTreeClassifier`, with its best splitter, as a dialect."""

from collections.abc import Iterator, Mapping
from math import ceil
from numbers import Integral
from typing import Literal

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset
from ptree.growing.dialect import NO_CANDIDATE, NO_ROWS, ONE_CLASS, TOO_DEEP, Dialect, Ruling, Stop
from ptree.growing.options import require
from ptree.peers.best import best_gain, near_best
from ptree.peers.inputs import is_whole, is_within
from ptree.peers.sklearn.candidates import batches, larger_side
from ptree.peers.sklearn.floats import EPSILON, ROUNDING, sums_exactly
from ptree.peers.sklearn.pruning import wrongly_cut, wrongly_kept
from ptree.peers.sklearn.table import ClassWeight, as_numbers, weighted
from ptree.pruning import Cost, prune_cost_complexity
from ptree.splits import scoring
from ptree.splits.candidates import Candidates, join
from ptree.splits.fast.segments import first_by
from ptree.splits.impurity import Impurity, entropy, gini
from ptree.splits.level import Level, Node
from ptree.ties import TOLERANCE
from ptree.tree.nodes import Tree
from ptree.tree.schema import L
from ptree.tree.traverse import Path, depth

FEW_ROWS = Stop("min_samples_split", "it has fewer rows than min_samples_split")
NO_ROOM = Stop("min_samples_leaf", "it has fewer rows than twice min_samples_leaf")
SMALL_DECREASE = Stop("min_impurity_decrease", "the weighted decrease in impurity is below min_impurity_decrease")
MAY_BE_PRUNED = Stop("ccp_alpha", "its best split saves no more than ccp_alpha")
WRONG_SIDE = Stop("9.4", "no row here has a gap, so a gap goes to the child with more rows, or right on a tie")


@frozen(kw_only=True)
class ScikitLearn(Dialect):
    """Make one with `options`. The fields mean what the model's parameters do: a float of rows is a fraction."""

    criterion: Literal["gini", "entropy", "log_loss"] = "gini"
    max_depth: int | None = None
    min_samples_split: float = 2
    min_samples_leaf: float = 1
    min_weight_fraction_leaf: float = 0.0
    min_impurity_decrease: float = 0.0
    class_weight: ClassWeight = None
    ccp_alpha: float = 0.0

    def __attrs_post_init__(self) -> None:
        def is_fraction(value: float) -> bool:
            return not isinstance(value, Integral) and is_within(value, 0, 1) and value > 0

        def is_listed(pairs: object) -> bool:
            return isinstance(pairs, tuple) and all(is_within(factor, 0) for _, factor in pairs)

        split, leaf, weight = self.min_samples_split, self.min_samples_leaf, self.class_weight
        require(self, "criterion", self.criterion in ("gini", "entropy", "log_loss"), "'gini', 'entropy' or 'log_loss'")
        require(self, "max_depth", self.max_depth is None or is_whole(self.max_depth, 1), "None or an int, 1 or more")
        require(self, "min_samples_split", is_whole(split, 2) or is_fraction(split), "an int from 2, or in (0.0, 1.0]")
        valid = is_whole(leaf, 1) or (is_fraction(leaf) and leaf < 1)
        require(self, "min_samples_leaf", valid, "an int from 1, or in (0.0, 1.0)")
        require(self, "min_weight_fraction_leaf", is_within(self.min_weight_fraction_leaf, 0, 0.5), "from 0 to 0.5")
        valid = weight in (None, "balanced") or is_listed(weight)
        require(self, "class_weight", valid, "None, 'balanced' or a mapping from class to a finite weight, 0 or more")
        for name in "min_impurity_decrease", "ccp_alpha":
            require(self, name, is_within(getattr(self, name), 0), "a finite number, 0 or more")

    @property
    def impurity(self) -> Impurity:
        return gini if self.criterion == "gini" else entropy

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        return weighted(as_numbers(data), self.class_weight)

    def stop(self, node: Node[object]) -> Stop | None:
        if not node.size:
            return NO_ROWS
        if node.depth == self.max_depth:
            return TOO_DEEP
        if node.size < _rows(self.min_samples_split, node.level):
            return FEW_ROWS
        if node.size < 2 * _rows(self.min_samples_leaf, node.level):
            return NO_ROOM
        return ONE_CLASS if node.counts.count(0.0) == len(node.counts) - 1 else None

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        doubt, kept = _doubt(level), []
        for batch in batches(level):
            roomy = batch.sum_branches(batch.branch_rows >= _rows(self.min_samples_leaf, level)) == 2
            batch = batch.where(roomy & self._is_heavy(level, batch, -doubt))
            batch = batch.scored(scoring.gain(batch, self.impurity))
            if tolerance is not None:
                sure = self._is_heavy(level, batch, doubt)
                batch = batch.where(near_best(level, batch, tolerance + TOLERANCE + doubt, among=sure))
            kept.append(batch)
        return join(level, kept)

    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        chosen = first_by(candidates.node, near_best(level, candidates, TOLERANCE))
        node = candidates.node[chosen]
        decrease = _share(level)[node] * np.maximum(candidates.gain[chosen], 0)
        return chosen[(decrease + EPSILON >= self.min_impurity_decrease) & (self._impurities(level)[node] > EPSILON)]

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        return prune_cost_complexity(tree, self.ccp_alpha, self._cost) if self.ccp_alpha else tree

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        doubt, share = _doubt(level), _share(level)
        # A side that weighs the minimum to within rounding may have been allowed or not, so it is no rival.
        sure = self._is_heavy(level, candidates, doubt)
        best = best_gain(level, candidates, sure)
        decrease, slack = share * np.maximum(best, 0), tolerance + doubt
        enough = share[candidates.node] * candidates.gain + slack >= self.min_impurity_decrease
        may_win = enough & near_best(level, candidates, slack, among=sure)

        # A split of zero gain is made, unless rounding puts its decrease below -EPSILON. That takes inexact weights
        # or a large impurity.
        may_round = bool(doubt or self.min_impurity_decrease) | (share * self._impurities(level) > 1)
        may_stop = {
            NO_CANDIDATE: np.isinf(best),
            SMALL_DECREASE: may_round & (decrease - slack < self.min_impurity_decrease),
            MAY_BE_PRUNED: (decrease - slack <= self.ccp_alpha) & (self.ccp_alpha > 0),
        }
        return Ruling(may_win, may_stop, {SMALL_DECREASE: ~enough})

    def excuse(self, node: Node[object], stop: Stop) -> str | None:
        if stop == ONE_CLASS and _doubt(node.level):
            return "scikit-learn's rounding of inexact weights can make a pure node look impure"
        return None

    def objections(self, level: Level[object], taken: Candidates) -> Iterator[tuple[int, Stop]]:
        feature = np.zeros(len(level), np.intp)
        feature[taken.node] = taken.feature
        gaps = np.bincount(level.node, np.isnan(level.data.cells[feature[level.node], level.rows]), len(level))
        first = taken.owner.searchsorted(np.arange(len(taken)))
        sides = larger_side(taken.branch_rows[first], taken.branch_rows.take(first + 1, mode="clip"))
        for node, test, side in zip(taken.node.tolist(), taken.tests(), sides.tolist(), strict=True):
            if not gaps[node] and test.missing not in (None, side):
                yield node, WRONG_SIDE

    def counts_agree(self, theirs: Floats, ours: Floats, tolerance: Floats) -> Mask:
        return super().counts_agree(theirs, ours, tolerance + ROUNDING)

    def review(self, tree: Tree[L], data: Dataset[L]) -> Iterator[tuple[Path, Stop]]:
        if self.ccp_alpha:
            yield from wrongly_kept(tree, self.ccp_alpha, self._cost)
            yield from wrongly_cut(tree, self.prepare(data), evolve(self, ccp_alpha=0), self.ccp_alpha, self._cost)

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        yield {"criterion": "entropy" if self.criterion == "gini" else "gini"}
        trials = {"max_depth": depth(tree), "min_samples_split": 2, "min_samples_leaf": 1, "ccp_alpha": 0.0}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)

    @property
    def _cost(self) -> Cost:
        return "gini" if self.criterion == "gini" else "entropy"

    def _impurities(self, level: Level[object]) -> Floats:
        return self.impurity(scoring.share(level.counts, level.counts.sum(axis=0)))

    def _is_heavy(self, level: Level[object], candidates: Candidates, margin: float) -> Mask:
        """Do both sides weigh `min_weight_fraction_leaf` of the whole, and this much more of it?"""
        if not self.min_weight_fraction_leaf:
            return np.ones(len(candidates), bool)
        least = (self.min_weight_fraction_leaf + margin) * level.data.weights.sum()
        return np.equal(candidates.sum_branches(candidates.branch_weight >= least), 2)


def _rows(limit: float, level: Level[object]) -> float:
    """A fraction is of all the rows, those of weight 0 too, and rounds up."""
    return limit if isinstance(limit, Integral) else ceil(limit * len(level.data))


def _share(level: Level[object]) -> Floats:
    """Each node's share of the whole weight."""
    shares: Floats = level.counts.sum(axis=0) / level.data.weights.sum()
    return shares


def _doubt(level: Level[object]) -> float:
    return 0 if sums_exactly(level.data.weights) else ROUNDING
