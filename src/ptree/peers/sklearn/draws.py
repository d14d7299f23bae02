"""What scikit-learn leaves to chance at a node: which features it tries and, in ExtraTrees, at which thresholds.

Each is a change to the contract of its single tree.
"""

from collections.abc import Iterator
from sys import float_info

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats, Mask
from ptree.data.dataset import Dataset
from ptree.growing.textbook import gain_unit
from ptree.oracle.auditing.findings import Finding
from ptree.oracle.auditing.judge import Judge
from ptree.oracle.contracts.bounds import Bounds
from ptree.oracle.contracts.budget import Budget, Undecided
from ptree.oracle.contracts.contract import NOT_LISTED, BoundsOf, Contract, Faults, Pruning, Scored, sampled
from ptree.oracle.contracts.conventions import can_part
from ptree.oracle.contracts.shortcuts import Shortlist
from ptree.oracle.following import Visit
from ptree.peers.float32 import LEFT, RIGHT, last_to_go_left
from ptree.peers.sklearn.contract import ON_THE_LIMIT, contract
from ptree.peers.sklearn.dialect import ScikitLearn
from ptree.peers.sklearn.pruning import wrongly_kept
from ptree.peers.sklearn.rounding import EPSILON, share, totals
from ptree.spec.candidates import Candidates, measure, midpoint
from ptree.spec.leaves import Stop
from ptree.spec.partition import Node, own_branches
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test, ThresholdTest

NOT_MIDWAY = Stop("2.2", "its threshold is not midway between the two nearest values")
OUT_OF_RANGE = Stop("splitter", "its threshold does not lie between the lowest and the highest value here")

LOST_DRAW = Finding(
    "optional_leaf",
    "A5",
    "a known fault of the random splitter: it stops half of the time on a column with one value and missing values",
    outcome="pass",
)


@frozen
class Growing:
    """How each tree of a model is grown."""

    peer: ScikitLearn
    features: int
    drawn: int
    """How many of the features are drawn at each node."""
    random_thresholds: bool = False

    @property
    def has_chance(self) -> bool:
        return self.random_thresholds or self.drawn < self.features

    @property
    def contract(self) -> Contract:
        """The contract of the single tree, with the changes that these draws make."""
        changed = contract(self.peer)
        if self.random_thresholds:
            changed = with_random_thresholds(self.peer, changed)
        else:
            changed = evolve(changed, objections=(*changed.objections, _not_midway))
        return sampled(self.drawn)(with_weak_winners(self.peer, changed)) if self.has_chance else changed


def is_constant(lowest: Floats, highest: Floats, has_missing: Mask) -> Mask:
    """Does scikit-learn take a column for constant at a node? The limits are of its known values, or NaN."""
    constant: Mask = np.isnan(lowest) | ~(can_part(lowest, highest) | has_missing)
    return constant


def _limits(cells: Floats) -> tuple[Floats, Floats, Mask]:
    """The arguments of `is_constant`, for cells that are features x rows."""
    return np.fmin.reduce(cells, axis=1), np.fmax.reduce(cells, axis=1), np.isnan(cells).sum(axis=1) > 0


@frozen
class JudgeOfDraws(Judge):
    """A constant feature counts as drawn, but scikit-learn goes on drawing until it has one that varies."""

    growing: Growing = field(kw_only=True)

    def check_node(self, visit: Visit, hint: Shortlist | None = None) -> Iterator[Finding]:
        if visit.node is None or not self.growing.has_chance:
            yield from Judge.check_node(self, visit, hint)
            return
        lowest, highest, has_missing = _limits(visit.node.data.cells[:, visit.node.rows])
        drawn = max(self.growing.drawn, int(is_constant(lowest, highest, has_missing).sum()) + 1)
        may_lose_draw = self.growing.random_thresholds and (has_missing & (lowest == highest)).any()
        for finding in Judge(sampled(drawn)(self.contract)).check_node(visit):
            if finding.kind == "not_best":
                yield evolve(finding, message=f"{finding.message}; {self._why_no_draw_helps(drawn)}")
            else:
                yield LOST_DRAW if may_lose_draw and finding.kind == LOST_DRAW.kind else finding

    def _why_no_draw_helps(self, drawn: int) -> str:
        draw = f"{min(drawn, self.growing.features)} of the {self.growing.features} features"
        return f"it loses in every draw of {draw}{' and their thresholds' * self.growing.random_thresholds}"


def with_weak_winners(peer: ScikitLearn, base: Contract) -> Contract:
    """The winner of a draw can be weaker than the best split, and can so fall short of `min_impurity_decrease`."""

    def of_scores(scored: Scored) -> BoundsOf:
        node, plain, whole = scored.node, base.score_error.of_scores(scored), totals(scored.node.data)
        if not (peer.min_impurity_decrease or node.moments) and whole.is_exact and peer.criterion == "gini":
            return plain  # a gain of 0 is then off by less than the EPSILON that scikit-learn allows for

        def bounds(batch: Candidates) -> Bounds:
            decrease = share(node) * gain_unit(node) * (batch.score - scored.tolerance)
            may_fall_short = decrease - whole.error + EPSILON < peer.least_decrease(node.data)
            own = plain(batch)
            return own._replace(stops={**own.stops, ON_THE_LIMIT: own.stops[ON_THE_LIMIT] | may_fall_short})

        return bounds

    return evolve(base, score_error=evolve(base.score_error, of_scores=of_scores))


def with_random_thresholds(peer: ScikitLearn, base: Contract) -> Contract:
    """Each drawn feature has one cut, at random. So a feature is only sure to reach the score of its worst cut."""

    def of_scores(scored: Scored) -> BoundsOf:
        plain, worst = base.score_error.of_scores(scored), dict[str, float]()
        for feature in {batch.feature for batch in scored.batches}:
            lows = np.concatenate([plain(batch).low for batch in scored.batches if batch.feature == feature])
            worst[feature] = lows.min() if _lists_every_draw(scored.node.cells(feature), len(lows)) else -np.inf
        return lambda batch: plain(batch)._replace(low=np.full(len(batch.score), worst.get(batch.feature, -np.inf)))

    def unlisted(node: Node[object], test: Test) -> Candidates | Stop:
        """The best splitter skips the cuts between very near values, but a random threshold can fall there."""
        cut = measure(node, test)
        varies = not is_constant(*_limits(node.cells(test.feature)[None])).item()
        return cut if varies and peer.fits(node, cut, margin=-1).all() else NOT_LISTED

    def pruning_faults(contract: Contract, tree: Tree[object], data: Dataset[object], budget: Budget) -> Faults:
        yield from wrongly_kept(peer, tree, data)
        yield (), Undecided("ccp_alpha prunes subtrees whose thresholds were random, and those cannot be grown again")

    base = evolve(base, pruning=Pruning(pruning_faults)) if peer.ccp_alpha else base
    score_error, ties = evolve(base.score_error, of_scores=of_scores), evolve(base.ties, unlisted=unlisted)
    return evolve(base, score_error=score_error, ties=ties, objections=(*base.objections, _out_of_range))


def _lists_every_draw(cells: Floats, listed: int) -> bool:
    """A draw that is not listed as a candidate, such as one whose branch is too small, gives the feature no split."""
    is_missing = np.isnan(cells)
    cuts = len(np.unique(cells[~is_missing])) - 1
    return cuts > 0 and listed == (2 * cuts + 1 if is_missing.any() else cuts)


def _neighbours(node: Node[object], test: Test) -> tuple[float, float]:
    """The highest known value on the left of a split, and the lowest on its right."""
    cells, sides = node.cells(test.feature), own_branches(node, test)
    return cells[sides == LEFT].max(initial=-np.inf), cells[sides == RIGHT].min(initial=np.inf)


def midway(below: Floats, above: Floats) -> Floats:
    """The threshold of a cut, as a loaded tree has it. With no value above, the cut asks if a value is missing."""
    has_above = np.isfinite(above)
    return np.where(has_above, last_to_go_left(midpoint(below, np.where(has_above, above, below))), float_info.max)


def _not_midway(node: Node[object], test: Test) -> Stop | None:
    assert isinstance(test, ThresholdTest)
    below, above = _neighbours(node, test)
    return None if below > -np.inf and test.threshold == midway(np.array(below), np.array(above)) else NOT_MIDWAY


def _out_of_range(node: Node[object], test: Test) -> Stop | None:
    below, above = _neighbours(node, test)
    has_one_value = below == np.fmin.reduce(node.cells(test.feature))
    return None if below > -np.inf and (above < np.inf or has_one_value) else OUT_OF_RANGE
