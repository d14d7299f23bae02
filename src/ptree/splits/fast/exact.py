"""Sums of weights with no rounding along the way (rule 1.3).

A float sum depends on the order of its terms, and a small weight is lost beside a large one. So each weight is written
in base 2**28. Its digits are whole numbers, small enough to be added, accumulated and subtracted exactly, and only a
finished sum is rounded back to a float. Whole weights have one digit, and most others three.
"""

from math import frexp, ldexp
from typing import TypeAlias

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats, Indices

BITS = 28
"""A sum of up to 2**25 digits is still exact as a float."""

POINT = 20
"""One digit spans 2**-20 to 2**8, where most weights lie."""

Sums: TypeAlias = NDArray[np.int64]
"""Digit sums. The first axis is the digit's place, largest first."""


@frozen(eq=False)
class Digits:
    """Weights, digit by digit.

    >>> exact = digits(np.array([1e30, 0.1, 0.2]))
    >>> whole, first = exact.tally(np.array([0, 0, 0]), 1), exact.tally(np.array([0, 1, 1]), 2)[:, :1]
    >>> exact.rounded(whole - first).item() == 0.1 + 0.2
    True
    """

    places: tuple[Sums, ...] | None
    """For each place, the digit of each weight; or `None` if every weight is 1."""
    units: tuple[float, ...]

    def tally(self, keys: Indices, size: int, entries: Indices | None = None) -> Sums:
        """Add up the weights, or those of `entries`, by key. Each has one key, or a row of keys."""
        sums = np.zeros((len(self.units), size), np.int64)
        if self.places is None:
            np.add.at(sums[0], keys.ravel(), 1)  # quicker than bincount, which first checks the keys
        for total, place in zip(sums, self.places or (), strict=False):
            terms = place if entries is None else place.take(entries)
            np.add.at(total, keys.ravel(), terms.repeat(keys.shape[1]) if keys.ndim > 1 else terms)
        return sums

    def take(self, entries: Indices) -> "Digits":
        """The digits of some of the weights."""
        return Digits(self.places and tuple(place.take(entries) for place in self.places), self.units)

    def rounded(self, sums: Sums | Floats) -> Floats:
        """Digit sums as floats."""
        total: Floats = sums[-1].astype(np.float64)
        if self.places is not None:
            total *= self.units[-1]
            for place in reversed(range(len(sums) - 1)):
                total += sums[place] * self.units[place]
        return total


ONES = Digits(None, (1.0,))
"""Weights that are all 1."""


def digits(weights: Floats) -> Digits:
    """Write weights in base 2**28."""
    if (weights == 1).all():
        return ONES
    places: list[Sums] = []
    units, rest = [], weights
    while (largest := rest.max()) or not places:
        top_bit = frexp(largest)[1] - 1
        unit = ldexp(1, max((top_bit + POINT) // BITS * BITS - POINT, -1074))
        digit = rest / unit
        places.append(np.floor(digit, out=digit).astype(np.int64))
        units.append(unit)
        digit *= unit
        rest = np.subtract(rest, digit, out=digit)
    return Digits(tuple(places), tuple(units))


def sums_by(keys: Indices, weights: Floats, size: int) -> Floats:
    """The sum of the weights of each key, whatever their order.

    >>> sums_by(np.array([0, 1, 0]), np.array([0.25, 1, 0.5]), 3)
    array([0.75, 1.  , 0.  ])
    """
    exact = digits(weights)
    return exact.rounded(exact.tally(keys, size))
