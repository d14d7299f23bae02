"""How Weka's J48 differs from the textbook's C4.5."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from sys import maxsize

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.growing.learners import Choice, Dialect, Learner
from ptree.peers.inputs import is_whole, is_within, must_be
from ptree.peers.weka import pruning, scoring
from ptree.peers.weka.scoring import SLACK, exceeds, scan
from ptree.spec.candidates import Candidates, cuts, multiway
from ptree.spec.leaves import ONE_CLASS, Stop, leaf_for
from ptree.spec.missing import with_tests
from ptree.spec.partition import Node, partition
from ptree.spec.weights import require_counts, total
from ptree.tree.nodes import Tree
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Discrete, Feature, L

TOO_LIGHT = Stop("J48 -M", "it weighs less than twice min_num_obj")

MANY_VALUES = 0.3
"""A discrete feature with this many values per training row is left out of the average gain. It can still win."""

AVERAGE_ALLOWANCE = 1e-3
"""How far below the average gain an offer may be, and still compete."""

MAX_TOTAL_WEIGHT = 1e8
"""Above this weight, J48's rounding errors exceed `SLACK`, so they would decide the tree."""

MAX_VALUE = 2.0**1023
"""J48's midpoint of two values can overflow if they are this large."""


def _is_confidence(value: float) -> bool:
    return is_within(value, 0, 0.5) and bool(1 - np.float32(value) < 1)


_CONFIDENCE = must_be("from 3e-8 to 0.5", _is_confidence, "-C")
_COUNT = must_be("a whole number, 0 or more", lambda value: is_whole(value, 0, 2**30 - 1), "-M")
_SWITCH = must_be("True or False", lambda value: value in (False, True))


@frozen(kw_only=True)
class Growth(Dialect):
    """J48's options, with its defaults, and its steps. `J48` adds the engine, which grows the same tree faster."""

    unpruned: bool = field(default=False, validator=_SWITCH)
    """`-U`: skip error-based pruning. The tree is still collapsed."""
    confidence_factor: float = field(default=0.25, validator=_CONFIDENCE)
    """`-C`: a smaller value prunes more."""
    min_num_obj: int = field(default=2, validator=_COUNT)
    """`-M`: a candidate needs two branches with this much known weight."""
    subtree_raising: bool = field(default=True, validator=_SWITCH)
    """Off with `-S`: pruning may replace a split by its heaviest child."""
    collapse_tree: bool = field(default=True, validator=_SWITCH)
    """Off with `-O`: cut the subtrees that save no training errors."""
    use_mdl_correction: bool = field(default=True, validator=_SWITCH)
    """Off with `-J`: lower a continuous feature's gain according to its number of cuts."""
    do_not_make_split_point_actual_value: bool = field(default=False, validator=_SWITCH)
    """`-doNotMakeSplitPointActualValue`: keep midpoints, instead of lowering them to a training value."""

    @property
    def learner(self) -> Learner:
        return Learner(
            stop=self.stop,
            candidates=self.candidates,
            score=self.score,
            choose=self.choose,
            partition=partial(partition, least_share=SLACK),
            leaf=leaf_for,
            prepare=self.prepare,
        )

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        if data.schema.regression:
            raise PtreeError("J48 needs classes, but the target is a number")
        require_counts(data, "J48")
        if not data.weights.all():
            problem = "J48 takes thresholds from rows of weight 0, which is not supported; leave them out"
            raise data.places.error("weights", int(data.weights.argmin()), problem)
        if data.weights.sum() > MAX_TOTAL_WEIGHT:
            raise PtreeError(f"rounding decides J48's tree when the weights come to over {MAX_TOTAL_WEIGHT:,.0f}")
        for feature, row in np.argwhere(np.abs(data.cells) >= MAX_VALUE)[:1].tolist():
            raise data.places.error(data.features[feature], row, "J48's midpoints overflow at values this large")
        return data

    def stop(self, node: Node[object]) -> Stop | None:
        return next((stop for stop, applies in self.stops(node.counts).items() if applies), None)

    def stops(self, counts: Floats) -> dict[Stop, Mask]:
        weight = np.asarray(total(counts))
        return {ONE_CLASS: ~exceeds(weight, counts.max(axis=-1)), TOO_LIGHT: exceeds(2 * self.min_num_obj, weight)}

    def candidates(self, node: Node[object], feature: Feature) -> Iterator[Candidates]:
        if isinstance(feature, Discrete):
            for batch in multiway(node, feature):
                yield batch.take(scoring.has_two_branches(batch.counts, self.min_num_obj))
            return
        for batch in cuts(node, feature, most_cells=maxsize):  # one batch, since the MDL correction counts the cuts
            assert batch.runs
            known_rows = int(np.count_nonzero(batch.runs.ranks >= 0))
            allowed = scoring.allowed_cuts(batch.counts, *batch.runs.neighbours, known_rows, self.min_num_obj)
            yield with_tests(batch.take(allowed), partial(self._lowered, node.data))

    def score(self, node: Node[object], batch: Candidates) -> Floats:
        return scoring.gain(batch.counts, batch.missing) - self.mdl_cost(max(1, len(batch.score)), node.weight)

    def choose(self, node: Node[object], scored: Iterable[Candidates]) -> Choice | None:
        if not (offers := self.offers(node, scored)):
            return None
        gains, ratios = (np.concatenate(each) for each in zip(*((o.score, ratios_of(o)) for o in offers), strict=True))
        winners = self.winners(np.zeros(len(offers), np.intp), gains, ratios, self.average(node, offers))
        return next((Choice(offers[i].test(0), gains.item(i)) for i in winners.tolist()), None)

    def mdl_cost(self, cuts: Indices | int, weight: Floats | float) -> Floats:
        """The bits that it takes to name one of a feature's candidates, per unit of weight."""
        cost: Floats = np.log2(cuts) / weight * self.use_mdl_correction
        return cost

    def best_cuts(self, features: Indices, gains: Floats, costs: Floats) -> Indices:
        """Each continuous feature's best cut, if its gain is still positive after the MDL correction."""
        best = scan(features, gains + costs)
        return best[exceeds(gains[best], 0)]

    def winners(self, nodes: Indices, gains: Floats, ratios: Floats, average: Floats) -> Indices:
        """At each node, the offer with the best gain ratio among the offers whose gain is about average or more."""
        return scan(nodes, np.where(gains >= average[nodes] - AVERAGE_ALLOWANCE, ratios, 0))

    def average_gains(self, data: Dataset[object], nodes: Indices, features: Indices, gains: Floats) -> Floats:
        """Each node's average gain, without the features of `MANY_VALUES`. Infinity, if none is left, makes a leaf."""
        values = np.array([len(each.values) if isinstance(each, Discrete) else 0 for each in data.schema.features])
        averaged: Mask = exceeds(MANY_VALUES * len(data), values)
        averaged |= not averaged.any()
        counted = averaged[features]
        sums, number = (np.bincount(nodes, each, 1).astype(np.float64) for each in (gains * counted, counted))
        if not self.min_num_obj:  # empty branches are then allowed, so a constant feature adds a gain of 0
            number += (averaged & (values > 1)).sum() - np.bincount(nodes, counted & (values[features] > 0), 1)
        return np.where(number > 0, sums / np.maximum(number, 1), np.inf)

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        if self.collapse_tree:
            tree = pruning.collapse(tree)
        if not self.unpruned:
            tree = pruning.prune(tree, self.prepare(data), self.confidence_factor, self.subtree_raising)
        return pruning.relabel(tree)

    def offers(self, node: Node[object], scored: Iterable[Candidates]) -> list[Candidates]:
        """Each feature's *offer*: the one candidate with which it competes, if it has any."""
        offers = []
        for batch in scored:
            if batch.runs:
                costs = self.mdl_cost(len(batch.score), node.weight)
                batch = batch.take(self.best_cuts(np.zeros(len(batch.score), np.intp), batch.score, costs))
            offers += [batch] * len(batch.score)
        return offers

    def average(self, node: Node[object], offers: Sequence[Candidates]) -> Floats:
        """`average_gains`, for one node."""
        features = np.array([node.data.schema.positions[offer.feature] for offer in offers], np.intp)
        return self.average_gains(node.data, 0 * features, features, np.array([each.score.item() for each in offers]))

    def _lowered(self, data: Dataset[object], test: Test) -> Test:
        """A threshold becomes the greatest value, in the whole training set, that is not above the midpoint."""
        if self.do_not_make_split_point_actual_value or not isinstance(test, ThresholdTest):
            return test
        cells = data.cells[data.schema.positions[test.feature]]
        return evolve(test, threshold=cells[cells <= test.threshold].max().item() + 0.0)


def ratios_of(batch: Candidates) -> Floats:
    return scoring.gain_ratio(batch.score, batch.counts, batch.missing)
