"""Sums that do not depend on the order of the rows (rule 1.3).

A float sum depends on the order of its terms, and a small weight is lost beside a large one. So each term is written in
base 2**28. Its digits are whole numbers, small enough to be added and subtracted exactly, and only a finished sum is
rounded back to a float. Whole weights have one digit, and most others three.

To follow the algorithm, read `rounded(tally(...))` as "add up".
"""

from fractions import Fraction
from functools import reduce
from itertools import product
from math import frexp, ldexp
from operator import add, mul
from typing import TypeAlias, TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices
from ptree.data.dataset import Dataset
from ptree.errors import PtreeError
from ptree.spec.ties import at_least

BITS = 28
"""A sum of up to 2**25 digits is still exact as a float."""

POINT = 20
"""One digit spans 2**-20 to 2**8, where most weights lie."""

LEAST_COUNT = 0.01
"""A minimum weight below this is no number of cases, but a guard against weights of about 0 (rule 11.1)."""

LEAST_TOTAL_FOR_COUNTS = 1.5
"""Two or more weights that come to less than this were scaled; they are not numbers of cases (rule 11.1)."""

F = TypeVar("F", bound=np.floating)

Sums: TypeAlias = NDArray[np.int64]
"""Sums of digits. The first axis is the digit's place, largest first."""


@frozen(eq=False)
class Digits:
    """Some terms, digit by digit.

    >>> exact = digits(np.array([1e30, 0.1, 0.2]))
    >>> whole, first = exact.tally(np.array([0, 0, 0]), 1), exact.tally(np.array([0, 1, 1]), 2)[:, :1]
    >>> exact.rounded(whole - first).item() == 0.1 + 0.2
    True
    """

    places: Sums | None
    """Places x terms; or `None` if every term is 1."""
    units: tuple[float, ...]

    def tally(self, keys: Indices, size: int) -> Sums:
        """Places x keys: the sum of the terms that have each key below `size`."""
        sums = np.zeros((len(self.units), size), np.int64)
        for place, total in enumerate(sums):
            np.add.at(total, keys, 1 if self.places is None else self.places[place])
        return sums

    def take(self, which: Indices) -> "Digits":
        """The digits of some of the terms."""
        return self if self.places is None else Digits(self.places.take(which, axis=1), self.units)

    def rounded(self, sums: Sums | Floats, signed: bool = False) -> Floats:
        """Sums of digits as floats. Small places are added first, unless `signed` ones may cancel the large."""
        if self.places is None:
            return np.asarray(sums[0], np.float64)
        parts: list[Floats] = [place * unit for place, unit in zip(sums, self.units, strict=True)]
        return reduce(add, parts if signed else parts[::-1])


ONES = Digits(None, (1.0,))


def digits(terms: Floats) -> Digits:
    """Write finite numbers in base 2**28."""
    if (terms == 1).all():
        return ONES
    # Six places are nearly always enough, and writing into one array is quicker than making a new one for each step.
    places, units = np.empty((6, len(terms)), np.int64), list[float]()
    rest, part = terms.astype(np.float64), np.empty(len(terms))
    while (largest := max(np.maximum.reduce(rest), -np.minimum.reduce(rest))) or not units:
        if len(units) == len(places):
            places = np.concatenate([places, np.empty_like(places)])
        top_bit = frexp(largest)[1] - 1
        unit = ldexp(1, max((top_bit + POINT) // BITS * BITS - POINT, -1074))
        places[len(units)] = np.trunc(np.divide(rest, unit, out=part), out=part)
        rest -= np.multiply(part, unit, out=part)
        units.append(unit)
    return Digits(places[: len(units)], tuple(units))


def sums_by(keys: Indices, terms: Floats, size: int, signed: bool = False) -> Floats:
    """The sum of the terms that have each key, whatever their order.

    >>> sums_by(np.array([0, 1, 0, 0]), np.array([1e30, 5, 0.25, -1e30]), 3, signed=True)
    array([0.25, 5.  , 0.  ])
    """
    exact = digits(terms)
    return exact.rounded(exact.tally(keys, size), signed)


def exact_mean(numbers: Floats, weights: Floats) -> float:
    """The float nearest to the weighted mean. Each factor is cut in two halves, whose products are exact.

    >>> exact_mean(np.array([1e308, 0.1, -1e308]), np.array([3.0, 4.0, 3.0]))
    0.04
    >>> exact_mean(np.array([1e308, 3e-300, -1e308]), np.ones(3))
    1e-300
    """

    def halves(mantissas: Floats) -> tuple[Floats, Floats]:
        high = np.round(mantissas * 2**26) / 2**26
        return high, mantissas - high

    def add_up(mantissas: Floats, exponents: NDArray[np.intc]) -> Fraction:
        """Each power of two has a sum of its own, so that nothing overflows or underflows."""
        exact, lowest = digits(mantissas), int(exponents.min())
        sums = exact.tally((exponents - lowest).astype(np.intp), int(exponents.max()) - lowest + 1).tolist()
        places = (sum(each << power for power, each in enumerate(place)) for place in sums)
        return sum(map(mul, map(Fraction, exact.units), places), Fraction(0)) * Fraction(2) ** lowest

    (x, x_exponents), (w, w_exponents) = np.frexp(numbers), np.frexp(weights)
    weighted = sum(add_up(a * b, x_exponents + w_exponents) for a, b in product(halves(x), halves(w)))
    return float(weighted / add_up(w, w_exponents)) + 0.0


def total(figures: NDArray[F]) -> NDArray[F]:
    """The sum over the last axis, from first to last. NumPy's own `sum` rounds differently for different shapes."""
    if figures.shape[-1] == 2:  # this and the next give the same sum faster
        return figures[..., 0] + figures[..., 1]
    if 0 < figures.shape[-1] < 8 + figures.size // 1000:
        columns: NDArray[F] = reduce(add, figures.T)
        return columns.T
    return figures.cumsum(axis=-1)[..., -1]


def share(part: Floats, whole: Floats) -> Floats:
    """part / whole, where a part of nothing is 0."""
    shares: Floats = part / (whole + (whole == 0))
    return shares


def require_counts(data: Dataset[object], reader: str) -> None:
    """Refuse weights that were scaled to sum to about 1, for a `reader` that takes them as counts (rule 11.1)."""
    weight = data.weights.sum()
    if not at_least(weight, LEAST_TOTAL_FOR_COUNTS) and np.count_nonzero(data.weights) > 1:
        raise PtreeError(
            f"{reader} reads weights as numbers of cases, but all the weights together come to {weight:.3g}, which "
            "would leave a single leaf; scale them so that a typical row weighs 1"
        )
