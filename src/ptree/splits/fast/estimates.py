"""The gain of every cut of a sorted column, to within a known margin, at a few nanoseconds a cut.

Scoring a cut from its table costs a term for each class and side. But as the cut moves past one row, only the term of
that row's class changes, and how it changes depends only on the weight of that class that went before. So the steps
are worked out class by class, put back in the column's order, and accumulated: the cost is the same for any number of
classes. With equal weights and no gaps, the steps are even the same for every column.

Weights are shares of their node's weight. Running sums are kept in fixed point, where they are exact, so a large node
cannot blur the small one after it. Sums over many nodes wrap around, which does their differences no harm.
"""

from abc import ABC, abstractmethod
from functools import cached_property
from math import log2
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.splits.fast.sorting import by_key
from ptree.splits.impurity import Impurity, gini, information
from ptree.splits.level import Level

T = TypeVar("T")

Fixed: TypeAlias = NDArray[np.signedinteger]
Gains: TypeAlias = NDArray[np.floating]

ONE = 2.0**58
"""A node's whole weight, in 64-bit fixed point."""

BIT = 2.0**29
"""One bit of information, in 32-bit fixed point."""

FLOOR = 2.0**-28
"""Added to a side's share before dividing by it. It moves a gain by about this much, and tames tiny sides."""

FEW_CLASSES = 6
"""Up to here, Gini is quicker to follow class by class."""


class Sides(NamedTuple):
    """For each place in a run: the known weight up to and including it, and after it. For each run: all of it."""

    left: Gains
    right: Gains
    whole: Gains


class Estimator(ABC):
    """Estimates for the nodes of one level. `order` is some rows of the level's; `known` is `None` if all are."""

    precision: type[np.floating] = np.float64

    def __init__(self, level: Level[object]) -> None:
        self.level, self.classes = level, len(level.data.classes)
        self.node_weight: Floats = level.counts.sum(axis=0)
        self.shares: Floats = level.weights / self.node_weight.repeat(level.sizes)
        self.fixed: Fixed = (self.shares * ONE).astype(np.int64)
        self.equal = level.digits.places is None or level.weights.min() == level.weights.max()

    @property
    def margin(self) -> float:
        """A bound on the error of the difference of two gains, or of a side's share."""
        return 1e-7 + FLOOR * self.classes

    @abstractmethod
    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        """The gain of a cut after each entry."""

    def share_of(self, weight: float) -> Gains:
        """By entry: a weight as a share of the node's, and at most all of it."""
        share: Floats = np.minimum(weight, self.node_weight) / self.node_weight
        return share.astype(self.precision).repeat(self.level.sizes)

    def sides(self, order: Indices, known: Mask | None) -> Sides:
        """The two sides of a cut after each entry. Where all columns have the same, they are given once."""
        if self.equal and known is None:
            return self.common_sides
        return self._sides(self._weights(order, known), self.level.sizes)

    @cached_property
    def common_sides(self) -> Sides:
        return self._sides(self.fixed[None], self.level.sizes)

    def _weights(self, order: Indices, known: Mask | None) -> Fixed:
        weights = self.fixed.take(order)
        return weights if known is None else np.multiply(weights, known, out=weights)

    def _sides(self, weights: Fixed, sizes: Indices) -> Sides:
        sides = [sums.astype(self.precision) for sums in _running(weights, sizes)]
        for side in sides:
            side *= 1 / ONE
        return Sides(*sides)


class Stepwise(Estimator, Generic[T]):
    """An estimator that works out its steps class by class."""

    def __init__(self, level: Level[object]) -> None:
        super().__init__(level)
        self.targets = level.targets.astype(np.min_scalar_type(self.classes))
        sizes = np.bincount(level.targets * len(level) + level.node)
        self.class_sizes: Indices = sizes[sizes > 0]
        """The length of each run of one class at one node, when entries are put in order of class."""
        self.common: T | None = None

    @abstractmethod
    def _terms(self, node: Sides, each_class: Sides) -> T: ...

    def _by_class(self, order: Indices, known: Mask | None, sides: Sides) -> tuple[Indices, T]:
        """Where the entries of each class lie in the order, and the terms, which are worked out once if they can be."""
        by_class = by_key(self.targets.take(order), self.classes)

        def terms(columns: slice) -> T:
            weights = self._weights(order[columns], known).take(by_class[columns])
            return self._terms(sides, self._sides(weights, self.class_sizes))

        if not self.equal or known is not None:
            return by_class, terms(slice(None))
        self.common = self.common or terms(slice(1))
        return by_class, self.common


class Entropy(Stepwise[tuple[Gains, Fixed]]):
    """Gain is the information in the side that a row takes, less that which is left once its class is known."""

    precision = np.float32

    @property
    def margin(self) -> float:
        # Each term is good to 7e-7 of itself, and together they come to at most 2 log2(classes) + 4 bits.
        return 4e-6 * (log2(self.classes) + 2) + 4 * self.classes / BIT

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        by_class, (in_all, steps) = self._by_class(order, known, sides)
        # A class's term is 0 before its first row and after its last, so the running sum starts each node afresh.
        gains = _in_column_order(steps, by_class).cumsum(axis=1, dtype=np.int32).astype(np.float32)
        gains *= -1 / BIT
        gains += in_all
        return gains

    def _terms(self, node: Sides, each_class: Sides) -> tuple[Gains, Fixed]:
        def of_side(sides: Sides, sizes: Indices) -> Gains:
            return information(sides.left) + information(sides.right) - information(sides.whole).repeat(sizes, axis=1)

        terms = (of_side(each_class, self.class_sizes) * BIT).astype(np.int32)
        return of_side(node, self.level.sizes), _steps(terms)


class Gini(Stepwise[tuple[Fixed, Fixed, Gains, Gains, Gains]]):
    """Gain is Σ share² / the side's share on each side, less the same for the known rows together."""

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        by_class, (left_steps, right_steps, per_left, per_right, per_whole) = self._by_class(order, known, sides)
        sizes = self.level.sizes
        left, _, whole = _running(_in_column_order(left_steps, by_class), sizes)
        _, right, _ = _running(_in_column_order(right_steps, by_class), sizes)
        gains: Gains = left * per_left + right * per_right - (whole * per_whole).repeat(sizes, axis=1)
        return gains

    def _terms(self, node: Sides, each_class: Sides) -> tuple[Fixed, Fixed, Gains, Gains, Gains]:
        left, right, whole = ((np.square(side) * ONE).astype(np.int64) for side in each_class)
        left_steps, right_steps, starts = _steps(left), -_steps(right), self.class_sizes.cumsum() - self.class_sizes
        left_steps[:, starts[1:]] += whole[:, :-1]
        right_steps[:, starts] += whole
        per_left, per_right, per_whole = (1 / ONE / (side + FLOOR) for side in node)
        return left_steps, right_steps, per_left, per_right, per_whole


class GiniOfFew(Estimator):
    """Gain is Σ excess² × (1/left + 1/right), where a class's excess is its weight on the left above its fair share."""

    def __init__(self, level: Level[object]) -> None:
        super().__init__(level)
        if not level.columns.swept.gaps.any():  # with gaps, an excess is a difference that float32 would blur
            self.precision = np.float32

    @property
    def margin(self) -> float:
        # A gain is at most 1, and goes through at most 30 roundings of 6e-8.
        return super().margin + 4e-6 * (self.precision is np.float32)

    @cached_property
    def excesses(self) -> list[Fixed]:
        """What each entry adds to the excess of each class but the last, which is minus the sum of the others."""
        level = self.level
        fair = (level.counts[:-1] / self.node_weight).repeat(level.sizes, axis=1)
        return [(((level.targets == c) - share) * self.shares * ONE).astype(np.int64) for c, share in enumerate(fair)]

    @cached_property
    def common_factor(self) -> Gains:
        return self._factor(self.common_sides)

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        excesses = [each.take(order).cumsum(axis=1).astype(self.precision) for each in self.excesses]
        if known is not None:  # fair shares are then those of the known rows, at the last of which no excess is left
            starts, sizes = self.level.starts[:-1], self.level.sizes
            last = starts + np.add.reduceat(known, starts, axis=1, dtype=np.intp) - 1
            for excess in excesses:
                at_last = np.take_along_axis(excess, last, axis=1) / (sides.whole + 1 / ONE)
                excess -= at_last.repeat(sizes, axis=1) * sides.left
        gains: Gains = np.square(sum(excesses[1:], excesses[0]))
        for excess in excesses:
            gains += gains if self.classes == 2 else np.square(excess, out=excess)
        gains *= self.common_factor if self.equal and known is None else self._factor(sides)
        return gains

    def _factor(self, sides: Sides) -> Gains:
        return ONE**-2 / (sides.left + FLOOR) + ONE**-2 / (sides.right + FLOOR)


def estimator(level: Level[object], impurity: Impurity) -> Estimator:
    """The quickest estimator for entropy or Gini."""
    if impurity is not gini:
        return Entropy(level)
    return GiniOfFew(level) if 2 <= len(level.data.classes) <= FEW_CLASSES else Gini(level)


def _running(values: Fixed, sizes: Indices) -> tuple[Fixed, Fixed, Fixed]:
    """Within each run: the sum up to and including each place, the sum after it, and the run's whole sum."""
    left = values.cumsum(axis=1)
    at_end = left.take(sizes.cumsum() - 1, axis=1)
    whole = _steps(at_end)
    right = at_end.repeat(sizes, axis=1)
    right -= left
    left -= (at_end - whole).repeat(sizes, axis=1)
    return left, right, whole


def _steps(terms: Fixed) -> Fixed:
    """How each term differs from the one before."""
    steps = terms.copy()
    steps[:, 1:] -= terms[:, :-1]
    return steps


def _in_column_order(steps: Fixed, by_class: Indices) -> Fixed:
    result = np.empty(by_class.shape, steps.dtype)
    result.ravel()[by_class] = steps
    return result
