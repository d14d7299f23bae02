"""How XGBoost's exact method differs from the textbook's regression tree.

A row with gradient g and hessian h has the target -g/h and the weight h. Squared error on that table is XGBoost's
second-order loss, so without `reg_lambda` its gain and its leaves are the textbook's.
"""

from collections.abc import Iterable, Iterator, Mapping
from math import inf
from typing import cast

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.growing.learners import Choice, Dialect, Learner
from ptree.growing.textbook import best, learner
from ptree.oracle.auditing.pruned_leaves import wrongly_cut
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.budget import Budget
from ptree.oracle.contracts.contract import (
    BoundsOf,
    Contract,
    Errors,
    Faults,
    Pruning,
    Scored,
    ScoreError,
    Ties,
    Wording,
)
from ptree.oracle.contracts.right_trees import RightTrees
from ptree.oracle.contracts.ruling import ruling
from ptree.oracle.contracts.textbook import contract_of, variations
from ptree.oracle.following import follow
from ptree.peers.float32 import LEFT, RIGHT, with_missing_rows, with_thresholds
from ptree.peers.inputs import is_whole, is_within
from ptree.spec.candidates import Candidates, Runs, cuts, distinct_values
from ptree.spec.leaves import TOO_DEEP, Stop, leaf_for
from ptree.spec.missing import is_it_missing
from ptree.spec.options import REGRESSION, require
from ptree.spec.partition import Node
from ptree.spec.weights import total
from ptree.tree.nodes import Leaf, Tree
from ptree.tree.questions import Test
from ptree.tree.schema import Feature, L
from ptree.tree.traverse import depth

LEAST_GAIN = 1e-6
"""A split must gain more than this, whatever `gamma` is."""

ROUNDING = 5e-7
"""A gain is a difference of terms in float32, and can be off by this share of them."""

TOO_LIGHT = Stop("min_child_weight", "its hessians come to less than twice min_child_weight")
LIGHT_BRANCH = Stop("min_child_weight", "the hessians of a branch come to less than min_child_weight")
NO_GAIN = Stop("7.6", "the gain is no more than 1e-6")
SLIPS = Stop("2.2", "the threshold of its best split rounds to a value, and so parts no rows")
WOULD_BE_CUT = Stop("gamma", "this split gains less than gamma, and has only leaves below it")
WOULD_BE_KEPT = Stop("gamma", "a split that belongs below this leaf gains gamma or more")
WRONG_SIDE = Stop("9.4", "no value is missing here, so one goes right, or left if the whole column has none")


@frozen(kw_only=True)
class XGBoost(Dialect):
    """The learner of one tree of a booster. Its data is a table of gradients."""

    eta: float = 0.3
    reg_lambda: float = 1
    gamma: float = 0
    min_child_weight: float = 1
    max_depth: int = 6
    row_errors: Floats | None = field(default=None, eq=False, repr=False)
    """By row: how far XGBoost's own gradient and hessian can be from ours, if at all."""

    def __attrs_post_init__(self) -> None:
        for name in "eta", "reg_lambda", "gamma", "min_child_weight":
            require(self, name, is_within(getattr(self, name), 0, 1e38), "a finite number, 0 or more")
            object.__setattr__(self, name, float(np.float32(getattr(self, name))))
        require(self, "max_depth", is_whole(self.max_depth, 1), "an int, 1 or more")

    @property
    def learner(self) -> Learner:
        return Learner(
            stop=self.stop,
            candidates=self.candidates,
            score=self.score,
            choose=self.choose,
            leaf=self.leaf,
            partition=learner(REGRESSION).partition,
            prepare=learner(REGRESSION).prepare,
        )

    def stop(self, node: Node[object]) -> Stop | None:
        if node.depth == self.max_depth:
            return TOO_DEEP
        return TOO_LIGHT if node.weight + 2 * self._error(node) < 2 * self.min_child_weight else None

    def candidates(self, node: Node[object], feature: Feature) -> Iterator[Candidates]:
        """Those of rule 16.2, `learned`, whose branches both have `min_child_weight`."""
        side, batches = _default_side(node, feature.name), list(cuts(node, feature))
        slipped = [_slipped(node, batch) for batch in batches if side == RIGHT]
        batches = [with_thresholds(batch, _last_on_the_left(batch), side) for batch in batches]
        if np.isnan(node.cells(feature.name)).any():
            left, right = with_missing_rows(node, batches)
            known = list(is_it_missing(node, feature))
            slipped = [
                *with_missing_rows(node, slipped)[RIGHT],
                *(_slipped(node, _as_last_cut(node, each)) for each in known),
            ]
            batches = [*right, *known, *left]
        for batch in (*slipped, *batches):
            fits = self._fits(batch, -self._error(node))
            if fits.any():
                yield batch if fits.all() else batch.take(fits)

    def _fits(self, batch: Candidates, margin: float) -> Mask:
        heavy: Mask = total(batch.counts) >= self.min_child_weight + margin
        return heavy[:, LEFT] & heavy[:, RIGHT]

    def score(self, node: Node[object], batch: Candidates) -> Floats:
        """G² / (H + λ) of each branch, less that of the node. G and H are the sums of the gradients and hessians."""
        gradients, hessians = _sums(node, batch)
        before = total(gradients) ** 2 / (node.weight + self.reg_lambda)
        gains: Floats = total(gradients**2 / (hessians + self.reg_lambda)) - before
        return gains

    def choose(self, node: Node[object], batches: Iterable[Candidates]) -> Choice | None:
        winners = [each for each in best(batches) if each.score[0] > LEAST_GAIN]
        return Choice(winners[0].test(0), winners[0].score.item(0)) if winners else None

    def leaf(self, node: Node[L]) -> Leaf[L]:
        """-G / (H + λ), times `eta`. That is the textbook's mean, shrunk."""
        assert node.moments
        shrinkage = self.eta * node.weight / (node.weight + self.reg_lambda) * (node.weight >= self.min_child_weight)
        return evolve(leaf_for(node), label=cast(L, node.moments.mean.item() * shrinkage))

    def contract(self) -> Contract:
        return Contract(
            self.learner,
            ScoreError(self.score_bounds, self.errors),
            objections=(_wrong_side,),
            pruning=Pruning(self.review) if self.gamma else None,
            ties=Ties(unlisted=lambda node, test: LIGHT_BRANCH),
            wording=Wording("gain"),
        )

    def score_bounds(self, scored: Scored) -> BoundsOf:
        def bounds(batch: Candidates) -> Bounds:
            error = self._rounding(scored.node, batch)
            low = np.where(self._fits(batch, self._error(scored.node)), batch.score - error, -inf)
            slips = batch.runs.stop == 0 if batch.runs else False
            stops = {NO_GAIN: highest <= LEAST_GAIN, SLIPS: slips}
            return Bounds(low, batch.score + error, stops, batch.score + error >= LEAST_GAIN)

        highest = inf
        highest = max((bounds(batch).low.max() for batch in scored.batches), default=-inf)
        return bounds

    def review(self, contract: Contract, tree: Tree[object], data: Dataset[object], budget: Budget) -> Faults:
        """`gamma` prunes the grown tree from the leaves up, so a weak split stays if there is a strong one below."""
        steps = self.learner
        for visit in follow(tree, data, steps):
            if visit.node and visit.test and not any(child.children for child in visit.tree.children):
                features = [] if visit.is_idle else [data.schema[visit.test.feature]]
                alike = ruling(contract, visit.node, visit.test, features).alike
                if alike and all(each.score + self._rounding(visit.node, each) < self.gamma for each in alike):
                    yield visit.path, WOULD_BE_CUT

        def is_weak(node: Node[object]) -> bool:  # no split at or below a node gains more than its squared error
            return node.weight * (leaf_for(node).impurity or 0) < self.gamma

        def is_strong(node: Node[object], split: Candidates) -> bool:
            return bool(split.score - self._rounding(node, split) >= self.gamma)

        grown = evolve(steps, stop=lambda node: self.stop(node) or is_weak(node))
        yield from wrongly_cut(
            RightTrees(evolve(contract, learner=grown), budget), tree, data, is_strong, WOULD_BE_KEPT
        )

    def errors(self, node: Node[object] | None) -> Errors:
        if node is None:  # XGBoost's empty leaf says 0, not what its parent would
            return Errors(value=inf)
        assert node.moments
        error, value = self._error(node), abs(node.moments.mean.item()) * node.weight / (node.weight + self.reg_lambda)
        return Errors(error, self.eta * error * (1 + value) / (node.weight + self.reg_lambda))

    def variations(self, tree: Tree[object]) -> Iterator[Mapping[str, object]]:
        trials = {"max_depth": depth(tree), "gamma": 0, "min_child_weight": 0}
        yield from ({name: value} for name, value in trials.items() if getattr(self, name) != value)

    def _error(self, node: Node[object]) -> float:
        """In G or H."""
        return 0 if self.row_errors is None else float(self.row_errors[node.rows].sum())

    def _rounding(self, node: Node[object], batch: Candidates) -> Floats:
        """How far XGBoost's figure for each gain can be from ours."""
        gradients, hessians = _sums(node, batch)
        values = np.abs(gradients) / (hessians + self.reg_lambda)
        terms = total(values * np.abs(gradients)) - np.minimum(batch.score, 0)  # the branches', or the node's
        errors: Floats = ROUNDING * terms + 2 * self._error(node) * total(values * (2 + values))
        return errors


contract_of.register(XGBoost, XGBoost.contract)
variations.register(XGBoost, XGBoost.variations)


def _sums(node: Node[object], batch: Candidates) -> tuple[Floats, Floats]:
    """Candidates x branches: -G and H."""
    assert node.moments
    hessians = batch.counts[..., 0]
    return node.moments.mean * hessians + node.moments.unit * node.weight * batch.residuals, hessians


def _last_on_the_left(cuts: Candidates) -> Floats:
    """The test is `<`, against the midpoint in float32, or the higher value if that rounds to the lower."""
    assert cuts.runs
    below, above = cuts.runs.neighbours
    last = np.nextafter(((below + above) / 2).astype(np.float32), np.float32(-inf))
    return np.maximum(below, last)


def _slipped(node: Node[object], cuts: Candidates) -> Candidates:
    """When missing values go right, a cut between two float32s in a row gets the lower one as its threshold.

    That value then goes right too, though the gain counted it on the left. Rows of weight 0 have a say in this.
    """
    assert cuts.runs
    below, above = cuts.runs.neighbours
    after = np.nextafter(below.astype(np.float32), np.float32(inf))
    slips = after == above
    if not node.data.weights.all():
        slips |= np.isin(after, node.data.cells[node.data.schema.positions[cuts.feature], node.data.weights == 0])
    before = np.nextafter(below.astype(np.float32), np.float32(-inf)).astype(np.float64)
    return evolve(with_thresholds(cuts, before, RIGHT), runs=cuts.runs._replace(stop=cuts.runs.stop - 1)).take(slips)


def _as_last_cut(node: Node[object], known: Candidates) -> Candidates:
    """The known rows against the others are a cut above the highest value, and can slip like any other."""
    values, ranks = distinct_values(node.cells(known.feature))
    return evolve(known, runs=Runs(ranks, np.append(values, np.nan), np.array([0]), np.array([len(values)])))


def _default_side(node: Node[object], feature: str) -> int:
    return RIGHT if np.isnan(node.data.cells[node.data.schema.positions[feature]]).any() else LEFT


def _wrong_side(node: Node[object], test: Test) -> Stop | None:
    side = _default_side(node, test.feature)
    if test.missing == side or np.isnan(node.cells(test.feature)).any():
        return None
    # Right wins a tie between two scans of the column. They tie only if their float64 sums of float32s are exact.
    terms = np.abs([node.weights, node.weights * node.targets])
    is_exact = all(each.sum() < 2**29 * each[each > 0].min(initial=inf) for each in terms)
    return WRONG_SIDE if is_exact or side == LEFT else None
