"""How scikit-learn's `DecisionTreeClassifier`, with its best splitter, differs from the textbook's CART."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import lru_cache, partial
from math import ceil
from numbers import Integral
from typing import Literal

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Mask
from ptree.data.labelled import Dataset
from ptree.growing.learners import Choice, Learner
from ptree.growing.textbook import best, learner
from ptree.oracle.acceptance import Acceptance, Peer, Ruling
from ptree.peers.inputs import is_whole, is_within
from ptree.peers.sklearn.floats import EPSILON, ROUNDING, can_part, last_to_go_left, sums_exactly
from ptree.peers.sklearn.pruning import wrongly_cut, wrongly_kept
from ptree.peers.sklearn.table import ClassWeight, as_numbers, weighted
from ptree.pruning import prune_cost_complexity
from ptree.spec.candidates import Candidates, cuts
from ptree.spec.gain import impurity_of, proportions
from ptree.spec.leaves import NO_CANDIDATE, ONE_CLASS, TOO_DEEP, Stop
from ptree.spec.missing import is_it_missing, with_each_side, with_tests
from ptree.spec.options import Options, require
from ptree.spec.partition import Node, own_branches
from ptree.spec.ties import reaches
from ptree.spec.weights import total
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Feature, L
from ptree.tree.traverse import Path, depth

LEFT, RIGHT = 0, 1

FEW_ROWS = Stop("min_samples_split", "it has fewer rows than min_samples_split")
NO_ROOM = Stop("min_samples_leaf", "it has fewer rows than twice min_samples_leaf")
SMALL_DECREASE = Stop("min_impurity_decrease", "the weighted decrease in impurity is below min_impurity_decrease")
MAY_BE_PRUNED = Stop("ccp_alpha", "its best split saves no more than ccp_alpha")
WRONG_SIDE = Stop("9.4", "no row here has a gap, so a gap goes to the child with more rows, or right on a tie")


@frozen(kw_only=True)
class ScikitLearn(Peer):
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
    def learner(self) -> Learner:
        textbook = learner(Options(criterion=self._cost))
        return evolve(textbook, stop=self.stop, candidates=self.candidates, choose=self.choose, prepare=self.prepare)

    @property
    def acceptance(self) -> Acceptance:
        return Acceptance(
            ruling=self.ruling,
            objection=_wrong_side,
            review=self.review if self.ccp_alpha else None,
            count_tolerance=1e-9 + ROUNDING,
            bound=self.bound,
            score_name="gain",
            impurity=impurity_of(self._cost),
            variations=self.variations,
        )

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        return weighted(as_numbers(data), self.class_weight)

    def stop(self, node: Node[object]) -> Stop | None:
        if node.depth == self.max_depth:
            return TOO_DEEP
        if node.size < _rows(self.min_samples_split, node.data):
            return FEW_ROWS
        if node.size < 2 * _rows(self.min_samples_leaf, node.data):
            return NO_ROOM
        return ONE_CLASS if np.count_nonzero(node.counts) == 1 else None

    def candidates(self, node: Node[object], feature: Feature) -> Iterator[Candidates]:
        """Every cut with the gaps on the right, the known rows against the gaps, every cut with them left."""
        batches = [
            with_tests(batch.take(can_part(*batch.runs.neighbours)), partial(_in_float32, node))
            for batch in cuts(node, feature)
            if batch.runs
        ]
        if np.isnan(node.cells(feature.name)).any():
            both = [each for batch in batches if len(batch.score) for each in with_each_side(node, batch)]
            right, left = ([each.take(np.arange(side, len(each.score), 2)) for each in both] for side in (RIGHT, LEFT))
            batches = [*right, *is_it_missing(node, feature), *left]
        for batch in batches:
            roomy = (batch.rows >= _rows(self.min_samples_leaf, node.data)).all(axis=1)
            yield batch.take(roomy & self._is_heavy(node, batch, margin=-1))

    def choose(self, node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
        for winner in best(scored)[:1]:
            decrease = _share(node) * max(winner.score.item(0), 0)
            if decrease + EPSILON >= self.min_impurity_decrease and self._impurity(node) > EPSILON:
                return Choice(winner.test(0), winner.score.item(0))
        return None

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        return prune_cost_complexity(tree, self.ccp_alpha, self._cost) if self.ccp_alpha else tree

    def ruling(self, node: Node[object], scored: Sequence[Candidates], _: Choice | None, tolerance: float) -> Ruling:
        # A side that weighs the minimum to within rounding may have been allowed or not, so it is no rival.
        sure = (batch.score[self._is_heavy(node, batch, margin=1)].max(initial=-np.inf) for batch in scored)
        highest, doubt, share = max(sure, default=-np.inf), _doubt(node), _share(node)
        decrease, slack = share * max(highest, 0), tolerance + doubt

        def enough(batch: Candidates) -> Mask:
            return reaches(share * batch.score, self.min_impurity_decrease, slack)

        # A split of zero gain is made, unless rounding puts its decrease below -EPSILON. That takes inexact weights
        # or a large impurity.
        may_round = bool(doubt or self.min_impurity_decrease) or share * self._impurity(node) > 1
        stops = {
            NO_CANDIDATE: highest == -np.inf,
            SMALL_DECREASE: may_round and decrease - slack < self.min_impurity_decrease,
            MAY_BE_PRUNED: decrease - slack <= self.ccp_alpha and self.ccp_alpha > 0,
        }
        return Ruling(
            lambda batch: enough(batch) & reaches(batch.score, highest, slack),
            next((stop for stop, applies in stops.items() if applies), None),
            lambda batch: {SMALL_DECREASE: ~enough(batch)},
        )

    def review(self, tree: Tree[L], data: Dataset[L]) -> Iterator[tuple[Path, Stop]]:
        yield from wrongly_kept(tree, self.ccp_alpha, self._cost)
        yield from wrongly_cut(tree, self.prepare(data), evolve(self, ccp_alpha=0), self.ccp_alpha, self._cost)

    def bound(self, data: Dataset[object]) -> Options | None:
        if np.isnan(data.cells).any() or self.min_weight_fraction_leaf:
            return None
        least = _rows(self.min_samples_leaf, data)
        return Options(criterion=self._cost, min_branch_rows=least if least > 1 else 0)

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        yield {"criterion": "entropy" if self.criterion == "gini" else "gini"}
        trials = {"max_depth": depth(tree), "min_samples_split": 2, "min_samples_leaf": 1, "ccp_alpha": 0.0}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)

    @property
    def _cost(self) -> Literal["gini", "entropy"]:
        return "gini" if self.criterion == "gini" else "entropy"

    def _impurity(self, node: Node[object]) -> float:
        return float(impurity_of(self._cost)(proportions(node.counts)))

    def _is_heavy(self, node: Node[object], batch: Candidates, margin: int) -> Mask:
        """Do both sides weigh `min_weight_fraction_leaf` of the whole, give or take what rounding could do?"""
        if not self.min_weight_fraction_leaf:
            return np.ones(len(batch.score), bool)
        least = (self.min_weight_fraction_leaf + margin * _doubt(node)) * _weighed(node.data)[0]
        heavy: Mask = total(batch.counts).min(axis=1) >= least
        return heavy


def _in_float32(node: Node[object], test: Test) -> Test:
    assert isinstance(test, ThresholdTest)
    return ThresholdTest(test.feature, last_to_go_left(np.array(test.threshold)).item(), _larger_side(node, test))


def _larger_side(node: Node[object], test: Test) -> int:
    """Where a gap goes if the node had none: to the side with more rows, whatever they weigh."""
    branch = own_branches(node, test)
    return LEFT if (branch == LEFT).sum() > (branch == RIGHT).sum() else RIGHT


def _wrong_side(node: Node[object], test: Test) -> Stop | None:
    is_free = test.missing is None or np.isnan(node.cells(test.feature)).any()
    return None if is_free or test.missing == _larger_side(node, test) else WRONG_SIDE


def _rows(limit: float, data: Dataset[object]) -> float:
    """A fraction is of all the rows, those of weight 0 too, and rounds up."""
    return limit if isinstance(limit, Integral) else ceil(limit * len(data))


def _share(node: Node[object]) -> float:
    """A node's share of the whole weight."""
    return node.weight / _weighed(node.data)[0]


def _doubt(node: Node[object]) -> float:
    return _weighed(node.data)[1]


@lru_cache(maxsize=1)
def _weighed(data: Dataset[object]) -> tuple[float, float]:
    """The whole weight, and how far rounding can move a share of it. Every node asks."""
    return float(data.weights.sum()), 0 if sums_exactly(data.weights) else ROUNDING
