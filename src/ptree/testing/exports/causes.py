"""The likely cause of a copy's wrong answers on one kind of input, and the node at which they start."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from math import inf
from sys import float_info
from typing import NamedTuple

import numpy as np
from attrs import define

from ptree.arrays import Floats
from ptree.export.probing.boundaries import Kind, Probe
from ptree.export.probing.grids import FLOAT32_MAX, is_near, thresholds_of
from ptree.prediction.batch import answers_for
from ptree.prediction.one import Cells, branches, decoded
from ptree.testing.exports.answers import Comparison
from ptree.testing.exports.places import Place, way_down, wrong_leaf, wrong_turn
from ptree.tree.nodes import Leaf, Split, ThresholdSplit
from ptree.tree.schema import Continuous

FAILING_TO_STUDY = 12
PASSING_TO_STUDY = 200

NO_ANSWER = "the copy returns NaN or NULL where the model has an answer"
LEAF = "the copy has another answer at this leaf"
BRANCH = "the copy sends these rows down another branch of this split"
ELSEWHERE = "the copy differs away from any boundary; compare its columns, classes, starting value and link"
STRICT = "`<` against `<=`: the copy sends a value that equals the threshold down the other branch"
SKIPS_FLOAT32 = "float32 against float64: the model rounds its inputs to float32, and the copy does not do the same"
USES_FLOAT32 = "float32 against float64: the copy rounds the threshold or its input, and the model does not"
THRESHOLD = "the copy has another threshold, perhaps written with too few digits"
ZERO = "zero: only one of the model and the copy treats zero as a missing value"
MISSING = "the side for missing values: the copy sends them another way than the model"
UNSEEN = "unseen categories: the model sends them the way of missing values, and the copy sends them elsewhere"

MOVED_THRESHOLD = STRICT, SKIPS_FLOAT32, USES_FLOAT32, THRESHOLD
"""If no other branch gives the copy's answers, a wrong leaf is likelier than any of these."""

STAND_INS = {
    -float_info.max: "the side for missing values: the copy sends them all to the first branch (left)",
    float_info.max: "the side for missing values: the copy sends them all to the second branch (right)",
    0.0: "the side for missing values: the copy reads them as 0",
}
"""A copy that ignores the model's side for missing values behaves as if they were one of these numbers."""


class Cause(NamedTuple):
    text: str
    place: Place | None
    example: int
    """The number of the row that shows the cause best."""


@define(slots=False)
class Evidence:
    """The rows that were compared. The probes come first, and then the ordinary rows."""

    comparison: Comparison
    cells: Floats
    probes: Sequence[Probe]

    def cause(self, kind: Kind, by_kind: Mapping[Kind, list[int]]) -> Cause:
        """`by_kind` has the numbers of the rows of each kind that went wrong, with the simplest first."""
        failing = by_kind[kind]
        studied = failing[:FAILING_TO_STUDY]
        if all(map(self.comparison.copy.is_absent, studied)):
            return Cause(NO_ANSWER, None if kind == "ordinary row" else self._own_place(studied[0]), studied[0])
        if kind == "ordinary row":
            return self._away_from_boundaries(failing)
        if kind == "missing value" and (found := self._stand_in(studied)):
            return found
        texts = {"missing value": MISSING, "unseen category": UNSEEN, "category": BRANCH}
        text = texts.get(kind) or self._at_threshold(kind, failing, by_kind.get("last bit", []))
        if turn := wrong_turn(self.comparison, self._rows(studied), self._tests_the_change):
            return Cause(text, turn[0], turn[1][0])
        if text not in MOVED_THRESHOLD:
            return Cause(text, self._own_place(studied[0]), studied[0])
        if leaf := self._wrong_leaf(failing):
            return Cause(LEAF, leaf, studied[0])
        return Cause(text, self._nearest_threshold(studied[0]), studied[0])

    def _nearest_threshold(self, number: int) -> Place:
        """Several trees went wrong at once. A probe's own split may be far from its value, as it often is from zero."""
        model, (position, value) = self.comparison.model, self.probes[number].changes[-1]
        distances = {
            place: abs(node.threshold - value)
            for place, node in way_down(model, self._rows([number])[number])
            if isinstance(node, ThresholdSplit) and node.feature == model.schema.names[position]
        }
        return min(distances, key=distances.__getitem__, default=self._own_place(number))

    def _wrong_leaf(self, failing: list[int]) -> Place | None:
        """The other probes of the same splits are most like the failing rows, so they clear the most leaves."""
        studied, passing = _spread(failing, FAILING_TO_STUDY), np.flatnonzero(~self.comparison.wrong).tolist()
        splits = {self._own_place(i) for i in studied if i < len(self.probes)}
        alike = [i for i in passing if i < len(self.probes) and self._own_place(i) in splits]
        cleared = self._rows([*_spread(alike, PASSING_TO_STUDY), *_spread(passing, PASSING_TO_STUDY)])
        return wrong_leaf(self.comparison.model, list(self._rows(studied).values()), list(cleared.values()))

    def _away_from_boundaries(self, failing: list[int]) -> Cause:
        if leaf := self._wrong_leaf(failing):
            return Cause(LEAF, leaf, failing[0])
        rows = self._rows(_spread(failing, FAILING_TO_STUDY))
        turn = wrong_turn(self.comparison, rows, lambda _number, _split: True)
        if turn and len(turn[1]) == len(rows):
            return Cause(BRANCH, turn[0], failing[0])
        return Cause(ELSEWHERE, None, failing[0])

    def _stand_in(self, studied: list[int]) -> Cause | None:
        model = self.comparison.model
        is_number = np.array([[isinstance(feature, Continuous)] for feature in model.schema.features])
        passing = [i for i, probe in enumerate(self.probes) if probe.kind == "missing value" and not self._wrong[i]]
        numbers = [*studied, *_spread(passing, PASSING_TO_STUDY)]
        cells = self.cells[:, numbers]
        for number, text in STAND_INS.items():
            filled = np.where(np.isnan(cells) & is_number, number, cells)
            answers = answers_for(model, filled)
            if all(self.comparison.explained_by(answers[[k]], i)[0] for k, i in enumerate(numbers)):
                row, other = (decoded(each[:, 0], model.schema) for each in (cells, filled))
                splits = ((place, node) for place, node in way_down(model, row) if not isinstance(node, Leaf))
                place = next((place for place, node in splits if branches(node, row) != branches(node, other)), None)
                return Cause(text, place, studied[0])
        return None

    def _at_threshold(self, kind: Kind, failing: list[int], last_bits: list[int]) -> str:
        """Tell `<` from rounding. `<` moves every value that the model takes for the threshold, and no other."""
        changed = {self.probes[i].changes[-1] for i in failing}
        if self._rounds_to_float32:
            # The probes of one split share their base, so they can be compared with one another.
            outcomes: dict[object, set[bool]] = {}
            for i, probe in enumerate(self.probes):
                if probe.changes and abs(probe.changes[-1][1]) < FLOAT32_MAX:
                    key = probe.tree, probe.path, probe.changes[-1][0], np.float32(probe.changes[-1][1])
                    outcomes.setdefault(key, set()).add(self._wrong[i])
            is_strict = all(len(each) == 1 for each in outcomes.values())
        else:
            # A short decimal can equal a threshold, so only the floats beside the threshold show a rounding.
            moved = changed | {self.probes[i].changes[-1] for i in last_bits}
            is_strict = all(number in self._thresholds[position] for position, number in moved)
        is_close = all(is_near(number, self._thresholds[position]) for position, number in changed)
        if not is_close:
            return ZERO if kind == "zero" else THRESHOLD
        if is_strict:
            return STRICT
        return SKIPS_FLOAT32 if self._rounds_to_float32 else USES_FLOAT32

    def _tests_the_change(self, number: int, split: Split[object]) -> bool:
        """Does the split test the feature that makes a probe special?"""
        names = {split.feature, *(surrogate.test.feature for surrogate in split.surrogates)}
        return split.schema.names[self.probes[number].changes[-1][0]] in names

    def _own_place(self, number: int) -> Place:
        return Place(self.probes[number].tree, self.probes[number].path)

    def _rows(self, numbers: Sequence[int]) -> dict[int, Cells]:
        return {number: decoded(self.cells[:, number], self.comparison.model.schema) for number in numbers}

    @cached_property
    def _wrong(self) -> list[bool]:
        return list(self.comparison.wrong[: len(self.probes)].tolist())

    @cached_property
    def _thresholds(self) -> list[list[float]]:
        return thresholds_of(self.comparison.model)

    @cached_property
    def _rounds_to_float32(self) -> bool:
        """A model that rounds its inputs to float32 is loaded with each threshold where that rounding turns over."""
        cuts = np.array([cut for each in self._thresholds for cut in each if abs(cut) < FLOAT32_MAX])
        return bool((cuts.astype(np.float32) != np.nextafter(cuts, inf).astype(np.float32)).all())


def _spread(numbers: list[int], most: int) -> list[int]:
    """At most so many of the numbers, evenly spaced."""
    return numbers[:: 1 + len(numbers) // (most + 1)]
