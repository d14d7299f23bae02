"""The parameters of a scikit-learn tree, and the table as scikit-learn sees it."""

from math import ceil
from numbers import Integral
from typing import Literal, TypeAlias

import numpy as np
from attrs import evolve, field, frozen

from ptree.arrays import Floats
from ptree.data.columns import NO_CODE
from ptree.data.dataset import Dataset
from ptree.data.values import matcher
from ptree.errors import PtreeError
from ptree.peers.float32 import in_float32
from ptree.peers.inputs import Validator, is_whole, is_within, must_be, one_of
from ptree.spec.numeric import with_criterion
from ptree.spec.options import NUMERIC_CRITERIA, require
from ptree.tree.schema import L, NumericCriterion

Criterion: TypeAlias = Literal[
    "gini", "entropy", "log_loss", "squared_error", "friedman_mse", "absolute_error", "poisson"
]
ClassWeight: TypeAlias = tuple[tuple[object, float], ...] | Literal["balanced"] | None

IMPURITIES: dict[str, Literal["gini", "entropy"] | NumericCriterion] = {
    "gini": "gini",
    "entropy": "entropy",
    "log_loss": "entropy",
    "squared_error": "squared_error",
    "friedman_mse": "squared_error",
    "absolute_error": "absolute_error",
    "poisson": "poisson",
}
"""The textbook's name for each criterion."""


class Unstated(str):
    """The classifier's default criterion, which is replaced by the regressor's if the target is a number."""

    __slots__ = ()


def _is_fraction(value: float) -> bool:
    return not isinstance(value, Integral) and is_within(value, 0, 1) and value > 0


def _is_class_weight(given: object) -> bool:
    return given in (None, "balanced") or (isinstance(given, tuple) and all(is_within(each, 0) for _, each in given))


def _none_or_int(least: int) -> Validator:
    return must_be(f"None or an int, {least} or more", lambda value: value is None or is_whole(value, least))


_AMOUNT = must_be("a finite number, 0 or more", lambda value: is_within(value, 0))
_HALF = must_be("from 0 to 0.5", lambda value: is_within(value, 0, 0.5))
_SPLIT_ROWS = must_be("an int from 2, or in (0.0, 1.0]", lambda n: is_whole(n, 2) or _is_fraction(n))
_LEAF_ROWS = must_be("an int from 1, or in (0.0, 1.0)", lambda n: is_whole(n, 1) or (_is_fraction(n) and n < 1))
_WEIGHTS = must_be("None, 'balanced' or a mapping from class to a finite weight, 0 or more", _is_class_weight)


@frozen(kw_only=True)
class Parameters:
    """The fields mean what the model's parameters do. A number of rows that is a float is a fraction of the table."""

    criterion: str = field(default=Unstated("gini"), validator=one_of(*IMPURITIES))
    max_depth: int | None = field(default=None, validator=_none_or_int(1))
    min_samples_split: float = field(default=2, validator=_SPLIT_ROWS)
    min_samples_leaf: float = field(default=1, validator=_LEAF_ROWS)
    min_weight_fraction_leaf: float = field(default=0.0, validator=_HALF)
    min_impurity_decrease: float = field(default=0.0, validator=_AMOUNT)
    class_weight: ClassWeight = field(default=None, validator=_WEIGHTS)
    ccp_alpha: float = field(default=0.0, validator=_AMOUNT)
    max_leaf_nodes: int | None = field(default=None, validator=_none_or_int(2))

    def prepare(self, data: Dataset[L]) -> Dataset[L]:
        """The table in float32, with each row's weight times its class's."""
        data, impurity = in_float32(data, "scikit-learn"), IMPURITIES[self.criterion]
        if data.schema.regression or impurity in NUMERIC_CRITERIA:
            data = with_criterion(data, "squared_error" if isinstance(self.criterion, Unstated) else impurity)
            require(self, "class_weight", self.class_weight is None, "None, since the target is a number")
        if self.class_weight is None:
            return data
        factors = _balanced(data) if self.class_weight == "balanced" else _listed(data, self.class_weight)
        if not (weights := data.weights * factors[data.targets]).any():
            raise PtreeError("class_weight leaves no row with a positive weight")
        return evolve(data, weights=weights)


def as_rows(limit: float, data: Dataset[object]) -> float:
    """A limit as a number of rows. A fraction counts all the rows, including those of weight 0, and rounds up."""
    return ceil(limit * len(data)) if isinstance(limit, float | np.floating) else limit


def _balanced(data: Dataset[object]) -> Floats:
    """Each class's factor: rows / (classes * rows of that class). Every row counts as 1, even a row of weight 0."""
    if (data.targets == NO_CODE).any():
        raise PtreeError("class_weight='balanced' is not supported when a class has only rows of weight 0; drop them")
    rows = np.bincount(data.targets)
    factors: Floats = len(data) / (np.count_nonzero(rows) * np.maximum(rows, 1))
    return factors


def _listed(data: Dataset[object], pairs: tuple[tuple[object, float], ...]) -> Floats:
    """Each class's factor, which is 1 if the class is left out.

    If a class is left out and some key is not a class, that key is a typo. scikit-learn refuses it too.
    """
    find = matcher(data.classes)
    given = {find(label): factor for label, factor in pairs}
    if None in given and len(given) <= len(data.classes) and not (data.targets == NO_CODE).any():
        stray = next(label for label, _ in pairs if find(label) is None)
        raise PtreeError(f"class_weight names {stray!r}, which is not among the classes {list(data.classes[:8])}")
    return np.array([given.get(position, 1.0) for position in range(len(data.classes))], np.float64)
