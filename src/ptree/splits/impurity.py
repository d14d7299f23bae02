"""How mixed the classes of some rows are (rule 4.1).

Each function takes class shares, with one class to a row and one distribution to a column, and gives one impurity for
each column.
"""

from collections.abc import Callable
from math import isfinite
from numbers import Real
from typing import TypeAlias, TypeVar

import numpy as np
from attrs import frozen
from numpy.typing import NDArray

from ptree.arrays import Floats
from ptree.errors import PtreeError

Impurity: TypeAlias = Callable[[Floats], Floats]

ImpurityFunction: TypeAlias = Callable[[Floats], float | np.floating | Floats]
"""A caller's criterion: from the class shares of one set of rows, as a 1-D array, to a number."""

F = TypeVar("F", bound=np.floating)


def information(share: NDArray[F]) -> NDArray[F]:
    """-p log2 p, which is 0 at p = 0."""
    bits: NDArray[F] = share + np.finfo(share.dtype).tiny
    np.log2(bits, out=bits)
    bits *= share
    np.negative(bits, out=bits)
    return bits


def entropy(shares: Floats) -> Floats:
    """-Σ p log2 p, in bits."""
    bits: Floats = information(shares).sum(axis=0)
    return bits


def gini(shares: Floats) -> Floats:
    """1 - Σ p²: the chance that two rows drawn at random differ in class."""
    chance: Floats = 1 - np.square(shares).sum(axis=0)
    return chance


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
    """The impurity that a criterion stands for."""
    if callable(criterion):
        return lambda shares: _call(criterion, shares)
    if criterion not in ("gain", "gain_ratio", "entropy", "gini"):
        raise PtreeError(f"criterion must be 'gain', 'gain_ratio', 'gini' or a function, not {criterion!r}")
    return gini if criterion == "gini" else entropy


def _call(function: ImpurityFunction, shares: Floats) -> Floats:
    filled = np.flatnonzero(shares.any(axis=0))  # an empty branch has no shares to ask about
    asked = shares.T[filled]
    if isinstance(function, Vectorized):
        answers = np.asarray(function(asked))
        if answers.shape != filled.shape or answers.dtype.kind not in "iuf" or not np.isfinite(answers).all():
            raise PtreeError("a Vectorized impurity function must return one finite number for each row of shares")
    else:
        distinct, positions = np.unique(asked, axis=0, return_inverse=True)
        answers = np.array([_checked(function, each) for each in distinct])[positions.ravel()]
    result = np.zeros(shares.shape[1])
    result[filled] = answers
    return result


def _checked(function: ImpurityFunction, shares: Floats) -> float:
    answer = function(shares)
    if not isinstance(answer, Real) or not isfinite(answer):
        raise PtreeError(f"the impurity function gave {answer!r} for the shares {shares.tolist()}, not a finite number")
    return float(answer)
