"""Impurity, gain and gain ratio (rules 4 and 5.2).

`counts` is the table that the textbook draws up for a candidate: branches x classes, the weight of the rows whose value
is known. `missing` is the weight of the others. Any axes before those list candidates.
"""

from collections.abc import Callable
from functools import partial
from math import isfinite, log
from numbers import Real
from typing import TypeAlias, TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats
from ptree.errors import PtreeError
from ptree.spec.ties import TOLERANCE
from ptree.spec.weights import total

F = TypeVar("F", bound=np.floating)

Impurity: TypeAlias = Callable[[Floats], Floats]
"""From class shares, along the last axis, to how mixed they are."""

ImpurityFunction: TypeAlias = Callable[[Floats], float | np.floating | Floats]
"""A caller's criterion: from the class shares of one set of rows, as a 1-D array, to a number."""

SMALL_IV = 0.02
"""Below this, dividing by an intrinsic value can make the rounding error of a gain as large as a tie."""


def entropy(p: NDArray[F]) -> NDArray[F]:
    """Ent(D) = -Σ p log2 p (rule 4.1). The least float is added so that 0 log 0 is 0."""
    return -total(p * np.log2(p + np.finfo(p.dtype).tiny))


def gini(p: Floats) -> Floats:
    """Gini(D) = 1 - Σ p² (rule 4.1): the chance that two rows drawn at random differ in class."""
    return 1 - total(p * p)


def proportions(weights: Floats) -> Floats:
    """Each weight's share of their sum."""
    whole = total(weights)[..., None]
    shares: Floats = weights / (whole + (whole == 0))
    return shares


def known_share(counts: Floats, missing: Floats) -> Floats:
    """ρ: the share of the node's weight whose value is known (rule 4.2)."""
    known = total(total(counts))
    shares: Floats = known / np.maximum(known + missing, 5e-324)
    return shares


def remainder(counts: Floats, impurity: Impurity) -> Floats:
    """The impurities of the branches, averaged by their weights (rule 4.3)."""
    return total(proportions(total(counts)) * impurity(proportions(counts)))


def gain(counts: Floats, missing: Floats, impurity: Impurity) -> Floats:
    """Gain(D, a) = ρ × the impurity that the split removes from the known rows (rule 4.4).

    >>> gain(np.array([[1.0, 0.0], [0.0, 1.0]]), np.array(2.0), entropy).item()
    0.5
    """
    known = total(counts.swapaxes(-1, -2))
    return known_share(counts, missing) * (impurity(proportions(known)) - remainder(counts, impurity))


def intrinsic_value(counts: Floats, missing: Floats | float) -> Floats:
    """IV(a): the entropy of the branch weights, with the missing weight as one more branch (rule 5.2)."""
    weights = total(counts)
    p = proportions(np.concatenate([weights, 0 * weights[..., :1] + np.expand_dims(missing, -1)], axis=-1))
    # A share near 1 has lost the digits that matter, so its term is worked out from the sum of the others.
    dominant = p > 0.75
    rest = np.minimum(total(p * ~dominant), 0.5)[..., None]
    return total(np.where(dominant, (rest - 1) * np.log1p(-rest) / log(2), entropy(p[..., None])))


def gain_ratio(gain: Floats, counts: Floats, missing: Floats) -> Floats:
    """Gain_ratio(D, a) = Gain(D, a) / IV(a) (rule 5.2); 0 for a test that does not divide the rows."""
    divisor, gain = intrinsic_value(counts, missing), np.maximum(gain, 0)
    # If one branch is tiny, so are both terms, and the rounding error of the gain would decide ties between ratios. But
    # information gain is also the known rows' IV less its mean within each class, and that keeps its digits.
    if (tiny := divisor < SMALL_IV).any():
        table, by_class = counts[tiny], counts[tiny].swapaxes(-1, -2)
        within_classes = total(proportions(total(by_class)) * intrinsic_value(by_class[..., None], 0))
        precise = known_share(table, missing[tiny]) * np.maximum(intrinsic_value(table, 0) - within_classes, 0)
        gain[tiny] = np.where(np.abs(gain[tiny] - precise) < TOLERANCE, precise, gain[tiny])
    ratio: Floats = gain / (divisor + (divisor == 0))
    return ratio


@frozen
class Vectorized:
    """Marks an impurity function that takes many distributions at once, as the rows of a matrix. It is far quicker.

    >>> import ptree
    >>> error_rate = Vectorized(lambda shares: 1 - shares.max(axis=-1))
    >>> ptree.build(ptree.dataset([[1], [2]], ["a", "b"]), ptree.Options(criterion=error_rate)).threshold
    1.5
    """

    function: Callable[[Floats], Floats]

    def __call__(self, shares: Floats) -> Floats:
        return self.function(shares)


def impurity_of(criterion: str | ImpurityFunction) -> Impurity:
    """The impurity that a criterion for classes stands for."""
    if callable(criterion):
        return partial(callers_impurity, criterion)
    if criterion not in ("gain", "gain_ratio", "entropy", "gini"):
        raise PtreeError(f"criterion must be 'gain', 'gain_ratio', 'gini' or a function, not {criterion!r}")
    return gini if criterion == "gini" else entropy


def callers_impurity(function: ImpurityFunction, p: Floats) -> Floats:
    """An `Impurity` that asks a caller's function."""
    filled = p.any(axis=-1)  # an empty branch has no shares to ask about
    asked, result = p[filled], np.zeros(p.shape[:-1])
    if isinstance(function, Vectorized):
        answers = np.asarray(function(asked))
        if answers.shape != (len(asked),) or answers.dtype.kind not in "iuf" or not np.isfinite(answers).all():
            raise PtreeError("a Vectorized impurity function must return one finite number for each row of shares")
    else:
        distinct, positions = np.unique(asked, axis=0, return_inverse=True)
        answers = np.array([_checked(function, each) for each in distinct])[positions.ravel()]
    result[filled] = answers
    return result


def _checked(function: ImpurityFunction, shares: Floats) -> float:
    answer = function(shares)
    if not isinstance(answer, Real) or not isfinite(answer):
        raise PtreeError(f"the impurity function gave {answer!r} for the shares {shares.tolist()}, not a finite number")
    return float(answer)
