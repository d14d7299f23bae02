"""Thresholds as people write them: `< 42.35` for 42.349999999999994, and a day for the noon between two days."""

from collections.abc import Iterable, Sequence
from decimal import ROUND_FLOOR, Context
from functools import lru_cache
from math import inf, isclose, isfinite, nextafter, ulp
from typing import NamedTuple

from ptree.tree.nodes import ThresholdSplit, Tree
from ptree.tree.notation import DAY, TIME_OF_DAY
from ptree.tree.questions import Test, ThresholdTest
from ptree.tree.schema import Continuous, Schema, Value

_FIFTEEN_DIGITS = Context(15, ROUND_FLOOR)
"""As many as a float always keeps."""


class Bound(NamedTuple):
    """The first branch takes `x < number` if the bound is strict, and otherwise `x <= number`."""

    number: float
    strict: bool = False

    def admits(self, value: float) -> bool:
        return value < self.number if self.strict else value <= self.number


def bound(threshold: float, feature: Continuous) -> Bound:
    """The shortest bound that routes as the threshold does every number of up to 15 digits, or every whole day.

    >>> bound((42.3 + 42.4) / 2, Continuous("x")), bound((17.4 + 17.5) / 2, Continuous("x"))
    (Bound(number=42.35, strict=True), Bound(number=17.45, strict=False))
    """
    short = _without_rounding(float(threshold))
    is_noon = has_days(feature) and not feature.clock and short.number % DAY == DAY / 2
    return Bound(short.number - DAY / 2) if is_noon else short


@lru_cache(maxsize=4096)
def _without_rounding(threshold: float) -> Bound:
    if not isfinite(threshold) or (abs(threshold) < 2**53 and threshold % 0.5 == 0):
        return Bound(threshold)  # whole numbers and their midpoints are exact
    if nextafter(threshold, inf) == 0:
        return Bound(0.0, strict=True)

    # No number of 15 digits lies between these two, so "<= below" and "< above" route them all alike.
    below = _FIFTEEN_DIGITS.create_decimal(repr(threshold))
    above = _FIFTEEN_DIGITS.next_plus(below)
    if float(below) == threshold:
        return Bound(threshold)
    found = []
    for decimal in below, above:
        digits, error = len(_FIFTEEN_DIGITS.normalize(decimal).as_tuple().digits), abs(float(decimal) - threshold)
        # A midpoint is off by at most 2 in its last place. Where -0.7 and 0.8 cancel, that place is its lowest set
        # bit; but any float may end in zero bits, so that counts only beside a decimal too short to be chance.
        if error <= 2 * (_lowest_bit(threshold) if digits <= 12 else ulp(threshold)):
            found.append((digits, error, Bound(float(decimal), strict=decimal is above)))
    return min(found)[-1] if found else Bound(threshold)


def _lowest_bit(number: float) -> float:
    numerator, denominator = number.as_integer_ratio()
    return (numerator & -numerator) / denominator


def has_days(feature: Continuous) -> bool:
    return feature.dates not in (None, TIME_OF_DAY)


def continuous(name: str, schema: Schema[object]) -> Continuous:
    """The feature of this name, with its unit or dates if the schema knows of any."""
    feature = schema[name] if name in schema.positions else None
    return feature if isinstance(feature, Continuous) else Continuous(name)


def print_alike(tests: Iterable[Test], schema: Schema[object]) -> bool:
    """Would two different thresholds among these be written the same? Then write them with `exact=True`.

    >>> print_alike([ThresholdTest("x", 0.3), ThresholdTest("x", 0.1 + 0.2)], Schema((Continuous("x"),), ()))
    True
    """
    cuts = {(test.feature, test.threshold) for test in tests if isinstance(test, ThresholdTest)}
    return len({(name, bound(threshold, continuous(name, schema))) for name, threshold in cuts}) < len(cuts)


def exact_features(tree: Tree[object]) -> frozenset[str]:
    """The features whose values are finer than a `bound`: one cut lies below another that would be written the same."""
    crowded, schema = set[str](), tree.schema
    has_dates = any(isinstance(feature, Continuous) and feature.dates for feature in schema.features)
    # Each split, with the last threshold on the way to it for each feature and side.
    pending = [(tree, dict[tuple[str, int], float]())]
    while pending:
        node, above = pending.pop()
        for side, child in enumerate(node.children):
            if not isinstance(node, ThresholdSplit):
                pending.append((child, above))
                continue
            name, cut = node.feature, node.threshold
            other = above.get((name, side), cut)
            is_near = other != cut and isclose(other, cut, abs_tol=DAY * has_dates)
            if is_near and print_alike([node.test, ThresholdTest(name, other)], schema):
                crowded.add(name)
            if child.children:
                pending.append((child, {**above, (name, side): cut}))
    return frozenset(crowded)


def misleading_features(tests: Iterable[Test], row: Sequence[Value | None], schema: Schema[object]) -> frozenset[str]:
    """The features for which the `bound` of one of these tests would seem to send this row the other way."""

    def misleads(test: ThresholdTest) -> bool:
        feature, value = continuous(test.feature, schema), row[schema.position(test.feature)]
        if value is None or isinstance(value, str):
            return False
        short = bound(test.threshold, feature)
        is_within_the_day = has_days(feature) and short.number % DAY == 0 and 0 < value - short.number < DAY
        return is_within_the_day or short.admits(value) != (value <= test.threshold)

    return frozenset(test.feature for test in tests if isinstance(test, ThresholdTest) and misleads(test))
