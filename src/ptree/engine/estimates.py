"""The gain of every cut of a sorted column, to within a known margin, at a few nanoseconds a cut.

Scoring a cut from its table costs a term for each class and side. But as the cut moves past one row, only the term of
that row's class changes, and how it changes depends only on the weight of that class that went before. So the steps
are worked out class by class, put back in the column's order, and accumulated: the cost is the same for any number of
classes. With equal weights and no missing values, every column even has the same steps.

Weights are shares of their node's weight. Running sums are kept in fixed point, where they are exact, so a large node
cannot blur the small one after it. Sums over many nodes wrap around, which does their differences no harm.
"""

from abc import ABC, abstractmethod
from math import log2
from typing import Generic, NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices, Mask
from ptree.engine.level import Level
from ptree.engine.sorting import by_key
from ptree.spec.gain import entropy, impurity_of
from ptree.spec.numeric import Moments
from ptree.spec.options import Options

T = TypeVar("T")
F = TypeVar("F", bound=np.floating)

Fixed: TypeAlias = NDArray[np.signedinteger]
Gains: TypeAlias = NDArray[np.floating]

ONE = 2.0**58
"""A node's whole weight, in 64-bit fixed point."""

BIT = 2.0**29
"""One bit of information, in 32-bit fixed point."""

FLOOR = 2.0**-28
"""Added to a side's share before dividing by it. It moves a gain by about this much, and tames tiny sides."""

TINY_SHARE = 2.0**-46
"""Added to a side's share before taking its logarithm, for the same reason."""

SHARE_MARGIN = 1e-6
"""A bound on the error of a side's share."""

FEW_CLASSES = 6
"""Up to this many classes, Gini is quicker to follow class by class."""

MANY_ROWS = 2**17
"""In a larger node, float32 cannot tell the cuts of a useless feature apart, and gain ratio needs the best of each."""


def information(shares: NDArray[F]) -> NDArray[F]:
    """Each share's own term of the entropy."""
    return entropy(shares[..., None])


class Sides(NamedTuple):
    """For each place in a run: the known weight up to and including it, and after it. For each run: all of it."""

    left: Gains
    right: Gains
    whole: Gains


class Amounts:
    """Some amount by entry, such as its weight, as a share of its node's."""

    def __init__(self, shares: Floats, sizes: Indices, precision: type[np.floating], equal: bool = False) -> None:
        self.fixed: Fixed = (shares * ONE).astype(np.int64)
        self.sizes, self.precision = sizes, precision
        self.common = self.of_runs(self.fixed[None], sizes) if equal else None
        """If a node's entries are all alike, the sides of every column without missing values."""

    def sides(self, order: Indices, known: Mask | None) -> Sides:
        """The two sides of a cut after each entry. Where all columns have the same, they are given once."""
        return self.common if self.common and known is None else self.of_runs(self.in_order(order, known), self.sizes)

    def in_order(self, order: Indices, known: Mask | None) -> Fixed:
        amounts = self.fixed.take(order)
        return amounts if known is None else np.multiply(amounts, known, out=amounts)

    def of_runs(self, amounts: Fixed, sizes: Indices) -> Sides:
        sides = [sums.astype(self.precision) for sums in _running(amounts, sizes)]
        for side in sides:
            side *= 1 / ONE
        return Sides(*sides)


class Estimator(ABC):
    """Estimates for the nodes of one level. `order` is some rows of the level's; `known` is `None` if all are."""

    def __init__(self, level: Level, precision: type[np.floating] = np.float64) -> None:
        self.level, self.classes, self.precision = level, level.classes, precision
        self.shares: Floats = level.weights / level.weight.repeat(level.sizes)
        equal = level.digits.places is None or level.weights.min() == level.weights.max()
        self.weights = Amounts(self.shares, level.sizes, precision, equal)
        self.margin: Floats | float = 1e-7 + FLOOR * self.classes
        """A bound on the error of the difference of two gains, for all nodes or for each."""
        self.least_gain: Floats | None = None
        """By node, if the criterion has one: no candidate's gain lies between 0 and this."""

    @abstractmethod
    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        """The gain of a cut after each entry."""


class Stepwise(Estimator, Generic[T]):
    """An estimator that works out its steps class by class."""

    def __init__(self, level: Level, precision: type[np.floating] = np.float64) -> None:
        super().__init__(level, precision)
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
            weights = self.weights.in_order(order[columns], known).take(by_class[columns])
            return self._terms(sides, self.weights.of_runs(weights, self.class_sizes))

        if not self.weights.common or known is not None:
            return by_class, terms(slice(None))
        self.common = self.common or terms(slice(1))
        return by_class, self.common


class Entropy(Stepwise[tuple[Gains, Fixed]]):
    """Gain is the information in the side that a row takes, less that which is left once its class is known."""

    def __init__(self, level: Level, precision: type[np.floating] = np.float32) -> None:
        super().__init__(level, precision)
        # In float32 each term is good to 7e-7 of itself, and together they come to at most 2 log2(classes) + 4 bits.
        self.margin = (4e-6 if precision is np.float32 else 1e-8) * (log2(self.classes) + 2) + 4 * self.classes / BIT

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        by_class, (in_all, steps) = self._by_class(order, known, sides)
        # A class's term is 0 before its first row and after its last, so the running sum starts each node afresh.
        gains = _in_column_order(steps, by_class).cumsum(axis=1, dtype=np.int32).astype(self.precision)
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


class Excess(Estimator):
    """Gain is Σ excess² × (1/left + 1/right), where an excess is how much more than its fair share the left side has.

    Under Gini there is one for each class. Under squared error there is one, of the standardised residuals.
    """

    def __init__(self, level: Level) -> None:
        # With missing values, an excess is a difference that float32 would blur.
        super().__init__(level, np.float64 if level.columns.swept.has_missing.any() else np.float32)
        # A gain is at most 1, and goes through at most 30 roundings of 6e-8.
        self.margin += 4e-6 * (self.precision is np.float32)
        if moments := level.moments:
            terms = moments.terms - self.shares * np.add.reduceat(moments.terms, level.starts[:-1]).repeat(level.sizes)
            excesses = [terms / moments.deviation.repeat(level.sizes)]
            furthest = np.maximum.reduceat(np.abs(moments.residuals), level.starts[:-1])
            self.margin += 2 * FLOOR * np.square(np.minimum(furthest / moments.deviation, 1e9))
        else:  # the last class's is minus the sum of the others
            fair = (level.counts[:-1] / level.weight).repeat(level.sizes, axis=1)
            excesses = [((level.targets == c) - share) * self.shares for c, share in enumerate(fair)]
        self.excesses: list[Fixed] = [(each * ONE).astype(np.int64) for each in excesses]
        self.common_factor = self.weights.common and self._factor(self.weights.common)

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        in_order = [each.take(order) for each in self.excesses]
        excesses = [each.cumsum(axis=1, out=each).astype(self.precision) for each in in_order]
        if known is not None:  # fair shares are then those of the known rows, at the last of which no excess is left
            starts, sizes = self.level.starts[:-1], self.level.sizes
            last = starts + np.add.reduceat(known, starts, axis=1, dtype=np.intp) - 1
            for excess in excesses:
                at_last = np.take_along_axis(excess, last, axis=1) / (sides.whole + 1 / ONE)
                excess -= at_last.repeat(sizes, axis=1) * sides.left
        gains: Gains = sum(excesses[1:], excesses[0])
        np.square(gains, out=gains)
        for excess in excesses if len(excesses) > 1 else ():
            gains += np.square(excess, out=excess)
        gains *= self.common_factor if self.common_factor is not None and known is None else self._factor(sides)
        return gains

    def _factor(self, sides: Sides) -> Gains:
        unit = ONE**-2 * (2 if self.classes == 2 else 1)  # two classes have opposite excesses
        return unit / (sides.left + FLOOR) + unit / (sides.right + FLOOR)


class Poisson(Estimator):
    """Gain is Σ sum × ln(sum / share) on each side, less the same for the known rows together."""

    def __init__(self, level: Level, moments: Moments) -> None:
        super().__init__(level)
        self.sums = Amounts(self.shares + moments.terms, level.sizes, np.float64)
        self.spread = np.maximum(moments.spread, 1e-30).repeat(level.sizes)
        highest = np.maximum.reduceat(moments.residuals, level.starts[:-1])
        error = 8 * (level.sizes / ONE + TINY_SHARE) * (np.minimum(highest, 1e30) + 40)
        self.margin = 1e-9 + error / np.maximum(moments.spread, 1e-30)

    def gains(self, order: Indices, known: Mask | None, sides: Sides) -> Gains:
        sums = self.sums.sides(order, known)
        left, right, whole = (y * np.log((y + TINY_SHARE) / (w + TINY_SHARE)) for y, w in zip(sums, sides, strict=True))
        gains: Gains = (left + right - whole.repeat(self.level.sizes, axis=1)) / self.spread
        return gains


def estimator(level: Level, options: Options) -> Estimator:
    """The quickest estimator for a built-in criterion."""
    if level.moments:
        return Poisson(level, level.moments) if options.criterion == "poisson" else Excess(level)
    if options.criterion != "gini":
        is_fine = options.criterion == "gain_ratio" and level.sizes.max() > MANY_ROWS
        return Entropy(level, np.float64 if is_fine else np.float32)
    return Excess(level) if level.classes <= FEW_CLASSES else Gini(level)


def minimums(level: Level, options: Options, estimate: Estimator) -> list[tuple[Amounts, Gains]]:
    """What each side of a cut needs some of (rules 3.5 and 15.4), and by entry the share of it that it needs."""

    def needing(least: float, amounts: Amounts, whole: Floats) -> tuple[Amounts, Gains]:
        return amounts, (np.minimum(least, whole) / whole).astype(estimate.precision).repeat(level.sizes)

    def of(least: float, figures: Floats, equal: bool) -> tuple[Amounts, Gains]:
        whole = np.maximum(np.add.reduceat(figures, level.starts[:-1]), 1e-300)
        shares = figures / whole.repeat(level.sizes)
        return needing(least, Amounts(shares, level.sizes, estimate.precision, equal), whole)

    found = [needing(options.min_branch_weight, estimate.weights, level.weight)] if options.min_branch_weight else []
    if options.min_branch_rows and level.full is None and estimate.weights.common:  # the rows all weigh the same
        found.append(needing(options.min_branch_rows, estimate.weights, level.sizes.astype(np.float64)))
    elif options.min_branch_rows:
        found.append(of(options.min_branch_rows, level.fractions, level.full is None))
    if options.criterion == "poisson":
        found.append(of(0.5, level.targets.astype(np.float64), False))
    return found


def unbeatable(level: Level, options: Options) -> Floats:
    """By node: if a candidate has no missing value and more gain than this, no other candidate can beat it.

    Two rows can be parted in only one way. And if no weight is below 1, an impure branch leaves at least 1 of weight x
    impurity, so an estimate can tell a split into pure branches for sure.
    """
    if options.restricts_branches:
        return np.full(len(level), np.inf)
    if level.moments or level.weights.min() < 1:
        return np.where(level.sizes == 2, -1, np.inf)
    return impurity_of(options.criterion)((level.counts / level.weight).T) - 1 / level.weight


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
