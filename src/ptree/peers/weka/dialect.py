"""J48 as a value for the one builder: when it stops, what it weighs and what it takes."""

from collections.abc import Iterable, Mapping
from functools import cache
from numbers import Integral, Real

import numpy as np
from attrs import evolve, fields, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset, require_counts
from ptree.errors import PtreeError
from ptree.growing.dialect import NO_ROWS, ONE_CLASS, Dialect, Ruling, Stop
from ptree.growing.rivals import pairs_of
from ptree.peers.weka import scoring, steps
from ptree.peers.weka.review import wrongly_pruned
from ptree.peers.weka.slack import SLACK, exceeds, majority, scan
from ptree.splits import groupings, thresholds
from ptree.splits.candidates import Candidates, join
from ptree.splits.fast.segments import largest_by
from ptree.splits.level import Level, Node
from ptree.splits.tally import tallies
from ptree.tree.nodes import Tree
from ptree.tree.questions import ThresholdTest
from ptree.tree.schema import Discrete, L
from ptree.tree.traverse import Path

TOO_LIGHT = Stop("J48 -M", "it weighs less than twice min_num_obj")
NO_WINNER = Stop("J48", "no candidate with enough weight in two branches has a gain that competes")
NO_GAIN = Stop("J48", "it has no gain, after any MDL correction")
NOT_OFFERED = Stop("5.2", "another cut of its feature has more gain")
NO_AVERAGE = Stop("J48", "only features with many values have a candidate")
BELOW_AVERAGE = Stop("5.3", "its gain is below the average")

MANY_VALUES = 0.3
"""A discrete feature with this many values per training row is left out of the average gain. It can still win."""

AVERAGE_ALLOWANCE = 1e-3
"""How far below the average gain an offer may be, and still compete."""

MAX_TOTAL_WEIGHT = 1e8
"""Past this, J48's own rounding errors outgrow its slack, so they would decide the tree."""

MAX_VALUE = 2.0**1023
"""From here on, J48's midpoint of two values can overflow."""


@frozen(kw_only=True)
class J48(Dialect):
    """Weka 3.9.7's J48. The fields are its options, with its defaults."""

    unpruned: bool = False
    """`-U`: skip error-based pruning. The tree is still collapsed."""
    confidence_factor: float = 0.25
    """`-C`: the smaller, the more is pruned."""
    min_num_obj: int = 2
    """`-M`: a candidate needs two branches with this much known weight."""
    subtree_raising: bool = True
    """Off with `-S`: pruning may replace a split by its heaviest child."""
    collapse_tree: bool = True
    """Off with `-O`: cut the subtrees that save no training errors."""
    use_mdl_correction: bool = True
    """Off with `-J`: charge a continuous feature for its number of cuts."""
    do_not_make_split_point_actual_value: bool = False
    """`-doNotMakeSplitPointActualValue`: keep midpoints, instead of lowering them to a training value."""

    def __attrs_post_init__(self) -> None:
        confidence, least = self.confidence_factor, self.min_num_obj
        if not isinstance(confidence, Real) or not 0 < confidence <= 0.5 or 1 - np.float32(confidence) == 1:
            raise PtreeError(f"confidence_factor (-C) must be from 3e-8 to 0.5, not {confidence!r}")
        if not isinstance(least, Integral) or isinstance(least, bool) or not 0 <= least < 2**30:
            raise PtreeError(f"min_num_obj (-M) must be a whole number, 0 or more, not {least!r}")
        for switch in fields(J48):
            if switch.type is bool and getattr(self, switch.name) not in (False, True):
                raise PtreeError(f"{switch.name} must be True or False, not {getattr(self, switch.name)!r}")

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        require_counts(data, "J48")
        if not data.weights.all():
            problem = "J48 takes thresholds from rows of weight 0, which is not supported; leave them out"
            raise data.places.error("weights", int(data.weights.argmin()), problem)
        if data.weights.sum() > MAX_TOTAL_WEIGHT:
            raise PtreeError(f"rounding decides J48's tree when the weights come to over {MAX_TOTAL_WEIGHT:,.0f}")
        for feature, row in np.argwhere(np.abs(data.cells) >= MAX_VALUE)[:1].tolist():
            raise data.places.error(data.features[feature], row, "J48's midpoints overflow at values this large")
        return evolve(data, least_share=SLACK)

    def stop(self, node: Node[object]) -> Stop | None:
        weight = sum(node.counts)
        if not exceeds(weight, max(node.counts)):
            return ONE_CLASS if weight else NO_ROWS
        return TOO_LIGHT if exceeds(2 * self.min_num_obj, weight) else None

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        batches = []
        for tally in tallies(level):
            if tally.discrete:
                batch = groupings.multiway(tally)
                batch = batch.where(scoring.has_two_branches(batch, self.min_num_obj))
                batches.append(batch.scored(scoring.gain(batch)))
            else:
                batch = thresholds.cuts(tally)
                batch = batch.where(scoring.allowed_cuts(batch, self.min_num_obj))
                batch = batch.scored(scoring.gain(batch) - self._mdl_cost(batch))
                batches.append(batch.take(self._offers(batch)) if tolerance == 0 else batch)
        candidates = join(level, batches)
        return candidates if self.do_not_make_split_point_actual_value else _lowered(candidates, level.data)

    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        positions = self._offers(candidates)
        offers = candidates.take(positions)
        eligible = offers.gain >= self._average_gain(level, offers)[offers.node] - AVERAGE_ALLOWANCE
        return positions[scan(offers.node, np.where(eligible, scoring.gain_ratio(offers), 0))]

    def finish(self, tree: Tree[L], data: Dataset[L]) -> Tree[L]:
        if self.collapse_tree:
            tree = steps.collapse(tree)
        if not self.unpruned:
            tree = steps.prune(tree, self.prepare(data), self.confidence_factor, self.subtree_raising)
        return steps.relabel(tree)

    @property
    def score_name(self) -> str:
        return "gain ratio"

    @property
    def prunes(self) -> bool:
        return self.collapse_tree or not self.unpruned

    def scores(self, candidates: Candidates) -> Floats:
        return scoring.gain_ratio(candidates)

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        """J48's own choice may win, and so may what another resolution of its ties would have chosen."""
        tolerance += SLACK
        pairs, ratio, gain = pairs_of(candidates), self.scores(candidates), candidates.gain
        average = self._average_gain(level, candidates.take(self._offers(candidates)))[candidates.node]
        obstacles = {
            NO_GAIN: ~exceeds(gain, 0) | ~exceeds(ratio, 0),
            NOT_OFFERED: gain < largest_by(pairs, gain) - tolerance,
            NO_AVERAGE: np.isinf(average),
            BELOW_AVERAGE: gain < average - AVERAGE_ALLOWANCE,
        }
        competes = ~np.any(list(obstacles.values()), axis=0)
        # Of its tied cuts, each rival may have offered the one with the lowest ratio.
        lowest = -largest_by(pairs, np.where(competes, -ratio, -np.inf))
        may_win = competes & (ratio >= largest_by(candidates.node, np.where(competes, lowest, 0)) - tolerance)
        winners = self.winners(level, candidates)
        may_win[winners] = True
        return Ruling(may_win, {NO_WINNER: ~np.isin(np.arange(len(level)), candidates.node[winners])}, obstacles)

    def label(self, node: Node[object]) -> int:
        return majority(node.counts if exceeds(sum(node.counts), 0) else node.parent)

    def counts_agree(self, theirs: Floats, ours: Floats, tolerance: Floats) -> Mask:
        agree: Mask = np.all(abs(theirs - ours) <= SLACK + tolerance * ours, axis=0)
        return agree

    def review(self, tree: Tree[L], data: Dataset[L]) -> Iterable[tuple[Path, Stop]]:
        return wrongly_pruned(tree, data, self) if self.prunes else ()

    def variations(self, tree: Tree[object]) -> Iterable[Mapping[str, object]]:
        for switch in "unpruned", "subtree_raising", "collapse_tree", "use_mdl_correction":
            yield {switch: not getattr(self, switch)}
        yield from ({"min_num_obj": least} for least in (1, 2) if least != self.min_num_obj)

    def _mdl_cost(self, candidates: Candidates) -> Floats:
        """The bits that it takes to name one of a feature's candidates, per unit of weight."""
        pairs = pairs_of(candidates)
        cost: Floats = np.log2(np.bincount(pairs)[pairs]) / scoring.weight(candidates) * self.use_mdl_correction
        return cost

    def _offers(self, candidates: Candidates) -> Indices:
        """Each discrete feature's candidate, and each continuous feature's best cut if that has any gain left."""
        offered = np.isnan(candidates.below)
        best = scan(pairs_of(candidates), candidates.gain + self._mdl_cost(candidates))
        offered[best] |= exceeds(candidates.gain[best], 0)
        return offered.nonzero()[0]

    def _average_gain(self, level: Level[object], offers: Candidates) -> Floats:
        """By node: the average gain of the offers that count. If none does it is infinite, and the node is a leaf."""
        values = np.array(
            [len(each.values) if isinstance(each, Discrete) else 0 for each in level.data.schema.features]
        )
        averaged: Mask = exceeds(MANY_VALUES * len(level.data), values)
        averaged |= not averaged.any()
        counted = averaged[offers.feature]
        total = np.bincount(offers.node, offers.gain * counted, len(level)).astype(np.float64)
        number = np.bincount(offers.node, counted, len(level)).astype(np.float64)
        if not self.min_num_obj:  # then empty branches are heavy enough, so a feature with one value here offers 0
            number += (averaged & (values > 1)).sum()
            number -= np.bincount(offers.node, counted & (values[offers.feature] > 0), len(level))
        return np.where(number > 0, total / np.maximum(number, 1), np.inf)


def _lowered(candidates: Candidates, data: Dataset[object]) -> Candidates:
    """Each threshold becomes the greatest value, in the whole training set, that is not above the midpoint."""
    rising = cache(lambda feature: np.sort(data.cells[feature]))

    def test(i: int) -> ThresholdTest:
        feature = candidates.feature.item(i)
        middle = thresholds.midpoint(candidates.below.item(i), candidates.above.item(i))
        values = rising(feature)
        return ThresholdTest(data.features[feature], values.item(values.searchsorted(middle, side="right") - 1) + 0.0)

    is_cut = ~np.isnan(candidates.below)
    maker = np.where(is_cut, np.array(test, object), candidates.maker)
    return evolve(candidates, maker=maker, tag=np.where(is_cut, np.arange(len(candidates)), candidates.tag))
