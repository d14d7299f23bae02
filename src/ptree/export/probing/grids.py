"""The numbers that a column can hold, and which of them lie next to a threshold."""

from bisect import bisect_left
from collections.abc import Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from math import ceil, floor, inf, nextafter
from sys import float_info
from typing import TypeAlias

import numpy as np
from attrs import frozen

from ptree.arrays import Floats
from ptree.tree.ensemble import Model, Precision, trees_of
from ptree.tree.nodes import Leaf, ThresholdSplit
from ptree.tree.notation import DAY, TIME_OF_DAY
from ptree.tree.questions import ThresholdTest
from ptree.tree.schema import Continuous
from ptree.tree.traverse import by_depth

SHORT_DIGITS = 6
"""float32 keeps any decimal of this many digits apart from its neighbours."""

FLOAT32_MAX = float(np.finfo(np.float32).max)

FLOAT32_STEPS = 2.0**-22
"""Two of float32's steps, relative to the number."""

MILLION = 10**6


@frozen
class FloatGrid:
    """Every number of one floating-point type."""

    dtype: Precision

    def holds(self, number: float) -> bool:
        # The largest float64 is left out. As a threshold it only asks whether a value is missing (rule 16.2).
        return abs(number) <= FLOAT32_MAX if self.dtype == "float32" else abs(number) < float_info.max

    def nearest(self, number: float) -> float:
        return float(np.float32(number)) if self.dtype == "float32" and self.holds(number) else number

    def around(self, threshold: float) -> tuple[float, float]:
        """The last number that takes the first branch, and the first number that takes the second.

        >>> FloatGrid("float32").around(0.3)
        (0.29999998211860657, 0.30000001192092896)
        """
        if self.dtype == "float64" or abs(threshold) >= FLOAT32_MAX:
            return threshold, nextafter(threshold, inf)
        near = np.float32(threshold)
        last = near if float(near) <= threshold else np.nextafter(near, np.float32(-inf))
        return float(last), float(np.nextafter(last, np.float32(inf)))

    def short(self, threshold: float) -> list[float]:
        """Numbers that people type: the nearest short decimals and whole numbers on both sides of a threshold.

        >>> FloatGrid("float64").short(19.989999771118164)
        [19.9899, 19.99, 19.0, 20.0]
        """
        written = Decimal(repr(threshold))
        below = Context(SHORT_DIGITS, ROUND_FLOOR).plus(written)
        above = Context(SHORT_DIGITS, ROUND_CEILING).next_plus(below)
        decimals = [below, above] if abs(threshold) > 1e-30 else []  # nobody types the neighbours of zero
        whole = [Decimal(floor(threshold) + step) for step in (0, 1)] if abs(threshold) < 2**53 else []
        itself = [written] if len(written.normalize().as_tuple().digits) <= 2 * SHORT_DIGITS else []
        return [self.nearest(float(number)) for number in (*itself, *decimals, *whole)]

    def last_bit(self, threshold: float) -> list[float]:
        """The neighbours of a threshold in this type, and in float32."""
        last, first = self.around(threshold)
        before_last = self.around(nextafter(last, -inf))[0]
        return [last, first, before_last, *FloatGrid("float32").around(threshold)]


@frozen
class DateGrid:
    """Dates or times, as seconds, that lie a whole number of steps apart."""

    microseconds: int
    """The length of one step."""
    first: float
    last: float

    def holds(self, number: float) -> bool:
        return self.first <= number <= self.last

    def nearest(self, number: float) -> float:
        return self._at(round(Fraction(number) * MILLION / self.microseconds))

    def around(self, threshold: float) -> tuple[float, float]:
        """The last date that takes the first branch, and the first date that takes the second."""
        steps = ceil(Fraction(threshold) * MILLION / self.microseconds)
        steps -= self._at(steps) > threshold
        return self._at(steps), self._at(steps + 1)

    def short(self, threshold: float) -> list[float]:
        return list(self.around(threshold))

    def last_bit(self, threshold: float) -> list[float]:
        return []

    def _at(self, steps: int) -> float:
        return steps * self.microseconds / MILLION


Grid: TypeAlias = FloatGrid | DateGrid


def grid_of(feature: Continuous, known: Floats, dtype: Precision) -> Grid:
    """The grid of a column. Dates go by days, seconds or less: by the longest step that fits their `known` values."""
    if not feature.dates:
        return FloatGrid(dtype)
    is_time = feature.dates == TIME_OF_DAY
    steps = [DAY * MILLION] * (not is_time and not feature.clock) + [MILLION, 1000, 1]
    step = next(step for step in steps if not (np.round(known * MILLION) % step).any())
    years_1_to_9999 = -62135596800.0, 253402300799.0
    return DateGrid(step, *((0.0, nextafter(DAY, 0)) if is_time else years_1_to_9999))


def thresholds_of(model: Model[object]) -> list[list[float]]:
    """For each feature, the sorted thresholds of the model's splits and surrogates."""
    found: dict[str, set[float]] = {name: set() for name in model.schema.names}
    for node in (node for tree in trees_of(model) for node in by_depth(tree) if not isinstance(node, Leaf)):
        for test in node, *(surrogate.test for surrogate in node.surrogates):
            if isinstance(test, ThresholdSplit | ThresholdTest):
                found[test.feature].add(test.threshold)
    return [sorted(each) for each in found.values()]


def is_near(number: float, thresholds: Sequence[float]) -> bool:
    """Could rounding to float32 take this number across one of the sorted thresholds?"""
    position = bisect_left(thresholds, number)
    margin = FLOAT32_STEPS * abs(number) + 1e-44
    return any(abs(each - number) <= margin for each in thresholds[max(0, position - 1) : position + 1])
