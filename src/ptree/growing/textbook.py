"""The textbook's dialect: the rules of the specification, under some `Options`."""

from collections.abc import Iterator, Mapping
from math import fsum

import numpy as np
from attrs import evolve, frozen

from ptree.arrays import Floats, Indices, Mask
from ptree.data.labelled import Dataset, require_counts
from ptree.errors import PtreeError
from ptree.growing import readings
from ptree.growing.dialect import NO_ROWS, ONE_CLASS, TOO_DEEP, Dialect, Ruling, Stop
from ptree.growing.options import Options
from ptree.growing.rivals import average_gain, near_best, pairs_of
from ptree.splits import groupings, scoring, thresholds
from ptree.splits.candidates import Candidates, join
from ptree.splits.fast.bins import Screen
from ptree.splits.fast.segments import first_by
from ptree.splits.impurity import Impurity, impurity_of
from ptree.splits.level import Level, Node
from ptree.splits.tally import tallies
from ptree.ties import TOLERANCE, at_least
from ptree.tree.schema import L

FEW_ROWS = Stop("7.2", "it holds no more than min_split_rows rows")
TOO_LIGHT = Stop("3.5", "it is too light for two branches of min_branch_weight")


@frozen
class Textbook(Dialect):
    """ID3, C4.5, CART and all between."""

    options: Options

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        if self.options.min_branch_weight:
            require_counts(data, "min_branch_weight")
        return data

    def stop(self, node: Node[object]) -> Stop | None:
        classes_present = len(node.counts) - node.counts.count(0.0)
        if classes_present < 2:
            return ONE_CLASS if classes_present else NO_ROWS
        if node.depth == self.options.max_depth:
            return TOO_DEEP
        if at_least(self.options.min_split_rows, node.size):
            return FEW_ROWS
        # Rule 7.4, foreseen: no candidate could have two such branches, even by a tie.
        least = self.options.min_branch_weight
        return TOO_LIGHT if least and fsum(node.counts) < 2 * least * (1 - 2 * TOLERANCE) else None

    def candidates(self, level: Level[object], tolerance: float | None = None) -> Candidates:
        impurity, least = impurity_of(self.options.criterion), self.options.min_branch_weight
        screen = None
        if tolerance is not None and isinstance(self.options.criterion, str):
            screen = Screen(impurity, self.options.discrete, least, self._by_ratio, tolerance)

        batches = []
        for batch in self._enumerate(level, screen):
            gain = scoring.gain(batch, impurity)
            wanted = scoring.has_two_branches(batch, least) if least else np.ones(len(batch), bool)
            if tolerance is not None:
                rivals = pairs_of(batch) if self._by_ratio else batch.node
                competing = wanted if self._by_ratio else wanted & scoring.has_two_classes(batch)
                wanted = near_best(rivals, gain, competing, tolerance + TOLERANCE)
            batches.append(batch.scored(gain).where(wanted))
        return join(level, batches)

    def scores(self, candidates: Candidates) -> Floats:
        return scoring.gain_ratio(candidates) if self._by_ratio else candidates.gain

    def winners(self, level: Level[object], candidates: Candidates) -> Indices:
        competing, score = scoring.has_two_classes(candidates), self.scores(candidates)  # rules 7.5 and 5.1
        if self._by_ratio:
            competing = competing & self._eligible_offers(candidates)
        chosen = first_by(candidates.node, near_best(candidates.node, score, competing))  # rule 8.3
        return chosen[candidates.gain[chosen] >= self.options.min_gain - TOLERANCE]  # rule 7.6

    def _eligible_offers(self, candidates: Candidates) -> Mask:
        """Each feature's best candidate by gain (rule 5.2), if that gain is at least the average (rule 5.3)."""
        pairs, eligible = pairs_of(candidates), np.zeros(len(candidates), bool)
        offers = first_by(pairs, near_best(pairs, candidates.gain, ~eligible))
        gain, average = candidates.gain[offers], average_gain(candidates, offers)[offers]
        eligible[offers] = gain >= average - TOLERANCE if self.options.average_gain_filter else True
        return eligible

    def _enumerate(self, level: Level[object], screen: Screen | None) -> Iterator[Candidates]:
        options = self.options
        for tally in tallies(level, screen):
            if not tally.discrete:
                yield thresholds.cuts(tally)
            elif options.discrete == "multiway":
                yield groupings.multiway(tally)
            elif options.discrete == "one_vs_rest":
                yield groupings.one_vs_rest(tally)
            else:
                built_in, two_classes = isinstance(options.criterion, str), len(level.data.classes) == 2
                yield from groupings.subsets(tally, built_in and two_classes and not options.min_branch_weight)

    @property
    def _by_ratio(self) -> bool:
        return self.options.criterion == "gain_ratio"

    # The rest is for `explain` and `audit`; see `readings`.

    @property
    def score_name(self) -> str:
        return "gain ratio" if self._by_ratio else "gain"

    @property
    def impurity(self) -> Impurity:
        return impurity_of(self.options.criterion)

    def ruling(self, level: Level[object], candidates: Candidates, tolerance: float) -> Ruling:
        return readings.ruling(self.options, level, candidates, self.scores(candidates), tolerance)

    def excuse(self, node: Node[object], stop: Stop) -> str | None:
        return "only min_split_rows would stop it" if stop == FEW_ROWS else None

    def unlisted(self, level: Level[object], taken: Candidates) -> Candidates | None:
        subsets = readings.subsets_among(self.options, level, taken)
        return subsets.scored(scoring.gain(subsets, self.impurity))

    def refusal(self, node: Node[object], taken: Candidates) -> Stop:
        return readings.refusal(self.options, node, taken)

    def vary(self, changes: Mapping[str, object]) -> Dialect:
        return Textbook(evolve(self.options, **changes))  # type: ignore[arg-type]


def dialect_of(options: Options | Dialect) -> Dialect:
    """Options as the dialect that follows them."""
    if not isinstance(options, Options | Dialect):
        raise PtreeError(f"options must be ptree.ID3, ptree.C45, ptree.CART or ptree.Options(...), not {options!r}")
    return Textbook(options) if isinstance(options, Options) else options
